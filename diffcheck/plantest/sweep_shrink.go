package plantest

import (
	"errors"
	"iter"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/draft"
)

// shrinkBudget is in requests, for each finding.
const shrinkBudget = 300

// shrink takes out of an example whatever its fault does not need. It returns nil
// if the fault was chance, and so is already reported as an unstable plan.
func (s *sweeper) shrink(id faultKey, e *example) *example {
	if e.Tolerated || e.Check == diffcheck.CheckUnstablePlan || s.stop != nil && !errors.Is(s.stop, errBudget) {
		return e
	}
	for other := range s.cases {
		if other.check == diffcheck.CheckUnstablePlan && id.check == diffcheck.CheckFinalPlan && other.path == id.path && s.cases[other].Cause == "" {
			return nil
		}
	}
	s.budget, s.stop = shrinkBudget, nil
	if !e.robust {
		p := probe{before: s.pinned(e.before), after: e.after}
		if next := s.find(s.cycle(p, typical), id); next != nil && s.find(s.cycle(p, bare), id) != nil {
			e, next.robust = next, true
		}
	}
	for shrunk := true; shrunk && s.stop == nil; {
		shrunk = false
		for edit := range simplifications(e.probe) {
			p := edit(e.probe)
			if p == e.probe || s.stop != nil {
				continue
			}
			next := s.find(s.cycle(p, typical), id)
			if next != nil && (!e.robust || p.before == nil || s.find(s.cycle(p, bare), id) != nil) {
				next.robust = e.robust || p.before == nil
				e, shrunk = next, true
			}
		}
	}
	return e
}

// simplifications yields edits, the largest first. Each returns its argument if
// an earlier one has made it pointless.
func simplifications(p probe) iter.Seq[func(probe) probe] {
	return func(yield func(func(probe) probe) bool) {
		yield(func(p probe) probe { return probe{after: p.after} })
		without := func(d *draft.Draft, at draft.Place) *draft.Draft {
			// An emptied block or collection would be another, odder case.
			if holder := d.At(at[:len(at)-1]); d.At(at) == nil || len(at) > 1 && len(holder.Parts) == 1 {
				return d
			}
			return d.With(at, nil)
		}
		for _, d := range []*draft.Draft{p.after, p.before} {
			for at := range d.All() {
				yield(func(p probe) probe {
					before := without(p.before, at)
					if before.At(at) != nil {
						return p // dropping it from one side would add a change
					}
					return probe{before, without(p.after, at), p.given}
				})
			}
		}
		for at, part := range p.after.All() {
			yield(func(p probe) probe {
				if was, now := p.before.At(at), p.after.At(at); was != nil && now != nil && !now.Value(true).RawEquals(was.Value(true)) {
					p.after = p.after.With(at, was)
				}
				return p
			})
			if part.Hidden {
				yield(func(p probe) probe {
					p.after = p.after.Edit(at, func(d *draft.Draft) { d.Hidden = false })
					return p
				})
			}
		}
	}
}

// pinned returns d with the values that the invented state has for computed
// attributes, so that a finding need not rely on the server choosing them.
func (s *sweeper) pinned(d *draft.Draft) *draft.Draft {
	for key, part := range d.Parts {
		d = d.With(draft.Place{key}, s.pinned(part))
	}
	for _, m := range d.Shape.Members {
		if m.Computed && m.Settable && !m.Block && d.Parts[m.Name] == nil {
			d = d.With(draft.Place{m.Name}, s.minimal(m, 0))
		}
	}
	return d
}
