package sweep

import (
	"errors"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
)

// A failure is one finding of one probe.
type failure struct {
	probe   probe
	finding diffcheck.Finding
	first   change.Change // the first plan
	// independentOfRead says that it does not depend on what Read writes.
	independentOfRead bool
}

// trials plans probes as Terraform would: once with their unknowns, and once without.
type trials struct {
	asker  *asker
	priors *priors
}

// run returns a probe's failures. Validation is left to valid, since most probes have none.
func (t trials) run(p probe) (failures []failure) {
	if !p.after.Sound() {
		return nil
	}
	from, possible := t.priors.of(p)
	if !possible {
		return nil
	}
	first, err := t.firstPlan(p, from)
	found := first.Invalid
	if err == nil && !change.Fatal(found) {
		var late []diffcheck.Finding
		late, err = t.secondPlan(p, from, first)
		found = slices.Concat(found, late)
	} else {
		found = slices.Concat(found, t.refusedForUnknown(p, from, err))
	}
	found = slices.Concat(found, t.crashed(p, from, err))

	for _, f := range found {
		failures = append(failures, failure{probe: p, finding: f, first: first})
	}
	return failures
}

func (t trials) firstPlan(p probe, from *prior) (change.Change, error) {
	planning := t.asker.servers.planning
	// Validation sees no state, so it would tell an update nothing that a create has not.
	if from == nil || p.needsValidation {
		if err := t.asker.validate(planning, p.after.AtPlan()); err != nil {
			return change.Change{}, err
		}
	}
	return t.asker.plan(planning, from, p.after.AtPlan())
}

func (t trials) secondPlan(p probe, from *prior, first change.Change) ([]diffcheck.Finding, error) {
	applying := t.asker.servers.applying
	if first.Action == diffcheck.NoOp {
		return t.skipped(p, from)
	}
	if first.Replaces() {
		from = nil // it is deleted or set aside by now
	}
	final, err := t.asker.plan(applying, from, p.after.AtApply())
	if err != nil {
		return nil, err
	}
	found, err := change.Compare(change.Request{Schema: t.asker.schema}, first, final)
	return oncePerFault(found), err
}

// skipped looks for a change that an empty first plan has lost.
func (t trials) skipped(p probe, from *prior) ([]diffcheck.Finding, error) {
	if p.before != nil && p.before.AtApply().Key() == p.after.AtApply().Key() {
		return nil, nil
	}
	later, err := t.asker.decide(t.asker.servers.applying, from, p.after.AtApply())
	if err != nil || later.Action == diffcheck.NoOp {
		return nil, err
	}
	return change.Skipped(t.asker.request(from, p.after.AtApply()), later), nil
}

// refusedForUnknown makes findings of a refusal that goes away once the values are known.
func (t trials) refusedForUnknown(p probe, from *prior, err error) []diffcheck.Finding {
	var refusal *client.Refusal
	if !errors.As(err, &refusal) || p.after.AtPlan().Known() && !t.asker.servers.hasUnknown() {
		return nil
	}
	// Two elements of a set that turn out as one may fairly be refused as duplicates.
	if p.after.HasTwins() {
		return nil
	}
	known, err := t.asker.plan(t.asker.servers.applying, from, p.after.AtApply())
	if err != nil {
		return nil
	}
	// The SDKs' own refusals strike every provider alike, and none can help them.
	return slices.DeleteFunc(change.Refused(refusal, known.SDK), func(f diffcheck.Finding) bool { return f.Fault == diffcheck.FaultSDK })
}

func (t trials) crashed(p probe, from *prior, err error) []diffcheck.Finding {
	var crash *client.Crash
	if !errors.As(err, &crash) {
		return nil
	}
	meta := t.asker.meta
	if meta.suspects(crash) && !meta.explains(crash.Stack) {
		// Plan with the values known, so that metaWatch can tell a nil meta from an unknown.
		_, _ = t.asker.plan(t.asker.servers.applying, from, p.after.AtApply())
	}
	if meta.explains(crash.Stack) {
		return nil
	}
	return []diffcheck.Finding{change.Crashed(crash)}
}

// valid reports whether Terraform would have come as far as the failure.
func (t trials) valid(f failure) bool {
	var refusal *client.Refusal
	err := t.asker.validate(t.asker.servers.applying, f.probe.after.AtApply())
	if f.finding.Check != diffcheck.CheckFailsWhenUnknown && err == nil {
		err = t.asker.validate(t.asker.servers.planning, f.probe.after.AtPlan())
	}
	return !errors.As(err, &refusal) && t.asker.stop == nil
}

// oncePerFault drops what merely follows from an earlier finding: the values of a
// changed action, and further complaints about the same path.
func oncePerFault(found []diffcheck.Finding) (kept []diffcheck.Finding) {
	for _, f := range found {
		follows := slices.ContainsFunc(kept, func(earlier diffcheck.Finding) bool {
			return earlier.Check == f.Check && (earlier.Path == "" || earlier.Path == f.Path)
		})
		if f.Check != diffcheck.CheckFinalPlan || !follows {
			kept = append(kept, f)
		}
	}
	return kept
}

// again runs another probe, and returns its failure with the same fault as f, if it has one.
func (t trials) again(f failure, p probe) (failure, bool) {
	for _, next := range t.run(p) {
		if sameFault(f.finding, next.finding) {
			return next, t.valid(next)
		}
	}
	return failure{}, false
}

// showsWithoutRead reports whether f also shows after a Read that writes nothing.
func (t trials) showsWithoutRead(f failure) bool {
	if f.probe.before == nil {
		return true
	}
	p := f.probe
	p.reading = bare
	_, recurs := t.again(f, p)
	return recurs
}
