package sweep

import (
	"context"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/baseline"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
)

// reported is what a resource's passes have found so far. A later pass only adds to it.
type reported struct {
	findings []Finding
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
	asker    *asker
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
	t.replays = map[string]replay{}
	for _, key := range found.sorted() {
		f := found[key]
		if t.repeats(f) || isChance(f, found) || f.finding.Check == diffcheck.CheckCrash && t.asker.meta.explains(f.finding.Detail) {
			continue
		}
		if !f.finding.Tolerated && f.finding.Check != diffcheck.CheckUnstablePlan && !t.asker.cutOff() {
			f = t.shrink(f)
		}
		if t.repeats(f) || f.isFarFetched() || !t.recurs(f) {
			continue
		}
		t.reported.keys[f.key()] = true
		t.reported.blocks[f.overlooked()] = true
		t.reported.add(t.describe(f))
	}
}

// add joins the replacements that SDKv2 misses into one finding with several triggers:
// they have one cause and one remedy, whichever attribute is unknown.
func (r *reported) add(f Finding) {
	isMissedBySDK := func(f Finding) bool {
		return f.Cause == diffcheck.CauseReplacementChanged && f.Fault == diffcheck.FaultSDK
	}
	i := slices.IndexFunc(r.findings, isMissedBySDK)
	if i < 0 || !isMissedBySDK(f) {
		r.findings = append(r.findings, f)
		return
	}
	r.findings[i].Trigger += baseline.Or + f.Trigger
	r.findings[i].Detail += "\n" + f.Detail
}

// repeats reports whether f's fault has its finding already.
func (t *triage) repeats(f failure) bool {
	if t.reported.keys[f.key()] || f.overlookedBlock() != "" && t.reported.blocks[f.overlooked()] {
		return true
	}
	// An unknown block and an unknown attribute in it often fail in the very same words.
	trigger := f.key().line.Trigger
	return trigger != "" && slices.ContainsFunc(t.reported.findings, func(earlier Finding) bool {
		isInside := strings.HasPrefix(trigger, earlier.Trigger+".") && !strings.Contains(trigger, baseline.And)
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
	if f.independentOfRead || f.finding.Check != diffcheck.CheckFinalPlan && f.finding.Check != diffcheck.CheckSkippedUpdate {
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

func (t *triage) address() string { return t.asker.schema.Name + "." + sweptName }

func (t *triage) hcl(d *draft.Draft) string { return d.HCL("resource", t.asker.schema.Name, sweptName) }

// state returns the one that the probe starts from, or nil.
func (t *triage) state(p probe) *client.State {
	from, _ := t.trials.priors.of(p) // the trial has made it
	if from == nil {
		return nil
	}
	if from.given != nil {
		return from.given
	}
	state, _ := client.NewState(t.asker.schema, from.value) // it is wholly known
	return &state
}

// recurs replays a failure from its HCL, as a scenario would run it. That rules out
// whatever comes from the sweep's own shortcuts. An unstable plan recurs only by chance.
func (t *triage) recurs(f failure) bool {
	if f.finding.Check == diffcheck.CheckUnstablePlan {
		return true
	}
	rehearsal := apply.Rehearsal{Config: t.hcl(f.probe.after), Planning: t.asker.servers.planning, Applying: t.asker.servers.applying}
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

// rehearse works even after the search was cut off, so that what it had found is not lost.
func (t *triage) rehearse(rehearsal apply.Rehearsal) (found []diffcheck.Finding, err error) {
	a := t.asker
	restart := (*client.Client).Revive
	if a.cutOff() {
		restart = (*client.Client).Renew
	}
	err = a.servers.each(a.ctx, restart)
	if err == nil {
		ctx, cancel := context.WithTimeout(a.ctx, rehearsalRequests*a.opts.requestTimeout)
		defer cancel()
		found, err = apply.Rehearse(ctx, rehearsal)
	}
	a.noteBroken(err)
	return found, err
}
