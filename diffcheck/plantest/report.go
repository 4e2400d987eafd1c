package plantest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/faults"
	"github.com/tfsteady/tfsteady/internal/text"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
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
	// Triggers is Trigger as data: the alternatives, each the names that are needed together.
	// WhenSet says that they need only be set.
	Triggers [][]string `json:"triggers,omitempty"`
	WhenSet  bool       `json:"when_set,omitempty"`
	// Edit is what [Exercise] has changed, such as "unset .ttl".
	Edit string `json:"edit,omitempty"`
	// Remedy is set where the search knows a better one than the finding's cause gives.
	Remedy string `json:"remedy,omitempty"`
	// Doubtful marks a finding that rests on a guess. It never counts.
	Doubtful bool `json:"doubtful,omitempty"`
	// Replaces marks a plan that would destroy the object.
	Replaces bool `json:"replaces,omitempty"`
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
	if f.Edit != "" {
		shown.Remedy = f.Advice().Remedy // an exercise always names its one remedy
	}
	return json.Marshal(shown)
}

// Advice is that of the cause or the check, with the finding's own Remedy if it has one.
func (f Finding) Advice() diffcheck.Advice {
	advice := f.Finding.Advice()
	advice.Remedy = cmp.Or(f.Remedy, advice.Remedy)
	return advice
}

func (f Finding) counts() bool { return !f.Tolerated && !f.Accepted && !f.Doubtful }

func (f *Finding) setTrigger(t faults.Trigger) {
	f.Trigger, f.Triggers, f.WhenSet = t.String(), t.Any, t.IsSet
}

func (f Finding) trigger() faults.Trigger {
	t := faults.Trigger{Any: f.Triggers, IsSet: f.WhenSet}
	if t.String() != f.Trigger {
		t.Any = tfmsg.Triggers(f.Trigger) // the caller has written the finding
	}
	return t
}

// A Skip is a resource that a search did not cover, or not fully.
type Skip struct {
	Resource string `json:"resource"`
	// Reason ends in the remedy, if there is one.
	Reason string `json:"reason"`
	// Why is Reason without the remedy. That is to give the option whose field Needs names,
	// such as "Budget", and for Examples its Key.
	Why   string `json:"-"`
	Needs string `json:"needs,omitempty"`
	Key   string `json:"key,omitempty"`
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

// Coverage is how much a search has looked at.
type Coverage struct {
	// Of so many Resources, a create was planned or applied for Creates, and an update for Updates.
	Resources int `json:"resources"`
	Creates   int `json:"creates"`
	Updates   int `json:"updates"`
	// Of their settable Attributes and blocks, so many were Tried.
	Attributes int `json:"attributes"`
	Tried      int `json:"tried"`
}

// Report is the result of a run or a search.
type Report struct {
	// Search is "sweep", "exercise" or "upgrade", and empty for a run.
	Search   string   `json:"search,omitempty"`
	Coverage Coverage `json:"coverage,omitzero"`
	// ShowDoubtful makes String explain the doubtful findings too.
	ShowDoubtful bool `json:"-"`

	// Findings includes the tolerated, the accepted and the doubtful ones, which are marked.
	Findings []Finding `json:"findings"`
	Skipped  []Skip    `json:"skipped"`
	// Untried lists, as TYPE.PATH, the attributes and blocks of covered resources that
	// a sweep found no valid way to set. SweepOptions.Examples can help it.
	Untried []string `json:"untried,omitempty"`
	// Checked counts the resources that a sweep covered, or the plans that a run's steps made.
	// It is 1 for a run of only data sources, outputs or expected errors.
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

	// Left names what was created and not destroyed: by address after a run, and with its ID after an exercise.
	Left []string `json:"left,omitempty"`
	// OnlyCleans marks the report of ExerciseOptions.Clean, which checks nothing, and Destroyed names what that has destroyed.
	OnlyCleans bool     `json:"only_cleans,omitempty"`
	Destroyed  []string `json:"destroyed,omitempty"`
	// Edits lists those of an exercise that has not applied, and Applies then estimates their number.
	Edits   []string `json:"edits,omitempty"`
	Applies int      `json:"applies,omitempty"`
	// Refused lists the edits that the API refused, and Unverified the attributes of which
	// no import could tell whether a write arrives.
	Refused    []string `json:"refused,omitempty"`
	Unverified []string `json:"unverified,omitempty"`
}

// Err lists what counts, addressed and redacted: the findings that are not tolerated,
// accepted or doubtful, the resources that a search did not cover or finish, and what an
// exercise has left. It is also an error if nothing was checked, or if the report is incomplete.
func (r *Report) Err() error {
	if r == nil {
		return errors.New("plantest: nothing was checked")
	}
	var errs []error
	for _, f := range r.Findings {
		if f.counts() {
			errs = append(errs, errors.New(faults.Headline(f.Redacted())))
		}
	}
	if r.Search == exerciseSearch && len(r.Left) > 0 {
		errs = append(errs, errors.New(text.Line("plantest: left behind: "+strings.Join(r.Left, "; "))))
	}
	isAccepted := slices.ContainsFunc(r.Skipped, func(s Skip) bool { return s.Accepted })
	switch {
	case r.Incomplete:
		errs = append(errs, errors.New("plantest: an error ended the check"))
	case r.Checked == 0 && len(r.Findings) == 0 && !isAccepted && !r.OnlyCleans:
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
		errs = append(errs, fmt.Errorf("plantest: %s not covered: see to that, or accept it in the baseline", faults.Count(uncovered, "resource is", "resources are")))
	}
	return errors.Join(errs...)
}
