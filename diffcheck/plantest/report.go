package plantest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/printable"
)

// A Finding is an inconsistency and the way to it. Its Address is TYPE.NAME.
type Finding struct {
	diffcheck.Finding
	// Steps reproduce it under [Run]: with InventedState, only if Read writes such a
	// state. An unstable plan recurs by chance, and often shows as a perpetual diff.
	Steps []Step `json:"steps"`
	// Reproduction is Steps for people, without the values of sensitive attributes.
	Reproduction string `json:"reproduction"`
	// InventedState marks a finding of a sweep that rests on a state that it made
	// up, and that the provider's Read might never write.
	InventedState bool `json:"invented_state"`
	// PriorState is that state, which the first of Steps is taken to create. It
	// is nil otherwise.
	PriorState *State `json:"prior_state,omitempty"`
	// Accepted marks a finding that a [Baseline] holds.
	Accepted bool `json:"accepted,omitempty"`
}

func (f Finding) counts() bool { return !f.Tolerated && !f.Accepted }

// Explain describes the finding for people, redacted: where and what, the cause,
// the remedy and the reproduction. The wording may change.
func (f Finding) Explain() string {
	var b strings.Builder
	field := func(name, text string) {
		if text != "" {
			fmt.Fprintf(&b, "\n  %-7s %s", name+":", strings.ReplaceAll(printable.Block(text), "\n", "\n          "))
		}
	}
	b.WriteString(f.headline())
	field("detail", f.Detail)
	switch why := f.Advice().Explanation; {
	case f.Cause != "":
		field("cause", string(f.Cause)+": "+why)
	case f.Fault == "" && f.Check != diffcheck.CheckCrash && f.Check != diffcheck.CheckFailsWhenUnknown:
		field("cause", "not settled: "+why)
	default:
		field("cause", why)
	}
	field("fault", string(f.Fault))
	field("remedy", f.Advice().Remedy)
	if f.InventedState {
		field("note", "The prior state is invented: check that Read can write it.")
	}
	field("steps", f.Reproduction)
	return b.String()
}

func (f Finding) headline() string {
	return printable.Line(fmt.Sprintf("%s: %s: %s", f.Address, f.Check, f.Redacted()))
}

// A Skip is a resource that a sweep did not cover, or not fully.
type Skip struct {
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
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
}

// Err lists the findings that count, addressed and redacted: those that are
// neither tolerated nor accepted. It is also an error if nothing was checked, or
// if the report is incomplete.
func (r *Report) Err() error {
	if r == nil {
		return errors.New("plantest: nothing was checked")
	}
	var errs []error
	for _, f := range r.Findings {
		if f.counts() {
			errs = append(errs, errors.New(f.headline()))
		}
	}
	switch {
	case r.Incomplete:
		errs = append(errs, errors.New("plantest: an error ended the check"))
	case r.Checked == 0 && len(r.Findings) == 0:
		errs = append(errs, errors.New("plantest: nothing was checked"))
		for _, s := range r.Skipped {
			errs = append(errs, errors.New(printable.Line(s.Resource+": "+s.Reason)))
		}
	}
	return errors.Join(errs...)
}

// String explains each finding that counts, and lists what was skipped.
func (r *Report) String() string {
	if r == nil {
		return "nothing was checked"
	}
	var b strings.Builder
	counted := 0
	for _, f := range r.Findings {
		if f.counts() {
			counted++
			b.WriteString(f.Explain() + "\n\n")
		}
	}
	for _, s := range r.Skipped {
		fmt.Fprintf(&b, "skipped %s\n", printable.Line(s.Resource+": "+s.Reason))
	}
	for _, path := range r.Untried {
		fmt.Fprintf(&b, "found no valid way to set %s\n", printable.Line(path))
	}
	fmt.Fprintf(&b, "%d checked, %d skipped; %d findings, and %d more tolerated or accepted", r.Checked, len(r.Skipped), counted, len(r.Findings)-counted)
	return b.String()
}
