package fwtags

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/fwplan"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags/internal/taghook"
)

// ModifyPlan plans tags_all and checks the merged tags against the policy. Call
// it from the resource's ModifyPlan: attribute plan modifiers run before the
// resource is configured.
//
// If only the defaults change, it makes the other computed attributes unknown,
// as the framework does for any other update. Those with a default or a plan
// modifier keep their value.
//
// Under [tags.CreateOnly] it plans the replacement for an edit of tags. Call it
// first in the resource's ModifyPlan.
//
// In a provider that is not configured, as under plantest.Sweep, p lacks the
// options given to [Configure]. The names and shape of the two attributes then
// come from the resource's schema.
func ModifyPlan(ctx context.Context, p tags.Policy, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if resp == nil || req.Plan.Raw.IsNull() {
		return // a deletion
	}
	if resp.Plan.Raw.IsNull() {
		resp.Plan = req.Plan
	}
	diags := resourceHook(fitted(p, resp.Plan.Raw), resp.Plan.Raw, func(p *tagcore.Policy, planned object) error {
		fitFlags(p, req.Plan)
		if err := checkFlags(p, req.Plan); err != nil {
			return err
		}
		prior, state, err := priorState(p, req.State.Raw)
		if err != nil {
			return err
		}
		if err := settleUnset(p, req.Config.Raw, state, planned); err != nil {
			return err
		}
		if p.CreateOnly && prior != nil {
			return planCreated(ctx, p, req, resp, planned)
		}
		return planAll(ctx, p, req, resp, planned)
	})
	resp.Diagnostics.Append(diags...)
}

// checkFlags says what the flags of the two attributes lack.
func checkFlags(p *tagcore.Policy, plan tfsdk.Plan) error {
	members := fwplan.Root(plan)
	own, all := members[p.Attribute()], members[p.AllAttribute()]
	if own.Attribute == nil || !all.Computed() {
		return fmt.Errorf("attribute %q must be Computed, as fwtags.AllAttribute() is", p.AllAttribute())
	}
	return p.CheckSensitive(own.Attribute.IsSensitive(), all.Attribute.IsSensitive(), hooks)
}

func planAll(ctx context.Context, p *tagcore.Policy, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, planned object) error {
	all := p.AllAttribute()
	prior, state, err := priorState(p, req.State.Raw)
	if err != nil {
		return err
	}
	own, err := planned.layer(p.Attribute())
	if err != nil {
		return err
	}
	plan, err := p.Plan(prior, own)
	if err != nil {
		return err
	}
	// The framework leaves tags_all known only if it has seen no change.
	quiet := prior != nil && planned.attrs[all].IsKnown() && resp.Plan.Raw.Equal(req.State.Raw)
	if quiet && plan.Unchanged() {
		return nil
	}
	// Old state that was not refreshed has a null here. The plan made during
	// apply may be quiet and keep it, so this one must allow for that.
	old := prior != nil && prior.All == nil
	if old && plan.Unchanged() {
		planned.attrs[all] = state.attrs[all]
	} else {
		plan.Open = plan.Open || (old && !plan.Whole())
		putPlan(planned, all, plan)
	}
	resp.Plan.Raw = planned.raw()
	if quiet {
		resp.Plan.Raw, err = unknownAfterUpdate(ctx, req, resp.Plan.Raw, p)
	}
	return err
}

// fitted gives the policy of an unconfigured provider the noun and shape of the
// resource's only pair of attributes x and x_all.
func fitted(policy tags.Policy, raw tftypes.Value) tags.Policy {
	p := taghook.Unwrap(policy)
	ty, ok := raw.Type().(tftypes.Object)
	if !ok || p.Configured || (len(p.Defaults) > 0 && !p.Unknown) {
		return policy
	}
	set, stringMap := tftypes.Set{ElementType: tftypes.String}, tftypes.Map{ElementType: tftypes.String}
	var nouns []string
	for name := range ty.AttributeTypes {
		if all := ty.AttributeTypes[name+"_all"]; set.Equal(all) || stringMap.Equal(all) {
			nouns = append(nouns, name)
		}
	}
	if p.Noun == "" && len(nouns) == 1 {
		p.Noun = nouns[0]
	}
	p.StringSet = p.StringSet || set.Equal(ty.AttributeTypes[p.AllAttribute()])
	return taghook.Wrap(p)
}

// settleUnset plans an Optional+Computed tags attribute that is not configured
// as what it is now, where the framework would leave it unknown.
func settleUnset(p *tagcore.Policy, rawConfig tftypes.Value, state, planned object) error {
	name := p.Attribute()
	if planned.attrs[name].IsKnown() {
		return nil
	}
	config, err := objectOf(rawConfig)
	if err != nil || !config.attrs[name].IsNull() {
		return err
	}
	if v, ok := state.attrs[name]; ok {
		planned.attrs[name] = v
	} else {
		planned.put(name, nil, tagcore.Layer{}, nil)
	}
	return nil
}

func putPlan(planned object, name string, plan tagcore.Plan) {
	ty := planned.ty.AttributeTypes[name]
	if _, isMap := ty.(tftypes.Map); plan.Open || (!isMap && !plan.Whole()) {
		planned.attrs[name] = tftypes.NewValue(ty, tftypes.UnknownValue)
		return
	}
	pending := make(map[string]tftypes.Value, len(plan.Pending))
	for _, k := range plan.Pending {
		pending[k] = tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
	}
	planned.put(name, plan.Known, tagcore.Layer{}, pending)
}

func unknownAfterUpdate(ctx context.Context, req resource.ModifyPlanRequest, planned tftypes.Value, p *tagcore.Policy) (tftypes.Value, error) {
	return tftypes.Transform(planned, func(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if _, named := at.LastStep().(tftypes.AttributeName); !named {
			return v, nil
		}
		if first := at.NextStep(); first == tftypes.AttributeName(p.Attribute()) || first == tftypes.AttributeName(p.AllAttribute()) {
			return v, nil
		}
		// The lookups fail for blocks and for members of an object attribute.
		attribute, err := req.Plan.Schema.AttributeAtTerraformPath(ctx, at)
		member := fwplan.Member{Attribute: attribute}
		if err != nil || !member.Computed() || plansItself(member) {
			return v, nil
		}
		found, _, err := tftypes.WalkAttributePath(req.Config.Raw, at)
		if configured, ok := found.(tftypes.Value); err == nil && ok && configured.IsNull() {
			return fwplan.UnknownFor(member, v), nil
		}
		return v, nil
	})
}

func plansItself(member fwplan.Member) bool {
	return member.HasDefault() || slices.ContainsFunc(member.Modifiers(), fwplan.Plans)
}
