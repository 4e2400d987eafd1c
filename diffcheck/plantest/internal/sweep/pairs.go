package sweep

import (
	"math/rand/v2"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// This file has the probes for logic in which one attribute reads another.

// allSet makes each slot unknown while as many others as possible are set: in a create, in
// an update with a companion, and in one where all change that can do so in place.
func (s *search) allSet(subjects []*subject) {
	full := s.accumulate(s.base, subjects, (*subject).addTo)
	inPlace := slices.DeleteFunc(slices.Clone(subjects), func(sub *subject) bool { return !s.updatesInPlace(sub) })
	allChanged := s.accumulate(full, inPlace, (*subject).changeIn)
	for _, sub := range subjects {
		if full.At(sub.At) == nil || !sub.Slot.CanBeUnknown() {
			continue
		}
		oneChanged := full
		isUsable := func(companion *subject) bool { return !sub.Slot.Within(companion.Slot) && full.At(companion.At) != nil }
		if i := slices.IndexFunc(s.companions, isUsable); i >= 0 {
			oneChanged = s.companions[i].changeIn(full)
		}
		s.try(probe{after: full.UnknownAt(sub.At)})
		// An unknown that forces a replacement only leads to that create again.
		if !s.replacesWhenUnknown(sub) {
			s.try(probe{before: full, after: oneChanged.UnknownAt(sub.At)})
			s.try(probe{before: full, after: allChanged.UnknownAt(sub.At)})
		}
	}
}

// firstAction is what the subject's first update was planned as. The asker has it already.
func (s *search) firstAction(sub *subject) diffcheck.Action {
	for _, p := range s.firstUpdates(sub) {
		if from, possible := s.trials.priorOf(p); possible {
			first, _ := s.asker.Decide(s.asker.Servers.Planning, from, p.after.AtPlan()) // an error leaves no action
			return first.Action
		}
	}
	return ""
}

func (s *search) updatesInPlace(sub *subject) bool {
	return sub.Other != nil && sub.Slot.Parent == s.generator.Root && s.firstAction(sub) == diffcheck.Update
}

func (s *search) replacesWhenUnknown(sub *subject) bool {
	return s.firstAction(sub) == diffcheck.DeleteThenCreate
}

// accumulate makes the edit for as many of the subjects as the provider accepts together.
// It tries them by halves, since most go together.
func (s *search) accumulate(d *draft.Draft, subjects []*subject, edit func(*subject, *draft.Draft) *draft.Draft) *draft.Draft {
	next := d
	for _, sub := range subjects {
		next = edit(sub, next)
	}
	if _, err := s.asker.Create(next); err == nil {
		return next
	}
	if len(subjects) <= 1 || s.isOver() {
		return d
	}
	half := len(subjects) / 2
	return s.accumulate(s.accumulate(d, subjects[:half], edit), subjects[half:], edit)
}

// changeIn returns d with the subject's other value, if d sets the slot.
func (sub *subject) changeIn(d *draft.Draft) *draft.Draft {
	if d.At(sub.At) == nil {
		return d
	}
	return d.With(sub.At, sub.Other)
}

// addTo returns d with the subject's slot set as in its own configuration.
func (sub *subject) addTo(d *draft.Draft) *draft.Draft {
	for i := range sub.At {
		if at := sub.At[:i+1]; d.At(at) == nil {
			return d.With(at, sub.With.At(at))
		}
	}
	return d
}

// minPairs lets the seed matter in a small resource, too. allSet has tried the likeliest pairs.
const minPairs = 30

// randomPairs makes one slot unknown while another is added, removed, changed or unknown too.
func (s *search) randomPairs(subjects []*subject, random *rand.Rand) {
	n := len(subjects)
	for range min(n*(n-1), max(minPairs, 2*n)) {
		a, b := pick(random, subjects), pick(random, subjects)
		ours := slices.Concat(a.unknownValues(), asUnknown(a.Other))
		if len(ours) == 0 || a.Slot.Within(b.Slot) || b.Slot.Within(a.Slot) {
			continue
		}
		both := b.addTo(a.With)
		theirs := slices.Concat([]*draft.Draft{both.At(b.At), nil, b.Other}, b.unknownValues())
		s.try(probe{
			after:           both.With(a.At, pick(random, ours)).With(b.At, pick(random, theirs)),
			before:          pick(random, []*draft.Draft{nil, both, both, a.With, both.With(a.At, nil)}),
			reading:         pick(random, []ask.Reading{ask.Typical, ask.Typical, ask.EmptyMaps}),
			needsValidation: true,
		})
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
