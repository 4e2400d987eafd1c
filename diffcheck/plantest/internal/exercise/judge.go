package exercise

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// pinDown finds the edits of a batch that a finding needs, and reports it.
func (s *session) pinDown(f diffcheck.Finding, batch []*edit, o outcome) {
	if f.Check == diffcheck.CheckCrash && len(batch) == 1 && batch[0].creates {
		batch[0].alone = &o // to crash again might leave another object
	}
	near := slices.DeleteFunc(slices.Clone(batch), func(e *edit) bool { return !isNear(f, e) })
	if len(near) == 0 {
		near = batch
	}
	isOld := func(e *edit) bool { return !s.findings.isNews(f, e) }
	suspects := slices.DeleteFunc(slices.Clone(near), isOld)
	isExplained := len(suspects) < len(near)

	// A finding at a set may stand for the faults of several of its members.
	for len(suspects) > 0 && !s.isOver() {
		if len(suspects) > 1 && len(suspects) < len(batch) && !s.shows(f, suspects) {
			break
		}
		culprits := s.narrow(f, suspects)
		if !s.confirm(f, culprits) {
			break
		}
		isExplained = true
		suspects = slices.DeleteFunc(slices.Clone(suspects), func(e *edit) bool { return slices.Contains(culprits, e) || isOld(e) })
	}
	if !isExplained && len(near) < len(batch) {
		s.confirm(f, s.narrow(f, batch))
	}
}

// afresh makes edits by themselves, on a new object.
func (s *session) afresh(edits []*edit) outcome {
	if len(edits) > 1 {
		return s.try(edits, true)
	}
	if edits[0].alone == nil {
		o := s.try(edits, true)
		edits[0].alone = &o
	}
	return *edits[0].alone
}

// confirm reports whether the edits alone account for a finding. If that is a fault, it goes into the report.
func (s *session) confirm(suspected diffcheck.Finding, edits []*edit) bool {
	o := s.afresh(edits)
	f, isThere := o.find(suspected)
	if !isThere {
		return false
	}
	s.findings.pinned[symptomOf(f)] = true
	e := edits[0]
	if near := slices.IndexFunc(edits, func(e *edit) bool { return isNear(f, e) }); near >= 0 {
		e = edits[near]
	}
	if e.kind == set && len(edits) == 1 && isNear(f, e) {
		e.to.isBadStart = true
	}

	isRemoval := e.to.part == nil || e.kind == blank || e.kind == blankAgain
	if f.Check == diffcheck.CheckLostWrite {
		// If a new object shows that value too, it is the default, or another spelling of the new one.
		created := s.try([]*edit{e.asCreate()}, false)
		if created.shown.Type() == cty.NilType || keepsValue(o.shown, created.shown, e.to.slot) {
			return true
		}
	} else if f.Cause == diffcheck.CauseWriteLost && isRemoval && len(edits) == 1 {
		// The old value may just be the default. A create tells, and is then the shorter way.
		create := e.asCreate()
		if created := s.try([]*edit{create}, false); s.comesBack(f, created) {
			f, _ = created.find(f)
			o, e, edits = created, create, []*edit{create}
		}
	}
	s.report(f, e, edits, o)
	return true
}

// comesBack reports whether a create shows a finding of an update, with the same value.
func (s *session) comesBack(f diffcheck.Finding, created outcome) bool {
	again, isThere := created.find(f)
	_, afterUpdate := tfmsg.CutPlan(f.Message)
	_, afterCreate := tfmsg.CutPlan(again.Message)
	return isThere && afterUpdate == afterCreate
}

// confirmRefusal reports an error that is the provider's fault, unless it was a passing one.
func (s *session) confirmRefusal(e *edit) {
	f := diffcheck.Finding{Check: diffcheck.CheckUpdateRefused, Address: s.target.String(), Path: e.path(), Fault: diffcheck.FaultProvider}
	if !s.findings.isNews(f, e) {
		return
	}
	o := s.afresh([]*edit{e})
	if o.err == nil || o.skipped {
		return
	}
	f.Message = "the update fails, though the same configuration can be created"
	if strings.Contains(o.err.Error(), conversionError) {
		f.Message = "the provider cannot convert the value"
	}
	f.Detail = strings.TrimPrefix(o.err.Error(), s.target.String()+": ")
	s.report(f, e, []*edit{e}, o)
}

const (
	createDropsIt     = "Create does not send the value, though Update does: send it in Create too."
	nameTheDefault    = "Use fwguard.Reconcile with fwguard.ServerDefault, or with fwguard.ServerChooses if the value varies."
	declareTheDefault = "Give the attribute that Default, or make it Computed if the value varies."
	widenTheModel     = "Give the model's field a type of package types: a Go string, slice or struct cannot hold a null or an unknown."
)

// report takes in a finding of some edits, of which e is the nearest.
func (s *session) report(f diffcheck.Finding, e *edit, edits []*edit, o outcome) {
	attribute := attributeOf(f, e)
	if f.Path == "" && f.Check == diffcheck.CheckCrash {
		f.Path = attribute
	}
	finding := s.describe(f, o)
	texts := make([]string, len(edits))
	for i, each := range edits {
		texts[i] = each.String()
	}
	finding.Edit = s.engine.Secrets.Text(strings.Join(texts, ", and "))

	isBlank := e.to.part != nil && slices.Contains([]kind{blank, createBlank, blankAgain}, e.kind)
	switch {
	case len(edits) > 1: // the values may well contradict each other
		finding.Doubtful = f.Check != diffcheck.CheckCrash || slices.ContainsFunc(edits, (*edit).isInvented)
	case f.Check == diffcheck.CheckCrash: // no meaning of a blank excuses it
		finding.Doubtful = e.isInvented()
	default:
		finding.Doubtful = e.isDoubtful() || (isBlank && o.plannedNothing)
	}
	entry := reported{Finding: finding}
	if isBlank && e.to.slot.Type == cty.String && f.Check != diffcheck.CheckCrash {
		entry.blankText = e.to.slot
	}
	s.findings.add(s.target.String()+attribute, entry)
}

// reportPlain takes in the findings of the configuration itself, which no edit is then blamed for.
func (s *session) reportPlain(o outcome) {
	o.route = []*draft.Draft{s.block.base}
	s.hasRun = !o.isBlocked()
	s.applyAgain(&o)
	for _, f := range o.found {
		finding := s.describe(f, o)
		finding.Edit = "none"
		s.findings.add(f.Address+symptomOf(f).path, reported{Finding: finding})
	}
	for _, f := range o.found {
		s.findings.plain[symptomOf(f)] = f.Address == s.target.String()
		// Each update then has what Create has shown in its result.
		if isDifference(f) && f.Address == s.target.String() {
			s.findings.plain[symptom{check: diffcheck.CheckApplyResult, path: symptomOf(f).path}] = true
			s.findings.plain[symptom{check: diffcheck.CheckPerpetualDiff, path: symptomOf(f).path}] = true
		}
	}
	s.isUnsure = false
}

// reportDeletion takes in what a destroy has found.
func (s *session) reportDeletion() {
	for _, f := range s.take(&s.engine) {
		finding := s.describe(f, outcome{route: []*draft.Draft{cmp.Or(s.live, s.block.base), nil}})
		finding.Edit = "destroy it"
		s.findings.add(f.Address+" deleted", reported{Finding: finding})
	}
}

// describe redacts a finding, and writes out the way to it.
func (s *session) describe(f diffcheck.Finding, o outcome) survey.Finding {
	finding := survey.Finding{Replaces: f.Check == diffcheck.CheckImportDiff}
	if o.mended[symptomOf(f)] && isDropped(f) {
		f.Cause, f.Fault, finding.Remedy = diffcheck.CauseWriteLost, diffcheck.FaultProvider, createDropsIt
	}
	if o.mended[symptomOf(f)] {
		f.Detail = strings.TrimSpace(f.Detail + "\na second apply ends the difference")
	}
	if f.Check == diffcheck.CheckUpdateRefused && strings.Contains(f.Detail, conversionError) {
		finding.Remedy = widenTheModel
	}
	if isDefault(f, o) {
		finding.Remedy = declareTheDefault
		if f.SDK == diffcheck.Framework {
			finding.Remedy = nameTheDefault
		}
	}
	finding.Finding = s.engine.Secrets.Finding(f)
	finding.Case, finding.Shown = s.cases(o.route)
	return finding
}

// isDefault reports a value that the API fills in. An old value that comes back has another
// cause by now, but a nested one in an update may be a Computed attribute's.
func isDefault(f diffcheck.Finding, o outcome) bool {
	isNested := strings.Count(f.Path, ".") > 1
	isCreate := len(o.route) == 1
	return f.Cause == diffcheck.CauseDefaultFilled && (isCreate || !isNested)
}

// isDropped is false for a value that has only come back in another form.
func isDropped(f diffcheck.Finding) bool {
	return f.Cause == "" || f.Cause == diffcheck.CauseValueDropped
}
