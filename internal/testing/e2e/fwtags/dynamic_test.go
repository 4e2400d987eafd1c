package fwtags_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/testing/story"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/fwtags"
)

// echoing has one default tag, and a dynamic output whose type follows from its key.
func echoing(t *testing.T, key string) story.Server {
	policy := tags.Policy{}.With(tags.Defaults(map[string]string{key: "1"}))
	echo := func(ctx context.Context, state *tfsdk.State) {
		output := types.ObjectValueMust(map[string]attr.Type{key: types.StringType}, map[string]attr.Value{key: types.StringValue("1")})
		if diags := state.SetAttribute(ctx, path.Root("output"), types.DynamicValue(output)); diags.HasError() {
			t.Error(diags)
		}
	}
	return story.Framework(story.Thing{
		Attributes: map[string]schema.Attribute{
			"tags": fwtags.Attribute(), "tags_all": fwtags.AllAttribute(), "output": schema.DynamicAttribute{Computed: true},
		},
		OnPlan: func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
			fwtags.ModifyPlan(ctx, policy, req, resp)
		},
		OnCreate: func(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
			echo(ctx, &resp.State)
		},
		OnUpdate: func(ctx context.Context, _ resource.UpdateRequest, resp *resource.UpdateResponse) {
			echo(ctx, &resp.State)
		},
	})
}

func TestADynamicAttributeMayChangeItsType(t *testing.T) {
	story.Everywhere(t, func() story.Story {
		return story.Story{Server: echoing(t, "a"), Steps: []story.Step{{}, {Server: echoing(t, "b"), Plans: diffcheck.Update}}}
	})
}
