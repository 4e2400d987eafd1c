package plantest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/printable"
)

// A Step is one terraform apply: it validates, upgrades and refreshes the state,
// plans, plans again with the values known, applies, and plans once more.
type Step struct {
	// Config is HCL with provider, resource and locals blocks. In it, unknown(v) is
	// unknown at plan and v at apply. A resource that it lacks is deleted.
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
	// ExpectNonEmptyPlan keeps a change in the last plan from being a perpetual
	// diff. It is not needed for a change that timestamp() causes.
	ExpectNonEmptyPlan bool `json:"expect_non_empty_plan,omitempty"`
}

// State is one object as a state file holds it.
type State struct {
	JSON    string `json:"json"`    // its "attributes"
	Version int64  `json:"version"` // its "schema_version"
}

func (s State) check() error {
	var attributes map[string]json.RawMessage
	if err := json.Unmarshal([]byte(s.JSON), &attributes); err != nil || attributes == nil {
		return fmt.Errorf("not a JSON object: %w", cmp.Or(err, errors.New("it is null")))
	}
	return nil
}

// Outcome is what a step did. The maps are by address.
type Outcome struct {
	// Planned and Next are the actions other than NoOp in the first and the last plan.
	Planned, Next map[string]diffcheck.Action
	// State is as the apply left it.
	State map[string]cty.Value
}

// Run takes the provider through the steps, on one state. It configures the
// provider anew for each plan and apply, and really calls Create, Read, Update
// and Delete. Whatever the last step leaves is not destroyed.
//
// As Terraform would, it stops after a step whose apply fails a check. The error
// means that the check could not run: bad HCL, a cancelled context, or an error
// diagnostic of the provider. The report is never nil.
func Run(ctx context.Context, p Provider, steps ...Step) (*Report, error) {
	defer silence()()
	life, end := context.WithCancel(ctx)
	defer end()
	r := &run{life: life, source: p.source, report: &Report{}}
	for i, step := range steps {
		r.steps = steps[:i+1]
		err := r.step(ctx, step, fmt.Sprintf("step%d.tf", i+1))
		if errors.Is(err, errStopped) {
			break
		} else if err != nil {
			r.report.Incomplete = true
			return r.report, fmt.Errorf("plantest: step %d: %w", i+1, err)
		}
	}
	return r.report, nil
}

// Test is [Run] for a test, which it fails on an error or on any finding that
// counts. It prints each with its cause, its remedy and the HCL that reproduces it.
func Test(t testing.TB, p Provider, steps ...Step) {
	t.Helper()
	// Not t.Context, which has ended by the time a Cleanup function runs.
	report, err := Run(context.Background(), p, steps...)
	for _, f := range report.Findings {
		if f.counts() {
			t.Errorf("%s", f.Explain())
		}
	}
	if err == nil && !slices.ContainsFunc(report.Findings, Finding.counts) {
		err = report.Err()
	}
	if err != nil {
		t.Errorf("%s", printable.Block(err.Error()))
	}
}

// errStopped ends a run whose reason for ending is among the findings.
var errStopped = errors.New("stopped by a finding")

// run is what lasts from step to step.
type run struct {
	life    context.Context // for configuring: SDKv2 keeps a goroutine until it ends
	source  *source
	steps   []Step
	report  *Report
	state   []*stored // each after those it needs
	seen    map[diffcheck.Finding]bool
	shown   []func() string // each step's HCL, without sensitive values
	secrets secrets
}

// stored is a resource in the state.
type stored struct {
	address, provider string
	createFirst       bool
	writer            *source // the release of the provider that wrote it
	State
	object // its value is not used: a provider decodes the JSON itself
}

func (r *run) find(address string) *stored {
	for _, s := range r.state {
		if s.address == address {
			return s
		}
	}
	return nil
}

// record adds findings, and returns errStopped if Terraform would fail on one.
func (r *run) record(address string, found ...diffcheck.Finding) error {
	if r.seen == nil {
		r.seen = map[diffcheck.Finding]bool{}
	}
	for _, f := range found {
		if f.Address = address; !r.seen[f] {
			r.seen[f] = true
			r.report.Findings = append(r.report.Findings, Finding{Finding: r.secrets.guard(f), Steps: slices.Clone(r.steps), Reproduction: reproduction(r.steps, r.shown)})
		}
	}
	if fatal(found) {
		return errStopped
	}
	return nil
}

// blame turns a crash into a finding, and gives any other error its address.
func (r *run) blame(address string, err error) error {
	var crash *crashError
	switch {
	case errors.As(err, &crash):
		return r.record(address, crashFinding(crash))
	case err == nil, errors.Is(err, errStopped):
		return err
	}
	return fmt.Errorf("%s: %w", address, r.secrets.guardError(err))
}

func crashFinding(c *crashError) diffcheck.Finding {
	return diffcheck.Finding{Check: diffcheck.CheckCrash, Message: c.Error(), Detail: c.stack}
}

func (r *run) step(ctx context.Context, step Step, filename string) error {
	if step.Provider != nil {
		r.source = step.Provider.source
	}
	r.shown = append(r.shown, func() string { return "" })
	validator, err := r.source.start(ctx)
	if err != nil {
		return r.blame("provider", err)
	}
	c, err := parseConfig(step.Config, filename, validator.schemas)
	if err != nil {
		return err
	}
	r.shown[len(r.shown)-1] = sync.OnceValue(func() string { return withoutSecrets(step.Config, validator.schemas) })
	if err := r.seed(c, step); err != nil {
		return err
	}
	if step.Before != nil {
		if err := step.Before(); err != nil {
			return fmt.Errorf("the Before function: %w", err)
		}
	}
	first := r.newWalk(c, planning)
	first.spare = validator
	if err := first.validate(ctx); err != nil {
		return err
	}
	if err := first.plan(ctx, step.Import); err != nil {
		return err
	}
	applied := r.newWalk(c, applying)
	if err := applied.apply(ctx, first.changes); err != nil {
		return err
	}
	last := r.newWalk(c, planningAgain)
	if err := last.plan(ctx, nil); err != nil {
		return err
	}
	if !step.ExpectNonEmptyPlan {
		last.reportChanges()
	}
	if step.After != nil {
		if err := step.After(Outcome{Planned: first.actions(), Next: last.actions(), State: applied.values}); err != nil {
			return fmt.Errorf("the After function: %w", err)
		}
	}
	return nil
}

// seed checks the addresses that a step names, and takes in its states.
func (r *run) seed(c *config, step Step) error {
	for _, address := range slices.Sorted(maps.Keys(step.Import)) {
		if n := c.nodes[address]; n == nil || !n.isResource() {
			return fmt.Errorf("the Import field names %q, which is no resource of the configuration", address)
		}
	}
	for _, address := range slices.Sorted(maps.Keys(step.State)) {
		resourceType, name, _ := strings.Cut(address, ".")
		if c.schemas.resources[resourceType] == nil || name == "" {
			return fmt.Errorf("the State field names %q: expected TYPE.NAME, with one of the provider's resource types", address)
		}
		s := &stored{address: address, provider: defaultProvider, State: step.State[address]}
		if err := s.check(); err != nil {
			return fmt.Errorf("the State of %s: %w", address, err)
		}
		r.state = append(slices.DeleteFunc(r.state, func(s *stored) bool { return s.address == address }), s)
	}
	return nil
}
