package fwguard

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// This file has what ServerChooses needs beyond the matcher.

// removals has, for each attribute with ServerChooses, the values that an update unsets.
type removals map[*node][]tftypes.Value

// removalsOf takes the elements of a collection together, since those of a set cannot be paired.
func removalsOf(root *node, prior, plan tftypes.Value) removals {
	if !root.holdsChosen || !exists(prior) {
		return nil
	}
	before, after := removals{}, removals{}
	before.collect(root, prior)
	after.collect(root, plan)
	removed := removals{}
	for n, values := range before {
		if countNulls(after[n]) <= countNulls(values) {
			continue // each value is only changed, or gone with its element
		}
		values = slices.DeleteFunc(values, tftypes.Value.IsNull)
		for _, kept := range after[n] {
			if i := slices.IndexFunc(values, func(v tftypes.Value) bool { return identical(n, v, kept) }); i >= 0 {
				values = slices.Delete(values, i, i+1)
			}
		}
		removed[n] = values
	}
	return removed
}

func (r removals) collect(n *node, v tftypes.Value) {
	if !n.holdsChosen || !exists(v) {
		return
	}
	if n.rules.serverChooses {
		r[n] = append(r[n], v)
	}
	for key, member := range tfvalue.Members(v) {
		r.collect(n.child(key), member)
	}
	for _, element := range tfvalue.Elements(v) {
		r.collect(n.elem, element)
	}
}

func countNulls(values []tftypes.Value) (count int) {
	for _, v := range values {
		if v.IsNull() {
			count++
		}
	}
	return count
}

// isChosen reports a value that the server has picked for an unset attribute.
func (m *matcher) isChosen(n *node, got tftypes.Value) bool {
	if !m.rulesAt(n).serverChooses || !got.IsFullyKnown() {
		return false
	}
	isBack := func(removed tftypes.Value) bool { return m.trying().reconcile(n, removed, got).matches }
	return !slices.ContainsFunc(m.removed[n], isBack)
}

// chosenKey is where a record notes one such value. A configuration that then sets just
// that, as after an import, needs no update and no replacement.
func chosenKey(n *node, v tftypes.Value) string {
	sum := sha256.Sum256([]byte(canonical(n, v)))
	return n.path + "=" + hex.EncodeToString(sum[:12])
}

// canonical is the same for two values that differ only in an order that means nothing.
func canonical(n *node, v tftypes.Value) string {
	if !tfvalue.Present(v) || n.kind < objectKind {
		return v.String()
	}
	var parts []string
	for key, member := range tfvalue.Members(v) {
		// A plan has an unknown for a computed member.
		if child := n.child(key); !child.computed || child.optional {
			parts = append(parts, strconv.Quote(key)+canonical(child, member))
		}
	}
	for _, element := range tfvalue.Elements(v) {
		parts = append(parts, canonical(n.elem, element))
	}
	if !n.isOrdered() {
		slices.Sort(parts)
	}
	return fmt.Sprintf("%q", parts)
}
