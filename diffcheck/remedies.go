package diffcheck

// docs/errors.md is generated from these tables: go test . -run TestErrorsPage -update

// The pages of the manual.
const (
	pageErrors   = "docs/errors.md"
	pageResults  = "docs/results.md"
	pageSDKv2    = "docs/sdkv2.md"
	pageTags     = "docs/tags.md"
	pageSets     = "docs/sets.md"
	pageIDs      = "docs/ids.md"
	pageExercise = "docs/exercise.md"
	pageUpgrade  = "docs/upgrade.md"
)

const (
	applyAgain       = "Plan and apply again: the values that were unknown are in the state now. If one changes on every run, as timestamp() does, make it fixed."
	checkReplacement = "Plan again, and check that you want the replacement that it now shows before you apply."
	// A write that was lost prints the same as a quirk of the API.
	lookFirst  = "Look at the remote object first: the change may not have been made. "
	sendIt     = "Check that the request holds the value, and send it if not."
	stayBehind = "Stay on the old release until the provider is mended."
	acceptIt   = "Accept the finding in a baseline."
)

var (
	drift = advice{
		explanation: "A refresh found that the remote object differs from the state. That is ordinary drift.",
		workaround:  "Nothing, unless the next plan shows a change that you do not want.",
		page:        pageErrors,
		general:     "Nothing, unless it is logged after every apply.",
	}
	terraformsFault = advice{
		explanation: "Terraform itself changed course between plan and apply; the provider only answered what it was asked.",
		workaround:  "Check that the object is still in the state, plan again, and upgrade Terraform.",
		page:        pageErrors,
		general:     "Nothing in the provider. Report it to Terraform or OpenTofu if it happens in a current release.",
	}
	sdksFault = advice{
		explanation: "The SDK cannot represent this value faithfully while part of it is unknown; the provider's own logic plays no part.",
		workaround:  applyAgain,
		page:        pageSDKv2,
		general:     "Nothing mends it on this SDK: accept the finding in a baseline until the provider moves on.",
		sdkv2: []string{
			"Serve the provider through sdkguard.Server.",
			"If it does so already, accept the finding in a baseline.",
		},
	}
	sdksSkippedUpdate = advice{
		explanation: "The SDK reads an unknown as unchanged, and so plans nothing. The apply succeeds without making the change.",
		workaround:  "Plan and apply again: the second run makes the change.",
		page:        pageSDKv2,
		general:     acceptIt,
		sdkv2: []string{
			"Serve the provider through sdkguard.Server, which warns users that the change waits, and accept the finding in a baseline.",
			"Or add sdkguard.WakeSkippedUpdates, which plans the update and may set off replacements behind it.",
		},
	}
	sdksReplacement = advice{
		explanation: "The SDK sees no replacement while this value is unknown, and finds one during apply.",
		workaround:  checkReplacement,
		page:        pageSDKv2,
		general:     "No plan can know it yet: accept the finding in a baseline.",
		sdkv2: []string{
			"No plan can know it yet: sdkguard.Server warns of it, and the finding belongs in a baseline.",
			"With RefuseUnknownForceNew it fails the plan instead of the apply.",
		},
	}
	sdkRefusal = advice{
		explanation: "The SDK's own validation rejects a value only because it is not known yet.",
		workaround:  "Apply the source of the value first, with -target.",
		page:        pageErrors,
		general:     "Check the rule in your own code, and skip it while the value is unknown. Or accept the finding in a baseline.",
	}
	respelledIdentity = advice{
		explanation: "The two identities differ only in letter case, and the SDKs compare them exactly.",
		workaround:  "Write the name in the configuration as the API returns it, and import the object again under that spelling.",
		page:        pageIDs,
		general:     "Keep the stored spelling of the identity.",
		framework:   []string{"Use fwid.Type and fwid.KeepIdentity."},
		sdkv2:       []string{"Write the identity with sdkid.SetIdentity."},
	}
	impureFunction = advice{
		explanation: "A function gave one result at plan, and another for the same arguments at apply.",
		workaround:  "Plan and apply again. If the function reads a file, do not change that during the run.",
		page:        pageErrors,
		general:     "Take time, randomness and map order out of the function. What must vary belongs in a data source.",
	}
	changedEphemeral = advice{
		explanation: "An ephemeral resource returned another value than its configuration has.",
		workaround:  "Write the value in the form that the provider returns.",
		page:        pageErrors,
		general:     "Let Open return each configured value as it is, and put what the API answers in a computed attribute.",
	}
	nullInFinalPlan = advice{
		explanation: "One plan has null where the other has an empty value, which Terraform treats as different.",
		workaround:  applyAgain,
		page:        pageSDKv2,
		general:     "Plan the same of the two both times.",
		framework:   []string{"Let plan logic keep null and empty apart, and plan unknown while its input is."},
		sdkv2:       []string{"Serve the provider through sdkguard.Server."},
	}
	filledInNested = advice{
		explanation: "A nested attribute that was planned as null came back with a value: a computed one, the API's default, or an old value whose removal was lost.",
		workaround:  "Look at the remote object first. If it has the value that you want, set the attribute to that.",
		page:        pageResults,
		general:     "If a new object gets this value too, make the attribute Computed. If it was just removed, send the removal.",
		framework: []string{
			"If it is Computed, UseStateForUnknown has planned null in a new nested object: use UseNonNullStateForUnknown.",
			"If it is not, and a new object gets this value too, use fwguard.Reconcile with fwguard.ServerDefault or fwguard.ServerChooses.",
		},
	}
)

var byCause = map[Cause]advice{
	CauseWriteLost: {
		explanation: "The value from before the update has come back: the change was never sent, or the API ignored it.",
		workaround:  "The change has not been made. Make it by hand, or replace the object.",
		page:        pageExercise,
		general:     "Send the value in the update. To remove or empty it, send that explicitly: omitempty leaves it out of the request.",
	},
	CauseUnstableSetHash: {
		explanation: "The hash of a set element changes from call to call, usually because it ranges over a Go map.",
		workaround:  "Keep at most one entry in any map inside the block. A retry may pass, but can create the element twice.",
		page:        pageSets,
		general:     "Sort the keys of each map before hashing it.",
		sdkv2:       []string{"Set the set's hash function to hashing.Resource, and read it with hashing.Elements."},
	},
	CauseUnknownTags: {
		explanation: "A tag or default tag was unknown at plan, and the provider merged the tags as if there were none.",
		workaround:  "Use no value that is known only after apply, such as timestamp(), in tags or default tags; or apply its source first with -target.",
		page:        pageTags,
		general:     "Plan the merged tags as unknown while any tag is.",
		framework:   []string{"Plan the merged tags with fwtags.ModifyPlan."},
		sdkv2:       []string{"Hook the resource up with sdktags.Attach."},
	},
	CauseReplacementChanged: {
		explanation: "The plan and the apply disagree on whether the resource must be replaced: an input was unknown at plan, or another resource changed it.",
		workaround:  checkReplacement,
		page:        pageSDKv2,
		general:     "Do not decide on a replacement from a value that is unknown.",
		framework:   []string{"Let the condition of RequiresReplaceIf hold for an unknown value, also in the object around the attribute."},
		sdkv2:       []string{"Decide it with sdkguard.ForceNewIf."},
	},
	CauseKnownBecameUnknown: {
		explanation: "Plan logic took an unknown input for an unset one, or another resource changed an input between the two plans.",
		workaround:  applyAgain,
		page:        pageResults,
		general:     "Plan the value as unknown while its inputs are.",
		framework:   []string{"Plan the value with fwguard.DependsOn, which leaves it unknown while its inputs are."},
		sdkv2: []string{
			"Plan the value with sdkguard.DependsOn, which leaves it unknown while its inputs are.",
			"Or ask sdkguard.Lookup in place of GetOk.",
		},
	},
	CauseObjectAbsent: {
		explanation: "The provider could not find what it had just written: the API is slow to show it, or Read asks with a rewritten ID.",
		workaround:  "Look for the remote object first. If it exists, import it before you retry. If its name has capitals, try lower case.",
		page:        pageResults,
		general:     "Retry a not-found that follows Create. If the object never shows, store the ID as the API spells it.",
		framework: []string{
			"Store the state in Create and Update without calling Read, and wait for a slow API with fwguard.ReadBack.",
			"If the object never shows, store the ID as the API spells it.",
		},
		sdkv2: []string{
			"Wait for a slow API: wrap Read in sdkguard.ReadBack.",
			"If the object never shows, store the ID as the API spells it, and repair state with sdkid.RestoreID.",
		},
	},
	CauseLetterCase: {
		explanation: "The two values differ only in letter case: the provider or its API respelled the value.",
		workaround:  "Write the value in the configuration in the letter case that the API uses.",
		page:        pageIDs,
		general:     "If the API ignores case, keep the user's spelling.",
		framework: []string{
			"If the API ignores case, use fwguard.Reconcile with fwguard.Equivalent(idnorm.Equal).",
			"For a name that must not force a replacement either, use fwid.Type and fwid.KeepSpelling.",
		},
		sdkv2: []string{"If the API ignores case, use sdkid.Caseless and sdkid.Set."},
	},
	CauseNullVsEmpty: {
		explanation: "One side is null and the other empty, which Terraform treats as different values.",
		workaround:  "If the empty value means something, such as \"deny all\", look at the remote object first. Otherwise leave the attribute out, or set it to the empty value.",
		page:        pageResults,
		general:     "Nothing, unless the next plan is not empty. Then store an empty value as the configuration has it.",
		framework: []string{
			"Wrap the resources in fwguard.Reconcile; for an object of nulls, add fwguard.ZeroIsNull.",
			"If an empty value comes back null, send it, or add fwguard.EmptyIsNull if the API means the same by both.",
		},
	},
	CauseOrderChanged: {
		explanation: "A list came back with the same elements in another order.",
		workaround:  "If the order matters, look at the remote object first. Otherwise list the elements in the order that the API uses.",
		page:        pageResults,
		general:     "If the order means nothing to the API, make it a set.",
		framework:   []string{"If the order means nothing to the API, use fwguard.Reconcile with fwguard.Unordered."},
	},
	CauseEquivalentText: {
		explanation: "The two values mean the same JSON, time, duration or float32, or differ only in white space.",
		workaround:  "Write the value in the form that the API uses; for JSON, try jsonencode.",
		page:        pageResults,
		general:     "Give it a DiffSuppressFunc.",
		framework:   []string{"Use fwguard.Reconcile with fwguard.Equivalent, and SameJSON, SameTime, SameDuration, SameTrimmed or SameFloat32."},
		sdkv2:       []string{"Give it a DiffSuppressFunc, through sdkguard.Suppress."},
	},
	CauseJSONMemberAdded: {
		explanation: "A JSON document came back with more members: the API's defaults, or old ones whose removal was lost.",
		workaround:  "Look at the remote object first. If you want those members, add them to the document.",
		page:        pageResults,
		general:     "If a new object gets them too, suppress a difference of added members.",
		framework: []string{
			"If a new object gets them too, use fwguard.Reconcile with fwguard.Equivalent(fwguard.ContainsJSON).",
			"If they were just removed, send the removal.",
		},
	},
	CauseStaleComputed: {
		explanation: "A computed value was planned to stay as it was, and the apply changed it, as it does a time of modification.",
		workaround:  "The change has most likely been made. Plan again to see.",
		page:        pageResults,
		general:     "Plan it as unknown in each update.",
		framework: []string{
			"Take UseStateForUnknown off the attribute, or name what changes it in fwguard.DependsOn.",
			"If the value is configured, refuse with a validator what the API would change.",
		},
		sdkv2: []string{"Name what changes it in sdkguard.DependsOn."},
	},
	CauseDefaultFilled: {
		explanation: "An attribute that was not set came back with a value: the API's default, or an old value whose removal was lost.",
		workaround:  "Look at the remote object first. If it has the value that you want, set the attribute to that. Never copy a mask such as ***.",
		page:        pageResults,
		general:     "If a new object gets this value too, give the attribute that Default, or make it Computed. If it was just removed, send the removal.",
		framework: []string{
			"If a new object gets this value too, use fwguard.Reconcile with fwguard.ServerDefault, or fwguard.ServerChooses if it varies.",
			"If it was just removed, send the removal.",
		},
	},
	CauseValueDropped: {
		explanation: "A value that was set came back null or empty: the write was lost, or the API does not return it.",
		workaround:  lookFirst + "If it has the value, untaint the resource.",
		page:        pageResults,
		general:     sendIt + " If the API never returns it, do not set it in Read.",
		framework: []string{
			sendIt,
			"If the API never returns it, use fwguard.Reconcile with fwguard.NotReturned, or fwguard.ZeroIsNull for a zero.",
		},
	},
	CauseSensitiveHidden: {
		explanation: "A sensitive value came back different, and Terraform does not say how. It may be any member of an object that holds one.",
		workaround:  lookFirst + "Never copy a mask such as *** into the configuration.",
		page:        pageResults,
		general:     "If the API masks or omits it, do not set it in Read.",
		framework: []string{
			"Wrap the resources in fwguard.Reconcile, whose warning names the member and the difference; if the API masks or omits it, add fwguard.NotReturned.",
			"If the old value comes back, send the new one.",
		},
	},
	CauseUnknownLeft: {
		explanation: "The provider left a computed value unknown after apply.",
		workaround:  "Look at the remote object, and untaint the resource if it is as you want it. If the attribute is optional, set it.",
		page:        pageResults,
		general:     "Set every computed attribute in Create and Update.",
		framework: []string{
			"Set every computed attribute in Create and Update.",
			"Or wrap the resources in fwguard.Reconcile, which fills in what Read sets.",
		},
	},
	CauseUnknownOverwritten: {
		explanation: "The configuration has a value that is not known yet, and the provider planned a known one in its place.",
		workaround:  "Apply the source of the value first, with -target.",
		page:        pageResults,
		general:     "Leave an unknown configured value unknown.",
		framework:   []string{"Let plan logic return early if the configuration's value is unknown, and fill in a default only where that is null."},
	},
	CauseNotComputed: {
		explanation: "The provider planned a value for an attribute that is neither configured nor Computed.",
		workaround:  "Set the attribute in the configuration to the value that you want.",
		page:        pageResults,
		general:     "Nothing: a Default does this, and Terraform tolerates it.",
		framework:   []string{"Make the attribute Computed, as one must be that has a Default or that plan logic fills."},
	},
}

var byCheck = map[Check]advice{
	CheckLegacyDiff: {
		explanation: "Some key or flag of the planned diff was different during apply.",
		workaround:  "Plan and apply again, and upgrade Terraform and the provider.",
		page:        pageSDKv2,
		general:     "Reproduce it with plantest.Run, with unknown() around each value that came from another resource.",
	},
	CheckInvalidPlan: {
		explanation: "The plan disagrees with the configuration, or breaks another rule of the protocol.",
		workaround:  "If the provider plans a value that you want too, write it in the configuration. Never copy a mask such as ***.",
		page:        pageErrors,
		general:     "Plan the configured value as it is written, or the prior one. Refuse with a validator what the API would change.",
	},
	CheckFinalPlan: {
		explanation: "The plan made during apply differs from the first in a value that the first gave as known. An input was unknown at plan, or another resource has changed it since.",
		workaround:  applyAgain,
		page:        pageResults,
		general:     "Plan a computed value as unknown for as long as its input is.",
		framework: []string{
			"Plan a computed value as unknown for as long as its input is: return early from a ModifyPlan that sets it, or else use fwguard.DependsOn.",
			"Plan a configured one as it is written.",
		},
		sdkv2: []string{
			"Plan a computed value as unknown for as long as its input is, with sdkguard.DependsOn.",
			"For a configured one, use sdkguard.Server, and sdkguard.Suppress around a DiffSuppressFunc.",
		},
	},
	CheckApplyResult: {
		explanation: "The provider stored another value than it planned: the write was lost or is not visible yet, or the API changes or masks the value.",
		workaround:  lookFirst + "Never copy a mask such as *** into the configuration.",
		page:        pageResults,
		general:     sendIt + " If the API changes a configured value, refuse that with a validator.",
		framework: []string{
			sendIt,
			"If the API changes it, a configured value needs a validator or a rule of fwguard.Reconcile, and a computed one fwguard.DependsOn.",
		},
	},
	CheckInvalidObject: {
		explanation: "The provider returned an object that no state may hold, such as one with a write-only value.",
		workaround:  lookFirst + "If the message names a write-only attribute, use its ordinary twin for now.",
		page:        pageErrors,
		general:     "Return an object that fits the schema, with every value known and each write-only one null. Both SDKs clear those in current releases.",
	},
	CheckInvalidIdentity: {
		explanation: "The resource's identity is unknown, malformed, or not the one that was stored.",
		workaround:  "Check that the resource still stands for the object that you mean. If so, remove it from the state and import it again.",
		page:        pageIDs,
		general:     "Set the whole identity in Create, and never change it. If the object's own can change, declare MutableIdentity.",
	},
	CheckPerpetualDiff: {
		explanation: "The plan straight after an apply is not empty: the write was lost, or the API spells the value in its own way.",
		workaround:  lookFirst + "If it has been, list the attribute in ignore_changes.",
		page:        pageResults,
		general:     sendIt + " If the API changes it, refuse it with a validator, or suppress a difference that means nothing.",
		framework: []string{
			sendIt,
			"If the API changes it, refuse it with a validator, or use a rule of fwguard.Reconcile if both mean the same.",
		},
		sdkv2: []string{
			sendIt,
			"If the API changes it, refuse it with a validator, or use sdkguard.Suppress if both mean the same.",
		},
	},
	CheckUnstablePlan: {
		explanation: "The provider planned the same input in two ways.",
		workaround:  "None is reliable; a retry may pass.",
		page:        pageSets,
		general:     "Take map order, time and randomness out of plan logic.",
		sdkv2: []string{
			"Take map order, time and randomness out of plan logic.",
			"hashtest.Audit finds unstable hashes.",
		},
	},
	CheckFailsWhenUnknown: {
		explanation: "Validation or plan logic rejects a value only because it is not known yet.",
		workaround:  "Apply the source of the value first, with -target.",
		page:        pageErrors,
		general:     "Skip the check while the value is unknown; it runs again during apply.",
		framework:   []string{"Skip the check while the value is unknown, and read it into a type of package types: a Go slice, map or struct cannot hold an unknown."},
		sdkv2:       []string{"Skip the check while sdkguard.Lookup says that the value is unknown; it runs again during apply."},
	},
	CheckSkippedUpdate: {
		explanation: "The plan is empty while a value is unknown, though the value turns out to be a change. The apply succeeds without making it.",
		workaround:  "Plan and apply again: the second run makes the change.",
		page:        pageResults,
		general:     "Plan an unknown configured value as unknown.",
		framework:   []string{"Let no plan modifier put the prior value in place of an unknown configured one."},
		sdkv2:       []string{"Put sdkguard.Suppress around the DiffSuppressFunc, so that it never hides an unknown."},
	},
	CheckCrash: {
		explanation: "The provider panicked.",
		workaround:  "Avoid the construct that the reproduction shows.",
		page:        pageErrors,
		general:     "Fix the provider's line nearest the top of the stack.",
	},
	CheckUpdateRefused: {
		explanation: "An update fails, though a new object can be created with the same configuration.",
		workaround:  "Replace the object, with -replace.",
		page:        pageExercise,
		general:     "If the API can change the value, send what it expects. If it cannot, let a change force a replacement.",
	},
	CheckImportDiff: {
		explanation: "The plan after an import replaces the object, since Read does not fill in a value that forces that.",
		workaround:  "List the attribute in ignore_changes before you apply.",
		page:        pageExercise,
		general:     "Set the attribute in Read, or in the import from the ID. If the API never returns it, force no replacement where the state has none.",
	},
	CheckSchemaBreak: {
		explanation: "The new schema no longer fits configurations or states that worked.",
		workaround:  stayBehind,
		page:        pageUpgrade,
		general:     "Keep the old form, and deprecate it until a major release.",
	},
	CheckUpgradeRefused: {
		explanation: "The new release refuses a configuration or a state of the old one.",
		workaround:  stayBehind,
		page:        pageUpgrade,
		general:     "Accept it again, or add a state upgrader.",
	},
	CheckUpgradeDiff: {
		explanation: "The new release plans a change for a configuration that has not changed.",
		workaround:  "Read the plan before you apply. Setting the attribute to its old value may end the difference.",
		page:        pageUpgrade,
		general:     "Carry the value over in a state upgrader, or keep the old default.",
	},
	CheckUnknownAfterApply: byCause[CauseUnknownLeft],
	CheckLostWrite:         byCause[CauseWriteLost],
}
