package fwguard

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// showsPrior reports whether what a Read has seen has the prior value of anything that
// a write has changed. Such a Read may be older than the write, and is no evidence.
func (m *matcher) showsPrior(n *node, prior, written, seen tftypes.Value) bool {
	if !exists(prior) || m.reconcile(n, written, seen).matches {
		return false
	}
	if m.reconcile(n, written, prior).matches {
		return false // the write has changed nothing here
	}
	if m.reconcile(n, prior, seen).matches {
		return true
	}
	if !tfvalue.Present(prior) || !tfvalue.Present(seen) {
		return false
	}
	if written.IsNull() {
		return n.kind >= objectKind // it was removed, and some of it is still there
	}
	switch n.kind {
	case objectKind, mapKind:
		return m.membersShowPrior(n, prior, written, seen)
	case listKind, setKind:
		return m.elementsShowPrior(n, prior, written, seen)
	}
	return false
}

func (m *matcher) membersShowPrior(n *node, prior, written, seen tftypes.Value) bool {
	before, after, shown := tfvalue.Members(prior), tfvalue.Members(written), tfvalue.Members(seen)
	for key, member := range after {
		wasAdded := !exists(before[key])
		if wasAdded && !exists(shown[key]) {
			return true
		}
		if exists(shown[key]) && m.showsPrior(n.child(key), before[key], member, shown[key]) {
			return true
		}
	}
	for key := range before {
		wasRemoved := !exists(after[key])
		if wasRemoved && exists(shown[key]) {
			return true
		}
	}
	return false
}

func (m *matcher) elementsShowPrior(n *node, prior, written, seen tftypes.Value) bool {
	before, after, shown := tfvalue.Elements(prior), tfvalue.Elements(written), tfvalue.Elements(seen)
	if len(after) != len(before) && len(shown) == len(before) {
		return true
	}
	if n.isOrdered() {
		for i := range min(len(before), len(after), len(shown)) {
			if m.showsPrior(n.elem, before[i], after[i], shown[i]) {
				return true
			}
		}
		return false
	}
	// An element that the write has replaced is still there.
	replaced := m.pair(n.elem, after, before).strangers()
	unexpected := m.pair(n.elem, after, shown).strangers()
	return len(m.pair(n.elem, replaced, unexpected).strangers()) < len(unexpected)
}

// strangers returns the returned elements that match no wanted one.
func (p *pairing) strangers() (found []tftypes.Value) {
	for j, i := range p.wantOf {
		if i == none || !p.outcomes[i].matches {
			found = append(found, p.got[j])
		}
	}
	return found
}

func (n *node) isOrdered() bool { return n.kind == listKind && !n.rules.unordered }
