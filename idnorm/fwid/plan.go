package fwid

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/idnorm"
)

// KeepSpelling plans the stored value if the configured one names the same
// object. List it before RequiresReplace.
func KeepSpelling() planmodifier.String { return keep{} }

// KeepSpellings is [KeepSpelling] for a set of IDs. Terraform lets a plan hold
// the whole stored set or the whole configured one, so any real edit also takes
// over the configured spellings.
func KeepSpellings() planmodifier.Set { return keep{} }

type keep struct{}

func (keep) Description(context.Context) string {
	return "A change of letter case alone does not change this value."
}

func (k keep) MarkdownDescription(ctx context.Context) string { return k.Description(ctx) }

func (keep) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if !known(req.StateValue) || !known(req.PlanValue) {
		return
	}
	var t Type
	if req.Plan.Schema != nil {
		declared, _ := req.Plan.Schema.TypeAtPath(ctx, req.Path)
		t, _ = declared.(Type) // a plain string compares as the zero Type does
	}
	if t.same(req.StateValue.ValueString(), req.PlanValue.ValueString()) {
		resp.PlanValue = req.StateValue
	}
}

func (keep) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	stored, ok := knownStrings(ctx, req.StateValue)
	planned, alsoOK := knownStrings(ctx, req.PlanValue)
	if !ok || !alsoOK || len(stored) != len(planned) {
		return
	}
	if t, _ := req.PlanValue.ElementType(ctx).(Type); t.Template != nil {
		// A template has no key to sort by.
		for _, id := range planned {
			i := slices.IndexFunc(stored, func(s string) bool { return t.same(s, id) })
			if i < 0 {
				return
			}
			stored = slices.Delete(stored, i, i+1)
		}
	} else if !slices.Equal(sortedKeys(stored), sortedKeys(planned)) {
		return
	}
	resp.PlanValue = req.StateValue
}

func sortedKeys(ids []string) []string {
	for i, id := range ids {
		ids[i] = idnorm.Key(id)
	}
	slices.Sort(ids)
	return ids
}

func knownStrings(ctx context.Context, set basetypes.SetValue) (ids []string, ok bool) {
	for _, e := range set.Elements() {
		id, ok := knownString(ctx, e)
		if !ok {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, known(set)
}

func knownString(ctx context.Context, v attr.Value) (string, bool) {
	valuable, ok := v.(basetypes.StringValuable)
	if !ok || !known(v) {
		return "", false
	}
	s, diags := valuable.ToStringValue(ctx)
	return s.ValueString(), !diags.HasError()
}

// ModifyPlan makes a case-only edit plan nothing. The framework marks computed
// attributes unknown before [KeepSpelling] undoes the edit; if nothing else is
// left of the change, ModifyPlan gives them their values back. Call it first in
// the resource's ModifyPlan. It is not needed if they all use UseStateForUnknown.
func ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if resp == nil || req.State.Raw.IsNull() || resp.Plan.Raw.IsNull() || req.Config.Raw.IsNull() || !req.Config.Raw.IsFullyKnown() {
		return
	}
	// Without a respelling, the unknowns are the deliberate work of a plan modifier.
	respelled := !matches(req.State.Raw, req.Config.Raw, tftypes.Value.IsNull)
	if respelled && matches(req.State.Raw, resp.Plan.Raw, func(v tftypes.Value) bool { return !v.IsKnown() }) {
		resp.Plan.Raw = req.State.Raw.Copy()
	}
}

// matches reports whether planned equals stored, except where it is open.
func matches(stored, planned tftypes.Value, open func(tftypes.Value) bool) bool {
	if open(planned) || planned.Equal(stored) {
		return true
	}
	recurse := func(stored, planned tftypes.Value) bool { return matches(stored, planned, open) }
	if planned.IsNull() || stored.IsNull() {
		return false
	}
	var storedMap, plannedMap map[string]tftypes.Value
	if stored.As(&storedMap) == nil && planned.As(&plannedMap) == nil {
		return maps.EqualFunc(storedMap, plannedMap, recurse)
	}
	var old, next []tftypes.Value
	if stored.As(&old) != nil || planned.As(&next) != nil || len(old) != len(next) {
		return false
	}
	if _, isSet := planned.Type().(tftypes.Set); !isSet {
		return slices.EqualFunc(old, next, recurse)
	}
	old = slices.Clone(old)
	for _, e := range next {
		i := slices.IndexFunc(old, func(o tftypes.Value) bool { return recurse(o, e) })
		if i < 0 {
			return false
		}
		old = slices.Delete(old, i, i+1)
	}
	return true
}
