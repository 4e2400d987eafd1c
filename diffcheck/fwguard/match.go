package fwguard

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/text/unicode/norm"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// matcher reconciles got with want.
type matcher struct {
	ctx         context.Context
	emptyIsNull bool
	// reading says that want is the prior state, and no configuration stands behind it.
	reading bool
	// adopted says that no wrapped apply wrote that state: it comes from an import, a
	// move, or a release without the wrapper.
	adopted bool
	// before is how the API answered at the last refresh, and heard collects how it answers now.
	before, heard answers
	// removed has what the update in hand has unset.
	removed removals
	// literal turns every rule off. Only an unknown then matches another value.
	literal bool
}

// outcome is what to store at one node.
type outcome struct {
	value tftypes.Value
	// matches says that got is equivalent to want throughout.
	matches bool
	// isWant says that value is want itself, so nothing around it has to be rebuilt.
	isWant bool
}

func keep(want tftypes.Value) outcome { return outcome{value: want, matches: true, isWant: true} }

func differs(got tftypes.Value) outcome { return outcome{value: got} }

var noRules = rules{exact: true}

func (m *matcher) rulesAt(n *node) *rules {
	if m.literal {
		return &noRules
	}
	return &n.rules
}

// reconcile stores want where got is equivalent and got elsewhere, member by member.
func (m *matcher) reconcile(n *node, want, got tftypes.Value) outcome {
	switch {
	case n.writeOnly:
		return outcome{value: tfvalue.Null(n.tfType), matches: true, isWant: want.IsNull()}
	case !want.IsKnown():
		return outcome{value: got, matches: true}
	case !got.IsKnown():
		return differs(got)
	case want.IsNull() && got.IsNull():
		m.hear(n, answeredNull)
		return keep(want)
	case want.IsNull():
		return m.fromNull(n, want, got)
	case got.IsNull():
		return m.toNull(n, want, got)
	}
	result := m.reconcileParts(n, want, got)
	if result.matches {
		return result
	}
	if m.withheld(n, got) {
		return keepKnown(want)
	}
	if m.semanticallyEqual(n, want, got) || m.declaredEquivalent(n, want, got) {
		return keep(want)
	}
	return result
}

func (m *matcher) reconcileParts(n *node, want, got tftypes.Value) outcome {
	switch n.kind {
	case objectKind:
		return m.reconcileObject(n, want, got)
	case mapKind:
		return m.reconcileMap(n, want, got)
	case listKind:
		return m.reconcileList(n, want, got)
	case setKind:
		return m.reconcileSet(n, want, got)
	}
	if samePlain(want, got) {
		return keep(want)
	}
	// A dynamic value may be unknown in part.
	if n.kind == opaqueKind && tfvalue.Matches(want, got, isUnknownOrSame) {
		return outcome{value: got, matches: true}
	}
	return differs(got)
}

// fromNull handles a value where none is wanted.
func (m *matcher) fromNull(n *node, want, got tftypes.Value) outcome {
	value := m.newcomer(n, got)
	if m.takesAnything(n) {
		return outcome{value: value, matches: true}
	}
	if m.isChosen(n, got) {
		if m.heard != nil {
			m.heard[chosenKey(n, got)] = answeredEmpty
		}
		return keep(want)
	}
	// An API that has answered null here tells it from empty, so somebody has set the value.
	drifted := m.before[n.path] == answeredNull && isEmpty(n, got) && !m.declaredNull(n, got)
	if m.standsForNull(n, value) && !drifted {
		m.hear(n, answeredEmpty)
		return keep(want)
	}
	if m.declaredEquivalent(n, want, got) {
		return keep(want)
	}
	return differs(value)
}

// hear notes the API's answer at a place where null is stored.
func (m *matcher) hear(n *node, how answer) {
	if m.heard != nil && n.hasStandIn() {
		m.heard[n.path] |= how
	}
}

// trying returns a matcher for comparisons that may be thrown away. It notes nothing.
func (m *matcher) trying() *matcher {
	if m.heard == nil {
		return m
	}
	deaf := *m
	deaf.heard = nil
	return &deaf
}

// takesAnything reports an attribute whose null in the prior state does not mean that
// the user left it out.
func (m *matcher) takesAnything(n *node) bool { return m.reading && (n.computed || n.required) }

// standsForNull reports whether a value that is not null counts as null, if null is wanted.
func (m *matcher) standsForNull(n *node, v tftypes.Value) bool {
	r := m.rulesAt(n)
	if m.declaredNull(n, v) {
		return true
	}
	keptApart := r.exact || len(r.defaults) > 0
	return isEmpty(n, v) && (n.isBlock() || !keptApart)
}

func (m *matcher) declaredNull(n *node, v tftypes.Value) bool {
	r := m.rulesAt(n)
	if r.zeroIsNull && isZero(n, v) {
		return true
	}
	return slices.ContainsFunc(r.defaults, func(fallback tftypes.Value) bool { return identical(n, fallback, v) })
}

// toNull handles a null where a value is wanted.
func (m *matcher) toNull(n *node, want, got tftypes.Value) outcome {
	r := m.rulesAt(n)
	empty, declared := isEmpty(n, want), m.declaredNull(n, want)
	switch {
	case empty && n.isBlock():
		return keep(want) // Terraform cannot tell no blocks from null
	case m.adopted && (empty || declared):
		// SDKv2 stores "" for what is not set. To keep that would plan an update.
		m.hear(n, answeredNull)
		return outcome{value: got, matches: true}
	case m.mayComeBackNull(n, want):
		return keep(want)
	case r.notReturned:
		return keepKnown(want)
	case m.declaredEquivalent(n, want, got):
		return keep(want)
	}
	return differs(got)
}

// mayComeBackNull reports a value for which, by a rule or an option, null is a right answer.
func (m *matcher) mayComeBackNull(n *node, v tftypes.Value) bool {
	return m.declaredNull(n, v) || (m.emptyIsNull && m.standsForNull(n, v))
}

// withheld reports an answer that NotReturned takes for none.
func (m *matcher) withheld(n *node, got tftypes.Value) bool {
	r := m.rulesAt(n)
	if !r.notReturned {
		return false
	}
	masked := tfvalue.IsString(got.Type()) && slices.Contains(r.masks, tfvalue.Text(got))
	return masked || isEmpty(n, got) || (r.zeroIsNull && isZero(n, got))
}

// keepKnown is keep for a value of which the API says nothing. Its computed members become null.
func keepKnown(want tftypes.Value) outcome {
	if want.IsFullyKnown() {
		return keep(want)
	}
	// The function below cannot fail.
	known, _ := tftypes.Transform(want.Copy(), func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsKnown() {
			return tfvalue.Null(v.Type()), nil
		}
		return v, nil
	})
	return outcome{value: known, matches: true}
}

func (m *matcher) semanticallyEqual(n *node, want, got tftypes.Value) bool {
	equal := m.rulesAt(n).semantic
	if equal == nil || !want.IsFullyKnown() || !got.IsFullyKnown() {
		return false
	}
	wanted, err := n.attrType.ValueFromTerraform(m.ctx, want)
	if err != nil {
		return false
	}
	returned, err := n.attrType.ValueFromTerraform(m.ctx, got)
	return err == nil && equal(m.ctx, wanted, returned)
}

func (m *matcher) declaredEquivalent(n *node, want, got tftypes.Value) bool {
	for _, same := range m.rulesAt(n).equivalent {
		if same(m.ctx, want, got) {
			return true
		}
	}
	return false
}

// isEmpty reports "" and a collection without elements. A dynamic value is never empty.
func isEmpty(n *node, v tftypes.Value) bool {
	switch n.kind {
	case stringKind:
		return tfvalue.Present(v) && tfvalue.Text(v) == ""
	case listKind, setKind, mapKind:
		return tfvalue.Present(v) && len(tfvalue.Elements(v))+len(tfvalue.Members(v)) == 0
	}
	return false
}

// isZero reports 0, false, and an object with nothing but those, nulls and empty values.
// An object type without members is never zero: `everyone = {}` says something.
func isZero(n *node, v tftypes.Value) bool {
	if !tfvalue.Present(v) {
		return false
	}
	switch n.kind {
	case numberKind:
		return tfvalue.Number(v).Sign() == 0
	case boolKind:
		return !tfvalue.True(v)
	case objectKind:
		values := tfvalue.Members(v)
		for _, member := range n.members {
			part := values[member.name]
			if !part.IsNull() && !isEmpty(member, part) && !isZero(member, part) {
				return false
			}
		}
		return len(n.members) > 0
	}
	return false
}

// identical reports whether two values are the same to Terraform, and wholly known.
func identical(n *node, a, b tftypes.Value) bool {
	literal := matcher{literal: true}
	return literal.reconcile(n, a, b).isWant
}

// samePlain compares two strings, numbers or booleans as Terraform does.
func samePlain(a, b tftypes.Value) bool {
	if !tfvalue.Present(a) || !tfvalue.Present(b) {
		return false
	}
	plainKind := kindOf(a.Type())
	if plainKind != kindOf(b.Type()) {
		return false
	}
	switch plainKind {
	case stringKind:
		x, y := tfvalue.Text(a), tfvalue.Text(b)
		return x == y || norm.NFC.String(x) == norm.NFC.String(y)
	case numberKind:
		// A planned 0.1 has more digits than the float64 that comes back.
		x, y := tfvalue.Number(a), tfvalue.Number(b)
		return x.Cmp(y) == 0 || (!x.IsInt() && x.Text('g', -1) == y.Text('g', -1))
	case boolKind:
		return tfvalue.True(a) == tfvalue.True(b)
	}
	return a.IsFullyKnown() && a.Type().Equal(b.Type()) && tfvalue.Matches(a, b, isSameLeaf)
}

func isSameLeaf(a, b tftypes.Value) bool {
	return !tfvalue.IsKeyed(a.Type()) && !tfvalue.IsSequence(a.Type()) && kindOf(a.Type()) != opaqueKind && samePlain(a, b)
}

func isUnknownOrSame(want, got tftypes.Value) bool { return !want.IsKnown() || isSameLeaf(want, got) }
