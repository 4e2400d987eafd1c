// Package apply takes a provider through steps, each of them one terraform apply on one state.
//
// A step is three walks over its configuration: the plan, the apply, and the plan that
// follows. Each walk has providers of its own.
package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// ErrStopped ends a run whose reason for ending is among its findings.
var ErrStopped = errors.New("stopped by a finding")

// A Step is what one apply is given.
type Step struct {
	Config, Filename string
	Source           *client.Source
	// Replans is how often each input is planned again, to find plans that vary.
	Replans int
	Import  map[string]string
	State   map[string]client.State
	Before  func() error
	// ExpectChanges lets the plan that follows the apply have changes.
	ExpectChanges bool
}

// Outcome is what a step did, by address.
type Outcome struct {
	Planned, Next  map[string]diffcheck.Action
	State, Outputs map[string]cty.Value
}

// A Warning is one of the provider's.
type Warning struct{ Address, Text string }

// A Run is what lasts from step to step. The zero value is ready.
type Run struct {
	// Findings are not redacted yet: Secrets does that.
	Findings []diffcheck.Finding
	Warnings []Warning
	Secrets  redact.Secrets
	// Checked counts the plans of the provider's resources.
	Checked int
	// Schemas are those of the last step's provider.
	Schemas *tfschema.Provider
	// KeepAdopted refuses a plan that would replace what the run has not created itself.
	KeepAdopted bool

	state        state
	seen         map[diffcheck.Finding]bool
	seenWarnings map[Warning]bool
	functions    *functionHost
	last         *walk // the latest, which has all that Destroy needs
}

// Step runs one. After ErrStopped, the reason is among the findings.
func (r *Run) Step(ctx context.Context, step Step) (Outcome, error) {
	validator, err := step.Source.Open(ctx, client.Applying)
	if err != nil {
		return Outcome{}, r.blame("provider", err)
	}
	defer validator.Close()
	r.Schemas = validator.Schemas
	r.functions = &functionHost{ctx: ctx, source: step.Source}
	defer r.functions.close()
	parsed, err := config.Parse(step.Config, step.Filename, r.Schemas, r.functions.call)
	if err != nil {
		return Outcome{}, err
	}
	imports, err := importsOf(step, parsed)
	if err != nil {
		return Outcome{}, err
	}
	if err := r.seed(step.State); err != nil {
		return Outcome{}, err
	}
	if step.Before != nil {
		if err := step.Before(); err != nil {
			return Outcome{}, fmt.Errorf("the Before function: %w", r.Secrets.Error(err))
		}
	}

	first := r.newWalk(parsed, step.Source, config.Planning)
	first.providers.spare = validator
	first.imports, first.replans = imports, step.Replans
	if err := first.with(ctx, first.validate, first.plan); err != nil {
		return Outcome{}, err
	}
	applied := first.next(config.Applying)
	if err := applied.with(ctx, applied.apply); err != nil {
		return Outcome{}, err
	}
	outputs, err := applied.outputs()
	if err != nil {
		return Outcome{}, err
	}
	again := r.newWalk(parsed, step.Source, config.PlanningAgain)
	if err := again.with(ctx, again.plan); err != nil {
		return Outcome{}, err
	}
	if !step.ExpectChanges {
		again.reportChanges(first.plans)
	}
	return Outcome{Planned: first.plans.actions(), Next: again.plans.actions(), State: applied.results, Outputs: outputs}, nil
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
		r.Secrets.NoteState(schema, states[text].JSON)
		r.state.put(&stored{address: address, provider: providerFor(address), data: states[text], adopted: true})
	}
	return nil
}

// record adds findings, and returns ErrStopped if Terraform would fail on one.
func (r *Run) record(address string, found ...diffcheck.Finding) error {
	r.note(address, found...)
	if change.Fatal(found) {
		return ErrStopped
	}
	return nil
}

// note adds findings after which Terraform would go on.
func (r *Run) note(address string, found ...diffcheck.Finding) {
	if r.seen == nil {
		r.seen = map[diffcheck.Finding]bool{}
	}
	for _, f := range found {
		f.Address = address
		if !r.seen[f] {
			r.seen[f] = true
			r.Findings = append(r.Findings, f)
		}
	}
}

func (r *Run) warn(w Warning) {
	if r.seenWarnings == nil {
		r.seenWarnings = map[Warning]bool{}
	}
	if !r.seenWarnings[w] {
		r.seenWarnings[w] = true
		r.Warnings = append(r.Warnings, w)
	}
}

// blame turns a crash into a finding, and gives any other error its address.
func (r *Run) blame(address string, err error) error {
	var crash *client.Crash
	switch {
	case errors.As(err, &crash):
		return r.record(address, change.Crashed(crash))
	case err == nil, errors.Is(err, ErrStopped):
		return err
	}
	return fmt.Errorf("%s: %w", address, r.Secrets.Error(err))
}
