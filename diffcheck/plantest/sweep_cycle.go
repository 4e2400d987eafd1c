package plantest

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/draft"
)

// example is the best probe so far for one fault.
type example struct {
	probe
	diffcheck.Finding
	first change
	// robust means that it does not depend on what Read writes.
	robust bool
}

func (s *sweeper) tryAll(probes []probe) {
	for _, p := range probes {
		s.try(p)
	}
}

// try runs a probe, and keeps it for each fault that has no better one.
func (s *sweeper) try(p probe) {
	if s.stop != nil {
		return
	}
	var fromBare []example
	triedBare := p.before == nil
	for _, e := range s.cycle(p, typical) {
		id := identify(s.schema.name, e.Finding)
		known := s.cases[id]
		if known != nil && (known.robust && (p.given == nil || known.before == nil) || e.Tolerated) {
			continue
		}
		if !triedBare && !e.Tolerated {
			fromBare, triedBare = s.cycle(p, bare), true
		}
		if e.robust = p.before == nil || s.find(fromBare, id) != nil; known == nil || e.robust {
			s.cases[id] = &e
		}
	}
}

func (s *sweeper) find(examples []example, id identity) *example {
	for i, e := range examples {
		if identify(s.schema.name, e.Finding) == id {
			return &examples[i]
		}
	}
	return nil
}

// cycle is one plan and the plan that its apply would make.
func (s *sweeper) cycle(p probe, f flavour) (examples []example) {
	if !p.after.Sound() {
		return nil
	}
	from := s.prior(p, f)
	if from.err != nil {
		return nil
	}
	hidden, revealed := p.after.Value(true), p.after.Value(false)
	var c change
	err := s.validate(s.planning, hidden)
	if err == nil {
		c, err = s.plan(s.planning, from.object, hidden)
	}
	found := c.invalid
	var refusal *diagnosticsError
	switch {
	case errors.As(err, &refusal) && !hidden.IsWhollyKnown():
		if _, err := s.plan(s.applying, from.object, revealed); err == nil {
			found = refusalFindings(refusal)
		}
	case err == nil && c.action != diffcheck.NoOp && !fatal(found):
		var late []diffcheck.Finding
		err = s.ask(func(ctx context.Context) (err error) {
			_, late, err = s.applying.finalPlan(ctx, request{schema: s.schema, prior: from.object, config: revealed}, c)
			return err
		})
		found = append(found, oncePerFault(late)...)
	}
	var crash *crashError
	if errors.As(err, &crash) {
		found = append(found, crashFinding(crash))
	}
	// Most cycles find nothing, and so are spared this request.
	if slices.ContainsFunc(found, func(f diffcheck.Finding) bool { return !f.Tolerated || s.cases[identify(s.schema.name, f)] == nil }) {
		if err := s.validate(s.applying, revealed); errors.As(err, &refusal) || s.stop != nil {
			return nil
		}
	}
	for _, f := range found {
		examples = append(examples, example{probe: p, Finding: f, first: c})
	}
	return examples
}

// oncePerFault drops what merely follows from an earlier finding: the values of a
// changed action, and further complaints about the same path.
func oncePerFault(found []diffcheck.Finding) (kept []diffcheck.Finding) {
	for _, f := range found {
		if f.Check != diffcheck.CheckFinalPlan || !slices.ContainsFunc(kept, func(k diffcheck.Finding) bool {
			return k.Check == f.Check && (k.Path == "" || k.Path == f.Path)
		}) {
			kept = append(kept, f)
		}
	}
	return kept
}

// findUnstable plans the same input many times, where a hash may range over a map.
// Everywhere else such maps get one entry, so that chance spoils no other finding.
func (s *sweeper) findUnstable(base *draft.Draft, subjects []subject) {
	s.repeat(probe{after: base}, 3, "")
	for _, sub := range subjects {
		if sub.slot.Kind != draft.Map || !sub.slot.InSet() {
			continue
		}
		wide := sub.with
		for i := range 4 {
			wide = wide.With(sub.at.To(draft.ElementKey(i)), s.minimal(sub.slot.Elem, i))
		}
		if s.validate(s.applying, wide.Value(false)) == nil {
			s.repeat(probe{before: wide, after: wide}, 40, "."+sub.at[0])
			s.repeat(probe{after: wide}, 20, "."+sub.at[0])
		}
	}
}

// repeat names path as the place, since where two plans differ is chance.
func (s *sweeper) repeat(p probe, times int, path string) {
	from, config := s.prior(p, typical), p.after.Value(false)
	if from.err != nil {
		return
	}
	c, err := s.plan(s.applying, from.object, config)
	for ; err == nil && times > 0; times-- {
		var found []diffcheck.Finding
		err = s.ask(func(ctx context.Context) (err error) {
			found, err = s.applying.unstable(ctx, request{schema: s.schema, prior: from.object, config: config}, c, 1)
			return err
		})
		for _, f := range found {
			if f.Detail = ""; path != "" {
				f.Path, f.Cause = path, diffcheck.CauseUnstableSetHash
			}
			if id := identify(s.schema.name, f); s.cases[id] == nil {
				s.cases[id] = &example{probe: p, Finding: f}
			}
		}
		if len(found) > 0 {
			s.budget -= (times - 1) * s.cost // what follows must not depend on how soon it showed
			return
		}
	}
}
