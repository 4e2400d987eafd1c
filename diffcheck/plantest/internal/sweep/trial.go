package sweep

import (
	"errors"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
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
	asker     *ask.Asker
	generator *generate.Generator
	priors    *ask.Priors
}

// priorOf returns the state that a probe starts from. It reports false if there can be none.
func (t trials) priorOf(p probe) (*ask.Prior, bool) {
	if p.before == nil {
		return p.given, true
	}
	return t.priors.Of(p.before, p.reading)
}

// run returns a probe's failures. Validation is left to valid, since most probes have none.
func (t trials) run(p probe) (failures []failure) {
	if !p.after.Sound() {
		return nil
	}
	from, possible := t.priorOf(p)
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
		// SDKv2 plans each Default so, and Terraform tolerates it: there is nothing to mend.
		if f.Tolerated && f.Cause == diffcheck.CauseNotComputed {
			continue
		}
		failures = append(failures, failure{probe: p, finding: f, first: first})
	}
	return failures
}

func (t trials) firstPlan(p probe, from *ask.Prior) (change.Change, error) {
	planning := t.asker.Servers.Planning
	// Validation sees no state, so it would tell an update nothing that a create has not.
	if from == nil || p.needsValidation {
		if err := t.asker.Validate(planning, p.after.AtPlan()); err != nil {
			return change.Change{}, err
		}
	}
	return t.asker.Plan(planning, from, p.after.AtPlan())
}

func (t trials) secondPlan(p probe, from *ask.Prior, first change.Change) ([]diffcheck.Finding, error) {
	applying := t.asker.Servers.Applying
	if first.Action == diffcheck.NoOp {
		return t.skipped(p, from)
	}
	if first.Replaces() {
		from = nil // it is deleted or set aside by now
	}
	final, err := t.asker.Plan(applying, from, p.after.AtApply())
	if err != nil {
		return nil, err
	}
	found, err := change.Compare(change.Request{Schema: t.asker.Schema}, first, final)
	return oncePerFault(found), err
}

// skipped looks for a change that an empty first plan has lost.
func (t trials) skipped(p probe, from *ask.Prior) ([]diffcheck.Finding, error) {
	if p.before != nil && p.before.AtApply().Key() == p.after.AtApply().Key() {
		return nil, nil
	}
	later, err := t.asker.Decide(t.asker.Servers.Applying, from, p.after.AtApply())
	if err != nil || later.Action == diffcheck.NoOp {
		return nil, err
	}
	return change.Skipped(t.asker.Request(from, p.after.AtApply()), later), nil
}

// refusedForUnknown makes findings of a refusal that goes away once the values are known.
func (t trials) refusedForUnknown(p probe, from *ask.Prior, err error) []diffcheck.Finding {
	var refusal *client.Refusal
	hasUnknown := !p.after.AtPlan().Known() || t.asker.Servers.HasUnknown()
	if !errors.As(err, &refusal) || !hasUnknown {
		return nil
	}
	// Two elements of a set that turn out as one may fairly be refused as duplicates.
	if p.after.HasTwins() {
		return nil
	}
	known, err := t.asker.Plan(t.asker.Servers.Applying, from, p.after.AtApply())
	if err != nil {
		return nil
	}
	// The SDKs' own refusals strike every provider alike, and none can help them.
	return slices.DeleteFunc(change.Refused(refusal, known.SDK), func(f diffcheck.Finding) bool { return f.Fault == diffcheck.FaultSDK })
}

func (t trials) crashed(p probe, from *ask.Prior, err error) []diffcheck.Finding {
	var crash *client.Crash
	if !errors.As(err, &crash) {
		return nil
	}
	meta := t.asker.Meta
	if meta.Suspects(crash) && !meta.Explains(crash.Stack) {
		// Plan with the values known, so that the watch can tell a nil meta from an unknown.
		_, _ = t.asker.Plan(t.asker.Servers.Applying, from, p.after.AtApply())
	}
	if meta.Explains(crash.Stack) {
		return nil
	}
	return []diffcheck.Finding{change.Crashed(crash)}
}

// valid reports whether Terraform would have come as far as the failure.
func (t trials) valid(f failure) bool {
	var refusal *client.Refusal
	err := t.asker.Validate(t.asker.Servers.Applying, f.probe.after.AtApply())
	if f.finding.Check != diffcheck.CheckFailsWhenUnknown && err == nil {
		err = t.asker.Validate(t.asker.Servers.Planning, f.probe.after.AtPlan())
	}
	return !errors.As(err, &refusal) && t.asker.Stopped() == nil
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
	p.reading = ask.Bare
	_, recurs := t.again(f, p)
	return recurs
}

// needsDynamicSingleton reports a failure that needs an unknown dynamic block in place of
// one that must occur exactly once. Nobody can sensibly write that.
func (t trials) needsDynamicSingleton(f failure) bool {
	d := f.probe.after
	return slices.ContainsFunc(d.Unknowns(), func(at draft.Place) bool {
		blocks := d.At(at)
		if !blocks.Shape.Block || len(blocks.Parts) != 1 {
			return false
		}
		if blocks.Shape.OccursOnce() {
			return true
		}
		// The framework keeps its sizes to its validators.
		twice := d.With(at.To(secondElement[0]), t.generator.Varied(blocks.Parts[blocks.Keys()[0]]))
		return !f.first.IsLegacy() && !t.asker.Valid(d.With(at, nil)) && !t.asker.Valid(twice)
	})
}
