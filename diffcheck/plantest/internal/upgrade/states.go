package upgrade

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

const (
	carryItOver   = "Carry the value over in a state upgrader. If a default has changed, keep the old one, or make the attribute Computed in place of it."
	addAnUpgrader = "Raise the schema version, and add a state upgrader that takes each state of the old release."
)

// upgrade gives a state to the new release, and plans from it if there is a configuration. ok is false if that has told nothing.
func (c *comparison) upgrade(state client.State, configuration *draft.Draft) (found []survey.Finding, ok bool) {
	if state.Version > c.after.Schema.Version {
		return nil, false // the schemas say that
	}
	prior, err := c.after.Upgrade(state)
	if err != nil {
		return c.failure("the state cannot be upgraded: ", err)
	}
	if configuration == nil {
		return nil, true
	}
	planned, err := c.after.Decide(c.after.Servers.Applying, prior, configuration.AtApply())
	if err != nil {
		return c.failure("the plan from the upgraded state fails: ", err)
	}
	if planned.Action == diffcheck.NoOp {
		return nil, true
	}
	reasons := change.Reasons(c.after.Request(prior, configuration.AtApply()), planned)
	for _, f := range change.NotEmpty(reasons, diffcheck.CheckUpgradeDiff, tfmsg.AfterUpgrade, planned) {
		f.Cause, f.Fault = "", diffcheck.FaultProvider // the causes are those of an apply
		found = append(found, survey.Finding{Finding: f, Replaces: planned.Replaces(), Remedy: carryItOver})
	}
	return found, true
}

func (c *comparison) failure(what string, err error) (found []survey.Finding, ok bool) {
	var crash *client.Crash
	if c.after.Stopped() != nil || c.after.Meta.ExplainsError(err) {
		return nil, false
	}
	if errors.As(err, &crash) {
		c.after.Meta.SeeBase(crash) // an upgrader may use the provider's client too
		return []survey.Finding{{Finding: change.Crashed(crash)}}, !c.after.Meta.ExplainsError(err)
	}
	var refusal *client.Refusal
	if errors.As(err, &refusal) {
		err = errors.New(refusal.Diagnostics[0].String())
	}
	f := diffcheck.Finding{Check: diffcheck.CheckUpgradeRefused, Message: what + err.Error(), Fault: diffcheck.FaultProvider}
	return []survey.Finding{{Finding: f, Remedy: addAnUpgrader}}, true
}

// A reading is what came of one guess at the state.
type reading struct {
	prior *ask.Prior
	found []survey.Finding
}

// inventedStates upgrades each state that the configuration may have left, and from which
// the old release plans nothing. defaults are the trial's changed ones.
func (c *comparison) inventedStates(t trial, decoded *draft.Draft, created change.Change, defaults []survey.Finding) {
	var readings []reading
	for _, kind := range []ask.Reading{ask.Nulls, ask.Typical} {
		prior, possible := c.priors.Of(t.draft, kind)
		if !possible || (len(readings) > 0 && readings[0].prior == prior) || !c.isSettled(prior, t.draft) {
			continue
		}
		if r, ok := c.read(prior, decoded); ok {
			c.upgraded = true
			readings = append(readings, r)
		}
		// What does not hold for this one would be doubtful, and most trials show nothing at all.
		if len(readings) == 1 && len(readings[0].found) == 0 && t.slot != nil {
			return
		}
	}
	for _, r := range readings {
		for _, f := range r.found {
			lacksIt := func(other reading) bool { return !has(other.found, f, anyDoubt) }
			isGuess := slices.ContainsFunc(readings, lacksIt) || c.restsOnState(f, r.prior, created)
			f.Doubtful = f.Doubtful || (isGuess && !has(defaults, f, onlyFirm))
			if has(defaults, f, anyDoubt) {
				f.Remedy = keepTheDefault
			}
			c.add(f, t, r.prior.State(c.before.Schema))
		}
	}
}

const anyDoubt, onlyFirm = false, true

func has(found []survey.Finding, f survey.Finding, mustBeFirm bool) bool {
	return slices.ContainsFunc(found, func(other survey.Finding) bool {
		return isSame(other.Finding, f.Finding) && (!mustBeFirm || !other.Doubtful)
	})
}

func (c *comparison) isSettled(prior *ask.Prior, d *draft.Draft) bool {
	planned, err := c.before.Decide(c.before.Servers.Applying, prior, d.AtApply())
	return err == nil && planned.Action == diffcheck.NoOp
}

// otherIDs are tried in turn on an upgrader that fails, since it may take the ID apart.
var otherIDs = []string{"1", "a:b", "a/b", "1:2:3:4:5:6/7/8/9/10/11/12/13/14/15,16,17,18_19_20_21|22|23|24.25.26.27"}

func (c *comparison) read(prior *ask.Prior, decoded *draft.Draft) (reading, bool) {
	found, ok := c.upgrade(*prior.State(c.before.Schema), decoded)
	r := reading{prior: prior, found: found}
	if !ok || !isFailure(found) || !prior.Value.Type().HasAttribute("id") || prior.Value.GetAttr("id").Type() != cty.String {
		return r, ok
	}
	if has(c.findings, found[0], anyDoubt) {
		r.found[0].Doubtful = true // it has been judged
		return r, true
	}
	for _, id := range otherIDs {
		members := prior.Value.AsValueMap()
		members["id"] = cty.StringVal(id)
		other := &ask.Prior{Value: cty.ObjectVal(members)}
		again, ok := c.upgrade(*other.State(c.before.Schema), decoded)
		if ok && !isFailure(again) {
			return reading{prior: other, found: again}, true
		}
		r.found[0].Doubtful = r.found[0].Doubtful || !ok || again[0].Message != found[0].Message
	}
	return r, true
}

func isFailure(found []survey.Finding) bool {
	return len(found) > 0 && found[0].Check != diffcheck.CheckUpgradeDiff
}

// restsOnState reports a finding that a real state, or the new release's Read, may well not have.
func (c *comparison) restsOnState(f survey.Finding, prior *ask.Prior, created change.Change) bool {
	if f.Check != diffcheck.CheckUpgradeDiff {
		return quotesAny(f.Message, prior.Value) || (len(c.breaks) == 0 && mentionsID.MatchString(f.Message))
	}
	names := strings.Split(tfmsg.WithoutIndexes(f.Path), ".")[1:]
	shape := c.root
	for _, name := range names {
		for shape.Elem != nil && shape.Kind != draft.Map {
			shape = shape.Elem
		}
		if shape.Kind != draft.Object {
			break
		}
		shape = shape.Member(name)
		if shape == nil {
			return true // it is new, and Read may fill it in before the first plan
		}
	}
	// What Create has left to the API is invented.
	planned, _ := ctyutil.At(created.Planned.Value, ctyutil.ParsePath(f.Path, created.Planned.Value))
	return !planned.IsWhollyKnown() || c.gainsMember(shape)
}

var mentionsID = regexp.MustCompile(`(?i)\bid\b`)

// gainsMember reports a set of blocks with a new attribute. A finding at a set does not say which member differs.
func (c *comparison) gainsMember(set *draft.Shape) bool {
	if set.Kind != draft.Set {
		return false
	}
	had := map[string]bool{}
	for _, slot := range set.Slots() {
		had[slot.Path()] = true
	}
	return slices.ContainsFunc(c.nextRoot.Slots(), func(slot *draft.Shape) bool {
		return strings.HasPrefix(slot.Path(), set.Path()+".") && !had[slot.Path()]
	})
}

func quotesAny(message string, state cty.Value) bool {
	for _, v := range cty.DeepValues(state) {
		if v.Type() == cty.String && len(ctyutil.Text(v)) > 2 && strings.Contains(message, v.AsString()) {
			return true
		}
	}
	return false
}
