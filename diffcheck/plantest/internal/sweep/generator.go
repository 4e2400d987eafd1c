package sweep

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/guess"
)

// The generator writes configurations, and learns from the provider's refusals.
type generator struct {
	asker *asker
	root  *draft.Shape

	// examples come before any guess, and seen after the first refusal. Both are the author's.
	examples func(leaf *draft.Shape) []string
	seen     map[*draft.Shape][]string

	defaults   cty.Value // the plan for the base
	candidates map[*draft.Shape]*candidates
}

// candidates are the values for one leaf, less those that validation has refused.
type candidates struct {
	texts   []string
	refused map[string]bool
}

func newGenerator(a *asker, root *draft.Shape) *generator {
	return &generator{
		asker:      a,
		root:       root,
		examples:   func(*draft.Shape) []string { return nil },
		seen:       map[*draft.Shape][]string{},
		defaults:   cty.DynamicVal,
		candidates: map[*draft.Shape]*candidates{},
	}
}

// learn keeps a real configuration's values, which may satisfy a validator that no guess does.
func (g *generator) learn(real *draft.Draft) {
	for _, part := range real.All() {
		if part.Shape.Kind == draft.Leaf && !part.Unknown {
			g.seen[part.Shape] = append(g.seen[part.Shape], ctyutil.Text(part.Leaf))
		}
	}
}

func (g *generator) candidatesFor(leaf *draft.Shape) *candidates {
	if c := g.candidates[leaf]; c != nil {
		return c
	}
	var guesses []string
	switch leaf.Type {
	case cty.Bool:
		guesses = []string{"true", "false"}
	case cty.Number:
		guesses = guess.Numbers()
	default:
		guesses = guess.Strings(leaf.Named().Name)
	}
	c := &candidates{refused: map[string]bool{}}
	c.prefer(leaf.Type, slices.Concat(g.examples(leaf), guesses))
	g.candidates[leaf] = c
	return c
}

// prefer moves texts to the front, and drops those that are not of type ty.
func (c *candidates) prefer(ty cty.Type, texts []string) {
	var all []string
	for _, text := range texts {
		if v, err := convert.Convert(cty.StringVal(text), ty); err == nil {
			all = append(all, ctyutil.Text(v))
		}
	}
	all = append(all, c.texts...)
	seen := make(map[string]bool, len(all))
	c.texts = nil
	for _, text := range all {
		if !seen[text] && !c.refused[text] {
			seen[text] = true
			c.texts = append(c.texts, text)
		}
	}
}

// maxLessons is how many refusals of one leaf are read for hints. A message that quotes
// the refused value would otherwise never run out of them.
const maxLessons = 12

// refuse drops a value, and learns from the message.
func (g *generator) refuse(leaf *draft.Draft, message string) {
	shape := leaf.Shape
	c, text := g.candidatesFor(shape), ctyutil.Text(leaf.Leaf)
	c.refused[text] = true
	var hints []string
	if len(c.refused) <= maxLessons {
		hints = hintsIn(strings.ReplaceAll(message, `"`+text+`"`, ""), shape)
	}
	c.prefer(shape.Type, slices.Concat(g.examples(shape), g.seen[shape], hints, g.defaultOf(shape)))
}

func hintsIn(message string, leaf *draft.Shape) []string {
	if leaf.Type != cty.String {
		return guess.NumbersIn(message)
	}
	named := leaf.Named()
	hints := slices.Concat(guess.StringsIn(message), guess.Quoted(named.Description))
	// Messages quote the attribute's own name too.
	return slices.DeleteFunc(hints, func(hint string) bool { return strings.HasSuffix(hint, named.Name) })
}

// defaultOf is what the provider plans for a top-level attribute that is left out,
// which its validation is sure to accept.
func (g *generator) defaultOf(leaf *draft.Shape) []string {
	if leaf.Parent != g.root || !ctyutil.Present(g.defaults) || !ctyutil.Present(g.defaults.GetAttr(leaf.Name)) {
		return nil
	}
	return []string{ctyutil.Text(g.defaults.GetAttr(leaf.Name))}
}

// minimal returns the smallest draft of a shape that holds something. Each
// variant has other values, as far as there are any.
func (g *generator) minimal(shape *draft.Shape, variant int) *draft.Draft {
	d := &draft.Draft{Shape: shape, Parts: map[string]*draft.Draft{}}
	switch shape.Kind {
	case draft.Leaf:
		d.Leaf = cty.NullVal(shape.Type)
		if texts := g.candidatesFor(shape).texts; len(texts) > 0 {
			d.Leaf, _ = convert.Convert(cty.StringVal(texts[variant%len(texts)]), shape.Type) // prefer has tried it
		}
	case draft.Object:
		for _, m := range shape.Members {
			if m.Required {
				d.Parts[m.Name] = g.minimal(m, variant)
			}
		}
		// An empty block is a probe of its own.
		if m := firstLeaf(shape, nil); m != nil && len(d.Parts) == 0 && shape != g.root {
			d.Parts[m.Name] = g.minimal(m, variant)
		}
	default:
		for i := range max(shape.Min, 1) {
			d.Parts[draft.ElementKey(i)] = g.minimal(shape.Elem, variant+i)
		}
	}
	return d
}

// firstLeaf returns a member that can be set, other than except, or nil.
func firstLeaf(object, except *draft.Shape) *draft.Shape {
	for _, m := range object.Members {
		if m != except && m.Settable && m.Kind == draft.Leaf {
			return m
		}
	}
	return nil
}

// including returns d with slot set, and whatever has to hold it.
func (g *generator) including(d *draft.Draft, slot *draft.Shape) *draft.Draft {
	if slot.Parent == nil || d.At(slot.Place()) != nil {
		return d
	}
	d = g.including(d, slot.Parent)
	if d.At(slot.Place()) != nil {
		return d
	}
	return d.With(slot.Place(), g.minimal(slot, 0))
}

// varied returns d with the next candidate in each leaf.
func (g *generator) varied(d *draft.Draft) *draft.Draft {
	if d.Shape.Kind == draft.Leaf {
		current := slices.Index(g.candidatesFor(d.Shape).texts, ctyutil.Text(d.Leaf))
		return g.minimal(d.Shape, current+1)
	}
	for _, key := range d.Keys() {
		d = d.With(draft.Place{key}, g.varied(d.Parts[key]))
	}
	return d
}
