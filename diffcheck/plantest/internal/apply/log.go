package apply

import (
	"errors"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
)

// A Warning is one of the provider's.
type Warning struct{ Address, Text string }

// A Log is what a run has seen, each thing once. Nothing in it is redacted yet.
type Log struct {
	Findings []diffcheck.Finding
	Warnings []Warning
	// Checked counts the plans of the provider's resources.
	Checked int

	seen         map[diffcheck.Finding]bool
	seenWarnings map[Warning]bool
}

// Take removes and returns the findings from this index on. They can then be found again.
func (l *Log) Take(from int) []diffcheck.Finding {
	taken := slices.Clone(l.Findings[from:])
	l.Findings = l.Findings[:from]
	for _, f := range taken {
		delete(l.seen, f)
	}
	return taken
}

// Note adds findings at their own addresses.
func (l *Log) Note(found ...diffcheck.Finding) {
	if l.seen == nil {
		l.seen = map[diffcheck.Finding]bool{}
	}
	for _, f := range found {
		if !l.seen[f] {
			l.seen[f] = true
			l.Findings = append(l.Findings, f)
		}
	}
}

// note adds findings after which Terraform would go on.
func (l *Log) note(address string, found ...diffcheck.Finding) {
	for _, f := range found {
		f.Address = address
		l.Note(f)
	}
}

// record adds findings, and returns ErrStopped if Terraform would fail on one.
func (l *Log) record(address string, found ...diffcheck.Finding) error {
	l.note(address, found...)
	if change.Fatal(found) {
		return ErrStopped
	}
	return nil
}

func (l *Log) warn(w Warning) {
	if l.seenWarnings == nil {
		l.seenWarnings = map[Warning]bool{}
	}
	if !l.seenWarnings[w] {
		l.seenWarnings[w] = true
		l.Warnings = append(l.Warnings, w)
	}
}

// A Failure is an error at one address.
type Failure struct {
	Address string
	cause   error
}

func (f *Failure) Error() string { return f.Address + ": " + f.cause.Error() }
func (f *Failure) Unwrap() error { return f.cause }

// blame turns a crash into a finding, and gives any other error its address.
func (r *Run) blame(address string, err error) error {
	var crash *client.Crash
	switch {
	case errors.As(err, &crash):
		return r.record(address, change.Crashed(crash))
	case err == nil, errors.Is(err, ErrStopped):
		return err
	}
	return &Failure{Address: address, cause: r.Secrets.Error(err)}
}

// failures gathers what goes wrong in a walk that goes on, as Terraform's does.
type failures struct {
	stopped bool
	errs    []error
}

// maxErrors keeps a thousand instances that fail alike from filling the screen.
const maxErrors = 20

// add reports whether err is a failure.
func (f *failures) add(err error) bool {
	switch {
	case err == nil:
		return false
	case errors.Is(err, ErrStopped):
		f.stopped = true
	case len(f.errs) < maxErrors:
		f.errs = append(f.errs, err)
	}
	return true
}

// err is ErrStopped only if there is no other error, since that one is not shown.
func (f *failures) err() error {
	if len(f.errs) == 0 && f.stopped {
		return ErrStopped
	}
	return errors.Join(f.errs...)
}
