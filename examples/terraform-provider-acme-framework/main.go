// Command terraform-provider-acme-framework is the faulty provider of docs/walkthrough-framework.md. Its API is a folder.
package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

func main() {
	serve := func() provider.Provider { return &acme{api: &cloud.Cloud{}} }
	if err := providerserver.Serve(context.Background(), serve, providerserver.ServeOpts{Address: "tfsteady.test/examples/acme"}); err != nil {
		log.Fatal(err)
	}
}

type acme struct{ api *cloud.Cloud }

func (*acme) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "acme"
}

func (*acme) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{"folder": providerschema.StringAttribute{Required: true}}
}

func (p *acme) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("folder"), &p.api.Dir)...)
	failed(&resp.Diagnostics, os.MkdirAll(p.api.Dir, 0o700))
}

func (*acme) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p *acme) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{p.newSite}
}

func (p *acme) newSite() resource.Resource { return site{p.api} }

type site struct{ api *cloud.Cloud }

type model struct {
	ID     types.String `tfsdk:"id"`
	Name   types.String `tfsdk:"name"`
	Note   types.String `tfsdk:"note"`
	Method types.String `tfsdk:"method"`
}

func (site) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_site"
}

func (site) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":   schema.StringAttribute{Computed: true},
		"name": schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"note": schema.StringAttribute{Optional: true},
		"method": schema.StringAttribute{
			Description: "One of `GET` and `POST`.",
			Optional:    true,
		},
	}
}

func failed(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("API error", err.Error())
	}
	return diags.HasError()
}

// write sends a request, in which the API fills in a missing method, and stores the answer.
func (s site) write(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State) diag.Diagnostics {
	var m model
	diags := plan.Get(ctx, &m)
	id := m.Name.ValueString()
	o, err := s.api.Get(id)
	if err != nil {
		o = &cloud.Object{Fields: map[string]string{}}
	}
	if !m.Note.IsNull() {
		o.Fields["note"] = m.Note.ValueString()
	}
	o.Fields["method"] = cmp.Or(m.Method.ValueString(), "POST")
	if failed(&diags, s.api.Put(id, o)) {
		return diags
	}
	return state.Set(ctx, flatten(id, o))
}

func flatten(id string, o *cloud.Object) model {
	text := types.StringValue
	return model{ID: text(id), Name: text(id), Note: text(o.Fields["note"]), Method: text(o.Fields["method"])}
}

func (s site) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.Diagnostics = s.write(ctx, req.Plan, &resp.State)
}

func (s site) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics = s.write(ctx, req.Plan, &resp.State)
}

func (s site) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m model
	resp.Diagnostics = req.State.Get(ctx, &m)
	o, err := s.api.Get(m.ID.ValueString())
	if errors.Is(err, cloud.ErrNotFound) {
		resp.State.RemoveResource(ctx)
	} else if !failed(&resp.Diagnostics, err) {
		resp.Diagnostics = resp.State.Set(ctx, flatten(m.ID.ValueString(), o))
	}
}

func (s site) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m model
	resp.Diagnostics = req.State.Get(ctx, &m)
	failed(&resp.Diagnostics, s.api.Delete(m.ID.ValueString()))
}

func (site) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
