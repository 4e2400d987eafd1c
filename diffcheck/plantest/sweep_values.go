package plantest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/internal/draft"
	"github.com/tfsteady/tfsteady/internal/guess"
)

// candidates are the values for one leaf, less those that validation refused.
type candidates struct {
	texts   []string
	refused map[string]bool
}

func (s *sweeper) candidates(leaf *draft.Shape) *candidates {
	if c := s.values[leaf]; c != nil {
		return c
	}
	named := leaf.Named()
	texts := slices.Concat(s.opts.Examples[s.schema.name+"."+leaf.Path()], s.opts.Examples[named.Name])
	switch leaf.Type {
	case cty.Bool:
		texts = append(texts, "true", "false")
	case cty.Number:
		texts = append(texts, guess.Numbers()...)
	default:
		texts = append(texts, guess.Strings(named.Name)...)
	}
	s.values[leaf] = &candidates{refused: map[string]bool{}}
	s.values[leaf].prefer(leaf.Type, texts)
	return s.values[leaf]
}

// prefer moves texts to the front, and drops those that are not of type ty.
func (c *candidates) prefer(ty cty.Type, texts []string) {
	seen := map[string]bool{}
	all := slices.Concat(texts, c.texts)
	c.texts = nil
	for _, text := range all {
		if v, err := convert.Convert(cty.StringVal(text), ty); err == nil {
			if text = textOf(v); !seen[text] && !c.refused[text] {
				seen[text], c.texts = true, append(c.texts, text)
			}
		}
	}
}

func textOf(v cty.Value) string {
	if text, err := convert.Convert(v, cty.String); err == nil && present(text) {
		return text.AsString()
	}
	return ""
}

// refuse drops a value, and learns from the message. With no message left to
// learn from, the dictionary is all that remains.
func (s *sweeper) refuse(leaf *draft.Draft, message string) {
	c, text := s.candidates(leaf.Shape), textOf(leaf.Leaf)
	c.refused[text] = true
	var hints []string
	if len(c.refused) <= 12 {
		message = strings.ReplaceAll(message, `"`+text+`"`, "")
		if hints = guess.NumbersIn(message); leaf.Shape.Type == cty.String {
			hints = slices.Concat(guess.StringsIn(message), guess.Quoted(leaf.Shape.Named().Description))
			hints = slices.DeleteFunc(hints, func(h string) bool { return strings.HasSuffix(h, leaf.Shape.Named().Name) })
		}
	}
	examples := slices.Concat(s.opts.Examples[s.schema.name+"."+leaf.Shape.Path()], s.opts.Examples[leaf.Shape.Named().Name])
	c.prefer(leaf.Shape.Type, slices.Concat(examples, s.fromStates[leaf.Shape], hints, s.defaultOf(leaf.Shape)))
}

// defaultOf is what the provider plans for a top-level attribute that is left out,
// which its validation is sure to accept.
func (s *sweeper) defaultOf(leaf *draft.Shape) []string {
	if leaf.Parent != s.root || !present(s.defaults) || !present(s.defaults.GetAttr(leaf.Name)) {
		return nil
	}
	return []string{textOf(s.defaults.GetAttr(leaf.Name))}
}

// minimal returns the smallest draft of a shape that holds something. Each
// variant has other values, as far as there are any.
func (s *sweeper) minimal(shape *draft.Shape, variant int) *draft.Draft {
	d := &draft.Draft{Shape: shape, Parts: map[string]*draft.Draft{}}
	switch shape.Kind {
	case draft.Leaf:
		d.Leaf = cty.NullVal(shape.Type)
		if texts := s.candidates(shape).texts; len(texts) > 0 {
			d.Leaf, _ = convert.Convert(cty.StringVal(texts[variant%len(texts)]), shape.Type) // prefer has tried it
		}
	case draft.Object:
		for _, m := range shape.Members {
			if m.Required {
				d.Parts[m.Name] = s.minimal(m, variant)
			}
		}
		// An empty block is a probe of its own.
		if i := slices.IndexFunc(shape.Members, func(m *draft.Shape) bool { return m.Settable && m.Kind == draft.Leaf }); i >= 0 && len(d.Parts) == 0 && shape.Parent != nil {
			d.Parts[shape.Members[i].Name] = s.minimal(shape.Members[i], variant)
		}
	default:
		for i := range max(shape.Min, 1) {
			d.Parts[draft.ElementKey(i)] = s.minimal(shape.Elem, variant+i)
		}
	}
	return d
}

// including returns d with slot set, and whatever has to hold it.
func (s *sweeper) including(d *draft.Draft, slot *draft.Shape) *draft.Draft {
	if slot.Parent != nil && d.At(slot.Place()) == nil {
		d = s.including(d, slot.Parent)
		if d.At(slot.Place()) == nil {
			d = d.With(slot.Place(), s.minimal(slot, 0))
		}
	}
	return d
}

func checkExample(schemas *schemas, key string, values []string) error {
	resourceType, path, qualified := strings.Cut(key, ".")
	if !qualified {
		return nil
	}
	err := errors.New("the provider has no such resource type")
	if schemaOf := schemas.resources[resourceType]; schemaOf != nil {
		var s *schema
		if s, err = schemaOf(); err == nil {
			root, _ := draft.Root(s.block)
			err = checkExampleAt(root, path, values)
		}
	}
	if err != nil {
		return fmt.Errorf("SweepOptions.Examples[%q]: %w", key, err)
	}
	return nil
}

func checkExampleAt(shape *draft.Shape, path string, values []string) error {
	for name := range strings.SplitSeq(path, ".") {
		if shape = shape.Member(name); shape == nil {
			return fmt.Errorf("there is no attribute %q", name)
		}
		for shape.Elem != nil {
			shape = shape.Elem
		}
	}
	for _, text := range values {
		if _, err := convert.Convert(cty.StringVal(text), shape.Type); err != nil {
			return fmt.Errorf("%q is no %s", text, shape.Type.FriendlyName())
		}
	}
	return nil
}
