package sweep

import (
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// shrinkBudget is in requests, for each failure.
const shrinkBudget = 300

// shrink takes out of a failure whatever its fault does not need.
func (t *triage) shrink(f failure) failure {
	t.asker.AllowAtLeast(shrinkBudget)
	if !f.independentOfRead {
		f = t.pinComputed(f)
	}
	for shrunk := true; shrunk && t.asker.Stopped() == nil; {
		shrunk = false
		for _, simplify := range simplifications(f.probe) {
			p := simplify(f.probe)
			if p == f.probe || t.asker.Stopped() != nil {
				continue
			}
			next, recurs := t.trials.again(f, p)
			if !recurs {
				continue
			}
			// Smaller is no better if it then rests on a guess at what Read writes.
			if f.independentOfRead && !t.trials.showsWithoutRead(next) {
				continue
			}
			next.independentOfRead = f.independentOfRead || p.before == nil
			f, shrunk = next, true
		}
	}
	return f
}

// pinComputed configures the values that the invented state has for computed
// attributes, so that the finding need not rely on the server choosing them.
func (t *triage) pinComputed(f failure) failure {
	p := f.probe
	p.before = t.pinned(p.before)
	next, recurs := t.trials.again(f, p)
	if !recurs || !t.trials.showsWithoutRead(next) {
		return f
	}
	next.independentOfRead = true
	return next
}

func (t *triage) pinned(d *draft.Draft) *draft.Draft {
	for key, part := range d.Parts {
		d = d.With(draft.Place{key}, t.pinned(part))
	}
	for _, m := range d.Shape.Members {
		if m.Computed && m.Settable && !m.Block && d.Parts[m.Name] == nil {
			d = d.With(draft.Place{m.Name}, t.trials.generator.Minimal(m, 0))
		}
	}
	return d
}

// A simplification returns its argument if an earlier one has made it pointless.
type simplification func(probe) probe

// simplifications lists the largest first.
func simplifications(p probe) []simplification {
	all := []simplification{asCreate}
	for at := range p.after.All() {
		all = append(all, leavingOut(at))
	}
	for at := range p.before.All() {
		all = append(all, leavingOut(at))
	}
	for at, part := range p.after.All() {
		all = append(all, keepingPrior(at))
		if part.Unknown {
			all = append(all, revealing(at))
		}
	}
	return all
}

func asCreate(p probe) probe {
	if p.before == nil && p.given == nil {
		return p
	}
	return probe{after: p.after}
}

func leavingOut(at draft.Place) simplification {
	without := func(d *draft.Draft) *draft.Draft {
		if d.At(at) == nil {
			return d
		}
		// An emptied block or collection would be another, odder case.
		if len(at) > 1 && len(d.At(at.Holder()).Parts) == 1 {
			return d
		}
		return d.With(at, nil)
	}
	return func(p probe) probe {
		// Dropping it from one side only would add a change.
		if before := without(p.before); before.At(at) == nil {
			p.before, p.after = before, without(p.after)
		}
		return p
	}
}

func keepingPrior(at draft.Place) simplification {
	return func(p probe) probe {
		was, now := p.before.At(at), p.after.At(at)
		if was != nil && now != nil && now.AtPlan().Key() != was.AtPlan().Key() {
			p.after = p.after.With(at, was)
		}
		return p
	}
}

func revealing(at draft.Place) simplification {
	return func(p probe) probe {
		if part := p.after.At(at); part != nil && part.Unknown {
			p.after = p.after.KnownAt(at)
		}
		return p
	}
}
