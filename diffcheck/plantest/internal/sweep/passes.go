package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/option"
)

// A pass is one search, and whose values it uses.
type pass struct {
	*search
	// invented says that no value in its configurations is the author's.
	invented bool
}

// guessing returns a pass that knows only the schema.
func (r *resource) guessing(a *ask.Asker) pass {
	return pass{search: newSearch(a, generate.New(r.root, a.Accepts)), invented: true}
}

// informed returns a pass that also knows the author's values.
func (r *resource) informed(a *ask.Asker) pass {
	g := generate.New(r.root, a.Accepts)
	g.Examples = func(leaf *draft.Shape) []string { return r.opts.ExamplesFor(r.name, leaf) }
	g.Hints = r.configs.Literals
	return pass{search: newSearch(a, g)}
}

// searchAll is the whole search, from the smallest configuration.
func (r *resource) searchAll(p pass) {
	p.asker.Allow(r.opts.Budget)
	if err := p.findBase(p.generator.Minimal(r.root, 0)); err != nil {
		r.coverage.noBase = r.noBase(p, err)
		return
	}
	if p.baseCrash != nil {
		r.coverage.noBase = fmt.Errorf("no plan succeeded: %w", p.baseCrash)
	}
	subjects, covered := p.systematic(r.slots())
	r.coverage.add(covered, p.search)
	p.combinations(subjects, r.random())
}

func (r *resource) noBase(p pass, err error) error {
	r.secrets.Note(r.schema, p.base.AtApply().Value())
	return p.asker.NoBase(p.base, err, r.secrets.Text)
}

// finish reports a pass's failures, and keeps its base for the variations.
func (r *resource) finish(p pass) {
	if r.base == nil && p.generator.Defaults.IsKnown() {
		r.base, r.basePlan, r.baseIsGiven = p.base, p.generator.Defaults, !p.invented
	}
	if refused := p.trials.priors.Refused; refused != nil {
		r.coverage.noState = errors.New(survey.Brief(r.secrets.Text(refused.Error())))
	}
	t := triage{asker: p.asker, trials: p.trials, reported: &r.reported, secrets: r.secrets, invented: p.invented, replays: map[string]replay{}}
	t.report(p.best)
	if t.replayErr != nil && !p.asker.CutOff() {
		r.addGap("a finding was dropped, since its replay failed", t.replayErr)
	}
}

func (r *resource) addGap(what string, err error) {
	r.coverage.gaps = append(r.coverage.gaps, fmt.Errorf("%s: %s", what, survey.Brief(r.secrets.Text(err.Error()))))
}

func (r *resource) fromGuesses(a *ask.Asker) {
	p := r.guessing(a)
	r.searchAll(p)
	r.finish(p)
}

// fromExamples is the pass with the author's examples and states. Where guesses have found
// no base and the resource has no block of its own, other types' blocks may have its values.
func (r *resource) fromExamples(a *ask.Asker) {
	has := func(values func(*draft.Shape) []string) bool {
		return slices.ContainsFunc(r.slots(), func(slot *draft.Shape) bool { return len(values(slot)) > 0 })
	}
	p := r.informed(a)
	borrows := r.base == nil && len(r.configs.ByType[r.name]) == 0 && has(p.generator.Hints)
	isInformed := borrows || has(p.generator.Examples) || len(r.opts.States[r.name]) > 0
	if a.CutOff() || !isInformed {
		return
	}
	r.fromStates(p)
	r.searchAll(p)
	r.finish(p)
}

// fromStates plans updates from the author's states, one after another while their budget lasts.
func (r *resource) fromStates(p pass) {
	states := r.opts.States[r.name]
	p.asker.Allow(r.opts.Budget)
	unusable := 0
	for done, i := range survey.ByNovelty(states) {
		err := r.fromState(p, states[i])
		if p.asker.Stopped() != nil {
			ended := fmt.Errorf("the budget was enough for %d of the %d given states, each kind of object first", done, len(states))
			r.coverage.gaps = append(r.coverage.gaps, option.Needs(option.Budget, "", ended))
			break
		}
		if err != nil && unusable == 0 {
			r.addGap(survey.StateName(states[i], i), err)
		}
		if err != nil {
			unusable++
		}
	}
	if unusable > 1 {
		r.coverage.gaps = append(r.coverage.gaps, fmt.Errorf("%d more of the given states are of no use either", unusable-1))
	}
}

func (r *resource) fromState(p pass, state client.State) error {
	prior, err := p.asker.Upgrade(state)
	if err != nil {
		return fmt.Errorf("it cannot be read: %w", err)
	}
	r.secrets.Note(r.schema, prior.Value)
	written := draft.FromState(r.root, prior.Value)
	p.generator.Learn(written)
	configured, err := p.generator.Repair(written, r.root)
	if err != nil {
		return fmt.Errorf("it gives no valid configuration: %w", err)
	}
	r.coverage.addAccepted(configured)
	p.eachPart(probe{given: prior, after: configured})
	return nil
}

// fromConfigs makes a pass from each of the author's configurations. They share two budgets.
func (r *resource) fromConfigs(a *ask.Asker) {
	blocks := r.configs.ByType[r.name]
	seen := map[string]bool{}
	for _, block := range blocks {
		p := r.informed(a)
		written := p.generator.FromBody(r.root, block.Body)
		if a.CutOff() || seen[written.AtPlan().Key()] {
			continue
		}
		seen[written.AtPlan().Key()] = true
		r.secrets.Note(r.schema, written.AtApply().Value())
		survey.NoteMarked(r.secrets, block.Body)
		p.generator.Learn(written)
		a.AllowAtLeast(min(r.opts.Budget, 2*r.opts.Budget/len(blocks)))
		if err := p.findBase(written.Known()); err != nil {
			// It may need what only a real account has. The other passes stand, so this is no gap.
			r.unused = append(r.unused, config.ErrorAt(block.Body.SrcRange, "%s", survey.GapOf(r.noBase(p, err)).Why).Error())
			continue
		}
		r.fromConfig(p, written)
	}
}

func (r *resource) fromConfig(p pass, written *draft.Draft) {
	r.coverage.addAccepted(p.base)
	// First as it is written, with all of its references unknown.
	asWritten := p.base
	for _, at := range written.Unknowns() {
		asWritten = asWritten.UnknownAt(at)
	}
	p.try(probe{after: asWritten})
	p.try(probe{before: p.base, after: asWritten})
	p.eachPart(probe{after: p.base})

	// What the configuration sets comes first.
	slots := r.slots()
	isUnset := func(slot *draft.Shape) bool { return p.base.At(slot.Place()) == nil }
	isSet := func(slot *draft.Shape) bool { return !isUnset(slot) }
	slots = slices.Concat(slices.DeleteFunc(slices.Clone(slots), isUnset), slices.DeleteFunc(slots, isSet))
	_, covered := p.systematic(slots)
	r.coverage.add(covered, p.search)
	r.finish(p)
}

// A variation gets a tenth of the budget, since only the maps are tried.
const variationDivisor = 10

// sweepVariation tries the base and its maps while the provider's block has one more
// entry in a map: first a known one, and then an unknown one.
func (r *resource) sweepVariation(ctx context.Context, running *survey.Servers) {
	if r.base == nil || r.coverage.cutOff != nil {
		return
	}
	var subjects []*subject
	r.work(ctx, running.Known(), func(a *ask.Asker) { subjects = r.underKnownEntry(r.fromBase(a)) })
	if running.HasUnknown() && r.coverage.cutOff == nil {
		r.work(ctx, running, func(a *ask.Asker) { r.underUnknownEntry(r.fromBase(a), subjects) })
	}
}

// fromBase returns a short pass that starts from the first round's base.
func (r *resource) fromBase(a *ask.Asker) pass {
	a.AllowAtLeast(r.opts.Budget / variationDivisor)
	p := r.informed(a)
	p.base, p.invented = r.base, !r.baseIsGiven
	if p.invented {
		p.generator.Hints = func(*draft.Shape) []string { return nil }
	}
	return p
}

// underKnownEntry returns the resource's maps, if its plan takes notice of the provider's.
func (r *resource) underKnownEntry(p pass) []*subject {
	created, err := p.asker.Create(r.base)
	if err != nil || created.Planned.Value.RawEquals(r.basePlan) {
		return nil // as for most resources of most providers
	}
	maps := slices.DeleteFunc(slices.Clone(r.root.Members), func(m *draft.Shape) bool { return !m.Settable || !m.IsStringMap() })
	subjects := p.firstLook(maps)
	r.finish(p)
	return subjects
}

func (r *resource) underUnknownEntry(p pass, subjects []*subject) {
	p.try(probe{after: r.base})
	for _, sub := range subjects {
		p.try(probe{after: sub.With})
		p.try(probe{before: r.base, after: sub.With})
	}
	r.finish(p)
}
