package plantest_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"testing"

	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// rule is a framework validator that refuses what does not match.
type rule struct{ pattern, message string }

func (r rule) Description(context.Context) string         { return r.message }
func (r rule) MarkdownDescription(context.Context) string { return r.message }
func (r rule) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if v := req.ConfigValue; !v.IsNull() && !v.IsUnknown() && !regexp.MustCompile(r.pattern).MatchString(v.ValueString()) {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid Attribute Value", fmt.Sprintf("Attribute %s %s, got: %s", req.Path, r.message, v))
	}
}

func refuseUnless(ok bool, message string) []error {
	if ok {
		return nil
	}
	return []error{errors.New(message)}
}

func TestSweepLearnsFromValidators(t *testing.T) {
	enum := checked(validation.StringInSlice([]string{"Gold Plus", "x-silver"}, false))
	exactlyOne := func(s *schema.Schema) { s.ExactlyOneOf = []string{"a", "b"} }
	providers := map[string]plantest.Provider{}
	for name, f := range map[string]fields{
		"enum":          {"a": text(required, enum)},
		"range":         {"a": optional(schema.TypeInt, required, checked(validation.IntBetween(4000, 4010)))},
		"float":         {"a": optional(schema.TypeFloat, required, checked(validation.FloatBetween(0.1, 0.2)))},
		"numbers":       {"a": optional(schema.TypeInt, required, checked(validation.IntInSlice([]int{37, 41})))},
		"length":        {"a": text(required, checked(validation.StringLenBetween(50, 52)))},
		"regexp":        {"a": text(required, checked(validation.StringMatch(regexp.MustCompile(`^vpc-[0-9a-f]{8}$`), "")))},
		"formats":       {"a": text(required, checked(validation.IsCIDR)), "b": text(required, checked(validation.IsRFC3339Time))},
		"ExactlyOneOf":  {"a": text(exactlyOne), "b": text(exactlyOne, enum)},
		"ConflictsWith": {"a": text(func(s *schema.Schema) { s.ConflictsWith = []string{"b"} }), "b": text()},
		"RequiredWith":  {"a": text(func(s *schema.Schema) { s.RequiredWith = []string{"b"} }), "b": text(enum)},
		"in a set":      {"rule": block(schema.TypeSet, fields{"a": text(required, enum), "b": text(required, checked(validation.IsUUID))}, required)},
		"a default":     {"a": text(only("aes-128"), func(s *schema.Schema) { s.Default = "aes-128" })},
		"elements":      {"a": optional(schema.TypeSet, required, func(s *schema.Schema) { s.MinItems, s.Elem = 2, text(enum) })},
	} {
		providers[name] = sdkThing(f, nil)
	}
	providers["plan logic"] = sdkThing(fields{"inbound_rule": block(schema.TypeList, fields{"action": text(), "ports": text()})}, func(d *schema.ResourceDiff, _ any) error {
		return errors.Join(slices.Concat(refuseUnless(d.Get("inbound_rule.#") != 0, "At least one rule must be specified"),
			refuseUnless(d.Get("inbound_rule.#") == 0 || d.Get("inbound_rule.0.ports") != "", "`ports` is required"))...)
	})
	for _, r := range []rule{
		{`^(gold|x y)$`, `value must be one of: ["gold" "x y"]`},
		{`^.{50,52}$`, "string length must be between 50 and 52"},
		{`^v\d{3}[A-Z]+$`, `value must match regular expression '^v\d{3}[A-Z]+$'`},
	} {
		inner := fwFields{"a": fw.StringAttribute{Required: true, Validators: []validator.String{r}}, "b": fw.StringAttribute{Required: true}}
		providers[r.message] = fw6(fwThing{schema: fw.Schema{Attributes: fwFields{
			"a": inner["a"], "set": fw.SetNestedAttribute{Required: true, NestedObject: fw.NestedAttributeObject{Attributes: inner}},
		}}})
	}
	for name, p := range providers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			equal(t, skipped(sweep(t, p, plantest.SweepOptions{})), nil)
		})
	}
}

// only accepts one value, and does not say which.
func only(want string) func(*schema.Schema) {
	return checked(func(v any, _ string) ([]string, []error) { return nil, refuseUnless(v == want, "no") })
}
