package main

import (
	"context"
	"flag"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/examples/openstack/stubbed"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
)

var seed = flag.Uint64("seed", 0, "the sweep's seed")

var sweepOnce = sync.OnceValues(func() (*plantest.Report, error) {
	return plantest.Sweep(context.Background(), provider, plantest.SweepOptions{Seed: *seed, Progress: io.Discard})
})

// swept returns the report, and those of its findings that count.
func swept(t *testing.T) (*plantest.Report, []plantest.Finding) {
	report, err := sweepOnce()
	if err != nil {
		t.Fatal(err)
	}
	return report, slices.DeleteFunc(slices.Clone(report.Findings), func(f plantest.Finding) bool { return f.Tolerated })
}

func TestSweep(t *testing.T) {
	report, found := swept(t)
	byCheck, final := map[diffcheck.Check]int{}, map[string]bool{}
	var lines []string
	for _, f := range found {
		resource := strings.TrimSuffix(strings.TrimPrefix(f.Address, "openstack_"), ".test")
		lines = append(lines, resource+" "+f.String())
		byCheck[f.Check]++
		if f.Check == diffcheck.CheckFinalPlan {
			final[resource] = true
		}
	}
	t.Logf("%d resources covered, %d skipped; findings: %v; final plans in %d resources", report.Checked, len(report.Skipped), byCheck, len(final))
	if total := len(stubbed.Provider().ResourcesMap); 100*(total-len(report.Skipped)) < 95*total || byCheck[diffcheck.CheckFinalPlan] < 22 {
		t.Errorf("too little found; skipped: %v", report.Skipped)
	}
	for resource := range strings.FieldsSeq(`bgpvpn_port_associate_v2 bgpvpn_v2 blockstorage_volume_v3 compute_instance_v2 images_image_v2
		keymanager_container_v1 lb_loadbalancer_v2 lb_members_v2 networking_network_v2 networking_port_v2 objectstorage_account_v1
		vpnaas_ipsec_policy_v2 vpnaas_site_connection_v2`) {
		if !final[resource] {
			t.Errorf("no inconsistent final plan in %s", resource)
		}
	}
	for _, want := range []string{
		"objectstorage_account_v1 .metadata: was null, but now",
		"images_image_v2 .properties: new element",
		"compute_instance_v2 .scheduler_hints: the same input was planned in two ways",
	} {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, want) }) {
			t.Errorf("missing: %s", want)
		}
	}
}

func TestSweepThroughServer(t *testing.T) {
	mended := plantest.Proto5(func() (tfprotov5.ProviderServer, error) { return sdkguard.Server(openstack.Provider())(), nil })
	before, _ := swept(t)
	report, err := plantest.Sweep(t.Context(), mended, plantest.SweepOptions{Seed: *seed, Baseline: plantest.NewBaseline(before), Progress: io.Discard})
	if err != nil || report.Err() != nil {
		t.Errorf("the server has added findings: %v\n%s", err, report)
	}
	byCheck := map[diffcheck.Check]int{}
	for _, f := range report.Findings {
		if !f.Tolerated {
			byCheck[f.Check]++
		}
	}
	t.Logf("findings: %v", byCheck)
	if byCheck[diffcheck.CheckFinalPlan] > 4 {
		t.Error("too many inconsistent final plans are left")
	}
}

// withoutLogic leaves only what the SDK does by itself.
func withoutLogic(r *schema.Resource) {
	r.CustomizeDiff = nil
	for _, s := range r.Schema {
		s.Set, s.StateFunc, s.DiffSuppressFunc, s.DiffSuppressOnRefresh = nil, nil, nil, false
		switch elem := s.Elem.(type) {
		case *schema.Resource:
			withoutLogic(elem)
		case *schema.Schema:
			elem.StateFunc, elem.DiffSuppressFunc = nil, nil
		}
	}
}

// fromPriorState starts a finding's steps from the state that the sweep invented.
func fromPriorState(f plantest.Finding) plantest.Finding {
	if f.InventedState {
		f.Steps = slices.Clone(f.Steps[1:])
		f.Steps[0].State = map[string]plantest.State{f.Address: *f.PriorState}
	}
	return f
}

func TestFaultsAreRightlyPlaced(t *testing.T) {
	plain := plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
		p := stubbed.Provider()
		for _, r := range p.ResourcesMap {
			withoutLogic(r)
		}
		return p.GRPCProvider(), nil
	})
	_, found := swept(t)
	placed := map[diffcheck.Fault]int{}
	for _, f := range found {
		if f.Check != diffcheck.CheckFinalPlan && f.Check != diffcheck.CheckSkippedUpdate {
			continue
		}
		report, err := plantest.Run(t.Context(), plain, fromPriorState(f).Steps...)
		if err != nil {
			t.Fatal(err)
		}
		truth := diffcheck.FaultProvider
		if slices.ContainsFunc(report.Findings, func(g plantest.Finding) bool { return g.Check == f.Check && g.Path == f.Path }) {
			truth = diffcheck.FaultSDK
		}
		placed[f.Fault]++
		if f.Fault != "" && f.Fault != truth {
			t.Errorf("the fault is the %s's:\n%s", truth, f.Explain())
		}
	}
	t.Logf("placed: %v", placed)
	if placed[diffcheck.FaultSDK] == 0 || placed[diffcheck.FaultProvider] == 0 {
		t.Fail()
	}
}

func TestFindingsReproduceUnderCLI(t *testing.T) {
	for _, name := range cli.Names {
		t.Run(name, func(t *testing.T) {
			binary := cli.FindForMany(t, name)
			p := cli.Build(t, "openstack", "./stubbed/terraform-provider-openstack")
			_, found := swept(t)
			var bySteps, byState atomic.Int64
			t.Run("findings", func(t *testing.T) {
				for _, f := range found {
					t.Run(f.Address+f.Path, func(t *testing.T) {
						t.Parallel()
						fresh := func() *cli.Workspace { return cli.NewWorkspace(t, binary, p) }
						count := &bySteps
						err := cli.Replay(t.Context(), fresh, f)
						// A skipped update needs an empty plan. The stub's Read fills in no computed
						// list or map, so the SDK plans those as unknown for ever.
						if err != nil && f.Check == diffcheck.CheckSkippedUpdate {
							count = &byState
							err = cli.Replay(t.Context(), fresh, fromPriorState(f))
						}
						if err != nil {
							t.Logf("%v\n%s", err, f.Explain())
							return
						}
						count.Add(1)
					})
				}
			})
			reproduced := int(bySteps.Load() + byState.Load())
			t.Logf("%d of %d reproduce, %d of them only from the invented state", reproduced, len(found), byState.Load())
			if len(found) == 0 || 100*reproduced < 95*len(found) {
				t.Fail()
			}
		})
	}
}
