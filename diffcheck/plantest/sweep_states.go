package plantest

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/draft"
)

// realState is one of SweepOptions.States.
type realState struct {
	State
	number int
	value  cty.Value
}

// readStates also keeps their values, which may satisfy a validator that nothing else does.
func (s *sweeper) readStates() {
	for i, state := range s.opts.States[s.schema.name] {
		given := &realState{State: state, number: i + 1}
		if err := s.ask(func(ctx context.Context) (err error) {
			given.value, err = s.planning.upgradeState(ctx, s.schema, state)
			return err
		}); err != nil || given.value.IsNull() {
			s.gaps = append(s.gaps, fmt.Sprintf("state %d of SweepOptions.States cannot be read: %v", i+1, cmp.Or(err, errors.New("it is null"))))
			continue
		}
		given.value = normalize(s.schema.block, given.value)
		s.secrets.note(s.schema, given.value)
		s.states = append(s.states, given)
		for _, part := range draft.FromState(s.root, given.value).All() {
			if part.Shape.Kind == draft.Leaf {
				s.fromStates[part.Shape] = append(s.fromStates[part.Shape], textOf(part.Leaf))
			}
		}
	}
}

// fromRealStates hides each part of the configurations behind the author's states.
func (s *sweeper) fromRealStates() {
	for _, given := range s.states {
		config, err := s.repair(draft.FromState(s.root, given.value), s.root)
		if err != nil {
			s.gaps = append(s.gaps, fmt.Sprintf("state %d of SweepOptions.States gives no valid configuration: %v", given.number, err))
			continue
		}
		for at, part := range config.All() {
			if part.Shape.CanHide() {
				s.try(probe{given: given, after: config.Hide(at)})
				s.try(probe{given: given, after: config.With(at, s.varied(part)).Hide(at)})
				s.try(probe{given: given, after: config.Edit(at, toNull).Hide(at)})
			}
		}
	}
}
