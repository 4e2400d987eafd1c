package sweep

import (
	"errors"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
)

// byBranch is for a schema too large to take slot by slot. For half of the budget, it sets
// all the attributes of one block at once, and makes them all unknown at once. Shrinking
// later finds the one that matters.
func (s *search) byBranch(slots []*draft.Shape) {
	if len(slots)*ask.RequestsPerSlot <= s.asker.Left() {
		return
	}
	var objects []*draft.Shape
	attributes := map[*draft.Shape][]*draft.Shape{}
	for _, slot := range slots {
		if slot.Block || len(slot.Slots()) > 0 {
			continue // it is a branch of its own
		}
		if attributes[slot.Parent] == nil {
			objects = append(objects, slot.Parent)
		}
		attributes[slot.Parent] = append(attributes[slot.Parent], slot)
	}
	floor := s.asker.Left() / 2
	for _, object := range objects {
		if s.isOver() || s.asker.Left() < floor {
			return
		}
		s.tryBranch(attributes[object])
	}
}

func (s *search) tryBranch(attributes []*draft.Shape) {
	full := s.base
	for _, slot := range attributes {
		full = s.generator.Including(full, slot)
	}
	full = s.withoutRefused(full)
	if full == nil {
		return
	}
	unknown, changed := full, full
	var set []*draft.Shape
	for _, slot := range attributes {
		if at := slot.Place(); full.At(at) != nil {
			set = append(set, slot)
			unknown = unknown.UnknownAt(at)
			changed = changed.With(at, s.generator.Varied(full.At(at))).UnknownAt(at)
		}
	}
	s.try(probe{after: unknown})
	s.try(probe{before: full, after: changed})
	if !s.isOver() {
		for _, slot := range set {
			s.reached[slot] = true
		}
	}
}

// withoutRefused drops whatever the provider complains of, all at once: a repair would take
// a request for each. It returns nil if that does not help.
func (s *search) withoutRefused(d *draft.Draft) *draft.Draft {
	// Validation may hide one complaint behind another, and planning has its own.
	for range 3 {
		_, err := s.asker.Create(d)
		var refusal *client.Refusal
		if !errors.As(err, &refusal) {
			return d // a crash is for the probes to report
		}
		before := d
		for _, diagnostic := range refusal.Diagnostics {
			_, shape := generate.Locate(before, diagnostic.Path)
			for _, slot := range generate.Mentions(diagnostic.Text(), shape, before) {
				if !slot.Required && !slot.Block && s.base.At(slot.Place()) == nil {
					d = d.With(slot.Place(), nil)
				}
			}
		}
	}
	return nil
}
