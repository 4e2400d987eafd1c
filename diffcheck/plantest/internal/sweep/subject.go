package sweep

import (
	"errors"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// A subject is a slot, with a valid configuration that sets it.
type subject struct {
	slot  *draft.Shape
	at    draft.Place
	with  *draft.Draft
	other *draft.Draft // another valid value for the slot, or nil
}

func (sub *subject) value() *draft.Draft { return sub.with.At(sub.at) }

// subject returns nil for a slot that the provider accepts in no way.
func (s *search) subject(slot *draft.Shape) *subject {
	if sub, done := s.subjects[slot]; done {
		return sub
	}
	with, err := s.generator.repair(s.generator.including(s.base, slot), slot)
	var crash *client.Crash
	if errors.As(err, &crash) {
		s.try(probe{after: with})
	}
	sub := &subject{slot: slot, at: slot.Place(), with: with}
	if err != nil || sub.value() == nil {
		if s.asker.stop == nil && !s.asker.meta.explainsError(err) {
			s.refused = append(s.refused, slot)
		}
		s.subjects[slot] = nil
		return nil
	}
	sub.other = s.otherValue(sub)
	s.subjects[slot] = sub
	return sub
}

func (s *search) otherValue(sub *subject) *draft.Draft {
	// A repair may come back to the first value, but has then learnt something.
	for range 3 {
		changed, err := s.generator.repair(sub.with.With(sub.at, s.generator.varied(sub.value())), sub.slot)
		other := changed.At(sub.at)
		if err != nil || other == nil {
			return nil
		}
		if !other.AtApply().Value().RawEquals(sub.value().AtApply().Value()) {
			return other
		}
	}
	return nil
}

const maxCompanions = 4

// findCompanions picks top-level slots that can change in place.
func (s *search) findCompanions() {
	slots := slices.Clone(s.generator.root.Members)
	slices.SortStableFunc(slots, func(a, b *draft.Shape) int { return companionRank(a) - companionRank(b) })
	for _, slot := range slots {
		// Two are enough for every slot to have another.
		isEnough := len(s.companions) == maxCompanions || len(s.companions) >= 2 && slot.Kind != draft.Leaf
		if isEnough || s.isOver() {
			return
		}
		if !slot.Settable || slot.InTimeouts() {
			continue
		}
		if sub := s.subject(slot); sub != nil && s.changesInPlace(sub) {
			s.companions = append(s.companions, sub)
		}
	}
}

// companionRank puts first what has the fewest rules attached.
func companionRank(slot *draft.Shape) int {
	switch {
	case slot.Kind != draft.Leaf:
		return 2
	case slot.Name == "description" || slot.Name == "name":
		return 0
	}
	return 1
}

func (s *search) changesInPlace(sub *subject) bool {
	from, possible := s.trials.priors.of(probe{before: sub.with})
	if sub.other == nil || !possible {
		return false
	}
	c, err := s.asker.decide(s.asker.servers.applying, from, sub.with.With(sub.at, sub.other).AtApply())
	return err == nil && c.Action == diffcheck.Update
}

// companionFor returns one that may be set beside the subject, or nil.
func (s *search) companionFor(sub *subject) *subject {
	for _, companion := range s.companions {
		if !sub.slot.Within(companion.slot) && s.asker.valid(sub.with.With(companion.at, companion.value())) {
			return companion
		}
	}
	return nil
}

// accompany adds this subject's change to an update. A nil subject adds none.
func (sub *subject) accompany(p probe) probe {
	if sub == nil {
		return p
	}
	alone := p
	p.before = p.before.With(sub.at, sub.value())
	p.after = p.after.With(sub.at, sub.other)
	p.alone = &alone
	return p
}

// without returns the subject's configuration less its slot. A block that this would
// empty gets another attribute, if it can.
func (s *search) without(sub *subject) *draft.Draft {
	d, holder := sub.with.With(sub.at, nil), sub.slot.Parent
	filler := firstLeaf(holder, sub.slot)
	if holder == s.generator.root || len(d.At(holder.Place()).Parts) > 0 || filler == nil {
		return d
	}
	filled, err := s.generator.repair(s.generator.including(d, filler), filler)
	if err != nil || filled.At(sub.at) != nil {
		return d
	}
	return filled
}
