package fwid_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/idnorm/fwid"
)

func ExampleType() {
	ctx := context.Background()
	key, _ := idnorm.NewTemplate("/vaults/{vault}/keys/{key}", idnorm.Caseless("vault"))
	v, _ := fwid.Type{Template: key}.ValueFromString(ctx, types.StringValue("/vaults/v/keys/k"))
	for _, remote := range []string{"/Vaults/V/keys/k", "/vaults/v/keys/K"} {
		same, _ := v.(fwid.Value).StringSemanticEquals(ctx, fwid.NewValue(remote))
		fmt.Println(remote, same)
	}
	// Output:
	// /Vaults/V/keys/k true
	// /vaults/v/keys/K false
}

func ExampleNewValue() {
	stored, remote := fwid.NewValue("my-Vault"), fwid.NewValue("MY-VAULT")
	same, _ := stored.StringSemanticEquals(context.Background(), remote)
	fmt.Println(stored.Equal(remote), same)
	// Output: false true
}

func ExampleKeepSpelling() {
	req := planmodifier.StringRequest{StateValue: types.StringValue("my-Vault"), PlanValue: types.StringValue("MY-VAULT")}
	resp := planmodifier.StringResponse{PlanValue: req.PlanValue}
	fwid.KeepSpelling().PlanModifyString(context.Background(), req, &resp)
	fmt.Println(resp.PlanValue)
	// Output: "my-Vault"
}

func ExampleKeepSpellings() {
	ctx := context.Background()
	stored, _ := types.SetValueFrom(ctx, fwid.Type{}, []string{"Al", "bo"})
	planned, _ := types.SetValueFrom(ctx, fwid.Type{}, []string{"BO", "AL"})
	resp := planmodifier.SetResponse{PlanValue: planned}
	fwid.KeepSpellings().PlanModifySet(ctx, planmodifier.SetRequest{StateValue: stored, PlanValue: planned}, &resp)
	fmt.Println(resp.PlanValue)
	// Output: ["Al","bo"]
}

func ExampleModifyPlan() {
	vault := func(name string, etag any) tftypes.Value {
		return tftypes.NewValue(
			tftypes.Object{AttributeTypes: map[string]tftypes.Type{"name": tftypes.String, "etag": tftypes.String}},
			map[string]tftypes.Value{"name": tftypes.NewValue(tftypes.String, name), "etag": tftypes.NewValue(tftypes.String, etag)})
	}
	req := resource.ModifyPlanRequest{State: tfsdk.State{Raw: vault("my-Vault", "1")}, Config: tfsdk.Config{Raw: vault("MY-VAULT", nil)}}
	// KeepSpelling has undone the edit, but the framework has marked etag unknown.
	resp := resource.ModifyPlanResponse{Plan: tfsdk.Plan{Raw: vault("my-Vault", tftypes.UnknownValue)}}
	fwid.ModifyPlan(context.Background(), req, &resp)
	fmt.Println("no changes:", resp.Plan.Raw.Equal(req.State.Raw))
	// Output: no changes: true
}
