package sweep

import (
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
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
		if !f.isUnder(top) {
			continue
		}
		if f.lostUnknown(at, part) || f.unchangedInSet(at, part) {
			return diffcheck.FaultSDK
		}
		// In these, SDKv2 has further ways to fail that look like the provider's.
		if top.Block || (top.Kind == draft.Set && top.Computed) {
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
// zero, or is empty. In settings { on = unknown(true) }, where on was false, SDKv2 takes
// the two for equal and skips the whole list.
func (f failure) overlookedBlock() string {
	if !f.first.IsLegacy() || f.probe.before == nil {
		return ""
	}
	for _, at := range f.probe.after.Unknowns() {
		if f.isInBlockList(at) && f.showsZeroAt(at) && f.isOnlyChangeOfBlock(at) {
			return at[0]
		}
	}
	return ""
}

// isInBlockList reports a place such as settings[0].on, in a list that was there before.
func (f failure) isInBlockList(at draft.Place) bool {
	list := f.probe.before.At(at[:1])
	if len(at) < 3 || list == nil {
		return false
	}
	return list.Shape.Block && list.Shape.Kind == draft.List && !f.probe.after.At(at).Shape.InSet()
}

// showsZeroAt reports whether the finding is what comes of reading this unknown as zero.
func (f failure) showsZeroAt(at draft.Place) bool {
	// These two name no attribute of the block, so it must have been unset.
	if f.finding.Check == diffcheck.CheckSkippedUpdate || f.changesAction() {
		return f.isAt(f.probe.after.At(at)) || f.probe.before.At(at) == nil
	}
	if f.finding.Check != diffcheck.CheckFinalPlan || !f.isAt(f.probe.after.At(at)) {
		return false
	}
	first := f.first.Planned.Value
	planned, exists := ctyutil.At(first, ctyutil.ParsePath(f.finding.Path, first))
	return exists && !planned.IsNull() && ctyutil.IsBlank(planned)
}

func (f failure) isOnlyChangeOfBlock(at draft.Place) bool {
	undone := f.probe.after.With(at, f.probe.before.At(at))
	return undone.At(at[:1]).AtPlan().Key() == f.probe.before.At(at[:1]).AtPlan().Key()
}

// lostUnknown reports the unknowns that SDKv2 loses sight of in an update.
func (f failure) lostUnknown(at draft.Place, part *draft.Draft) bool {
	isComputedSet := part.Shape.Kind == draft.Set && part.Shape.Computed
	if f.probe.before == nil && f.probe.given == nil {
		return false
	}
	if !part.Shape.Block && !isComputedSet {
		return false
	}
	// It sees no replacement in blocks that are unknown as a whole, at any depth.
	if part.Shape.Block && f.changesAction() {
		return true
	}
	if len(at) > 1 {
		isTheFinding := f.isAt(part) || f.finding.Check == diffcheck.CheckSkippedUpdate
		return isComputedSet && !part.Shape.InSet() && isTheFinding
	}
	// It plans the old value for an Optional+Computed set or block.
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
