package exercise

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// noteFlipped comes before a write of d.
func (s *session) noteFlipped(d *draft.Draft) {
	if s.flipped == nil {
		s.flipped = map[*draft.Shape]draft.Place{}
	}
	for _, pair := range [][2]*draft.Draft{{d, s.block.base}, {s.block.base, d}} {
		for at, part := range pair[0].All() {
			if part.Shape.Type == cty.Bool && part.Shape.Name != "" && pair[1].At(at) != part {
				s.flipped[part.Shape] = at
			}
		}
	}
}

// putBooleansBack comes before a destroy, since any flag may block or skip that. It writes
// each one out: to unset it is just the kind of write that may be lost.
func (s *session) putBooleansBack() {
	if s.live == nil || len(s.flipped) == 0 {
		return
	}
	ctx := s.ctx
	s.ctx = context.WithoutCancel(ctx)
	wasRepeating := s.isRepeating
	s.isRepeating = false
	defer func() { s.ctx, s.isRepeating = ctx, wasRepeating }()
	flags := maps.Clone(s.flipped)
	s.flipped = nil
	for _, start := range []*draft.Draft{s.block.base, s.live, s.live} {
		d := start
		for slot, at := range flags {
			d = d.With(at, &draft.Draft{Shape: slot, Leaf: s.plainBoolean(slot)})
		}
		if s.updateQuietly(d, flags) {
			return
		}
	}
	s.updateQuietly(s.block.base, nil)
}

func (s *session) plainBoolean(slot *draft.Shape) cty.Value {
	if values := valuesAt(s.plain, slot); len(values) > 0 && ctyutil.Present(values[0]) {
		return values[0]
	}
	return cty.False
}

// updateQuietly reports that there is no use in trying another configuration. It takes out of flags those that cannot change in place.
func (s *session) updateQuietly(d *draft.Draft, flags map[*draft.Shape]draft.Place) bool {
	defer s.engine.Take(0) // what it shows is no edit's
	plan, planned, err := s.plan(d)
	if err != nil {
		return false
	}
	if planned.Replaces() {
		maps.DeleteFunc(flags, func(slot *draft.Shape, _ draft.Place) bool { return slices.Contains(planned.Forcing, slot.Path()) })
		return false
	}
	if planned.Action == diffcheck.NoOp {
		return true
	}
	err = s.apply(plan)
	return err == nil || errors.As(err, new(*client.Broken))
}
