package provider_test

import (
	"context"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
)

var update = flag.Bool("update", false, "rewrite the sweep's baseline")

const baselineFile = "testdata/sweep.baseline"

func example() plantest.Provider {
	return plantest.Proto5(provider.Provider{Cloud: &cloud.Cloud{}}.Server)
}

const providerBlock = `provider "example" {}`

var sweep = sync.OnceValues(func() (*plantest.Report, error) {
	baseline, err := plantest.ReadBaseline(baselineFile)
	if err != nil {
		return nil, err
	}
	return plantest.Sweep(context.Background(), example(), plantest.SweepOptions{ProviderConfig: providerBlock, Baseline: baseline, Progress: io.Discard})
})

func swept(t *testing.T) []plantest.Finding {
	report, err := sweep()
	if err != nil || len(report.Skipped) > 0 {
		t.Fatal(err, report.Skipped)
	}
	return slices.DeleteFunc(slices.Clone(report.Findings), func(f plantest.Finding) bool { return f.Tolerated })
}

func TestSweep(t *testing.T) {
	var naive []string
	fixed := &plantest.Report{Checked: 1}
	for _, f := range swept(t) {
		if !strings.Contains(f.Address, "naive") {
			if fixed.Findings = append(fixed.Findings, f); f.Fault != diffcheck.FaultSDK {
				t.Errorf("a fixed resource has a fault of its own:\n%s", f.Explain())
			}
		} else if f.Cause != "" && f.Fault != diffcheck.FaultSDK {
			naive = append(naive, strings.TrimSuffix(f.Address, ".test")+" "+string(f.Cause))
		}
	}
	for _, want := range []string{
		"example_naive_backup_plan unstable-set-hash", "example_naive_bucket unknown-tags", "example_fw_naive_bucket unknown-tags",
		"example_naive_instance replacement-changed", "example_naive_scaling_group known-became-unknown",
	} {
		if !slices.Contains(naive, want) {
			t.Errorf("missing %s among %q", want, naive)
		}
	}
	want := plantest.NewBaseline(fixed).String()
	if *update {
		if err := os.WriteFile(baselineFile, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	stored, err := plantest.ReadBaseline(baselineFile)
	if d := cmp.Diff(want, stored.String()); err != nil || d != "" || fixed.Err() != nil {
		t.Errorf("run with -update (-found +stored):\n%s\n%v", d, fixed.Err())
	}
}

func TestSweepOfTheBinary(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the provider")
	}
	want, err := sweep()
	if err != nil {
		t.Fatal(err)
	}
	baseline, err := plantest.ReadBaseline(baselineFile)
	if err != nil {
		t.Fatal(err)
	}
	built := buildProvider(t)
	for _, protocol := range []string{"5", "6"} {
		// The provider never uses the network. Allowing it lets the test run on any system.
		binary := plantest.Binary(built.Path(), plantest.AllowNetwork(), plantest.Env("EXAMPLE_PROTOCOL="+protocol))
		got, err := plantest.Sweep(t.Context(), binary, plantest.SweepOptions{ProviderConfig: providerBlock, Baseline: baseline, Progress: io.Discard})
		if d := cmp.Diff(want, got); err != nil || d != "" {
			t.Errorf("protocol %s: %v (-in process +as a binary):\n%s", protocol, err, d)
		}
	}
}

func TestSweepWithAnUnknownDefault(t *testing.T) {
	report, err := plantest.Sweep(t.Context(), example(), plantest.SweepOptions{
		ProviderConfig: "provider \"example\" {\n default_tags {\n tags = { team = unknown(\"a\") }\n }\n}",
		Resources:      []string{"example_bucket", "example_fw_bucket", "example_naive_bucket", "example_fw_naive_bucket"},
	})
	faulty := map[string]bool{}
	for _, f := range report.Findings {
		if !f.Tolerated {
			faulty[f.Address] = true
		}
	}
	if d := cmp.Diff(map[string]bool{"example_naive_bucket.test": true, "example_fw_naive_bucket.test": true}, faulty); err != nil || d != "" {
		t.Error(err, d)
	}
}

func TestSweptFindingsReproduce(t *testing.T) {
	for _, f := range swept(t) {
		if f.Check == diffcheck.CheckUnstablePlan {
			continue // one run may well miss it
		}
		report, err := plantest.Run(t.Context(), example(), f.Steps...)
		if !slices.ContainsFunc(report.Findings, func(g plantest.Finding) bool { return g.Check == f.Check && g.Path == f.Path }) {
			t.Errorf("%s\ngave %v\n%s", f.Explain(), err, report)
		}
	}
	for _, name := range cli.Names {
		t.Run(name, func(t *testing.T) {
			binary, p := cli.FindForMany(t, name), buildProvider(t)
			for _, f := range swept(t) {
				t.Run(f.Address+f.Path, func(t *testing.T) {
					if !cli.IsSampled(t, name) {
						t.Skip("it is not in the sample")
					}
					t.Parallel()
					fresh := func() *cli.Workspace {
						w := cli.NewWorkspace(t, binary, p)
						w.Env["EXAMPLE_CLOUD"] = t.TempDir()
						return w
					}
					if err := cli.Replay(t.Context(), fresh, f); err != nil {
						t.Errorf("%v\n%s", err, f.Explain())
					}
				})
			}
		})
	}
}

func TestTheGuardsChangeNobodysPlan(t *testing.T) {
	unguarded := plantest.Proto5(provider.Provider{Cloud: &cloud.Cloud{}, Unguarded: true}.Server)
	report, err := plantest.Upgrade(t.Context(), unguarded, example(), plantest.SweepOptions{ProviderConfig: providerBlock, Progress: io.Discard})
	if err != nil || report.Coverage.Updates < report.Coverage.Resources-1 {
		t.Fatal(err, report)
	}
	for _, f := range report.Findings {
		// The hash of that one's set varies, and so does its plan under either release.
		if f.Address != "example_naive_backup_plan.a" {
			t.Error(f.Explain())
		}
	}
}
