package sweep

import (
	"context"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// findUnstable plans the same input many times, where a hash or plan logic may range over a map.
//
// Go starts each walk of a small map at one of 8 places. With 8 entries, two walks
// therefore agree only 1 time in 8. A set's hash is walked several times in a plan, and
// its plans differ most often with 4 entries, where some of those walks agree.
func (s *search) findUnstable(sub *subject) {
	if sub.slot.Kind != draft.Map {
		return
	}
	entries := 8
	if sub.slot.InSet() {
		entries = 4
	}
	wide := sub.with
	for i := range entries {
		wide = wide.With(sub.at.To(draft.ElementKey(i)), s.generator.minimal(sub.slot.Elem, i))
	}
	// Many of a set's plans come out alike even when its hash varies, so it gets more tries.
	switch {
	case !s.asker.valid(wide):
	case sub.slot.InSet():
		s.repeat(probe{before: wide, after: wide}, 40, "."+sub.at[0])
		s.repeat(probe{after: wide}, 20, "."+sub.at[0])
	default:
		s.repeat(probe{after: wide}, 8, "")
	}
}

// repeat blames the set, if one is named, since where two of its plans differ is chance.
func (s *search) repeat(p probe, times int, set string) {
	from, possible := s.trials.priors.of(p)
	if !possible {
		return
	}
	applying := s.asker.servers.applying
	first, err := s.asker.decide(applying, from, p.after.AtApply())
	request := s.asker.request(from, p.after.AtApply())
	var found []diffcheck.Finding
	for ; err == nil && times > 0 && len(found) == 0; times-- {
		err = s.asker.ask(func(ctx context.Context) (err error) {
			found, err = change.Unstable(ctx, applying, request, first, 1)
			return err
		})
	}
	if len(found) > 0 {
		s.asker.budget -= times * s.asker.cost // what follows must not depend on how soon it showed
	}
	for _, f := range found {
		f.Detail, f.Path = "", tfmsg.WithoutIndexes(f.Path)
		if set != "" {
			f.Path, f.Cause = set, diffcheck.CauseUnstableSetHash
		}
		unstable := failure{probe: p, finding: f}
		if _, known := s.best[unstable.key()]; !known {
			s.best[unstable.key()] = unstable
		}
	}
}
