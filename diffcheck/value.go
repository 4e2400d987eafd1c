package diffcheck

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// value is a cty value taken apart once. cty sorts a set each time it is read,
// which costs more than all the checks.
type value struct {
	cty.Value                // unmarked itself; its members may be marked
	members   []*value       // of a known, non-null collection or object
	keys      []string       // sorted, where members have names
	marks     cty.ValueMarks // its own
	outer     *value

	secret      bool // flagged or marked, itself or through what contains it
	marked      bool // it, what contains it or a member has a mark
	holdsSecret bool
}

// loader checks values against a schema as it takes them apart.
type loader struct {
	at  path
	err error
}

func load(o *object, role string, v cty.Value) (*value, error) {
	var l loader
	if v.Type() == cty.NilType {
		return nil, fmt.Errorf("diffcheck: %s: the zero cty.Value is not a value: use cty.NullVal", role)
	}
	if v.Type() == cty.DynamicPseudoType && v.IsNull() {
		v = cty.NullVal(o.ty)
	}
	var root *value
	if l.conform(v.Type(), o.ty) {
		root = l.value(v, &value{}, &member{nesting: single, inner: o})
	}
	if l.err != nil {
		return nil, fmt.Errorf("diffcheck: %s does not fit the schema: %w", role, l.err)
	}
	return root, nil
}

func (l *loader) fail(below cty.Path, problem string) {
	if l.err != nil {
		return
	}
	at := slices.Clone(l.at[:min(len(l.at), 20)])
	for _, s := range below {
		if attr, ok := s.(cty.GetAttrStep); ok {
			at = append(at, step{name: attr.Name})
		} else {
			at = append(at, step{literal: "[*]"})
		}
	}
	l.err = errors.New(Finding{Path: at.format(true), Message: problem}.String())
}

func (l *loader) conform(got, want cty.Type) bool {
	errs := got.TestConformance(want)
	if len(errs) == 0 {
		return true
	}
	var first cty.PathError
	errors.As(slices.MinFunc(errs, func(a, b error) int {
		return strings.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b))
	}), &first)
	l.fail(first.Path, first.Error())
	return false
}

// value takes v apart. m describes v, or is nil inside a plain attribute.
func (l *loader) value(v cty.Value, outer *value, m *member) *value {
	n := newValue(v, outer, m)
	l.check(n, m)
	if l.err != nil || !n.present() || !n.CanIterateElements() {
		return n
	}
	if m != nil && m.isObject() {
		for _, attr := range m.inner.members {
			n.keys = append(n.keys, attr.name)
			l.add(n, step{name: attr.name}, n.GetAttr(attr.name), attr)
		}
	} else {
		l.addElements(n, m)
	}
	for _, e := range n.members {
		n.marked = n.marked || e.marked
		n.holdsSecret = n.holdsSecret || e.holdsSecret
	}
	return n
}

// newValue has no members yet.
func newValue(v cty.Value, outer *value, m *member) *value {
	n := &value{outer: outer, Value: v}
	if v.IsMarked() {
		n.Value, n.marks = v.Unmark()
	}
	isFlagged := m != nil && (m.sensitive || m.writeOnly)
	n.marked = len(n.marks) > 0 || outer.marked
	n.secret = isFlagged || n.marked || outer.secret
	n.holdsSecret = n.secret
	return n
}

// check refuses what the type of the whole could not.
func (l *loader) check(n *value, m *member) {
	if len(l.at) > 2*maxDepth {
		l.fail(nil, fmt.Sprintf("nested more than %d levels deep", maxDepth))
	}
	// Blocks with a dynamic attribute have no type of their own.
	ty := n.Type()
	if m == nil || m.ty != cty.DynamicPseudoType || ty == cty.DynamicPseudoType {
		return
	}
	lacksOrder := m.nesting == list && !ty.IsListType() && !ty.IsTupleType()
	lacksKeys := m.nesting == keyed && !ty.IsObjectType() && !ty.IsMapType()
	if lacksOrder || lacksKeys {
		l.fail(nil, fmt.Sprintf("a %s of blocks is required, but have %s", m.nesting, ty.FriendlyName()))
	}
}

// addElements takes a collection apart, or an object that no schema describes.
func (l *loader) addElements(n *value, m *member) {
	var element *member
	if m != nil && m.inner != nil {
		element = &member{nesting: single, inner: m.inner}
	}
	add := func(s step, e cty.Value) {
		if element != nil && m.ty == cty.DynamicPseudoType {
			e = l.asBlock(s, e, m.inner.ty)
		}
		l.add(n, s, e, element)
	}
	if !n.Type().IsObjectType() && !n.Type().IsMapType() {
		for i, e := range n.AsValueSlice() {
			add(indexStep(i), e)
		}
		return
	}
	entries := n.AsValueMap()
	n.keys = slices.Sorted(maps.Keys(entries))
	for _, key := range n.keys {
		add(n.stepTo(key), entries[key])
	}
}

// asBlock holds one of several blocks with a dynamic attribute against their type.
func (l *loader) asBlock(s step, e cty.Value, ty cty.Type) cty.Value {
	if e.Type() == cty.DynamicPseudoType {
		e = typed(e, ty)
	}
	l.at = append(l.at, s)
	l.conform(e.Type(), ty)
	l.at = l.at[:len(l.at)-1]
	return e
}

func (l *loader) add(n *value, s step, e cty.Value, m *member) {
	l.at = append(l.at, s)
	n.members = append(n.members, l.value(e, n, m))
	l.at = l.at[:len(l.at)-1]
}

// typed gives an untyped null or unknown a type.
func typed(v cty.Value, ty cty.Type) cty.Value {
	if v.IsNull() {
		return cty.NullVal(ty).WithSameMarks(v)
	}
	return cty.UnknownVal(ty).WithSameMarks(v)
}

// present reports whether v is known and not null.
func (v *value) present() bool { return v.IsKnown() && !v.IsNull() }

// bare is v without any marks.
func (v *value) bare() cty.Value {
	if !v.marked {
		return v.Value
	}
	bare, _ := v.UnmarkDeep()
	return bare
}

// get returns the member with this name, or nil.
func (v *value) get(key string) *value {
	if i, ok := slices.BinarySearch(v.keys, key); ok {
		return v.members[i]
	}
	return nil
}

// index returns the member at i, or nil.
func (v *value) index(i int) *value {
	if i < len(v.members) {
		return v.members[i]
	}
	return nil
}

// attr reads a member of a block. Those of a null or unknown block are so too.
func (v *value) attr(m *member) *value {
	if v.present() {
		return v.get(m.name)
	}
	ty := m.ty
	if v.Type().IsObjectType() {
		ty = v.Type().AttributeType(m.name)
	}
	return v.standIn(typed(v.Value, ty))
}

// standIn makes a null or unknown that takes the place of a member of v.
func (v *value) standIn(placeholder cty.Value) *value {
	return &value{Value: placeholder, outer: v, secret: v.secret, holdsSecret: v.secret, marked: v.marked && v.secret}
}

// same reports raw equality. With refinements false, it is what Terraform tests
// after erasing them.
func same(a, b *value, refinements bool) bool {
	return a.Type().Equals(b.Type()) && sameContent(a, b, refinements)
}

func sameContent(a, b *value, refinements bool) bool {
	switch {
	case !a.IsKnown() || !b.IsKnown():
		return a.IsKnown() == b.IsKnown() && (!refinements || a.RawEquals(b.Value))
	case a.IsNull() || b.IsNull():
		return a.IsNull() == b.IsNull()
	case !a.CanIterateElements():
		return a.RawEquals(b.Value)
	}
	return slices.Equal(a.keys, b.keys) &&
		slices.EqualFunc(a.members, b.members, func(a, b *value) bool { return sameContent(a, b, refinements) })
}
