package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/option"
)

// realStates upgrades those of Options.States, each with its own block of Options.Configs.
func (c *comparison) realStates() {
	states := c.opts.States[c.name]
	for _, state := range states {
		c.secrets.NoteState(c.before.Schema, state)
	}
	for _, block := range c.configs.ByType[c.name] {
		survey.NoteMarked(c.secrets, block.Body)
	}
	var unpaired []string
	for _, i := range survey.ByNovelty(states) {
		if c.isOver() {
			break
		}
		if !c.realState(states[i]) {
			unpaired = append(unpaired, survey.StateName(states[i], i))
		}
	}
	if len(unpaired) > 0 {
		why := fmt.Errorf("for %d of its states, such as %s, there is no block from which the old release plans nothing", len(unpaired), unpaired[0])
		c.gaps = append(c.gaps, option.Needs(option.Configs, "", why))
	}
}

// realState reports whether the state has its own configuration.
func (c *comparison) realState(state client.State) bool {
	prior, err := c.before.Upgrade(state)
	if err != nil {
		return false
	}
	c.secrets.Note(c.before.Schema, prior.Value)
	name := nameIn(state.Address, c.name)
	for _, block := range c.configs.ByType[c.name] {
		if name != "" && block.Labels[1] != name {
			continue
		}
		if c.tryReal(state, prior, paired(c.root, block.Body, prior.Value), true) {
			return true
		}
	}
	guessed := draft.FromState(c.root, prior.Value)
	if !c.tryReal(state, prior, guessed, false) {
		// The upgrader needs no configuration.
		found, _ := c.upgrade(state, nil)
		for _, f := range found {
			c.add(f, trial{text: guessed.HCL(c.blockType, c.labels...), isAuthors: true}, &state)
		}
	}
	return false
}

// nameIn returns "b" for module.a.acme_thing.b[0].
func nameIn(address, resourceType string) string {
	_, rest, _ := strings.Cut("."+address, "."+resourceType+".")
	name, _, _ := strings.Cut(rest, "[")
	return name
}

// tryReal reports whether the old release plans nothing for the pair.
func (c *comparison) tryReal(state client.State, prior *ask.Prior, d *draft.Draft, isOwn bool) bool {
	t := trial{text: d.HCL(c.blockType, c.labels...), isAuthors: true}
	old, err := c.decode(t.text, c.old.Schemas)
	if err != nil || !c.before.Valid(old) || !c.isSettled(prior, old) {
		return false
	}
	next, err := c.decode(t.text, c.next.Schemas)
	if err == nil {
		err = c.after.Validate(c.after.Servers.Applying, next.AtApply())
	}
	if err != nil {
		next = nil
	}
	if isOwn {
		c.refused(t, err)
	}
	found, ok := c.upgrade(state, next)
	c.upgraded = c.upgraded || ok
	for _, f := range found {
		f.Doubtful = !isOwn && !isFailure(found)
		c.add(f, t, &state)
	}
	return true
}

// paired returns a block as it is written, with the state's value for each reference.
func paired(shape *draft.Shape, body *hclsyntax.Body, state cty.Value) *draft.Draft {
	d := &draft.Draft{Shape: shape, Parts: map[string]*draft.Draft{}}
	stored := func(name string) cty.Value {
		v, _ := ctyutil.At(state, cty.GetAttrPath(name))
		return v
	}
	for name, a := range body.Attributes {
		if m := shape.Member(name); m != nil {
			value := filledIn(config.Literal(a.Expr), stored(name))
			d.Parts[name] = &draft.Draft{Shape: m, Expr: string(hclwrite.TokensForValue(value).Bytes())}
		}
	}
	for _, block := range body.Blocks {
		nested := config.NestedOf(block)
		m := shape.Member(nested.Name)
		if m == nil {
			continue
		}
		if nested.ForEach != nil || !m.Block || (m.Kind != draft.List && m.Kind != draft.Object && !isLiteral(nested.Content)) {
			// There is no telling which element of the state is this block's.
			d = d.With(draft.Place{m.Name}, draft.FromState(m, cty.UnknownAsNull(stored(m.Name))))
			continue
		}
		d.Parts[m.Name] = withBlock(d.Parts[m.Name], m, block, stored(m.Name))
	}
	return d
}

func withBlock(blocks *draft.Draft, shape *draft.Shape, block *hclsyntax.Block, state cty.Value) *draft.Draft {
	if shape.Kind == draft.Object {
		return paired(shape, block.Body, state)
	}
	blocks = cmp.Or(blocks, &draft.Draft{Shape: shape})
	element, _ := ctyutil.At(state, cty.IndexIntPath(len(blocks.Parts)))
	key := cmp.Or(append(block.Labels, draft.ElementKey(len(blocks.Parts)))...)
	return blocks.With(draft.Place{key}, paired(shape.Elem, block.Body, element))
}

func isLiteral(body *hclsyntax.Body) bool {
	for _, a := range body.Attributes {
		if !config.Literal(a.Expr).IsWhollyKnown() {
			return false
		}
	}
	return !slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool { return !isLiteral(b.Body) })
}

// filledIn replaces each unknown by what the state has in its place. Failing that, it is the state's whole value.
func filledIn(written, stored cty.Value) cty.Value {
	filled, err := cty.Transform(written, func(path cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsKnown() {
			return v, nil
		}
		known, isThere := ctyutil.At(stored, path)
		if !isThere || !known.IsWhollyKnown() || written.Type().IsCollectionType() {
			return v, errors.New("it cannot be placed")
		}
		return known, nil
	})
	if err != nil {
		return cty.UnknownAsNull(stored)
	}
	return filled
}
