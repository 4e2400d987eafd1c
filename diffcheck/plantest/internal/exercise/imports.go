package exercise

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// An import is the one way to see what the API holds: an ordinary Read may keep what the state says.

// imports is what a session has learnt that way.
type imports struct {
	// noImport says why the resource cannot be imported.
	noImport error
	// shown is the latest import of the object.
	shown cty.Value
	// written has the slots that an apply has given a value, and seenByImport those of them that an import has shown.
	written, seenByImport map[*draft.Shape]bool
}

var errNoID = errors.New("gives no ID")

func (s *session) importID(object cty.Value) (string, error) {
	template := cmp.Or(s.shared.opts.ImportIDs[s.target.Type], "${self.id}")
	id, err := config.Render(template, map[string]cty.Value{"self": object})
	if err != nil || ctyutil.Text(id) == "" {
		return "", fmt.Errorf("%s %w", template, errNoID)
	}
	return ctyutil.Text(id), nil
}

// An imported is the plan that follows an import into an empty state.
type imported struct {
	plan    *apply.Plan
	request change.Request
	change  change.Change
	crashes []diffcheck.Finding
}

func (s *session) importAs(object cty.Value, d *draft.Draft) (i imported, _ error) {
	id, err := s.importID(object)
	if err != nil {
		return i, err
	}
	without := s.engine.Fork()
	without.Forget(s.target)
	step := s.configuration.step(d, s.shared)
	step.Import, step.Replans = map[string]string{s.target.String(): id}, 0
	i.plan, _, err = s.planOn(without, step)
	s.engine.Secrets = without.Secrets
	if err != nil {
		i.crashes = slices.DeleteFunc(s.take(without), func(f diffcheck.Finding) bool { return f.Check != diffcheck.CheckCrash })
		return i, err
	}
	i.request, i.change = i.plan.Change(s.target)
	return i, nil
}

// importInto adds to an outcome what an import of the object shows.
func (s *session) importInto(o *outcome, created bool) {
	s.shown = cty.NilVal
	if s.noImport != nil {
		return
	}
	var i imported
	var err error
	var found []diffcheck.Finding
	s.await(func() []diffcheck.Finding {
		i, err = s.importAs(s.engine.Value(s.target), s.live)
		found = i.crashes
		if err != nil && len(found) == 0 && !cannotImport(err) {
			return []diffcheck.Finding{{Check: diffcheck.CheckImportDiff}} // it may be too early
		}
		if err == nil && created && i.change.Replaces() {
			found = s.importDiffs(i)
		}
		return found
	})
	o.found = append(o.found, found...)
	if err != nil && !s.hasRun {
		s.noImport = err
	}
	if err == nil {
		s.shown, o.shown = i.request.Prior.Value, i.request.Prior.Value
	}
	s.noteShown()
}

// lacksImport is what the SDKs say of a resource that has none.
var lacksImport = regexp.MustCompile(`(?i)doesn't support import|import not implemented`)

func cannotImport(err error) bool {
	return errors.Is(err, errNoID) || lacksImport.MatchString(err.Error())
}

func (s *session) importDiffs(i imported) []diffcheck.Finding {
	found := change.NotEmpty(change.Reasons(i.request, i.change), diffcheck.CheckImportDiff, tfmsg.AfterImport, i.change)
	for n := range found {
		// The causes are those of an apply, and would name the wrong remedy.
		found[n].Address, found[n].Cause, found[n].Fault = s.target.String(), "", diffcheck.FaultProvider
	}
	return s.findings.withoutPlain(found)
}

func (s *session) noteShown() {
	for _, part := range s.live.All() {
		slot := part.Shape
		isValue := slot.Name != "" && len(slot.Members) == 0 && (slot.Elem == nil || len(slot.Elem.Members) == 0)
		isBlank := len(part.Parts) == 0 && (slot.Kind != draft.Leaf || ctyutil.IsBlank(part.Leaf))
		if !isValue || isBlank {
			continue
		}
		s.written[slot] = true
		if !allBlank(valuesAt(s.shown, slot)) {
			s.seenByImport[slot] = true
		}
	}
}

func (s *session) unverified() (lines []string) {
	if s.noImport != nil {
		why := s.quote(s.noImport)
		return []string{fmt.Sprintf("%s: each write that Read does not show, since it could not be imported (%s)", s.target.Type, why)}
	}
	for slot := range s.written {
		if !s.seenByImport[slot] {
			lines = append(lines, s.target.Type+"."+slot.Path())
		}
	}
	slices.Sort(lines)
	return lines
}

// valuesAt returns a slot's value in each element that holds it, in a fixed order.
func valuesAt(object cty.Value, slot *draft.Shape) (values []cty.Value) {
	if object.Type() == cty.NilType {
		return nil
	}
	if slot.Parent == nil {
		return []cty.Value{object}
	}
	for _, holder := range valuesAt(object, slot.Parent) {
		if !ctyutil.Present(holder) {
			continue
		}
		if slot.Name == "" {
			values = append(values, holder.AsValueSlice()...)
		} else {
			values = append(values, holder.GetAttr(slot.Name))
		}
	}
	slices.SortStableFunc(values, func(a, b cty.Value) int { return strings.Compare(a.GoString(), b.GoString()) })
	return values
}

func allBlank(values []cty.Value) bool {
	return !slices.ContainsFunc(values, func(v cty.Value) bool { return !ctyutil.IsBlank(v) })
}

// keepsValue reports that two imports show the same value in a slot, and not a blank one.
func keepsValue(before, after cty.Value, slot *draft.Shape) bool {
	old := valuesAt(before, slot)
	return !allBlank(old) && slices.EqualFunc(old, valuesAt(after, slot), ctyutil.SameButForBlanks)
}

// mayBeLost is false for an edit after which the API may rightly show the old value.
func (e *edit) mayBeLost() bool {
	// The API may sort a list, or take a name in any case.
	if e.creates || e.kind == reverse || e.kind == rename {
		return false
	}
	// What was unset is the server's own choice, and so is a computed value that is unset now.
	if e.from == nil && e.wasUnset {
		return false
	}
	return e.to.part != nil || !e.to.slot.Computed
}

// lostWrites returns a finding for each edit whose old value an import still shows.
func (s *session) lostWrites(batch []*edit, before cty.Value, o *outcome) (found []diffcheck.Finding) {
	isFirst := true
	s.await(func() []diffcheck.Finding {
		if !isFirst {
			s.importInto(o, false)
		}
		isFirst, found = false, nil
		for _, e := range batch {
			hasFinding := slices.ContainsFunc(o.found, func(f diffcheck.Finding) bool { return isNear(f, e) })
			// The protocol does not say that a block is computed. An empty plan for its removal does.
			isComputedBlock := e.to.slot.Block && e.to.part == nil && o.plannedNothing
			if e.mayBeLost() && !hasFinding && !isComputedBlock && keepsValue(before, o.shown, e.to.slot) {
				found = append(found, s.lostWrite(e, o))
			}
		}
		return found
	})
	return found
}

func (s *session) lostWrite(e *edit, o *outcome) diffcheck.Finding {
	f := diffcheck.Finding{
		Check: diffcheck.CheckLostWrite, Address: s.target.String(), Path: e.path(), Cause: diffcheck.CauseWriteLost, Fault: diffcheck.FaultProvider,
		Message: "an import still shows the old value",
	}
	if o.plannedNothing {
		f.Detail = "the plan is empty, so no update was made"
	}
	return f
}
