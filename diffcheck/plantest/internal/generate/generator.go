// Package generate writes valid configurations from a schema, and learns from the provider's refusals.
//
//	g := generate.New(root, accepts)
//	base, err := g.Repair(g.Minimal(root, 0), nil) // the least that the provider accepts
//	setting, err := g.Setting(base, slot)          // that with one more attribute, and another value for it
package generate

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/guess"
)

// A Generator is for one resource type, and one goroutine.
type Generator struct {
	Root *draft.Shape
	// Examples come before any guess, and Hints after the first refusal. Both are the author's.
	Examples, Hints func(leaf *draft.Shape) []string
	// Defaults is the plan for the base, once there is one.
	Defaults cty.Value

	accepts    func(*draft.Draft) error
	seen       map[*draft.Shape][]string
	candidates map[*draft.Shape]*candidates
	// structures counts, for a dynamic attribute, the kinds of value that were refused.
	structures map[*draft.Shape]int
}

// candidates are the values for one leaf, less those that validation has refused.
type candidates struct {
	texts   []string
	refused map[string]bool
}

// New returns a generator. accepts returns a *client.Refusal for a configuration that is not valid.
func New(root *draft.Shape, accepts func(*draft.Draft) error) *Generator {
	none := func(*draft.Shape) []string { return nil }
	return &Generator{
		Root:       root,
		Examples:   none,
		Hints:      none,
		Defaults:   cty.DynamicVal,
		accepts:    accepts,
		seen:       map[*draft.Shape][]string{},
		candidates: map[*draft.Shape]*candidates{},
		structures: map[*draft.Shape]int{},
	}
}

// Learn keeps a real configuration's values, which may satisfy a validator that no guess does.
func (g *Generator) Learn(real *draft.Draft) {
	for _, part := range real.All() {
		if part.Shape.Kind == draft.Leaf && !part.Unknown {
			g.seen[part.Shape] = append(g.seen[part.Shape], ctyutil.Text(part.Leaf))
		}
	}
}

func (g *Generator) candidatesFor(leaf *draft.Shape) *candidates {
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
	c.prefer(leaf.Type, slices.Concat(g.Examples(leaf), guesses))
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
func (g *Generator) refuse(leaf *draft.Draft, message string) {
	shape := leaf.Shape
	c, text := g.candidatesFor(shape), ctyutil.Text(leaf.Leaf)
	c.refused[text] = true
	var hints []string
	if len(c.refused) <= maxLessons {
		hints = HintsIn(strings.ReplaceAll(message, `"`+text+`"`, ""), shape)
	}
	c.prefer(shape.Type, slices.Concat(g.Examples(shape), g.seen[shape], g.Hints(shape), hints, g.defaultOf(shape)))
}

// HintsIn returns the values for a leaf that a refusal, or the leaf's description, suggests.
func HintsIn(message string, leaf *draft.Shape) []string {
	if leaf.Type != cty.String {
		return guess.NumbersIn(message)
	}
	named := leaf.Named()
	hints := slices.Concat(guess.OwnLines(message), guess.StringsIn(message), guess.Quoted(named.Description))
	// Messages quote the attribute's own name too.
	return slices.DeleteFunc(hints, func(hint string) bool { return strings.HasSuffix(hint, named.Name) })
}

// defaultOf is what the provider plans for a top-level attribute that is left out,
// which its validation is sure to accept.
func (g *Generator) defaultOf(leaf *draft.Shape) []string {
	if leaf.Parent != g.Root || !ctyutil.Present(g.Defaults) || !ctyutil.Present(g.Defaults.GetAttr(leaf.Name)) {
		return nil
	}
	return []string{ctyutil.Text(g.Defaults.GetAttr(leaf.Name))}
}

// Minimal returns the smallest draft of a shape that holds something. Each
// variant has other values, as far as there are any.
func (g *Generator) Minimal(shape *draft.Shape, variant int) *draft.Draft {
	d := &draft.Draft{Shape: shape, Parts: map[string]*draft.Draft{}}
	switch shape.Kind {
	case draft.Leaf:
		d.Leaf = cty.NullVal(shape.Type)
		if tried := g.structures[shape]; tried > 0 {
			d.Leaf = structure(tried-1, variant)
		} else if texts := g.candidatesFor(shape).texts; len(texts) > 0 {
			d.Leaf, _ = convert.Convert(cty.StringVal(texts[variant%len(texts)]), shape.Type) // prefer has tried it
		}
	case draft.Object:
		for _, m := range shape.Members {
			if m.Required {
				d.Parts[m.Name] = g.Minimal(m, variant)
			}
		}
		// An empty block is a probe of its own.
		if m := FirstLeaf(shape, nil); m != nil && len(d.Parts) == 0 && shape != g.Root {
			d.Parts[m.Name] = g.Minimal(m, variant)
		}
	default:
		for i := range max(shape.Min, 1) {
			d.Parts[draft.ElementKey(i)] = g.Minimal(shape.Elem, variant+i)
		}
	}
	return d
}

// FirstLeaf returns a member that can be set, other than except, or nil.
func FirstLeaf(object, except *draft.Shape) *draft.Shape {
	for _, m := range object.Members {
		if m != except && m.Settable && m.Kind == draft.Leaf {
			return m
		}
	}
	return nil
}

// Including returns d with slot set, and whatever has to hold it.
func (g *Generator) Including(d *draft.Draft, slot *draft.Shape) *draft.Draft {
	if slot.Parent == nil || d.At(slot.Place()) != nil {
		return d
	}
	d = g.Including(d, slot.Parent)
	if d.At(slot.Place()) != nil {
		return d
	}
	return d.With(slot.Place(), g.Minimal(slot, 0))
}

// Varied returns d with the next candidate in each leaf.
func (g *Generator) Varied(d *draft.Draft) *draft.Draft {
	if d.Shape.TakesAnyType() && !d.Leaf.Type().IsPrimitiveType() {
		return g.variedStructure(d)
	}
	if d.Shape.Kind == draft.Leaf {
		current := slices.Index(g.candidatesFor(d.Shape).texts, ctyutil.Text(d.Leaf))
		return g.Minimal(d.Shape, current+1)
	}
	for _, key := range d.Keys() {
		d = d.With(draft.Place{key}, g.Varied(d.Parts[key]))
	}
	return d
}
