package sdkplan

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// values is one position in the three values of a request. Where one has no such
// position, it is the zero Value, which is null.
type values struct{ config, prior, plan tftypes.Value }

// mender counts the edits, so that what has none need not be rebuilt.
type mender struct{ edits int }

// Mend returns the plan with an unknown wherever the final plan may differ from it, and
// whether that changed anything.
func (r Resource) Mend(config, prior, plan tftypes.Value) (mended tftypes.Value, edited bool) {
	var m mender
	mended = m.mend(r.root, values{config: config, prior: prior, plan: plan})
	if prior.IsNull() {
		return mended, m.edits > 0
	}
	// The SDK answers with the prior state itself whenever it sees no change, and with
	// its own spelling otherwise. This plan and the final one may differ in that.
	if m.edits > 0 && identical(plan, prior) {
		mended = m.allowRespelling(config, r.root, mended)
	}
	if planned.fits(r.root, mended, prior) {
		mended = m.join(r.root, mended, []tftypes.Value{prior})
	}
	return mended, m.edits > 0
}

func (m *mender) unknown(n *node, plan tftypes.Value) tftypes.Value {
	if plan.IsKnown() {
		m.edits++
	}
	return tfvalue.Unknown(n.ty)
}

// eachMember returns an object with f of each member.
func (m *mender) eachMember(n *node, object tftypes.Value, f func(member *node, v tftypes.Value) tftypes.Value) tftypes.Value {
	original := tfvalue.Members(object)
	var members map[string]tftypes.Value
	for _, member := range n.members {
		if original == nil || member.writeOnly {
			continue
		}
		before := m.edits
		v := f(member, original[member.name])
		if m.edits == before {
			continue
		}
		if members == nil {
			members = maps.Clone(original)
		}
		members[member.name] = v
	}
	if members == nil {
		return object
	}
	return tftypes.NewValue(n.ty, members)
}

// eachElement returns a list or set of blocks with f of each element.
func (m *mender) eachElement(n *node, blocks tftypes.Value, f func(i int, element tftypes.Value) tftypes.Value) tftypes.Value {
	before := m.edits
	elements := slices.Clone(tfvalue.Elements(blocks))
	for i, element := range elements {
		elements[i] = f(i, element)
	}
	if m.edits == before {
		return blocks
	}
	return tftypes.NewValue(n.ty, elements)
}

// mend makes sure that what is unknown in the configuration is so in the plan.
func (m *mender) mend(n *node, v values) tftypes.Value {
	switch {
	case !v.plan.IsKnown() || !holdsUnknown(n, v.config):
		return v.plan
	case !v.config.IsKnown() || v.plan.IsNull() || n.kind == collection:
		return m.unknown(n, v.plan)
	case n.kind == blockList:
		return m.mendList(n, v)
	case n.kind == blockSet:
		return m.mendSet(n, v)
	}
	config, prior := tfvalue.Members(v.config), tfvalue.Members(v.prior)
	return m.eachMember(n, v.plan, func(member *node, plan tftypes.Value) tftypes.Value {
		return m.mend(member, values{config: config[member.name], prior: prior[member.name], plan: plan})
	})
}

// holdsUnknown passes over write-only values, which no plan holds.
func holdsUnknown(n *node, config tftypes.Value) bool {
	switch {
	case n.writeOnly || config.IsFullyKnown():
		return false
	case config.IsKnown() && n.kind == object:
		members := tfvalue.Members(config)
		return slices.ContainsFunc(n.members, func(member *node) bool { return holdsUnknown(member, members[member.name]) })
	case config.IsKnown() && n.kind == blockList:
		return slices.ContainsFunc(tfvalue.Elements(config), func(element tftypes.Value) bool { return holdsUnknown(n.element, element) })
	}
	return true
}

func (m *mender) mendList(n *node, v values) tftypes.Value {
	if len(tfvalue.Elements(v.plan)) != len(tfvalue.Elements(v.config)) {
		return m.unknown(n, v.plan)
	}
	mended := m.eachElement(n, v.plan, func(i int, element tftypes.Value) tftypes.Value {
		return m.mend(n.element, values{config: tfvalue.ElementAt(v.config, i), prior: tfvalue.ElementAt(v.prior, i), plan: element})
	})
	// If the unknown turns out as it was, the SDK skips the whole list, and plans the prior one.
	if configured.fits(n, v.config, v.prior) {
		return m.join(n, mended, []tftypes.Value{v.prior})
	}
	return mended
}

// join returns a, with an unknown wherever one of the others is not identical to it.
func (m *mender) join(n *node, a tftypes.Value, others []tftypes.Value) tftypes.Value {
	isOther := func(differs func(b tftypes.Value) bool) bool { return slices.ContainsFunc(others, differs) }
	switch {
	case !a.IsKnown():
		return a
	case n.kind == primitive || n.kind == collection:
		if isOther(func(b tftypes.Value) bool { return !identical(a, b) }) {
			return m.unknown(n, a)
		}
		return a
	case n.kind == object:
		return m.joinObjects(n, a, others)
	case n.kind == blockSet:
		return m.joinSets(n, a, others)
	case isOther(func(b tftypes.Value) bool { return len(tfvalue.Elements(b)) != len(tfvalue.Elements(a)) }):
		return m.unknown(n, a)
	}
	return m.eachElement(n, a, func(i int, element tftypes.Value) tftypes.Value {
		return m.join(n.element, element, mapEach(others, func(b tftypes.Value) tftypes.Value { return tfvalue.ElementAt(b, i) }))
	})
}

func (m *mender) joinObjects(n *node, a tftypes.Value, others []tftypes.Value) tftypes.Value {
	theirs := make([]map[string]tftypes.Value, len(others))
	for i, other := range others {
		theirs[i] = tfvalue.Members(other)
	}
	partners := make([]tftypes.Value, len(others))
	return m.eachMember(n, a, func(member *node, v tftypes.Value) tftypes.Value {
		for i := range theirs {
			partners[i] = theirs[i][member.name]
		}
		return m.join(member, v, partners)
	})
}

// joinSets joins each element with all that it may equal.
func (m *mender) joinSets(n *node, a tftypes.Value, others []tftypes.Value) tftypes.Value {
	elements := tfvalue.Elements(a)
	partners := make([][]tftypes.Value, len(elements))
	for _, other := range others {
		theirs := tfvalue.Elements(other)
		candidates := planned.candidates(n.element, elements, theirs)
		if !covers(candidates, len(theirs)) {
			return m.unknown(n, a)
		}
		for i := range elements {
			partners[i] = append(partners[i], pick(theirs, candidates[i])...)
		}
	}
	return m.eachElement(n, a, func(i int, element tftypes.Value) tftypes.Value { return m.join(n.element, element, partners[i]) })
}

func mapEach(all []tftypes.Value, f func(tftypes.Value) tftypes.Value) []tftypes.Value {
	mapped := make([]tftypes.Value, len(all))
	for i, v := range all {
		mapped[i] = f(v)
	}
	return mapped
}

func pick(all []tftypes.Value, indexes []int) []tftypes.Value {
	picked := make([]tftypes.Value, len(indexes))
	for i, j := range indexes {
		picked[i] = all[j]
	}
	return picked
}

// allowRespelling is for a plan that the SDK took for no change. If the final plan is a
// change, the SDK writes the resource out anew: nulls within blocks become zeros, and the
// configured "" and timeouts take effect.
func (m *mender) allowRespelling(config tftypes.Value, root *node, plan tftypes.Value) tftypes.Value {
	members := tfvalue.Members(config)
	return m.eachMember(root, plan, func(member *node, v tftypes.Value) tftypes.Value {
		wanted := members[member.name]
		switch {
		case member.element != nil:
			return m.nullsUnknown(member, v)
		case member.isTimeouts() && !identical(wanted, v):
			return m.unknown(member, v)
		case v.IsNull() && tfvalue.Present(wanted) && isUnset(wanted):
			return m.unknown(member, v)
		}
		return v
	})
}

func (m *mender) nullsUnknown(n *node, v tftypes.Value) tftypes.Value {
	switch {
	case n.element != nil:
		return m.eachElement(n, v, func(_ int, element tftypes.Value) tftypes.Value { return m.nullsUnknown(n.element, element) })
	case n.kind == object:
		return m.eachMember(n, v, m.nullsUnknown)
	case v.IsNull():
		return m.unknown(n, v)
	}
	return v
}
