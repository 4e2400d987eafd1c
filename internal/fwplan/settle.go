package fwplan

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// Settle returns the prior state if nothing is left of a change but the unknowns
// that the framework made for it, and otherwise planned. The framework marks computed
// attributes unknown before a hook can undo the edit that it saw.
//
// An unknown that the provider set on purpose stays, and so does the update: it may
// be all that shows of a new write-only password.
func Settle(ctx context.Context, req resource.ModifyPlanRequest, planned tftypes.Value) tftypes.Value {
	if req.State.Raw.IsNull() || !req.Config.Raw.IsFullyKnown() {
		return planned
	}
	isUnknown := func(_, planned tftypes.Value) bool { return !planned.IsKnown() }
	if !tfvalue.Matches(req.State.Raw, planned, isUnknown) {
		return planned
	}
	members := Root(req.Plan)
	before := tfvalue.Members(req.Plan.Raw)
	for name, v := range tfvalue.Members(planned) {
		if v.IsFullyKnown() {
			continue
		}
		setByResource := len(before) > 0 && !v.Equal(before[name])
		if setByResource || setByModifier(ctx, req, name, members[name]) || nestedModifierMaySet(members[name], v) {
			return planned
		}
	}
	return req.State.Raw.Copy()
}

// setByModifier asks whether a top-level member's modifiers would change a plan in
// which nothing else changes.
func setByModifier(ctx context.Context, req resource.ModifyPlanRequest, name string, member Member) bool {
	if allStock(member.Modifiers()) {
		return false
	}
	at := path.Root(name)
	var configured, stored attr.Value
	diags := req.Config.GetAttribute(ctx, at, &configured)
	diags.Append(req.State.GetAttribute(ctx, at, &stored)...)
	if diags.HasError() {
		return true
	}
	req.Plan = tfsdk.Plan(req.State)
	trial := Trial{Member: member, Path: at, Request: req, Config: configured, Plan: stored, State: stored}
	verdict, err := trial.Run(ctx)
	if err != nil {
		return true
	}
	raw, err := verdict.Plan.ToTerraformValue(ctx)
	return err != nil || !raw.IsFullyKnown()
}

// nestedModifierMaySet reports whether an unknown inside v lies under one of the
// provider's own modifiers.
func nestedModifierMaySet(member Member, v tftypes.Value) bool {
	members := member.Members()
	if members == nil || v.IsFullyKnown() {
		return false
	}
	if !allStock(member.ElementModifiers()) {
		return true
	}
	for _, object := range objects(v) {
		for name, inner := range tfvalue.Members(object) {
			if inner.IsFullyKnown() {
				continue
			}
			if !allStock(members[name].Modifiers()) || nestedModifierMaySet(members[name], inner) {
				return true
			}
		}
	}
	return false
}

// objects returns the one or many objects of a block or a nested attribute.
func objects(v tftypes.Value) []tftypes.Value {
	switch v.Type().(type) {
	case tftypes.Object:
		return []tftypes.Value{v}
	case tftypes.Map:
		var all []tftypes.Value
		for _, object := range tfvalue.Members(v) {
			all = append(all, object)
		}
		return all
	}
	return tfvalue.Elements(v)
}

func allStock(modifiers []planmodifier.Describer) bool {
	return !slices.ContainsFunc(modifiers, func(m planmodifier.Describer) bool { return !isStock(m) })
}

// UnknownFor returns the unknown that the framework would plan for an attribute
// that holds v. That of a dynamic attribute may take any type.
func UnknownFor(member Member, v tftypes.Value) tftypes.Value {
	if _, isDynamic := member.Type().(basetypes.DynamicTypable); isDynamic {
		return tfvalue.Unknown(tftypes.DynamicPseudoType)
	}
	return tfvalue.Unknown(v.Type())
}
