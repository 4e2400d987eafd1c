package sweep

import (
	"context"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
)

// reported is what a resource's passes have found so far. A later pass only adds to it.
type reported struct {
	findings []survey.Finding
	keys     map[faultKey]bool
	blocks   map[overlooked]bool
}

// overlooked is one way in which SDKv2's overlooking of a block shows. Each is reported once.
type overlooked struct {
	block         string
	check         diffcheck.Check
	changesAction bool
}

func (f failure) overlooked() overlooked {
	return overlooked{block: f.overlookedBlock(), check: f.finding.Check, changesAction: f.changesAction()}
}

// triage turns the failures of one search into findings.
type triage struct {
	asker    *ask.Asker
	trials   trials
	reported *reported
	secrets  *redact.Secrets
	// invented says that no value in the configurations is the author's.
	invented bool

	replays map[string]replay // by configuration and state
	// replayErr is why a failure that counts could not be replayed at all.
	replayErr error
}

type replay struct {
	found []diffcheck.Finding
	err   error
}

func (t *triage) report(found bestFailures) {
	for _, key := range found.sorted() {
		if f := found[key]; t.isWorthShrinking(f, found) {
			t.reportShrunk(t.shrunk(f))
		}
	}
}

func (t *triage) isWorthShrinking(f failure, found bestFailures) bool {
	if t.repeats(f) || isChance(f, found) {
		return false
	}
	// A later request may have shown that this crash is only for want of meta.
	return f.finding.Check != diffcheck.CheckCrash || !t.asker.Meta.Explains(f.finding.Detail)
}

func (t *triage) shrunk(f failure) failure {
	// Nobody reads the first, and the second recurs only by chance.
	if f.finding.Tolerated || f.finding.Check == diffcheck.CheckUnstablePlan {
		return f
	}
	if t.asker.CutOff() {
		return f
	}
	return t.shrink(f)
}

func (t *triage) reportShrunk(f failure) {
	// Shrinking may have led to the trigger of an earlier finding.
	if t.repeats(f) {
		return
	}
	if f.isFarFetched() {
		return
	}
	if !t.recurs(f) {
		return
	}
	t.reported.keys[f.key()] = true
	t.reported.blocks[f.overlooked()] = true
	t.reported.add(t.describe(f))
}

// add joins the replacements that SDKv2 misses into one finding with several triggers:
// they have one cause and one remedy, whichever attribute is unknown.
func (r *reported) add(f survey.Finding) {
	isMissedBySDK := func(f survey.Finding) bool {
		return f.Cause == diffcheck.CauseReplacementChanged && f.Fault == diffcheck.FaultSDK
	}
	i := slices.IndexFunc(r.findings, isMissedBySDK)
	if i < 0 || !isMissedBySDK(f) {
		r.findings = append(r.findings, f)
		return
	}
	r.findings[i].Trigger.Any = append(r.findings[i].Trigger.Any, f.Trigger.Any...)
	r.findings[i].Detail += "\n" + f.Detail
}

// repeats reports whether f's fault has its finding already.
func (t *triage) repeats(f failure) bool {
	if t.reported.keys[f.key()] {
		return true
	}
	if f.overlookedBlock() != "" && t.reported.blocks[f.overlooked()] {
		return true
	}
	// An unknown block and an unknown attribute in it often fail in the very same words.
	unknowns := f.probe.unknowns()
	if f.key().line.Trigger == "" || len(unknowns) != 1 {
		return false
	}
	return slices.ContainsFunc(t.reported.findings, func(earlier survey.Finding) bool {
		isInside := strings.HasPrefix(unknowns[0], earlier.Trigger.String()+".")
		return isInside && earlier.Message == f.finding.Message && earlier.Detail == f.finding.Detail
	})
}

// isChance reports a final plan that differs only because the plans of that path vary anyway.
func isChance(f failure, found bestFailures) bool {
	if f.finding.Check != diffcheck.CheckFinalPlan {
		return false
	}
	for key, other := range found {
		if key.line.Check == diffcheck.CheckUnstablePlan && key.line.Path == f.key().line.Path && other.finding.Cause == "" {
			return true
		}
	}
	return false
}

// isFarFetched reports a failure that needs both an empty block, and a Read that fills it with zeros.
func (f failure) isFarFetched() bool {
	isOfPlan := f.finding.Check == diffcheck.CheckFinalPlan || f.finding.Check == diffcheck.CheckSkippedUpdate
	if f.independentOfRead || !isOfPlan {
		return false
	}
	for _, part := range f.probe.before.All() {
		if part.Shape.Block && part.Shape.Kind == draft.Object && len(part.Parts) == 0 {
			return true
		}
	}
	return false
}

// sweptName is that of the resource in every configuration.
const sweptName = "test"

func (t *triage) address() string { return t.asker.Schema.Name + "." + sweptName }

func (t *triage) hcl(d *draft.Draft) string { return d.HCL("resource", t.asker.Schema.Name, sweptName) }

// state returns the one that the probe starts from, or nil.
func (t *triage) state(p probe) *client.State {
	from, _ := t.trials.priorOf(p) // the trial has made it
	return from.State(t.asker.Schema)
}

// recurs replays a failure from its HCL, as a scenario would run it. That rules out
// whatever comes from the sweep's own shortcuts. An unstable plan recurs only by chance.
func (t *triage) recurs(f failure) bool {
	if f.finding.Check == diffcheck.CheckUnstablePlan {
		return true
	}
	rehearsal := apply.Rehearsal{Config: t.hcl(f.probe.after), Planning: t.asker.Servers.Planning, Applying: t.asker.Servers.Applying}
	key := rehearsal.Config
	if state := t.state(f.probe); state != nil {
		rehearsal.State = map[string]client.State{t.address(): *state}
		key += state.JSON
	}
	again, done := t.replays[key]
	if !done {
		again.found, again.err = t.rehearse(rehearsal)
		t.replays[key] = again
	}
	recurs := slices.ContainsFunc(again.found, func(found diffcheck.Finding) bool { return keyOf(found) == keyOf(f.finding) })
	if !recurs && !f.finding.Tolerated && again.err != nil {
		t.replayErr = again.err
	}
	return recurs
}

// rehearsalRequests is how many a rehearsal makes at most.
const rehearsalRequests = 8

func (t *triage) rehearse(rehearsal apply.Rehearsal) (found []diffcheck.Finding, err error) {
	err = t.asker.AskAnyway(rehearsalRequests, func(ctx context.Context) (err error) {
		found, err = apply.Rehearse(ctx, rehearsal)
		return err
	})
	return found, err
}
