package upgrade

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/option"
	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// label names each resource of a reproduction.
const label = "a"

// A comparison is the work on one resource type.
type comparison struct {
	releases
	subject
	name    string
	secrets *redact.Secrets

	before, after *ask.Asker
	generator     *generate.Generator
	priors        *ask.Priors
	nextRoot      *draft.Shape

	breaks []schemaBreak
	// base is a configuration that the old release accepts, and nil until there is one.
	base     *draft.Draft
	findings []survey.Finding
	tried    map[*draft.Shape]bool
	// compared says that both have planned a create, and upgraded that a state has gone from one to the other.
	compared, upgraded bool
	gaps               []error
}

func (r releases) compare(ctx context.Context, name string, old, next *survey.Servers) survey.Result {
	c := &comparison{releases: r, name: name, secrets: old.Block.Secrets.Clone(), tried: map[*draft.Shape]bool{}}
	c.subject = subject{address: name + "." + label, blockType: "resource", labels: []string{name, label}}
	err := c.run(ctx, old, next)
	return c.result(err)
}

// run returns what has kept it from covering the resource.
func (c *comparison) run(ctx context.Context, old, next *survey.Servers) (err error) {
	defer safe.Recover(&err, "the upgrade check")
	before, after, err := both(c.old.Schemas.Resources[c.name], c.next.Schemas.Resources[c.name])
	if err != nil {
		return err
	}
	var size int
	c.root, size = draft.Root(before.Block)
	c.breaks = c.schemaBreaks(before, after)
	c.generator = generate.New(c.root, func(d *draft.Draft) error { return c.before.Accepts(d) })
	defer c.reportBreaks()
	if after == nil {
		return nil
	}

	// The last resource may have left a lock held, or a process hanging.
	if err := errors.Join(old.Restart(ctx, c.opts, (*client.Client).Renew), next.Restart(ctx, c.opts, (*client.Client).Renew)); err != nil {
		return err
	}
	c.nextRoot, _ = draft.Root(after.Block)
	c.before, c.after = ask.New(ctx, old, before, size, c.opts), ask.New(ctx, next, after, size, c.opts)
	c.generator.Examples = func(leaf *draft.Shape) []string { return c.opts.ExamplesFor(c.name, leaf) }
	c.generator.Hints = c.configs.Literals
	c.priors = ask.NewPriors(c.before, c.generator)

	c.allow()
	c.realStates()
	c.allow()
	c.authorsConfigs()
	c.allow()
	noBase := c.guessedConfigs()
	for _, a := range []*ask.Asker{c.before, c.after} {
		if a.CutOff() {
			return a.Stopped()
		}
	}
	if c.compared || c.upgraded || c.base != nil {
		return nil
	}
	return cmp.Or(c.before.Meta.Need(), noBase)
}

func (c *comparison) allow() {
	if c.isSpent() {
		c.gaps = append(c.gaps, errBudget)
	}
	c.before.Allow(c.opts.Budget)
	c.after.Allow(c.opts.Budget)
}

var errBudget = option.Needs(option.Budget, "", errors.New("the budget is spent"))

func (c *comparison) isSpent() bool {
	return errors.Is(c.before.Stopped(), ask.ErrBudget) || errors.Is(c.after.Stopped(), ask.ErrBudget)
}

// maxMetaCrashes: each death for want of a configured provider costs a restart, and tells nothing new.
const maxMetaCrashes = 4

func (c *comparison) isOver() bool {
	return c.before.Stopped() != nil || c.after.Stopped() != nil || c.before.Meta.Count+c.after.Meta.Count >= maxMetaCrashes
}

// A trial is one configuration, as both releases get it.
type trial struct {
	text string
	// draft is nil for one that is paired with a real state.
	draft *draft.Draft
	// slot is what it adds to the base, if anything.
	slot      *draft.Shape
	isAuthors bool
}

func (c *comparison) trialOf(d *draft.Draft) trial {
	return trial{text: d.HCL(c.blockType, c.labels...), draft: d}
}

// decode reads a configuration under one release's schema, as Terraform would.
func (c *comparison) decode(text string, schemas *tfschema.Provider) (*draft.Draft, error) {
	parsed, err := config.Parse(text, "main.tf", schemas, config.Inputs{})
	if err != nil {
		return nil, err
	}
	value, err := parsed.NewScope(config.Applying).Eval(config.Instance{Node: parsed.Node(c.address)})
	if err != nil {
		return nil, err
	}
	return draft.Whole(value), nil
}

// add keeps one finding for each check and attribute: a firm one, and of those one that replaces.
func (c *comparison) add(f survey.Finding, t trial, state *client.State) {
	weight := func(f survey.Finding) int {
		switch {
		case f.Doubtful:
			return 0
		case f.Replaces:
			return 2
		}
		return 1
	}
	f.Address = c.address
	i := slices.IndexFunc(c.findings, func(earlier survey.Finding) bool { return isSame(earlier.Finding, f.Finding) })
	if i >= 0 && weight(c.findings[i]) >= weight(f) {
		return
	}
	f = c.withCase(f, t, state)
	if i >= 0 {
		c.findings[i] = f
	} else {
		c.findings = append(c.findings, f)
	}
}

func isSame(a, b diffcheck.Finding) bool {
	if a.Check == diffcheck.CheckCrash && b.Check == a.Check {
		return client.Site(a.Detail) == client.Site(b.Detail)
	}
	sameWords := a.Check != diffcheck.CheckUpgradeRefused || generate.FirstWords(a.Message) == generate.FirstWords(b.Message)
	return a.Check == b.Check && tfmsg.WithoutIndexes(a.Path) == tfmsg.WithoutIndexes(b.Path) && sameWords
}

// withCase redacts a finding, and writes out the way to it. A state is real if the trial has no draft.
func (c *comparison) withCase(f survey.Finding, t trial, state *client.State) survey.Finding {
	secrets := c.secrets.Clone()
	isInvented := !t.isAuthors && len(c.opts.Examples) == 0 && c.opts.Configs == nil
	if d, err := c.decode(t.text, c.old.Schemas); err == nil && !isInvented {
		schema, _ := c.old.Schemas.Resources[c.name]() // it has been read
		secrets.Note(schema, d.Leaf)
	}
	f.Finding = secrets.Finding(f.Finding)
	masks := secrets.Masks()
	redactHCL := masks.HCL
	if isInvented {
		redactHCL = masks.InventedHCL
	}
	provider, shownProvider := c.old.Block.Preamble(masks, c.old.Schemas)
	f.Case, f.Shown = inBothReleases(provider+t.text), inBothReleases(shownProvider+redactHCL(t.text, c.old.Schemas))
	if state == nil {
		return f
	}
	shownState := masks.State(*state, c.before.Schema)
	if t.draft != nil {
		f.Case.Invented, f.Shown.Invented = state, &shownState
		return f
	}
	f.Case.Steps, f.Shown.Steps = f.Case.Steps[1:], f.Shown.Steps[1:]
	f.Case.Steps[0].State, f.Shown.Steps[0].State = state, &shownState
	return f
}

func (c *comparison) reportBreaks() {
	var found []survey.Finding
	for _, b := range c.breaks {
		text := c.using(b, cmp.Or(c.base, c.generator.Minimal(c.root, 0)), c.generator)
		found = append(found, c.withCase(c.finding(b), trial{text: text}, nil))
	}
	c.findings = append(c.findings, found...)
}

// isBroken reports a path at which the schemas alone say what is wrong.
func (c *comparison) isBroken(path string) bool {
	return slices.ContainsFunc(c.breaks, func(b schemaBreak) bool {
		return b.path != "" && strings.HasPrefix(tfmsg.WithoutIndexes(path)+".", b.path+".") && b.rupture != sensitive && b.rupture != notSensitive
	})
}

func (c *comparison) result(failure error) survey.Result {
	result := survey.Result{Resource: c.name, Findings: c.findings, Covered: failure == nil, Creates: c.compared, Updates: c.upgraded}
	if failure != nil {
		result.Gap = survey.GapOf(failure)
		result.Gap.Failed = true
	} else if c.before != nil {
		result.Gap = c.partialGap()
	}
	result.Gap.Why = c.secrets.Text(result.Gap.Why)
	if c.nextRoot == nil {
		return result
	}
	for _, slot := range c.slots() {
		result.Attributes++
		if c.tried[slot] {
			result.Tried++
		}
	}
	return result
}

func (c *comparison) slots() []*draft.Shape {
	return slices.DeleteFunc(c.root.Slots(), (*draft.Shape).InTimeouts)
}

func (c *comparison) partialGap() (gap survey.Gap) {
	gaps := c.gaps
	if c.isSpent() {
		gaps = append(gaps, errBudget)
	}
	if need := cmp.Or(c.before.Meta.Need(), c.after.Meta.Need()); need != nil {
		gaps = append(gaps, need)
	}
	if !c.upgraded {
		gaps = append(gaps, option.Needs(option.States, "", errors.New("no state was usable")))
	}
	var whys []string
	for _, missing := range gaps {
		whys = append(whys, survey.GapOf(missing).Why)
		gap.Needs = cmp.Or(gap.Needs, survey.GapOf(missing).Needs)
	}
	if len(whys) > 0 {
		gap.Why = "covered in part: " + strings.Join(slices.Compact(whys), "; ")
	}
	return gap
}
