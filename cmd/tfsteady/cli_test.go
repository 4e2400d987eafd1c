package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfsteady/tfsteady/internal/testing/cli"
	"github.com/tfsteady/tfsteady/internal/testing/scenario"
)

// TestFreshOutput is also where the fixtures come from: -v prints each output.
func TestFreshOutput(t *testing.T) {
	const respelled = `.name: was cty.StringVal("my-Vault"), but now cty.StringVal("MY-VAULT"), letter-case, provider`
	cases := []struct {
		scenario string
		forms    []string
		want     string
	}{
		{"naive_bucket/unknown tag", []string{"text", "json"}, `final_plan .tags_all: new element "Name" has appeared, unknown-tags, provider`},
		{"naive_instance/update becomes a replacement", []string{"text", "json"}, "final_plan changed the planned action from Update to DeleteThenCreate, replacement-changed, provider"},
		{"naive_scaling_group/known becomes unknown", []string{"text", "json"}, "final_plan .availability_zones: was known, but now unknown, known-became-unknown, provider"},
		{"naive_aggregator/capitals", []string{"text", "json"}, "apply_result root object was present, but now absent, object-absent, provider"},
		{"fw_naive_vault/the API's spelling", []string{"text", "json"}, "apply_result " + respelled},
		{"naive_vault/the API's spelling", []string{"log"}, "apply_result " + respelled},
	}
	all := scenario.All()
	for _, name := range cli.Names {
		t.Run(name, func(t *testing.T) {
			binary := cli.Find(t, name)
			provider := cli.Build(t, "example", "github.com/tfsteady/tfsteady/examples/provider/terraform-provider-example")
			for _, c := range cases {
				for _, form := range c.forms {
					t.Run(c.scenario+"/"+form, func(t *testing.T) {
						t.Parallel()
						i := slices.IndexFunc(all, func(s scenario.Scenario) bool { return s.Name == c.scenario })
						if i < 0 {
							t.Fatal("no such scenario")
						}
						output := lastOutput(t, cli.NewWorkspace(t, binary, provider), all[i], form)
						t.Log(output)
						var got []string
						for _, f := range findings(t, invoke(output, "explain", "-json")) {
							if f.Address != all[i].Address() || f.Tolerated != (form == "log") || f.Truncated {
								t.Errorf("got %#v", f)
							}
							// The CLIs differ in this capital.
							got = append(got, strings.Replace(fmt.Sprintf("%s %s, %s, %s", f.Check, f, f.Cause, f.Fault), "Root", "root", 1))
						}
						if !slices.Contains(got, c.want) {
							t.Errorf("got %q, want %q", got, c.want)
						}
					})
				}
			}
		})
	}
}

// lastOutput runs a scenario, and returns the output of its last apply.
func lastOutput(t *testing.T, w *cli.Workspace, s scenario.Scenario, form string) string {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	w.Env["EXAMPLE_CLOUD"] = t.TempDir()
	for i, step := range s.Steps {
		must(w.Configure(step.Config, nil))
		_, err := w.Actions(t.Context())
		if must(err); i < len(s.Steps)-1 {
			must(w.ApplySaved(t.Context()))
		}
	}
	if form == "log" {
		path := filepath.Join(t.TempDir(), "log")
		must(w.SetLogPath(path))
		must(w.ApplySaved(t.Context()))
		log, err := os.ReadFile(path)
		must(err)
		return string(log)
	}
	var out bytes.Buffer
	var err error
	if form == "json" {
		err = w.ApplyJSON(t.Context(), &out, tfexec.DirOrPlan(cli.PlanFile))
	} else {
		w.SetStderr(&out)
		err = w.ApplySaved(t.Context())
	}
	if err == nil {
		t.Fatal("the apply passed")
	}
	return out.String()
}
