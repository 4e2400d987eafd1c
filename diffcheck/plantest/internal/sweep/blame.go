package sweep

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// blame decides whether the provider or SDKv2 caused a shrunk failure. Over the protocol
// the two are one, so this goes by the ways in which SDKv2 is known to fail with no plan
// logic at all. It is empty where either could be at fault.
func (f failure) blame() diffcheck.Fault {
	if !f.first.IsLegacy() {
		return diffcheck.FaultProvider
	}
	if f.overlookedBlock() != "" {
		return diffcheck.FaultSDK
	}
	fault := diffcheck.FaultProvider
	for _, at := range f.probe.after.Unknowns() {
		part, top := f.probe.after.At(at), f.probe.after.At(at[:1]).Shape
		switch {
		case !f.isUnder(top):
		case f.lostUnknown(at, part), f.unchangedInSet(at, part):
			return diffcheck.FaultSDK
		case top.Block || top.Kind == draft.Set && top.Computed:
			fault = ""
		}
	}
	return fault
}

// isUnder reports whether the finding is about a top-level slot, or about the whole resource.
func (f failure) isUnder(top *draft.Shape) bool {
	path := tfmsg.WithoutIndexes(f.finding.Path)
	return path == "" || strings.HasPrefix(path+".", "."+top.Name+".")
}

func (f failure) changesAction() bool {
	return tfmsg.Of(f.finding.Message).Kind == tfmsg.KindActionChanged
}

func (f failure) isAt(part *draft.Draft) bool {
	return "."+part.Shape.Path() == tfmsg.WithoutIndexes(f.finding.Path)
}

// overlookedBlock names the list of blocks whose only change is an unknown in place of a
// zero, or is empty. SDKv2 takes the two for equal, and skips the whole list.
func (f failure) overlookedBlock() string {
	before, after := f.probe.before, f.probe.after
	// These two name no attribute of the block.
	isWhole := f.finding.Check == diffcheck.CheckSkippedUpdate || f.changesAction()
	if !f.first.IsLegacy() || before == nil || !isWhole && !startsFromZero(f.finding) {
		return ""
	}
	for _, at := range after.Unknowns() {
		part, top := after.At(at), before.At(at[:1])
		isInBlockList := len(at) >= 3 && top != nil && top.Shape.Block && top.Shape.Kind == draft.List && !part.Shape.InSet()
		isTheFinding := f.isAt(part) || isWhole && before.At(at) == nil
		if isInBlockList && isTheFinding && after.With(at, before.At(at)).At(at[:1]).AtPlan().Key() == top.AtPlan().Key() {
			return at[0]
		}
	}
	return ""
}

var zeros = []string{"cty.False", "cty.NumberIntVal(0)", `cty.StringVal("")`}

// startsFromZero reports a final plan in which a zero value or an empty collection has got a value.
func startsFromZero(f diffcheck.Finding) bool {
	if f.Check != diffcheck.CheckFinalPlan {
		return false
	}
	switch message, holes := tfmsg.Parse(f.Message); message {
	case tfmsg.ValueChanged:
		return slices.Contains(zeros, holes[0])
	case tfmsg.BlockCountChanged:
		return holes[0] == "0"
	case tfmsg.ElementAppeared:
		return holes[0] == "0" || holes[0] == strconv.Quote(draft.ElementKey(0))
	}
	return false
}

// lostUnknown: SDKv2 plans the old value for an unknown Optional+Computed set or
// block, and sees no replacement in one that is unknown as a whole.
func (f failure) lostUnknown(at draft.Place, part *draft.Draft) bool {
	isComputedSet := part.Shape.Kind == draft.Set && part.Shape.Computed
	switch {
	case f.probe.before == nil && f.probe.given == nil, !part.Shape.Block && !isComputedSet:
		return false
	case len(at) > 1:
		return isComputedSet && !part.Shape.InSet() && (f.isAt(part) || f.finding.Check == diffcheck.CheckSkippedUpdate)
	}
	return f.first.InPlace.GetAttr(at[0]).IsKnown() || f.changesAction()
}

// unchangedInSet: SDKv2 plans such an element anew, with nulls, and then finds it
// in the state, with zeros.
func (f failure) unchangedInSet(at draft.Place, part *draft.Draft) bool {
	message := tfmsg.Of(f.finding.Message)
	if message != tfmsg.PlannedElement && message != tfmsg.ActualElement {
		return false
	}
	was := f.probe.before.At(at)
	return was != nil && part.Shape.InSet() && part.Shape.Name != "" && was.AtApply().Key() == part.AtApply().Key()
}
