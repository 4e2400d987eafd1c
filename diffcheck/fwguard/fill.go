package fwguard

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// fill closes each gap with what Read itself has set. Any other stays unknown, and so
// does Terraform's error: the prior value may be a revoked token, and null may lose a new one.
func (w *write) fill(ctx context.Context, g *gaps, seen reading) tftypes.Value {
	if seen.err != nil {
		return g.written
	}
	if seen.stale {
		return g.withOnlyID(tfvalue.Unknown)
	}
	values := g.in(seen.object)
	var doubted []int
	for i, n := range g.nodes {
		switch {
		case !w.isAnswer(g.matcher, n, values[i]):
			values[i] = tfvalue.Unknown(n.tfType)
		case !w.isCreate() && mayBeHandedBack(n, g.priors[i], values[i]):
			doubted = append(doubted, i)
		}
	}
	for _, i := range w.notSetByRead(ctx, g, values, doubted) {
		values[i] = tfvalue.Unknown(g.nodes[i].tfType)
	}
	// The values get the spelling that a refresh would give them.
	refresh := matcher{ctx: ctx, emptyIsNull: w.options.emptyIsNull, reading: true}
	for i, n := range g.nodes {
		values[i] = refresh.newcomer(n, values[i])
	}
	return g.with(values)
}

// isAnswer reports whether what Read shows for a gap says anything about it.
func (w *write) isAnswer(m *matcher, n *node, v tftypes.Value) bool {
	if !exists(v) || !v.IsFullyKnown() {
		return false
	}
	if n.sensitive && isBlank(m, n, v) {
		return false
	}
	if n.rules.notReturned && !w.isCreate() && isBlank(m, n, v) {
		return false
	}
	return !lacksSecret(m, n, v)
}

// isBlank reports null, an empty value or a mask: what an API gives for a value that it keeps to itself.
func isBlank(m *matcher, n *node, v tftypes.Value) bool {
	return v.IsNull() || isEmpty(n, v) || m.withheld(n, v) || isMask(tfvalue.Text(v))
}

// lacksSecret reports a computed, sensitive attribute within v that is blank.
func lacksSecret(m *matcher, n *node, v tftypes.Value) bool {
	if n.elem != nil && v.IsNull() {
		return lacksSecret(m, n.elem, v)
	}
	for _, element := range tfvalue.Elements(v) {
		if n.elem != nil && lacksSecret(m, n.elem, element) {
			return true
		}
	}
	values := tfvalue.Members(v)
	for _, entry := range values {
		if n.elem != nil && lacksSecret(m, n.elem, entry) {
			return true
		}
	}
	return slices.ContainsFunc(n.members, func(member *node) bool {
		isSecret := member.computed && member.sensitive
		part := values[member.name]
		return (isSecret && isBlank(m, member, part)) || lacksSecret(m, member, part)
	})
}

// mayBeHandedBack reports whether Read may only have returned, whole or in part, the
// prior value that it was given.
func mayBeHandedBack(n *node, prior, v tftypes.Value) bool {
	if n.isID() {
		return false // Read has found the object by it
	}
	hasParts := n.kind == opaqueKind || n.kind >= objectKind
	if hasParts && !prior.IsNull() && !v.IsNull() {
		return true
	}
	return identical(n, prior, v)
}

// notSetByRead returns the doubted gaps for which Read gives another value when it does not
// get the prior one.
func (w *write) notSetByRead(ctx context.Context, g *gaps, values []tftypes.Value, doubted []int) (unset []int) {
	if len(doubted) == 0 {
		return nil
	}
	again := w.readWithout(ctx, g, doubted)
	if again.err == nil {
		second := g.in(again.object)
		for _, i := range doubted {
			if !exists(second[i]) || !identical(g.nodes[i], values[i], second[i]) {
				unset = append(unset, i)
			}
		}
		return unset
	}
	if len(doubted) > 1 {
		// Read needs one of them. Halving finds it in a few calls.
		half := len(doubted) / 2
		return append(w.notSetByRead(ctx, g, values, doubted[:half]), w.notSetByRead(ctx, g, values, doubted[half:])...)
	}
	if w.findsObjectBy(ctx, g, doubted[0], again.err) {
		return nil
	}
	return doubted
}

// readWithout calls Read with null for the prior values of some gaps, or with an unknown
// for one that is null anyway.
func (w *write) readWithout(ctx context.Context, g *gaps, left []int) reading {
	given := slices.Clone(g.priors)
	for _, i := range left {
		given[i] = tfvalue.Null(g.nodes[i].tfType)
		if g.priors[i].IsNull() {
			given[i] = tfvalue.Unknown(g.nodes[i].tfType)
		}
	}
	// What Read makes of a state that no object has must not be stored.
	return w.callRead(ctx, g.with(given), resource.ReadResponse{Private: blankOf(w.read.Private)})
}

// blankOf makes a value of a type that cannot be named.
func blankOf[T any](*T) *T { return new(T) }

// findsObjectBy reports whether a gap is the resource's ID under another name, such as
// "arn", given that Read has failed without it.
func (w *write) findsObjectBy(ctx context.Context, g *gaps, i int, failure error) bool {
	n := g.nodes[i]
	if n.sensitive || n.parent != g.root || g.priors[i].IsNull() {
		return false
	}
	// An error at a path is the framework's: the resource's model cannot hold a null.
	var reported readError
	if errors.As(failure, &reported) {
		if _, hasPath := reported.Diagnostic.(diag.DiagnosticWithPath); hasPath {
			return false
		}
	}
	// An API that has gone down fails with the value too.
	return w.readWithout(ctx, g, nil).err == nil
}
