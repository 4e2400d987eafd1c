package fwguard_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
)

// webhook stores what its API answers: "" for an unset note, and a default for the method.
type webhook struct{ resource.Resource }

type webhookModel struct {
	Note   types.String `tfsdk:"note"`
	Method types.String `tfsdk:"method"`
}

func (webhook) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"note": schema.StringAttribute{Optional: true},
		"method": schema.StringAttribute{
			Optional:      true,
			PlanModifiers: []planmodifier.String{fwguard.ServerDefault(types.StringValue("POST"))},
		},
	}
}

func (webhook) Create(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
	resp.Diagnostics = resp.State.Set(ctx, webhookModel{Note: types.StringValue(""), Method: types.StringValue("POST")})
}

// create calls Create as the framework does for a configuration that sets nothing.
func create(r resource.Resource) (stored webhookModel) {
	ctx := context.Background()
	var described resource.SchemaResponse
	r.Schema(ctx, resource.SchemaRequest{}, &described)
	plan := tfsdk.Plan{Schema: described.Schema}
	plan.Set(ctx, webhookModel{})
	resp := resource.CreateResponse{State: tfsdk.State{Schema: described.Schema, Raw: tftypes.NewValue(plan.Raw.Type(), nil)}}
	r.Create(ctx, resource.CreateRequest{Plan: plan}, &resp)
	resp.State.Get(ctx, &stored)
	return stored
}

func ExampleReconcile() {
	// A provider's Resources method returns this list.
	resources := fwguard.Reconcile([]func() resource.Resource{func() resource.Resource { return webhook{} }})

	fmt.Println("planned:", webhookModel{})
	fmt.Println("naive:  ", create(webhook{}))
	fmt.Println("wrapped:", create(resources[0]()))
	// Output:
	// planned: {<null> <null>}
	// naive:   {"" "POST"}
	// wrapped: {<null> <null>}
}

func ExampleContainsJSON() {
	fmt.Println(fwguard.ContainsJSON(`{"limit": 5}`, `{"limit": 5, "window": null}`))
	fmt.Println(fwguard.ContainsJSON(`{"limit": 5}`, `{"window": null}`))
	// Output:
	// true
	// false
}
