package fwid_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/idnorm/fwid"
)

// shouting is a resource whose API answers in upper case. Its computed
// attribute does not use UseStateForUnknown.
type shouting struct {
	v            schema.Attribute
	noModifyPlan bool
}

func (shouting) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "t_r"
}

func (r shouting) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"v": r.v, "other": schema.BoolAttribute{Optional: true}, "etag": schema.StringAttribute{Computed: true}}
}

func (r shouting) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !r.noModifyPlan {
		fwid.ModifyPlan(ctx, req, resp)
	}
}

func upper(v tftypes.Value) tftypes.Value {
	v, _ = tftypes.Transform(v, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		s := "etag"
		if v.Type().Is(tftypes.String) && (!v.IsKnown() || !v.IsNull() && v.As(&s) == nil) {
			v = tftypes.NewValue(tftypes.String, strings.ToUpper(s))
		}
		return v, nil
	})
	return v
}

func (shouting) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = upper(req.Plan.Raw)
}

func (shouting) Read(_ context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	resp.State.Raw = upper(req.State.Raw)
}

func (shouting) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = upper(req.Plan.Raw)
}

func (shouting) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

type host struct{ r shouting }

func (host) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "t"
}
func (host) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (host) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (host) DataSources(context.Context) []func() datasource.DataSource                        { return nil }
func (h host) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return h.r }}
}

// play gives v the values in turn. It returns the last action and v after it, or
// why the run failed.
func play(t *testing.T, r shouting, values ...string) (got string) {
	var steps []plantest.Step
	for _, v := range values {
		steps = append(steps, plantest.Step{Config: "resource \"t_r\" \"x\" {\nv = " + v + "\n}", After: func(o plantest.Outcome) error {
			action, ok := o.Planned["t_r.x"]
			if !ok {
				action = diffcheck.NoOp
			}
			v, err := ctyjson.SimpleJSONValue{Value: o.State["t_r.x"].GetAttr("v")}.MarshalJSON()
			got = fmt.Sprintf("%s %s", action, v)
			return err
		}})
	}
	report, err := plantest.Run(t.Context(), plantest.Proto6(providerserver.NewProtocol6WithError(host{r})), steps...)
	if err = errors.Join(err, report.Err()); err != nil {
		return err.Error()
	}
	return got
}

func TestPlans(t *testing.T) {
	link, err := idnorm.NewTemplate("/{version}/{name}", idnorm.Caseless(), idnorm.Compare("version", func(_, _ string) bool { return true }))
	if err != nil {
		t.Fatal(err)
	}
	text := func(t fwid.Type, modifiers ...planmodifier.String) schema.Attribute {
		return schema.StringAttribute{Optional: true, CustomType: t, PlanModifiers: modifiers}
	}
	list := func(t fwid.Type, modifiers ...planmodifier.List) schema.Attribute {
		return schema.ListAttribute{Optional: true, ElementType: t, PlanModifiers: modifiers}
	}
	set := func(t fwid.Type, modifiers ...planmodifier.Set) schema.Attribute {
		return schema.SetAttribute{Optional: true, ElementType: t, PlanModifiers: modifiers}
	}
	var (
		id, linked = fwid.Type{}, fwid.Type{Template: link}
		keep, all  = fwid.KeepSpelling(), fwid.KeepSpellings()
		fixed      = text(id, keep, stringplanmodifier.RequiresReplace())
		fixedList  = list(id, all, listplanmodifier.RequiresReplace())
		fixedSet   = set(id, all, setplanmodifier.RequiresReplace())
		object     = schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{"id": text(linked, keep)}}
	)
	for _, c := range []struct {
		v                   schema.Attribute
		before, after, want string
	}{
		{fixed, `"my-rg"`, `"My-RG"`, `NoOp "my-rg"`},
		{fixed, `"my-rg"`, "\"My-RG\"\nother = true", `Update "my-rg"`},
		{fixed, `"my-rg"`, `"other"`, `DeleteThenCreate "other"`},
		{fixed, `"my-rg"`, `null`, `DeleteThenCreate null`},
		{fixed, `"my-rg"`, `unknown("My-RG")`, `DeleteThenCreate "My-RG"`},
		{text(id, keep), `"my-rg"`, `unknown("My-RG")`, `Update "my-rg"`},
		{text(linked, keep), `"/v1/a"`, `"/beta/A"`, `NoOp "/v1/a"`},
		{fixedList, `["a", "b"]`, `["A", "B"]`, `NoOp ["a","b"]`},
		{fixedList, `["a", "b"]`, `["b", "a"]`, `DeleteThenCreate ["b","a"]`},
		{fixedList, `[]`, `null`, `DeleteThenCreate null`},
		{list(linked, all), `["/v1/a"]`, `["/beta/A"]`, `NoOp ["/v1/a"]`},
		{fixedSet, `["a", "B", "c"]`, `["C", "b", "a"]`, `NoOp ["B","a","c"]`},
		{fixedSet, `["a", "b"]`, `["A", unknown("b")]`, `DeleteThenCreate ["A","b"]`},
		{set(id, all), `["a", "b"]`, `["A", "c"]`, `Update ["A","c"]`},
		{set(id, all), `["a", "b"]`, `["a", unknown("B")]`, `Update ["B","a"]`},
		{set(id, all), `["a", "b"]`, `["A", unknown("b")]`, `Update ["A","b"]`},
		{set(id, all), `["a"]`, `["A"]`, `NoOp ["a"]`},
		{set(linked, all, setplanmodifier.RequiresReplace()), `["/v1/a", "/v2/b"]`, `["/v2/A", "/v1/b"]`, `NoOp ["/v1/a","/v2/b"]`},
		{schema.SingleNestedAttribute{Optional: true, Attributes: object.Attributes}, `{ id = "/v1/a" }`, `{ id = "/v2/A" }`, `NoOp {"id":"/v1/a"}`},
		{schema.ListNestedAttribute{Optional: true, NestedObject: object}, `[{ id = "/v1/a" }]`, `[{ id = "/v2/A" }, { id = "/v1/b" }]`, `Update [{"id":"/v1/a"},{"id":"/v1/b"}]`},
		{schema.MapNestedAttribute{Optional: true, NestedObject: object}, `{ k = { id = "/v1/a" } }`, `{ k = { id = "/v2/A" } }`, `NoOp {"k":{"id":"/v1/a"}}`},
		{schema.SetNestedAttribute{Optional: true, NestedObject: object}, `[{ id = "/v1/a" }]`, `[{ id = "/v1/A" }]`, `NoOp [{"id":"/v1/a"}]`},
		// The documented limits.
		{schema.SetNestedAttribute{Optional: true, NestedObject: object}, `[{ id = "/v1/a" }, { id = "/v1/b" }]`, `[{ id = "/v1/a" }, { id = "/v1/B" }]`, `Update [{"id":"/v1/B"},{"id":"/v1/a"}]`},
		// What each part is for.
		{schema.StringAttribute{Optional: true}, `"a"`, `"a"`, `t_r.x: apply_result: .v: was cty.StringVal("a"), but now cty.StringVal("A")`},
		{text(id, stringplanmodifier.RequiresReplace()), `"a"`, `"A"`, `DeleteThenCreate "A"`},
		{list(id, listplanmodifier.RequiresReplace()), `["a"]`, `["A"]`, `DeleteThenCreate ["A"]`},
	} {
		if got := play(t, shouting{v: c.v}, c.before, c.after); got != c.want {
			t.Errorf("%T from %s to %s:\n got %s\nwant %s", c.v, c.before, c.after, got, c.want)
		}
	}
	if got := play(t, shouting{v: fixed, noModifyPlan: true}, `"a"`, `"A"`); !strings.Contains(got, "perpetual_diff: .etag") {
		t.Errorf("without ModifyPlan: got %s, want a perpetual diff", got)
	}
}

func TestValues(t *testing.T) {
	a, unknown := fwid.NewValue("a"), fwid.Value{StringValue: types.StringUnknown()}
	for _, c := range []struct {
		v, o            fwid.Value
		equal, semantic bool
	}{
		{a, a, true, true}, {a, fwid.NewValue("A"), false, true}, {a, fwid.NewValue("b"), false, false},
		{fwid.NewValue(""), fwid.Value{}, false, false}, {fwid.NewValue(""), unknown, false, false}, {unknown, unknown, true, false},
	} {
		if semantic, diags := c.v.StringSemanticEquals(t.Context(), c.o); c.v.Equal(c.o) != c.equal || semantic != c.semantic || diags.HasError() {
			t.Errorf("%s and %s: want equal = %t, semantically = %t", c.v, c.o, c.equal, c.semantic)
		}
	}
	if semantic, _ := a.StringSemanticEquals(t.Context(), nil); semantic || a.Equal(nil) || a.Equal(types.StringValue("a")) {
		t.Error("a Value equals nil or a plain string")
	}
	if _, diags := types.ListValue(fwid.Type{Template: &idnorm.Template{}}, []attr.Value{a}); diags.HasError() {
		t.Errorf("NewValue does not fit a type with a template: %v", diags)
	}
	if _, err := (fwid.Type{}).ValueFromTerraform(t.Context(), tftypes.NewValue(tftypes.Bool, true)); !strings.HasPrefix(fmt.Sprint(err), "fwid: expected a string") {
		t.Errorf("a bool: %v", err)
	}
}

func TestZeroRequestsChangeNothing(t *testing.T) {
	var (
		text planmodifier.StringResponse
		list planmodifier.ListResponse
		set  planmodifier.SetResponse
		plan resource.ModifyPlanResponse
	)
	fwid.KeepSpelling().PlanModifyString(t.Context(), planmodifier.StringRequest{}, &text)
	fwid.KeepSpellings().PlanModifyList(t.Context(), planmodifier.ListRequest{}, &list)
	fwid.KeepSpellings().PlanModifySet(t.Context(), planmodifier.SetRequest{}, &set)
	fwid.ModifyPlan(t.Context(), resource.ModifyPlanRequest{}, &plan)
	fwid.ModifyPlan(t.Context(), resource.ModifyPlanRequest{}, nil)
	if !text.PlanValue.IsNull() || !list.PlanValue.IsNull() || !set.PlanValue.IsNull() || plan.Plan.Raw.Type() != nil {
		t.Errorf("planned %v, %v, %v, %v", text, list, set, plan)
	}
}
