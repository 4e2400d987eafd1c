package provider_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"

	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
	"github.com/tfsteady/tfsteady/internal/testing/scenario"
)

func buildProvider(t testing.TB) cli.Provider {
	return cli.Build(t, "example", "github.com/tfsteady/tfsteady/examples/provider/terraform-provider-example")
}

// One scenario in this many runs whenever a CLI is there.
const sample = 16

func TestScenariosUnderCLI(t *testing.T) {
	for _, name := range cli.Names {
		t.Run(name, func(t *testing.T) {
			binary, built := cli.FindForSample(t, name), buildProvider(t)
			for i, s := range scenario.All() {
				if i%sample != 0 && !cli.Required() {
					continue
				}
				t.Run(s.Name, func(t *testing.T) {
					if !cli.IsSampled(t, name) {
						t.Skip("it is not in the sample")
					}
					t.Parallel()
					// Starting the binary takes most of the time, so only the sample does. Aliases need a process each.
					hasAlias := slices.ContainsFunc(s.Steps, func(step scenario.Step) bool { return strings.Contains(step.Config, "alias") })
					attaches := i%sample != 0 && !hasAlias
					w, c := cli.NewWorkspace(t, binary, built), &cloud.Cloud{Dir: t.TempDir()}
					for i, step := range s.Steps {
						if attaches {
							attach(t, w, provider.Provider{Cloud: c, Old: step.Old})
						}
						if err := step.Verify(s.Address(), underCLI(t, w, c, s, step), c); err != nil {
							t.Fatalf("step %d: %v\n%s", i+1, err, step.Config)
						}
					}
				})
			}
		})
	}
}

func attach(t *testing.T, w *cli.Workspace, p provider.Provider) {
	server, err := p.Server()
	if err != nil {
		t.Fatal(err)
	}
	upgraded, err := tf5to6server.UpgradeServer(t.Context(), func() tfprotov5.ProviderServer { return server })
	if err != nil {
		t.Fatal(err)
	}
	w.Attach(t, upgraded)
}

func underCLI(t testing.TB, w *cli.Workspace, c *cloud.Cloud, s scenario.Scenario, step scenario.Step) (o scenario.Outcome) {
	w.Env = map[string]string{"EXAMPLE_CLOUD": c.Dir}
	if step.Old {
		w.Env["EXAMPLE_RELEASE"] = "old"
	}
	err := w.Configure(step.Config, s.Imports(step))
	if err == nil && step.Before != nil {
		err = step.Before(c)
	}
	if err != nil {
		t.Fatal(err)
	}
	if o.Planned, o.Err = w.Actions(t.Context()); o.Err == nil {
		o.Err = w.ApplySaved(t.Context())
	}
	if o.Err == nil {
		o.Next, o.Err = w.Actions(t.Context())
	}
	if o.Err == nil {
		o.State, o.Err = w.State()
	}
	return o
}
