package logscan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsteady/tfsteady/diffcheck"
)

func afterApplyOfKey(problem string) string {
	return "Error: Provider produced inconsistent result after apply\n\nWhen applying changes to acme_key.a, provider " + name +
		" produced an unexpected new value: " + problem + "." + bug + "\n"
}

func guardWarning(address, line string) string {
	return "Warning: The result differs from the plan\n\n  with " + address + ",\n  on main.tf line 1, in resource \"acme_key\" \"a\":\n   1: resource \"acme_key\" \"a\" {\n\n" + line + "\n\n"
}

func TestTheGuardsWarningGivesTheCause(t *testing.T) {
	const asBefore = ": still has its value from before the update. The change was not sent, was refused, or is not visible yet."
	filled := afterApplyOfKey(".max_budget: was null, but now cty.NumberIntVal(5)")
	for text, want := range map[string]diffcheck.Cause{
		filled: diffcheck.CauseDefaultFilled,
		guardWarning("acme_key.a", ".max_budget"+asBefore) + filled:                                                                        diffcheck.CauseWriteLost,
		filled + guardWarning("acme_key.a", ".note: came back masked.\n.max_budget"+asBefore):                                              diffcheck.CauseWriteLost,
		guardWarning("acme_key.b", ".max_budget"+asBefore) + filled:                                                                        diffcheck.CauseDefaultFilled,
		guardWarning("acme_key.a", ".max"+asBefore) + filled:                                                                               diffcheck.CauseDefaultFilled,
		guardWarning("acme_key.a", ".ips"+asBefore) + afterApplyOfKey(".ips: new element 0 has appeared"):                                  diffcheck.CauseWriteLost,
		guardWarning("acme_key.a", ".auth.key: came back masked.") + afterApplyOfKey(".auth: inconsistent values for sensitive attribute"): diffcheck.CauseValueDropped,
	} {
		for form, as := range forms {
			if found := scan(t, as(text)); len(found) != 1 || found[0].Cause != want {
				t.Errorf("%s: want %s, got %+v from\n%.900s", form, want, found, text)
				break
			}
		}
	}
}

func TestAWarningOfAnEarlierApplyGivesNoCause(t *testing.T) {
	text := guardWarning("acme_key.a", ".a: still has its value from before the update.") + strings.Repeat("Creating...\n", 5000) + afterApplyOfKey(".a: was null, but now cty.True")
	if found := scan(t, text); len(found) != 1 || found[0].Cause != diffcheck.CauseDefaultFilled {
		t.Errorf("got %+v", found)
	}
}

func TestCausesOfResults(t *testing.T) {
	const nulls = `cty.ObjectVal(map[string]cty.Value{"a":cty.ObjectVal(map[string]cty.Value{"b":cty.NullVal(cty.Bool)})})`
	texts := func(a, b string) string { return fmt.Sprintf("was cty.StringVal(%q), but now cty.StringVal(%q)", a, b) }
	for message, want := range map[string]diffcheck.Cause{
		"was " + nulls + ", but now null":                                         diffcheck.CauseNullVsEmpty,
		texts("main", ""):                                                         diffcheck.CauseValueDropped,
		texts(`[{"a":1}]`, `[{"a":1,"b":2}]`):                                     diffcheck.CauseJSONMemberAdded,
		texts(`{"a":1,"b":2}`, `{"a":1}`):                                         "",
		texts("2026-01-02T03:04:05Z", "2026-01-02T03:04:06.5Z"):                   diffcheck.CauseStaleComputed,
		texts("Friday, 02-Jan-26 03:04:05 UTC", "Friday, 02-Jan-26 03:09:05 UTC"): diffcheck.CauseStaleComputed,
		texts("2026-01-02T03:04:05Z", "2025-01-02T03:04:05Z"):                     "",
		"element 0 has vanished":                                                  "",
	} {
		found := scan(t, afterApplyOfKey(".a: "+message))
		if len(found) != 1 || found[0].Cause != want || found[0].Fault != diffcheck.FaultProvider {
			t.Errorf("%s: want %q, got %+v", message, want, found)
		}
	}
}

func TestErrorsThatNameTheirResourceAbove(t *testing.T) {
	const header = "\n\n  with acme_key.a,\n  on main.tf line 1:\n\n"
	for text, want := range map[string]string{
		"Error: Missing Resource State After Update" + header + "The Terraform Provider unexpectedly returned no resource state after having no errors in the resource update.": "apply_result acme_key.a  object-absent",
		"Error: Provider produced invalid ephemeral resource instance" + header + `The provider for acme_key produced an inconsistent result: .name: ` +
			`planned value cty.StringVal("a") does not match config value cty.StringVal("A").`: "invalid_object acme_key.a .name letter-case",
		`Call to function "provider::acme::now" failed: provider function returned an inconsistent result.`:                        "invalid_object provider::acme::now  ",
		"When applying changes to acme_key.a … produced an unexpected new value: .a: inconsistent values for sensitive attribute.": "apply_result acme_key.a .a sensitive-hidden",
		`Provider "a" planned an invalid value for acme_key.a.ips: planned value cty.ListValEmpty(cty.String) does not match config value ` +
			`cty.ListVal([]cty.Value{cty.UnknownVal(cty.String)}).`: "invalid_plan acme_key.a .ips unknown-overwritten",
	} {
		found := scan(t, text)
		if len(found) != 1 || fmt.Sprint(found[0].Check, " ", found[0].Address, " ", found[0].Path, " ", found[0].Cause) != want {
			t.Errorf("want %q, got %+v", want, found)
		}
	}
}
