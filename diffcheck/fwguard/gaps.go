package fwguard

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// gaps are the unknowns that a write has left in its state, in a fixed order.
type gaps struct {
	matcher *matcher
	root    *node
	written tftypes.Value

	nodes  []*node
	priors []tftypes.Value // null where there is none
}

func (w *write) gapsOf(ctx context.Context, written tftypes.Value) *gaps {
	g := &gaps{matcher: w.matcher(ctx), root: w.root, written: written}
	g.walk(g.root, written, w.prior, func(n *node, prior tftypes.Value) tftypes.Value {
		if !exists(prior) {
			prior = tfvalue.Null(n.tfType)
		}
		g.nodes = append(g.nodes, n)
		g.priors = append(g.priors, prior)
		return prior
	})
	return g
}

// in returns what another state has at each gap, and the zero Value where it has no such place.
func (g *gaps) in(state tftypes.Value) (values []tftypes.Value) {
	g.walk(g.root, g.written, state, func(n *node, found tftypes.Value) tftypes.Value {
		values = append(values, found)
		return tfvalue.Null(n.tfType)
	})
	return values
}

// with returns the written state with one value for each gap.
func (g *gaps) with(values []tftypes.Value) tftypes.Value {
	next := -1
	return g.walk(g.root, g.written, tftypes.Value{}, func(*node, tftypes.Value) tftypes.Value {
		next++
		return values[next]
	})
}

func (g *gaps) withPriors() tftypes.Value { return g.with(g.priors) }

// withOnlyID returns the written state with the prior ID, which names the object, and with
// what blank gives for each other gap.
func (g *gaps) withOnlyID(blank func(tftypes.Type) tftypes.Value) tftypes.Value {
	values := slices.Clone(g.priors)
	for i, n := range g.nodes {
		if !n.isID() || values[i].IsNull() {
			values[i] = blank(n.tfType)
		}
	}
	return g.with(values)
}

func (n *node) isID() bool { return n.path == ".id" }

// walk replaces each unknown in v by what visit returns. visit gets the value that other has there.
func (g *gaps) walk(n *node, v, other tftypes.Value, visit func(*node, tftypes.Value) tftypes.Value) tftypes.Value {
	if v.IsFullyKnown() {
		return v
	}
	if !v.IsKnown() || n.kind == opaqueKind {
		return visit(n, other)
	}
	if n.kind == objectKind || n.kind == mapKind {
		members := maps.Clone(tfvalue.Members(v))
		for _, key := range slices.Sorted(maps.Keys(members)) {
			members[key] = g.walk(n.child(key), members[key], tfvalue.Members(other)[key], visit)
		}
		return tftypes.NewValue(n.tfType, members)
	}
	elements := slices.Clone(tfvalue.Elements(v))
	pairs := g.matcher.pair(n.elem, tfvalue.Elements(v), tfvalue.Elements(other))
	for i, j := range pairs.gotOf {
		var partner tftypes.Value
		switch {
		case j != none:
			partner = pairs.got[j]
		case n.isOrdered() && len(pairs.got) == len(elements) && pairs.wantOf[i] == none:
			partner = pairs.got[i] // the same element, edited or respelled
		}
		elements[i] = g.walk(n.elem, elements[i], partner, visit)
	}
	return tftypes.NewValue(n.tfType, elements)
}
