package fwguard

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// withoutImportedEmpties takes back a replacement that the resource's own ModifyPlan asks
// for only because of the wrapper: an import has stored null for the API's "", and the
// configuration spells it "".
func withoutImportedEmpties(root *node, prior, planned tftypes.Value, forcing path.Paths) path.Paths {
	return slices.DeleteFunc(forcing, func(at path.Path) bool {
		n, before, after := root, prior, planned
		for _, step := range at.Steps() {
			name, isName := step.(path.PathStepAttributeName)
			if !isName || n.named(string(name)) == nil {
				break // the whole collection decides
			}
			n = n.named(string(name))
			before, after = tfvalue.Members(before)[n.name], tfvalue.Members(after)[n.name]
		}
		// A path whose value stays forces nothing, unless it is write-only.
		return before.Type() != nil && after.Type() != nil && !identical(n, before, after) && onlySpellsNull(n, before, after)
	})
}

// onlySpellsNull reports whether planned is stored, but for values that stand for its nulls.
func onlySpellsNull(n *node, stored, planned tftypes.Value) bool {
	var m matcher
	elements := func(a, b tftypes.Value) bool { return onlySpellsNull(n.elem, a, b) }
	switch {
	case !planned.IsKnown():
		return false
	case stored.IsNull():
		return planned.IsNull() || !n.computed && !n.required && m.standsForNull(n, planned)
	case planned.IsNull():
		return false
	case n.kind == objectKind:
		before, after := tfvalue.Members(stored), tfvalue.Members(planned)
		return !slices.ContainsFunc(n.members, func(member *node) bool {
			leftToTheAPI := member.computed && !member.optional && !after[member.name].IsKnown()
			return !leftToTheAPI && !onlySpellsNull(member, before[member.name], after[member.name])
		})
	case n.kind == mapKind:
		return maps.EqualFunc(tfvalue.Members(stored), tfvalue.Members(planned), elements)
	case n.kind == listKind:
		return slices.EqualFunc(tfvalue.Elements(stored), tfvalue.Elements(planned), elements)
	case n.kind == setKind:
		return tfvalue.SameElements(tfvalue.Elements(stored), tfvalue.Elements(planned), elements)
	}
	return samePlain(stored, planned)
}
