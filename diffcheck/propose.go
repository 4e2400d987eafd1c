package diffcheck

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/internal/emptyblock"
	"github.com/tfsteady/tfsteady/internal/convert"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// Propose returns the "proposed new state" that Terraform sends with a plan
// request: the configuration, with the prior values of computed attributes that
// it leaves null. Values keep their marks.
func Propose(s *tfjson.SchemaBlock, prior, config cty.Value) (cty.Value, error) {
	schema, err := NewSchema(s)
	if err != nil {
		return cty.NilVal, err
	}
	return schema.Propose(prior, config)
}

// Propose is the function [Propose] for this schema.
func (s *Schema) Propose(prior, config cty.Value) (proposed cty.Value, err error) {
	defer safe.Recover(&err, "diffcheck")
	v, err := s.load([]string{"prior", "configured"}, prior, config)
	if err != nil {
		return cty.NilVal, err
	}
	return proposeBlock(s.root, v[0], v[1]), nil
}

// configured is v with its own marks; what contains it is rebuilt with the rest.
func (v *value) configured() cty.Value { return v.WithMarks(v.marks) }

// carried is v with the marks of all that contained it, which it leaves behind.
func (v *value) carried() cty.Value {
	out := v.Value
	for ; v != nil; v = v.outer {
		out = out.WithMarks(v.marks)
	}
	return out
}

func proposeBlock(o *object, prior, config *value) cty.Value {
	if prior.IsNull() && !config.IsNull() {
		var l loader
		prior = l.value(emptyblock.Of(o.source, o.ty), &value{}, &member{nesting: single, inner: o})
	}
	if !config.present() {
		return prior.carried()
	}
	return proposeMembers(o, prior, config)
}

func proposeMembers(o *object, prior, config *value) cty.Value {
	attrs := make(map[string]cty.Value, len(o.members))
	for _, m := range o.members {
		p, c := prior.attr(m), config.attr(m)
		switch {
		case m.computed && c.IsNull() && (!m.optional || !holdsConfigured(m, p)):
			attrs[m.name] = p.carried()
		case m.inner == nil, !c.IsKnown(), c.IsNull() && m.nesting != group, !m.isObject() && len(c.members) == 0:
			attrs[m.name] = c.configured()
		default:
			attrs[m.name] = merge(m, p, c)
		}
	}
	return cty.ObjectVal(attrs).WithMarks(config.marks)
}

// holdsConfigured reports whether a nested attribute's value has a part that only
// the user can have set, so that a null now means that they removed it.
func holdsConfigured(m *member, v *value) bool {
	if m.inner == nil {
		return false
	}
	elements := v.members
	if m.isObject() {
		elements = []*value{v}
	}
	for _, e := range elements {
		for i, attr := range e.members {
			if inner := m.inner.members[i]; !attr.IsNull() && (!inner.computed || holdsConfigured(inner, attr)) {
				return true
			}
		}
	}
	return false
}

func merge(m *member, prior, config *value) cty.Value {
	mergeElement := func(p, c *value) cty.Value {
		if p == nil && (prior.IsKnown() || m.nesting == set) {
			p = prior.standIn(cty.NullVal(c.Type()))
		} else if p == nil {
			p = prior.standIn(cty.UnknownVal(c.Type()))
		}
		switch {
		case m.isBlock:
			return proposeBlock(m.inner, p, c)
		case c.IsNull():
			return c.configured()
		}
		return proposeMembers(m.inner, p, c)
	}
	if m.isObject() {
		return mergeElement(prior, config)
	}
	merged := make([]cty.Value, len(config.members))
	var match func(int) *value
	switch m.nesting {
	case list:
		match = prior.index
	case keyed:
		match = func(i int) *value { return prior.get(config.keys[i]) }
	default:
		match = setMatcher(m.inner, prior, config)
	}
	for i, c := range config.members {
		if p := match(i); p == nil && m.nesting == list && prior.IsKnown() {
			merged[i] = c.configured()
		} else {
			merged[i] = mergeElement(p, c)
		}
	}
	return config.rebuilt(merged).WithMarks(config.marks)
}

// rebuilt returns a collection of v's kind with other members.
func (v *value) rebuilt(members []cty.Value) cty.Value {
	if v.keys == nil {
		return convert.Sequence(v.Type(), members)
	}
	entries := make(map[string]cty.Value, len(v.keys))
	for i, k := range v.keys {
		entries[k] = members[i]
	}
	return convert.Keyed(v.Type(), entries)
}

// setMatcher hands each configured element the first unused prior one that could
// have come from it.
func setMatcher(o *object, prior, config *value) func(int) *value {
	x := newIndex(prior.members, func(fs *features, e *value) {
		fs.wild = !e.present()
		for i, attr := range e.members {
			if m := o.members[i]; m.inner == nil && !attr.IsNull() {
				fs.addValue(feature(0).then(m.name), attr)
			}
		}
	})
	used := newBitset(len(prior.members))
	return func(i int) *value {
		c := config.members[i]
		for j := range x.candidates(x.features(c).list).where(used, false) {
			if couldComeFrom(&member{nesting: single, inner: o}, prior.members[j], c) {
				used.add(j)
				return prior.members[j]
			}
		}
		return nil
	}
}

// couldComeFrom visits only what prior has, so as in Terraform it overlooks
// whatever config alone has.
func couldComeFrom(m *member, prior, config *value) bool {
	switch {
	case config == nil:
		return false
	case same(prior, config, false):
		return true
	case config.Type().IsSetType():
		return false
	case m.inner == nil:
		return m.computed && config.IsNull()
	case config.IsNull():
		return len(prior.members) == 0
	}
	element := &member{nesting: single, inner: m.inner}
	for i, p := range prior.members {
		em, c := element, config.index(i)
		switch {
		case m.isObject():
			em = m.inner.members[i]
			c = config.attr(em)
		case !config.IsKnown():
			c = config.standIn(cty.UnknownVal(p.Type()))
		case m.nesting == keyed:
			c = config.get(prior.keys[i])
		}
		if !couldComeFrom(em, p, c) {
			return false
		}
	}
	return true
}
