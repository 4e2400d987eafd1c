package sdkplan

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// Replaces reports whether Terraform will replace the resource for one of these paths.
func (r Resource) Replaces(paths []*tftypes.AttributePath, prior, plan tftypes.Value) bool {
	return slices.ContainsFunc(paths, func(at *tftypes.AttributePath) bool {
		// A write-only value has nothing to be compared with, and always counts as changed.
		return r.isWriteOnly(at) || !identical(valueAt(plan, at), valueAt(prior, at))
	})
}

func (r Resource) isWriteOnly(at *tftypes.AttributePath) bool {
	n := r.root
	for _, step := range at.Steps() {
		name, isName := step.(tftypes.AttributeName)
		if !isName {
			continue
		}
		if n.element != nil {
			n = n.element
		}
		i := slices.IndexFunc(n.members, func(member *node) bool { return member.name == string(name) })
		if i < 0 {
			break
		}
		n = n.members[i]
	}
	return n.writeOnly
}

// valueAt returns null for a path that leads nowhere, and an unknown for one into an unknown.
func valueAt(v tftypes.Value, at *tftypes.AttributePath) tftypes.Value {
	for _, step := range at.Steps() {
		if !v.IsKnown() {
			break
		}
		switch step := step.(type) {
		case tftypes.AttributeName:
			v = tfvalue.Members(v)[string(step)]
		case tftypes.ElementKeyString:
			v = tfvalue.Members(v)[string(step)]
		case tftypes.ElementKeyInt:
			v = tfvalue.ElementAt(v, int(step))
		}
	}
	return v
}

// Unchanged reports whether the plan is the prior state.
func Unchanged(prior, plan tftypes.Value) bool { return identical(plan, prior) }

// Unknown names the top-level attributes whose configuration holds an unknown that a plan would hold.
func (r Resource) Unknown(config tftypes.Value) (names []string) {
	for _, member := range r.root.members {
		if holdsUnknown(member, tfvalue.Members(config)[member.name]) {
			names = append(names, member.name)
		}
	}
	return names
}

// MayForce names the top-level attributes in which an unknown may turn out to force a replacement.
func (r Resource) MayForce(config tftypes.Value) (names []string) {
	for _, member := range r.root.members {
		if mayForce(member, tfvalue.Members(config)[member.name]) {
			names = append(names, member.name)
		}
	}
	return names
}

func mayForce(n *node, config tftypes.Value) bool {
	switch {
	case !n.holdsForceNew || !holdsUnknown(n, config):
		return false
	case !config.IsKnown() || n.kind == collection:
		return true
	case n.kind == blockSet:
		// Any edit makes a new element, and two elements may turn out as one.
		return n.element.holdsForceNew || len(tfvalue.Elements(config)) > 1
	case n.kind == blockList:
		return slices.ContainsFunc(tfvalue.Elements(config), func(element tftypes.Value) bool { return mayForce(n.element, element) })
	}
	members := tfvalue.Members(config)
	return slices.ContainsFunc(n.members, func(member *node) bool { return mayForce(member, members[member.name]) })
}
