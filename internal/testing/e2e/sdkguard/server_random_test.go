package sdkguard_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/hashing"
	_ "github.com/tfsteady/tfsteady/internal/testing/seeded"
)

type attributes = map[string]*schema.Schema

func oneOf[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "choice") }

func drawAttributes(t *rapid.T, depth int) attributes {
	all := attributes{}
	for _, name := range []string{"a", "b", "c"}[:oneOf(t, 2, 3)] {
		s := &schema.Schema{Optional: true, Computed: oneOf(t, false, false, true), ForceNew: oneOf(t, 0, 1, 2, 3, 4, 5, 6, 7) == 7}
		s.Type = oneOf(t, schema.TypeSet, schema.TypeString, schema.TypeInt, schema.TypeBool, schema.TypeList, schema.TypeMap)
		switch {
		case s.Type == schema.TypeString:
			drawStringHabit(t, s)
		case s.Type == schema.TypeInt || s.Type == schema.TypeBool:
		case s.Type != schema.TypeMap && depth > 0 && oneOf(t, true, true, false):
			block := &schema.Resource{Schema: drawAttributes(t, depth-1)}
			s.Elem = block
			if s.Type == schema.TypeSet && oneOf(t, false, true) {
				s.Set = hashing.Resource(block)
			}
		default:
			s.Elem = &schema.Schema{Type: schema.TypeString}
		}
		all[name] = s
	}
	return all
}

func drawStringHabit(t *rapid.T, s *schema.Schema) {
	switch oneOf(t, "", "", "", "default", "StateFunc", "suppress") {
	case "default":
		s.Default, s.Computed = "x", false
	case "StateFunc":
		s.StateFunc = func(v any) string { return strings.ToLower(v.(string)) }
	case "suppress":
		s.DiffSuppressFunc = func(_, before, after string, _ *schema.ResourceData) bool {
			return before != "" && strings.EqualFold(before, after)
		}
	}
}

// drawBodies returns two configurations. The second is mostly the first, with parts unknown.
func drawBodies(t *rapid.T, all attributes) (before, after string) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if block, ok := all[name].Elem.(*schema.Resource); ok {
			for range oneOf(t, 1, 2, 0) {
				first, second := drawBodies(t, block.Schema)
				before += fmt.Sprintf("%s {\n%s}\n", name, first)
				after += fmt.Sprintf("%s {\n%s}\n", name, second)
			}
			continue
		}
		first := drawValue(t, all[name].Type)
		second := oneOf(t, first, first, drawValue(t, all[name].Type))
		second = oneOf(t, second, second, "unknown("+second+")")
		before += name + " = " + first + "\n"
		after += name + " = " + second + "\n"
	}
	return before, after
}

func drawValue(t *rapid.T, ty schema.ValueType) string {
	switch ty {
	case schema.TypeString:
		return oneOf(t, `"x"`, `"y"`, `null`)
	case schema.TypeInt:
		return oneOf(t, `1`, `2`, `0`, `null`)
	case schema.TypeBool:
		return oneOf(t, `true`, `false`, `null`)
	case schema.TypeMap:
		return oneOf(t, `{ k = "x" }`, `{ k = "y" }`, `null`)
	}
	return oneOf(t, `["x"]`, `["x", "y"]`, `null`)
}

// echoing stores what it is given, and zeros for the rest, as most Read functions do.
func echoing(all attributes) *schema.Provider {
	store := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("x")
		for name, s := range all {
			v := d.Get(name)
			if s.Type == schema.TypeSet {
				v, _ = hashing.Elements(d, name) // it is a set
			}
			if err := d.Set(name, v); err != nil {
				return diag.FromErr(err)
			}
		}
		return nil
	}
	thing := &schema.Resource{Schema: all, CreateContext: store, ReadContext: store, UpdateContext: store, DeleteContext: schema.NoopContext}
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_thing": thing}}
}

// comparing checks that a known configuration gets the bare SDK's bytes.
type comparing struct {
	tfprotov5.ProviderServer
	bare    tfprotov5.ProviderServer
	differs *bool
}

func (c comparing) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	resp, err := c.ProviderServer.PlanResourceChange(ctx, req)
	// The test's own values are ASCII, so these bytes start an unknown.
	if err != nil || slices.Contains(req.Config.MsgPack, 0xd4) || slices.Contains(req.Config.MsgPack, 0xc7) {
		return resp, err
	}
	own, err := c.bare.PlanResourceChange(ctx, req)
	if err == nil && own.PlannedState != nil && !bytes.Equal(own.PlannedState.MsgPack, resp.PlannedState.MsgPack) {
		*c.differs = true
	}
	return resp, err
}

// cycle applies two configurations. It returns the second's action, or "" if that failed.
func cycle(ctx context.Context, server func() tfprotov5.ProviderServer, bodies ...string) (action diffcheck.Action, why string) {
	var steps []plantest.Step
	for _, body := range bodies {
		steps = append(steps, plantest.Step{Config: "resource \"acme_thing\" \"x\" {\n" + body + "}", ExpectNonEmptyPlan: true})
	}
	steps[len(steps)-1].After = func(o plantest.Outcome) error {
		action = diffcheck.NoOp
		if planned, changes := o.Planned["acme_thing.x"]; changes {
			action = planned
		}
		return nil
	}
	report, err := plantest.Run(ctx, plantest.Proto5(func() (tfprotov5.ProviderServer, error) { return server(), nil }, plantest.Replans(0)), steps...)
	return action, fmt.Sprint(err, report.Err())
}

func TestServerOnRandomSchemas(t *testing.T) {
	var broken, mended int
	rapid.Check(t, func(r *rapid.T) {
		all := drawAttributes(r, 2)
		p := echoing(all)
		before, after := drawBodies(r, all)
		var differs bool
		guarded := func() tfprotov5.ProviderServer { return comparing{sdkguard.Server(p)(), p.GRPCProvider(), &differs} }

		bare, _ := cycle(t.Context(), p.GRPCProvider, before, after)
		got, why := cycle(t.Context(), guarded, before, after)
		switch {
		case differs:
			r.Fatalf("a known configuration was planned otherwise:\n%s\n%s", before, after)
		case bare != "" && bare != diffcheck.NoOp && got == "":
			r.Fatalf("a cycle that passed fails:\n%s\n%s\n%s", before, after, why)
		case bare == diffcheck.NoOp && got == "":
			r.Fatalf("a cycle that did nothing fails:\n%s\n%s\n%s", before, after, why)
		case got == diffcheck.DeleteThenCreate && bare != "" && bare != got:
			r.Fatalf("a replacement is added:\n%s\n%s", before, after)
		case bare == "":
			broken++
			if got != "" {
				mended++
			}
		}
	})
	t.Logf("%d of the %d cycles that fail under the bare SDK pass", mended, broken)
	if broken > 3 && mended == 0 {
		t.Error("no cycle was mended")
	}
}
