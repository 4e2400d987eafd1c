package plantest

import (
	"slices"

	"github.com/tfsteady/tfsteady/internal/draft"
)

// crowded hides each slot while as many others as possible are set, which tries
// at once all the pairs in which one attribute's logic reads another.
func (s *sweeper) crowded(base *draft.Draft, subjects []subject) {
	full := base
	for _, sub := range subjects {
		if next := s.graft(full, sub); s.stop == nil && next != full {
			if _, err := s.plan(s.applying, object{value: s.schema.null()}, next.Value(false)); err == nil && s.validate(s.applying, next.Value(false)) == nil {
				full = next
			}
		}
	}
	changed := full
	for _, sub := range subjects {
		if len(sub.companions) > 0 && full.At(sub.companions[0].at) != nil {
			changed = full.With(sub.companions[0].at, sub.companions[0].other)
		}
		if full.At(sub.at) != nil && sub.slot.CanHide() {
			s.tryAll([]probe{{after: full.Hide(sub.at)}, {before: full, after: changed.Hide(sub.at)}})
		}
	}
}

// graft returns d with sub's slot set as in sub's own configuration.
func (s *sweeper) graft(d *draft.Draft, sub subject) *draft.Draft {
	for i := range sub.at {
		if at := sub.at[:i+1]; d.At(at) == nil {
			return d.With(at, sub.with.At(at))
		}
	}
	return d
}

// pairs hides one slot while another is added, removed, changed or hidden too.
func (s *sweeper) pairs(subjects []subject) {
	if len(subjects) < 2 {
		return
	}
	for range min(4*len(subjects)*len(subjects), max(200, 4*len(subjects))) {
		a, b := subjects[s.random.IntN(len(subjects))], subjects[s.random.IntN(len(subjects))]
		reveals := slices.Concat(a.reveals(), hidings(a.other))
		if s.stop != nil || len(reveals) == 0 || a.slot.Within(b.slot) || b.slot.Within(a.slot) {
			continue
		}
		both := s.graft(a.with, b)
		theirs := slices.Concat([]*draft.Draft{both.At(b.at), nil, b.other}, b.reveals())
		p := probe{after: both.With(a.at, reveals[s.random.IntN(len(reveals))]).With(b.at, theirs[s.random.IntN(len(theirs))])}
		p.before = []*draft.Draft{nil, both, both, a.with, both.With(a.at, nil)}[s.random.IntN(5)]
		s.try(p)
	}
}
