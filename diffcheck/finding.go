// Package diffcheck is Terraform's consistency checks as pure functions.
//
// [Plan], [FinalPlan], [Actions] and [Result] say what Terraform 1.15 says, word
// for word, and [Legacy] what Terraform 0.11 said. Unlike Terraform they report
// everything, in a fixed order, with the likely cause. [Propose] and
// [ImpliedType] supply the values and types that the checks take.
//
// Findings come by attribute name, then by index or key. Where OpenTofu differs, the
// checks follow Terraform. For many checks against one schema, use [NewSchema].
//
// Terraform prints the sensitive members of a set element, and so does a Message:
// print [Finding.Redacted]. Any cty mark counts as sensitive.
//
// # Limits
//
//   - A malformed schema, or a value that does not fit it, is an error with the path. So is an input on
//     which Terraform crashes: a null or unknown map of blocks, or a null element in a nested list or map
//     attribute that a plan changes.
//   - Schemas and values may be nested up to 1,000 levels deep.
//   - Like Terraform, the checks let some real inconsistencies pass: a renamed key in a map of blocks, a list
//     of blocks that becomes null or unknown, sets that correlate without a one-to-one match, and anything
//     after a planned null of dynamic type.
//   - Set elements that differ only inside a map of blocks, or only in refinements, are compared pair by
//     pair, as Terraform compares all of them.
package diffcheck

import "github.com/tfsteady/tfsteady/diffcheck/internal/secretname"

// Check names the comparison that failed. The list may grow.
type Check string

// The checks that Terraform makes.
const (
	CheckLegacyDiff        Check = "legacy_diff"         // "diffs didn't match during apply"
	CheckInvalidPlan       Check = "invalid_plan"        // the plan against the configuration
	CheckFinalPlan         Check = "final_plan"          // the plan made during apply against the first
	CheckApplyResult       Check = "apply_result"        // the new state against the plan
	CheckUnknownAfterApply Check = "unknown_after_apply" // the new state holds an unknown
	CheckInvalidObject     Check = "invalid_object"      // a state or a data source's result breaks a rule of the protocol
	CheckInvalidIdentity   Check = "invalid_identity"    // a resource identity is unknown, malformed or changed
)

// The checks that package plantest adds.
const (
	CheckPerpetualDiff    Check = "perpetual_diff"     // the plan after an apply is not empty
	CheckUnstablePlan     Check = "unstable_plan"      // the same input is planned differently
	CheckFailsWhenUnknown Check = "fails_when_unknown" // a plan fails only because a value is unknown
	CheckCrash            Check = "crash"              // the provider panicked
	CheckSkippedUpdate    Check = "skipped_update"     // the plan is empty, though an unknown turns out to be a change

	CheckUpdateRefused Check = "update_refused" // an update fails, though the same configuration can be created
	CheckLostWrite     Check = "lost_write"     // an update passes, and the API still has the old value
	CheckImportDiff    Check = "import_diff"    // the plan after an import replaces the object

	CheckSchemaBreak    Check = "schema_break"    // a new release's schema breaks configurations that worked
	CheckUpgradeRefused Check = "upgrade_refused" // it refuses a configuration or a state of the old one
	CheckUpgradeDiff    Check = "upgrade_diff"    // it plans a change where the old one planned none
)

// SDK names what a resource is built with. It is empty where that is not known.
type SDK string

// The SDKs. Framework stands for bare terraform-plugin-go too. SDKv2 stands for its
// predecessors, unless a search has found those in a binary.
const (
	SDKv1     SDK = "sdkv1"
	SDKv2     SDK = "sdkv2"
	Framework SDK = "framework"
)

// Fault says whose code has to change. It is empty where the evidence does not say.
type Fault string

// The parties to an inconsistency.
const (
	FaultProvider  Fault = "provider"
	FaultSDK       Fault = "sdk"
	FaultTerraform Fault = "terraform"
)

// A Finding is one inconsistency. Like Terraform's own text, Path and Message can
// hold sensitive values: print or encode the result of [Finding.Redacted].
type Finding struct {
	Check Check `json:"check"`
	// Address is the resource instance, where the source of the finding knows it.
	Address string `json:"address"`
	// Path is as Terraform prints it, such as `.rule[0].tags["a"]`; empty at the root.
	Path    string `json:"path"`
	Message string `json:"message"`
	// Tolerated marks what Terraform only logs, for the sake of SDKv2 providers.
	Tolerated bool  `json:"tolerated"`
	Cause     Cause `json:"cause"`
	Fault     Fault `json:"fault,omitempty"`
	// SDK decides which helpers the advice names.
	SDK SDK `json:"sdk,omitempty"`
	// Drift marks a difference that a refresh logged. It is nobody's fault.
	Drift bool `json:"drift,omitempty"`
	// Key is the flat attribute key of a legacy mismatch, such as "rule.123.name".
	Key string `json:"key,omitempty"`
	// Detail is what Terraform leaves out, one fact a line, such as how a set
	// element differs from the nearest one on the other side. It holds no
	// sensitive value. Its wording may change.
	Detail string `json:"detail,omitempty"`
	// Truncated marks a finding read from text that was cut off.
	Truncated bool `json:"truncated,omitempty"`
	// RedactedPath and RedactedMessage are set where Path or Message hold a
	// sensitive value, and are what Redacted puts in their place.
	RedactedPath    string `json:"redacted_path,omitempty"`
	RedactedMessage string `json:"redacted_message,omitempty"`
}

// String returns "PATH: MESSAGE", or the message alone at the root, as
// Terraform prints it.
func (f Finding) String() string {
	if f.Path == "" || f.Message == "" {
		return f.Path + f.Message
	}
	return f.Path + ": " + f.Message
}

// Redacted returns f with "(sensitive value)" in place of each sensitive value, and
// of each whose attribute has a name such as password, token or private_key.
func (f Finding) Redacted() Finding {
	path := f.Path
	if f.RedactedPath != "" {
		f.Path = f.RedactedPath
	}
	if f.RedactedMessage != "" {
		f.Message = f.RedactedMessage
	}
	f.Message = secretname.Message(path, f.Message)
	f.RedactedPath, f.RedactedMessage = "", ""
	return f
}
