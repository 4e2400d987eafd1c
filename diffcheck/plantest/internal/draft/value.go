package draft

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/convert"
)

// A Config is a draft as one of the two plans sees it.
type Config struct {
	draft  *Draft
	atPlan bool
}

// AtPlan is the configuration of the first plan.
func (d *Draft) AtPlan() Config { return Config{draft: d, atPlan: true} }

// AtApply is the configuration of the plan made during apply, where nothing is unknown.
func (d *Draft) AtApply() Config { return Config{draft: d} }

// Known reports whether the configuration holds no unknown.
func (c Config) Known() bool { return !c.atPlan || len(c.draft.Unknowns()) == 0 }

// HasTwins reports whether a set has two elements that turn out equal.
func (d *Draft) HasTwins() bool {
	seen := map[string]bool{}
	for _, part := range d.Parts {
		key := part.AtApply().Key()
		if (d.Shape.Kind == Set && seen[key]) || part.HasTwins() {
			return true
		}
		seen[key] = true
	}
	return false
}

// SetDepth counts the sets that lie within one another.
func (c Config) SetDepth() (depth int) {
	for key := range c.draft.Parts {
		depth = max(depth, c.part(key).SetDepth())
	}
	if c.draft.Shape.Kind == Set {
		depth++
	}
	return depth
}

func (c Config) part(key string) Config { return Config{draft: c.draft.Parts[key], atPlan: c.atPlan} }

// Key is the same for configurations of one shape that the provider cannot tell apart.
// It costs far less than Value, and is empty for a nil draft.
func (c Config) Key() string {
	if c.draft == nil {
		return ""
	}
	kept := &c.draft.atApplyKey
	if c.atPlan {
		kept = &c.draft.atPlanKey
	}
	if *kept == "" {
		*kept = c.newKey()
	}
	return *kept
}

func (c Config) newKey() string {
	d := c.draft
	switch {
	case c.atPlan && d.Unknown && d.Shape.dynamic:
		return c.Value().GoString() // its type shows through
	case c.atPlan && d.Unknown:
		return "?"
	case d.Null:
		return "-"
	case d.Shape.Kind == Leaf:
		return d.Leaf.GoString()
	}
	key := []byte{'{'}
	for _, name := range d.Keys() {
		// A member that is null is one that is not written.
		if part := c.part(name).Key(); part != "-" || d.Shape.Kind != Object {
			key = append(strconv.AppendQuote(key, name), part...)
		}
	}
	return string(append(key, '}'))
}

// Value returns what the provider gets.
func (c Config) Value() cty.Value {
	d, s := c.draft, c.draft.Shape
	switch {
	case c.atPlan && d.Unknown:
		return d.unknownValue()
	case d.Null:
		return s.absent()
	case s.Kind == Leaf:
		return d.Leaf
	}
	parts := make(map[string]cty.Value, max(len(d.Parts), len(s.Members)))
	for _, m := range s.Members {
		if d.Parts[m.Name] == nil {
			parts[m.Name] = m.absent()
		}
	}
	var elements []cty.Value
	for _, key := range d.Keys() {
		parts[key] = c.part(key).Value()
		elements = append(elements, parts[key])
	}
	ty := s.Type
	if s.loose {
		ty = cty.DynamicPseudoType // it is held as a tuple or an object
	}
	if s.Kind == Object || s.Kind == Map {
		return convert.Keyed(ty, parts)
	}
	return convert.Sequence(ty, elements)
}

func (d *Draft) unknownValue() cty.Value {
	switch s := d.Shape; {
	case s.loose:
		return cty.DynamicVal
	case s.dynamic && !d.Null:
		return cty.UnknownVal(d.Leaf.Type())
	}
	return cty.UnknownVal(d.Shape.emptyType())
}

func (s *Shape) absent() cty.Value {
	if s.Block && (s.Elem != nil || s.group) {
		return (&Draft{Shape: s}).AtApply().Value()
	}
	return cty.NullVal(s.emptyType())
}

// emptyType is that of a null or an unknown. To the framework, a dynamic attribute that
// holds a null string is set, so it keeps the schema's own type where it can.
func (s *Shape) emptyType() cty.Type {
	if s.inCollection() {
		return s.Type
	}
	return s.declared
}
