package fwguard

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/fwplan"
	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

type kind int

const (
	opaqueKind kind = iota // a dynamic value or a tuple, which is compared as a whole
	stringKind
	numberKind
	boolKind
	objectKind
	listKind
	setKind
	mapKind
)

// node is one position in a schema: the resource, an attribute, a block, or a part of
// an attribute's type. It does not change once the schema is compiled.
type node struct {
	name     string // "" for the resource and for an element
	path     string // as in ".rule[*].port"
	id       uint64 // differs from node to node
	kind     kind
	attrType attr.Type
	tfType   tftypes.Type

	parent  *node
	elem    *node   // of a list, set or map
	members []*node // of an object, by name

	// member is the attribute or block that the node is. It is nil for a part of a type.
	member                                  *fwplan.Member
	computed, required, optional, writeOnly bool
	// sensitive says that the node is marked so, or lies within one that is.
	sensitive bool

	rules rules
	// holdsChosen says that an attribute with ServerChooses lies at or below the node.
	holdsChosen bool

	// Of an attribute with DependsOn:
	pinned bool
	inputs []input
	// holdsPinned says that such an attribute lies at or below the node.
	holdsPinned bool
}

// placed is a rule, and the node at which the author wrote it.
type placed struct {
	Rule
	at *node
}

// compile turns the schema that a plan carries into a tree, with each rule attached.
func compile(ctx context.Context, plan tfsdk.Plan) (root *node, err error) {
	defer safe.Recover(&err, "fwguard: reading the schema")
	var found []placed
	root = newNode(ctx, nil, "", plan.Schema.Type())
	root.addMembers(ctx, fwplan.Root(plan), &found)

	// DependsOn looks at other attributes, so rules wait for the whole tree.
	var errs []error
	for _, p := range found {
		errs = append(errs, p.compile(ctx))
	}
	return root, errors.Join(errs...)
}

func (p placed) compile(ctx context.Context) error {
	if p.rule == nil {
		return fmt.Errorf("%s: fwguard.Rule{} is no rule: make one with a function such as fwguard.Exact", p.at.path)
	}
	p.rule.compiled.Store(true)
	if err := p.rule.attach(ctx, p.at); err != nil {
		return fmt.Errorf("%s: fwguard.%s does not fit: %w", p.at.path, p.name(), err)
	}
	return nil
}

var seed = maphash.MakeSeed()

// newNode builds the node for a type, without the members of an object.
func newNode(ctx context.Context, parent *node, name string, attrType attr.Type) *node {
	n := &node{name: name, parent: parent, attrType: attrType, tfType: attrType.TerraformType(ctx)}
	n.kind = kindOf(n.tfType)
	n.id = maphash.String(seed, name)
	if parent != nil {
		n.id = mix(parent.id, n.id)
		n.path = parent.path + "." + name
		if name == "" {
			n.path = parent.path + "[*]"
		}
		n.sensitive = parent.sensitive
		n.rules.semantic = semanticEquality(n.samples(ctx))
	}
	return n
}

// samples returns values of the Go types that the node's values may have. A custom type
// need not have a ValueType of its own, and may give a plain value for null.
func (n *node) samples(ctx context.Context) []attr.Value {
	samples := []attr.Value{n.attrType.ValueType(ctx)}
	null, err := n.attrType.ValueFromTerraform(ctx, tfvalue.Null(n.tfType))
	if err == nil {
		samples = append(samples, null)
	}
	return samples
}

func kindOf(ty tftypes.Type) kind {
	switch ty.(type) {
	case tftypes.Object:
		return objectKind
	case tftypes.List:
		return listKind
	case tftypes.Set:
		return setKind
	case tftypes.Map:
		return mapKind
	}
	switch {
	case tfvalue.IsString(ty):
		return stringKind
	case tfvalue.IsNumber(ty):
		return numberKind
	case tfvalue.IsBool(ty):
		return boolKind
	}
	return opaqueKind
}

func (n *node) addMembers(ctx context.Context, members map[string]fwplan.Member, found *[]placed) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member := members[name]
		child := newNode(ctx, n, name, member.Type())
		child.member = &member
		if a := member.Attribute; a != nil {
			child.computed, child.required, child.optional = a.IsComputed(), a.IsRequired(), a.IsOptional()
			child.writeOnly = a.IsWriteOnly()
			child.sensitive = child.sensitive || a.IsSensitive()
		}
		child.takeModifiers(member.Modifiers(), found)
		child.addContent(ctx, found)
		n.members = append(n.members, child)
	}
}

// addContent builds what lies within an attribute or a block.
func (n *node) addContent(ctx context.Context, found *[]placed) {
	nested := n.member.Members()
	if nested == nil {
		n.addParts(ctx)
		return
	}
	object := n
	if collection, ok := n.attrType.(attr.TypeWithElementType); ok {
		object = newNode(ctx, n, "", collection.ElementType())
		object.takeModifiers(n.member.ElementModifiers(), found)
		n.elem = object
	}
	object.addMembers(ctx, nested, found)
}

// addParts builds what lies within a plain type.
func (n *node) addParts(ctx context.Context) {
	switch ty := n.attrType.(type) {
	case attr.TypeWithElementType:
		n.elem = newNode(ctx, n, "", ty.ElementType())
		n.elem.addParts(ctx)
	case attr.TypeWithAttributeTypes:
		types := ty.AttributeTypes()
		for _, name := range slices.Sorted(maps.Keys(types)) {
			part := newNode(ctx, n, name, types[name])
			part.addParts(ctx)
			n.members = append(n.members, part)
		}
	default:
		if n.kind >= objectKind {
			n.kind = opaqueKind // a custom type that does not say what it holds
		}
	}
}

func (n *node) takeModifiers(modifiers []planmodifier.Describer, found *[]placed) {
	for _, modifier := range modifiers {
		switch r := modifier.(type) {
		case Rule:
			*found = append(*found, placed{Rule: r, at: n})
		case *Rule:
			*found = append(*found, placed{Rule: *r, at: n})
		}
	}
}

// parts returns the nodes directly below n that are no attributes of their own.
func (n *node) parts() []*node {
	if n.elem != nil {
		return []*node{n.elem}
	}
	return slices.DeleteFunc(slices.Clone(n.members), func(m *node) bool { return m.member != nil })
}

// covered returns the nodes that a rule at n covers.
func (n *node) covered() []*node {
	all := []*node{n}
	for _, part := range n.parts() {
		all = append(all, part.covered()...)
	}
	return all
}

// outermost returns the covered nodes that fit, without those inside another that does.
func (n *node) outermost(fits func(*node) bool) []*node {
	if fits(n) {
		return []*node{n}
	}
	var all []*node
	for _, part := range n.parts() {
		all = append(all, part.outermost(fits)...)
	}
	return all
}

func (n *node) named(name string) *node {
	for _, m := range n.members {
		if m.name == name {
			return m
		}
	}
	return nil
}

// child returns the node of an object's member, or of a map's entry.
func (n *node) child(key string) *node {
	if n.elem != nil {
		return n.elem
	}
	return n.named(key)
}

// within reports whether n is outer or lies inside it.
func (n *node) within(outer *node) bool {
	return n != nil && (n == outer || n.parent.within(outer))
}

func (n *node) isBlock() bool { return n.member != nil && n.member.Block != nil }

func (n *node) isDynamic() bool { return n.tfType.Is(tftypes.DynamicPseudoType) }
