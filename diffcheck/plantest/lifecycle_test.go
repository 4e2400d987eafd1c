package plantest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

func TestOrderOfCalls(t *testing.T) {
	const createFirst = "; lifecycle { create_before_destroy = true }"
	pair := func(name, more string) string {
		return named("b", `name = "b"; parent = acme_thing.a.id`) + thing(`name = "`+name+`"`+more)
	}
	regions := "provider \"acme\" { region = \"@west\" }\nprovider \"acme\" {\nalias = \"e\"\nregion = \"@${acme_thing.a.id}\"\n}\n"
	for want, configs := range map[string][]string{
		"+a +b":          {pair("a", "")},
		"+a +b -a +c ~b": {pair("a", ""), pair("c", "")},
		"+a +b +c ~b -a": {pair("a", ""), pair("c", createFirst)},
		"+a +b -b -a":    {pair("a", ""), ""},
		"+a +b -a ~b":    {pair("a", ""), named("b", `name = "b"`)},
		"+a +b ~b -a":    {pair("a", createFirst), named("b", `name = "b"`)},
		"+b +a":          {thing(`name = "a"; depends_on = [acme_thing.b]`) + named("b", `name = "b"`)},
		"+a@west +b@a":   {regions + thing(`name = "a"`) + named("b", `name = "b"; provider = acme.e`)},
	} {
		var calls []string
		call := func(sign string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
			return func(_ context.Context, d *schema.ResourceData, region any) diag.Diagnostics {
				d.SetId(d.Get("name").(string))
				calls = append(calls, fmt.Sprint(sign, d.Id(), region))
				return nil
			}
		}
		r := sdkResource(fields{"name": text(forceNew), "parent": text()}, nil)
		r.CreateContext, r.UpdateContext, r.DeleteContext = call("+"), call("~"), call("-")
		plantest.Test(t, sdkProvider(resources{"acme_thing": r}, withRegion), steps(configs...)...)
		equal(t, strings.Join(calls, " "), want)
	}
}

func TestImportStateAndUpgrade(t *testing.T) {
	old := sdkResource(fields{"title": text()}, nil)
	current := sdkResource(fields{"name": text(forceNew)}, nil)
	current.SchemaVersion = 1
	current.StateUpgraders = []schema.StateUpgrader{{
		Type: old.CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			return map[string]any{"id": state["id"], "name": state["title"]}, nil
		},
	}}
	current.Importer = &schema.ResourceImporter{StateContext: func(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
		return []*schema.ResourceData{d}, d.Set("name", d.Id())
	}}
	v1, v2 := sdkProvider(resources{"acme_thing": old}), sdkProvider(resources{"acme_thing": current})
	for _, tc := range []struct {
		step plantest.Step
		want diffcheck.Action
	}{
		{plantest.Step{Config: thing(`name = "a"`)}, ""},
		{plantest.Step{Config: thing(`name = "b"`)}, diffcheck.DeleteThenCreate},
		{plantest.Step{Config: thing(`name = "b"`), State: map[string]plantest.State{"acme_thing.a": {JSON: `{"id":"x","title":"b"}`}}}, ""},
		{plantest.Step{Config: named("b", `name = "b"`), Import: map[string]string{"acme_thing.b": "b"}}, diffcheck.Delete},
	} {
		var got plantest.Outcome
		tc.step.Provider, tc.step.After = &v2, func(o plantest.Outcome) error { got = o; return nil }
		plantest.Test(t, v1, plantest.Step{Config: thing(`title = "a"`)}, tc.step)
		equal(t, []diffcheck.Action{got.Planned["acme_thing.a"], got.Planned["acme_thing.b"]}, []diffcheck.Action{tc.want, ""})
		equal(t, len(got.State), 1)
	}
}

// everyShape is a sound resource with each kind of attribute and block.
func everyShape() fwThing {
	inner := fwFields{
		"key": fw.StringAttribute{Required: true}, "size": fw.Int64Attribute{Optional: true}, "serial": fw.StringAttribute{Computed: true},
	}
	object := fw.NestedAttributeObject{Attributes: inner}
	return fwThing{schema: fw.Schema{
		Attributes: fwFields{
			"id":     fw.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
			"zone":   fw.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
			"tier":   fw.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("basic")},
			"secret": fw.StringAttribute{Optional: true, WriteOnly: true},
			"any":    fw.DynamicAttribute{Optional: true},
			"point":  fw.ObjectAttribute{Optional: true, AttributeTypes: map[string]attr.Type{"x": types.Float64Type, "on": types.ListType{ElemType: types.BoolType}}},
			"single": fw.SingleNestedAttribute{Optional: true, Attributes: inner},
			"list":   fw.ListNestedAttribute{Optional: true, NestedObject: object},
			"set":    fw.SetNestedAttribute{Optional: true, NestedObject: object},
			"map":    fw.MapNestedAttribute{Optional: true, NestedObject: object},
		},
		Blocks: map[string]fw.Block{
			"one":  fw.SingleNestedBlock{Attributes: fwFields{"any": fw.DynamicAttribute{Optional: true}}},
			"rule": fw.SetNestedBlock{NestedObject: fw.NestedBlockObject{Attributes: inner}},
		},
	}}
}

func TestEveryShape(t *testing.T) {
	p := fw6(everyShape())
	for body, want := range map[string]string{
		`secret = unknown("s")`:                                                        `"secret":null`,
		`any = unknown([1, "a"])`:                                                      `"any":[1,"a"]`,
		`one { any = { a = unknown(true) } }`:                                          `"one":{"any":{"a":true}}`,
		`single = { key = unknown("k") }`:                                              `"single":{"key":"k","serial":null,"size":null}`,
		`list = [{ key = unknown("k") }]`:                                              `"list":[{"key":"k","serial":null,"size":null}]`,
		`set = [{ key = "k" }, { key = unknown("k") }]`:                                `"set":[{"key":"k","serial":null,"size":null}]`,
		`map = unknown({ a = { key = "k", size = 1 } })`:                               `"map":{"a":{"key":"k","serial":null,"size":1}}`,
		`dynamic "rule" {; for_each = unknown(["k"]); content { key = rule.value }; }`: `"rule":[{"key":"k","serial":null,"size":null}]`,
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			if got := lastState(t, p, steps(thing(body), thing(""), thing(body), thing(body))...); !strings.Contains(got, want) {
				t.Errorf("no %s in %s", want, got)
			}
		})
	}
}

func TestUnknownElementIsTheFrameworksFault(t *testing.T) {
	report, _ := plantest.Run(t.Context(), fw6(everyShape()), steps(thing(`list = [unknown({ key = "k" })]`))...)
	f := report.Findings[0]
	equal(t, fmt.Sprint(f.Check, " ", f.Path, " ", f.Fault), "fails_when_unknown .list[0].key sdk")
}

// remembering notes the private state and the identity that each call gets.
type remembering struct {
	fwThing
	calls   *[]string
	version int64
}

func newRemembering(version int64) remembering {
	return remembering{fwThing{schema: nameAndEcho, create: func(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
		resp.Identity.SetAttribute(ctx, path.Root("urn"), "urn:1")
		resp.Private.SetKey(ctx, "etag", []byte("1"))
	}}, new([]string), version}
}

func (r remembering) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Version = r.version
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{"urn": identityschema.StringAttribute{RequiredForImport: true}}
}

func (remembering) UpgradeIdentity(context.Context) map[int64]resource.IdentityUpgrader {
	return map[int64]resource.IdentityUpgrader{0: {IdentityUpgrader: func(ctx context.Context, req resource.UpgradeIdentityRequest, resp *resource.UpgradeIdentityResponse) {
		resp.Identity.Set(ctx, struct {
			URN string `tfsdk:"urn"`
		}{strings.Join(strings.Fields(string(req.RawIdentity.JSON)), "")}) // a state file is indented
	}}}
}

// standIn satisfies the framework under a CLI that keeps no identities.
func standIn(ctx context.Context, id *tfsdk.ResourceIdentity) {
	if id.Raw.IsNull() {
		id.SetAttribute(ctx, path.Root("urn"), "lost")
	}
}

func (remembering) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	standIn(ctx, resp.Identity)
}

func (r remembering) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var urn string
	req.Identity.GetAttribute(ctx, path.Root("urn"), &urn)
	etag, _ := req.Private.GetKey(ctx, "etag")
	*r.calls = append(*r.calls, fmt.Sprintf("update %s %s", urn, etag))
	resp.Private.SetKey(ctx, "etag", []byte("2"))
	standIn(ctx, resp.Identity)
	r.fwThing.Update(ctx, req, resp)
}

func (r remembering) Delete(ctx context.Context, req resource.DeleteRequest, _ *resource.DeleteResponse) {
	etag, _ := req.Private.GetKey(ctx, "etag")
	*r.calls = append(*r.calls, fmt.Sprintf("delete %s", etag))
}

func TestPrivateStateAndIdentity(t *testing.T) {
	for _, wrap := range []func(resource.Resource) plantest.Provider{fw5, fw6} {
		r := newRemembering(0)
		p, same, next := wrap(r), wrap(r), wrap(remembering{r.fwThing, r.calls, 1})
		plantest.Test(t, p, plantest.Step{Config: thing("")}, plantest.Step{Config: thing(`name = "a"`), Provider: &same},
			plantest.Step{Config: thing(`name = "b"`), Provider: &next}, plantest.Step{})
		equal(t, *r.calls, []string{"update urn:1 1", `update {"urn":"urn:1"} 2`, "delete 2"})
		equal(t, counted(sweep(t, p, plantest.SweepOptions{})), nil)
	}
}
