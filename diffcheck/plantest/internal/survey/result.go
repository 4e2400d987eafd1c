// Package survey is what the searches share: their options, their workers, and the form of
// their results. A search is sweep, exercise or upgrade.
//
//	names, err := opts.Types(schemas)
//	err = survey.Work(ctx, opts, "sweep", len(names), func(ctx context.Context) (survey.Worker, error) { … })
package survey

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/internal/faults"
	"github.com/tfsteady/tfsteady/internal/option"
)

// A Finding is a fault, and the way to it. plantest.Finding explains the fields.
type Finding struct {
	diffcheck.Finding
	Trigger            faults.Trigger
	Doubtful, Replaces bool
	Edit               string
	// Remedy, if set, takes the place of the general one.
	Remedy string
	// Case reproduces it, and Shown is Case without secrets.
	Case, Shown Case
}

// A Case is the steps to take in turn.
type Case struct {
	Steps []Step
	// Invented is the state that the first of two steps is taken to leave.
	Invented *client.State
}

// A Step has what a search can put into a plantest.Step.
type Step struct {
	Config string
	Files  fs.FS
	// State is for the finding's own address.
	State *client.State
	// Release is 1 for the old one of an upgrade, 2 for the new one, and otherwise 0.
	Release       int
	ExpectChanges bool
}

// A Gap is what was not covered of a resource, and why.
type Gap struct {
	Why   string
	Needs option.Need
	// Failed marks a gap that is all of the resource, or that depends on the clock.
	Failed bool
}

// GapOf is the gap that an error leaves.
func GapOf(err error) Gap {
	var advice *option.Error
	if errors.As(err, &advice) && advice.Needed {
		return Gap{Why: advice.Err.Error(), Needs: advice.Need}
	}
	return Gap{Why: err.Error()}
}

// maxQuote keeps a reason within three lines.
const maxQuote = 130

// Brief is the start of a provider's message, which must be redacted already, on one line.
func Brief(message string) string {
	words := []rune(strings.Join(strings.Fields(message), " "))
	if len(words) > maxQuote {
		return string(words[:maxQuote]) + "…"
	}
	return string(words)
}

// A Result is what came of one resource type.
type Result struct {
	Resource string
	Findings []Finding
	// Covered says that some attribute was tried, if the resource has any.
	Covered bool
	Gap     Gap
	// Untried has the attributes that nothing valid was found for.
	Untried []string

	// Creates and Updates say that one was planned. Of the resource's Attributes, Tried were.
	Creates, Updates  bool
	Attributes, Tried int
}

// A Report is what came of a search. After an error it has the resources that were finished.
type Report struct {
	Results []Result
	// Unread names the files of Options.Configs that do not parse, and the blocks that are refused, each with the reason.
	Unread []string
	// Others has the findings that belong to no resource type that was searched.
	Others []Finding
	// Of an exercise. plantest.Report explains them.
	Edits, Refused, Unverified, Left, Destroyed []string
	Applies                                     int
	// Types are all that a finding can belong to, sorted: the provider's resource types, and itself.
	Types []string
}
