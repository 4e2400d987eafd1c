package sdkguard_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
)

const (
	noOp     = "NoOp"
	update   = "Update"
	replaces = "DeleteThenCreate"
	flips    = "changed the planned action from Update to"
	unsettle = "was known, but now unknown"
)

// holdsNine is a condition: a new value in the attribute has a 9 in it.
func holdsNine(attribute string) customdiff.ResourceConditionFunc {
	var has func(v any) bool
	has = func(v any) bool {
		var members []any
		switch v := v.(type) {
		case *schema.Set:
			members = v.List()
		case []any:
			members = v
		case map[string]any:
			for _, e := range v {
				members = append(members, e)
			}
		default:
			return fmt.Sprint(v) == "9"
		}
		for _, e := range members {
			if has(e) {
				return true
			}
		}
		return false
	}
	return func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return has(d.Get(attribute)) }
}

func TestForceNewIf(t *testing.T) {
	const createFirst = "; lifecycle { create_before_destroy = true }"
	for _, c := range []struct{ key, input, before, after, want, naive string }{
		{"size", "", `size = 1`, `size = 2`, update, update},
		{"size", "", `size = 1`, `size = 9`, replaces, replaces},
		{"size", "", `size = 9`, `size = 9; name = unknown("n")`, update, update},
		{"size", "", `size = 1`, `size = unknown(9)`, replaces, flips},
		{"size", "", `size = 1`, `size = unknown(1)`, replaces, update},
		{"size", "", `size = 0`, `size = unknown(9)`, replaces, flips},
		{"size", "", `size = 1`, `size = unknown(9)` + createFirst, "CreateThenDelete", flips},
		{"size", "", ``, `size = unknown(2)` + createFirst, "CreateThenDelete", update},
		{"zone", "", ``, `zone = unknown("9")`, replaces, flips},
		{"size", "name", `size = 1`, `size = 2; name = unknown("9")`, "depends on name, which is not known until apply", flips},
		{"size", "name", `size = 1`, `size = 1; name = unknown("9")`, update, update},
		{"set", "", `set = ["1"]`, `set = ["9"]`, replaces, replaces},
		{"set", "", `set = ["1"]`, `set = ["1", unknown("9")]`, replaces, flips},
		{"set", "", ``, `set = unknown(["9"])`, replaces, flips},
		{"zones", "", `zones = ["1"]`, `zones = unknown(["9"]); size = 1`, replaces, flips},
		{"list", "", `list = ["1"]`, `list = unknown(["9"])`, replaces, flips},
		{"list.0", "", `list = ["1"]`, `list = ["9"]`, replaces, update},
		{"list.0", "", `list = ["1"]`, `list = ["9", unknown("2")]`, replaces, update},
		{"tags", "", ``, `tags = unknown({ k = "9" })`, replaces, flips},
		{"tags.a.b", "", `tags = { "a.b" = "1" }`, `tags = { "a.b" = "9" }`, replaces, update},
		{"tags.k", "", `tags = { k = "9" }`, `tags = { k = "9", u = "1" }`, update, update},
		{"tags.k", "", `tags = { k = "9" }`, `tags = { k = "9", u = unknown("1") }`, update, update},
		{"tags.k", "", `tags = { k = "1" }`, `tags = { k = "9", u = unknown("1") }`, replaces, update},
		{"disk", "", `disk { size = 1 }`, `disk { size = 9 }`, replaces, update},
		{"disk.0.size", "", `disk { size = 1 }`, `disk { size = unknown(9) }`, replaces, flips},
		{"disk.0.size", "", `disk { name = "d" }`, `disk {; name = "d"; size = unknown(9); }`, replaces, "skipped_update: .disk"},
		{"disk.0.size", "", `disk { size = 1 }`, `dynamic "disk" {; for_each = unknown([1]); content { size = 9 }; }`, replaces, flips},
		{"disk.*.size", "", `disk { size = 9 }`, `disk {; size = 9; name = unknown("d"); }`, update, update},
		{"disk.*.size", "", `disk { size = 1 }; disk { size = 1 }`, `disk { size = 1 }; disk { size = 9 }`, replaces, update},
		{"rule", "", `rule { port = 1 }`, `rule { port = 2 }`, update, update},
		{"rule", "", `rule { port = 1 }`, `rule { port = 9 }`, replaces, update},
		{"rule", "", `rule {; sub { x = "1" }; }`, `rule {; sub { x = "9" }; }`, replaces, update},
		{"rule.*.port", "", `rule { port = 1 }`, `rule { port = unknown(9) }`, replaces, update},
		{"rule.*.port", "", `rule { name = "r" }`, `rule {; name = "r"; port = unknown(9); }`, replaces, update},
	} {
		attribute, _, _ := strings.Cut(c.key, ".")
		var inputs []string
		if c.input != "" {
			attribute, inputs = c.input, []string{c.input}
		}
		r := newResource()
		r.CustomizeDiff = sdkguard.ForceNewIf(c.key, holdsNine(attribute), inputs...)
		expect(t, c.key+": "+c.after, play(t, r, c.before, c.after), c.want)
		r.CustomizeDiff = customdiff.ForceNewIf(c.key, holdsNine(attribute))
		expect(t, "naive "+c.key+": "+c.after, play(t, r, c.before, c.after), c.naive)
	}
}

func TestForceNewIfWithNothingComputed(t *testing.T) {
	r := newResource()
	r.Schema, r.CustomizeDiff = attrs{"size": r.Schema["size"]}, sdkguard.ForceNewIf("size", holdsNine("size"))
	r.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("x")
		return nil
	}
	expect(t, "from a value", play(t, r, "size = 1", "size = unknown(9)"), replaces)
	expect(t, "from none", play(t, r, "", "size = unknown(9)"), "size: its new value is not known yet")
}

func TestForceNewIfAfterOtherFunctions(t *testing.T) {
	r := newResource()
	r.CustomizeDiff = customdiff.Sequence(sdkguard.DependsOn("zone", "name"), sdkguard.ForceNewIf("zone", holdsNine("zone")))
	expect(t, "configured", play(t, r, `zone = "1"`, `zone = "9"; name = unknown("n")`), replaces)
	expect(t, "left to the server", play(t, r, `zone = "1"`, `name = unknown("n")`), update)

	r.CustomizeDiff = customdiff.Sequence(
		func(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.SetNew("zone", d.Get("name")) },
		sdkguard.ForceNewIf("zone", holdsNine("zone"), "name"))
	expect(t, "SetNew", play(t, r, `name = "1"`, `name = "9"`), replaces)

	r.CustomizeDiff = sdkguard.ForceNewIf("name", func(context.Context, *schema.ResourceDiff, any) bool { return true })
	r.Schema["name"].DiffSuppressFunc = func(_, old, new string, _ *schema.ResourceData) bool { return strings.EqualFold(old, new) }
	expect(t, "suppressed", play(t, r, `name = "a"`, `name = "A"`), noOp)
}

func TestDependsOn(t *testing.T) {
	for _, c := range []struct {
		input, before, after string
		open                 bool // zone, and so arn, is unknown in the plan
		naive                string
	}{
		{"name", `name = "a"`, `name = "b"`, true, update},
		{"name", `name = "a"`, `name = "a"; size = 1`, false, update},
		{"name", `zone = "z"`, `name = "b"; zone = "z"`, false, update},
		{"name", ``, `name = unknown("b")`, true, unsettle},
		{"size", `size = 0`, `size = unknown(1)`, true, unsettle},
		{"set", ``, `set = unknown(["a"])`, true, unsettle},
		{"tags.a.b", `tags = { "a.b" = "1" }`, `tags = { "a.b" = "2" }`, true, update},
		{"disk.*.size", `disk { size = 1 }`, `disk {; size = 1; name = unknown("d"); }`, false, update},
		{"rule.*.port", `rule { port = 1 }`, `rule {; port = 1; name = unknown("r"); }`, true, update},
	} {
		r := newResource()
		var plans []bool
		r.CustomizeDiff = customdiff.Sequence(sdkguard.DependsOn("zone", c.input), sdkguard.DependsOn("arn", "zone"),
			func(_ context.Context, d *schema.ResourceDiff, _ any) error {
				if len(d.GetChangedKeysPrefix("on")) > 0 {
					plans = append(plans, slices.Contains(d.UpdatedKeys(), "arn"))
				}
				return nil
			})
		expect(t, c.after, play(t, r, c.before, "on = true; "+c.after), update)
		if len(plans) == 0 || plans[0] != c.open {
			t.Errorf("%s: unknown in the plans: %v, want %t at first", c.after, plans, c.open)
		}
		r.CustomizeDiff = customdiff.ComputedIf("zone", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange(c.input) })
		expect(t, "naive "+c.after, play(t, r, c.before, c.after), c.naive)
	}
}

func TestDependsOnSeesAnUnknownSet(t *testing.T) {
	r := newResource()
	expect(t, "naive", play(t, r, `zones = ["a"]`, `zones = unknown(["b"])`), "skipped_update: .zones")
	r.CustomizeDiff = sdkguard.DependsOn("zones")
	expect(t, "guarded", play(t, r, `zones = ["a"]`, `zones = unknown(["b"])`), update)
}

func TestSuppress(t *testing.T) {
	shrinks := func(k, old, new string, _ *schema.ResourceData) bool {
		before, _ := strconv.Atoi(old)
		after, _ := strconv.Atoi(new)
		return after < before && !strings.HasSuffix(k, "name")
	}
	for _, c := range []struct{ key, before, after, want, naive string }{
		{"size", `size = 2`, `size = 1`, noOp, noOp},
		{"size", `size = 2`, `size = unknown(3); on = true`, update, ".size: was cty.NumberIntVal(2), but now cty.NumberIntVal(3)"},
		{"size", `size = 2`, `size = unknown(1)`, update, noOp},
		{"zone", `zone = "2"`, `zone = unknown("3"); on = true`, update, `.zone: was cty.StringVal("2"), but now cty.StringVal("3")`},
		{"disk", `disk { size = 2 }`, `disk { size = unknown(3) }; on = true`, update, ".disk[0].size: was cty.NumberIntVal(2)"},
		{"disk", `disk { size = 2 }`, `disk {; size = 1; name = unknown("d"); }`, update, update},
		{"list", `list = ["2"]`, `list = [unknown("3")]; on = true`, update, `.list[0]: was cty.StringVal("2")`},
		{"tags", `tags = { k = "2" }`, `tags = { k = "3", u = unknown("1") }`, update, update},
	} {
		r := newResource()
		r.Schema[c.key].DiffSuppressFunc = sdkguard.Suppress(shrinks)
		expect(t, c.after, play(t, r, c.before, c.after), c.want)
		r.Schema[c.key].DiffSuppressFunc = shrinks
		expect(t, "naive "+c.after, play(t, r, c.before, c.after), c.naive)
	}
}

func TestBadInput(t *testing.T) {
	panics := func(context.Context, *schema.ResourceDiff, any) bool { panic("oops") }
	for want, f := range map[string]schema.CustomizeDiffFunc{
		`path "nope"`:        sdkguard.ForceNewIf("nope", panics),
		`path "rule.*.nope"`: sdkguard.ForceNewIf("size", panics, "rule.*.nope"),
		`path "none"`:        sdkguard.DependsOn("zone", "none"),
		`sdkguard.ForceNewIf("size"): the condition is nil`:         sdkguard.ForceNewIf("size", nil),
		`sdkguard.ForceNewIf("size"): recovered from a panic: oops`: sdkguard.ForceNewIf("size", panics),
		`sdkguard.DependsOn("disk.0.name"): the SDK can plan only`:  sdkguard.DependsOn("disk.0.name", "size"),
		`only operates on computed keys - name`:                     sdkguard.DependsOn("name", "size"),
	} {
		r := newResource()
		r.CustomizeDiff = f
		expect(t, "in a plan", play(t, r, "size = 1", "size = 2"), want)
		if f(t.Context(), nil, nil) == nil {
			t.Errorf("%s: no error for a nil ResourceDiff", want)
		}
	}
	if sdkguard.Suppress(nil)("size", "1", "2", nil) {
		t.Error("a nil function suppresses a diff")
	}
}

func TestGuardsUnderConcurrentUse(t *testing.T) {
	r := newResource()
	always := func(context.Context, *schema.ResourceDiff, any) bool { return true }
	r.CustomizeDiff = customdiff.Sequence(sdkguard.DependsOn("zone", "name"), sdkguard.ForceNewIf("size", always, "name"))
	for range 10 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			expect(t, "an unknown size", play(t, r, "size = 1", "size = unknown(2)"), "DeleteThenCreate")
		})
	}
}
