package plantest

import (
	"context"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/draft"
)

// findUnstable plans the same input many times, where a hash or plan logic may range
// over a map. Everywhere else a map in a set gets one entry, so that chance spoils no
// other finding.
func (s *sweeper) findUnstable(base *draft.Draft, subjects []subject) {
	s.repeat(probe{after: base}, 3, "")
	for _, sub := range subjects {
		if sub.slot.Kind != draft.Map {
			continue
		}
		// Two walks of a Go map agree 5 times in 8 with four entries, and once with eight.
		wide, entries := sub.with, 8
		if sub.slot.InSet() {
			entries = 4
		}
		for i := range entries {
			wide = wide.With(sub.at.To(draft.ElementKey(i)), s.minimal(sub.slot.Elem, i))
		}
		switch {
		case s.validate(s.applying, wide.Value(false)) != nil:
		case sub.slot.InSet():
			s.repeat(probe{before: wide, after: wide}, 40, "."+sub.at[0])
			s.repeat(probe{after: wide}, 20, "."+sub.at[0])
		default:
			s.repeat(probe{after: wide}, 8, "")
		}
	}
}

// repeat names path as the place, since where two plans differ is chance.
func (s *sweeper) repeat(p probe, times int, path string) {
	from, config := s.prior(p, typical), p.after.Value(false)
	if from.err != nil {
		return
	}
	c, err := s.plan(s.applying, from.object, config)
	for ; err == nil && times > 0; times-- {
		var found []diffcheck.Finding
		err = s.ask(func(ctx context.Context) (err error) {
			found, err = s.applying.unstable(ctx, request{schema: s.schema, prior: from.object, config: config}, c, 1)
			return err
		})
		for _, f := range found {
			if f.Detail, f.Path = "", indexStep.ReplaceAllString(f.Path, ""); path != "" {
				f.Path, f.Cause = path, diffcheck.CauseUnstableSetHash
			}
			if id := s.keyOf(f); s.cases[id] == nil {
				s.cases[id] = &example{probe: p, Finding: f}
			}
		}
		if len(found) > 0 {
			s.budget -= (times - 1) * s.cost // what follows must not depend on how soon it showed
			return
		}
	}
}
