package plantest_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

func readBaseline(t *testing.T, content string) (*plantest.Baseline, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "baseline")
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return plantest.ReadBaseline(name)
}

// Providers commit these files: a change here needs a new version of the format.
func TestBaselineFormatIsFrozen(t *testing.T) {
	report := &plantest.Report{}
	for _, f := range [][3]string{
		{"final_plan", "", "changed the planned action from Update to DeleteThenCreate"},
		{"final_plan", ".a", "was known, but now unknown"},
		{"final_plan", ".b[0].c", `was null, but now cty.StringVal("x")`},
		{"final_plan", ".b[1].c", "was absent, but now present"},
		{"final_plan", `.d["x\"] #y"]`, `was cty.StringVal("x"), but now null`},
		{"final_plan", ".e", `was cty.StringVal("x"), but now cty.StringVal(", but now null")`},
		{"final_plan", ".e", "inconsistent values for sensitive attribute"},
		{"final_plan", ".f", `new element "x" has appeared`},
		{"final_plan", ".f", "actual set element cty.True does not correlate with any element in plan"},
		{"final_plan", ".f", "element 1 has vanished"},
		{"final_plan", ".f", "planned set element cty.True does not correlate with any element in actual"},
		{"final_plan", ".g", "block count changed from 0 to 1"},
		{"apply_result", "", "Root object was present, but now absent"},
		{"invalid_plan", ".h[(not yet known)]", "planned value cty.True for a non-computed attribute"},
		{"invalid_plan", ".i.a key#1.j", "planned value cty.True does not match config value cty.False"},
		{"unstable_plan", ".k", "the same input was planned in two ways"},
		{"fails_when_unknown", ".l", "was known, but now unknown"},
		{"crash", "", "panic in PlanResourceChange: boom"},
	} {
		report.Findings = append(report.Findings, plantest.Finding{Finding: diffcheck.Finding{Address: "acme_x.a", Check: diffcheck.Check(f[0]), Path: f[1], Message: f[2]}})
	}
	report.Findings = append(report.Findings, plantest.Finding{Finding: diffcheck.Finding{Address: "acme_y.a", Tolerated: true}})
	const golden = `tfsteady-baseline 2
acme_x apply_result . became-absent
acme_x crash . other
acme_x fails_when_unknown .l other
acme_x final_plan . action-changed
acme_x final_plan .a became-unknown
acme_x final_plan .b.c became-present
acme_x final_plan .d became-absent
acme_x final_plan .e value-changed
acme_x final_plan .f element-appeared
acme_x final_plan .f element-vanished
acme_x final_plan .g length-changed
acme_x invalid_plan .h not-configured
acme_x invalid_plan .i.a_key_1.j not-as-configured
acme_x unstable_plan .k other
`
	equal(t, plantest.NewBaseline(report, nil).String(), golden)
	windows := strings.ReplaceAll(golden, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	version1 := strings.Replace(golden, "baseline 2", "baseline 1", 1)
	for _, content := range []string{golden, version1, "\ufeff" + windows, wide, strings.ReplaceAll(golden, "\n", "\r")} {
		b, err := readBaseline(t, content)
		equal(t, message(err), "")
		equal(t, b.String(), golden)
	}
	b, _ := readBaseline(t, "# accepted\n"+strings.ReplaceAll(version1, "\n", " # why\n"))
	equal(t, b.String(), "# accepted\n"+strings.ReplaceAll(golden, "\n", " # why\n"))
}

func TestDamagedBaselines(t *testing.T) {
	const header = "tfsteady-baseline 1\n"
	for content, want := range map[string]string{
		"":                                    `1: expected "tfsteady-baseline 2", found the end of the file`,
		"{}":                                  `1: expected "tfsteady-baseline 2", found "{}"`,
		"tfsteady-baseline 3":                 `1: found "tfsteady-baseline 3", and this release reads versions 1 and 2: upgrade tfsteady`,
		header + "\n<<<<<<< HEAD":             `3: expected RESOURCE CHECK PATH KIND, found "<<<<<<< HEAD"`,
		header + "a final_plan .b became":     `2: expected RESOURCE CHECK PATH KIND, found "a final_plan .b became"`,
		header + strings.Repeat("a", 100_000): `2: expected RESOURCE CHECK PATH KIND, found "` + strings.Repeat("a", 200) + `"`,
	} {
		_, err := readBaseline(t, content)
		_, got, _ := strings.Cut(message(err), string(filepath.Separator)+"baseline:")
		equal(t, got, want)
	}
}

func TestBaselineAcceptsOnlyOldFindings(t *testing.T) {
	r := sdkResource(fields{"name": text(required), "echo": text(computed)}, echoName)
	old := plantest.NewBaseline(sweep(t, sdkProvider(resources{"acme_old": r}), plantest.SweepOptions{}))
	report := sweep(t, sdkProvider(resources{"acme_old": r, "acme_new": r}), plantest.SweepOptions{Baseline: old, Seed: 1})
	equal(t, message(report.Err()), `acme_new.test: final_plan: .echo: was cty.StringVal("-"), but now cty.StringVal("-name-1")`)
}

func TestBaselineVersion2IsFrozen(t *testing.T) {
	finding := func(check diffcheck.Check, path, message, trigger string) plantest.Finding {
		return plantest.Finding{Finding: diffcheck.Finding{Address: `acme_x.a["k.1"]`, Check: check, Path: path, Message: message}, Trigger: trigger}
	}
	report := &plantest.Report{
		Findings: []plantest.Finding{
			finding("final_plan", "", "changed the planned action from Update to DeleteThenCreate", ".a or .b.c and .d"),
			finding("final_plan", ".e", "was known, but now unknown", ".a"),
			finding("skipped_update", ".f", "the plan is empty", ".f"),
			finding("legacy_diff", "", "attribute mismatch: a", ""),
		},
		Skipped: []plantest.Skip{{Resource: "acme_y"}, {Resource: "acme_z", Partial: true}},
	}
	const golden = `tfsteady-baseline 2
acme_x final_plan . action-changed .a
acme_x final_plan . action-changed .b.c,.d
acme_x final_plan .e became-unknown
acme_x legacy_diff . other
acme_x skipped_update .f other
acme_y not_covered . other
`
	equal(t, plantest.NewBaseline(report).String(), golden)
	b, err := readBaseline(t, golden)
	equal(t, []string{b.String(), message(err)}, []string{golden, ""})
}

func TestBaselineHoldsNoSecretKey(t *testing.T) {
	r := fwThing{schema: fw.Schema{Attributes: fwFields{"m": fw.MapNestedAttribute{
		Required: true, Sensitive: true, NestedObject: fw.NestedAttributeObject{Attributes: fwFields{"a": fw.StringAttribute{Required: true}}},
	}}}}
	r.plan = func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		var m types.Map
		req.Plan.GetAttribute(ctx, path.Root("m"), &m)
		for key := range m.Elements() {
			resp.Plan.SetAttribute(ctx, path.Root("m").AtMapKey(key).AtName("a"), "other")
		}
	}
	report, _ := plantest.Run(t.Context(), fw6(r), steps(thing(`m = { hunter2 = { a = "1" } }`))...)
	equal(t, plantest.NewBaseline(report).String(), "tfsteady-baseline 2\nacme_thing invalid_plan .m.a not-as-configured\n")

	// The first release wrote the key.
	old, _ := readBaseline(t, "tfsteady-baseline 1\nacme_thing invalid_plan .m.key1.a not-as-configured\n")
	equal(t, sweep(t, fw6(r), plantest.SweepOptions{Baseline: old}).Findings[0].Accepted, true)
}
