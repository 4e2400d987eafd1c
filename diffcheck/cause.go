package diffcheck

// Cause is the likely reason for a finding. It is empty where the evidence does
// not say. The list may grow.
type Cause string

// The causes. [Finding.Advice] explains each.
const (
	CauseUnstableSetHash    Cause = "unstable-set-hash"
	CauseUnknownTags        Cause = "unknown-tags"
	CauseReplacementChanged Cause = "replacement-changed"
	CauseKnownBecameUnknown Cause = "known-became-unknown"
	CauseObjectAbsent       Cause = "object-absent"
	CauseLetterCase         Cause = "letter-case"
	CauseNullVsEmpty        Cause = "null-vs-empty"
)

// Advice is for people, and its wording may change.
type Advice struct {
	// Explanation says in one line what went wrong.
	Explanation string `json:"explanation"`
	// Workaround is what a user of the provider can do now.
	Workaround string `json:"workaround"`
	// Remedy is how the provider's author fixes it.
	Remedy string `json:"remedy"`
}

// Advice explains the finding: by its cause if it has one and the provider may
// be at fault, and otherwise by what its check means.
func (f Finding) Advice() Advice {
	if a, ok := byFault[f.Fault]; ok {
		return a
	}
	if a, ok := byCause[f.Cause]; ok {
		return a
	}
	return byCheck[f.Check]
}

const applyAgain = "Run apply again: the values that were unknown are in the state now. If one changes on every run, as timestamp() does, make it fixed."

var byCause = map[Cause]Advice{
	CauseUnstableSetHash: {
		"The hash of a set element changes from call to call, usually because it ranges over a Go map.",
		"Keep at most one entry in any map inside the block. A retry may pass, but can create the element twice.",
		"Set the set's hash function to hashing.Resource, and read it with hashing.Elements.",
	},
	CauseUnknownTags: {
		"A tag or default tag was unknown at plan, and the provider merged the tags as if there were none.",
		"Use no value that is known only after apply, such as timestamp(), in tags or default tags; or apply its source first with -target.",
		"Plan the merged tags with sdktags.CustomizeDiff or fwtags.ModifyPlan, or merge them with tags.Merge.",
	},
	CauseReplacementChanged: {
		"The plan and the apply disagree on whether the resource must be replaced, usually because a value was unknown at plan.",
		"Plan again, and check that you want the replacement that it now shows before you apply.",
		"Plan the replacement while an input is unknown. In SDKv2, sdkguard.ForceNewIf does so.",
	},
	CauseKnownBecameUnknown: {
		"Plan logic took an unknown value for an unset one, and decided otherwise once it was known.",
		applyAgain,
		"Plan the value as unknown while its inputs are. In SDKv2, use sdkguard.DependsOn, or sdkguard.Lookup in place of GetOk.",
	},
	CauseObjectAbsent: {
		"The provider could not find what it had just written: it asked with a rewritten ID, or before the API had caught up.",
		"The object probably exists outside the state: import or delete it before you retry. If its name has capitals, try lower case.",
		"Store the ID as the API knows it, compare with idnorm.Equal, repair state with sdkid.RestoreID, and retry a not-found after Create.",
	},
	CauseLetterCase: {
		"The two values differ only in letter case: the provider or its API respelled the value.",
		"Write the value in the configuration exactly as the API returns it.",
		"Keep the user's spelling with idnorm.Preserve: sdkid.Caseless and sdkid.Set, or fwid.Type and fwid.KeepSpelling.",
	},
	CauseNullVsEmpty: {
		"One side is null and the other empty, which Terraform treats as different values.",
		"Set the attribute to the empty value explicitly, or leave it out, whichever the provider returns.",
		"Keep the planned null or empty value when the API returns nothing. For tags, fwtags.Set and fwtags.KeepPlanned do so.",
	},
}

var byFault = map[Fault]Advice{
	FaultTerraform: {
		"Terraform itself changed course between plan and apply; the provider only answered what it was asked.",
		"Check that the object is still in the state, plan again, and upgrade Terraform.",
		"Nothing in the provider. Report it to Terraform or OpenTofu if it happens in a current release.",
	},
	FaultSDK: {
		"SDKv2 cannot represent this value faithfully while part of it is unknown; the provider's own logic plays no part.",
		applyAgain,
		"Change the attribute's type or move the resource to the framework; until then accept it in a plantest.Baseline.",
	},
}

var byCheck = map[Check]Advice{
	CheckLegacyDiff: {
		"Some key or flag of the planned diff was different during apply.",
		"Plan and apply again, and upgrade Terraform and the provider.",
		"Reproduce it with plantest.Run, with unknown() around each value that came from another resource.",
	},
	CheckInvalidPlan: {
		"The plan disagrees with the configuration.",
		"Set the attribute in the configuration to the value that the provider plans.",
		"Plan the configured or the prior value, or make the attribute Computed. plantest.Run reproduces it.",
	},
	CheckFinalPlan: {
		"The plan made during apply differs from the first in a value that the first gave as known.",
		applyAgain,
		"Find the unknown input, and plan the value as unknown for as long as that is. In SDKv2, see sdkguard.DependsOn and sdkguard.Suppress.",
	},
	CheckApplyResult: {
		"The value that the provider stored is not the one that it planned.",
		"The change was probably made. Set the attribute to the value that came back, and untaint the resource if it is tainted.",
		"Store the planned value, or plan it as unknown if the API decides it. plantest.Run reproduces it.",
	},
	CheckUnknownAfterApply: {
		"The provider left a computed value unknown after apply.",
		"Set the attribute in the configuration if it is optional, and untaint the resource if it is tainted.",
		"Set every computed attribute in Create and Update, to null if need be. plantest.Run reproduces it.",
	},
	CheckPerpetualDiff: {
		"The plan straight after an apply is not empty.",
		"List the attribute in ignore_changes.",
		"Make Read store what the user wrote when the API's answer means the same, as idnorm.Preserve does.",
	},
	CheckUnstablePlan: {
		"The provider planned the same input in two ways.",
		"None is reliable; a retry may pass.",
		"Take map order, time and randomness out of plan logic. hashtest.Audit finds unstable hashes.",
	},
	CheckFailsWhenUnknown: {
		"Validation or plan logic rejects a value only because it is not known yet.",
		"Apply the source of the value first, with -target.",
		"Skip the check while the value is unknown; it runs again during apply. In SDKv2, ask sdkguard.Lookup.",
	},
	CheckCrash: {
		"The provider panicked.",
		"Avoid the construct that the reproduction shows.",
		"Fix the line at the top of the stack.",
	},
}
