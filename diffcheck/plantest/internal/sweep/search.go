package sweep

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
)

// A search is one pass over one resource, from one base.
type search struct {
	asker     *ask.Asker
	generator *generate.Generator
	trials    trials
	best      bestFailures

	base       *draft.Draft
	baseCrash  *client.Crash
	subjects   map[*draft.Shape]*subject
	companions []*subject
	refused    []*draft.Shape
	reached    map[*draft.Shape]bool // the slots that have had a first look
	tried      map[probeKey]bool
}

type probeKey struct {
	from            *ask.Prior
	atPlan, atApply string
}

func newSearch(a *ask.Asker, g *generate.Generator) *search {
	return &search{
		asker:     a,
		generator: g,
		trials:    trials{asker: a, generator: g, priors: ask.NewPriors(a, g)},
		best:      bestFailures{},
		subjects:  map[*draft.Shape]*subject{},
		reached:   map[*draft.Shape]bool{},
		tried:     map[probeKey]bool{},
	}
}

// Each death for want of meta costs a restart, and tells nothing new.
const (
	maxMetaCrashes          = 12
	maxMetaCrashesUnplanned = 4 // while no plan has succeeded
)

func (s *search) isOver() bool {
	crashes := s.asker.Meta.Count
	limit := maxMetaCrashes
	if !s.asker.Planned.Any {
		limit = maxMetaCrashesUnplanned
	}
	return s.asker.Stopped() != nil || crashes >= limit
}

// try runs a probe once, and keeps its failures.
func (s *search) try(p probe) {
	if s.isOver() || !p.after.Sound() {
		return
	}
	from, possible := s.trials.priorOf(p)
	key := probeKey{from: from, atPlan: p.after.AtPlan().Key(), atApply: p.after.AtApply().Key()}
	if !possible || s.tried[key] {
		return
	}
	s.tried[key] = true
	failures := s.trials.run(p)
	for _, f := range failures {
		s.best.consider(f, s.trials)
	}
	// A plan that has gone wrong beside a companion may well be empty without it.
	hasFailed := slices.ContainsFunc(failures, func(f failure) bool { return f.finding.Check == diffcheck.CheckFinalPlan })
	if p.alone != nil && (hasFailed || s.mayBeSkippedAlone(p, from)) {
		alone := *p.alone
		alone.reading = p.reading
		s.try(alone)
	}
}

func (s *search) tryAll(probes []probe) {
	for _, p := range probes {
		s.try(p)
	}
}

// mayBeSkippedAlone reports whether the first plan keeps the prior value in place of the
// unknown, so that the update may be skipped once its companion is gone.
func (s *search) mayBeSkippedAlone(p probe, from *ask.Prior) bool {
	first, err := s.asker.Decide(s.asker.Servers.Planning, from, p.after.AtPlan())
	if err != nil || first.Action != diffcheck.Update {
		return false
	}
	// sdkguard.Server mends the plan beside a companion, and leaves the empty one empty.
	if first.IsLegacy() && slices.ContainsFunc(p.after.Unknowns(), p.isOverlookedBySDKv2) {
		return true
	}
	return !slices.ContainsFunc(p.after.Unknowns(), func(at draft.Place) bool {
		return !first.InPlace.GetAttr(at[0]).IsWhollyKnown()
	})
}

// isOverlookedBySDKv2 reports an unknown in a computed set or block, or in a list of blocks in place of nothing.
func (p probe) isOverlookedBySDKv2(at draft.Place) bool {
	top := p.after.At(at[:1]).Shape
	if top.Computed {
		return top.Block || top.Kind == draft.Set
	}
	return top.Block && top.Kind == draft.List && p.before.At(at) == nil
}

// findBase repairs start. After an error, the base is the last attempt.
func (s *search) findBase(start *draft.Draft) error {
	base, err := s.generator.Repair(start, nil)
	s.base = base
	var crash *client.Crash
	if errors.As(err, &crash) {
		// Some other configuration may still plan.
		s.asker.Meta.SeeBase(crash)
		s.baseCrash = crash
		s.try(probe{after: base})
		return nil
	}
	if err != nil {
		return err
	}
	s.try(probe{after: base})
	created, _ := s.asker.Create(base) // it has just passed
	s.generator.Defaults = created.Planned.Value
	s.repeat(probe{after: base}, 2, "")
	return nil
}

// systematic gives each slot its most telling probes before any gets the rest, so that
// the budget goes to untried attributes first.
func (s *search) systematic(slots []*draft.Shape) ([]*subject, reach) {
	s.byBranch(slots)
	s.findCompanions()
	subjects := s.firstLook(slots)
	for _, sub := range subjects {
		if !s.isOver() {
			s.findUnstable(sub)
			s.tryAll(sub.furtherCreates())
			s.tryAll(s.furtherUpdates(sub))
		}
	}
	return subjects, reach{slots: len(slots), reached: len(s.reached), complete: !s.isOver()}
}

func (s *search) firstLook(slots []*draft.Shape) (subjects []*subject) {
	for _, slot := range slots {
		if s.isOver() {
			break
		}
		if sub := s.subject(slot); sub != nil {
			subjects = append(subjects, sub)
			s.tryAll(sub.firstCreates())
			s.tryAll(s.firstUpdates(sub))
		}
		if !s.isOver() {
			s.reached[slot] = true
		}
	}
	return subjects
}

// combinations spends what is left of the budget on several slots at once.
func (s *search) combinations(subjects []*subject, random *rand.Rand) {
	if len(subjects) > 1 && !s.isOver() {
		s.allSet(subjects)
		s.randomPairs(subjects, random)
	}
}
