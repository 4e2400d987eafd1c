package plantest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/text"
)

// A Step is one terraform apply: it validates, upgrades and refreshes the state,
// plans, plans again with the values known, applies, and plans once more.
type Step struct {
	// Config is the HCL of a root module. In it, unknown(v) is unknown at plan and v
	// at apply. A resource that it lacks is deleted.
	Config string `json:"config"`
	// Provider, if set, is the provider from this step on, as after an upgrade.
	Provider *Provider `json:"-"`
	// Import holds the IDs to import first, by address, as import blocks would.
	Import map[string]string `json:"import,omitempty"`
	// State holds objects to put into the state first, by address.
	State map[string]State `json:"state,omitempty"`
	// Before runs first, for instance to make the cloud drift.
	Before func() error `json:"-"`
	// After runs last, if the apply passed. Its error ends the run.
	After func(Outcome) error `json:"-"`
	// ExpectNonEmptyPlan keeps a change in the last plan from being a finding.
	// It is not needed for a change that timestamp() causes.
	ExpectNonEmptyPlan bool `json:"expect_non_empty_plan,omitempty"`
}

// State is one object as a state file holds it.
type State struct {
	JSON    string `json:"json"`    // its "attributes"
	Version int64  `json:"version"` // its "schema_version"
}

// Outcome is what a step did. The maps are by address, such as acme_thing.a[0] or data.acme_zone.a.
type Outcome struct {
	// Planned and Next are the actions other than NoOp in the first and the last plan.
	Planned, Next map[string]diffcheck.Action
	// State is as the apply left it.
	State map[string]cty.Value
	// Outputs has the value of each output block, by name.
	Outputs map[string]cty.Value
}

// Run takes the provider through the steps, on one state. It configures the
// provider anew for each plan and apply, and really calls Create, Read, Update
// and Delete. Whatever the last step leaves is not destroyed.
//
// As Terraform would, it stops after a step whose apply fails a check. The error
// means that the check could not run: bad HCL, a cancelled context, or an error
// diagnostic of the provider. The report is never nil.
func Run(ctx context.Context, p Provider, steps ...Step) (*Report, error) {
	defer client.Silence()()
	report := &Report{}
	plain := &scenario{provider: p, steps: steps}
	err := plain.run(ctx)
	plain.addTo(report)
	if err == nil && wantsEachUnknown(p, steps) {
		err = runEachUnknown(ctx, plain, report)
	}
	if err != nil && !errors.Is(err, apply.ErrStopped) {
		report.Incomplete = true
		return report, fmt.Errorf("plantest: %w", err)
	}
	return report, nil
}

// Test is [Run] for a test, which it fails on an error or on any finding that counts. It
// prints each fault with its cause, its remedy and the HCL that reproduces it, and logs
// the provider's warnings.
func Test(t testing.TB, p Provider, steps ...Step) {
	t.Helper()
	// Not t.Context, which has ended by the time a Cleanup function runs.
	report, err := Run(context.Background(), p, steps...)
	entries := entriesOf(report.faults())
	if len(entries) > 0 {
		// A warning may well say what the error beside it does not.
		t.Errorf("%s", paragraphs(slices.Concat(entries, report.warningLines())))
	} else if len(report.Warnings) > 0 {
		t.Logf("%s", paragraphs(report.warningLines()))
	}
	if err == nil && len(entries) == 0 {
		err = report.Err()
	}
	if err != nil {
		t.Errorf("%s", text.Block(err.Error()))
	}
}

// A scenario is one run of some steps.
type scenario struct {
	provider Provider
	steps    []Step
	engine   apply.Run

	// For each step that has begun: its provider's schemas, and how many findings there were after it.
	schemas []*tfschema.Provider
	found   []int
}

func (s *scenario) run(ctx context.Context) error {
	provider := s.provider
	for i, step := range s.steps {
		if step.Provider != nil {
			provider = *step.Provider
		}
		outcome, err := s.engine.Step(ctx, engineStep(step, provider, i+1))
		s.schemas = append(s.schemas, s.engine.Schemas)
		s.found = append(s.found, len(s.engine.Findings))
		if err == nil && step.After != nil {
			err = wrap("the After function", s.engine.Secrets.Error(step.After(Outcome(outcome))))
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

func wrap(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, err)
}

func engineStep(step Step, provider Provider, number int) apply.Step {
	states := map[string]client.State{}
	for address, state := range step.State {
		states[address] = client.State(state)
	}
	return apply.Step{
		Config:        step.Config,
		Filename:      fmt.Sprintf("step%d.tf", number),
		Source:        provider.settings().starter,
		Replans:       provider.settings().replans,
		Import:        step.Import,
		State:         states,
		Before:        step.Before,
		ExpectChanges: step.ExpectNonEmptyPlan,
	}
}

// findings returns those of the run, redacted. The findings of one step share their steps and reproduction.
func (s *scenario) findings() (all []Finding) {
	if len(s.engine.Findings) == 0 {
		return nil
	}
	masks := s.engine.Secrets.Masks()
	var shown []Step
	for i, count := range s.found {
		shown = append(shown, redactedStep(s.steps[i], s.schemas[i], masks))
		if count == len(all) {
			continue
		}
		shared := Finding{Steps: slices.Clone(s.steps[:i+1]), RedactedSteps: slices.Clone(shown), Reproduction: reproduction(shown)}
		for _, f := range s.engine.Findings[len(all):count] {
			shared.Finding = s.engine.Secrets.Finding(f)
			all = append(all, shared)
		}
	}
	return all
}

func (s *scenario) addTo(report *Report) {
	report.Findings = append(report.Findings, s.findings()...)
	report.Checked += s.engine.Checked
	for _, w := range s.engine.Warnings {
		report.Warnings = append(report.Warnings, Warning{Address: w.Address, Text: s.engine.Secrets.Text(w.Text)})
	}
}
