package draft

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// A Draft is immutable. A member that it lacks is null, or an absent block.
type Draft struct {
	Shape *Shape
	Leaf  cty.Value
	Parts map[string]*Draft // by member name or element key
	// Hidden makes it unknown in the first plan.
	Hidden bool
	// Null makes it turn out null, or as no blocks. Its parts remain, since a
	// dynamic block needs content even then.
	Null bool
}

// A Place is the keys that lead to a part.
type Place []string

// To returns p with one more key.
func (p Place) To(key string) Place { return append(slices.Clip(p), key) }

// ElementKey names the i-th element of a collection. In a map it is the real key.
func ElementKey(i int) string { return "key" + strconv.Itoa(i+1) }

// Keys lists the keys of the parts, elements in their order.
func (d *Draft) Keys() []string {
	keys := slices.Sorted(maps.Keys(d.Parts))
	if d.Shape.Kind != Object {
		slices.SortStableFunc(keys, func(a, b string) int { return len(a) - len(b) })
	}
	return keys
}

// At returns the part at p, or nil.
func (d *Draft) At(p Place) *Draft {
	for _, key := range p {
		if d != nil {
			d = d.Parts[key]
		}
	}
	return d
}

// With returns d with part at p, or without what is there if part is nil. If d
// has nothing to hold p, it is returned as it is.
func (d *Draft) With(p Place, part *Draft) *Draft {
	if len(p) == 0 {
		return part
	}
	if d == nil || len(p) > 1 && d.Parts[p[0]] == nil {
		return d
	}
	out := *d
	out.Parts = make(map[string]*Draft, len(d.Parts)+1)
	maps.Copy(out.Parts, d.Parts)
	if out.Parts[p[0]] = d.Parts[p[0]].With(p[1:], part); out.Parts[p[0]] == nil {
		delete(out.Parts, p[0])
	}
	return &out
}

// Edit returns d with a changed copy of the part at p, if there is one.
func (d *Draft) Edit(p Place, edit func(*Draft)) *Draft {
	part := d.At(p)
	if part == nil {
		return d
	}
	changed := *part
	edit(&changed)
	return d.With(p, &changed)
}

// Hide returns d with the part at p hidden.
func (d *Draft) Hide(p Place) *Draft {
	return d.Edit(p, func(part *Draft) { part.Hidden = part.Shape.CanHide() })
}

// CanHide reports whether HCL can make a value of this shape unknown as a whole.
func (s *Shape) CanHide() bool { return !s.Block || s.Kind == List || s.Kind == Set }

// All yields every part below d, parents first.
func (d *Draft) All() iter.Seq2[Place, *Draft] {
	return func(yield func(Place, *Draft) bool) { d.walk(nil, yield) }
}

func (d *Draft) walk(at Place, yield func(Place, *Draft) bool) bool {
	if d == nil {
		return true
	}
	for _, key := range d.Keys() {
		if p := at.To(key); !yield(p, d.Parts[key]) || !d.Parts[key].walk(p, yield) {
			return false
		}
	}
	return true
}

// Fingerprint is the same for drafts of one shape that hold and hide the same. It
// is empty for nil.
func (d *Draft) Fingerprint() string {
	if d == nil {
		return ""
	}
	var b strings.Builder
	b.WriteByte('.')
	for at, part := range d.All() {
		fmt.Fprintf(&b, "%d %q %t %t ", len(at), at[len(at)-1], part.Hidden, part.Null)
		if part.Shape.Kind == Leaf {
			b.WriteString(part.Leaf.GoString())
		}
	}
	return b.String()
}

// Sound reports whether Terraform would accept d before asking the provider.
func (d *Draft) Sound() bool {
	s := d.Shape
	for _, m := range s.Members {
		if part := d.Parts[m.Name]; m.Required && (part == nil || part.Null) {
			return false
		}
	}
	n := len(d.Parts)
	if s.Block && s.Elem != nil && (n == 0 || n < s.Min || s.Max > 0 && n > s.Max) {
		return false
	}
	for _, part := range d.Parts {
		if !part.Sound() {
			return false
		}
	}
	return true
}

// Value returns the configuration of the first plan if hide is set, and
// otherwise that of the plan made during apply.
func (d *Draft) Value(hide bool) cty.Value {
	s := d.Shape
	switch {
	case hide && d.Hidden && (s.loose || d.Null && s.untypedNull()):
		return cty.DynamicVal
	case hide && d.Hidden:
		return cty.UnknownVal(s.Type)
	case d.Null:
		return s.absent()
	case s.Kind == Leaf:
		return d.Leaf
	}
	parts := make(map[string]cty.Value, len(d.Parts))
	for _, m := range s.Members {
		if d.Parts[m.Name] == nil {
			parts[m.Name] = m.absent()
		}
	}
	var elements []cty.Value
	for _, key := range d.Keys() {
		parts[key] = d.Parts[key].Value(hide)
		elements = append(elements, parts[key])
	}
	return s.build(parts, elements)
}

func (s *Shape) absent() cty.Value {
	if s.Block && (s.Elem != nil || s.group) {
		return (&Draft{Shape: s}).Value(false)
	}
	if s.untypedNull() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return cty.NullVal(s.Type)
}

// untypedNull matters to the framework, for which a dynamic attribute that holds a
// null string is set.
func (s *Shape) untypedNull() bool { return s.dynamic && !s.inCollection() }

func (s *Shape) build(parts map[string]cty.Value, elements []cty.Value) cty.Value {
	empty := len(elements) == 0
	switch {
	case s.Kind == Object, s.Kind == Map && s.loose:
		return cty.ObjectVal(parts)
	case s.loose:
		return cty.TupleVal(elements)
	case s.Kind == Map && empty:
		return cty.MapValEmpty(s.Elem.Type)
	case s.Kind == Map:
		return cty.MapVal(parts)
	case s.Kind == Set && empty:
		return cty.SetValEmpty(s.Elem.Type)
	case s.Kind == Set:
		return cty.SetVal(elements)
	case empty:
		return cty.ListValEmpty(s.Elem.Type)
	}
	return cty.ListVal(elements)
}

// FromState returns the configuration that could have led to a state. It is nil
// for what that would leave out: null, zero and computed values.
func FromState(s *Shape, v cty.Value) *Draft {
	if v.IsNull() || !v.IsKnown() || !s.Settable || s.Computed && !s.Required {
		return nil
	}
	d := &Draft{Shape: s, Parts: map[string]*Draft{}}
	optional := !s.Required && s.Name != ""
	if s.Kind == Leaf {
		d.Leaf = v
		if !v.Type().Equals(s.Type) || optional && slices.ContainsFunc([]cty.Value{cty.StringVal(""), cty.Zero, cty.False}, v.RawEquals) {
			return nil
		}
		return d
	}
	i := 0
	for k, e := range v.Elements() {
		key, shape := ElementKey(i), s.Elem
		if i++; s.Kind == Object || s.Kind == Map {
			key = k.AsString()
		}
		if s.Kind == Object {
			shape = s.Member(key)
		}
		if part := FromState(shape, e); part != nil {
			d.Parts[key] = part
		}
	}
	if len(d.Parts) == 0 && optional && s.Elem != nil {
		return nil
	}
	return d
}
