package hashing

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// rewritten applies the Rewrite options to a copy of v.
func rewritten(root *node, v any) any {
	n := root.innermost()
	block, ok := n.filled(v, 0).(map[string]any)
	if !ok || n.kind != kindBlock {
		return v
	}
	for _, f := range n.opts.rewrites {
		if safe.Do("Rewrite", func() { f(block) }) != nil {
			return v
		}
	}
	return block
}

// filled returns a deep copy of v as the SDK would pass it, so that the type
// assertions of a Rewrite function hold for a caller's sparse values too.
func (n *node) filled(v any, depth int) any {
	depth = descend(depth)
	switch v.(type) {
	case nil, string, int, bool, float64, []any, map[string]any:
	default:
		v = plain(v, depth)
	}
	members, isSlice := v.([]any)
	entries, isMap := v.(map[string]any)
	switch n.load(); {
	case n.kind == kindSet:
		if set, ok := v.(*schema.Set); ok {
			return n.filledSet(set.F, set.List(), depth)
		} else if isSlice || v == nil {
			return n.filledSet(nil, members, depth)
		}
	case n.kind == kindList && (isSlice || v == nil):
		return n.filledMembers(members, depth)
	case n.kind == kindMap && (isMap || v == nil):
		out := make(map[string]any, len(entries))
		for k, e := range entries {
			out[k] = n.elem.filled(e, depth)
		}
		return out
	case n.kind == kindBlock && isMap:
		out := make(map[string]any, len(n.fields)+len(n.skipped))
		for _, f := range slices.Concat(n.fields, n.skipped) {
			out[f.name] = f.node.filled(entries[f.name], depth)
		}
		return out
	case v == nil:
		return zeroValues[n.kind]
	case n.kind == kindFloat:
		if i, ok := v.(int); ok {
			return float64(i)
		}
	}
	return plain(v, depth)
}

var zeroValues = map[kind]any{kindString: "", kindInt: 0, kindFloat: 0.0, kindBool: false}

func (n *node) filledMembers(members []any, depth int) []any {
	out := make([]any, len(members))
	for i, e := range members {
		out[i] = n.elem.filled(e, depth)
	}
	return out
}

// filledSet keeps the set's own function, unless that would lose a member.
func (n *node) filledSet(f schema.SchemaSetFunc, members []any, depth int) *schema.Set {
	members = n.filledMembers(members, depth)
	var set *schema.Set
	if f == nil || safe.Do("Set", func() { set = schema.NewSet(f, members) }) != nil || set.Len() < len(members) {
		return schema.NewSet(Value, members)
	}
	return set
}
