package fwguard_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

func schemaErrors(t *testing.T, r resource.Resource) string {
	var resp resource.SchemaResponse
	wrap(r)().Schema(t.Context(), resource.SchemaRequest{}, &resp)
	return fmt.Sprint(resp.Diagnostics)
}

func TestMisplacedRules(t *testing.T) {
	optionalComputed := schema.StringAttribute{Optional: true, Computed: true, PlanModifiers: []planmodifier.String{dependsOn()}}
	defaulted := optionalComputed
	defaulted.Default = stringdefault.StaticString("x")
	for want, v := range map[string]schema.Attribute{
		".v: fwguard.Unordered does not fit: it is for a list":                  set(fwguard.Unordered()),
		".v[*].a: fwguard.ServerAdds does not fit":                              listOf(attributes{"a": text(fwguard.ServerAdds(isSystem))}),
		".v: fwguard.ServerDefault does not fit: its value is a tftypes.Bool":   text(fwguard.ServerDefault(types.BoolValue(true))),
		"its value must be known and not null":                                  text(fwguard.ServerDefault(types.StringNull())),
		".v: fwguard.Equivalent does not fit: its function takes a string":      listOf(attributes{"a": text()}, fwguard.Equivalent(fwguard.SameJSON)),
		"its function takes a int":                                              number(fwguard.Equivalent(func(a, b int) bool { return a == b })),
		"its function is nil":                                                   text(fwguard.Equivalent[string](nil)),
		"a mask is a string":                                                    number(fwguard.NotReturned("***")),
		".v: fwguard.Rule{} is no rule":                                         text(fwguard.Rule{}),
		".v: fwguard.DependsOn does not fit: the attribute is not Computed":     text(dependsOn()),
		"the attribute has a Default":                                           defaulted,
		"is Optional and lies in a set":                                         setOf(attributes{"a": optionalComputed}),
		"its input nope is not in the schema":                                   computed(dependsOn("nope")),
		"its input password is write-only":                                      computed(dependsOn("password")),
		".v.a: fwguard.DependsOn does not fit: its input v is the attribute it": object(attributes{"a": computed(dependsOn("v"))}),
		"names one element of the collection":                                   listOf(attributes{"b": text(), "a": computed(fwguard.DependsOn(path.MatchRoot("v").AtListIndex(0).AtName("b")))}),
	} {
		thing := story.Thing{Attributes: attributes{"v": v, "password": schema.StringAttribute{Optional: true, WriteOnly: true}}}
		if got := schemaErrors(t, thing); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARuleNeedsTheWrapper(t *testing.T) {
	told := story.Story{
		Server: story.Framework(story.Thing{Attributes: attributes{"v": text(fwguard.Exact())}}),
		Steps:  []story.Step{{Fails: "The attribute v has the rule fwguard.Exact, which works only in a resource that the provider lists through fwguard.Reconcile"}},
	}
	if err := told.InProcess(t.Context()); err != nil {
		t.Error(err)
	}
}

// complete has every optional interface, and records the calls.
type complete struct {
	story.Thing
	called map[string]bool
}

func (c complete) Configure(context.Context, resource.ConfigureRequest, *resource.ConfigureResponse) {
	c.called["Configure"] = true
}

func (c complete) ValidateConfig(context.Context, resource.ValidateConfigRequest, *resource.ValidateConfigResponse) {
	c.called["ValidateConfig"] = true
}

func (c complete) ModifyPlan(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse) {
	c.called["ModifyPlan"] = true
}

func (c complete) ImportState(context.Context, resource.ImportStateRequest, *resource.ImportStateResponse) {
	c.called["ImportState"] = true
}

func (c complete) IdentitySchema(context.Context, resource.IdentitySchemaRequest, *resource.IdentitySchemaResponse) {
	c.called["IdentitySchema"] = true
}

func (c complete) ConfigValidators(context.Context) []resource.ConfigValidator {
	c.called["ConfigValidators"] = true
	return nil
}

func (c complete) MoveState(context.Context) []resource.StateMover {
	c.called["MoveState"] = true
	return nil
}

func (c complete) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	c.called["UpgradeState"] = true
	return map[int64]resource.StateUpgrader{0: {StateUpgrader: c.FromVersion0}}
}

func (complete) FromVersion0(context.Context, resource.UpgradeStateRequest, *resource.UpgradeStateResponse) {
}

func (c complete) UpgradeIdentity(context.Context) map[int64]resource.IdentityUpgrader {
	c.called["UpgradeIdentity"] = true
	return nil
}

func TestEveryInterfaceIsForwarded(t *testing.T) {
	inner := complete{called: map[string]bool{}}
	outer := reflect.ValueOf(wrap(inner)())
	for _, name := range strings.Fields("Configure ValidateConfig ModifyPlan ImportState IdentitySchema ConfigValidators MoveState UpgradeState UpgradeIdentity") {
		method := outer.MethodByName(name)
		args := []reflect.Value{reflect.ValueOf(t.Context())}
		if method.Type().NumIn() == 3 {
			args = append(args, reflect.Zero(method.Type().In(1)), reflect.New(method.Type().In(2).Elem()))
		}
		method.Call(args)
		if !inner.called[name] {
			t.Errorf("%s is not forwarded", name)
		}
	}
	if got := schemaErrors(t, inner); got != "[]" {
		t.Error(got)
	}
}

// bare hides the optional methods of the resource in it.
type bare struct{ resource.Resource }

func TestNoInterfaceIsGained(t *testing.T) {
	once := wrap(bare{story.Thing{}})()
	if _, has := once.(resource.ResourceWithIdentity); has {
		t.Error("the wrapper has an identity")
	}
	var resp resource.ImportStateResponse
	once.(resource.ResourceWithImportState).ImportState(t.Context(), resource.ImportStateRequest{}, &resp)
	if !resp.Diagnostics.HasError() || resp.Diagnostics[0].Summary() != "Resource Import Not Implemented" {
		t.Errorf("got %v", resp.Diagnostics)
	}
	if wrap(once)() != once {
		t.Error("a wrapper is wrapped again")
	}
}

type future struct{ story.Thing }

func (future) Behave(context.Context) resource.ResourceBehavior { return resource.ResourceBehavior{} }

func TestALaterInterfaceIsReported(t *testing.T) {
	if got := schemaErrors(t, future{}); !strings.Contains(got, "the method Behave of fwguard_test.future uses resource.ResourceBehavior") {
		t.Error(got)
	}
}

func TestConcurrentUse(t *testing.T) {
	build := wrap((&api{answer: `"A"`}).thing(text(fwguard.Equivalent(strings.EqualFold))))
	var group sync.WaitGroup
	for range 10 {
		group.Add(1)
		go func() {
			defer group.Done()
			resp := create(t.Context(), build(), map[string]any{"id": "1", "v": "a"})
			if !strings.Contains(resp.State.Raw.String(), `"a"`) {
				t.Errorf("got %s", resp.State.Raw)
			}
		}()
	}
	group.Wait()
}
