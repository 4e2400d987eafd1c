// Package faults turns many findings into few entries for people.
package faults

import (
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/baseline"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
)

// A Symptom is a redacted finding, with the unknown that sets it off.
type Symptom struct {
	diffcheck.Finding
	Trigger string
}

// IsProviders reports whether the provider's own code is at fault, as far as is known.
func IsProviders(f diffcheck.Finding) bool {
	wroteIt := f.Check == diffcheck.CheckCrash || f.Check == diffcheck.CheckFailsWhenUnknown
	return f.Fault == diffcheck.FaultProvider || f.Fault == "" && wroteIt
}

// Form is the same for findings that read alike but for their resource and their values.
func Form(f diffcheck.Finding) string {
	form := baseline.LineOf("", f).String() + " " + string(f.Cause)
	switch f.Check {
	case diffcheck.CheckCrash:
		return form + f.Message + client.Site(f.Detail)
	case diffcheck.CheckFailsWhenUnknown:
		return form + f.Message
	}
	return form
}

// A link is what two symptoms of one fault have in common.
type link struct {
	form, address, trigger string
	fault                  diffcheck.Fault
	sdk                    diffcheck.SDK
}

func (s Symptom) links() []link {
	alike := link{form: Form(s.Finding), trigger: s.Trigger, fault: s.Fault, sdk: s.SDK}
	switch s.Check {
	case diffcheck.CheckCrash, diffcheck.CheckFailsWhenUnknown:
		alike.trigger = "" // the provider's own words say that it is the same line of code
	case diffcheck.CheckFinalPlan, diffcheck.CheckSkippedUpdate:
		// One overlooked unknown often spoils several attributes of a resource.
		if s.Trigger != "" {
			return []link{alike, {address: s.Address, trigger: s.Trigger, fault: s.Fault}}
		}
	}
	return []link{alike}
}

// Group returns the indexes of each fault's symptoms. The provider's own faults come
// first, and the SDK's last.
func Group(symptoms []Symptom) (groups [][]int) {
	sharing := map[link][]int{}
	for i, s := range symptoms {
		for _, l := range s.links() {
			sharing[l] = append(sharing[l], i)
		}
	}
	grouped := make([]bool, len(symptoms))
	for first := range symptoms {
		var group []int
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			i := queue[0]
			if grouped[i] {
				continue
			}
			grouped[i] = true
			group = append(group, i)
			for _, l := range symptoms[i].links() {
				queue = append(queue, sharing[l]...)
				delete(sharing, l)
			}
		}
		if len(group) > 0 {
			slices.Sort(group)
			groups = append(groups, group)
		}
	}
	slices.SortStableFunc(groups, func(a, b []int) int { return rank(symptoms[a[0]].Finding) - rank(symptoms[b[0]].Finding) })
	return groups
}

func rank(f diffcheck.Finding) int {
	switch {
	case IsProviders(f):
		return 0
	case f.Fault == "":
		return 1
	}
	return 2
}
