package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/internal/testing/scenario"
)

var protocols = map[string]func(provider.Provider) plantest.Provider{
	"protocol5": func(p provider.Provider) plantest.Provider { return plantest.Proto5(p.Server) },
	"protocol6": func(p provider.Provider) plantest.Provider {
		return plantest.Proto6(func() (tfprotov6.ProviderServer, error) {
			server, err := p.Server()
			if err != nil {
				return nil, err
			}
			return tf5to6server.UpgradeServer(context.Background(), func() tfprotov5.ProviderServer { return server })
		})
	},
}

func TestScenariosInProcess(t *testing.T) {
	for protocol, wrap := range protocols {
		for _, s := range scenario.All() {
			t.Run(protocol+"/"+s.Name, func(t *testing.T) {
				t.Parallel()
				inProcess(t, wrap, s)
			})
		}
	}
}

func inProcess(t *testing.T, wrap func(provider.Provider) plantest.Provider, s scenario.Scenario) {
	c, passed := &cloud.Cloud{}, 0
	releases := map[bool]plantest.Provider{false: wrap(provider.Provider{Cloud: c}), true: wrap(provider.Provider{Cloud: c, Old: true})}
	var steps []plantest.Step
	for _, step := range s.Steps {
		release := releases[step.Old]
		next := plantest.Step{Config: step.Config, Provider: &release, Import: s.Imports(step), ExpectNonEmptyPlan: step.Drifts}
		if step.Before != nil {
			next.Before = func() error { return step.Before(c) }
		}
		next.After = func(o plantest.Outcome) error {
			state := map[string]json.RawMessage{}
			for address, v := range o.State {
				state[address], _ = ctyjson.Marshal(v, v.Type())
			}
			if err := step.Verify(s.Address(), scenario.Outcome{Planned: o.Planned, Next: o.Next, State: state}, c); err != nil {
				t.Fatalf("step %d: %v\n%s", passed+1, err, step.Config)
			}
			passed++
			return nil
		}
		steps = append(steps, next)
	}
	report, err := plantest.Run(t.Context(), releases[false], steps...)
	for _, f := range report.Findings {
		// The CLI does not plan twice to compare, so it has no verdict on that.
		if !f.Tolerated && (f.Check != diffcheck.CheckUnstablePlan || s.Type != "example_naive_backup_plan") {
			err = errors.Join(err, errors.New(f.String()))
		}
	}
	if passed < len(steps) {
		step := s.Steps[passed]
		if err = step.Verify(s.Address(), scenario.Outcome{Err: err}, c); err == nil && passed+1 < len(steps) {
			t.Fatal("the steps after a failure are never run")
		}
	}
	if err != nil {
		t.Fatalf("after %d steps: %v", passed, err)
	}
}
