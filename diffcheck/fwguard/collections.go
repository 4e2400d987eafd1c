package fwguard

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// tally sums up the outcomes within one object or collection.
type tally struct{ differs, changed bool }

func (t *tally) add(part outcome) tftypes.Value {
	t.differs = t.differs || !part.matches
	t.changed = t.changed || !part.isWant
	return part.value
}

// miss records an element that only one side has.
func (t *tally) miss() {
	t.differs, t.changed = true, true
}

// close returns want if no part has changed, and otherwise a new value of these parts.
func (t *tally) close(n *node, want tftypes.Value, parts any) outcome {
	if !t.changed {
		return keep(want)
	}
	return outcome{value: tftypes.NewValue(n.tfType, parts), matches: !t.differs}
}

func (m *matcher) reconcileObject(n *node, want, got tftypes.Value) outcome {
	wanted, returned := tfvalue.Members(want), tfvalue.Members(got)
	var sum tally
	var stored map[string]tftypes.Value // made only if something differs from want
	for _, member := range n.members {
		part := m.reconcile(member, wanted[member.name], returned[member.name])
		sum.add(part)
		if part.isWant {
			continue
		}
		if stored == nil {
			stored = maps.Clone(wanted)
		}
		stored[member.name] = part.value
	}
	return sum.close(n, want, stored)
}

func (m *matcher) reconcileMap(n *node, want, got tftypes.Value) outcome {
	wanted, returned := tfvalue.Members(want), tfvalue.Members(got)
	stored := make(map[string]tftypes.Value, len(returned))
	var sum tally
	for key, element := range returned {
		partner, isWanted := wanted[key]
		switch {
		case isWanted:
			stored[key] = sum.add(m.reconcile(n.elem, partner, element))
		case !m.serverAdded(n, key, element):
			stored[key] = m.newcomer(n.elem, element)
			sum.miss()
		}
	}
	if len(stored) != len(wanted) {
		sum.miss()
	}
	return sum.close(n, want, stored)
}

func (m *matcher) reconcileList(n *node, want, got tftypes.Value) outcome {
	wanted, returned := tfvalue.Elements(want), tfvalue.Elements(got)
	if m.rulesAt(n).unordered {
		stored, sum := m.merge(n, m.pair(n.elem, wanted, returned))
		return sum.close(n, want, stored)
	}
	if len(m.rulesAt(n).added) > 0 {
		returned = m.trying().withoutAdded(n, wanted, returned)
	}
	stored := make([]tftypes.Value, len(returned))
	var sum tally
	for i, element := range returned {
		if i < len(wanted) {
			stored[i] = sum.add(m.reconcile(n.elem, wanted[i], element))
		} else {
			stored[i] = m.newcomer(n.elem, element)
		}
	}
	if len(stored) != len(wanted) {
		sum.miss()
	}
	return sum.close(n, want, stored)
}

// withoutAdded drops what the server has added to a list whose order counts.
func (m *matcher) withoutAdded(n *node, wanted, returned []tftypes.Value) []tftypes.Value {
	// Going in order picks the right one of two equal elements: from [x, a, x], for
	// [a, x], the first goes.
	var inOrder []tftypes.Value
	intact := true
	for _, element := range returned {
		if next := len(inOrder); next < len(wanted) && m.reconcile(n.elem, wanted[next], element).matches {
			inOrder = append(inOrder, element)
		} else if !m.serverAdded(n, "", element) {
			intact = false
			break
		}
	}
	if intact && len(inOrder) == len(wanted) {
		return inOrder
	}
	pairs := m.pair(n.elem, wanted, returned)
	var kept []tftypes.Value
	for j, element := range returned {
		if pairs.wantOf[j] != none || !m.serverAdded(n, "", element) {
			kept = append(kept, element)
		}
	}
	return kept
}

func (m *matcher) reconcileSet(n *node, want, got tftypes.Value) outcome {
	wanted := tfvalue.Elements(want)
	pairs := m.pair(n.elem, wanted, tfvalue.Elements(got))
	stored, sum := m.merge(n, pairs)
	// Terraform lets two planned elements turn out as one. Mending the rest of the set
	// could then get a lost element past it.
	mayHideALoss := !m.reading && (len(stored) < len(wanted) || pairs.contested)
	if mayHideALoss || (sum.changed && hasDuplicates(n.elem, stored)) {
		return differs(got)
	}
	return sum.close(n, want, stored)
}

// merge returns the paired elements in want's order, and then those that only got has.
func (m *matcher) merge(n *node, pairs *pairing) (stored []tftypes.Value, sum tally) {
	stored = make([]tftypes.Value, 0, len(pairs.got))
	for i, j := range pairs.gotOf {
		if j == none {
			sum.miss()
			continue
		}
		if m.heard != nil {
			m.reconcile(n.elem, pairs.want[i], pairs.got[j]) // the pairing has noted nothing
		}
		stored = append(stored, sum.add(pairs.outcomes[i]))
	}
	for j, element := range pairs.got {
		if pairs.wantOf[j] == none && !m.serverAdded(n, "", element) {
			stored = append(stored, m.newcomer(n.elem, element))
			sum.miss()
		}
	}
	return stored, sum
}

func (m *matcher) serverAdded(n *node, key string, element tftypes.Value) bool {
	for _, added := range m.rulesAt(n).added {
		if added(m.ctx, key, element) {
			return true
		}
	}
	return false
}

// newcomer is what to store for a value that has no counterpart in want, as on import:
// got without what the server adds, and with its optional empty attributes null.
func (m *matcher) newcomer(n *node, got tftypes.Value) tftypes.Value {
	if m.literal || !tfvalue.Present(got) {
		return got
	}
	switch n.kind {
	case objectKind:
		stored := maps.Clone(tfvalue.Members(got))
		for _, member := range n.members {
			if member.member == nil {
				stored[member.name] = m.newcomer(member, stored[member.name])
			} else if m.reading {
				stored[member.name] = m.reconcile(member, tfvalue.Null(member.tfType), stored[member.name]).value
			}
		}
		return tftypes.NewValue(n.tfType, stored)
	case mapKind:
		return m.reconcileMap(n, tftypes.NewValue(n.tfType, map[string]tftypes.Value{}), got).value
	case listKind, setKind:
		return m.reconcileParts(n, tftypes.NewValue(n.tfType, []tftypes.Value{}), got).value
	}
	return got
}

func hasDuplicates(n *node, elements []tftypes.Value) bool {
	seen := make(map[uint64][]tftypes.Value, len(elements))
	for _, element := range elements {
		h := hashOf(n, element, omitNothing)
		if slices.ContainsFunc(seen[h], func(other tftypes.Value) bool { return identical(n, other, element) }) {
			return true
		}
		if element.IsFullyKnown() {
			seen[h] = append(seen[h], element)
		}
	}
	return false
}
