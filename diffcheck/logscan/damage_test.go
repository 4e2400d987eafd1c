package logscan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
)

func brief(found []diffcheck.Finding) string {
	var lines []string
	for _, f := range found {
		line := strings.TrimSpace(f.Address + " " + f.String())
		if f.Truncated {
			line += " (cut)"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestEditedReports(t *testing.T) {
	result := func(address, problem string) string {
		return "When applying changes to " + address + `, provider "acme" produced an unexpected new value: ` + problem + "."
	}
	const (
		gone     = ".a: was cty.True, but now null"
		policy   = `.a: was cty.StringVal("{"a":1}"), but now cty.StringVal("{"a":2}")`
		mismatch = ": diffs didn't match during apply. This is a bug with Terraform and should be reported."
		warning  = `[WARN] Provider "acme" produced an unexpected new value for t.n during refresh.`
	)
	cases := map[string]string{
		result("module.***.t.***", gone): "module.***.t.*** " + gone,
		result("t._", gone):              "t._ " + gone,
		"When expanding the plan for t.n ... produced an invalid new value for " + gone: "t.n " + gone,
		warning + "\n- " + gone + "\n[...]\n- " + gone:                                  "t.n " + gone + "\nt.n " + gone + " (cut)",
		warning + "\n- " + policy + "\n- " + gone:                                       "t.n " + policy + "\nt.n " + gone,

		result("t.n", ".a was cty.True, but now null"): "t.n " + gone,
		result("[t.name](http://t.name/)", gone):       "t.name " + gone,
		result("module.m.<http://t.app|t.app>", gone):  "module.m.t.app " + gone,
		result("[t.dev|http://t.dev][0]", gone):        "t.dev[0] " + gone,

		"* module.<name>...: t.n" + mismatch: "module.<name>...",
		"* t.${name}" + mismatch:             "t.${name}",
		"* t._" + mismatch:                   "t._",
		"* HIDDEN" + mismatch:                "HIDDEN",

		"Why do I get \"diffs didn't match during apply\"?":             "",
		"Mismatch reason: attribute mismatch: a\n[...]\nDiff Two: snip": "attribute mismatch: a (cut)",
		twoHashes[strings.Index(twoHashes, "Diff One"):]:                " (cut)",
	}
	for _, problem := range []string{
		policy, ".a: was <hidden>, but now null", ".a: was cty.NumberIntVal(***), but now cty.StringVal(xxx)",
		`.a: was cty.StringVal("a<br>b [c](http://d)"), but now null`, `.a["was null, "]: was cty.True, but now null`,
		".a: new element <key> has appeared", ".a[(not yet known)]: was cty.True, but now null",
	} {
		cases[result("t.n", problem)] = "t.n " + problem
	}
	const elided = ".a: was null, but now cty.ListVal([]cty.Value{cty.True, ...})"
	cases[result("t.n", elided)+bug] = "t.n " + elided + " (cut)"
	for text, want := range cases {
		if got := brief(scan(t, text)); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestOtherCarriers(t *testing.T) {
	const problem = `.a: was cty.StringVal("b c"), but now null`
	text := wordWrapped(50)("Error: Provider produced inconsistent final plan\n\n" + expand + "provider " + name + " produced an invalid new value for " + problem + ".")
	joined := strings.NewReplacer("\n", " ").Replace
	for form, pasted := range map[string]string{
		"logfmt":           eachLine(func(_ int, line string) string { return fmt.Sprintf(`time="03:04" level=error msg=%q job=1`, line) })(text),
		"workflow command": "::debug::stderr: " + strings.ReplaceAll(text, "\n", "%0A"),
		"Go string":        fmt.Sprintf("err=%q", text),
		"table cell":       "| apply | " + strings.ReplaceAll(text, "\n", "<br>") + " |",
		"joined box":       joined(prefixed("│ ")(text)),
		"joined pipes":     strings.ReplaceAll(joined(prefixed("| ")(text)), "  ", " "),
		"numbered lines":   eachLine(func(i int, line string) string { return fmt.Sprint(98+i, "\n", line) })(text),
	} {
		if got := brief(scan(t, pasted)); got != address+" "+problem {
			t.Errorf("%s:\n%s\ngot %s", form, pasted, got)
		}
	}
}

func TestDumpWithoutBackslashes(t *testing.T) {
	report := legacyReport("attribute mismatch: policy", map[string]*terraform.ResourceAttrDiff{"policy": {Old: `{"a":"b","c":1}`, NewExtra: `{"(":1}`}}, nil)
	found := scan(t, strings.ReplaceAll(report, `\"`, `"`))
	if want := `only in the plan: policy ("{"a":"b","c":1}" => "")`; len(found) != 1 || found[0].Detail != want {
		t.Errorf("got %#v", found)
	}
}

func TestWrappedListOfKeys(t *testing.T) {
	apply := map[string]*terraform.ResourceAttrDiff{}
	var keys []string
	for i := range 2000 {
		keys = append(keys, fmt.Sprint("key", i))
		apply[keys[i]] = &terraform.ResourceAttrDiff{New: "v"}
	}
	reason := "extra attributes: " + strings.Join(keys, ", ")
	found := scan(t, hardWrapped(80)(legacyReport(reason, nil, apply)))
	if len(found) != 1 || found[0].Message != reason || strings.Count(found[0].Detail, "only during apply") != len(keys) {
		t.Errorf("got %.500s", brief(found))
	}
}

func TestSensitiveValuesStayOut(t *testing.T) {
	report := legacyReport("attribute mismatch: user.1111111.key",
		map[string]*terraform.ResourceAttrDiff{"user.1111111.key": {Old: "hunter1", New: "hunter2", NewExtra: "hunter3", Sensitive: true}},
		map[string]*terraform.ResourceAttrDiff{"user.2222222.key": {New: "hunter2", Sensitive: true}})
	check := func(text string) {
		if got := fmt.Sprintf("%#v", scan(t, text)); strings.Contains(got, "hunter") {
			t.Fatalf("%s\ngot %s", text, got)
		}
	}
	if found := scan(t, report); len(found) != 1 || !strings.Contains(found[0].Detail, "user.") {
		t.Fatalf("the dumps are not read at all: %#v", found)
	}
	check(strings.Replace(report, "Sensitive:true", "Sensitive:false", 1))
	// Text is cut at any place, and goes on at a dump or at its entry.
	other := finalPlan(`.a["k"]: was cty.StringVal("v"), but now null`)
	for _, text := range []string{report[:strings.Index(report, "hunter1")], other} {
		for n := range len(text) {
			for _, rest := range []string{"*terraform.InstanceDiff", `"user.1111111.key"`, "{Old:"} {
				check(text[:n] + report[strings.Index(report, rest):])
			}
		}
	}
	for n := range len(report) {
		check(report[:n])
	}
}

// openers start a message, and never end it.
var openers = []string{
	"produced an invalid new value for ", "produced an invalid new value for .a: was cty.X(,", `planned an invalid value for t.n: was cty.StringVal(\"`,
	`indicated an unknown value for t.n["`, "produced an invalid plan for ", "Mismatch reason: ", "t.n: diffs didn't match ",
}

func TestAnOpenerEndsTheMessageBeforeIt(t *testing.T) {
	for _, opener := range openers {
		if found := scan(t, strings.Repeat(opener, 300)); len(found) != 300 {
			t.Errorf("%q: %d findings", opener, len(found))
		}
	}
}

// The two sizes must have the same MB/s. They would not if each message searched the rest of the text.
func BenchmarkOpeners(b *testing.B) {
	for _, n := range []int{3_000, 30_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var text string
			for _, opener := range openers {
				text += strings.Repeat(opener, n)
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				for range logscan.Scan(strings.NewReader(text)) {
				}
			}
		})
	}
}

func TestTooMuchToCompare(t *testing.T) {
	patterns := map[string]*terraform.ResourceAttrDiff{}
	for i := range 201 {
		patterns[fmt.Sprintf("a(%d)~", i)] = &terraform.ResourceAttrDiff{}
	}
	for _, keys := range []map[string]*terraform.ResourceAttrDiff{patterns, {"a" + strings.Repeat(".11111", 64): {}}} {
		if found := scan(t, legacyReport("one nil", keys, nil)); len(found) != 1 || !strings.HasPrefix(found[0].Detail, "the dumps are not compared") {
			t.Errorf("got %#v", found)
		}
	}
	wide := ".a: was null, but now cty.ListVal([]cty.Value{" + strings.Repeat("cty.True, ", 150_000) + "cty.True})"
	if found := scan(t, finalPlan(wide)); len(found) != 1 || found[0].String() != wide || found[0].Detail != "" {
		t.Errorf("got %.200s", brief(found))
	}
	var got []string
	for f, err := range logscan.Scan(strings.NewReader(fmt.Sprintf(carriers[5].format, strings.Repeat(".a: element 1 has vanished\n- ", 50_001)) + twoHashes)) {
		got = append(got, fmt.Sprint(f.Check, " ", err))
	}
	if len(got) != 2 || !strings.Contains(got[0], "more than 50000 problems") || got[1] != "legacy_diff <nil>" {
		t.Errorf("got %.500q", got[:min(len(got), 3)])
	}
}
