// Package sdkplan mends the first plan of an SDKv2 resource, so that the plan made
// during apply cannot contradict it. It is the logic of sdkguard.Server.
//
// The SDK reads an unknown as zero or as unchanged, and spells "not set" within a set in
// three ways, depending on what else changes:
//
//	in a new element                      "" for a string, null for a number or boolean
//	in a kept element of a changed set    null
//	in an unchanged set                   zero
//
// While a value is unknown, nobody can tell which it will be. The rules here only turn
// values unknown, and only where the final plan may differ.
package sdkplan

import (
	"maps"
	"slices"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

type kind int

const (
	primitive  kind = iota
	collection      // a map, list or set of anything but blocks; also the timeouts block
	object          // the resource, or one block
	blockList
	blockSet
)

// node is one position in a resource's schema.
type node struct {
	name    string
	kind    kind
	ty      tftypes.Type
	element *node   // of blocks
	members []*node // of an object

	computed, settable, forceNew, writeOnly, hasDefault bool
	// rewritten says that a StateFunc may plan another value than is configured.
	rewritten bool
	// holdsForceNew says that a ForceNew attribute that users can set is here or inside.
	holdsForceNew bool
}

// Resource is the schema of a resource type, read once.
type Resource struct{ root *node }

// NewResource reads a resource's schema. The protocol's lacks ForceNew, Default and StateFunc.
func NewResource(r *schema.Resource) Resource {
	return Resource{root: newObject(r.SchemaMap(), r.CoreConfigSchema().ImpliedType())}
}

// Type is the type of the resource's values.
func (r Resource) Type() tftypes.Type { return r.root.ty }

func newObject(attributes map[string]*schema.Schema, ty hcty.Type) *node {
	n := &node{kind: object}
	types := map[string]tftypes.Type{}
	for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
		member := newMember(attributes[name], ty.AttributeType(name))
		member.name = name
		n.members = append(n.members, member)
		n.holdsForceNew = n.holdsForceNew || member.holdsForceNew
		types[name] = member.ty
	}
	n.ty = tftypes.Object{AttributeTypes: types}
	return n
}

func newMember(s *schema.Schema, ty hcty.Type) *node {
	n := &node{kind: collection}
	if ty.IsPrimitiveType() {
		n.kind = primitive
	}
	if s == nil { // id and timeouts, which the SDK adds
		n.ty = protoType(ty)
		n.computed = n.kind == primitive
		return n
	}
	n.computed, n.settable, n.writeOnly = s.Computed, s.Required || s.Optional, s.WriteOnly
	n.forceNew = s.ForceNew && n.settable
	n.holdsForceNew = n.forceNew
	n.hasDefault = s.Default != nil || s.DefaultFunc != nil
	n.rewritten = s.StateFunc != nil
	if element, ok := s.Elem.(*schema.Schema); ok && element.StateFunc != nil {
		n.rewritten = true
	}

	block, isBlock := s.Elem.(*schema.Resource)
	if !isBlock || s.Type == schema.TypeMap {
		n.ty = protoType(ty)
		return n
	}
	n.element = newObject(block.SchemaMap(), ty.ElementType())
	n.holdsForceNew = n.holdsForceNew || (n.settable && n.element.holdsForceNew)
	n.kind, n.ty = blockList, tftypes.List{ElementType: n.element.ty}
	if ty.IsSetType() {
		n.kind, n.ty = blockSet, tftypes.Set{ElementType: n.element.ty}
	}
	return n
}

// protoType covers the types that an SDKv2 schema can have.
func protoType(ty hcty.Type) tftypes.Type {
	switch {
	case ty == hcty.Bool:
		return tftypes.Bool
	case ty == hcty.Number:
		return tftypes.Number
	case ty.IsListType():
		return tftypes.List{ElementType: protoType(ty.ElementType())}
	case ty.IsSetType():
		return tftypes.Set{ElementType: protoType(ty.ElementType())}
	case ty.IsMapType():
		return tftypes.Map{ElementType: protoType(ty.ElementType())}
	case ty.IsObjectType():
		return newObject(nil, ty).ty
	}
	return tftypes.String
}

func (n *node) isTimeouts() bool {
	_, isObject := n.ty.(tftypes.Object)
	return n.kind == collection && isObject
}
