package sdkguard_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

func each(t *testing.T, stories map[string]func() story.Story) {
	for name, tell := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story.Everywhere(t, tell)
		})
	}
}

// needsZones can be planned only while the zones are known.
const needsZones = `resource "terraform_data" "each" {; count = length(acme_thing.x.zones); }`

func TestServerLeavesAnEmptyPlanEmpty(t *testing.T) {
	first := story.Step{Body: `zones = ["a"]`}
	unchanged := story.Step{Body: `zones = unknown(["a"])`, More: needsZones, Plans: diffcheck.NoOp}
	skipped := story.Step{Body: `zones = unknown(["b"])`, Plans: diffcheck.NoOp, Any: true}
	skipped.Check = func(o story.Outcome) error {
		if o.Err != nil || o.Action() != diffcheck.NoOp {
			return fmt.Errorf("planned %s: %w", o.Action(), o.Err)
		}
		return nil
	}
	each(t, map[string]func() story.Story{
		"control": func() story.Story {
			return story.Story{Server: serving(echoing(grants()).GRPCProvider), Steps: []story.Step{first, unchanged, skipped}}
		},
		"through Server": func() story.Story {
			next := story.Step{Body: `zones = ["b"]`, Plans: diffcheck.Update}
			return story.Story{Server: serving(sdkguard.Server(echoing(grants()))), Steps: []story.Step{first, unchanged, skipped, next}}
		},
		"WakeSkippedUpdates": func() story.Story {
			woken := story.Step{Body: `zones = unknown(["b"])`, Plans: diffcheck.Update, Holds: `{"zones": ["b"]}`}
			return story.Story{Server: serving(sdkguard.Server(echoing(grants()), sdkguard.WakeSkippedUpdates())), Steps: []story.Step{first, woken}}
		},
	})
}

func TestServerWarnsOfASkippedUpdate(t *testing.T) {
	report, err := plantest.Run(t.Context(), serving(sdkguard.Server(echoing(grants()))).InProcess(),
		plantest.Step{Config: `resource "acme_thing" "x" { zones = ["a"] }`},
		plantest.Step{Config: `resource "acme_thing" "x" { zones = unknown(["b"]) }`, ExpectNonEmptyPlan: true})
	if err != nil || len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0].Text, "wait for the next apply") {
		t.Error(err, report.Warnings)
	}
}

func TestServerKeepsAReplacementForAWriteOnlyValue(t *testing.T) {
	provider := func() *schema.Provider {
		all := grants()
		all["password_wo"] = &schema.Schema{Type: schema.TypeString, Optional: true, WriteOnly: true}
		p := echoing(all)
		p.ResourcesMap["acme_thing"].CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if d.Id() == "" || !d.HasChange("note") {
				return nil
			}
			return d.ForceNew("password_wo")
		}
		return p
	}
	steps := []story.Step{{Body: `zones = ["a"]`}, {Body: `note = "n"; password_wo = "p"; zones = unknown(["a"])`, Plans: diffcheck.DeleteThenCreate}}
	each(t, map[string]func() story.Story{
		"control":        func() story.Story { return story.Story{Server: serving(provider().GRPCProvider), Steps: steps} },
		"through Server": func() story.Story { return story.Story{Server: serving(sdkguard.Server(provider())), Steps: steps} },
	})
}

// disk is replaced when it shrinks, unless its engine can do that in place.
func disk(forceNewIf func(customdiff.ResourceConditionFunc) schema.CustomizeDiffFunc) *schema.Provider {
	p := echoing(attributes{"size": optionalOf(schema.TypeInt), "engine": optionalOf(schema.TypeString)})
	p.ResourcesMap["acme_thing"].CustomizeDiff = forceNewIf(func(_ context.Context, d *schema.ResourceDiff, _ any) bool {
		before, after := d.GetChange("size")
		return after.(int) < before.(int) && d.Get("engine") != "elastic"
	})
	return p
}

func bareDisk() *schema.Provider {
	return disk(func(c customdiff.ResourceConditionFunc) schema.CustomizeDiffFunc {
		return customdiff.ForceNewIf("size", c)
	})
}

func guardedDisk(inputs ...string) *schema.Provider {
	return disk(func(c customdiff.ResourceConditionFunc) schema.CustomizeDiffFunc {
		return sdkguard.ForceNewIf("size", c, inputs...)
	})
}

const refusal = "depends on engine, which is not known until apply"

func TestADiskThatGrowsIsNeverDestroyed(t *testing.T) {
	grows := func(p *schema.Provider, fails string) story.Story {
		return story.Story{Server: serving(p.GRPCProvider), Steps: []story.Step{
			{Body: `size = 10; engine = "a"`},
			{Body: `size = 20; engine = unknown("a")`, Plans: diffcheck.Update, Fails: fails},
		}}
	}
	each(t, map[string]func() story.Story{
		"control":          func() story.Story { return grows(bareDisk(), "") },
		"without an input": func() story.Story { return grows(guardedDisk(), "") },
		"with an input":    func() story.Story { return grows(guardedDisk("engine"), refusal) },
	})
}

// outcomes tells random edits, with a failed Update and an import among them.
func outcomes(ctx context.Context, p *schema.Provider, server func() tfprotov5.ProviderServer, steps []story.Step, failsAt int) (all []story.Outcome, _ error) {
	thing := p.ResourcesMap["acme_thing"]
	store := thing.UpdateContext
	thing.UpdateContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		if len(all) == failsAt {
			d.Partial(true)
			return diag.Errorf("throttled")
		}
		return store(ctx, d, meta)
	}
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Any = true
		steps[i].Check = func(o story.Outcome) error {
			all = append(all, o)
			return nil
		}
	}
	err := story.Story{Server: serving(server), Steps: steps}.InProcess(ctx)
	return all, err
}

func TestForceNewIfAddsNoHarm(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var steps []story.Step
		var sizeIsUnknown []bool
		for i := range 5 {
			size, engine := oneOf(r, "10", "20", "30"), oneOf(r, `"a"`, `"elastic"`, `unknown("a")`, `unknown("elastic")`)
			sizeIsUnknown = append(sizeIsUnknown, oneOf(r, false, false, false, true))
			if sizeIsUnknown[i] {
				size = "unknown(" + size + ")"
			}
			steps = append(steps, story.Step{Body: "size = " + size + "; engine = " + engine})
			if i > 0 && oneOf(r, false, false, true) {
				steps[i].State = `{"id": "x", "size": 25, "engine": "a"}` // as after drift or an import
			}
		}
		failsAt, bare, guarded := oneOf(r, 1, 2, 3, -1), bareDisk(), guardedDisk("engine")
		control, errControl := outcomes(t.Context(), bare, bare.GRPCProvider, steps, failsAt)
		got, errGuarded := outcomes(t.Context(), guarded, guarded.GRPCProvider, steps, failsAt)
		if err := errors.Join(errControl, errGuarded); err != nil {
			r.Fatal(err)
		}
		for i := range steps {
			if control[i].Err != nil && got[i].Err != nil {
				continue
			}
			// After these the two states differ. An unknown key replaces, as under ForceNew.
			if control[i].Err != nil || strings.Contains(fmt.Sprint(got[i].Err), refusal) {
				return
			}
			addsReplacement := got[i].Action() == diffcheck.DeleteThenCreate && control[i].Action() != diffcheck.DeleteThenCreate
			if got[i].Err != nil || (addsReplacement && !sizeIsUnknown[i]) || !bytes.Equal(got[i].State, control[i].State) {
				r.Fatalf("step %d: %s, %v; without the guard %s", i+1, got[i].Action(), got[i].Err, control[i].Action())
			}
		}
	})
}

func TestServerAddsNoHarmToDependents(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		all := drawAttributes(r, 1)
		var steps []story.Step
		for range 2 {
			before, after := drawBodies(r, all)
			steps = append(steps, story.Step{Body: before}, story.Step{Body: after})
		}
		// An update of the resource defers whatever waits for it, so any added one is harm.
		failsAt, bare, guarded := oneOf(r, 1, 2, -1), echoing(all), echoing(all)
		control, errControl := outcomes(t.Context(), bare, bare.GRPCProvider, steps, failsAt)
		got, errGuarded := outcomes(t.Context(), guarded, sdkguard.Server(guarded), steps, failsAt)
		if err := errors.Join(errControl, errGuarded); err != nil {
			r.Fatal(err)
		}
		for i := range steps {
			if control[i].Err != nil && got[i].Err != nil {
				continue
			}
			if control[i].Err != nil {
				return // it is mended, and the two states differ from here on
			}
			addsAction := got[i].Action() != control[i].Action() && (control[i].Action() == diffcheck.NoOp || got[i].Action() == diffcheck.DeleteThenCreate)
			if got[i].Err != nil || addsAction || len(got[i].Next) > len(control[i].Next) {
				r.Fatalf("step %d: %s, %v; without the guard %s", i+1, got[i].Action(), got[i].Err, control[i].Action())
			}
			if !bytes.Equal(got[i].State, control[i].State) {
				return
			}
		}
	})
}
