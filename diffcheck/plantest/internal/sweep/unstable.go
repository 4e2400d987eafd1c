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
	if sub.Slot.Kind != draft.Map {
		return
	}
	entries := 8
	if sub.Slot.InSet() {
		entries = 4
	}
	wide := sub.With
	for i := range entries {
		wide = wide.With(sub.At.To(draft.ElementKey(i)), s.generator.Minimal(sub.Slot.Elem, i))
	}
	if !s.asker.Valid(wide) {
		return
	}
	if !sub.Slot.InSet() {
		s.repeat(probe{after: wide}, 8, "")
		return
	}
	// Many of a set's plans come out alike even when its hash varies, so it gets more tries.
	s.repeat(probe{before: wide, after: wide}, 40, "."+sub.At[0])
	s.repeat(probe{after: wide}, 20, "."+sub.At[0])
}

// repeat blames the set, if one is named, since where two of its plans differ is chance.
func (s *search) repeat(p probe, times int, set string) {
	from, possible := s.trials.priorOf(p)
	if !possible {
		return
	}
	applying := s.asker.Servers.Applying
	first, err := s.asker.Decide(applying, from, p.after.AtApply())
	request := s.asker.Request(from, p.after.AtApply())
	var found []diffcheck.Finding
	for ; err == nil && times > 0 && len(found) == 0; times-- {
		err = s.asker.Ask(func(ctx context.Context) (err error) {
			found, err = change.Unstable(ctx, applying, request, first, 1)
			return err
		})
	}
	if len(found) > 0 {
		s.asker.Forfeit(times) // what follows must not depend on how soon it showed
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
