package plantest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

type (
	fields    = map[string]*schema.Schema
	resources = map[string]*schema.Resource
	fwFields  = map[string]fw.Attribute
)

func optional(ty schema.ValueType, edits ...func(*schema.Schema)) *schema.Schema {
	s := &schema.Schema{Type: ty, Optional: true}
	if ty == schema.TypeMap || ty == schema.TypeList || ty == schema.TypeSet {
		s.Elem = &schema.Schema{Type: schema.TypeString}
	}
	for _, edit := range edits {
		edit(s)
	}
	return s
}

func text(edits ...func(*schema.Schema)) *schema.Schema { return optional(schema.TypeString, edits...) }

func block(ty schema.ValueType, inner fields, edits ...func(*schema.Schema)) *schema.Schema {
	s := optional(ty, edits...)
	s.Elem = &schema.Resource{Schema: inner}
	return s
}

func required(s *schema.Schema)  { s.Optional, s.Required = false, true }
func computed(s *schema.Schema)  { s.Optional, s.Computed = false, true }
func forceNew(s *schema.Schema)  { s.ForceNew = true }
func sensitive(s *schema.Schema) { s.Sensitive = true }

func checked(f func(any, string) ([]string, []error)) func(*schema.Schema) {
	return func(s *schema.Schema) { s.ValidateFunc = f }
}

func nothing(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }

// sdkResource keeps whatever it is given.
func sdkResource(f fields, plan func(*schema.ResourceDiff, any) error) *schema.Resource {
	r := &schema.Resource{
		Schema: f, ReadContext: nothing, DeleteContext: nothing,
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("id-1")
			return nil
		},
	}
	for _, s := range f {
		if !s.ForceNew && (s.Optional || s.Required) {
			r.UpdateContext = nothing
		}
	}
	if plan != nil {
		r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, meta any) error { return plan(d, meta) }
	}
	return r
}

func sdkServer(all resources, edits ...func(*schema.Provider)) tfprotov5.ProviderServer {
	p := &schema.Provider{ResourcesMap: all}
	for _, edit := range edits {
		edit(p)
	}
	return p.GRPCProvider()
}

func sdkProvider(all resources, edits ...func(*schema.Provider)) plantest.Provider {
	return plantest.Proto5(func() (tfprotov5.ProviderServer, error) { return sdkServer(all, edits...), nil })
}

func sdkThing(f fields, plan func(*schema.ResourceDiff, any) error) plantest.Provider {
	return sdkProvider(resources{"acme_thing": sdkResource(f, plan)})
}

// withRegion gives a provider the arguments region, which becomes its meta, and token.
func withRegion(p *schema.Provider) {
	p.Schema = fields{"region": text(), "token": text(sensitive)}
	p.ConfigureContextFunc = func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
		if d.Get("region") == "nowhere" {
			return nil, diag.Errorf("%s is not valid there", d.Get("token"))
		}
		return d.Get("region"), nil
	}
}

// fwThing is acme_thing on the framework. Its computed attributes become null.
type fwThing struct {
	schema fw.Schema
	plan   func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)
	create func(context.Context, resource.CreateRequest, *resource.CreateResponse)
}

func (fwThing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_thing"
}

func (r fwThing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

func (r fwThing) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.plan != nil && !req.Plan.Raw.IsNull() {
		r.plan(ctx, req, resp)
	}
}

func settled(v tftypes.Value) tftypes.Value {
	v, _ = tftypes.Transform(v, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsKnown() {
			return tftypes.NewValue(v.Type(), nil), nil
		}
		return v, nil
	})
	return v
}

func (r fwThing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if resp.State.Raw = settled(req.Plan.Raw); r.create != nil {
		r.create(ctx, req, resp)
	}
}

func (fwThing) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = settled(req.Plan.Raw)
}
func (fwThing) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (fwThing) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

type fwProvider struct{ resource.Resource }

func (fwProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {}
func (fwProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)       {}
func (fwProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}
func (fwProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
func (p fwProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.Resource }}
}

func fw5(r resource.Resource) plantest.Provider {
	return plantest.Proto5(providerserver.NewProtocol5WithError(fwProvider{r}))
}

func fw6(r resource.Resource) plantest.Provider {
	return plantest.Proto6(providerserver.NewProtocol6WithError(fwProvider{r}))
}

// named returns a resource block. In body, "; " ends a line.
func named(name, body string) string {
	return fmt.Sprintf("resource \"acme_thing\" %q {\n%s\n}\n", name, strings.ReplaceAll(body, "; ", "\n"))
}

func thing(body string) string { return named("a", body) }

func steps(configs ...string) (all []plantest.Step) {
	for _, c := range configs {
		all = append(all, plantest.Step{Config: c})
	}
	return all
}

// counted lists the findings that are not tolerated.
func counted(r *plantest.Report) (lines []string) {
	for _, f := range r.Findings {
		if !f.Tolerated {
			lines = append(lines, fmt.Sprintf("%s %s", f.Check, f.Redacted()))
		}
	}
	return lines
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if d := cmp.Diff(want, got, cmpopts.EquateEmpty()); d != "" {
		t.Errorf("(-want +got):\n%s\ngot: %#v", d, got)
	}
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
