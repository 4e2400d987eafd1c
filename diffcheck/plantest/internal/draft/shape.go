// Package draft holds a resource's configuration in a form that a sweep can edit:
// sets keep an order, and any part can be made unknown.
//
//	root, _ := draft.Root(schema.Block)
//	d := draft.FromValue(root, configured, nil).UnknownAt(draft.Place{"name"})
//	d.HCL("resource", "acme_thing", "a") // … name = unknown("a") …
package draft

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// Kind is how a value is made up.
type Kind int

// The kinds.
const (
	Leaf Kind = iota
	Object
	List
	Set
	Map
)

// Shape is one position in a schema, whether a block, an attribute or a part of
// an attribute's type.
type Shape struct {
	Name        string // "" for an element
	Description string
	Kind        Kind
	Type        cty.Type // with strings for dynamic types
	Parent      *Shape
	Elem        *Shape
	Members     []*Shape // by name, those that cannot be configured included

	Block                                   bool // it is written as blocks, or is one of them
	Required, Computed, Settable, WriteOnly bool
	Sensitive                               bool
	Min, Max                                int // Max is 0 if there is none

	declared cty.Type // Type as the schema has it
	loose    bool     // a list or map of blocks that is held as a tuple or object
	group    bool     // a block that is never null
	dynamic  bool     // a leaf of any type
	complete bool     // every member must be written, if only as null
}

// Root returns the shape of a resource, and how many positions it has.
func Root(b *tfjson.SchemaBlock) (*Shape, int) {
	s := &Shape{Block: true, Settable: true, Required: true}
	s.fill(b)
	return s, s.size()
}

func (s *Shape) size() int {
	if s.Elem != nil {
		return s.Elem.size()
	}
	n := 1
	for _, m := range s.Members {
		n += m.size()
	}
	return n
}

// fill makes s an object, and reports whether it has a dynamic type inside.
func (s *Shape) fill(b *tfjson.SchemaBlock) (hasDynamic bool) {
	s.Kind = Object
	names := slices.AppendSeq(slices.Collect(maps.Keys(b.Attributes)), maps.Keys(b.NestedBlocks))
	slices.Sort(names)
	types, declared := map[string]cty.Type{}, map[string]cty.Type{}
	for _, name := range names {
		m := &Shape{Name: name, Parent: s}
		var isDynamic bool
		if a := b.Attributes[name]; a != nil {
			isDynamic = m.fromAttribute(a)
		} else {
			isDynamic = m.fromBlock(b.NestedBlocks[name])
		}
		hasDynamic = hasDynamic || isDynamic
		s.Members = append(s.Members, m)
		types[name], declared[name] = m.Type, m.declared
	}
	s.Type = cty.Object(types)
	s.declared = s.Type
	if hasDynamic {
		s.declared = cty.Object(declared)
	}
	return hasDynamic
}

func (s *Shape) fromAttribute(a *tfjson.SchemaAttribute) (hasDynamic bool) {
	s.Required, s.Computed, s.WriteOnly, s.Description = a.Required, a.Computed, a.WriteOnly, a.Description
	s.Sensitive = a.Sensitive
	// SDKv2 declares its id as Optional, and nobody sets it.
	isID := s.Name == "id" && s.Parent.Parent == nil && a.Computed
	s.Settable = a.Required || (a.Optional && !isID)
	if nested := a.AttributeNestedType; nested != nil {
		return s.nest(nested.NestingMode, &tfjson.SchemaBlock{Attributes: nested.Attributes})
	}
	s.fromType(a.AttributeType)
	return a.AttributeType.HasDynamicTypes()
}

func (s *Shape) fromBlock(b *tfjson.SchemaBlockType) (hasDynamic bool) {
	s.Block, s.Settable, s.Required = true, true, b.MinItems > 0
	s.Min, s.Max = int(min(b.MinItems, 100)), int(min(b.MaxItems, 100))
	hasDynamic = s.nest(b.NestingMode, b.Block)
	s.loose = hasDynamic && s.Elem != nil
	if s.loose {
		s.declared = cty.DynamicPseudoType
	}
	return hasDynamic
}

var collectionKinds = map[tfjson.SchemaNestingMode]Kind{
	tfjson.SchemaNestingModeList: List, tfjson.SchemaNestingModeSet: Set, tfjson.SchemaNestingModeMap: Map,
}

func (s *Shape) nest(mode tfjson.SchemaNestingMode, b *tfjson.SchemaBlock) (hasDynamic bool) {
	kind, isCollection := collectionKinds[mode]
	if !isCollection {
		s.group = mode == tfjson.SchemaNestingModeGroup
		return s.fill(b)
	}
	s.Elem = &Shape{Parent: s, Block: s.Block, Settable: true}
	hasDynamic = s.Elem.fill(b)
	s.collect(kind)
	return hasDynamic
}

var collectionTypes = map[Kind]func(cty.Type) cty.Type{List: cty.List, Set: cty.Set, Map: cty.Map}

func (s *Shape) collect(kind Kind) {
	s.Kind = kind
	s.Type = collectionTypes[kind](s.Elem.Type)
	s.declared = collectionTypes[kind](s.Elem.declared)
}

func (s *Shape) fromType(ty cty.Type) {
	s.Type, s.declared = ty, ty
	if ty.IsCollectionType() {
		s.Elem = &Shape{Parent: s, Settable: true}
		s.Elem.fromType(ty.ElementType())
	}
	switch {
	case ty == cty.DynamicPseudoType:
		s.Type, s.dynamic = cty.String, true
	case ty.IsListType():
		s.collect(List)
	case ty.IsSetType():
		s.collect(Set)
	case ty.IsMapType():
		s.collect(Map)
	case ty.IsObjectType():
		members := map[string]*tfjson.SchemaAttribute{}
		for name, memberType := range ty.AttributeTypes() {
			members[name] = &tfjson.SchemaAttribute{AttributeType: memberType, Optional: true}
		}
		s.fill(&tfjson.SchemaBlock{Attributes: members})
		s.complete = true
	}
}

// CanBeUnknown reports whether HCL can make a value of this shape unknown as a whole.
func (s *Shape) CanBeUnknown() bool { return !s.Block || s.Kind == List || s.Kind == Set }

// OccursOnce reports a block that must be written exactly once. Nobody writes that as a dynamic block.
func (s *Shape) OccursOnce() bool { return s.Block && s.Min == 1 && s.Max == 1 }

// TakesAnyType reports a dynamic attribute whose value may be an object or a tuple.
func (s *Shape) TakesAnyType() bool { return s.dynamic && !s.inCollection() }

// AcceptsBlocks reports what may be written as blocks: those, and a list or set of plain objects, as SDKv2 has them.
func (s *Shape) AcceptsBlocks() bool {
	return s.Block || (s.Elem != nil && s.Kind != Map && s.Elem.complete)
}

// HasOwnFlags is false for a member of an attribute's object type, which is as settable and as sensitive as the attribute.
func (s *Shape) HasOwnFlags() bool { return !s.Parent.complete }

// IsStringMap reports whether s is such a map as tags are.
func (s *Shape) IsStringMap() bool { return s.Kind == Map && s.Elem.Type == cty.String }

// InTimeouts reports whether s is, or lies in, SDKv2's timeouts block.
func (s *Shape) InTimeouts() bool {
	for s.Parent != nil && s.Parent.Parent != nil {
		s = s.Parent
	}
	return s.Name == "timeouts" && s.Block && s.Kind == Object
}

// Member returns the member of an object, or nil.
func (s *Shape) Member(name string) *Shape {
	if i, ok := slices.BinarySearchFunc(s.Members, name, func(m *Shape, name string) int { return strings.Compare(m.Name, name) }); ok {
		return s.Members[i]
	}
	return nil
}

// Named is the attribute or block that s is, or is an element of.
func (s *Shape) Named() *Shape {
	for s.Name == "" && s.Parent != nil {
		s = s.Parent
	}
	return s
}

// Path is the dotted names that lead to s.
func (s *Shape) Path() string {
	s = s.Named()
	if s.Parent == nil || s.Parent.Named().Parent == nil {
		return s.Name
	}
	return s.Parent.Path() + "." + s.Name
}

// Within reports whether s is outer or lies inside it.
func (s *Shape) Within(outer *Shape) bool {
	for ; s != nil; s = s.Parent {
		if s == outer {
			return true
		}
	}
	return false
}

// InSet reports whether s lies inside a set's element.
func (s *Shape) InSet() bool {
	return s.Parent != nil && (s.Parent.Kind == Set || s.Parent.InSet())
}

// inCollection reports whether s must have the same type as its counterparts in other elements.
func (s *Shape) inCollection() bool {
	if s.Parent == nil {
		return false
	}
	return (s.Parent.Elem != nil && !s.Parent.loose) || s.Parent.inCollection()
}

// Slots lists what can be configured under s, outermost first.
func (s *Shape) Slots() (slots []*Shape) {
	for queue := []*Shape{s}; len(queue) > 0; queue = queue[1:] {
		if e := queue[0].Elem; e != nil {
			queue = append(queue, e)
		}
		for _, m := range queue[0].Members {
			if m.Settable {
				slots = append(slots, m)
				queue = append(queue, m)
			}
		}
	}
	return slots
}

// Place is where s is in a draft: in the first element of each collection.
func (s *Shape) Place() Place {
	switch {
	case s.Parent == nil:
		return nil
	case s.Name == "":
		return s.Parent.Place().To(ElementKey(0))
	}
	return s.Parent.Place().To(s.Name)
}
