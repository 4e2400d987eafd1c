package fwid

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/fwplan"
	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// ModifyPlan makes a case-only edit plan nothing. The framework marks computed
// attributes unknown before [KeepSpelling] undoes the edit; if nothing else is
// left of the change, ModifyPlan gives them their values back. An unknown that a
// plan modifier set on purpose stays, and so does the update.
//
// Call it first in the resource's ModifyPlan. It is not needed if every computed
// attribute uses UseStateForUnknown.
func ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if resp == nil || req.State.Raw.IsNull() || resp.Plan.Raw.IsNull() || req.Config.Raw.IsNull() {
		return
	}
	// A write-only value is null in the state, and no respelling.
	eitherNull := func(stored, configured tftypes.Value) bool { return stored.IsNull() || configured.IsNull() }
	err := safe.Do("fwid.ModifyPlan", func() {
		respelled := !tfvalue.Matches(req.State.Raw, req.Config.Raw, eitherNull)
		if respelled {
			resp.Plan.Raw = fwplan.Settle(ctx, req, resp.Plan.Raw)
		}
	})
	if err != nil {
		resp.Diagnostics.AddError("Cannot plan the resource", err.Error())
	}
}
