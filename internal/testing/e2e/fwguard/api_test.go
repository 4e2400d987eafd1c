package fwguard_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

type attributes = map[string]schema.Attribute

// api answers with fixed JSON for the attribute v, as a resource that flattens every response does.
type api struct {
	answer string
	// afterWrite, if set, becomes the answer at the next write.
	afterWrite string
}

func (a *api) flatten(ctx context.Context, state *tfsdk.State, diags *diag.Diagnostics) {
	raw := tfprotov6.RawState{JSON: []byte(`{"id": "1", "v": ` + a.answer + `}`)}
	v, err := raw.Unmarshal(state.Schema.Type().TerraformType(ctx))
	if err != nil {
		diags.AddError("Bad answer", err.Error())
	}
	state.Raw = v
}

func (a *api) write(ctx context.Context, state *tfsdk.State, diags *diag.Diagnostics) {
	if a.afterWrite != "" {
		a.answer, a.afterWrite = a.afterWrite, ""
	}
	a.flatten(ctx, state, diags)
}

func (a *api) thing(v schema.Attribute) story.Thing {
	return story.Thing{
		Attributes: attributes{"id": stableID(), "v": v},
		OnCreate: func(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
			a.write(ctx, &resp.State, &resp.Diagnostics)
		},
		OnUpdate: func(ctx context.Context, _ resource.UpdateRequest, resp *resource.UpdateResponse) {
			a.write(ctx, &resp.State, &resp.Diagnostics)
		},
		OnRead: func(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
			a.flatten(ctx, &resp.State, &resp.Diagnostics)
		},
	}
}

func stableID() schema.Attribute {
	return schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
}

func wrap(r resource.Resource, opts ...fwguard.Option) func() resource.Resource {
	return fwguard.Reconcile([]func() resource.Resource{func() resource.Resource { return r }}, opts...)[0]
}

func wrapped(r resource.Resource, opts ...fwguard.Option) story.Server {
	return story.FrameworkOf(wrap(r, opts...))
}

// as turns rules into the plan modifiers of one type.
func as[M any](rules []fwguard.Rule) (modifiers []M) {
	for _, r := range rules {
		modifiers = append(modifiers, any(r).(M))
	}
	return modifiers
}

func text(rules ...fwguard.Rule) schema.Attribute {
	return schema.StringAttribute{Optional: true, PlanModifiers: as[planmodifier.String](rules)}
}

func computed(rules ...fwguard.Rule) schema.Attribute {
	return schema.StringAttribute{Computed: true, PlanModifiers: as[planmodifier.String](rules)}
}

func number(rules ...fwguard.Rule) schema.Attribute {
	return schema.Float64Attribute{Optional: true, PlanModifiers: as[planmodifier.Float64](rules)}
}

func list(rules ...fwguard.Rule) schema.Attribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: as[planmodifier.List](rules)}
}

func set(rules ...fwguard.Rule) schema.Attribute {
	return schema.SetAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: as[planmodifier.Set](rules)}
}

func labels(rules ...fwguard.Rule) schema.Attribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: as[planmodifier.Map](rules)}
}

func object(members attributes, rules ...fwguard.Rule) schema.Attribute {
	return schema.SingleNestedAttribute{Optional: true, Attributes: members, PlanModifiers: as[planmodifier.Object](rules)}
}

func listOf(members attributes, rules ...fwguard.Rule) schema.Attribute {
	element := schema.NestedAttributeObject{Attributes: members}
	return schema.ListNestedAttribute{Optional: true, NestedObject: element, PlanModifiers: as[planmodifier.List](rules)}
}

func setOf(members attributes, rules ...fwguard.Rule) schema.Attribute {
	element := schema.NestedAttributeObject{Attributes: members}
	return schema.SetNestedAttribute{Optional: true, NestedObject: element, PlanModifiers: as[planmodifier.Set](rules)}
}

// warns checks what a CLI printed, or what plantest passed on.
func warns(want string) func(story.Outcome) error {
	return func(o story.Outcome) error {
		if !strings.Contains(story.Unwrapped(o.Printed), want) {
			return fmt.Errorf("want a warning with %q, got:\n%s", want, o.Printed)
		}
		return nil
	}
}
