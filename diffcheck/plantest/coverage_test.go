package plantest_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// parsing refuses a state that does not hold a UUID and a time, as custom types do.
func parsing(accepts func(id, created string) bool) fwThing {
	r := fwThing{schema: fw.Schema{Attributes: fwFields{
		"id": fw.StringAttribute{Computed: true}, "created": fw.StringAttribute{Computed: true}, "name": fw.StringAttribute{Required: true},
	}}}
	r.plan = func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		var id, created types.String
		if !req.State.Raw.IsNull() {
			req.State.GetAttribute(ctx, path.Root("id"), &id)
			req.State.GetAttribute(ctx, path.Root("created"), &created)
			if !accepts(id.ValueString(), created.ValueString()) {
				resp.Diagnostics.AddError("Invalid value", fmt.Sprintf("cannot parse %s or %s", id, created))
			}
		}
	}
	return r
}

func TestAnInventedStateIsRepaired(t *testing.T) {
	report := sweep(t, fw6(parsing(func(id, _ string) bool { return len(id) == 36 })), plantest.SweepOptions{})
	equal(t, fmt.Sprint(report.Coverage, len(report.Skipped)), "{1 1 1 1 1} 0")
	contains(t, report.String(), "creates planned for 1 of 1 resource, and updates for 1; 1 of 1 attributes tried (100%)", "A sweep only plans", "tfsteady exercise")

	report = sweep(t, fw6(parsing(func(string, string) bool { return false })), plantest.SweepOptions{})
	equal(t, fmt.Sprint(report.Checked, report.Coverage.Updates, report.Skipped[0].Partial), "1 0 true")
	contains(t, report.Skipped[0].Reason, "no update was planned")
}

func refusal(message string, accepts func(string) bool) func(*schema.Schema) {
	return checked(func(v any, _ string) ([]string, []error) {
		if accepts(v.(string)) {
			return nil, nil
		}
		return nil, []error{errors.New(message)}
	})
}

func TestRefusalsTeach(t *testing.T) {
	example := "parsing it failed.\n\nExpected an ID that matched:\n\n> /tenants/1234/groups/groupName\n\n" + strings.Repeat("* a segment\n", 300)
	pathless := sdkResource(fields{"secret_name": text(required)}, func(d *schema.ResourceDiff, _ any) error {
		if strings.Contains(d.Get("secret_name").(string), "-") {
			return errors.New("only letters, digits and underscores, please")
		}
		return nil
	})
	report := sweep(t, sdkProvider(resources{
		"acme_example":  sdkResource(fields{"group": text(required, refusal(example, regexp.MustCompile(`^/tenants/\w+/groups/\w+$`).MatchString))}, nil),
		"acme_pathless": pathless,
		"acme_never":    sdkResource(fields{"group": text(required, refusal(example, func(string) bool { return false }))}, nil),
	}), plantest.SweepOptions{})
	equal(t, []int{report.Checked, len(report.Skipped)}, []int{2, 1})
	reason := report.Skipped[0].Reason
	if len(reason) > 300 || strings.Index(reason, "Configs") > strings.Index(reason, "Examples") {
		t.Error(reason)
	}
}

func TestALiteralOfOneBlockServesAnother(t *testing.T) {
	group := func() fields {
		return fields{"group": text(required, refusal("no", func(v string) bool { return v == "g/7" }))}
	}
	p := sdkProvider(resources{"acme_thing": sdkResource(group(), nil), "acme_other": sdkResource(group(), nil)})
	report := sweep(t, p, plantest.SweepOptions{Configs: fstest.MapFS{"a.tf": {Data: []byte(thing(`group = "g/7"`))}}})
	equal(t, []int{report.Checked, len(report.Untried)}, []int{2, 0})
}

// validating runs one check of the whole configuration.
type validating struct {
	fwThing
	check func(map[string]tftypes.Value) string
}

func (r validating) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var members map[string]tftypes.Value
	if err := req.Config.Raw.As(&members); err != nil || !req.Config.Raw.IsFullyKnown() {
		return
	}
	if problem := r.check(members); problem != "" {
		resp.Diagnostics.AddError("Invalid Attribute Combination", problem)
	}
}

func TestEachAlternativeIsTried(t *testing.T) {
	one := fw.StringAttribute{Optional: true}
	r := validating{fwThing: fwThing{schema: fw.Schema{Attributes: fwFields{"mysql": one, "postgres": one, "redis": one}}}}
	r.check = func(members map[string]tftypes.Value) string {
		if len(slices.DeleteFunc(slices.Collect(maps.Values(members)), tftypes.Value.IsNull)) != 1 {
			return "Exactly one of these attributes must be configured: [mysql,postgres,redis]"
		}
		return ""
	}
	equal(t, sweep(t, fw6(r), plantest.SweepOptions{}).Coverage.Tried, 3)
}

func TestADynamicAttributeGetsADocument(t *testing.T) {
	r := validating{fwThing: fwThing{schema: fw.Schema{Attributes: fwFields{"manifest": fw.DynamicAttribute{Required: true}}}}}
	r.check = func(members map[string]tftypes.Value) string {
		if !strings.Contains(members["manifest"].String(), "apiVersion") {
			return "manifest is not an object with a kind"
		}
		return ""
	}
	equal(t, sweep(t, fw6(r), plantest.SweepOptions{}).Checked, 1)
}

func TestNoiseIsDropped(t *testing.T) {
	once := func(s *schema.Schema) { s.MaxItems = 1 }
	report := sweep(t, sdkThing(fields{
		"tier": text(func(s *schema.Schema) { s.Default = "basic" }),
		"spec": block(schema.TypeList, fields{"zone": text(required, forceNew)}, required, once),
	}, nil), plantest.SweepOptions{})
	for _, f := range report.Findings {
		if strings.Contains(f.Reproduction, "dynamic") || f.Path == ".tier" {
			t.Error(f.Explain())
		}
	}
	equal(t, report.Coverage.Tried, 3)
}

func TestAPlainForceNewIsTheSDKsAtAnyDepth(t *testing.T) {
	inner := block(schema.TypeList, fields{"zone": text(forceNew)})
	report := sweep(t, sdkThing(fields{"name": text(), "outer": block(schema.TypeList, fields{"inner": inner, "note": text()})}, nil), plantest.SweepOptions{})
	replacements := 0
	for _, f := range report.Findings {
		if f.Cause == diffcheck.CauseReplacementChanged {
			replacements++
			equal(t, f.Fault, diffcheck.FaultSDK)
		}
	}
	equal(t, replacements > 0, true)
}

func TestALargeStateNeverHidesAFault(t *testing.T) {
	p := sdkThing(fields{"name": text(required), "kind": text(computed), "echo": text(computed)}, func(d *schema.ResourceDiff, meta any) error {
		if d.Get("kind") == "legacy" {
			return echoName(d, meta)
		}
		return nil
	})
	var states []plantest.State
	for i := range 3000 {
		states = append(states, plantest.State{JSON: fmt.Sprintf(`{"id": "%d", "name": "n%[1]d", "kind": "plain"}`, i)})
	}
	states = append(states, plantest.State{JSON: `{"id": "a", "name": "n", "kind": "legacy", "echo": "-n"}`})
	report := sweep(t, p, plantest.SweepOptions{States: map[string][]plantest.State{"acme_thing": states}})
	contains(t, message(report.Err()), "final_plan: .echo")
}
