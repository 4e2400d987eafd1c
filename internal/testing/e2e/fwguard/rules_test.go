package fwguard_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/idnorm/fwid"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

type rules = []fwguard.Rule

// quirk is one habit of an API, and what mends it.
type quirk struct {
	attribute func(...fwguard.Rule) schema.Attribute
	rules     rules
	option    fwguard.Option

	config, answer string // HCL, and the API's JSON for it
	edit           string // another configuration, whose write is lost
	drift          string // another answer
}

func rule(members func(...fwguard.Rule) attributes, of func(attributes, ...fwguard.Rule) schema.Attribute) func(...fwguard.Rule) schema.Attribute {
	return func(r ...fwguard.Rule) schema.Attribute { return of(members(r...)) }
}

func isSystem(name string) bool { return strings.HasPrefix(name, "sys") }

var quirks = map[string]quirk{
	"no rule":       {attribute: list, config: `null`, answer: `[]`, edit: `["a"]`, drift: `["x"]`},
	"EmptyIsNull":   {attribute: set, option: fwguard.EmptyIsNull(), config: `[]`, answer: `null`, edit: `["a"]`, drift: `["x"]`},
	"ZeroIsNull":    {attribute: number, rules: rules{fwguard.ZeroIsNull()}, config: `0`, answer: `null`, edit: `1`, drift: `2`},
	"ServerDefault": {attribute: text, rules: rules{fwguard.ServerDefault(types.StringValue("auto"))}, config: `null`, answer: `"auto"`, edit: `"on"`, drift: `""`},
	"Unordered":     {attribute: list, rules: rules{fwguard.Unordered()}, config: `["b", "a", "b"]`, answer: `["a", "b", "b"]`, edit: `["b", "a", "a"]`, drift: `["a", "b"]`},
	"ServerAdds":    {attribute: labels, rules: rules{fwguard.ServerAdds(isSystem)}, config: `{ a = "1" }`, answer: `{"a": "1", "sys": "2"}`, edit: `{}`, drift: `{"a": "1", "b": "1", "sys": "2"}`},
	"Equivalent":    {attribute: text, rules: rules{fwguard.Equivalent(fwguard.SameDuration)}, config: `"90m"`, answer: `"1h30m0s"`, edit: `"91m"`, drift: `"1h"`},
	"NotReturned in a set": {
		attribute: rule(func(r ...fwguard.Rule) attributes {
			return attributes{"id": computed(), "user": text(), "note": text(), "password": text(r...)}
		}, setOf),
		rules:  rules{fwguard.NotReturned("***")},
		config: `[{ user = "a", password = "1" }, { user = "b", password = "2" }]`,
		answer: `[{"id": "7", "user": "b", "note": "", "password": "***"}, {"id": "8", "user": "a", "note": ""}]`,
		edit:   `[{ user = "a", password = "1" }, { user = "c", password = "2" }]`,
		drift:  `[{"id": "7", "user": "b", "note": "x", "password": "***"}, {"id": "8", "user": "a"}]`,
	},
}

const inconsistent = "inconsistent result"

func TestEachRule(t *testing.T) {
	for name, q := range quirks {
		body := "v = " + q.config
		t.Run(name+"/naive", func(t *testing.T) {
			t.Parallel()
			story.Everywhere(t, func() story.Story {
				remote := &api{answer: q.answer}
				return story.Story{Server: story.Framework(remote.thing(q.attribute())), Steps: []story.Step{{Body: body, Fails: inconsistent}}}
			})
		})
		t.Run(name+"/wrapped", func(t *testing.T) {
			t.Parallel()
			story.Everywhere(t, func() story.Story {
				remote := &api{answer: q.answer}
				drifts := func() { remote.answer, remote.afterWrite = q.drift, q.answer }
				return story.Story{Server: wrapped(remote.thing(q.attribute(q.rules...)), q.option), Steps: []story.Step{
					{Body: body},
					{Body: body, Before: drifts, Plans: diffcheck.Update},
					{Body: "v = " + q.edit, Fails: inconsistent, Check: warns("The result differs from the plan")},
				}}
			})
		})
		t.Run(name+"/import", func(t *testing.T) {
			t.Parallel()
			story.Everywhere(t, func() story.Story {
				remote := &api{answer: q.answer}
				return story.Story{Server: wrapped(remote.thing(q.attribute(q.rules...)), q.option), Steps: []story.Step{{Body: body, Import: "1"}}}
			})
		})
	}
}

// TestWhatIsEquivalent has a row for each edge of a rule. warning is empty if the apply must pass.
func TestWhatIsEquivalent(t *testing.T) {
	pair := attributes{"a": text(), "n": number()}
	plain := schema.ObjectAttribute{
		Optional: true, AttributeTypes: map[string]attr.Type{"n": types.Int64Type},
		PlanModifiers: []planmodifier.Object{fwguard.ZeroIsNull()},
	}
	open := attributes{"port": schema.Int64Attribute{Optional: true, Computed: true}, "name": text(), "note": text()}
	sameLength := fwguard.Equivalent(func(want, got types.List) bool { return len(want.Elements()) == len(got.Elements()) })
	namedSystem := fwguard.ServerAdds(func(o types.Object) bool { return o.Attributes()["a"].Equal(types.StringValue("sys")) })
	for _, c := range []struct {
		v                       schema.Attribute
		option                  fwguard.Option
		config, answer, warning string
	}{
		{v: text(), config: `null`, answer: `""`},
		{v: list(), config: `[]`, answer: `null`, warning: ".v: was set to an empty value, but came back null. Check that it was sent. If the API means the same by both, use fwguard.EmptyIsNull"},
		{v: number(), config: `null`, answer: `0`, warning: ".v: was not set, but came back"},
		{v: object(pair), config: `null`, answer: `{}`, warning: ".v: was not set"},
		{v: labels(), config: `{}`, answer: `{"secret": ""}`, warning: ".v: came back with 0 missing and 1 extra"},
		{v: labels(), config: `{ secret = "a" }`, answer: `{"secret": "A"}`, warning: ".v[*]: differs only in letter case"},
		{v: text(fwguard.Exact()), config: `null`, answer: `""`, warning: ".v: was not set"},
		{v: list(fwguard.Exact()), option: fwguard.EmptyIsNull(), config: `[]`, answer: `null`, warning: ".v: was set to an empty value"},
		{v: object(pair, fwguard.ZeroIsNull()), config: `null`, answer: `{"a": "", "n": 0}`},
		{v: object(pair, fwguard.ZeroIsNull()), config: `{ a = "x" }`, answer: `{"a": "x", "n": 0}`, warning: ".v.n: was not set"},
		{v: object(attributes{}, fwguard.ZeroIsNull()), config: `{}`, answer: `null`, warning: ".v: was set, but came back empty"},
		{v: plain, config: `{ n = null }`, answer: `{"n": 0}`},
		{v: text(fwguard.NotReturned("***")), config: `null`, answer: `"***"`, warning: ".v: was not set"},
		{v: text(fwguard.NotReturned()), config: `"secret"`, answer: `"***"`, warning: ".v: came back masked"},
		{v: labels(fwguard.NotReturned("***")), config: `{ k = "secret" }`, answer: `{"k": "***"}`},
		{v: object(attributes{"a": text(), "id": computed()}, fwguard.NotReturned()), config: `{ a = "secret" }`, answer: `null`},
		{v: list(), config: `["a", "b"]`, answer: `["b", "a"]`, warning: ".v: came back in another order"},
		{v: list(fwguard.ServerAdds(isSystem)), config: `["a", "sys"]`, answer: `["sys", "a", "sys"]`},
		{v: list(fwguard.ServerAdds(isSystem)), config: `["a", "b"]`, answer: `["b", "sys", "a"]`, warning: "another order"},
		{v: set(fwguard.ServerAdds(isSystem)), config: `null`, answer: `["sys"]`},
		{v: setOf(pair, namedSystem), config: `[{ a = "x" }]`, answer: `[{"a": "sys"}, {"a": "x"}]`},
		{v: list(sameLength), config: `["a"]`, answer: `["b"]`},
		{v: list(fwguard.Unordered(), fwguard.Equivalent(strings.EqualFold)), config: `["a", "b"]`, answer: `["B", "A"]`},
		{v: number(), config: `0.1`, answer: `0.10000000149011612`, warning: "fwguard.SameFloat32"},
		{v: number(fwguard.Equivalent(fwguard.SameFloat32)), config: `0.1`, answer: `0.10000000149011612`},
		{v: text(), config: `"{\"a\": 1}"`, answer: `"{\"a\":1.0}"`, warning: "fwguard.SameJSON"},
		{v: listOf(pair), config: `[{ a = "secret" }]`, answer: `[{"a": "secret\n"}]`, warning: ".v[0].a: differs only in trailing white space"},
		{v: setOf(pair), config: `[{ a = "x" }, { a = "secret", n = 1 }]`, answer: `[{"a": "x"}, {"a": "secret"}]`, warning: ".v[*].n: was set, but came back empty"},
		// Taking the first element that fits would leave the second without one.
		{v: setOf(open), config: `[{ name = "a" }, { name = "a", port = 80 }]`, answer: `[{"name": "a", "port": 80, "note": ""}, {"name": "a", "port": 81, "note": ""}]`},
		// Terraform would let the two planned elements turn out as this one, if it were mended.
		{v: setOf(open), config: `[{ name = "a" }, { name = "a", port = 80 }]`, answer: `[{"name": "a", "port": 80, "note": ""}]`, warning: ".v: came back with 2 missing"},
		{v: setOf(attributes{"id": schema.StringAttribute{Required: true, CustomType: fwid.Type{}}, "note": text()}), config: `[{ id = "a" }, { id = "b" }]`, answer: `[{"id": "B", "note": ""}, {"id": "A"}]`},
	} {
		step := story.Step{Body: "v = " + c.config}
		if c.warning != "" {
			step.Fails = inconsistent
			step.Check = func(o story.Outcome) error {
				if strings.Contains(o.Printed, "secret") {
					return fmt.Errorf("a value or a key is printed: %s", o.Printed)
				}
				return warns(c.warning)(o)
			}
		}
		remote := &api{answer: c.answer}
		told := story.Story{Server: wrapped(remote.thing(c.v), c.option), Steps: []story.Step{step}}
		if err := told.InProcess(t.Context()); err != nil {
			t.Errorf("answer %s: %v", c.answer, err)
		}
	}
}

func TestDriftKeepsTheSecretOfAnElement(t *testing.T) {
	remote := &api{answer: `[{"user": "a", "seen": "1"}]`}
	v := setOf(attributes{"user": text(), "seen": computed(), "password": text(fwguard.NotReturned())})
	const body = `v = [{ user = "a", password = "p" }]`
	told := story.Story{Server: wrapped(remote.thing(v)), Steps: []story.Step{
		{Body: body},
		{Body: body, Before: func() { remote.answer = `[{"user": "a", "seen": "2"}]` }, Plans: diffcheck.NoOp},
	}}
	if err := told.InProcess(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestWrappingPlansNothingNew(t *testing.T) {
	tell := func(name string, v schema.Attribute, onPlan func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse), answer string, step story.Step) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story.Everywhere(t, func() story.Story {
				thing := (&api{answer: answer}).thing(v)
				thing.OnPlan = onPlan
				return story.Story{Server: wrapped(thing, fwguard.EmptyIsNull()), Steps: []story.Step{step}}
			})
		})
	}
	tell("state from SDKv2", text(), nil, `null`, story.Step{State: `{"id": "1", "v": ""}`, Plans: diffcheck.NoOp})
	tell("an imported empty value that is left out", text(), nil, `""`, story.Step{Import: "1", Plans: diffcheck.NoOp})
	tell("a computed empty value", computed(), nil, `""`, story.Step{Import: "1", Plans: diffcheck.NoOp, Holds: `{"v": ""}`})

	spelled := story.Step{Import: "1", Body: `v = ""`, Plans: diffcheck.Update}
	replacing := schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}}
	tell("an imported empty value under RequiresReplace", replacing, nil, `""`, spelled)
	tell("an imported empty value that ModifyPlan replaces for", text(), func(_ context.Context, _ resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		resp.RequiresReplace.Append(path.Root("v"))
	}, `""`, spelled)
}

func TestStockComparisons(t *testing.T) {
	for _, c := range []struct {
		same      func(want, got string) bool
		want, got string
		equal     bool
	}{
		{fwguard.SameJSON, `{"a": [1, 2], "b": 1.50e1}`, `{"b":15,"a":[1,2]}`, true},
		{fwguard.SameJSON, `-0.0`, `0`, true},
		{fwguard.SameJSON, `1e999999999`, `10e999999998`, true},
		{fwguard.SameJSON, `9007199254740993`, `9007199254740992`, false},
		{fwguard.SameJSON, `[1, 2]`, `[2, 1]`, false},
		{fwguard.SameJSON, `{"a": null}`, `{}`, false},
		{fwguard.SameJSON, `{} {}`, `{}`, false},
		{fwguard.SameJSON, ``, ``, false},
		{fwguard.SameTime, "2026-01-01T01:00:00+01:00", "2026-01-01T00:00:00.000Z", true},
		{fwguard.SameTime, "2026-01-01T00:00:00.1Z", "2026-01-01T00:00:00Z", false},
		{fwguard.SameTime, "today", "today", false},
		{fwguard.SameDuration, "60s", "1m", true},
		{fwguard.SameDuration, "1d", "24h", false},
		{fwguard.SameTrimmed, "a \t\r\n", "a", true},
		{fwguard.SameTrimmed, " a", "a", false},
	} {
		if got := c.same(c.want, c.got); got != c.equal {
			t.Errorf("%q and %q: got %t", c.want, c.got, got)
		}
	}
	if !fwguard.SameFloat32(0.3, float64(float32(0.3))) || fwguard.SameFloat32(1e-60, 0) || fwguard.SameFloat32(1e60, 1e61) {
		t.Error("SameFloat32 must allow for rounding, and for neither underflow nor overflow")
	}
}
