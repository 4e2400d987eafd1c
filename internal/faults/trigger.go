package faults

import "strings"

// A Trigger is what sets a finding off.
type Trigger struct {
	// Any has the alternatives. Each is the names that are needed together.
	Any [][]string
	// IsSet says that they need only be set. Otherwise they are unknown at plan.
	IsSet bool
}

// Unknown is the trigger of these names together. It is the zero Trigger if there is none.
func Unknown(names ...string) Trigger {
	if len(names) == 0 {
		return Trigger{}
	}
	return Trigger{Any: [][]string{names}}
}

// Set is [Unknown] for names that need only be set.
func Set(names ...string) Trigger {
	t := Unknown(names...)
	t.IsSet = len(names) > 0
	return t
}

// String is such as ".a and .b or .c".
func (t Trigger) String() string {
	alternatives := make([]string, len(t.Any))
	for i, names := range t.Any {
		alternatives[i] = strings.Join(names, " and ")
	}
	return strings.Join(alternatives, " or ")
}
