package logscan_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
)

const (
	address = `module.a["x: y"].acme_thing.b[0]`
	bug     = "\n\nThis is a bug in the provider, which should be reported in the provider's own issue tracker.\n"
	expand  = "When expanding the plan for " + address + " to include new values learned so far during apply, "
	name    = `"example.test/acme/acme"`
	long    = `"provider[\"example.test/acme/acme\"].east"`
	legacy  = ", but we are tolerating it because it is using the legacy plugin SDK.\n" +
		"    The following problems may be the cause of any confusing errors from downstream operations:"
)

func finalPlan(problem string) string {
	return expand + "provider " + name + " produced an invalid new value for " + problem + "." + bug
}

// carriers are the diagnostics and log entries that hold a "PATH: MESSAGE".
var carriers = []struct {
	check     diffcheck.Check
	tolerated bool
	format    string
}{
	{diffcheck.CheckFinalPlan, false, finalPlan("%s")},
	{diffcheck.CheckApplyResult, false, "When applying changes to " + address + ", provider " + long + " produced an unexpected new value: %s." + bug},
	{diffcheck.CheckApplyResult, false, "When applying changes to " + address + `, provider "acme" produced an unexpected new value for %s.` + bug},
	{diffcheck.CheckInvalidPlan, false, "Provider " + name + " planned an invalid value for " + address + "%s." + bug},
	{diffcheck.CheckApplyResult, false, "Provider " + name + " produced an invalid value after apply for " + address + "%s. The result cannot not be saved in the Terraform state." + bug},
	{diffcheck.CheckInvalidPlan, true, "[WARN] Provider " + name + " produced an invalid plan for " + address + legacy + "\n      - %s\n"},
	{diffcheck.CheckApplyResult, true, "[WARN] Provider " + long + " produced an unexpected new value for " + address + legacy + "\n      - %s\n"},
	{diffcheck.CheckApplyResult, true, "[WARN] Provider " + name + " produced an unexpected new value for " + address + " during refresh.\n      - %s\n"},
}

const object = `cty.ObjectVal(map[string]cty.Value{"a_b":cty.SetVal([]cty.Value{cty.NumberIntVal(-1), cty.UnknownVal(cty.Number)}), "c":cty.True})`

var messages = map[string]diffcheck.Cause{
	"was absent, but now present": "", "was present, but now absent": "",
	"inconsistent values for sensitive attribute": diffcheck.CauseSensitiveHidden, "block count changed from 10 to 2": "", `block key "k" has vanished`: "",
	`new block key "k" has appeared`: "", "block set length changed from 1 to 20": "", "length changed from 1 to 2": "",
	`wrong final value type: attribute "a": string required`: "",
	`final value cty.NullVal(cty.String) does not conform to planning placeholder cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("a-").NewValue()`: "",
	"was cty.False, but now null": "", "was null, but now cty.ListValEmpty(cty.Object(map[string]cty.Type{\"a\":cty.String}))": diffcheck.CauseNullVsEmpty,
	"was known, but now unknown": diffcheck.CauseKnownBecameUnknown, `was cty.StringVal("Az"), but now cty.StringVal("AZ")`: diffcheck.CauseLetterCase,
	`was cty.StringVal("a, but now \"b\")"), but now cty.StringVal("**c")`: "", "element 3 has vanished": "", `new element "a.b" has appeared`: "",
	"planned set element " + object + " does not correlate with any element in actual": "",
	"actual set element " + object + " does not correlate with any element in plan":    "",
	"planned for absence but config wants existence":                                   "", "planned for existence but config wants absense": "",
	"planned value cty.EmptyTupleVal for unknown dynamic block": "", "planned unknown for configured value": "",
	"attribute representing nested block must not be unknown itself; set nested attribute values to unknown instead": "",
	"element representing nested block must not be unknown itself; set nested attribute values to unknown instead":   "",
	"attribute representing a set of nested blocks must be empty to indicate no blocks, not null":                    "",
	"block count in plan (1) disagrees with count in config (2)":                                                     "", `block key "k" from plan is not present in config`: "",
	`block key "k" from config is not present in plan`: "", "planned value cty.True for a non-computed attribute": diffcheck.CauseNotComputed,
	"sensitive planned value for a non-computed attribute": diffcheck.CauseNotComputed, "planned value cty.True does not match config value cty.False": "",
	"sensitive planned value does not match config value": "", "sensitive planned value does not match config value nor prior value": "",
	"planned value cty.True does not match config value cty.False nor prior value " + object:   "",
	"count in plan (cty.NumberIntVal(1)) disagrees with count in config (cty.NumberIntVal(2))": "", "count in plan (1) disagrees with count in config (2)": "",
	`map key "k" from plan is not present in config`: "", `map key "k" from config is not present in plan`: "",
	"planned value for write-only attribute is not null": "", "null block value after apply": "",
}

// afterApply has the causes that only the check of a result gives.
var afterApply = map[string]diffcheck.Cause{
	"was absent, but now present": diffcheck.CauseDefaultFilled,
	"was present, but now absent": diffcheck.CauseValueDropped,
	"was cty.False, but now null": diffcheck.CauseValueDropped,
	`block key "k" has vanished`:  diffcheck.CauseValueDropped,
}

func TestEveryMessage(t *testing.T) {
	const path = `.x_y[0]["k: 1"]`
	for message, cause := range messages {
		for _, c := range carriers {
			text, want := fmt.Sprintf(c.format, path+": "+message), expectation{c.check, address, path, message, cause, c.tolerated}
			if late, ok := afterApply[message]; ok && c.check == diffcheck.CheckApplyResult {
				want.Cause = late
			}
			if strings.Contains(c.format, "during refresh") {
				want.Cause = ""
			}
			var got []expectation
			for _, f := range scan(t, text) {
				got = append(got, expectation{f.Check, f.Address, f.Path, f.Message, f.Cause, f.Tolerated})
			}
			if d := cmp.Diff([]expectation{want}, got); d != "" {
				t.Fatalf("%s\n%s", text, d)
			}
			for form, apply := range forms {
				if d := compare([]expectation{want, want}, false, scan(t, apply(text+text))); d != "" {
					t.Fatalf("%s:\n%s\n%s", form, apply(text), d)
				}
			}
		}
	}
}

func TestOtherSentences(t *testing.T) {
	const after = "After applying a Delete plan, the provider returned a "
	for text, want := range map[string]string{
		expand + "provider " + name + " changed the planned action from Update to DeleteThenCreate." + bug:                                      "final_plan changed the planned action from Update to DeleteThenCreate replacement-changed provider",
		expand + "the planned action changed from CreateThenDelete to DeleteThenCreate.":                                                        "final_plan the planned action changed from CreateThenDelete to DeleteThenCreate  terraform",
		finalPlan(`.tags_all: new element "Name" has appeared`):                                                                                 `final_plan .tags_all: new element "Name" has appeared unknown-tags provider`,
		finalPlan("root object was present, but now absent"):                                                                                    "final_plan root object was present, but now absent object-absent provider",
		"Provider " + name + " planned an invalid value for " + address + ": planned for absence but config wants existence.":                   "invalid_plan planned for absence but config wants existence  ",
		"After the apply operation, the provider still indicated an unknown value for " + address + ".a[...].b. All values must be known after": "unknown_after_apply .a[...].b unknown-left provider",
		after + "non-null object for " + address + ". Destroying should always produce":                                                         "apply_result the provider returned a non-null object  provider",
		after + "null object for " + address + ". Only destroying should":                                                                       "apply_result the provider returned a null object  provider",
	} {
		found := scan(t, text)
		if len(found) != 1 || found[0].Address != address || found[0].Truncated {
			t.Errorf("%s: got %#v", text, found)
		} else if f := found[0]; fmt.Sprint(f.Check, " ", f, " ", f.Cause, " ", f.Fault) != want {
			t.Errorf("got %#v, want %s", f, want)
		}
	}
	for _, text := range []string{"", noise, "Error: Provider produced inconsistent final plan", "Error: Invalid value for variable: an invalid value"} {
		if found := scan(t, text); len(found) > 0 {
			t.Errorf("%q: got %v", text, found)
		}
	}
}

func legacyReport(reason string, plan, apply map[string]*terraform.ResourceAttrDiff) string {
	return fmt.Sprintf("* module.m.acme_plan.a: acme_plan.a: diffs didn't match during apply. This is a bug with Terraform and should be reported as a GitHub Issue.\n\n"+
		"Please include the following information in your report:\n\n    Terraform Version: 0.11.11\n    Resource ID: acme_plan.a\n    Mismatch reason: %s\n"+
		"    Diff One (usually from plan): %#v\n    Diff Two (usually from apply): %#v\n",
		reason, &terraform.InstanceDiff{Attributes: plan}, &terraform.InstanceDiff{Attributes: apply})
}

var twoHashes = legacyReport("attribute mismatch: rule.1111111.name",
	map[string]*terraform.ResourceAttrDiff{
		"rule.1111111.name": {New: `a "daily" rule`, NewExtra: map[string]any{"k": []int{1}}}, "token": {Old: "hunter1", New: "hunter2", Sensitive: true},
	},
	map[string]*terraform.ResourceAttrDiff{"rule.2222222.name": {New: `a "daily" rule`}})

func TestLegacy(t *testing.T) {
	want := diffcheck.Finding{
		Check: diffcheck.CheckLegacyDiff, Address: "module.m.acme_plan.a", Message: "attribute mismatch: rule.1111111.name", Key: "rule.1111111.name",
		Cause: diffcheck.CauseUnstableSetHash, Fault: diffcheck.FaultProvider,
		Detail: "the same element under different hashes: rule.1111111, rule.2222222\n" +
			`only in the plan: rule.1111111.name ("" => "a \"daily\" rule")` + "\nonly in the plan: token (sensitive value)\n" +
			`only during apply: rule.2222222.name ("" => "a \"daily\" rule")`,
	}
	if d := cmp.Diff([]diffcheck.Finding{want}, scan(t, twoHashes)); d != "" {
		t.Error(d)
	}
	for name, form := range forms {
		if d := compare([]expectation{{want.Check, want.Address, "", want.Message, want.Cause, false}}, false, scan(t, form(twoHashes))); d != "" {
			t.Errorf("%s:\n%s", name, d)
		}
	}
	lost := scan(t, legacyReport("diff RequiresNew; old: false, new: true",
		map[string]*terraform.ResourceAttrDiff{"a": {Old: "1", New: "2"}}, map[string]*terraform.ResourceAttrDiff{"a": {New: "2", RequiresNew: true}}))
	if len(lost) != 1 || lost[0].Cause != diffcheck.CauseReplacementChanged || lost[0].Fault != diffcheck.FaultTerraform {
		t.Errorf("with no prior state: %#v", lost)
	}
	var empty *terraform.InstanceDiff
	logged := scan(t, fmt.Sprintf("2017/01/02 03:04:05 [ERROR] %[1]s: diffs didn't match\n2017/01/02 03:04:05 [ERROR] %[1]s: reason: one nil\n"+
		"2017/01/02 03:04:05 [ERROR] %[1]s: diff one: %#[2]v\n2017/01/02 03:04:05 [ERROR] %[1]s: diff two: %#[3]v\n", "acme_plan.a.0", &terraform.InstanceDiff{}, empty))
	if d := compare([]expectation{{Check: want.Check, Address: "acme_plan.a.0", Message: "one nil"}}, false, logged); d != "" {
		t.Error(d)
	}
}

func TestDetailShowsTheDifference(t *testing.T) {
	block := func(port, extra string) string {
		return `cty.ObjectVal(map[string]cty.Value{"name":cty.StringVal("web"), "port":cty.NumberIntVal(` + port + `), "tags":cty.MapVal(map[string]cty.Value{"a":cty.StringVal("1")` + extra + `}), "z":cty.NullVal(cty.Bool)})`
	}
	pad := strings.Repeat("x", 100)
	for problem, want := range map[string]string{
		".a: was " + block("80", "") + ", but now " + block("443", `, "b":cty.StringVal("2")`):               ".port: 80 => 443\n" + `.tags["b"]: (absent) => "2"`,
		`.a: was cty.StringVal("` + pad + "1" + pad + `"), but now cty.StringVal("` + pad + "2" + pad + `")`: fmt.Sprintf("…%[1]s1%[1]s… => …%[1]s2%[1]s…", pad[:24]),
		".a: actual set element " + block("80", "") + " does not correlate with any element in plan":         ".name = \"web\"\n.port = 80\n.tags[\"a\"] = \"1\"",
	} {
		if found := scan(t, finalPlan(problem)); len(found) != 1 || found[0].Detail != want {
			t.Errorf("got %#v\nwant %s", found, want)
		}
	}
}

func TestCutAnywhere(t *testing.T) {
	whole := finalPlan(".a: planned set element " + object + " does not correlate with any element in actual")
	for text, span := range map[string][2]int{
		whole:     {strings.Index(whole, " to include"), strings.Index(whole, "."+bug)},
		twoHashes: {strings.Index(twoHashes, " during apply"), len(twoHashes) - 1},
	} {
		for n := span[0]; n < span[1]; n++ {
			// What follows the cut must not be lost with it.
			for _, next := range []string{"", "\n\n" + finalPlan(".b: was known, but now unknown")} {
				found := scan(t, text[:n]+next)
				if want := 1 + min(len(next), 1); len(found) != want || !found[0].Truncated || found[0].Address == "" || want == 2 && found[1].Path != ".b" {
					t.Fatalf("%s\ngot %#v", text[:n]+next, found)
				}
			}
		}
	}
}

func TestLongInput(t *testing.T) {
	entry := finalPlan(".b: was known, but now unknown")
	list := fmt.Sprintf(carriers[5].format, strings.Repeat(".a: was cty.True, but now null\n      - ", 19999)+".z: was known, but now unknown")
	policy := finalPlan(`.a: was cty.StringVal("` + strings.Repeat("word word word word\n", 50000) + `"), but now null`)
	for name, c := range map[string]struct {
		text string
		want int
	}{
		"dense": {strings.Repeat(entry, 5000), 5000}, "sparse": {strings.Repeat(entry+strings.Repeat(noise, 7), 2000), 2000},
		"on one line": {strings.Repeat(strings.ReplaceAll(entry, "\n", " "), 5000), 5000}, "a long list": {list + noise, 20000}, "a long value": {policy, 1},
	} {
		found := scan(t, c.text)
		if len(found) != c.want || slices.ContainsFunc(found, func(f diffcheck.Finding) bool { return f.Truncated || f.Address != address }) {
			t.Errorf("%s: %d findings, want %d whole ones", name, len(found), c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	next := finalPlan(".b: was known, but now unknown")
	for want, r := range map[string]io.Reader{
		"near line 2: a value is nested more than 500": strings.NewReader(noise + finalPlan(".a: was null, but now "+strings.Repeat("cty.ListVal([]cty.Value{", 100000)) + next),
		"near line 1: a message is larger than 4 MiB":  strings.NewReader(finalPlan(`.a: was null, but now cty.StringVal("`+strings.Repeat("a b c d\n", 1200000)+`")`) + next),
		"disk on fire": io.MultiReader(strings.NewReader(next), iotest.ErrReader(errors.New("disk on fire"))),
	} {
		var paths, errs []string
		for f, err := range logscan.Scan(r) {
			if err != nil {
				errs = append(errs, err.Error())
			} else {
				paths = append(paths, f.Path)
			}
		}
		if len(errs) != 1 || !strings.Contains(errs[0], want) || !slices.Equal(paths, []string{".b"}) {
			t.Errorf("%s: errors %q, paths %q", want, errs, paths)
		}
	}
	for range logscan.Scan(strings.NewReader(next + next + next)) {
		break // a further yield would panic
	}
}

func checkPrintable(t *testing.T, text string) {
	for f := range logscan.Scan(strings.NewReader(text)) {
		if all := f.Address + f.Path + f.Message + f.Key + strings.ReplaceAll(f.Detail, "\n", ""); f.Check == "" && all != "" || strings.ContainsFunc(all, unicode.IsControl) {
			t.Fatalf("%#v", f)
		}
	}
}

// FuzzScan covers the cleaning of lines and the sentences.
func FuzzScan(f *testing.F) {
	for _, c := range carriers {
		f.Add(fmt.Sprintf(c.format, ".a\x1b]0;x\a\u009b: was cty.StringVal(\"\x07\"), but now null"))
	}
	f.Add(forms["in JSON"](twoHashes))
	f.Fuzz(checkPrintable)
}

func FuzzValue(f *testing.F) {
	f.Add(object, `cty.UnknownVal(cty.String).RefineNotNull()`)
	f.Fuzz(func(t *testing.T, a, b string) { checkPrintable(t, finalPlan(".a: was "+a+", but now "+b)) })
}

func FuzzDump(f *testing.F) {
	head, dumps, _ := strings.Cut(twoHashes, "Diff One")
	f.Add(dumps)
	f.Fuzz(func(t *testing.T, dumps string) { checkPrintable(t, head+"Diff One"+dumps) })
}

// debugLog is size bytes of log, with a tolerated warning in every 200 lines.
func debugLog(size int64) io.Reader {
	var b strings.Builder
	for i := range 199 {
		fmt.Fprintf(&b, "2026-01-02T03:04:05.%03dZ [DEBUG] provider.terraform-provider-acme: %s: tf_rpc=PlanResourceChange tf_req_id=%x tf_resource_type=acme_thing\n",
			i, []string{"Calling downstream", "HTTP Response Received: status=200 body=\"{\\\"id\\\":\\\"a\\\"}\"", "applying the planned Create change"}[i%3], i*7919*104729)
	}
	fmt.Fprintf(&b, "2026-01-02T03:04:05.200Z "+carriers[5].format, ".a: planned value cty.False for a non-computed attribute")
	return io.LimitReader(&repeater{text: b.String()}, size)
}

type repeater struct {
	text string
	at   int
}

func (r *repeater) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

func BenchmarkScan(b *testing.B) {
	for _, size := range []int64{1e8, 1e9} {
		run := func(name string, count func(io.Reader) int) {
			b.Run(fmt.Sprint(size/1e6, "MB/", name), func(b *testing.B) {
				b.SetBytes(size)
				for b.Loop() {
					if count(debugLog(size)) == 0 {
						b.Fatal("nothing found")
					}
				}
				var m runtime.MemStats
				runtime.ReadMemStats(&m)
				b.ReportMetric(float64(m.Sys)/1e6, "process-MB")
			})
		}
		run("tfsteady", func(r io.Reader) (n int) {
			for range logscan.Scan(r) {
				n++
			}
			return n
		})
		run("lines", func(r io.Reader) (n int) {
			for lines := bufio.NewScanner(r); lines.Scan(); {
				n++
			}
			return n
		})
	}
}

func ExampleScan() {
	pasted := `│ When expanding the plan for aws_vpc.main to include new values learned so far
│ during apply, provider "aws" produced an invalid new value for .tags_all: new
│ element "Name" has appeared.`
	for f, err := range logscan.Scan(strings.NewReader(pasted)) {
		if err == nil {
			fmt.Println(f.Address, f.Redacted(), f.Cause)
		}
	}
	// Output: aws_vpc.main .tags_all: new element "Name" has appeared unknown-tags
}
