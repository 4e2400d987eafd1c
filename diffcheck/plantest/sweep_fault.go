package plantest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/draft"
)

// fault places a shrunk, inconsistent final plan. Over the protocol the SDK and
// the provider are one, so this goes by the ways in which SDKv2 is known to fail
// with no plan logic at all, and says nothing where either could be at fault.
func (e *example) fault() diffcheck.Fault {
	if !e.first.legacy {
		return diffcheck.FaultProvider
	}
	if e.overlookedIn() != "" {
		return diffcheck.FaultSDK
	}
	fault := diffcheck.FaultProvider
	for at, part := range e.after.All() {
		top := e.after.At(at[:1]).Shape
		elsewhere := e.Path != "" && !strings.HasPrefix(strings.ReplaceAll(e.Path, "[", ".")+".", "."+top.Name+".")
		switch {
		case !part.Hidden || elsewhere:
		case e.lostUnknown(at, part), e.unchangedInSet(at, part):
			return diffcheck.FaultSDK
		case top.Block || top.Kind == draft.Set && top.Computed:
			fault = ""
		}
	}
	return fault
}

var wasZero = regexp.MustCompile(`^(was cty\.(False|NumberIntVal\(0\)|StringVal\(""\)), but now cty|block count changed from 0 |new element (0|"key1") has appeared)`)

// overlookedIn names the list of blocks whose only change is an unknown in place
// of a zero, or is empty. SDKv2 takes the two for equal, and skips the whole list.
func (e *example) overlookedIn() string {
	if e.Check != diffcheck.CheckFinalPlan || !e.first.legacy || e.before == nil || !wasZero.MatchString(e.Message) {
		return ""
	}
	for at, part := range e.after.All() {
		top := e.before.At(at[:1])
		if !part.Hidden || len(at) < 3 || top == nil || !top.Shape.Block || top.Shape.Kind != draft.List || part.Shape.InSet() || !e.isAt(part) {
			continue
		}
		if e.after.With(at, e.before.At(at)).At(at[:1]).Value(true).RawEquals(top.Value(true)) {
			return at[0]
		}
	}
	return ""
}

func (e *example) isAt(part *draft.Draft) bool {
	return "."+part.Shape.Path() == indexStep.ReplaceAllString(e.Path, "")
}

// lostUnknown: SDKv2 plans the old value for an unknown Optional+Computed set or
// block, and sees no replacement in blocks that may turn out to be none.
func (e *example) lostUnknown(at draft.Place, part *draft.Draft) bool {
	computedSet := part.Shape.Kind == draft.Set && part.Shape.Computed
	switch {
	case e.before == nil && e.given == nil, !part.Shape.Block && !computedSet:
		return false
	case len(at) > 1:
		return computedSet && !part.Shape.InSet() && e.isAt(part)
	}
	return e.first.inPlace.GetAttr(at[0]).IsKnown() || part.Shape.Block && part.Null && e.Path == ""
}

// unchangedInSet: SDKv2 plans such an element anew, with nulls, and then finds it
// in the state, with zeros.
func (e *example) unchangedInSet(at draft.Place, part *draft.Draft) bool {
	was := e.before.At(at)
	return was != nil && part.Shape.InSet() && slices.ContainsFunc([]string{"planned set element", "actual set element"}, func(start string) bool {
		return strings.HasPrefix(e.Message, start)
	}) && part.Shape.Name != "" && was.Value(false).RawEquals(part.Value(false))
}
