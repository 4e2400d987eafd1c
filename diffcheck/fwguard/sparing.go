package fwguard

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// sparing wraps one of the resource's own plan modifiers, and takes back a replacement
// that it asks for over a mere respelling. It lies where that modifier lay, so the
// framework calls only a method which that modifier has.
type sparing struct {
	planmodifier.Describer
	root    *node
	options options
}

func (s sparing) Unwrap() planmodifier.Describer { return s.Describer }

func (s sparing) spare(ctx context.Context, replaces *bool, at path.Path, req resource.ModifyPlanRequest) {
	if !*replaces {
		return
	}
	// After a panic the modifier's verdict stands. ModifyPlan meets the same panic, and fails the plan.
	_ = safe.Do("fwguard", func() {
		spelling := newRespeller(ctx, s.options, loadRecord(ctx, req.Private))
		whole := place{config: req.Config.Raw, prior: req.State.Raw, want: req.Plan.Raw}
		*replaces = !spelling.onlyRespells(s.root, whole, at)
	})
}

func (s sparing) PlanModifyBool(ctx context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	s.Describer.(planmodifier.Bool).PlanModifyBool(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyDynamic(ctx context.Context, req planmodifier.DynamicRequest, resp *planmodifier.DynamicResponse) {
	s.Describer.(planmodifier.Dynamic).PlanModifyDynamic(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyFloat32(ctx context.Context, req planmodifier.Float32Request, resp *planmodifier.Float32Response) {
	s.Describer.(planmodifier.Float32).PlanModifyFloat32(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyFloat64(ctx context.Context, req planmodifier.Float64Request, resp *planmodifier.Float64Response) {
	s.Describer.(planmodifier.Float64).PlanModifyFloat64(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyInt32(ctx context.Context, req planmodifier.Int32Request, resp *planmodifier.Int32Response) {
	s.Describer.(planmodifier.Int32).PlanModifyInt32(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyInt64(ctx context.Context, req planmodifier.Int64Request, resp *planmodifier.Int64Response) {
	s.Describer.(planmodifier.Int64).PlanModifyInt64(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyList(ctx context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	s.Describer.(planmodifier.List).PlanModifyList(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyMap(ctx context.Context, req planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	s.Describer.(planmodifier.Map).PlanModifyMap(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyNumber(ctx context.Context, req planmodifier.NumberRequest, resp *planmodifier.NumberResponse) {
	s.Describer.(planmodifier.Number).PlanModifyNumber(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyObject(ctx context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	s.Describer.(planmodifier.Object).PlanModifyObject(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	s.Describer.(planmodifier.Set).PlanModifySet(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}

func (s sparing) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	s.Describer.(planmodifier.String).PlanModifyString(ctx, req, resp)
	s.spare(ctx, &resp.RequiresReplace, req.Path, resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private})
}
