package sweep

import (
	"errors"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
)

// A subject is a slot that the search has found a valid way to set.
type subject struct{ generate.Setting }

// subject returns nil for a slot that the provider accepts in no way.
func (s *search) subject(slot *draft.Shape) *subject {
	if sub, done := s.subjects[slot]; done {
		return sub
	}
	setting, err := s.generator.Setting(s.base, slot)
	var crash *client.Crash
	if errors.As(err, &crash) {
		s.try(probe{after: setting.With})
	}
	if err != nil {
		if s.asker.Stopped() == nil && !s.asker.Meta.ExplainsError(err) {
			s.refused = append(s.refused, slot)
		}
		s.subjects[slot] = nil
		return nil
	}
	s.subjects[slot] = &subject{setting}
	return s.subjects[slot]
}

const maxCompanions = 4

// findCompanions picks top-level slots that can change in place.
func (s *search) findCompanions() {
	slots := slices.Clone(s.generator.Root.Members)
	slices.SortStableFunc(slots, func(a, b *draft.Shape) int { return companionRank(a) - companionRank(b) })
	for _, slot := range slots {
		// Two are enough for every slot to have another.
		isEnough := len(s.companions) == maxCompanions || (len(s.companions) >= 2 && slot.Kind != draft.Leaf)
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
	from, possible := s.trials.priorOf(probe{before: sub.With})
	if sub.Other == nil || !possible {
		return false
	}
	c, err := s.asker.Decide(s.asker.Servers.Applying, from, sub.With.With(sub.At, sub.Other).AtApply())
	return err == nil && c.Action == diffcheck.Update
}

// companionFor returns one that may be set beside the subject, or nil.
func (s *search) companionFor(sub *subject) *subject {
	for _, companion := range s.companions {
		if !sub.Slot.Within(companion.Slot) && s.asker.Valid(sub.With.With(companion.At, companion.Value())) {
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
	p.before = p.before.With(sub.At, sub.Value())
	p.after = p.after.With(sub.At, sub.Other)
	p.alone = &alone
	return p
}

// without returns the subject's configuration less its slot. A block that this would
// empty gets another attribute, if it can.
func (s *search) without(sub *subject) *draft.Draft {
	d, holder := sub.With.With(sub.At, nil), sub.Slot.Parent
	filler := generate.FirstLeaf(holder, sub.Slot)
	if holder == s.generator.Root || len(d.At(holder.Place()).Parts) > 0 || filler == nil {
		return d
	}
	filled, err := s.generator.Repair(s.generator.Including(d, filler), filler)
	if err != nil || filled.At(sub.At) != nil {
		return d
	}
	return filled
}
