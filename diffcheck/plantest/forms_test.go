package plantest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// withZones adds the data source acme_zone, whose id follows from its name.
func withZones(p *schema.Provider) {
	p.DataSourcesMap = resources{"acme_zone": {
		Schema: fields{"name": text(required), "servers": optional(schema.TypeList, computed)},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId(fmt.Sprint("zone-", d.Get("name")))
			return diag.FromErr(d.Set("servers", []string{"ns1", "ns2"}))
		},
	}}
}

func asAttribute(s *schema.Schema) { s.ConfigMode = schema.SchemaConfigModeAttr }

// group's ID is its name, and its ingress is an attribute that may be written as blocks.
func group() *schema.Resource {
	rule := fields{"port": text(), "hosts": optional(schema.TypeList), "peer": block(schema.TypeList, fields{"id": text()}, asAttribute)}
	r := sdkResource(fields{
		"name": text(forceNew), "parent": text(), "password": text(sensitive), "tags": optional(schema.TypeMap),
		"ingress": block(schema.TypeSet, rule, asAttribute), "disk": block(schema.TypeList, fields{"rule": block(schema.TypeList, rule, asAttribute)}),
	}, nil)
	r.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId(fmt.Sprint("id-", d.Get("name")))
		return nil
	}
	r.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	return r
}

// lines joins blocks, in which "; " ends a line.
func lines(blocks ...string) string {
	return strings.ReplaceAll(strings.Join(blocks, "\n"), "; ", "\n") + "\n"
}

var calls = []string{
	`cidrsubnet("10.0.0.0/16", 8, 2)`, `cidrhost("10.0.0.0/24", 5)`, `cidrnetmask("10.0.0.0/12")`, `cidrsubnets("fd00::/56", 8, 8)`,
	`base64decode(base64encode("añb"))`, `urlencode("a b&c")`, `yamlencode({ a = [1] })`, `yamldecode("a: [1, true]")`,
	`md5("a")`, `sha1("a")`, `sha256("a")`, `sha512("a")`, `base64sha256("a")`, `base64sha512("a")`, `uuidv5("dns", "example.com")`,
	`one([])`, `one(toset(["a"]))`, `one([unknown("a")])`, `sum([1, "2.5"])`, `alltrue([])`, `alltrue([true, null])`, `anytrue([unknown(false), "true"])`,
	`startswith("ab", "a")`, `endswith("ab", "a")`, `strcontains("ab", "b")`, `index(["a", "b"], "b")`, `basename("a/b.txt")`, `dirname("a/b.txt")`,
	`matchkeys(["a", "b"], ["x", "y"], ["y"])`, `transpose({ a = ["1", "2"], b = ["2"] })`, `timecmp("2020-01-01T01:00:00+01:00", "2020-01-01T00:00:01Z")`,
	`lookup(tomap({ a = "1" }), "b", 5)`, `lookup(unknown({ a = "1" }), "b", "d")`, `lookup({ a = 1 }, "b", null)`, `length({ a = 1 })`,
	`nonsensitive(sensitive("a"))`, `issensitive(sensitive("a"))`, `path.module`, `terraform.workspace`,
}

// formCases has each form of HCL, for the comparison with the CLIs.
func formCases() map[string][]judgedStep {
	r := sdkRelease(group())
	zone := func(body string) string { return `data "acme_zone" "z" {; ` + body + "; }" }
	reader := named("b", `name = "b"; parent = data.acme_zone.z.id`)
	parent := func(name string) string { return thing(`name = "a"; parent = "` + name + `"`) }
	counted := func(n int) string {
		return lines(thing(fmt.Sprint("count = ", n, `; name = "a${count.index}"`)), named("b", `name = "b"; parent = join(",", acme_thing.a[*].id)`))
	}
	keyed := func(entries string) string {
		return lines(thing("for_each = "+entries+"; name = each.key; parent = each.value"), named("b", `name = "b"; tags = { for k, v in acme_thing.a : k => v.id }`))
	}
	triggered := func(by, parent string) string {
		return lines(thing(`name = "a"; parent = "`+parent+`"`), named("b", `name = "b"; lifecycle { replace_triggered_by = [`+by+`] }`))
	}
	data := func(input, trigger string) string {
		return lines(`resource "terraform_data" "d" {; input = `+input+`; triggers_replace = `+trigger+`; }`,
			thing(`name = "a"; tags = terraform_data.d.output; lifecycle { replace_triggered_by = [terraform_data.d.id] }`))
	}
	var tags []string
	for i, call := range calls {
		tags = append(tags, fmt.Sprintf("f%d = jsonencode(%s)", i, call))
	}
	return map[string][]judgedStep{
		"data at plan":    under(r, lines(zone(`name = "z"`), reader)),
		"data unknown":    under(r, lines(thing(`name = "a"`), zone(`name = acme_thing.a.id`), named("b", `name = "b"; parent = data.acme_zone.z.servers[1]`))),
		"data waiting":    under(r, lines(parent("1"), zone(`name = acme_thing.a.name`), reader), lines(parent("2"), zone(`name = "z"; depends_on = [acme_thing.a]`), reader)),
		"data by a local": inParallel(r, lines(parent("1"), `locals { n = acme_thing.a.name }`, zone(`name = local.n`), reader)),
		"data counted":    inParallel(r, lines(zone(`count = 2; name = "z${count.index}"`), thing(`name = data.acme_zone.z[1].id`))),
		"variables": under(r, lines(`terraform { required_version = ">= 1.0" }`, `output "o" { value = acme_thing.a.id }`,
			`variable "v" {; type = object({ n = string, tags = optional(map(string), { a = 1 }) }); default = { n = 5 }; }`,
			`variable "p" {; default = "hunter2"; sensitive = true; }`, thing("name = var.v.n; tags = var.v.tags; password = var.p"))),
		"import block":   under(r, lines(`import {; to = acme_thing.a["k"]; id = "id-${local.n}"; }`, `locals { n = 1 }`, thing(`for_each = { k = 1 }; parent = "p"`))),
		"terraform_data": under(r, data(`{ a = "1" }`, "1"), data(`{ a = "2" }`, "1"), data(`{ a = "2" }`, "2")),
		"count":          inParallel(r, counted(2), counted(3), counted(1), thing(`name = "a0"`)+named("b", `name = "b"`)),
		"for_each":       inParallel(r, keyed(`{ x = "1", y = unknown("2") }`), keyed(`{ y = "3", z = "4" }`), keyed(`toset(["y"])`)),
		"triggered":      under(r, triggered("acme_thing.a", "1"), triggered("acme_thing.a.name", "2"), triggered("acme_thing.a.parent", "3"), triggered("acme_thing.a", "4")),
		"triggered by index": inParallel(r,
			lines(thing(`count = 2; name = "a${count.index}"`), named("b", `count = 2; name = "b${count.index}"`)),
			lines(thing(`count = 2; name = "a${count.index}"; parent = count.index == 1 ? "p" : null`),
				named("b", `count = 2; name = "b${count.index}"; lifecycle { replace_triggered_by = [acme_thing.a[count.index].parent] }`))),
		"prevent_destroy": under(r, thing(`name = "a"; lifecycle { prevent_destroy = true }`), ""),
		"attributes as blocks": under(r,
			thing(`ingress { port = 22 }; ingress {; hosts = [unknown("h")]; peer { id = "p" }; }; disk {; rule { port = 1 }; }`),
			thing(`dynamic "ingress" {; for_each = [80, 443]; content { port = ingress.value }; }; dynamic "disk" {; for_each = [7]; content {; rule { port = disk.value }; }; }`),
			thing(`dynamic "ingress" {; for_each = []; content { port = 1 }; }`), thing(`ingress = []`)),
		"unknown attribute as blocks": under(r, thing(`disk {; dynamic "rule" {; for_each = unknown([1]); content { port = rule.value }; }; }`)),
		"functions":                   under(r, thing("tags = {; "+strings.Join(tags, "; ")+"; }")),
		"provider function": under(fwRelease(fwThing{schema: nameAndEcho}),
			thing(`name = provider::acme::join("-", "a", 1)`), thing(`name = provider::acme::join("-", unknown("b"))`)),
		"sensitive":      under(fwRelease(echoing()), thing(`name = sensitive("a")`), thing(`name = sensitive(unknown("b"))`)),
		"skipped update": under(fwRelease(keepingName()), thing(`name = "a"`), thing(`name = unknown("b")`)),
	}
}

// joinFunction is provider::acme::join.
type joinFunction struct{}

func (fwProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return joinFunction{} }}
}

func (joinFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "join"
}

func (joinFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Parameters:        []function.Parameter{function.StringParameter{Name: "separator"}},
		VariadicParameter: function.StringParameter{Name: "parts"},
		Return:            function.StringReturn{},
	}
}

func (joinFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var separator string
	var parts []string
	resp.Error = function.ConcatFuncErrors(req.Arguments.Get(ctx, &separator, &parts), resp.Result.Set(ctx, strings.Join(parts, separator)))
	if len(parts) == 0 {
		resp.Error = function.NewFuncError("nothing to join")
	}
}

func TestProviderFunctions(t *testing.T) {
	p := fw5(fwThing{schema: nameAndEcho})
	equal(t, lastState(t, p, steps(thing(`name = provider::acme::join("-", "a", 1)`))...), `{"echo":null,"name":"a-1"}`)
	for call, want := range map[string]string{`acme::join("-")`: "nothing to join", `other::join("-")`: `"provider::other::join" is not supported`} {
		_, err := plantest.Run(t.Context(), p, steps(thing("name = provider::"+call))...)
		contains(t, message(err), "step1.tf:2,8", want)
	}
}

// identified has an identity, and is replaced when its name changes.
type identified struct{ remembering }

func newIdentified() identified {
	r := newRemembering(0)
	r.schema = fw.Schema{Attributes: fwFields{
		"name": fw.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
	}}
	return identified{r}
}

func (identified) ImportState(ctx context.Context, _ resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.State.SetAttribute(ctx, path.Root("name"), "a")
}

// editing changes a bare server's answers, as neither SDK would let a provider do.
type editing struct {
	tfprotov6.ProviderServer
	applied func(*tfprotov6.ApplyResourceChangeRequest, *tfprotov6.ApplyResourceChangeResponse)
}

func (s editing) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, req)
	s.applied(req, resp)
	return resp, err
}

func edited(r resource.Resource, applied func(*tfprotov6.ApplyResourceChangeRequest, *tfprotov6.ApplyResourceChangeResponse)) release {
	return func() (tfprotov6.ProviderServer, error) {
		server, err := fwRelease(r)()
		return editing{server, applied}, err
	}
}

// protocolCases has the finer points of what the CLIs send and check.
func protocolCases() map[string][]judgedStep {
	inSDK := sdkResource(fields{"name": text(forceNew)}, nil)
	inSDK.Identity = &schema.ResourceIdentity{SchemaFunc: func() map[string]*schema.Schema {
		return fields{"urn": {Type: schema.TypeString, RequiredForImport: true}}
	}}
	inSDK.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("id-1")
		identity, _ := d.Identity()
		return diag.FromErr(identity.Set("urn", "urn:1"))
	}
	unknownIdentity := func(_ *tfprotov6.ApplyResourceChangeRequest, resp *tfprotov6.ApplyResourceChangeResponse) {
		ty := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"urn": tftypes.String}}
		data, _ := tfprotov6.NewDynamicValue(ty, tftypes.NewValue(ty, map[string]tftypes.Value{"urn": tftypes.NewValue(tftypes.String, tftypes.UnknownValue)}))
		resp.NewIdentity.IdentityData = &data
	}
	life := []string{thing(`name = "a"`), thing(`name = "b"`), thing(`name = "c"; lifecycle { create_before_destroy = true }`), ""}
	return map[string][]judgedStep{
		"identity of Delete":         under(fwRelease(newIdentified()), life...),
		"identity of SDKv2's Delete": under(sdkRelease(inSDK), life...),
		"import by identity":         under(fwRelease(newIdentified()), lines(`import {; to = acme_thing.a; identity = { urn = "urn:1" }; }`, thing(`name = "a"`))),
		"unknown identity":           under(edited(newIdentified(), unknownIdentity), thing("")),
	}
}

var groups = sdkProvider(resources{"acme_thing": group()}, withZones)

func TestOutcomeOfEachForm(t *testing.T) {
	config := lines(thing(`for_each = toset(["x"]); name = each.key`), `data "acme_zone" "z" { name = acme_thing.a["x"].id }`,
		`output "zone" { value = sensitive(data.acme_zone.z.id) }`)
	var got plantest.Outcome
	plantest.Test(t, groups, plantest.Step{Config: config, After: func(o plantest.Outcome) error { got = o; return nil }})
	equal(t, got.Planned, map[string]diffcheck.Action{`acme_thing.a["x"]`: diffcheck.Create, "data.acme_zone.z": diffcheck.Read})
	equal(t, []bool{got.Outputs["zone"].RawEquals(cty.StringVal("zone-id-x")), len(got.State) == 2, len(got.Next) == 0}, []bool{true, true, true})
}

func TestPreventDestroy(t *testing.T) {
	const kept = "; lifecycle { prevent_destroy = true }"
	for _, next := range []string{`count = 2; name = "b"`, `count = 1; name = "a"`} {
		_, err := plantest.Run(t.Context(), groups, steps(thing(`count = 2; name = "a"`+kept), thing(next+kept))...)
		contains(t, message(err), "step2.tf:1,1: Instance cannot be destroyed")
	}
}

// upgrading notes each state that it is asked to upgrade.
type upgrading struct {
	tfprotov5.ProviderServer
	states *[]string
}

func (s upgrading) UpgradeResourceState(ctx context.Context, req *tfprotov5.UpgradeResourceStateRequest) (*tfprotov5.UpgradeResourceStateResponse, error) {
	*s.states = append(*s.states, string(req.RawState.JSON))
	return s.ProviderServer.UpgradeResourceState(ctx, req)
}

func TestStateIsUpgradedBeforeEachPlan(t *testing.T) {
	var states []string
	p := plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
		return upgrading{sdkServer(resources{"acme_thing": sdkResource(fields{"name": text()}, nil)}), &states}, nil
	})
	plantest.Test(t, p, plantest.Step{Config: thing(`name = "b"`), State: map[string]plantest.State{"acme_thing.a": {JSON: `{"id":"1","name":"a","gone":1}`}}})
	equal(t, states, []string{`{"id":"1","name":"a"}`, `{"id":"1","name":"a"}`, `{"id":"1","name":"b"}`})
}

func TestImportOfTwoObjects(t *testing.T) {
	r := group()
	r.Importer.StateContext = func(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
		return []*schema.ResourceData{d, d}, nil
	}
	_, err := plantest.Run(t.Context(), sdkProvider(resources{"acme_thing": r}), plantest.Step{Config: thing(""), Import: map[string]string{"acme_thing.a": "x"}})
	contains(t, message(err), "Multiple import states not supported")
}

func TestConfiguresContextEndsWithTheCall(t *testing.T) {
	p := sdkProvider(resources{"acme_thing": sdkResource(fields{}, func(_ *schema.ResourceDiff, meta any) error { return meta.(context.Context).Err() })},
		func(p *schema.Provider) {
			p.ConfigureContextFunc = func(ctx context.Context, _ *schema.ResourceData) (any, diag.Diagnostics) { return ctx, nil }
		})
	_, err := plantest.Run(t.Context(), p, steps(thing(""))...)
	contains(t, message(err), "context canceled")
}

func TestWriteOnlyValueInTheState(t *testing.T) {
	r := fwThing{schema: fw.Schema{Attributes: fwFields{"secret": fw.StringAttribute{Optional: true, WriteOnly: true}}}}
	storing := edited(r, func(req *tfprotov6.ApplyResourceChangeRequest, resp *tfprotov6.ApplyResourceChangeResponse) {
		resp.NewState = req.Config
	})
	report, _ := plantest.Run(t.Context(), plantest.Proto6(storing), steps(thing(`secret = "s"`))...)
	equal(t, counted(report), []string{"invalid_object .secret: returned a value for the write-only attribute after apply"})
}
