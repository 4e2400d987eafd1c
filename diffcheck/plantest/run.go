package plantest

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/internal/faults"
	"github.com/tfsteady/tfsteady/internal/text"
)

// A Step is one terraform apply: it validates, upgrades and refreshes the state,
// plans, plans again with the values known, applies, and plans once more.
type Step struct {
	// Config is the HCL of a root module. In it, unknown(v) is unknown at plan and v
	// at apply. A resource that it lacks is deleted.
	Config string `json:"config"`
	// Variables gives each its value, as that encodes to JSON. The config.Variable types of
	// terraform-plugin-testing do.
	Variables map[string]any `json:"variables,omitempty"`
	// Files is all that file() and its kin can read. Its root is path.module.
	Files fs.FS `json:"-"`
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
	// ExpectError makes the step one that must fail, with a matching error. The run then
	// goes on from the state that Terraform would have stored.
	ExpectError *regexp.Regexp `json:"expect_error,omitempty"`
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
// and Delete.
//
// As Terraform would, it stops after a step whose apply fails a check. The error
// means that the check could not run: bad HCL, a cancelled context, or an error
// diagnostic of the provider. The report is never nil.
//
// To clean up, end with a step that has no resources: it runs even after a finding or an
// error. [Report.Left] names whatever the run has created and not destroyed.
func Run(ctx context.Context, p Provider, steps ...Step) (*Report, error) {
	defer client.Silence()()
	report := &Report{}
	plain := &scenario{provider: p, steps: steps}
	passed, err := plain.run(ctx)
	plain.addTo(report)
	last := plain
	if passed && wantsEachUnknown(p, steps) {
		last, err = runEachUnknown(ctx, plain, report)
	}
	report.Left = last.left()
	if err != nil {
		report.Incomplete = true
		return report, fmt.Errorf("plantest: %w", err)
	}
	return report, nil
}

// Test is [Run] for a test, which it fails on an error or on any finding that counts. It
// prints each fault with its cause, its remedy and the HCL that reproduces it, and logs
// the provider's warnings and what the run has left.
func Test(t testing.TB, p Provider, steps ...Step) {
	t.Helper()
	// Not t.Context, which has ended by the time a Cleanup function runs.
	report, err := Run(context.Background(), p, steps...)
	entries := report.faults().Text(faults.Style{})
	if entries != "" {
		// A warning may well say what the error beside it does not.
		t.Errorf("%s", paragraphs(append([]string{entries}, report.warningLines()...)))
	} else if len(report.Warnings) > 0 {
		t.Logf("%s", paragraphs(report.warningLines()))
	}
	if err == nil && entries == "" {
		err = report.Err()
	}
	if err != nil {
		t.Errorf("%s", text.Block(err.Error()))
	}
	if len(report.Left) > 0 {
		t.Logf("created and not destroyed: %s", text.Line(strings.Join(report.Left, ", ")))
	}
}
