package fwid

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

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
