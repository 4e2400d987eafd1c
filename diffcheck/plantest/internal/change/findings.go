package change

import (
	"maps"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// SDKOf tells the SDK from an answer.
func SDKOf(answer client.Answer) diffcheck.SDK {
	if answer.Legacy {
		return diffcheck.SDKv2
	}
	return diffcheck.Framework
}

// Fatal reports whether Terraform would fail on any of the findings.
func Fatal(found []diffcheck.Finding) bool {
	return slices.ContainsFunc(found, func(f diffcheck.Finding) bool { return !f.Tolerated })
}

// Judged gives findings their SDK, and marks those that Terraform tolerates of SDKv2.
func Judged(found []diffcheck.Finding, sdk diffcheck.SDK) []diffcheck.Finding {
	for i := range found {
		f := &found[i]
		f.SDK = sdk
		if sdk != diffcheck.SDKv2 {
			continue
		}
		mild := f.Check == diffcheck.CheckInvalidPlan || f.Check == diffcheck.CheckApplyResult
		f.Tolerated = mild && f.Cause != diffcheck.CauseObjectAbsent && tfmsg.Of(f.Message).Sentence == ""
		if f.Tolerated && !tfmsg.BlamesProvider(tfmsg.Check(f.Check), tfmsg.Cause(f.Cause), true) {
			f.Fault = ""
		}
	}
	return found
}

// asUsersSeeThem rewords a write-only value in a plan. Terraform looks for that first,
// in a check of its own.
func asUsersSeeThem(found []diffcheck.Finding) []diffcheck.Finding {
	for i, f := range found {
		if f.Message == tfmsg.PlannedWriteOnly.Format {
			found[i].Message = tfmsg.WriteOnlyInPlan.Text()
		}
	}
	return found
}

// Sentence makes a finding of a message that stands for a sentence of its own.
func Sentence(m *tfmsg.Message, path string) diffcheck.Finding {
	return diffcheck.Finding{Check: diffcheck.Check(m.Check), Path: path, Message: m.Text(), Fault: diffcheck.FaultProvider}
}

// Differences describes how two values that are not equal differ, in at least one finding.
func Differences(r Request, before, after cty.Value) []diffcheck.Finding {
	found, _ := r.Schema.Checks.FinalPlan(r.Marked(before), r.Marked(after)) // after an error, the fallback below applies
	// Computed attributes become unknown in any update, and are not its reason.
	known := slices.DeleteFunc(slices.Clone(found), func(f diffcheck.Finding) bool { return f.Cause == diffcheck.CauseKnownBecameUnknown })
	if len(known) > 0 {
		return known
	}
	if len(found) == 0 && ctyutil.Present(before) && ctyutil.Present(after) {
		for _, name := range slices.Sorted(maps.Keys(r.Schema.Type.AttributeTypes())) {
			if !before.GetAttr(name).RawEquals(after.GetAttr(name)) {
				found = append(found, diffcheck.Finding{Path: "." + name, Message: "changes"})
			}
		}
	}
	if len(found) == 0 {
		return []diffcheck.Finding{{Message: "the resource changes"}}
	}
	return found
}

// Skipped describes an update that was never made: the first plan was empty, and later
// is what is planned once the values are known. It gives one finding for each attribute.
func Skipped(r Request, later Change) (found []diffcheck.Finding) {
	for _, difference := range Differences(r, r.Prior.Value, later.InPlace) {
		f := diffcheck.Finding{
			Check: diffcheck.CheckSkippedUpdate, Path: tfmsg.OuterList(difference.Redacted().Path), SDK: later.SDK,
			Message: "the plan is empty while a value is unknown, and that value turns out to be a change",
			Detail:  difference.Redacted().String(),
		}
		if later.SDK == diffcheck.Framework {
			f.Fault = diffcheck.FaultProvider
		}
		if !slices.ContainsFunc(found, func(earlier diffcheck.Finding) bool { return earlier.Path == f.Path }) {
			found = append(found, f)
		}
	}
	return found
}

// Crashed makes a finding of a crash.
func Crashed(crash *client.Crash) diffcheck.Finding {
	return diffcheck.Finding{Check: diffcheck.CheckCrash, Message: crash.Error(), Detail: crash.Stack}
}

// The SDKs' own refusals of an unknown.
var (
	// SDKv2 takes an unknown under RequiredWith for set, though it may turn out null.
	requiredWith = regexp.MustCompile("^Missing required argument: .*: all of `.*` must be specified$")
	// The framework misses the required members of an element that is unknown as a whole.
	requiredMember = regexp.MustCompile("^Missing Configuration for Required Attribute: ")
)

// Refused makes findings of a refusal that goes away once every value is known.
func Refused(refusal *client.Refusal, sdk diffcheck.SDK) (found []diffcheck.Finding) {
	stage := "planning failed"
	if refusal.InValidation() {
		stage = "validation failed"
	}
	for _, d := range refusal.Diagnostics {
		f := diffcheck.Finding{
			Check: diffcheck.CheckFailsWhenUnknown, Path: ctyutil.FormatPath(d.Path), Message: d.Text(),
			Detail: stage + ", in " + refusal.During, SDK: sdk,
		}
		switch {
		case requiredWith.MatchString(d.Text()):
			f.Fault, f.SDK = diffcheck.FaultSDK, diffcheck.SDKv2
		case requiredMember.MatchString(d.Text()):
			f.Fault, f.SDK = diffcheck.FaultSDK, diffcheck.Framework
		}
		found = append(found, f)
	}
	return found
}
