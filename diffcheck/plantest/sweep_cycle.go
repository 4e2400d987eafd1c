package plantest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// example is the best probe so far for one fault.
type example struct {
	probe
	diffcheck.Finding
	first change
	// robust means that it does not depend on what Read writes.
	robust bool
}

// faultKey tells apart the crashes that a baseline takes for one.
type faultKey struct {
	identity
	site string
}

func (a faultKey) compare(b faultKey) int {
	return cmp.Or(a.identity.compare(b.identity), strings.Compare(a.site, b.site))
}

func (s *sweeper) keyOf(f diffcheck.Finding) faultKey {
	key := faultKey{identity: identify(s.schema.name, f)}
	if f.Check == diffcheck.CheckCrash {
		key.site = site(f.Detail)
	}
	return key
}

func (s *sweeper) tryAll(probes []probe) {
	for _, p := range probes {
		s.try(p)
	}
}

type probeKey struct {
	before, after string
	given         *realState
}

// try runs a probe once, and keeps it for each fault that has no better one.
func (s *sweeper) try(p probe) {
	key := probeKey{p.before.Fingerprint(), p.after.Fingerprint(), p.given}
	if s.stop != nil || s.tried[key] {
		return
	}
	s.tried[key] = true
	var fromBare []example
	triedBare := p.before == nil
	for _, e := range s.cycle(p, typical) {
		id := s.keyOf(e.Finding)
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

func (s *sweeper) find(examples []example, id faultKey) *example {
	for i, e := range examples {
		if s.keyOf(e.Finding) == id {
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
			// The SDKs' own refusals strike every provider alike, and none can help them.
			found = slices.DeleteFunc(refusalFindings(refusal), func(f diffcheck.Finding) bool { return f.Fault == diffcheck.FaultSDK })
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
	if slices.ContainsFunc(found, func(f diffcheck.Finding) bool { return !f.Tolerated || s.cases[s.keyOf(f)] == nil }) {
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
