package story

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Thing is a framework resource that stores what is planned, with "computed" or
// null for what is unknown. Each function that is set runs after that.
type Thing struct {
	Attributes map[string]schema.Attribute
	Blocks     map[string]schema.Block

	OnPlan   func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)
	OnCreate func(context.Context, resource.CreateRequest, *resource.CreateResponse)
	OnRead   func(context.Context, resource.ReadRequest, *resource.ReadResponse)
	OnUpdate func(context.Context, resource.UpdateRequest, *resource.UpdateResponse)
}

// Metadata names the resource acme_thing.
func (Thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_thing"
}

// Schema gives the attributes and blocks.
func (r Thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: r.Attributes, Blocks: r.Blocks}
}

// ModifyPlan calls OnPlan.
func (r Thing) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.OnPlan != nil {
		r.OnPlan(ctx, req, resp)
	}
}

// Create stores the plan, and calls OnCreate.
func (r Thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = settled(req.Plan.Raw)
	if r.OnCreate != nil {
		r.OnCreate(ctx, req, resp)
	}
}

// Read calls OnRead.
func (r Thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if r.OnRead != nil {
		r.OnRead(ctx, req, resp)
	}
}

// Update stores the plan, and calls OnUpdate.
func (r Thing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = settled(req.Plan.Raw)
	if r.OnUpdate != nil {
		r.OnUpdate(ctx, req, resp)
	}
}

// Delete does nothing.
func (Thing) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

// ImportState sets the attribute id.
func (Thing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func settled(planned tftypes.Value) tftypes.Value {
	// The function below cannot fail.
	state, _ := tftypes.Transform(planned, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		switch {
		case v.IsKnown():
			return v, nil
		case v.Type().Is(tftypes.String):
			return tftypes.NewValue(tftypes.String, "computed"), nil
		}
		return tftypes.NewValue(v.Type(), nil), nil
	})
	return state
}
