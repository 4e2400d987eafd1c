package plantest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/text"
)

// A Finding is an inconsistency and the way to it. Its Address is TYPE.NAME, with the
// instance's key if it has one.
//
// Its Message, Steps and PriorState are as they were, secrets included. Whatever this
// package prints or encodes of it is redacted.
type Finding struct {
	diffcheck.Finding
	// Trigger names the unknown that sets it off, such as ".placement". Several are joined
	// by " and " or " or ". For a crash that needs none, it names what must be set.
	Trigger string `json:"trigger,omitempty"`
	// Steps reproduce it under [Run]: with InventedState, only if Read writes such a
	// state. An unstable plan recurs by chance, and often shows as a perpetual diff.
	Steps []Step `json:"steps"`
	// Reproduction is Steps for people, with placeholders for secrets.
	Reproduction string `json:"reproduction"`
	// InventedState marks a finding of a sweep that rests on a state that it made
	// up, and that the provider's Read might never write.
	InventedState bool `json:"invented_state"`
	// PriorState is that state, which the first of Steps is taken to create. It
	// is nil otherwise.
	PriorState *State `json:"prior_state,omitempty"`
	// Accepted marks a finding that a [Baseline] holds.
	Accepted bool `json:"accepted,omitempty"`

	// RedactedSteps and RedactedPriorState are what JSON has in place of Steps and PriorState.
	RedactedSteps      []Step `json:"-"`
	RedactedPriorState *State `json:"-"`
}

// MarshalJSON encodes the finding without its secrets.
func (f Finding) MarshalJSON() ([]byte, error) {
	type fields Finding // without this method
	shown := fields(f)
	shown.Finding = f.Redacted()
	shown.PriorState = cmp.Or(f.RedactedPriorState, f.PriorState)
	if f.RedactedSteps != nil {
		shown.Steps = f.RedactedSteps
	}
	return json.Marshal(shown)
}

func (f Finding) counts() bool { return !f.Tolerated && !f.Accepted }

// A Skip is a resource that a sweep did not cover, or not fully.
type Skip struct {
	Resource string `json:"resource"`
	// Reason ends in the remedy, if there is one.
	Reason string `json:"reason"`
	// Partial marks a resource of which some attributes were tried, with no timeout.
	// A Skip that is not Partial fails [Report.Err], unless a [Baseline] has Accepted it.
	Partial  bool `json:"partial,omitempty"`
	Accepted bool `json:"accepted,omitempty"`
}

func (s Skip) counts() bool { return !s.Partial && !s.Accepted }

// A Warning is one that the provider gave during a run.
type Warning struct {
	Address string `json:"address"`
	Text    string `json:"text"`
}

// Report is the result of a run or a sweep.
type Report struct {
	// Findings includes the tolerated and the accepted ones, which are marked.
	Findings []Finding `json:"findings"`
	Skipped  []Skip    `json:"skipped"`
	// Untried lists, as TYPE.PATH, the attributes and blocks of covered resources that
	// a sweep found no valid way to set. SweepOptions.Examples can help it.
	Untried []string `json:"untried,omitempty"`
	// Checked counts the resources that a sweep covered, or the plans that a run's steps made.
	Checked int `json:"checked"`
	// Incomplete marks a report that came with an error.
	Incomplete bool `json:"incomplete,omitempty"`

	Warnings []Warning `json:"warnings,omitempty"`
	// Swept lists the resource types that a sweep has finished with, covered or not.
	Swept []string `json:"swept,omitempty"`
	// Stale lists the lines of the baseline that no longer match anything.
	Stale []string `json:"stale,omitempty"`
	// Unread lists the files of SweepOptions.Configs that do not parse, and the blocks in them
	// that the provider refuses, each with the reason.
	Unread []string `json:"unread,omitempty"`
}

// Err lists what counts, addressed and redacted: the findings that are neither tolerated
// nor accepted, and the resources that a sweep did not cover or finish. It is also an
// error if nothing was checked, or if the report is incomplete.
func (r *Report) Err() error {
	if r == nil {
		return errors.New("plantest: nothing was checked")
	}
	var errs []error
	for _, f := range r.Findings {
		if f.counts() {
			errs = append(errs, errors.New(headline(f.Redacted())))
		}
	}
	isAccepted := slices.ContainsFunc(r.Skipped, func(s Skip) bool { return s.Accepted })
	switch {
	case r.Incomplete:
		errs = append(errs, errors.New("plantest: an error ended the check"))
	case r.Checked == 0 && len(r.Findings) == 0 && !isAccepted:
		errs = append(errs, errors.New("plantest: nothing was checked"))
	}
	uncovered := 0
	for _, s := range r.Skipped {
		if s.counts() {
			uncovered++
			errs = append(errs, errors.New(text.Line(s.Resource+": "+s.Reason)))
		}
	}
	if uncovered > 0 {
		errs = append(errs, fmt.Errorf("plantest: %s not covered: see to that, or accept it in the baseline", count(uncovered, "resource is", "resources are")))
	}
	return errors.Join(errs...)
}
