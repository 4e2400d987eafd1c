package plantest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfsteady/tfsteady/internal/draft"
)

// search goes from the probes that find most to those that find least, so that a
// budget cuts off the least useful. Its error says why nothing was covered.
func (s *sweeper) search() error {
	s.readStates()
	base, err := s.repair(s.minimal(s.root, 0), nil)
	if crash := (*crashError)(nil); err != nil && !errors.As(err, &crash) {
		s.secrets.note(s.schema, base.Value(false))
		return s.noBase(base, err)
	}
	s.try(probe{after: base})
	if c, err := s.plan(s.applying, object{value: s.schema.null()}, base.Value(false)); err == nil {
		s.defaults = c.planned.value
	}
	// SDKv2 fails on any unknown timeout in every resource alike, which would bury the rest.
	slots := slices.DeleteFunc(s.root.Slots(), s.isTimeouts)
	var subjects []subject
	var failed []*draft.Shape
	var reached int
	// Most faults need a prior state, so the creates must leave something for the updates.
	for ; reached < len(slots) && s.stop == nil && s.budget > s.opts.Budget/2 && (s.planned || len(s.crashes) <= 20); reached++ {
		if sub, ok := s.subject(base, slots[reached]); ok {
			subjects = append(subjects, sub)
			s.tryAll(sub.creates())
		} else if s.stop == nil {
			failed = append(failed, slots[reached])
		}
	}
	if !s.planned {
		return fmt.Errorf("no plan succeeded: %w", err)
	}
	s.untried = s.outermost(failed, subjects)
	s.fromRealStates()
	s.findUnstable(base, subjects)
	s.findCompanions(subjects)
	for _, sub := range subjects {
		if s.tryAll(s.updates(sub)); s.stop != nil {
			reached--
		}
	}
	if reached < len(slots) {
		s.gaps = append(s.gaps, fmt.Sprintf("the budget was enough for %d of %d attributes and blocks: raise SweepOptions.Budget", reached, len(slots)))
	}
	s.crowded(base, subjects)
	s.pairs(subjects)
	return nil
}

// outermost names the failed slots in which nothing could be set, without their parts.
func (s *sweeper) outermost(failed []*draft.Shape, subjects []subject) (names []string) {
	var named []*draft.Shape
	for _, slot := range failed {
		if !slices.ContainsFunc(named, slot.Within) && !slices.ContainsFunc(subjects, func(sub subject) bool { return sub.slot.Within(slot) }) {
			named, names = append(named, slot), append(names, s.schema.name+"."+slot.Path())
		}
	}
	return names
}

func (s *sweeper) noBase(last *draft.Draft, err error) error {
	var refusal *diagnosticsError
	switch {
	case errors.Is(err, errBudget):
		return errors.New("the budget was spent before it accepted a configuration: raise SweepOptions.Budget")
	case !errors.As(err, &refusal):
		return err
	case refusal.during == "PlanResourceChange":
		return fmt.Errorf("found no configuration that it plans; give SweepOptions.Examples or ProviderConfig for: %w", err)
	}
	key := ""
	if _, shape := s.locate(last, fromAttributePath(refusal.list[0].Attribute)); shape.Path() != "" {
		key = fmt.Sprintf("[%q]", s.schema.name+"."+shape.Path())
	}
	return fmt.Errorf("found no configuration that it accepts; give SweepOptions.Examples%s. The last refusal: %w", key, err)
}
