package fwguard_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/idnorm/fwid"
	"github.com/tfsteady/tfsteady/internal/testing/story"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/fwtags"
)

// counting stores the number of the write in each string that was planned as unknown.
// So the state shows which attributes kept their value.
func counting(members attributes) story.Thing {
	writes := 0
	stamp := func(planned tftypes.Value) tftypes.Value {
		writes++
		// The function below cannot fail.
		stamped, _ := tftypes.Transform(planned, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
			if !v.IsKnown() {
				return tftypes.NewValue(tftypes.String, fmt.Sprint(writes)), nil
			}
			return v, nil
		})
		return stamped
	}
	return story.Thing{
		Attributes: members,
		OnCreate: func(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			resp.State.Raw = stamp(req.Plan.Raw)
		},
		OnUpdate: func(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
			resp.State.Raw = stamp(req.Plan.Raw)
		},
	}
}

func dependsOn(names ...string) fwguard.Rule {
	var inputs []path.Expression
	for _, name := range names {
		inputs = append(inputs, path.MatchRoot(name))
	}
	return fwguard.DependsOn(inputs...)
}

func TestDependsOn(t *testing.T) {
	sibling := fwguard.DependsOn(path.MatchRelative().AtParent().AtName("name"))
	element := attributes{"name": text(), "note": text(), "own": computed(sibling), "outer": computed(dependsOn("size"))}
	pinned := func(rules ...planmodifier.String) schema.Attribute {
		return schema.StringAttribute{Computed: true, PlanModifiers: append(rules, stringplanmodifier.UseStateForUnknown())}
	}
	resizes := func(host schema.Attribute, second story.Step) story.Story {
		thing := counting(attributes{"size": text(), "host": host})
		thing.OnUpdate = func(ctx context.Context, _ resource.UpdateRequest, resp *resource.UpdateResponse) {
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("host"), "moved")...)
		}
		return story.Story{Server: wrapped(thing), Steps: []story.Step{{Body: `size = "s"`}, second}}
	}
	grows := func(own schema.Attribute, second story.Step) story.Story {
		thing := counting(attributes{"v": listOf(attributes{"name": text(), "own": own})})
		thing.OnUpdate = func(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
			resp.State.Raw = req.Plan.Raw
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("v").AtListIndex(1).AtName("own"), "new")...)
		}
		second.Body = `v = [{ name = "a" }, { name = "b" }]`
		return story.Story{Server: wrapped(thing), Steps: []story.Step{{Body: `v = [{ name = "a" }]`}, second}}
	}
	each(t, map[string]func() story.Story{
		"naive": func() story.Story {
			return resizes(pinned(), story.Step{Body: `size = "m"`, Fails: inconsistent, Check: warns(".host: was planned to keep its value")})
		},
		"overrides UseStateForUnknown": func() story.Story { return resizes(pinned(dependsOn("size")), story.Step{Body: `size = "m"`}) },
		"UseStateForUnknown in a new element": func() story.Story {
			return grows(pinned(), story.Step{Fails: inconsistent, Check: warns(".v[1].own: is Computed, but was planned as null")})
		},
		"DependsOn in a new element": func() story.Story {
			return grows(computed(sibling), story.Step{Holds: `{"v": [{"name": "a", "own": "1"}, {"name": "b", "own": "new"}]}`})
		},
		"a chain": func() story.Story {
			thing := counting(attributes{"size": text(), "note": text(), "host": computed(dependsOn("size")), "dns": computed(dependsOn("host"))})
			return story.Story{Server: wrapped(thing), Steps: []story.Step{
				{Body: `size = "s"`},
				{Body: `size = "s"; note = "n"`, Holds: `{"host": "1", "dns": "1"}`},
				{Body: `size = unknown("s")`, Holds: `{"host": "1", "dns": "1"}`},
				{Body: `size = unknown("m")`, Holds: `{"host": "4", "dns": "4"}`},
			}}
		},
		"in a list": func() story.Story {
			return story.Story{Server: wrapped(counting(attributes{"size": text(), "v": listOf(element)})), Steps: []story.Step{
				{Body: `v = [{ name = "a" }, { name = "b" }, { name = "c" }]`},
				{Body: `v = [{ name = "a" }, { name = "b", note = "n" }, { name = "d" }]`, Holds: `{"v": [{"name": "a", "note": null, "own": "1", "outer": "1"},
					{"name": "b", "note": "n", "own": "1", "outer": "2"}, {"name": "d", "note": null, "own": "2", "outer": "2"}]}`},
			}}
		},
		"in a set": func() story.Story {
			return story.Story{Server: wrapped(counting(attributes{"size": text(), "v": setOf(element)})), Steps: []story.Step{
				{Body: `v = [{ name = "b" }]`},
				{Body: `v = [{ name = "a" }, { name = "b" }]`, Holds: `{"v": [{"name": "a", "note": null, "own": "2", "outer": "2"}, {"name": "b", "note": null, "own": "1", "outer": "1"}]}`},
				{Body: `size = "m"; v = [{ name = "b" }]`, Holds: `{"v": [{"name": "b", "note": null, "own": "1", "outer": "3"}]}`},
				{Body: `size = "m"; v = [{ name = "b" }, { name = unknown("c") }]`},
			}}
		},
	})
}

func TestTogetherWithTagsAndIDs(t *testing.T) {
	story.Everywhere(t, func() story.Story {
		policy := tags.Policy{}.With(tags.Defaults(map[string]string{"d": "1"}))
		thing := counting(attributes{
			"name": schema.StringAttribute{Required: true, CustomType: fwid.Type{}, PlanModifiers: []planmodifier.String{fwid.KeepSpelling()}},
			"tags": fwtags.Attribute(), "tags_all": fwtags.AllAttribute(),
			"arn": computed(dependsOn("name")), "digest": computed(dependsOn("tags_all")), "etag": computed(),
		})
		thing.OnPlan = func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
			fwid.ModifyPlan(ctx, req, resp)
			fwtags.ModifyPlan(ctx, policy, req, resp)
		}
		newDefault := func() { policy = policy.With(tags.Defaults(map[string]string{"d": "2"})) }
		return story.Story{Server: wrapped(thing), Steps: []story.Step{
			{Body: `name = "a"`},
			{Body: `name = "A"`, Plans: diffcheck.NoOp},
			{Body: `name = "a"`, Before: newDefault, Holds: `{"arn": "1", "digest": "2", "etag": "2", "tags_all": {"d": "2"}}`},
		}}
	})
}
