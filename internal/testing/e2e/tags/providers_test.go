package tags_test

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/fwtags"
	"github.com/tfsteady/tfsteady/tags/sdktags"
)

type kv = map[string]string

// author is one way to write the resource acme_thing, on either SDK.
type author struct {
	opts []tags.Option
	noun string
	// The provider's own attribute, if it has one.
	sdk *schema.Schema
	fw  fwschema.Attribute
	// readsBack has Create and Update end with the provider's own flattening.
	readsBack bool
	noRefresh bool // as with -refresh=false
	// attached uses sdktags.Attach in place of the separate hooks.
	attached bool
	// importsNote has the importer set a second attribute.
	importsNote bool
	// forgetsPartial leaves out what the separate hooks need after a failed Update.
	forgetsPartial bool
	// untilConfigured is the policy while the provider's token is unknown.
	untilConfigured tags.Policy
}

// world is an author's provider and the one object in its cloud.
type world struct {
	author
	remote kv
	// failing makes an update fail, once it has set tags and before it removes any.
	failing bool
}

func (w *world) name() string { return cmp.Or(w.noun, "tags") }

func (w *world) send(c tags.Change) error {
	maps.Copy(w.remote, c.Set)
	if w.failing {
		return errors.New("throttled")
	}
	for _, k := range c.Remove {
		delete(w.remote, k)
	}
	return nil
}

// flat is what flattening that knows nothing of default tags stores.
func (w *world) flat() any {
	if sdktags.Attribute(w.opts...).Type == schema.TypeMap {
		return w.remote
	}
	return append([]string{}, slices.Sorted(maps.Keys(w.remote))...)
}

func (w *world) sdkServer() (tfprotov5.ProviderServer, error) {
	flatten := func(d *schema.ResourceData, meta any) diag.Diagnostics {
		return diag.FromErr(errors.Join(d.Set(w.name(), w.flat()), sdktags.Set(d, meta.(tags.Policy), w.remote)))
	}
	write := func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		d.SetId("1") // the example provider does this last
		change, err := sdktags.Changes(d, meta.(tags.Policy))
		if err == nil {
			err = w.send(change)
		}
		if err != nil && !w.attached && !w.forgetsPartial {
			d.Partial(true)
		}
		if err != nil || !w.readsBack {
			return diag.FromErr(err)
		}
		return flatten(d, meta)
	}
	thing := &schema.Resource{
		Schema:        map[string]*schema.Schema{"note": {Type: schema.TypeString, Optional: true}},
		CreateContext: write,
		UpdateContext: write,
		ReadContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if w.noRefresh {
				return nil
			}
			return flatten(d, meta)
		},
		DeleteContext: func(context.Context, *schema.ResourceData, any) diag.Diagnostics { clear(w.remote); return nil },
		Importer: &schema.ResourceImporter{StateContext: func(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
			if w.importsNote {
				return []*schema.ResourceData{d}, d.Set("note", "n")
			}
			return []*schema.ResourceData{d}, nil
		}},
	}
	w.hook(thing)
	p := &schema.Provider{
		Schema: map[string]*schema.Schema{
			"token":               {Type: schema.TypeString, Optional: true},
			"default_" + w.name(): sdktags.DefaultsBlock(w.opts...),
			"ignore_" + w.name():  sdktags.IgnoreBlock(w.opts...),
		},
		ResourcesMap: map[string]*schema.Resource{"acme_thing": thing},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			policy, err := sdktags.Configure(d, w.opts...)
			return policy, diag.FromErr(err)
		},
	}
	return p.GRPCProvider(), p.InternalValidate()
}

func (w *world) hook(thing *schema.Resource) {
	policy := func(meta any) tags.Policy { return meta.(tags.Policy) }
	if w.sdk != nil {
		thing.Schema[w.name()] = w.sdk
	}
	if w.attached {
		sdktags.Attach(thing, policy, w.opts...)
		return
	}
	thing.Schema[w.name()] = cmp.Or(w.sdk, sdktags.Attribute(w.opts...))
	thing.Schema[w.name()+"_all"] = sdktags.AllAttribute(w.opts...)
	thing.CustomizeDiff = sdktags.CustomizeDiff(policy)
}

func (w *world) fwServer() (tfprotov5.ProviderServer, error) {
	return providerserver.NewProtocol5WithError(&fwProvider{world: w})()
}

type fwProvider struct {
	*world
	policy tags.Policy
}

func (*fwProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "acme"
}

func (p *fwProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{"token": providerschema.StringAttribute{Optional: true}}
	resp.Schema.Blocks = map[string]providerschema.Block{
		"default_" + p.name(): fwtags.DefaultsBlock(p.opts...),
		"ignore_" + p.name():  fwtags.IgnoreBlock(p.opts...),
	}
}

func (p *fwProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var token types.String
	resp.Diagnostics = req.Config.GetAttribute(ctx, path.Root("token"), &token)
	if token.IsUnknown() {
		p.policy = p.untilConfigured
		return
	}
	p.policy, resp.Diagnostics = fwtags.Configure(ctx, req.Config, p.opts...)
}

func (*fwProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p *fwProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return fwThing{p} }}
}

type fwThing struct{ p *fwProvider }

func (fwThing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_thing"
}

func (r fwThing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	own := r.p.fw
	if own == nil {
		own = fwtags.Attribute(r.p.opts...)
	}
	resp.Schema.Attributes = map[string]fwschema.Attribute{
		"id":                fwschema.StringAttribute{Computed: true},
		"note":              fwschema.StringAttribute{Optional: true},
		r.p.name():          own,
		r.p.name() + "_all": fwtags.AllAttribute(r.p.opts...),
	}
}

func (r fwThing) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	fwtags.ModifyPlan(ctx, r.p.policy, req, resp)
}

func (r fwThing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var out resource.UpdateResponse
	out.State = resp.State
	r.Update(ctx, resource.UpdateRequest{Plan: req.Plan, State: resp.State}, &out)
	resp.State, resp.Diagnostics = out.State, out.Diagnostics
}

func (r fwThing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	change, diags := fwtags.Changes(ctx, r.p.policy, req.Plan, &req.State)
	if err := r.p.send(change); err != nil {
		resp.Diagnostics.AddError(err.Error(), "")
		return
	}
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics = append(diags, resp.State.SetAttribute(ctx, path.Root("id"), "1")...)
	if r.p.readsBack {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(r.p.name()), r.p.flat())...)
		resp.Diagnostics.Append(fwtags.KeepPlanned(ctx, r.p.policy, req.Plan, &resp.State)...)
	}
}

func (r fwThing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if !r.p.noRefresh {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(r.p.name()), r.p.flat())...)
		resp.Diagnostics.Append(fwtags.Set(ctx, r.p.policy, req.State, &resp.State, r.p.remote)...)
	}
}

func (r fwThing) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
	clear(r.p.remote)
}

func (r fwThing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
	if r.p.importsNote {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("note"), "n")...)
		fwtags.MarkImported(ctx, r.p.policy, resp)
	}
}

// noResources can be muxed with the SDKv2 half, which serves acme_thing too.
type noResources struct{ *fwProvider }

func (noResources) Resources(context.Context) []func() resource.Resource { return nil }
