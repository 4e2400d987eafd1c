package widget

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Framework returns acme_thing on the framework. It has no Extras.
func (a *API) Framework() resource.Resource {
	if a.has(NoImport) {
		return struct{ resource.Resource }{fwThing{a}}
	}
	return fwThing{a}
}

type fwThing struct{ api *API }

type model struct {
	ID     types.String `tfsdk:"id"`
	Name   *string      `tfsdk:"name"`
	Parent *string      `tfsdk:"parent"`
	Note   *string      `tfsdk:"note"`
	Tier   *string      `tfsdk:"tier"`
	Zone   *string      `tfsdk:"zone"`
	Size   *int64       `tfsdk:"size"`
	Pinned *bool        `tfsdk:"pinned"`
	Labels []string     `tfsdk:"labels"`
}

func (fwThing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_thing"
}

func (r fwThing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	replaces := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	zone := schema.StringAttribute{Optional: true, PlanModifiers: replaces}
	if r.api.has(UpdatesZone) {
		zone.PlanModifiers = nil
	}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true},
		"name":   schema.StringAttribute{Required: true, PlanModifiers: replaces},
		"parent": schema.StringAttribute{Optional: true, PlanModifiers: replaces},
		"note":   schema.StringAttribute{Optional: true},
		"tier":   schema.StringAttribute{Optional: true},
		"zone":   zone,
		"size":   schema.Int64Attribute{Optional: true},
		"pinned": schema.BoolAttribute{Optional: true},
		"labels": schema.ListAttribute{Optional: true, ElementType: types.StringType},
	}
}

func (m model) widget() *Widget {
	return &Widget{Name: text(m.Name), Parent: text(m.Parent), Note: m.Note, Tier: m.Tier, Zone: m.Zone, Size: m.Size, Pinned: m.Pinned, Labels: slices.Clone(m.Labels)}
}

func (r fwThing) flatten(w *Widget, m model) model {
	isImport := m.Name == nil
	m.ID, m.Name, m.Tier, m.Size, m.Pinned, m.Labels = types.StringValue(w.Name), &w.Name, w.Tier, w.Size, w.Pinned, w.Labels
	if w.Parent != "" {
		m.Parent = &w.Parent
	}
	if isImport || !r.api.has(HidesLostNote) {
		m.Note = w.Note
	}
	if !r.api.has(ImportLacksZone) {
		m.Zone = w.Zone
	}
	return m
}

func report(diags *diag.Diagnostics, err error) (failed bool) {
	if err != nil {
		diags.AddError("API error", err.Error())
	}
	return diags.HasError()
}

func (r fwThing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m model
	resp.Diagnostics = req.Plan.Get(ctx, &m)
	w := m.widget()
	exists, err := r.api.create(w)
	if exists {
		resp.Diagnostics.Append(resp.State.Set(ctx, r.flatten(w, m))...)
	}
	report(&resp.Diagnostics, err)
}

func (r fwThing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m model
	resp.Diagnostics = req.Plan.Get(ctx, &m)
	w := m.widget()
	if !report(&resp.Diagnostics, r.api.update(w)) {
		resp.Diagnostics.Append(resp.State.Set(ctx, r.flatten(w, m))...)
	}
}

func (r fwThing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m model
	resp.Diagnostics = req.State.Get(ctx, &m)
	w, err := r.api.read(m.ID.ValueString())
	if errors.Is(err, errNotFound) {
		resp.State.RemoveResource(ctx)
	} else if !report(&resp.Diagnostics, err) {
		resp.Diagnostics.Append(resp.State.Set(ctx, r.flatten(w, m))...)
	}
}

func (r fwThing) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m model
	resp.Diagnostics = req.State.Get(ctx, &m)
	report(&resp.Diagnostics, r.api.delete(m.ID.ValueString()))
}

func (fwThing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
