// Package diffcheck is Terraform's consistency checks as pure functions.
//
// [Plan], [FinalPlan], [Actions] and [Result] say what Terraform 1.15 says, word
// for word, and [Legacy] what Terraform 0.11 said. Unlike Terraform they report
// everything, in a fixed order, with the likely cause. [Propose] and
// [ImpliedType] supply the values and types that the checks take.
//
// Any cty mark counts as sensitive. Schemas and values may be nested up to 1,000
// levels deep.
package diffcheck

// Check names the comparison that failed. The list may grow.
type Check string

// The checks that Terraform makes.
const (
	CheckLegacyDiff        Check = "legacy_diff"         // "diffs didn't match during apply"
	CheckInvalidPlan       Check = "invalid_plan"        // the plan against the configuration
	CheckFinalPlan         Check = "final_plan"          // the plan made during apply against the first
	CheckApplyResult       Check = "apply_result"        // the new state against the plan
	CheckUnknownAfterApply Check = "unknown_after_apply" // the new state holds an unknown
)

// The checks that package plantest adds.
const (
	CheckPerpetualDiff    Check = "perpetual_diff"     // the plan after an apply is not empty
	CheckUnstablePlan     Check = "unstable_plan"      // the same input is planned differently
	CheckFailsWhenUnknown Check = "fails_when_unknown" // a plan fails only because a value is unknown
	CheckCrash            Check = "crash"              // the provider panicked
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

// Redacted returns f with "(sensitive value)" in place of each sensitive value.
func (f Finding) Redacted() Finding {
	if f.RedactedPath != "" {
		f.Path = f.RedactedPath
	}
	if f.RedactedMessage != "" {
		f.Message = f.RedactedMessage
	}
	f.RedactedPath, f.RedactedMessage = "", ""
	return f
}
