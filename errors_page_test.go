package tfsteady_test

import (
	"flag"
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
)

var update = flag.Bool("update", false, "write docs/errors.md anew")

// The words before a problem, by the check that they stand for.
const (
	inResult = `When applying changes to a.b, provider "a" produced an unexpected new value: `
	inFinal  = `When expanding the plan for a.b to include new values learned so far during apply, provider "a" `
	newValue = inFinal + "produced an invalid new value for "
	inPlan   = `Provider "a" planned an invalid value for a.b`
)

// symptoms has an example of each cause. Only shown is printed, and it must have that cause between before and after.
var symptoms = []struct {
	cause                diffcheck.Cause
	before, shown, after string
}{
	{diffcheck.CauseWriteLost, "Warning: The result differs from the plan\n\n", ".budget: still has its value from before the update",
		".\n\nError: \n" + inResult + ".budget: was null, but now cty.True"},
	{diffcheck.CauseObjectAbsent, inResult, "Root object was present, but now absent", ""},
	{diffcheck.CauseObjectAbsent, "", "Missing Resource State After Create", "\n\nunexpectedly returned no resource state after having no errors"},
	{diffcheck.CauseNullVsEmpty, inResult + ".a: ", `was null, but now cty.StringVal("")`, ""},
	{diffcheck.CauseDefaultFilled, inResult + ".a: ", `was null, but now cty.StringVal("POST")`, ""},
	{diffcheck.CauseValueDropped, inResult + ".a: ", `was cty.StringVal("a"), but now null`, ""},
	{diffcheck.CauseLetterCase, inResult + ".a: ", `was cty.StringVal("a"), but now cty.StringVal("A")`, ""},
	{diffcheck.CauseEquivalentText, inResult + ".a: ", `was cty.StringVal("60m"), but now cty.StringVal("1h")`, ""},
	{diffcheck.CauseJSONMemberAdded, inResult + ".a: ", `was cty.StringVal("{}"), but now cty.StringVal("{\"a\":1}")`, ""},
	{diffcheck.CauseOrderChanged, inResult, `.a[0]: was cty.StringVal("b"), but now cty.StringVal("a")`,
		".\n\n" + inResult + `.a[1]: was cty.StringVal("a"), but now cty.StringVal("b")`},
	{diffcheck.CauseStaleComputed, inResult, `.updated_at: was cty.StringVal("2026-01-02T03:04:05Z")`, `, but now cty.StringVal("2026-02-02T03:04:05Z")`},
	{diffcheck.CauseSensitiveHidden, inResult + ".a: ", "inconsistent values for sensitive attribute", ""},
	{diffcheck.CauseUnknownLeft, "the provider ", "still indicated an unknown value", " for a.b.c. All values must be known"},
	{diffcheck.CauseNotComputed, inPlan + ".a: planned value cty.True ", "for a non-computed attribute", ""},
	{diffcheck.CauseUnknownOverwritten, inPlan + ".a: planned value cty.True ", "does not match config value cty.UnknownVal", "(cty.Bool)"},
	{diffcheck.CauseUnknownTags, newValue, `.tags_all: new element "Name" has appeared`, ""},
	{diffcheck.CauseKnownBecameUnknown, newValue + ".a: ", "was known, but now unknown", ""},
	{diffcheck.CauseReplacementChanged, inFinal, "changed the planned action from Update to DeleteThenCreate", ""},
}

var checks = []diffcheck.Check{
	diffcheck.CheckApplyResult, diffcheck.CheckUnknownAfterApply, diffcheck.CheckFinalPlan, diffcheck.CheckInvalidPlan, diffcheck.CheckInvalidObject,
	diffcheck.CheckInvalidIdentity, diffcheck.CheckLegacyDiff, diffcheck.CheckPerpetualDiff, diffcheck.CheckSkippedUpdate, diffcheck.CheckUnstablePlan,
	diffcheck.CheckFailsWhenUnknown, diffcheck.CheckCrash,
}

const errorsPage = `<!-- Generated from diffcheck/remedies.go: go test . -run TestErrorsPage -update -->
# Errors

A message names a symptom. [` + "`tfsteady explain`" + `](explain.md) finds its row for you, and adds what users can do.

**A lost write prints the same as a habit of the API.** Look at the remote object before you add a rule, and never copy
the plan into the state to silence an error.

| The error says | Cause | Remedy |
|---|---|---|
%s
## Checks

A finding names the comparison that failed. [Exercise](exercise.md#findings) and [upgrade](upgrade.md) add their own.
Terraform only logs SDKv2's invalid plans and most of its results, so those are tolerated, and do not count.

| Check | Meaning |
|---|---|
%s
## Whose fault

An error after apply is always the provider's. A sweep blames SDKv2 for what it does with no plan logic at all. Terraform
itself is at fault if a legacy diff has lost all its old values, or if only the order of a replacement has changed.
`

var helper = regexp.MustCompile(`\b(fwguard|sdkguard|fwtags|sdktags|fwid|sdkid|hashing|idnorm)\.\w+`)

func symptomRow(shown string, f diffcheck.Finding) string {
	advice := f.Advice()
	name := "no cause"
	if f.Cause != "" {
		name = "`" + string(f.Cause) + "`"
	}
	remedy := helper.ReplaceAllString(advice.Remedy, "`$0`")
	return fmt.Sprintf("| `%s` | [%s](%s) | %s |\n", shown, name, path.Base(advice.Manual), remedy)
}

func TestErrorsPage(t *testing.T) {
	var rows, checkRows strings.Builder
	for _, s := range symptoms {
		var found diffcheck.Finding
		for f := range logscan.Scan(strings.NewReader(s.before + s.shown + s.after + ".\n")) {
			found = f
		}
		if found.Cause != s.cause {
			t.Errorf("the example of %s has the cause %q", s.cause, found.Cause)
		}
		rows.WriteString(symptomRow(s.shown, found))
	}
	// These two take more than a pasted line to tell.
	rows.WriteString(symptomRow("planned set element … does not correlate", diffcheck.Finding{Check: diffcheck.CheckFinalPlan, Fault: diffcheck.FaultSDK, SDK: diffcheck.SDKv2}))
	rows.WriteString(symptomRow("attribute mismatch: rule.3247908044.name", diffcheck.Finding{Check: diffcheck.CheckLegacyDiff, Cause: diffcheck.CauseUnstableSetHash}))
	for _, name := range checks {
		meaning, _, _ := strings.Cut(diffcheck.Finding{Check: name}.Advice().Explanation, ". ")
		meaning, _, _ = strings.Cut(meaning, ": ")
		fmt.Fprintf(&checkRows, "| `%s` | %s |\n", name, strings.TrimSuffix(meaning, "."))
	}

	want := fmt.Sprintf(errorsPage, &rows, &checkRows)
	if *update {
		check(t, os.WriteFile("docs/errors.md", []byte(want), 0o600))
	}
	if pages(t)["docs/errors.md"] != want {
		t.Error("docs/errors.md is not what the code prints: run this test with -update")
	}
}
