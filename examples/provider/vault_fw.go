package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/idnorm/fwid"
)

// fwVault is naive or fixed by its schema alone: both store what the API answers.
type fwVault struct {
	fwBase
	naive bool
}

func (r *fwVault) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	replace := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	id := stableID()
	name := schema.StringAttribute{Required: true, PlanModifiers: replace}
	key := schema.StringAttribute{Optional: true, PlanModifiers: replace}
	readers := schema.SetAttribute{Optional: true, ElementType: types.StringType}
	if !r.naive {
		replace = append([]planmodifier.String{fwid.KeepSpelling()}, replace...)
		id.CustomType = fwid.Type{Template: vaultID}
		name.CustomType, name.PlanModifiers = fwid.Type{}, replace
		key.CustomType, key.PlanModifiers = fwid.Type{Template: keyLink}, replace
		readers.ElementType, readers.PlanModifiers = fwid.Type{}, []planmodifier.Set{fwid.KeepSpellings()}
	}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id": id, "name": name, "key": key, "readers": readers, "reader_count": schema.Int64Attribute{Computed: true},
	}
}

func (r *fwVault) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !r.naive {
		fwid.ModifyPlan(ctx, req, resp)
	}
}

func (r *fwVault) put(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, diags *diag.Diagnostics) {
	var key *string
	var readers []string
	diags.Append(plan.GetAttribute(ctx, path.Root("key"), &key)...)
	diags.Append(plan.GetAttribute(ctx, path.Root("readers"), &readers)...)
	o := storedVault(stringAt(ctx, plan, "name", diags), types.StringPointerValue(key).ValueString(), readers)
	if !failed(diags, r.api.Put(o.Fields["id"], o)) {
		state.Raw = plan.Raw
		r.flatten(ctx, o.Fields["id"], state, diags)
	}
}

func (r *fwVault) flatten(ctx context.Context, id string, state *tfsdk.State, diags *diag.Diagnostics) {
	o, err := r.api.Get(strings.ToUpper(id))
	if failed(diags, err) {
		return
	}
	values := map[string]any{"readers": o.Lists["readers"], "reader_count": len(o.Lists["readers"])}
	for name, v := range o.Fields {
		if v != "" {
			values[name] = v
		}
	}
	for name, v := range values {
		diags.Append(state.SetAttribute(ctx, path.Root(name), v)...)
	}
}

func (r *fwVault) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.put(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *fwVault) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.put(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *fwVault) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	r.flatten(ctx, stringAt(ctx, req.State, "id", &resp.Diagnostics), &resp.State, &resp.Diagnostics)
}

func (r *fwVault) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	failed(&resp.Diagnostics, r.api.Delete(strings.ToUpper(stringAt(ctx, req.State, "id", &resp.Diagnostics))))
}
