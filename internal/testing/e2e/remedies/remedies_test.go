// Package remedies_test follows the first remedy of each cause, on a provider with that fault.
package remedies_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// remote is an API with one text, v, and a version that each write raises.
type remote struct {
	// holds is what the API has, and answer how it shows that. An empty text is an unset one.
	holds   string
	answer  func(string) *string
	version int
}

// A resource is written the faulty way, but for what its remedy changes.
type written struct {
	v, stamp    schema.StringAttribute
	sends       func(v string) bool
	plans       func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)
	leavesStamp bool
	isWrapped   bool
}

func (r *remote) serve(w written) plantest.Provider {
	flatten := func(ctx context.Context, state *tfsdk.State) {
		shown := &r.holds
		if r.answer != nil {
			shown = r.answer(r.holds)
		} else if r.holds == "" {
			shown = nil
		}
		state.SetAttribute(ctx, path.Root("v"), shown)
		state.SetAttribute(ctx, path.Root("stamp"), time.Unix(int64(r.version), 0).UTC().Format(time.RFC3339))
	}
	write := func(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State) {
		var v types.String
		plan.GetAttribute(ctx, path.Root("v"), &v)
		if w.sends == nil || w.sends(v.ValueString()) {
			r.holds = v.ValueString()
		}
		r.version++
		flatten(ctx, state)
		if w.leavesStamp {
			state.SetAttribute(ctx, path.Root("stamp"), types.StringUnknown())
		}
	}
	w.v.Optional, w.stamp.Computed = true, true
	thing := story.Thing{
		Attributes: map[string]schema.Attribute{"v": w.v, "stamp": w.stamp},
		OnPlan:     w.plans,
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			write(ctx, req.Plan, &resp.State)
		},
		OnUpdate: func(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
			write(ctx, req.Plan, &resp.State)
		},
		OnRead: func(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
			flatten(ctx, &resp.State)
		},
	}
	constructors := []func() resource.Resource{func() resource.Resource { return thing }}
	if w.isWrapped {
		constructors = fwguard.Reconcile(constructors)
	}
	return story.FrameworkOf(constructors...).InProcess()
}

func ruled(r fwguard.Rule) written {
	return written{isWrapped: true, v: schema.StringAttribute{PlanModifiers: []planmodifier.String{r}}}
}

func as(f func(string) string) func(string) *string {
	return func(v string) *string {
		shown := f(v)
		return &shown
	}
}

// defaulting plans "north" wherever isUnset holds.
func defaulting(isComputed bool, isUnset func(types.String) bool) written {
	return written{v: schema.StringAttribute{Computed: isComputed}, plans: func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		var v types.String
		req.Config.GetAttribute(ctx, path.Root("v"), &v)
		if isUnset(v) {
			resp.Plan.SetAttribute(ctx, path.Root("v"), "north")
		}
	}}
}

func steps(resourceType string, bodies ...string) (all []plantest.Step) {
	for _, body := range bodies {
		all = append(all, plantest.Step{Config: fmt.Sprintf("resource %q \"x\" {\n%s\n}", resourceType, strings.ReplaceAll(body, "; ", "\n"))})
	}
	return all
}

// wantCause wants a run to fail with this cause, and its first remedy to have these words.
func wantCause(t *testing.T, p plantest.Provider, all []plantest.Step, cause diffcheck.Cause, words string) {
	t.Helper()
	report, err := plantest.Run(t.Context(), p, all...)
	i := slices.IndexFunc(report.Findings, func(f plantest.Finding) bool { return f.Cause == cause && !f.Tolerated })
	if i < 0 {
		t.Fatalf("no %s: %v\n%s", cause, err, report)
	}
	if first, _, _ := strings.Cut(report.Findings[i].Advice().Remedy, ". "); !strings.Contains(first, words) {
		t.Errorf("the first remedy is not %q, but: %s", words, first)
	}
}

func TestRemediesOnTheFramework(t *testing.T) {
	isSet := func(v string) bool { return v != "" }
	masked := ruled(fwguard.NotReturned("***"))
	masked.v.Sensitive = true
	keepsStamp := written{stamp: schema.StringAttribute{PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}}
	for cause, c := range map[diffcheck.Cause]struct {
		answer        func(string) *string
		faulty, fixed written
		bodies        []string
		words, holds  string
	}{
		diffcheck.CauseWriteLost:    {nil, written{sends: isSet}, written{}, []string{`v = "5"`, ``}, "Send the value", ""},
		diffcheck.CauseValueDropped: {nil, written{sends: func(string) bool { return false }}, written{}, []string{`v = "a"`}, "send it", "a"},
		diffcheck.CauseNullVsEmpty:  {as(strings.Clone), written{}, written{isWrapped: true}, []string{``}, "fwguard.Reconcile", ""},
		diffcheck.CauseLetterCase:   {as(strings.ToUpper), written{}, ruled(fwguard.Equivalent(idnorm.Equal)), []string{`v = "a"`}, "idnorm.Equal", "a"},
		diffcheck.CauseEquivalentText: {
			as(func(v string) string { return v + "\n" }), written{}, ruled(fwguard.Equivalent(fwguard.SameTrimmed)), []string{`v = "a"`}, "SameTrimmed", "a",
		},
		diffcheck.CauseJSONMemberAdded: {
			as(func(v string) string { return `{"b":2,` + v[1:] }), written{}, ruled(fwguard.Equivalent(fwguard.ContainsJSON)), []string{`v = jsonencode({ a = 1 })`}, "ContainsJSON", `{"a":1}`,
		},
		diffcheck.CauseDefaultFilled: {
			as(func(v string) string { return cmp.Or(v, "d") }), written{}, ruled(fwguard.ServerDefault(types.StringValue("d"))), []string{``, `v = "a"`, ``}, "ServerDefault", "",
		},
		diffcheck.CauseSensitiveHidden: {
			as(func(string) string { return "***" }), written{v: schema.StringAttribute{Sensitive: true}}, masked, []string{`v = "hunter2"`}, "NotReturned", "hunter2",
		},
		diffcheck.CauseStaleComputed: {nil, keepsStamp, written{}, []string{`v = "a"`, `v = "b"`}, "Take UseStateForUnknown off", "b"},
		diffcheck.CauseUnknownLeft:   {nil, written{leavesStamp: true}, written{}, []string{`v = "a"`}, "Set every computed attribute", "a"},
		diffcheck.CauseNotComputed:   {nil, defaulting(false, types.String.IsNull), defaulting(true, types.String.IsNull), []string{``}, "Make the attribute Computed", "north"},
		diffcheck.CauseUnknownOverwritten: {
			nil, defaulting(true, func(v types.String) bool { return v.ValueString() == "" }), defaulting(true, types.String.IsNull), []string{`v = unknown("a")`}, "return early", "a",
		},
	} {
		t.Run(string(cause), func(t *testing.T) {
			all := steps("acme_thing", c.bodies...)
			wantCause(t, (&remote{answer: c.answer}).serve(c.faulty), all, cause, c.words)
			api := &remote{answer: c.answer}
			plantest.Test(t, api.serve(c.fixed), all...)
			if api.holds != c.holds {
				t.Errorf("the API holds %q, want %q", api.holds, c.holds)
			}
		})
	}
}

// The example provider has the other causes, each as a naive resource and with its remedy.
func TestRemediesOfTheExampleProvider(t *testing.T) {
	for cause, c := range map[diffcheck.Cause]struct {
		name, words string
		bodies      []string
		// holds is part of the object in the cloud, as JSON.
		holds string
	}{
		diffcheck.CauseObjectAbsent:       {"naive_stream", "sdkguard.ReadBack", []string{`name = "a"; note = "n"`}, `"note":"n"`},
		diffcheck.CauseUnknownTags:        {"naive_bucket", "sdktags.Attach", []string{`name = "a"; tags = { k = unknown("v") }`}, `"k":"v"`},
		diffcheck.CauseReplacementChanged: {"naive_instance", "sdkguard.ForceNewIf", []string{`name = "a"; type = "t3.small"`, `name = "a"; type = unknown("m5.large")`}, "m5.large"},
		diffcheck.CauseKnownBecameUnknown: {"naive_scaling_group", "sdkguard.DependsOn", []string{`name = "a"; availability_zones = ["zone-a"]; subnets = [unknown("subnet-a")]`}, "subnet-a"},
		diffcheck.CauseOrderChanged:       {"fw_naive_webhook", "fwguard.Unordered", []string{`name = "a"; events = ["push", "ping"]`}, `["ping","push"]`},
	} {
		t.Run(string(cause), func(t *testing.T) {
			serve := func(c *cloud.Cloud) plantest.Provider {
				return plantest.Proto5(provider.Provider{Cloud: c}.Server, plantest.ProviderConfig("provider \"example\" {\ndefault_tags {\ntags = { a = 1 }\n}\n}"))
			}
			wantCause(t, serve(&cloud.Cloud{}), steps("example_"+c.name, c.bodies...), cause, c.words)
			api := &cloud.Cloud{}
			plantest.Test(t, serve(api), steps("example_"+strings.Replace(c.name, "naive_", "", 1), c.bodies...)...)
			object, err := api.Get("a")
			if encoded, _ := json.Marshal(object); err != nil || !strings.Contains(string(encoded), c.holds) {
				t.Errorf("the cloud holds %s: %v", encoded, err)
			}
		})
	}
}

func TestAdviceNamesOnlyTheSDKThatCanGiveTheError(t *testing.T) {
	absent := diffcheck.Finding{Check: diffcheck.CheckApplyResult, Cause: diffcheck.CauseObjectAbsent}
	rootAbsent := absent
	rootAbsent.Message = "Root object was present, but now absent"
	for f, never := range map[diffcheck.Finding]string{
		absent:     "sdk",
		rootAbsent: "fwguard",
		{Check: diffcheck.CheckApplyResult, Cause: diffcheck.CauseNullVsEmpty}:                     "sdk",
		{Check: diffcheck.CheckApplyResult, Cause: diffcheck.CauseLetterCase, Tolerated: true}:     "fw",
		{Check: diffcheck.CheckApplyResult, Cause: diffcheck.CauseWriteLost}:                       "guard",
		{Check: diffcheck.CheckApplyResult}:                                                        "as unknown",
		{Check: diffcheck.CheckFinalPlan, Cause: diffcheck.CauseNullVsEmpty, SDK: diffcheck.SDKv2}: "tolerates",
		{Check: diffcheck.CheckFinalPlan, Fault: diffcheck.FaultSDK, SDK: diffcheck.SDKv1}:         "sdkguard",
	} {
		if a := f.Advice(); strings.Contains(a.Remedy, never) || a.Remedy == "" || a.Manual == "" {
			t.Errorf("%+v: %+v", f, a)
		}
	}
}
