package generate

import (
	"errors"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// A Setting is a slot, with a valid configuration that sets it.
type Setting struct {
	Slot  *draft.Shape
	At    draft.Place
	With  *draft.Draft
	Other *draft.Draft // another valid value for the slot, or nil
}

// Value is the slot's.
func (s Setting) Value() *draft.Draft { return s.With.At(s.At) }

var errNotKept = errors.New("no valid configuration sets it")

// Setting adds a slot to the base. Beside an error, With is the last attempt.
func (g *Generator) Setting(base *draft.Draft, slot *draft.Shape) (Setting, error) {
	with, err := g.Repair(g.Including(base, slot), slot)
	s := Setting{Slot: slot, At: slot.Place(), With: with}
	if err == nil && s.Value() == nil {
		err = errNotKept
	}
	if err == nil {
		s.Other = g.otherValue(s)
	}
	return s, err
}

func (g *Generator) otherValue(s Setting) *draft.Draft {
	// A repair may come back to the first value, but has then learnt something.
	for range 3 {
		changed, err := g.Repair(s.With.With(s.At, g.Varied(s.Value())), s.Slot)
		other := changed.At(s.At)
		if err != nil || other == nil {
			return nil
		}
		if !other.AtApply().Value().RawEquals(s.Value().AtApply().Value()) {
			return other
		}
	}
	return nil
}
