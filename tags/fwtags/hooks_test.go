package fwtags_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/fwtags"
)

// These tests call the hooks directly. Package tags has those that go through the protocol.

type (
	kv    = map[string]string
	raw   = map[string]any
	attrs = map[string]schema.Attribute
)

var (
	withDefault = tags.Policy{}.With(tags.Defaults(kv{"d": "1"}))
	unknown     = tftypes.UnknownValue
	stringMap   = tftypes.Map{ElementType: tftypes.String}
	tagged      = schema.Schema{Attributes: attrs{
		"tags": fwtags.Attribute(), "tags_all": fwtags.AllAttribute(),
		"etag": schema.StringAttribute{Computed: true},
		"id":   schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
	}}
)

// value builds v as a ty, with nulls for the attributes that it leaves out.
func value(ty tftypes.Type, v any) tftypes.Value {
	given, ok := v.(raw)
	if !ok || given == nil {
		if ok {
			v = nil
		}
		return tftypes.NewValue(ty, v)
	}
	members := map[string]tftypes.Value{}
	if object, ok := ty.(tftypes.Object); ok {
		for name, t := range object.AttributeTypes {
			members[name] = value(t, given[name])
		}
	} else {
		for k, e := range given {
			members[k] = value(tftypes.String, e)
		}
	}
	return tftypes.NewValue(ty, members)
}

func stateOf(s schema.Schema, v raw) tfsdk.State {
	return tfsdk.State{Schema: s, Raw: value(s.Type().TerraformType(context.Background()), v)}
}

func modifyPlan(s schema.Schema, p tags.Policy, prior, proposed raw) *resource.ModifyPlanResponse {
	req := resource.ModifyPlanRequest{
		Config: tfsdk.Config(stateOf(s, raw{"tags": proposed["tags"]})), State: stateOf(s, prior), Plan: tfsdk.Plan(stateOf(s, proposed)),
	}
	resp := &resource.ModifyPlanResponse{Plan: req.Plan}
	fwtags.ModifyPlan(context.Background(), p, req, resp)
	return resp
}

func holds(t *testing.T, name string, diags diag.Diagnostics, got tftypes.Value, want raw) {
	t.Helper()
	if wanted := stateOf(tagged, want).Raw; len(diags) > 0 || !got.Equal(wanted) {
		t.Errorf("%s: got %v, %v\nwant %v", name, got, diags, wanted)
	}
}

func fails(t *testing.T, diags diag.Diagnostics, want string) {
	t.Helper()
	if len(diags) != 1 || !diags.HasError() || diags[0].Detail() != want {
		t.Errorf("got %v\nwant %s", diags, want)
	}
}

func TestConfigure(t *testing.T) {
	object := func(attrs map[string]tftypes.Type) tftypes.Type { return tftypes.Object{AttributeTypes: attrs} }
	ownBlock := object(map[string]tftypes.Type{"tags": stringMap, "on": tftypes.Bool, "n": tftypes.Number})
	d1 := raw{"d": "1"}
	for name, c := range map[string]struct {
		ty        tftypes.Type
		v         any
		opt       tags.Option
		want, err string
	}{
		"own block":     {ty: ownBlock, v: raw{"tags": d1, "on": true, "n": 1}, want: "map[d:1] true <nil>"},
		"unknown block": {ty: ownBlock, v: unknown, want: "map[] false <nil>"},
		"own attribute": {ty: stringMap, v: d1, opt: tags.DefaultsAttribute("default_tags"), want: "map[d:1] true <nil>"},
		"unnamed":       {ty: stringMap, err: `provider block "default_tags": expected a block, found a map: name an attribute that holds defaults with tags.DefaultsAttribute`},
		"not tags":      {ty: tftypes.Bool, v: true, opt: tags.DefaultsAttribute("default_tags"), err: `provider attribute "default_tags", named by tags.DefaultsAttribute: expected a map of strings, found bool`},
		"no blocks":     {ty: ownBlock, opt: tags.Named("labels"), err: `the provider's schema has no "default_labels" block: add fwtags.DefaultsBlock() under that name, and fwtags.IgnoreBlock() as "ignore_labels", with the options given to Configure`},
	} {
		config := tfsdk.Config{Raw: value(object(map[string]tftypes.Type{"default_tags": c.ty}), raw{"default_tags": c.v})}
		p, diags := fwtags.Configure(t.Context(), config, c.opt)
		all, known, err := p.Plan(nil, nil)
		if got := fmt.Sprint(all, known, err); c.err != "" {
			fails(t, diags, c.err)
		} else if len(diags) > 0 || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, diags, c.want)
		}
	}
}

func TestModifyPlan(t *testing.T) {
	stored := func(d any, etag any) raw { return raw{"id": "1", "etag": etag, "tags_all": raw{"d": d}} }
	create := func(own, all any) raw { return raw{"tags": own, "tags_all": all} }
	for name, c := range map[string][3]raw{
		"create":                 {nil, create(raw{"a": ""}, unknown), create(raw{"a": ""}, raw{"a": "", "d": "1"})},
		"unknown over a default": {nil, create(raw{"d": unknown}, unknown), create(raw{"d": unknown}, raw{"d": unknown})},
		"unknown may vanish":     {nil, create(raw{"a": unknown}, unknown), create(raw{"a": unknown}, unknown)},
		"no change":              {stored("1", "e"), stored("1", "e"), stored("1", "e")},
		"only a default changes": {stored("0", "e"), stored("0", "e"), stored("1", unknown)},
		"delete":                 {stored("0", "e"), nil, nil},
	} {
		resp := modifyPlan(tagged, withDefault, c[0], c[1])
		holds(t, name, resp.Diagnostics, resp.Plan.Raw, c[2])
	}
}

func TestSet(t *testing.T) {
	d1 := raw{"d": "1"}
	for name, c := range map[string]struct {
		prior  raw
		remote kv
		want   raw
	}{
		"null stays null":   {raw{"tags_all": d1}, kv{"d": "1"}, raw{"tags_all": d1}},
		"empty stays empty": {raw{"tags": raw{}, "tags_all": d1}, kv{"d": "1"}, raw{"tags": raw{}, "tags_all": d1}},
		"a null tag stays":  {raw{"tags": raw{"n": nil, "x": "0"}, "tags_all": d1}, kv{"x": "1"}, raw{"tags": raw{"n": nil, "x": "1"}, "tags_all": raw{"x": "1"}}},
		"import":            {raw{}, kv{"d": "1", "x": "1"}, raw{"tags": raw{"x": "1"}, "tags_all": raw{"d": "1", "x": "1"}}},
		"nil remote":        {raw{"tags_all": d1}, nil, raw{"tags_all": raw{}}},
	} {
		next := stateOf(tagged, raw{"tags": raw{"flattened": "first"}})
		diags := fwtags.Set(t.Context(), withDefault, stateOf(tagged, c.prior), &next, c.remote)
		holds(t, name, diags, next.Raw, c.want)
	}
	gone := stateOf(tagged, nil)
	diags := fwtags.Set(t.Context(), withDefault, stateOf(tagged, raw{}), &gone, kv{"x": "1"})
	holds(t, "removed", diags, gone.Raw, nil)
}

func TestKeepPlanned(t *testing.T) {
	next := stateOf(tagged, raw{"id": "1", "tags": raw{"d": "1"}})
	diags := fwtags.KeepPlanned(t.Context(), withDefault, tfsdk.Plan(stateOf(tagged, raw{"id": unknown, "tags_all": raw{"d": "1"}})), &next)
	holds(t, "state", diags, next.Raw, raw{"id": "1", "tags_all": raw{"d": "1"}})
	fails(t, fwtags.KeepPlanned(t.Context(), withDefault, tfsdk.Plan(stateOf(tagged, raw{"tags_all": unknown})), &next),
		"the plan has no value for tags_all: call fwtags.ModifyPlan from the resource's ModifyPlan")
}

func TestWrongSchemas(t *testing.T) {
	own, all := fwtags.Attribute(), fwtags.AllAttribute()
	for want, a := range map[string]attrs{
		`the resource's schema has no attribute "tags": add fwtags.Attribute() under that name`:        {"tags_all": all},
		`the resource's schema has no attribute "tags_all": add fwtags.AllAttribute() under that name`: {"tags": own},
		`attribute "tags" is a map of bool: use fwtags.Attribute(), or the methods of tags.Policy for tags of another shape`: {
			"tags": schema.MapAttribute{ElementType: types.BoolType, Optional: true}, "tags_all": all},
		`attribute "tags_all" is a set of string: give tags.StringSet() to both the policy and fwtags.AllAttribute(), or to neither`: {
			"tags": own, "tags_all": fwtags.AllAttribute(tags.StringSet())},
	} {
		s := schema.Schema{Attributes: a}
		state := stateOf(s, raw{})
		fails(t, modifyPlan(s, withDefault, nil, raw{}).Diagnostics, want)
		_, diags := fwtags.Changes(t.Context(), withDefault, tfsdk.Plan(state), nil)
		fails(t, diags, want)
		fails(t, fwtags.Set(t.Context(), withDefault, state, &state, nil), want)
	}
	fails(t, modifyPlan(schema.Schema{Attributes: attrs{"tags": own, "tags_all": own}}, withDefault, nil, raw{}).Diagnostics,
		`attribute "tags_all" must be Computed, as fwtags.AllAttribute() is`)
}

func TestZeroArguments(t *testing.T) {
	const want = "the request holds no object: pass its Config, Plan or State as the framework gave it"
	ctx, p := t.Context(), tags.Policy{}
	_, diags := fwtags.Configure(ctx, tfsdk.Config{})
	fails(t, diags, want)
	_, diags = fwtags.Changes(ctx, p, tfsdk.Plan{}, &tfsdk.State{})
	fails(t, diags, want)
	fails(t, fwtags.Set(ctx, p, tfsdk.State{}, &tfsdk.State{}, nil), want)
	fails(t, fwtags.KeepPlanned(ctx, p, tfsdk.Plan{}, nil), "fwtags needs the response's state, &resp.State, and got nil.")

	// A unit test's response starts without the plan that the framework puts there.
	var resp resource.ModifyPlanResponse
	fwtags.ModifyPlan(ctx, p, resource.ModifyPlanRequest{Plan: tfsdk.Plan(stateOf(tagged, raw{"tags_all": unknown}))}, &resp)
	holds(t, "plan", resp.Diagnostics, resp.Plan.Raw, raw{"tags_all": raw{}})
}

func TestConcurrentPlans(t *testing.T) {
	var wg sync.WaitGroup
	for i := range 10 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			own := raw{"d": fmt.Sprint(i)}
			resp := modifyPlan(tagged, withDefault, nil, raw{"tags": own, "tags_all": unknown})
			holds(t, "plan", resp.Diagnostics, resp.Plan.Raw, raw{"tags": own, "tags_all": own})
		}()
	}
	wg.Wait()
}

func TestConfiguredPolicyIsNotFitted(t *testing.T) {
	config := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"own": stringMap}}
	p, diags := fwtags.Configure(t.Context(), tfsdk.Config{Raw: value(config, raw{})}, tags.DefaultsAttribute("own"))
	if diags.HasError() {
		t.Fatal(diags)
	}
	labelled := schema.Schema{Attributes: attrs{"labels": fwtags.Attribute(), "labels_all": fwtags.AllAttribute()}}
	fails(t, modifyPlan(labelled, p, nil, raw{}).Diagnostics, `the resource's schema has no attribute "tags": add fwtags.Attribute() under that name`)
}
