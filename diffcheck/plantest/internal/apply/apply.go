// Package apply takes a provider through steps, each of them one terraform apply on one state.
//
//	plan, err := run.Plan(ctx, step)     // changes nothing
//	outcome, err := run.Apply(ctx, plan)
//	next, err := run.PlanAgain(ctx, plan) // should be empty
//	err = run.Destroy(ctx)                // and run.Left() names what has stayed
//
// Each of these is one walk over the configuration, with providers of its own.
package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// ErrStopped ends a step whose reason for ending is among the run's findings.
var ErrStopped = errors.New("stopped by a finding")

// A Step is what one apply is given.
type Step struct {
	Config, Filename string
	Inputs           config.Inputs
	Source           *client.Source
	// Replans is how often each input is planned again, to find plans that vary.
	Replans int
	Import  map[string]string
	State   map[string]client.State
	Before  func() error
	// ExpectChanges lets the plan that follows the apply have changes.
	ExpectChanges bool
	// Only names one resource block. Any other that the state has is neither read nor changed.
	Only string
}

// Outcome is what a step did, by address.
type Outcome struct {
	Planned, Next  map[string]diffcheck.Action
	State, Outputs map[string]cty.Value
}

// A Run is what lasts from step to step. The zero value is ready.
type Run struct {
	Log
	Secrets redact.Secrets
	// Schemas are those of the last step's provider.
	Schemas *tfschema.Provider

	// KeepAdopted refuses a plan that would replace what the run has not created itself.
	KeepAdopted bool
	// Pool, if set, keeps providers running from walk to walk.
	Pool *Pool
	// Grace is how long an apply that is cancelled may take to say what it has made.
	Grace time.Duration
	// GoneWithin, if set, is how long Read may still find an object that was deleted. After
	// that the deletion has failed.
	GoneWithin time.Duration
	// OnChange is called as soon as an object has been written or deleted. Its error ends the apply.
	OnChange func() error
	// Lost has each address whose Create never answered, and so may have left an object.
	Lost []string

	state state
	last  *walk // the latest, which has all that Destroy needs
}

// Step plans, applies and plans again.
func (r *Run) Step(ctx context.Context, step Step) (Outcome, error) {
	plan, err := r.Plan(ctx, step)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := r.Apply(ctx, plan)
	if err != nil {
		return Outcome{}, err
	}
	next, err := r.PlanAgain(ctx, plan)
	if err != nil {
		return Outcome{}, err
	}
	outcome.Next = next.walk.plans.actions()
	return outcome, nil
}

// A Plan is what terraform plan -out saves.
type Plan struct {
	step Step
	walk *walk
}

// Plan validates, refreshes and plans. It leaves the run's state as it is, but for step.State.
func (r *Run) Plan(ctx context.Context, step Step) (*Plan, error) {
	r.Secrets.NoteEnv(step.Source.Environment())
	started := newProviders(step.Source, r.Pool)
	defer started.close()
	validator, err := started.unconfigured(ctx)
	if err != nil {
		return nil, r.blame(config.DefaultProvider, err)
	}
	r.Schemas = validator.Schemas
	first, err := r.firstWalk(step, started)
	if err != nil {
		return nil, err
	}
	if step.Before != nil {
		if err := step.Before(); err != nil {
			return nil, &BeforeError{r.Secrets.Error(err)}
		}
	}
	if err := first.with(ctx, first.validate, first.plan); err != nil {
		return nil, err
	}
	return &Plan{step: step, walk: first}, nil
}

// A BeforeError is that of a step's Before function.
type BeforeError struct{ cause error }

func (e *BeforeError) Error() string { return "the Before function: " + e.cause.Error() }
func (e *BeforeError) Unwrap() error { return e.cause }

// firstWalk reads a step, and asks the provider nothing yet.
func (r *Run) firstWalk(step Step, started *providers) (*walk, error) {
	functions := &functionHost{source: step.Source}
	inputs := step.Inputs
	if step.Source != nil {
		inputs.Call = functions.call
	}
	r.Secrets.NoteVariables(inputs.Variables)
	parsed, err := config.Parse(step.Config, step.Filename, r.Schemas, inputs)
	if err != nil {
		return nil, r.Secrets.Error(err)
	}
	r.Secrets.NoteVariables(parsed.Variables())
	imports, err := importsOf(step, parsed)
	if err != nil {
		return nil, err
	}
	if err := r.seed(step.State); err != nil {
		return nil, err
	}
	w := r.newWalk(parsed, config.Planning, started, functions)
	w.imports, w.replans, w.only = imports, step.Replans, step.Only
	return w, nil
}

// Apply carries a plan out. After an error the state is what Terraform would have stored.
func (r *Run) Apply(ctx context.Context, plan *Plan) (Outcome, error) {
	applied := plan.walk.next(config.Applying)
	applied.scope, applied.plans = plan.walk.scope.Fork(config.Applying), plan.walk.plans
	r.state = *plan.walk.state
	applied.state = &r.state
	var outputs map[string]cty.Value
	evaluateOutputs := func(context.Context) (err error) {
		outputs, err = applied.outputs()
		return err
	}
	if err := applied.with(ctx, applied.apply, applied.checkVariables, evaluateOutputs); err != nil {
		return Outcome{}, err
	}
	return Outcome{Planned: plan.walk.plans.actions(), State: applied.results, Outputs: outputs}, nil
}

// PlanAgain makes the plan that follows the apply of first. Unless the step expects
// changes, each is a finding.
func (r *Run) PlanAgain(ctx context.Context, first *Plan) (*Plan, error) {
	again := first.walk.next(config.PlanningAgain)
	if err := again.with(ctx, again.plan); err != nil {
		return nil, err
	}
	if !first.step.ExpectChanges {
		again.reportChanges(first.walk.plans)
	}
	return &Plan{step: first.step, walk: again}, nil
}

// Fork returns a run with this one's state, providers and secrets, and a log of its own.
func (r *Run) Fork() *Run {
	return &Run{Secrets: *r.Secrets.Clone(), Schemas: r.Schemas, Pool: r.Pool, state: *r.state.clone()}
}

func importsOf(step Step, parsed *config.Config) (map[config.Address]config.Import, error) {
	imports := map[config.Address]config.Import{}
	for _, text := range slices.Sorted(maps.Keys(step.Import)) {
		address, err := config.ParseAddress(text)
		n := parsed.Node(address.Block())
		if err != nil || n == nil || n.Kind != config.Managed {
			return nil, fmt.Errorf("the Import field names %q, which is no resource of the configuration", text)
		}
		imports[address] = config.Import{ID: step.Import[text], At: n.At}
	}
	return imports, nil
}

func (r *Run) seed(states map[string]client.State) error {
	for _, text := range slices.Sorted(maps.Keys(states)) {
		address, err := config.ParseAddress(text)
		if err != nil || config.SchemaOf(r.Schemas, address) == nil {
			return fmt.Errorf("the State field names %q: expected TYPE.NAME, with one of the provider's resource types", text)
		}
		if err := states[text].Check(); err != nil {
			return fmt.Errorf("the State of %s: %w", text, err)
		}
		schema, err := config.SchemaOf(r.Schemas, address)()
		if err != nil {
			return err
		}
		r.Secrets.NoteState(schema, states[text])
		r.state.put(&Object{Address: address, Provider: providerFor(address), State: states[text], adopted: true})
	}
	return nil
}
