package provider

import (
	"context"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/tags/fwtags"
)

type fwTagged struct {
	fwBase
	kind taggedKind
	old  bool
}

func stableID() schema.StringAttribute {
	return schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
}

func (r *fwTagged) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	own := fwtags.Attribute(r.kind.opts...)
	if r.kind.own != plainAttribute {
		a := schema.MapAttribute{ElementType: types.StringType, Optional: true, Computed: true}
		if r.kind.own == defaultedAttribute {
			a.Default = mapdefault.StaticValue(types.MapValueMust(types.StringType, nil))
		}
		own = a
	}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":               stableID(),
		"name":             schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"note":             schema.StringAttribute{Optional: true},
		"revision":         schema.StringAttribute{Computed: true}, // changes with the tags
		r.kind.attribute(): own,
	}
	if !r.old {
		resp.Schema.Attributes[r.kind.attribute()+"_all"] = fwtags.AllAttribute(r.kind.opts...)
	}
}

func (r *fwTagged) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !r.old {
		fwtags.ModifyPlan(ctx, r.kind.policy(&r.api), req, resp)
	}
}

// flatten is shared by Create, Read and Update, and knows nothing of default tags.
func (r *fwTagged) flatten(ctx context.Context, id string, state *tfsdk.State, diags *diag.Diagnostics) {
	o, err := r.api.Get(id)
	if failed(diags, err) {
		return
	}
	for name, v := range map[string]any{"id": id, "name": id, "revision": strconv.Itoa(o.TagWrites)} {
		diags.Append(state.SetAttribute(ctx, path.Root(name), v)...)
	}
	if len(o.Tags) > 0 || r.kind.own != plainAttribute {
		diags.Append(state.SetAttribute(ctx, path.Root(r.kind.attribute()), r.kind.flat(o.Tags))...)
	}
}

func (r *fwTagged) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	name, o := stringAt(ctx, req.Plan, "name", &resp.Diagnostics), cloud.Object{KeyCase: r.kind.keyCase}
	if r.old {
		o.Tags = knownMap(ctx, req.Plan, "tags", &resp.Diagnostics)
	} else {
		change, diags := fwtags.Changes(ctx, r.kind.policy(&r.api), req.Plan, nil)
		resp.Diagnostics.Append(diags...)
		o.Tags = change.All
	}
	if resp.Diagnostics.HasError() || failed(&resp.Diagnostics, r.api.Create(name, o)) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	if r.flatten(ctx, name, &resp.State, &resp.Diagnostics); !r.old {
		resp.Diagnostics.Append(fwtags.KeepPlanned(ctx, r.kind.policy(&r.api), req.Plan, &resp.State)...)
	}
}

func (r *fwTagged) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	id, o := r.refresh(ctx, resp)
	if o == nil {
		return
	}
	if r.flatten(ctx, id, &resp.State, &resp.Diagnostics); !r.old {
		resp.Diagnostics.Append(fwtags.Set(ctx, r.kind.policy(&r.api), req.State, &resp.State, o.Tags)...)
	}
}

func (r *fwTagged) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	id, policy := stringAt(ctx, req.State, "id", &resp.Diagnostics), r.kind.policy(&r.api)
	change, diags := fwtags.Changes(ctx, policy, req.Plan, &req.State)
	resp.Diagnostics.Append(diags...)
	if resp.Diagnostics.HasError() || failed(&resp.Diagnostics, r.kind.retag(&r.api, id, change)) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	r.flatten(ctx, id, &resp.State, &resp.Diagnostics)
	resp.Diagnostics.Append(fwtags.KeepPlanned(ctx, policy, req.Plan, &resp.State)...)
}

// knownMap leaves out whatever is null or unknown.
func knownMap(ctx context.Context, from attributes, name string, diags *diag.Diagnostics) map[string]string {
	var m types.Map
	diags.Append(from.GetAttribute(ctx, path.Root(name), &m)...)
	out := map[string]string{}
	for k, e := range m.Elements() {
		if s, ok := e.(types.String); ok && !s.IsNull() && !s.IsUnknown() {
			out[k] = s.ValueString()
		}
	}
	return out
}
