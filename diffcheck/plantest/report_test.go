package plantest_test

import (
	"encoding/json"
	"testing"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// The names are part of the API, and apidiff does not see them.
func TestReportAsJSON(t *testing.T) {
	state := plantest.State{JSON: "{}", Version: 2}
	report := plantest.Report{
		Findings: []plantest.Finding{{
			Finding: diffcheck.Finding{Check: diffcheck.CheckCrash, Address: "t.a", Path: ".p", Message: "m"},
			Steps: []plantest.Step{{
				Config: "c", Import: map[string]string{"t.a": "id"}, State: map[string]plantest.State{"t.a": state}, ExpectNonEmptyPlan: true,
			}},
			Reproduction: "r", InventedState: true, PriorState: &state, Accepted: true,
		}},
		Skipped: []plantest.Skip{{Resource: "u", Reason: "why"}}, Untried: []string{"t.q"}, Checked: 1, Incomplete: true,
	}
	const want = `{"findings":[{"check":"crash","address":"t.a","path":".p","message":"m","tolerated":false,"cause":"",` +
		`"steps":[{"config":"c","import":{"t.a":"id"},"state":{"t.a":{"json":"{}","version":2}},"expect_non_empty_plan":true}],` +
		`"reproduction":"r","invented_state":true,"prior_state":{"json":"{}","version":2},"accepted":true}],` +
		`"skipped":[{"resource":"u","reason":"why"}],"untried":["t.q"],"checked":1,"incomplete":true}`
	got, err := json.Marshal(report)
	equal(t, []string{string(got), message(err)}, []string{want, ""})
	var back plantest.Report
	equal(t, message(json.Unmarshal(got, &back)), "")
	equal(t, back, report)
}
