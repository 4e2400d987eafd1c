package tfmsg

import (
	"fmt"
	"regexp"
	"strings"
)

// The occasions on which plantest expects an empty plan.
const (
	AfterApply   = "apply"
	AfterImport  = "import"
	AfterUpgrade = "the upgrade"
)

// Plan starts a message about a plan that should have been empty. One of Terraform's follows.
func Plan(after, action string) string {
	return fmt.Sprintf("the plan after %s is %s: ", after, action)
}

var planPrefix = regexp.MustCompile(`^the plan after [a-z ]+ is \w+: `)

// CutPlan splits a message after what [Plan] has written, if anything.
func CutPlan(message string) (prefix, rest string) {
	prefix = planPrefix.FindString(message)
	return prefix, message[len(prefix):]
}

// Triggers reads a finding's Trigger, such as ".a and .b or .c".
func Triggers(trigger string) (alternatives [][]string) {
	if trigger == "" {
		return nil
	}
	for alternative := range strings.SplitSeq(trigger, " or ") {
		alternatives = append(alternatives, strings.Split(alternative, " and "))
	}
	return alternatives
}
