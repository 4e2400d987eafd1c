package tfmsg

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/internal/equivalent"
)

// Cause is diffcheck.Cause, which this package cannot import.
type Cause string

// The causes that follow from messages.
const (
	UnknownTags        Cause = "unknown-tags"
	ReplacementChanged Cause = "replacement-changed"
	KnownBecameUnknown Cause = "known-became-unknown"
	ObjectAbsent       Cause = "object-absent"
	LetterCase         Cause = "letter-case"
	NullVsEmpty        Cause = "null-vs-empty"
	OrderChanged       Cause = "order-changed"
	EquivalentText     Cause = "equivalent-text"
	DefaultFilled      Cause = "default-filled"
	ValueDropped       Cause = "value-dropped"
	UnknownLeft        Cause = "unknown-left"
	NotComputed        Cause = "not-computed"
	WriteLost          Cause = "write-lost"
	SensitiveHidden    Cause = "sensitive-hidden"
	UnknownOverwritten Cause = "unknown-overwritten"
	JSONMemberAdded    Cause = "json-member-added"
	StaleComputed      Cause = "stale-computed"
)

// BlamesProvider reports whether a finding is the provider's fault. SDKv2 turns null
// into zero and back all by itself, in the findings that Terraform tolerates.
func BlamesProvider(check Check, cause Cause, tolerated bool) bool {
	// Nothing but the provider has a hand in the result of an apply.
	if check == ApplyResult && !tolerated {
		return true
	}
	switch cause {
	case "", NullVsEmpty, SensitiveHidden:
		return false
	case DefaultFilled, ValueDropped, NotComputed, UnknownOverwritten:
		return !tolerated
	}
	return true
}

// Shape is as much of a value's type and content as a cause depends on.
type Shape int

// The shapes.
const (
	Unseen Shape = iota // the message has no such value, or it is unknown
	Null
	Empty // a collection without elements, or an object of nothing but nulls
	EmptyText
	Text
	Number
	Other
)

// Value is one side of a difference.
type Value struct {
	Shape Shape
	Text  string // of a Text or a Number
	// HoldsUnknown is also set for a value that is unknown as a whole.
	HoldsUnknown bool
}

// Evidence is what is known about one message.
type Evidence struct {
	Check         Check
	Path          string
	Holes         []string
	Before, After Value
}

type causeRule func(Evidence) Cause

// Cause returns the likely reason for the message, or "" if the evidence does not say.
func (m *Message) Cause(e Evidence) Cause {
	if m.cause == nil {
		return ""
	}
	return m.cause(e)
}

func always(cause Cause) causeRule { return func(Evidence) Cause { return cause } }

func afterApply(cause Cause) causeRule {
	return func(e Evidence) Cause {
		if e.Check != ApplyResult {
			return ""
		}
		return cause
	}
}

func blockVanished(e Evidence) Cause {
	if e.Path == "" {
		return ObjectAbsent
	}
	return afterApply(ValueDropped)(e)
}

func blockAppeared(e Evidence) Cause {
	if e.Path == "" {
		return ""
	}
	return afterApply(DefaultFilled)(e)
}

func lastBlockVanished(e Evidence) Cause {
	if len(e.Holes) != 2 || e.Holes[1] != "0" {
		return ""
	}
	return afterApply(ValueDropped)(e)
}

func tagAppeared(e Evidence) Cause {
	if e.Check == FinalPlan && IsMergedTags(strings.TrimPrefix(e.Path, ".")) {
		return UnknownTags
	}
	return ""
}

// IsMergedTags reports whether an attribute is one in which providers merge default tags.
func IsMergedTags(name string) bool { return name == "tags_all" || name == "labels_all" }

func byValues(e Evidence) Cause {
	before, after := e.Before.Shape, e.After.Shape
	isEmpty := func(s Shape) bool { return s == Empty || s == EmptyText }
	switch {
	case before == Unseen, after == Unseen, before == Null && after == Null:
		return ""
	case before == Null && isEmpty(after), isEmpty(before) && after == Null:
		return NullVsEmpty
	case before == Null:
		return afterApply(DefaultFilled)(e)
	case after == Null, before == Text && after == EmptyText:
		return afterApply(ValueDropped)(e)
	case before == Text && after == Text:
		return cmp.Or(BetweenTexts(e.Before.Text, e.After.Text), laterTime(e))
	case before == Number && after == Number && sameFloat32(e.Before.Text, e.After.Text):
		return EquivalentText
	case before == Number && after == Number:
		return laterTime(e)
	}
	return ""
}

// byConfig is byValues for a plan, which is After, against its configuration.
func byConfig(e Evidence) Cause {
	if e.Before.HoldsUnknown && e.After.Shape != Unseen && !e.After.HoldsUnknown {
		return UnknownOverwritten
	}
	return byValues(e)
}

// BetweenTexts names the difference between two strings, if it is one of spelling.
func BetweenTexts(a, b string) Cause {
	if a == b {
		return "" // a CI system has masked both
	}
	// Pasting adds and loses white space, so none of it can count.
	a, b = withoutSpace(a), withoutSpace(b)
	switch {
	case a == b, equivalent.JSON(a, b), equivalent.Time(a, b), equivalent.Duration(a, b):
		return EquivalentText
	case idnorm.Equal(a, b):
		return LetterCase
	case equivalent.ContainsJSON(a, b):
		return JSONMemberAdded
	}
	return ""
}

// sameFloat32 spares whole numbers: 100000001 against 100000002 is a real change.
func sameFloat32(a, b string) bool {
	first, errA := strconv.ParseFloat(a, 64)
	second, errB := strconv.ParseFloat(b, 64)
	whole := first == float64(int64(first)) && second == float64(int64(second))
	return errA == nil && errB == nil && !whole && equivalent.Float32(first, second)
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
