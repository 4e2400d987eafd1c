package fwplan

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// A Trial asks a member's plan modifiers what they would make of a value.
type Trial struct {
	Member  Member
	Path    path.Path
	Request resource.ModifyPlanRequest // for its Config, Plan, State and Private

	Config, Plan, State attr.Value // of the member
	// Skip leaves modifiers out, if it is set.
	Skip func(planmodifier.Describer) bool
}

// Verdict is the outcome of a [Trial].
type Verdict struct {
	Plan     attr.Value
	Replaces bool
}

// Run calls the modifiers in order, as the framework does. It fails if one does,
// and if one writes private state: the framework has called it before, and it
// would not answer the same again.
func (t Trial) Run(ctx context.Context) (verdict Verdict, err error) {
	defer safe.Recover(&err, "trying the plan modifiers of "+t.Path.String())
	blank := t
	private := reflect.ValueOf(&blank.Request.Private).Elem()
	private.Set(reflect.New(private.Type().Elem()))
	// What the modifiers say to blank private state does not count, only what they write.
	_, _ = blank.call(ctx)
	if !private.Elem().IsZero() {
		return Verdict{}, errors.New("a plan modifier writes private state")
	}
	return t.call(ctx)
}

func (t Trial) call(ctx context.Context) (Verdict, error) {
	verdict := Verdict{Plan: t.Plan}
	modifiers := field(t.Member.value(), "PlanModifiers")
	if !modifiers.IsValid() {
		return verdict, nil
	}
	for i := range modifiers.Len() {
		modifier := modifiers.Index(i)
		if t.Skip != nil && t.Skip(unwrapped(modifier.Interface().(planmodifier.Describer))) {
			continue
		}
		modify := planModifyMethod(modifier)
		req := t.newRequest(ctx, modify.Type().In(1), verdict.Plan)
		resp := reflect.New(modify.Type().In(2).Elem()).Elem()
		resp.FieldByName("PlanValue").Set(req.FieldByName("PlanValue"))
		resp.FieldByName("Private").Set(req.FieldByName("Private"))

		modify.Call([]reflect.Value{reflect.ValueOf(ctx), req, resp.Addr()})

		if resp.FieldByName("Diagnostics").Interface().(diag.Diagnostics).HasError() {
			return verdict, errors.New("a plan modifier failed")
		}
		verdict.Plan = resp.FieldByName("PlanValue").Interface().(attr.Value)
		verdict.Replaces = verdict.Replaces || resp.FieldByName("RequiresReplace").Bool()
	}
	return verdict, nil
}

// planModifyMethod returns PlanModifyString of a planmodifier.String, and so on.
func planModifyMethod(modifier reflect.Value) reflect.Value {
	for i := range modifier.NumMethod() {
		if strings.HasPrefix(modifier.Type().Method(i).Name, "PlanModify") {
			return modifier.Method(i)
		}
	}
	return reflect.Value{}
}

func (t Trial) newRequest(ctx context.Context, ty reflect.Type, plan attr.Value) reflect.Value {
	req := reflect.New(ty).Elem()
	req.FieldByName("Path").Set(reflect.ValueOf(t.Path))
	req.FieldByName("PathExpression").Set(reflect.ValueOf(t.Path.Expression()))
	whole := reflect.ValueOf(t.Request)
	for _, name := range []string{"Config", "Plan", "State", "Private"} {
		req.FieldByName(name).Set(whole.FieldByName(name))
	}
	for name, v := range map[string]attr.Value{"ConfigValue": t.Config, "PlanValue": plan, "StateValue": t.State} {
		target := req.FieldByName(name)
		// A value of a custom type gives the plain one through ToStringValue, and so on.
		convert := reflect.ValueOf(v).MethodByName("To" + target.Type().Name())
		target.Set(convert.Call([]reflect.Value{reflect.ValueOf(ctx)})[0])
	}
	return req
}
