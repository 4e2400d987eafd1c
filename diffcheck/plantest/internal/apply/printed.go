package apply

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
)

// headings are the CLIs' for the checks on which they fail.
var headings = map[diffcheck.Check]string{
	diffcheck.CheckInvalidPlan:       "Provider produced invalid plan",
	diffcheck.CheckFinalPlan:         "Provider produced inconsistent final plan",
	diffcheck.CheckApplyResult:       "Provider produced inconsistent result after apply",
	diffcheck.CheckUnknownAfterApply: "Provider returned invalid result object after apply",
	diffcheck.CheckInvalidObject:     "Provider produced invalid object",
	diffcheck.CheckInvalidIdentity:   "Provider produced invalid identity",
}

// FailsCLI reports a finding that the CLIs show as an error. A crash is none that a test may expect.
func FailsCLI(f diffcheck.Finding) bool {
	return !f.Tolerated && (headings[f.Check] != "" || f.Check == diffcheck.CheckFailsWhenUnknown)
}

// cliWidth is where the CLIs wrap a detail when they write to no terminal.
const cliWidth = 77

// AsPrinted returns the ways in which a test may have read a step's failure: as this package
// words it, and as the CLIs do, with and without their line breaks. They are not redacted.
func AsPrinted(err error, found []diffcheck.Finding) []string {
	var own, plain, wrapped strings.Builder
	add := func(summary, detail string) {
		fmt.Fprintf(&plain, "Error: %s\n\n%s\n\n", summary, detail)
		fmt.Fprintf(&wrapped, "Error: %s\n\n%s\n\n", summary, wordwrap.WrapString(detail, cliWidth))
	}
	for _, f := range found {
		if FailsCLI(f) {
			fmt.Fprintln(&own, f)
			add(cmp.Or(headings[f.Check], f.Message), f.Address+": "+f.String())
		}
	}
	for _, cause := range Causes(err) {
		var refusal *client.Refusal
		var invalid *config.Error
		switch {
		case errors.As(cause, &refusal):
			for _, d := range refusal.Diagnostics {
				add(d.Summary, d.Detail)
			}
		case errors.As(cause, &invalid):
			for _, problem := range invalid.Problems {
				add(problem.Summary, problem.Detail)
			}
		}
	}
	if !errors.Is(err, ErrStopped) {
		fmt.Fprintln(&own, err)
	}
	return []string{own.String(), plain.String(), wrapped.String()}
}

// Causes returns the innermost errors of one that may join several.
func Causes(err error) (causes []error) {
	switch outer := err.(type) { //nolint:errorlint // This is the walk that errors.As makes, which stops at the first.
	case nil:
		return nil
	case *client.Broken:
		return []error{err} // its own cause says too little
	case interface{ Unwrap() error }:
		return Causes(outer.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range outer.Unwrap() {
			causes = append(causes, Causes(inner)...)
		}
		return causes
	}
	return []error{err}
}
