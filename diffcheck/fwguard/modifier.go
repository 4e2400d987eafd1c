package fwguard

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
)

// Description names the rule.
func (r Rule) Description(context.Context) string { return "fwguard." + r.name() }

// MarkdownDescription names the rule.
func (r Rule) MarkdownDescription(ctx context.Context) string { return r.Description(ctx) }

// checkWrapped is all that a rule does as a plan modifier. Without the wrapper it
// would silently do nothing.
func (r Rule) checkWrapped(at path.Path, diags *diag.Diagnostics) {
	if r.rule == nil || !r.rule.compiled.Load() {
		diags.AddAttributeError(at, "A rule without fwguard.Reconcile",
			"The attribute "+at.String()+" has the rule fwguard."+r.name()+", which works only in a resource that the provider lists through fwguard.Reconcile.")
	}
}

// PlanModifyBool makes a rule a [planmodifier.Bool].
func (r Rule) PlanModifyBool(_ context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyDynamic makes a rule a [planmodifier.Dynamic].
func (r Rule) PlanModifyDynamic(_ context.Context, req planmodifier.DynamicRequest, resp *planmodifier.DynamicResponse) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyFloat32 makes a rule a [planmodifier.Float32].
func (r Rule) PlanModifyFloat32(_ context.Context, req planmodifier.Float32Request, resp *planmodifier.Float32Response) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyFloat64 makes a rule a [planmodifier.Float64].
func (r Rule) PlanModifyFloat64(_ context.Context, req planmodifier.Float64Request, resp *planmodifier.Float64Response) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyInt32 makes a rule a [planmodifier.Int32].
func (r Rule) PlanModifyInt32(_ context.Context, req planmodifier.Int32Request, resp *planmodifier.Int32Response) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyInt64 makes a rule a [planmodifier.Int64].
func (r Rule) PlanModifyInt64(_ context.Context, req planmodifier.Int64Request, resp *planmodifier.Int64Response) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyList makes a rule a [planmodifier.List].
func (r Rule) PlanModifyList(_ context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyMap makes a rule a [planmodifier.Map].
func (r Rule) PlanModifyMap(_ context.Context, req planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyNumber makes a rule a [planmodifier.Number].
func (r Rule) PlanModifyNumber(_ context.Context, req planmodifier.NumberRequest, resp *planmodifier.NumberResponse) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyObject makes a rule a [planmodifier.Object].
func (r Rule) PlanModifyObject(_ context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifySet makes a rule a [planmodifier.Set].
func (r Rule) PlanModifySet(_ context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}

// PlanModifyString makes a rule a [planmodifier.String].
func (r Rule) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	r.checkWrapped(req.Path, &resp.Diagnostics)
}
