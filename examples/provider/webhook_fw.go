package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// fwWebhook stores whatever its API answers. The fixed resource differs from the naive
// one only in its rules, and in being listed through fwguard.Reconcile.
type fwWebhook struct {
	fwBase
	naive bool
}

type webhookModel struct {
	ID     types.String `tfsdk:"id"`
	Name   types.String `tfsdk:"name"`
	Note   types.String `tfsdk:"note"`
	Method types.String `tfsdk:"method"`
	Filter types.String `tfsdk:"filter"`
	Secret types.String `tfsdk:"secret"`
	Events []string     `tfsdk:"events"`
}

func (r *fwWebhook) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	method := schema.StringAttribute{Optional: true}
	filter := schema.StringAttribute{Optional: true}
	secret := schema.StringAttribute{Optional: true, Sensitive: true}
	events := schema.ListAttribute{Optional: true, ElementType: types.StringType}
	if !r.naive {
		method.PlanModifiers = []planmodifier.String{fwguard.ServerDefault(types.StringValue("POST"))}
		filter.PlanModifiers = []planmodifier.String{fwguard.Equivalent(fwguard.SameJSON)}
		secret.PlanModifiers = []planmodifier.String{fwguard.NotReturned("***")}
		events.PlanModifiers = []planmodifier.List{fwguard.Unordered(), fwguard.ServerAdds(func(event string) bool { return event == "ping" })}
	}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":     stableID(),
		"name":   schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"note":   schema.StringAttribute{Optional: true},
		"method": method, "filter": filter, "secret": secret, "events": events,
	}
}

// asTheAPIKeepsIt has the quirks: "" for what is unset, a default, a mask, rewritten
// JSON, and a sorted list with an element of the API's own.
func asTheAPIKeepsIt(m webhookModel) *cloud.Object {
	fields := map[string]string{"note": m.Note.ValueString(), "method": cmp.Or(m.Method.ValueString(), "POST"), "filter": m.Filter.ValueString()}
	if m.Secret.ValueString() != "" {
		fields["secret"] = "***"
	}
	var filter map[string]json.RawMessage
	if json.Unmarshal([]byte(fields["filter"]), &filter) == nil {
		compact, _ := json.Marshal(filter) // it has just been decoded
		fields["filter"] = string(compact)
	}
	events := slices.Compact(slices.Sorted(slices.Values(append(m.Events, "ping"))))
	return &cloud.Object{Fields: fields, Lists: map[string][]string{"events": events}}
}

func flattenWebhook(ctx context.Context, id string, o *cloud.Object, state *tfsdk.State) diag.Diagnostics {
	field := func(name string) types.String { return types.StringValue(o.Fields[name]) }
	return state.Set(ctx, webhookModel{
		ID: types.StringValue(id), Name: types.StringValue(id), Events: o.Lists["events"],
		Note: field("note"), Method: field("method"), Filter: field("filter"), Secret: field("secret"),
	})
}

func (r *fwWebhook) put(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, diags *diag.Diagnostics) {
	var m webhookModel
	diags.Append(plan.Get(ctx, &m)...)
	o := asTheAPIKeepsIt(m)
	if diags.HasError() || failed(diags, r.api.Put(m.Name.ValueString(), o)) {
		return
	}
	diags.Append(flattenWebhook(ctx, m.Name.ValueString(), o, state)...)
}

func (r *fwWebhook) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.put(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *fwWebhook) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.put(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *fwWebhook) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	if id, o := r.refresh(ctx, resp); o != nil {
		resp.Diagnostics.Append(flattenWebhook(ctx, id, o, &resp.State)...)
	}
}
