package upgrade

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
)

// authorsConfigs tries each block of Options.Configs.
func (c *comparison) authorsConfigs() {
	for _, block := range c.configs.ByType[c.name] {
		survey.NoteMarked(c.secrets, block.Body)
		written := c.generator.FromBody(c.root, block.Body)
		c.generator.Learn(written)
		d := written.Known()
		if c.isOver() || !d.Sound() || c.before.Accepts(d) != nil {
			continue
		}
		c.secrets.Note(c.before.Schema, d.AtApply().Value())
		t := c.trialOf(d)
		t.isAuthors = len(written.Unknowns()) == 0
		c.base = cmp.Or(c.base, d)
		c.try(t)
	}
}

// guessedConfigs tries the least configuration, and then each slot. Its error says why there is none.
func (c *comparison) guessedConfigs() error {
	base, err := c.generator.Repair(c.generator.Minimal(c.root, 0), nil)
	var crash *client.Crash
	if errors.As(err, &crash) {
		c.before.Meta.SeeBase(crash)
	}
	if err != nil && c.base == nil {
		return c.before.NoBase(base, err, c.secrets.Text)
	}
	if err == nil {
		c.base = base
	}
	if !c.try(c.trialOf(c.base)) {
		return nil // each slot would fail alike
	}
	var settings []generate.Setting
	for _, slot := range c.slots() {
		if setting, err := c.generator.Setting(c.base, slot); err == nil && !c.isOver() {
			settings = append(settings, setting)
			c.trySlot(setting.With, slot)
		}
	}
	for _, setting := range settings {
		for _, value := range c.furtherValues(setting) {
			if d := setting.With.With(setting.At, value); !c.isOver() && c.before.Accepts(d) == nil {
				c.trySlot(d, setting.Slot)
			}
		}
	}
	return nil
}

func (c *comparison) trySlot(d *draft.Draft, slot *draft.Shape) {
	t := c.trialOf(d)
	t.slot = slot
	c.try(t)
}

// maxListed is how many of the values that a validator lists are tried.
const maxListed = 16

// furtherValues returns false, and what the old validator names: each member of an enumeration, and each bound.
func (c *comparison) furtherValues(s generate.Setting) (values []*draft.Draft) {
	if s.Slot.Type == cty.Bool && s.Other != nil {
		return []*draft.Draft{s.Other}
	}
	for _, hint := range generate.HintsIn(c.refusalOfNonsense(s.With, s.At), s.Slot) {
		value, err := convert.Convert(cty.StringVal(hint), s.Slot.Type)
		if err == nil && len(values) < maxListed && !slices.Contains(nonsense, hint) {
			values = append(values, &draft.Draft{Shape: s.Slot, Leaf: value})
		}
	}
	return values
}

// nonsense is what any validator refuses.
var nonsense = []string{"Zq 9?", "987654321", "-987654321"}

// refusalOfNonsense is empty for a leaf that the old release does not validate.
func (c *comparison) refusalOfNonsense(d *draft.Draft, at draft.Place) (message string) {
	shape := d.At(at).Shape
	for _, text := range nonsense {
		value, err := convert.Convert(cty.StringVal(text), shape.Type)
		if err != nil || shape.Kind != draft.Leaf {
			continue
		}
		var refusal *client.Refusal
		if errors.As(c.before.Validate(c.before.Servers.Applying, d.With(at, &draft.Draft{Shape: shape, Leaf: value}).AtApply()), &refusal) {
			message += strings.ReplaceAll(refusal.Diagnostics[0].Text(), text, "") + "\n"
		}
		if shape.Type == cty.String {
			break
		}
	}
	return message
}

// try takes a configuration of the old release to the new one, and reports whether that accepts it.
func (c *comparison) try(t trial) bool {
	old, err := c.before.Create(t.draft)
	if err != nil {
		return false
	}
	for _, part := range t.draft.All() {
		c.tried[part.Shape] = true
	}
	decoded, err := c.decode(t.text, c.next.Schemas)
	if err != nil {
		return false // only a break of the schema does that
	}
	next, err := c.after.Create(decoded)
	if err != nil {
		c.refused(t, err)
		return false
	}
	c.compared = true
	defaults := c.changedDefaults(c.root, t.draft, old.Planned.Value, next.Planned.Value)
	c.inventedStates(t, decoded, old, defaults)
	for _, f := range defaults {
		f.SDK = next.SDK
		c.add(f, t, nil)
	}
	return true
}

const acceptItAgain = "Accept it again, and warn of it until a major release."

// refused reports the new release's answer to a configuration that the old one accepts.
func (c *comparison) refused(t trial, err error) {
	var crash *client.Crash
	if errors.As(err, &crash) && !c.after.Meta.ExplainsError(err) {
		c.add(survey.Finding{Finding: change.Crashed(crash)}, t, nil)
	}
	var refusal *client.Refusal
	if !errors.As(err, &refusal) {
		return
	}
	for _, d := range refusal.Diagnostics {
		f := survey.Finding{Remedy: acceptItAgain, Finding: diffcheck.Finding{
			Check: diffcheck.CheckUpgradeRefused, Path: ctyutil.FormatPath(d.Path), Fault: diffcheck.FaultProvider,
			Message: "the configuration is refused: " + d.Text(),
		}}
		if f.Path == "" && t.slot != nil {
			f.Path = "." + t.slot.Path()
		}
		// A plan may fail only because the provider is not configured, or has no network.
		f.Doubtful = !t.isAuthors && (c.restsOnGuess(t, d) || (!refusal.InValidation() && t.slot == nil))
		if !c.isBroken(f.Path) {
			c.add(f, t, nil)
		}
	}
}

// restsOnGuess reports a refusal of a value that nothing has vouched for. The API may always have refused that.
func (c *comparison) restsOnGuess(t trial, d client.Diagnostic) bool {
	_, about := generate.Locate(t.draft, d.Path)
	if about == c.root && t.slot != nil {
		about = t.slot
	}
	for at, part := range t.draft.All() {
		if part.Shape.Kind != draft.Leaf || part.Shape.Type == cty.Bool || !part.Shape.Within(about) {
			continue
		}
		value := ctyutil.Text(part.Leaf)
		isQuoted := len(value) > 2 && strings.Contains(d.Text(), value)
		if generate.IsAboutPresence(d.Text()) && !isQuoted && !strings.Contains(d.Text(), "value must") {
			continue
		}
		if !slices.Contains(c.generator.Examples(part.Shape), value) && c.refusalOfNonsense(t.draft, at) == "" {
			return true
		}
	}
	return false
}

const keepTheDefault = "Keep the old default. To leave the value to the server, make the attribute Computed in place of a default."

// changedDefaults compares two creates, at what the configuration leaves unset.
func (c *comparison) changedDefaults(shape *draft.Shape, configured *draft.Draft, old, next cty.Value) (found []survey.Finding) {
	if configured == nil {
		return c.changedDefault(shape, old, next)
	}
	if !ctyutil.Present(old) || !ctyutil.Present(next) || !old.CanIterateElements() || !next.CanIterateElements() {
		return nil
	}
	if shape.Kind == draft.Object {
		for _, m := range shape.Members {
			if m.Settable && !m.InTimeouts() && next.Type().IsObjectType() && next.Type().HasAttribute(m.Name) {
				found = append(found, c.changedDefaults(m, configured.Parts[m.Name], old.GetAttr(m.Name), next.GetAttr(m.Name))...)
			}
		}
	}
	// Elements cannot be paired in a set of several, and one is enough.
	if keys := configured.Keys(); shape.Elem != nil && len(keys) == 1 && old.LengthInt() == 1 && next.LengthInt() == 1 {
		return c.changedDefaults(shape.Elem, configured.Parts[keys[0]], old.AsValueSlice()[0], next.AsValueSlice()[0])
	}
	return found
}

func (c *comparison) changedDefault(slot *draft.Shape, old, next cty.Value) []survey.Finding {
	// An unknown keeps what the state has.
	if !next.IsWhollyKnown() || ctyutil.SameButForBlanks(old, next) || !old.Type().Equals(next.Type()) {
		return nil
	}
	if !old.IsWhollyKnown() && (ctyutil.IsBlank(next) || slot.Kind != draft.Leaf) {
		return nil
	}
	f := survey.Finding{Remedy: keepTheDefault, Finding: diffcheck.Finding{
		Check: diffcheck.CheckUpgradeDiff, Path: "." + slot.Path(), Fault: diffcheck.FaultProvider, Message: "its default has changed",
	}}
	if !slot.Sensitive && slot.Kind == draft.Leaf {
		f.Detail = "from " + shown(f.Path, old) + " to " + shown(f.Path, next)
	}
	// The new default may be just what the server has always chosen.
	f.Doubtful = !old.IsWhollyKnown()
	return []survey.Finding{f}
}

func shown(path string, v cty.Value) string {
	switch {
	case !v.IsKnown():
		return "the server's choice"
	case v.IsNull():
		return "none"
	case v.Type() != cty.String:
		return ctyutil.Text(v)
	case secretname.InPath(path):
		return secretname.Mask
	}
	return strconv.Quote(v.AsString())
}
