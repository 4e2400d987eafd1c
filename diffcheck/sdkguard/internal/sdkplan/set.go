package sdkplan

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// mendSet plans a set of blocks that holds an unknown.
func (m *mender) mendSet(n *node, v values) tftypes.Value {
	config, prior := tfvalue.Elements(v.config), tfvalue.Elements(v.prior)
	elements, ok := onePerConfigured(n.element, config, tfvalue.Elements(v.plan))
	if !ok {
		return m.unknown(n, v.plan)
	}
	m.edits += len(elements) - len(tfvalue.Elements(v.plan))

	candidates := configured.candidates(n.element, config, prior)
	mayBeUnchanged := covers(candidates, len(prior))
	decider := soleDecider(config, candidates)
	for i, block := range config {
		open := !block.IsFullyKnown()
		if open {
			elements[i] = m.mend(n.element, values{config: block, plan: elements[i]})
			elements[i] = m.computedUnknown(n.element, block, elements[i])
		}
		if mayBeUnchanged {
			elements[i] = m.join(n.element, elements[i], pick(prior, candidates[i]))
		}
		if len(candidates[i]) > 0 && (open || mayBeUnchanged) {
			s := spelling{mender: m, mayBeUnchanged: mayBeUnchanged, neverKept: mayBeUnchanged && i == decider}
			elements[i] = s.unsetUnknown(n.element, block, elements[i])
		}
	}
	return tftypes.NewValue(n.ty, elements)
}

// onePerConfigured returns a planned element for each configured one. The SDK merges
// those that hash alike, as all do that differ only in an unknown. It fails if the two
// sides cannot be related.
func onePerConfigured(n *node, config, plan []tftypes.Value) (elements []tftypes.Value, ok bool) {
	candidates := configured.candidates(n, config, plan)
	order := make([]int, len(config))
	for i, block := range config {
		order[i] = i
		candidates[i] = slices.DeleteFunc(candidates[i], func(j int) bool { return hidesKnown(n, block, plan[j]) })
		if len(candidates[i]) == 0 {
			return nil, false
		}
	}
	// An element with an unknown fits many, so it chooses last.
	slices.SortStableFunc(order, func(a, b int) int { return len(candidates[a]) - len(candidates[b]) })

	elements = make([]tftypes.Value, len(config))
	used := make([]bool, len(plan))
	for _, i := range order {
		own := candidates[i]
		choice := slices.IndexFunc(own, func(j int) bool { return !used[j] })
		if choice < 0 {
			choice = max(0, slices.IndexFunc(own, func(j int) bool { return !plan[j].IsFullyKnown() }))
		}
		used[own[choice]] = true
		elements[i] = plan[own[choice]]
	}
	return elements, !slices.Contains(used, false)
}

// hidesKnown reports a planned element that is unknown where the configured one is known,
// and so was planned for another.
func hidesKnown(n *node, config, plan tftypes.Value) bool {
	wanted, got := tfvalue.Members(config), tfvalue.Members(plan)
	return config.IsKnown() && slices.ContainsFunc(n.members, func(member *node) bool {
		return !member.computed && !got[member.name].IsKnown() && wanted[member.name].IsFullyKnown()
	})
}

// soleDecider returns the element that alone decides whether the set changes, or -1. It
// is the only one with an unknown, and cannot turn out as a duplicate of another.
func soleDecider(config []tftypes.Value, candidates [][]int) int {
	decider := -1
	claimed := map[int]bool{}
	for i, block := range config {
		switch {
		case block.IsFullyKnown():
			for _, j := range candidates[i] {
				claimed[j] = true
			}
		case decider >= 0:
			return -1
		default:
			decider = i
		}
	}
	if decider < 0 || slices.ContainsFunc(candidates[decider], func(j int) bool { return claimed[j] }) {
		return -1
	}
	return decider
}

// computedUnknown is for an element that holds an unknown: it may turn out as a prior
// one, and then has that one's computed values.
func (m *mender) computedUnknown(n *node, config, plan tftypes.Value) tftypes.Value {
	members := tfvalue.Members(config)
	return m.eachMember(n, plan, func(member *node, v tftypes.Value) tftypes.Value {
		wanted := members[member.name]
		switch {
		case member.computed && isUnset(wanted):
			return m.unknown(member, v)
		case member.kind == blockList:
			return m.eachElement(member, v, func(i int, element tftypes.Value) tftypes.Value {
				return m.computedUnknown(member.element, tfvalue.ElementAt(wanted, i), element)
			})
		}
		return v
	})
}

// spelling says what may still happen to an element, which decides how the SDK will
// spell its unset attributes.
type spelling struct {
	*mender
	mayBeUnchanged bool
	// neverKept says that the element is either new, or part of an unchanged set. Both
	// spell an unset string "".
	neverKept bool
}

// unsetUnknown makes each unset attribute unknown whose final spelling cannot be foreseen.
func (s spelling) unsetUnknown(n *node, config, plan tftypes.Value) tftypes.Value {
	members := tfvalue.Members(config)
	return s.eachMember(n, plan, func(member *node, v tftypes.Value) tftypes.Value {
		wanted := members[member.name]
		_, isMap := member.ty.(tftypes.Map)
		switch {
		case !v.IsKnown():
		case member.element != nil:
			return s.unsetUnknownInBlocks(member, wanted, v)
		case v.IsNull() && (s.mayBeUnchanged || isMap):
			return s.unknown(member, v)
		case v.IsNull() || !isBlank(v) || !isUnset(wanted) || member.hasDefault:
		case !s.neverKept || !tfvalue.IsString(member.ty):
			return s.unknown(member, v)
		}
		return v
	})
}

func (s spelling) unsetUnknownInBlocks(n *node, config, plan tftypes.Value) tftypes.Value {
	if n.kind == blockList {
		return s.eachElement(n, plan, func(i int, element tftypes.Value) tftypes.Value {
			return s.unsetUnknown(n.element, tfvalue.ElementAt(config, i), element)
		})
	}
	blocks := tfvalue.Elements(config)
	partner := map[int]tftypes.Value{}
	for i, own := range configured.candidates(n.element, blocks, tfvalue.Elements(plan)) {
		for _, j := range own {
			partner[j] = blocks[i]
		}
	}
	return s.eachElement(n, plan, func(j int, element tftypes.Value) tftypes.Value {
		return s.unsetUnknown(n.element, partner[j], element)
	})
}
