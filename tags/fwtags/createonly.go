package fwtags

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/fwplan"
	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
)

// replaceOnEdit is the plan modifier of a create-only tags attribute. It runs before
// the resource has its policy, and nothing can take a replacement back. So it
// replaces only for what is an edit under any policy, and ModifyPlan does the rest.
type replaceOnEdit struct{ shape *tagcore.Policy }

// isCreateOnly reports whether the attribute is that of Attribute(tags.CreateOnly()).
// Every hook then acts so, even if the policy does not say it.
func isCreateOnly(own fwplan.Member) bool {
	return slices.ContainsFunc(own.Modifiers(), func(modifier planmodifier.Describer) bool {
		_, ok := modifier.(replaceOnEdit)
		return ok
	})
}

func (replaceOnEdit) Description(context.Context) string {
	return "An edit of these tags replaces the resource."
}

func (m replaceOnEdit) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (m replaceOnEdit) PlanModifyMap(_ context.Context, req planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	resp.RequiresReplace = m.edits(req.Config.Raw, req.State.Raw, req.Path, &resp.Diagnostics)
	if !req.ConfigValue.IsNull() {
		return
	}
	// The attribute is Computed only so that unset may stand for a stored {}.
	resp.PlanValue = req.StateValue
	if resp.RequiresReplace || req.StateValue.IsNull() {
		resp.PlanValue = types.MapNull(types.StringType)
	}
}

func (m replaceOnEdit) PlanModifySet(_ context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	resp.RequiresReplace = m.edits(req.Config.Raw, req.State.Raw, req.Path, &resp.Diagnostics)
	if !req.ConfigValue.IsNull() {
		return
	}
	resp.PlanValue = req.StateValue
	if resp.RequiresReplace || req.StateValue.IsNull() {
		resp.PlanValue = types.SetNull(types.StringType)
	}
}

func (m replaceOnEdit) edits(rawConfig, rawState tftypes.Value, at path.Path, diags *diag.Diagnostics) bool {
	edits, err := m.compare(rawConfig, rawState, at)
	if err != nil {
		diags.AddAttributeError(at, "Invalid "+m.shape.Attribute(), err.Error())
	}
	return edits
}

func (m replaceOnEdit) compare(rawConfig, rawState tftypes.Value, at path.Path) (edits bool, err error) {
	defer safe.Recover(&err, hooks)
	lenient := tagcore.Policy{Noun: at.String(), Caseless: true}
	prior, _, err := priorState(&lenient, rawState)
	if err != nil || prior == nil {
		return false, err
	}
	config, err := objectOf(rawConfig)
	if err != nil {
		return false, err
	}
	own, err := config.layer(lenient.Attribute())
	return err == nil && lenient.Edits(*prior, own), err
}

// planCreated plans a create-only resource that exists: a replacement for an edit
// of its tags, and otherwise as little as Terraform allows.
func planCreated(ctx context.Context, p *tagcore.Policy, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, planned object) error {
	name, all := p.Attribute(), p.AllAttribute()
	prior, state, err := priorState(p, req.State.Raw)
	if err != nil {
		return err
	}
	own, err := planned.layer(name)
	if err != nil {
		return err
	}
	if p.Edits(*prior, own) {
		resp.RequiresReplace.Append(path.Root(name))
		planned.attrs[all] = tfvalue.Unknown(planned.ty.AttributeTypes[all])
		resp.Plan.Raw = planned.raw()
		return p.Err
	}
	if p.Unrecorded(*prior, own) {
		// This update sends nothing, so it keeps the computed values, on which others may depend.
		planned.attrs[all] = state.attrs[all]
		state.attrs[name] = planned.attrs[name]
		req.State.Raw = state.raw()
		resp.Plan.Raw = fwplan.Settle(ctx, req, planned.raw())
		return p.Err
	}
	// Terraform lets the prior value stand for a configured one unless either is null.
	undone := tfvalue.Present(state.attrs[name]) && !planned.attrs[name].IsNull() && !planned.attrs[name].Equal(state.attrs[name])
	if undone {
		planned.attrs[name] = state.attrs[name]
	}
	planned.attrs[all] = state.attrs[all]
	resp.Plan.Raw = planned.raw()
	if undone {
		resp.Plan.Raw = fwplan.Settle(ctx, req, resp.Plan.Raw)
	}
	return p.Err
}
