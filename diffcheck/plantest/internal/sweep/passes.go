package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// searchAll is the whole search, from the smallest configuration.
func (r *resource) searchAll(s *search) {
	s.asker.allow(r.opts.Budget)
	if err := s.findBase(s.generator.minimal(r.root, 0)); err != nil {
		r.secrets.Note(r.schema, s.base.AtApply().Value())
		r.coverage.noBase = err
		return
	}
	if s.baseCrash != nil {
		r.coverage.noBase = fmt.Errorf("no plan succeeded: %w", s.baseCrash)
	}
	subjects, covered := s.systematic(r.slots())
	r.coverage.add(covered, subjects, s.refused)
	s.combinations(subjects, r.random())
}

// finish reports a search's failures, and keeps its base for the variations.
func (r *resource) finish(s *search, t triage) {
	if r.base == nil && s.generator.defaults.IsKnown() {
		r.base, r.basePlan, r.baseIsGiven = s.base, s.generator.defaults, !t.invented
	}
	t.asker, t.trials, t.reported, t.secrets = s.asker, s.trials, &r.reported, r.secrets
	t.report(s.best)
	if t.replayErr != nil && !s.asker.cutOff() {
		r.coverage.addGap("a finding was dropped, since its replay failed: %v", t.replayErr)
	}
}

func (r *resource) fromGuesses(a *asker) {
	s := newSearch(newGenerator(a, r.root))
	r.searchAll(s)
	r.finish(s, triage{invented: true})
}

func (r *resource) examplesFor(leaf *draft.Shape) []string {
	if len(r.opts.Examples) == 0 {
		return nil
	}
	return slices.Concat(r.opts.Examples[r.name+"."+leaf.Path()], r.opts.Examples[leaf.Named().Name])
}

// fromExamples is the pass with the author's examples and states.
func (r *resource) fromExamples(a *asker) {
	hasExamples := slices.ContainsFunc(r.slots(), func(slot *draft.Shape) bool { return len(r.examplesFor(slot)) > 0 })
	if a.cutOff() || !hasExamples && len(r.opts.States[r.name]) == 0 {
		return
	}
	a.allow(r.opts.Budget)
	s := newSearch(newGenerator(a, r.root))
	s.generator.examples = r.examplesFor
	states := r.readStates(s.generator)
	for _, state := range states {
		configured, err := s.generator.repair(draft.FromState(r.root, state.prior.value), r.root)
		if err != nil {
			r.coverage.addGap("state %d of SweepOptions.States gives no valid configuration: %v", state.number, err)
			continue
		}
		s.eachPart(probe{given: state.prior, after: configured})
	}
	r.searchAll(s)
	r.finish(s, triage{})
}

type givenState struct {
	number int
	prior  *prior
}

func (r *resource) readStates(g *generator) (states []givenState) {
	for i, state := range r.opts.States[r.name] {
		r.secrets.NoteState(r.schema, state.JSON)
		var v cty.Value
		err := g.asker.ask(func(ctx context.Context) (err error) {
			v, err = g.asker.servers.planning.Upgrade(ctx, r.schema, state)
			return err
		})
		if err == nil && v.IsNull() {
			err = errors.New("it is null")
		}
		if err != nil {
			r.coverage.addGap("state %d of SweepOptions.States cannot be read: %v", i+1, err)
			continue
		}
		v = r.schema.Normalize(v)
		r.secrets.Note(r.schema, v)
		g.learn(draft.FromState(r.root, v))
		states = append(states, givenState{number: i + 1, prior: &prior{value: v, given: &state}})
	}
	return states
}

// fromConfigs makes a pass from each of the author's configurations. They share two budgets.
func (r *resource) fromConfigs(a *asker) {
	seen := map[string]bool{}
	for _, body := range r.configs {
		g := newGenerator(a, r.root)
		g.examples = r.examplesFor
		written := g.fromBody(r.root, body)
		if a.cutOff() || seen[written.AtPlan().Key()] {
			continue
		}
		seen[written.AtPlan().Key()] = true
		r.secrets.Note(r.schema, written.AtApply().Value())
		noteMarked(r.secrets, body)
		g.learn(written)
		a.allowAtLeast(min(r.opts.Budget, 2*r.opts.Budget/len(r.configs)))
		s := newSearch(g)
		if err := s.findBase(written.Known()); err != nil {
			// It may need what only a real account has. The other passes stand, so this is no gap.
			r.unused = append(r.unused, r.secrets.Text(config.ErrorAt(body.SrcRange, "%s", err).Error()))
			continue
		}
		r.fromConfig(s, written)
	}
}

func (r *resource) fromConfig(s *search, written *draft.Draft) {
	// First as it is written, with all of its references unknown.
	asWritten := s.base
	for _, at := range written.Unknowns() {
		asWritten = asWritten.UnknownAt(at)
	}
	s.try(probe{after: asWritten})
	s.try(probe{before: s.base, after: asWritten})
	s.eachPart(probe{after: s.base})

	// What the configuration sets comes first.
	slots := r.slots()
	isUnset := func(slot *draft.Shape) bool { return s.base.At(slot.Place()) == nil }
	isSet := func(slot *draft.Shape) bool { return !isUnset(slot) }
	slots = slices.Concat(slices.DeleteFunc(slices.Clone(slots), isUnset), slices.DeleteFunc(slots, isSet))
	subjects, covered := s.systematic(slots)
	r.coverage.add(covered, subjects, s.refused)
	r.finish(s, triage{})
}

// A variation gets a tenth of the budget, since only the maps are tried.
const variationDivisor = 10

// sweepVariation tries the base and its maps while the provider's block has one more
// entry in a map: first a known one, and then an unknown one.
func (r *resource) sweepVariation(ctx context.Context, running *servers) {
	if r.base == nil || r.coverage.cutOff != nil {
		return
	}
	maps := slices.DeleteFunc(slices.Clone(r.root.Members), func(m *draft.Shape) bool { return !m.Settable || !m.IsStringMap() })
	r.work(ctx, running.known(), func(a *asker) {
		g := newGenerator(a, r.root)
		g.examples = r.examplesFor
		a.allowAtLeast(r.opts.Budget / variationDivisor)
		created, err := a.accepts(r.base)
		// Most resources of most providers take no notice of the map.
		takesNotice := err == nil && !created.Planned.Value.RawEquals(r.basePlan)

		known := newSearch(g)
		known.base = r.base
		var subjects []*subject
		if takesNotice {
			subjects = known.firstLook(maps)
			r.finish(known, triage{invented: !r.baseIsGiven})
		}
		if !running.hasUnknown() {
			return
		}

		a.servers = running
		a.allowAtLeast(r.opts.Budget / variationDivisor)
		unknown := newSearch(g)
		unknown.try(probe{after: r.base})
		for _, sub := range subjects {
			unknown.try(probe{after: sub.with})
			unknown.try(probe{before: r.base, after: sub.with})
		}
		r.finish(unknown, triage{invented: !r.baseIsGiven})
	})
}
