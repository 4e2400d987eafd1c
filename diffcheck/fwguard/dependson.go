package fwguard

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/fwplan"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// planDependents plans the attributes that have DependsOn. An attribute's own modifier
// could not: it sees the plan from before every other modifier.
func planDependents(root *node, config, prior, planned tftypes.Value) tftypes.Value {
	if !root.holdsPinned || identical(root, planned, prior) {
		return planned
	}
	release := func(n *node, at *scope) (tftypes.Value, bool) {
		return fwplan.UnknownFor(*n.member, at.planned), at.planned.IsKnown()
	}
	pin := func(n *node, at *scope) (tftypes.Value, bool) {
		return at.prior, !at.planned.IsKnown() && tfvalue.Present(at.prior) && at.steady(n)
	}
	planned = untilStable(root, config, prior, planned, release)
	return untilStable(root, config, prior, planned, pin)
}

// releaseDependents lets go of the attributes whose input the resource's own ModifyPlan
// has changed, as fwtags does with tags_all. It pins nothing: an unknown there is deliberate.
func releaseDependents(root *node, config, prior, planned tftypes.Value) tftypes.Value {
	if !root.holdsPinned || identical(root, planned, prior) {
		return planned
	}
	return untilStable(root, config, prior, planned, func(n *node, at *scope) (tftypes.Value, bool) {
		kept := at.prior.Type() != nil && identical(n, at.planned, at.prior)
		return fwplan.UnknownFor(*n.member, at.planned), kept && at.inputChanged(n)
	})
}

// decision returns the new value of an unconfigured attribute with DependsOn, and whether to take it.
type decision func(n *node, at *scope) (tftypes.Value, bool)

// untilStable repeats a decision, since an input may have DependsOn itself.
func untilStable(root *node, config, prior, planned tftypes.Value, decide decision) tftypes.Value {
	for changed := true; changed; {
		at := &scope{node: root, config: config, prior: prior, planned: planned}
		planned, changed = at.edit(decide)
	}
	return planned
}

// scope is one position in the configuration, the prior state and the plan. A value that
// has no such position is the zero Value.
type scope struct {
	node                   *node
	outer                  *scope
	config, prior, planned tftypes.Value
	// edited says that this is an element which differs from the prior one in its place.
	edited bool
}

func (s *scope) edit(decide decision) (tftypes.Value, bool) {
	n := s.node
	if n.pinned && s.config.IsNull() {
		if v, take := decide(n, s); take {
			return v, true
		}
		return s.planned, false // whatever lies inside goes with it
	}
	if !n.holdsPinned || !tfvalue.Present(s.planned) {
		return s.planned, false
	}
	if n.kind == listKind || n.kind == setKind {
		return s.editElements(decide)
	}
	members := maps.Clone(tfvalue.Members(s.planned))
	changed := false
	for key, planned := range members {
		inner := &scope{node: n.named(key), outer: s, config: tfvalue.Members(s.config)[key], prior: tfvalue.Members(s.prior)[key], planned: planned}
		if n.kind == mapKind {
			inner.node = n.elem
			inner.edited = !inner.asBefore()
		}
		if v, edited := inner.edit(decide); edited {
			members[key], changed = v, true
		}
	}
	if !changed {
		return s.planned, false
	}
	return tftypes.NewValue(n.tfType, members), true
}

func (s *scope) editElements(decide decision) (tftypes.Value, bool) {
	elements := slices.Clone(tfvalue.Elements(s.planned))
	changed := false
	for i, inner := range s.elementScopes() {
		if v, edited := inner.edit(decide); edited {
			elements[i], changed = v, true
		}
	}
	if !changed {
		return s.planned, false
	}
	return tftypes.NewValue(s.node.tfType, elements), true
}

func (s *scope) elementScopes() []*scope {
	planned, prior, config := tfvalue.Elements(s.planned), tfvalue.Elements(s.prior), tfvalue.Elements(s.config)
	scopes := make([]*scope, len(planned))
	for i, element := range planned {
		scopes[i] = &scope{node: s.node.elem, outer: s, planned: element}
	}
	if s.node.kind == listKind {
		for i, inner := range scopes {
			if i < len(prior) {
				inner.prior = prior[i]
			}
			if i < len(config) {
				inner.config = config[i]
			}
			inner.edited = !inner.asBefore()
		}
		return scopes
	}
	// A set's element has a prior one only if it is unchanged. While a configured value
	// is unknown, any element might turn out to be any other.
	if s.configKnown() {
		literal := matcher{literal: true}
		for i, j := range literal.pair(s.node.elem, planned, prior).gotOf {
			if j != none {
				scopes[i].prior = prior[j]
			}
		}
	}
	return scopes
}

// configKnown asks the nearest scope whose configuration can be found.
func (s *scope) configKnown() bool {
	if s.config.Type() == nil && s.outer != nil {
		return s.outer.configKnown()
	}
	return s.config.IsFullyKnown()
}

// asBefore reports that nothing but computed values may differ from the prior element.
func (s *scope) asBefore() bool {
	literal := matcher{literal: true}
	return s.prior.Type() != nil && s.configKnown() && literal.reconcile(s.node, s.planned, s.prior).matches
}

// steady reports whether the attribute n, at s, may keep its prior value.
func (s *scope) steady(n *node) bool {
	for outer := s; outer != nil; outer = outer.outer {
		// Unless an input says so, nothing shows that this is still the same element.
		if outer.edited && !n.hasInputWithin(outer.node) {
			return false
		}
	}
	return !s.inputChanged(n)
}

func (s *scope) inputChanged(n *node) bool {
	return slices.ContainsFunc(n.inputs, func(in input) bool {
		at := s
		for at.node != in.scope {
			at = at.outer
		}
		before, after := memberAt(at.prior, in.names), memberAt(at.planned, in.names)
		return !identical(in.node, after, before)
	})
}

// memberAt follows names through objects. Within a null or an unknown, all is so too.
func memberAt(v tftypes.Value, names []string) tftypes.Value {
	for _, name := range names {
		if tfvalue.Present(v) {
			v = tfvalue.Members(v)[name]
		}
	}
	return v
}
