package diffcheck

import "strings"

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

// Advice explains the finding: by its cause if it has one and the provider may
// be at fault, and otherwise by what its check means. The remedy names the helper
// for each SDK, or for the one that the resource is known to use.
func (f Finding) Advice() Advice {
	entry := f.adviceEntry()
	sdk := f.SDK
	if f.Check == CheckLegacyDiff || f.Tolerated && !f.Drift {
		sdk = SDKv2
	}
	remedy := []string{entry.remedy}
	if entry.framework != "" && sdk != SDKv2 {
		remedy = append(remedy, "In the framework, "+entry.framework)
	}
	if entry.sdkv2 != "" && sdk != Framework {
		remedy = append(remedy, "In SDKv2, "+entry.sdkv2)
	}
	return Advice{Explanation: entry.explanation, Workaround: entry.workaround, Remedy: strings.TrimSpace(strings.Join(remedy, " "))}
}

func (f Finding) adviceEntry() advice {
	switch {
	case f.Drift:
		return drift
	case f.Fault == FaultTerraform:
		return terraformsFault
	case f.Fault == FaultSDK && f.Check == CheckFailsWhenUnknown:
		return sdkRefusal
	case f.Fault == FaultSDK && f.Cause == CauseReplacementChanged:
		return sdksReplacement
	case f.Fault == FaultSDK && f.SDK != Framework:
		return sdksFault
	case f.Check == CheckInvalidIdentity && f.Cause == CauseLetterCase:
		return respelledIdentity
	}
	if entry, ok := byCause[f.Cause]; ok {
		return entry
	}
	return byCheck[f.Check]
}

// advice has the remedy in three parts: for any provider, and for each SDK.
type advice struct {
	explanation, workaround  string
	remedy, framework, sdkv2 string
}

const (
	applyAgain = "Plan and apply again: the values that were unknown are in the state now. If one changes on every run, as timestamp() does, make it fixed."
	// A write that was lost prints the same as a quirk of the API.
	lookFirst     = "Look at the remote object first: the change may not have been made. "
	checkTheWrite = "First check that the request holds the value and that the API accepts it: a lost write looks the same, and must keep failing. "
)

var (
	drift = advice{
		explanation: "A refresh found that the remote object differs from the state. That is ordinary drift.",
		workaround:  "Nothing, unless the next plan shows a change that you do not want.",
		remedy:      "Nothing, unless it is logged after every apply.",
	}
	terraformsFault = advice{
		explanation: "Terraform itself changed course between plan and apply; the provider only answered what it was asked.",
		workaround:  "Check that the object is still in the state, plan again, and upgrade Terraform.",
		remedy:      "Nothing in the provider. Report it to Terraform or OpenTofu if it happens in a current release.",
	}
	sdksFault = advice{
		explanation: "SDKv2 cannot represent this value faithfully while part of it is unknown; the provider's own logic plays no part.",
		workaround:  applyAgain,
		remedy:      "Serve the provider through sdkguard.Server. If it does so already, accept the finding in a plantest.Baseline.",
	}
	sdksReplacement = advice{
		explanation: "SDKv2 sees no replacement while this value is unknown, and finds one during apply.",
		workaround:  "Plan again, and check that you want the replacement that it now shows before you apply.",
		remedy: "No plan can know it yet. sdkguard.Server warns of it, and with RefuseUnknownForceNew fails the plan instead of the apply. " +
			"Or accept the finding in a plantest.Baseline.",
	}
	sdkRefusal = advice{
		explanation: "The SDK's own validation rejects a value only because it is not known yet.",
		workaround:  "Apply the source of the value first, with -target.",
		remedy:      "Check the rule in your own code, and skip it while the value is unknown. Or accept the finding in a plantest.Baseline.",
	}
	respelledIdentity = advice{
		explanation: "The two identities differ only in letter case, and the SDKs compare them exactly.",
		workaround:  "Write the name in the configuration as the API returns it, and import the object again under that spelling.",
		framework:   "use fwid.Type and fwid.KeepIdentity.",
		sdkv2:       "write the identity with sdkid.SetIdentity.",
	}
)

var byCause = map[Cause]advice{
	CauseUnstableSetHash: {
		explanation: "The hash of a set element changes from call to call, usually because it ranges over a Go map.",
		workaround:  "Keep at most one entry in any map inside the block. A retry may pass, but can create the element twice.",
		remedy:      "Set the set's hash function to hashing.Resource, and read it with hashing.Elements.",
	},
	CauseUnknownTags: {
		explanation: "A tag or default tag was unknown at plan, and the provider merged the tags as if there were none.",
		workaround:  "Use no value that is known only after apply, such as timestamp(), in tags or default tags; or apply its source first with -target.",
		framework:   "plan the merged tags with fwtags.ModifyPlan.",
		sdkv2:       "hook the resource up with sdktags.Attach.",
	},
	CauseReplacementChanged: {
		explanation: "The plan and the apply disagree on whether the resource must be replaced: an input was unknown at plan, or another resource changed it.",
		workaround:  "Plan again, and check that you want the replacement that it now shows before you apply.",
		remedy:      "Plan the replacement while an input is unknown.",
		framework:   "let the condition of RequiresReplaceIf hold for an unknown value, also in the object around the attribute.",
		sdkv2:       "use sdkguard.ForceNewIf.",
	},
	CauseKnownBecameUnknown: {
		explanation: "Plan logic took an unknown input for an unset one, or another resource changed an input between the two plans.",
		workaround:  applyAgain,
		remedy:      "Plan the value as unknown while its inputs are.",
		framework:   "use fwguard.DependsOn.",
		sdkv2:       "use sdkguard.DependsOn, or sdkguard.Lookup in place of GetOk.",
	},
	CauseObjectAbsent: {
		explanation: "The provider could not find what it had just written: it asked with a rewritten ID or too soon, or the write was lost.",
		workaround:  "Look for the remote object first. If it exists, import it before you retry. If its name has capitals, try lower case.",
		remedy:      "Store the ID as the API knows it, and compare with idnorm.Equal.",
		framework:   "wait for the object with fwguard.ReadBack.",
		sdkv2:       "retry a not-found after Create, and repair state with sdkid.RestoreID.",
	},
	CauseLetterCase: {
		explanation: "The two values differ only in letter case: the provider or its API respelled the value.",
		workaround:  "Write the value in the configuration in the letter case that the API uses.",
		remedy:      "If the API ignores case, keep the user's spelling.",
		framework:   "use fwid.Type and fwid.KeepSpelling.",
		sdkv2:       "use sdkid.Caseless and sdkid.Set.",
	},
	CauseNullVsEmpty: {
		explanation: "One side is null and the other empty, which Terraform treats as different values. If an empty value came back null, it may never have been sent.",
		workaround:  "If the empty value means something, such as \"deny all\", look at the remote object first. Otherwise leave the attribute out, or set it to the empty value.",
		framework:   "wrap the resources in fwguard.Reconcile, and add fwguard.EmptyIsNull only if the API means the same by both.",
		sdkv2:       "Terraform tolerates it; sdkguard.Server mends it in a final plan.",
	},
	CauseOrderChanged: {
		explanation: "A list came back with the same elements in another order.",
		workaround:  "If the order matters, look at the remote object first. Otherwise list the elements in the order that the API uses.",
		remedy:      "If the order means nothing to the API, keep the user's.",
		framework:   "use fwguard.Reconcile with fwguard.Unordered.",
		sdkv2:       "make it a set, with hashing.Resource.",
	},
	CauseEquivalentText: {
		explanation: "The two values mean the same JSON, time, duration or float32, or differ only in white space.",
		workaround:  "Write the value in the form that the API uses; for JSON, try jsonencode.",
		remedy:      "Keep the user's spelling where it means the same.",
		framework:   "use fwguard.Reconcile with fwguard.Equivalent.",
		sdkv2:       "give it a DiffSuppressFunc, through sdkguard.Suppress.",
	},
	CauseDefaultFilled: {
		explanation: "An attribute that was not set came back with a value: the API's default, or an old value whose removal was lost.",
		workaround:  "Look at the remote object first. If it has the value that you want, set the attribute to that. Never copy a mask such as ***.",
		remedy:      "First check that a removal reaches the API. Then make the attribute Computed, or give it the API's default.",
		framework: "fwguard.Reconcile with fwguard.ServerDefault does that without a change of schema. " +
			"If it is Computed already, UseStateForUnknown has planned null in a new nested object: use fwguard.DependsOn.",
		sdkv2: "set Computed or Default.",
	},
	CauseValueDropped: {
		explanation: "A value that was set came back null: the write was lost, or the API does not return it.",
		workaround:  lookFirst + "If it has the value, untaint the resource.",
		remedy:      checkTheWrite + "If the API never returns it, keep the stored value.",
		framework:   "use fwguard.Reconcile with fwguard.NotReturned or fwguard.ZeroIsNull.",
		sdkv2:       "do not set it in Read.",
	},
	CauseUnknownLeft: {
		explanation: "The provider left a computed value unknown after apply.",
		workaround:  "Look at the remote object, and untaint the resource if it is as you want it. If the attribute is optional, set it.",
		remedy:      "Set every computed attribute in Create and Update.",
		framework:   "fwguard.Reconcile fills them in from Read.",
		sdkv2:       "end them with a call of Read.",
	},
	CauseNotComputed: {
		explanation: "The provider planned a value for an attribute that is neither configured nor Computed.",
		workaround:  "Set the attribute in the configuration to the value that you want.",
		framework:   "an attribute that has a Default, or that a plan modifier fills, must be Computed.",
		sdkv2:       "a Default does this, and Terraform tolerates it.",
	},
}

var byCheck = map[Check]advice{
	CheckLegacyDiff: {
		explanation: "Some key or flag of the planned diff was different during apply.",
		workaround:  "Plan and apply again, and upgrade Terraform and the provider.",
		remedy:      "Reproduce it with plantest.Run, with unknown() around each value that came from another resource.",
	},
	CheckInvalidPlan: {
		explanation: "The plan disagrees with the configuration, or breaks another rule of the protocol.",
		workaround:  "If the provider plans a value that you want too, write it in the configuration. Never copy a mask such as ***.",
		remedy:      "Plan the configured or the prior value, null for a write-only attribute, and null for a deletion. plantest.Run reproduces it.",
	},
	CheckFinalPlan: {
		explanation: "The plan made during apply differs from the first in a value that the first gave as known. An input was unknown at plan, or another resource has changed it since.",
		workaround:  applyAgain,
		remedy:      "Find that input, and plan the value as unknown for as long as it is.",
		framework:   "use fwguard.DependsOn in place of UseStateForUnknown.",
		sdkv2:       "use sdkguard.Server, sdkguard.DependsOn and sdkguard.Suppress.",
	},
	CheckApplyResult: {
		explanation: "The provider stored another value than it planned: the write was lost or is not visible yet, or the API changes or masks the value.",
		workaround:  lookFirst + "Never copy a mask such as *** into the configuration.",
		remedy:      checkTheWrite + "If the API decides the value, plan it as unknown.",
		framework:   "fwguard.Reconcile names the kind of difference; see fwguard.DependsOn, fwguard.NotReturned and fwguard.ReadBack.",
		sdkv2:       "use sdkguard.DependsOn.",
	},
	CheckUnknownAfterApply: byCause[CauseUnknownLeft],
	CheckInvalidObject: {
		explanation: "The provider returned an object that no state may hold, such as one with a write-only value.",
		workaround:  lookFirst + "If the message names a write-only attribute, use its ordinary twin for now.",
		remedy:      "Return an object that fits the schema, with every value known and each write-only one null. Both SDKs clear those in current releases.",
	},
	CheckInvalidIdentity: {
		explanation: "The resource's identity is unknown, malformed, or not the one that was stored.",
		workaround:  "Check that the resource still stands for the object that you mean. If so, remove it from the state and import it again.",
		remedy:      "Set the whole identity in Create, and never change it. If the object's own can change, declare MutableIdentity.",
	},
	CheckPerpetualDiff: {
		explanation: "The plan straight after an apply is not empty: the write was lost, or the API spells the value in its own way.",
		workaround:  lookFirst + "If it has been, list the attribute in ignore_changes.",
		remedy:      checkTheWrite + "If the API's answer means the same, keep what the user wrote.",
		framework:   "use fwguard.Reconcile.",
		sdkv2:       "use sdkguard.Suppress or sdkid.Set.",
	},
	CheckUnstablePlan: {
		explanation: "The provider planned the same input in two ways.",
		workaround:  "None is reliable; a retry may pass.",
		remedy:      "Take map order, time and randomness out of plan logic.",
		sdkv2:       "hashtest.Audit finds unstable hashes.",
	},
	CheckFailsWhenUnknown: {
		explanation: "Validation or plan logic rejects a value only because it is not known yet.",
		workaround:  "Apply the source of the value first, with -target.",
		remedy:      "Skip the check while the value is unknown; it runs again during apply.",
		framework:   "ask IsUnknown, and read it into a type of package types: a Go slice, map or struct cannot hold an unknown.",
		sdkv2:       "ask sdkguard.Lookup.",
	},
	CheckSkippedUpdate: {
		explanation: "The plan is empty while a value is unknown, though the value turns out to be a change. The apply succeeds without making it.",
		workaround:  "Plan and apply again: the second run makes the change.",
		remedy:      "Plan an unknown configured value as unknown.",
		framework:   "let no plan modifier put the prior value in its place.",
		sdkv2:       "use sdkguard.Server, and sdkguard.Suppress around a DiffSuppressFunc.",
	},
	CheckCrash: {
		explanation: "The provider panicked.",
		workaround:  "Avoid the construct that the reproduction shows.",
		remedy:      "Fix the provider's line nearest the top of the stack.",
	},
}
