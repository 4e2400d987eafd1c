package diffcheck

import (
	"strings"

	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// Advice is for people, and its wording may change.
type Advice struct {
	// Explanation says in one line what went wrong.
	Explanation string `json:"explanation"`
	// Workaround is what a user of the provider can do now.
	Workaround string `json:"workaround"`
	// Remedy is how the provider's author fixes it.
	Remedy string `json:"remedy"`
	// Manual is the page that says more, such as "docs/results.md".
	Manual string `json:"manual,omitempty"`
}

// Advice explains the finding: by its cause if it has one and the provider may be at fault,
// and otherwise by what its check means. It gives at most two remedies, the likelier
// first, and names only the helpers of an SDK that can give this finding.
func (f Finding) Advice() Advice {
	entry, sdk := f.adviceEntry(), f.likelySDK()
	a := Advice{Explanation: entry.explanation, Workaround: entry.workaround, Remedy: entry.remedyFor(sdk), Manual: entry.page}
	if f.Tolerated && !f.Drift {
		a.Workaround = "Nothing, unless a resource that refers to this one fails: Terraform only logged this, and went on."
	}
	if entry.page == pageResults && (sdk == SDKv2 || sdk == SDKv1) {
		a.Manual = pageSDKv2
	}
	if entry.page == pageSDKv2 && sdk == Framework {
		a.Manual = pageErrors
	}
	return a
}

// likelySDK is empty if both can give the finding.
func (f Finding) likelySDK() SDK {
	switch {
	case f.SDK != "":
		return f.SDK
	case f.Check == CheckLegacyDiff, f.Tolerated:
		return SDKv2
	case f.Cause == CauseObjectAbsent && f.Message != "":
		return SDKv2 // the framework stops an absent object itself, with an error that has no such message
	case f.Check == CheckApplyResult, f.Check == CheckInvalidPlan, f.Check == CheckUnknownAfterApply:
		return Framework // Terraform only logs these of SDKv2
	}
	return ""
}

func (f Finding) adviceEntry() advice {
	if f.Drift {
		return drift
	}
	if f.Fault == FaultTerraform {
		return terraformsFault
	}
	if entry, isSDKs := f.adviceForSDKFault(); isSDKs {
		return entry
	}
	isNested := strings.Count(f.Path, ".") > 1
	switch {
	case f.Message == tfmsg.FunctionChanged:
		return impureFunction
	case f.Check == CheckInvalidIdentity && f.Cause == CauseLetterCase:
		return respelledIdentity
	case f.Check == CheckInvalidObject && tfmsg.Of(f.Message).Kind == tfmsg.KindNotAsConfigured:
		return changedEphemeral
	case f.Check == CheckFinalPlan && f.Cause == CauseNullVsEmpty:
		return nullInFinalPlan
	case f.Check == CheckFinalPlan && f.Cause == CauseSensitiveHidden:
		return byCheck[CheckFinalPlan]
	case f.Check == CheckInvalidPlan && f.Cause != CauseNotComputed && f.Cause != CauseUnknownOverwritten:
		return byCheck[CheckInvalidPlan] // the rules for results do nothing for a plan
	case f.Check == CheckApplyResult && f.Cause == CauseDefaultFilled && isNested:
		return filledInNested
	}
	if entry, isKnown := byCause[f.Cause]; isKnown {
		return entry
	}
	return byCheck[f.Check]
}

func (f Finding) adviceForSDKFault() (_ advice, isSDKs bool) {
	switch {
	case f.Fault != FaultSDK:
		return advice{}, false
	case f.Check == CheckFailsWhenUnknown:
		return sdkRefusal, true
	case f.Cause == CauseReplacementChanged:
		return sdksReplacement, true
	case f.Check == CheckSkippedUpdate:
		return sdksSkippedUpdate, f.SDK != Framework
	}
	return sdksFault, f.SDK != Framework
}

// advice is one entry of the tables in remedies.go.
type advice struct {
	explanation, workaround, page string
	// general names no helper. It serves the first SDK, and any other that has no remedies of its own.
	general string
	// Each SDK has at most two, and the first must stand by itself.
	framework, sdkv2 []string
}

func (a advice) remedyFor(sdk SDK) string {
	framework, sdkv2 := a.framework, a.sdkv2
	if len(framework)+len(sdkv2) == 0 || sdk == SDKv1 {
		return a.general
	}
	if len(framework) == 0 {
		framework = []string{a.general}
	}
	if len(sdkv2) == 0 {
		sdkv2 = []string{a.general}
	}
	switch sdk {
	case Framework:
		return strings.Join(framework, " ")
	case SDKv2:
		return strings.Join(sdkv2, " ")
	}
	return "Framework: " + framework[0] + " SDKv2: " + sdkv2[0]
}
