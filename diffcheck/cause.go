package diffcheck

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// Cause is the likely reason for a finding. It is empty where the evidence does
// not say. The list may grow.
type Cause string

// The causes. [Finding.Advice] explains each.
const (
	CauseUnstableSetHash    Cause = "unstable-set-hash"
	CauseUnknownTags              = Cause(tfmsg.UnknownTags)
	CauseReplacementChanged       = Cause(tfmsg.ReplacementChanged)
	CauseKnownBecameUnknown       = Cause(tfmsg.KnownBecameUnknown)
	CauseObjectAbsent             = Cause(tfmsg.ObjectAbsent)
	CauseLetterCase               = Cause(tfmsg.LetterCase)
	CauseNullVsEmpty              = Cause(tfmsg.NullVsEmpty)
	CauseOrderChanged             = Cause(tfmsg.OrderChanged)
	CauseEquivalentText           = Cause(tfmsg.EquivalentText)
	CauseDefaultFilled            = Cause(tfmsg.DefaultFilled)
	CauseValueDropped             = Cause(tfmsg.ValueDropped)
	CauseUnknownLeft              = Cause(tfmsg.UnknownLeft)
	CauseNotComputed              = Cause(tfmsg.NotComputed)
	CauseWriteLost                = Cause(tfmsg.WriteLost)
	CauseSensitiveHidden          = Cause(tfmsg.SensitiveHidden)
	CauseUnknownOverwritten       = Cause(tfmsg.UnknownOverwritten)
	CauseJSONMemberAdded          = Cause(tfmsg.JSONMemberAdded)
	CauseStaleComputed            = Cause(tfmsg.StaleComputed)
)

// because sets the cause, and the fault that follows from it.
func (f *Finding) because(cause Cause) {
	f.Cause = cause
	if tfmsg.BlamesProvider(tfmsg.Check(f.Check), tfmsg.Cause(cause), f.Tolerated) {
		f.Fault = FaultProvider
	}
}

// evidence is what the cause of a difference can depend on.
func (v *value) evidence() tfmsg.Value {
	switch {
	case v == nil:
		return tfmsg.Value{Shape: tfmsg.Unseen}
	case !v.IsKnown():
		return tfmsg.Value{Shape: tfmsg.Unseen, HoldsUnknown: true}
	case v.IsNull():
		return tfmsg.Value{Shape: tfmsg.Null}
	case v.Type() == cty.String && v.AsString() == "":
		return tfmsg.Value{Shape: tfmsg.EmptyText}
	case v.Type() == cty.String:
		return tfmsg.Value{Shape: tfmsg.Text, Text: v.AsString()}
	case v.CanIterateElements() && len(v.members) == 0, v.isAllNull():
		return tfmsg.Value{Shape: tfmsg.Empty}
	case v.Type() == cty.Number:
		return tfmsg.Value{Shape: tfmsg.Number, Text: v.AsBigFloat().Text('g', 20)}
	}
	return tfmsg.Value{Shape: tfmsg.Other, HoldsUnknown: v.holdsUnknown()}
}

// isAllNull reports null, and an object of nothing else.
func (v *value) isAllNull() bool {
	if !v.present() {
		return v.IsKnown()
	}
	return v.Type().IsObjectType() && !slices.ContainsFunc(v.members, func(m *value) bool { return !m.isAllNull() })
}

func (v *value) holdsUnknown() bool {
	return !v.IsKnown() || slices.ContainsFunc(v.members, (*value).holdsUnknown)
}

// markReorders gives their cause to the findings that a list's new order explains.
func markReorders(found []Finding) {
	if len(found) < 2 {
		return
	}
	problems := make([]tfmsg.Problem, len(found))
	for i, f := range found {
		problems[i] = tfmsg.Problem{Path: f.Path, Message: f.Message}
	}
	for i, reordered := range tfmsg.Reordered(problems) {
		if reordered {
			found[i].because(CauseOrderChanged)
		}
	}
}

// sharedCause is the cause of all the findings, if they have the same one.
func sharedCause(found []Finding) Cause {
	markReorders(found)
	if len(found) == 0 || slices.ContainsFunc(found, func(f Finding) bool { return f.Cause != found[0].Cause }) {
		return ""
	}
	return found[0].Cause
}
