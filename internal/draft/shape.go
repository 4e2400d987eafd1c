// Package draft holds a resource's configuration in a form that a sweep can edit:
// sets keep an order, and any part can be hidden as unknown.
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
	Min, Max                                int // Max is 0 if there is none

	loose    bool // a list or map of blocks that is held as a tuple or object
	group    bool
	dynamic  bool
	complete bool // every member must be written, if only as null
}

// Root returns the shape of a resource, and how many positions it has.
func Root(b *tfjson.SchemaBlock) (*Shape, int) {
	s := &Shape{Block: true, Settable: true, Required: true}
	s.fill(b)
	return s, s.size()
}

func (s *Shape) size() int {
	n := 1
	if s.Elem != nil {
		return s.Elem.size()
	}
	for _, m := range s.Members {
		n += m.size()
	}
	return n
}

// fill makes s an object, and reports whether it has a dynamic type inside.
func (s *Shape) fill(b *tfjson.SchemaBlock) (dynamic bool) {
	s.Kind = Object
	types := map[string]cty.Type{}
	for _, name := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(b.Attributes)), maps.Keys(b.NestedBlocks)))) {
		m := &Shape{Name: name, Parent: s}
		if a := b.Attributes[name]; a != nil {
			m.Required, m.Computed, m.WriteOnly, m.Description = a.Required, a.Computed, a.WriteOnly, a.Description
			// SDKv2 declares its id as Optional, and nobody sets it.
			m.Settable = a.Required || a.Optional && (name != "id" || s.Parent != nil || !a.Computed)
			if n := a.AttributeNestedType; n != nil {
				dynamic = m.nest(n.NestingMode, &tfjson.SchemaBlock{Attributes: n.Attributes}) || dynamic
			} else {
				m.fromType(a.AttributeType)
				dynamic = dynamic || a.AttributeType.HasDynamicTypes()
			}
		} else {
			n := b.NestedBlocks[name]
			m.Block, m.Settable, m.Required = true, true, n.MinItems > 0
			m.Min, m.Max = int(min(n.MinItems, 100)), int(min(n.MaxItems, 100))
			m.loose = m.nest(n.NestingMode, n.Block)
			dynamic = dynamic || m.loose
		}
		s.Members, types[name] = append(s.Members, m), m.Type
	}
	s.Type = cty.Object(types)
	return dynamic
}

func (s *Shape) nest(mode tfjson.SchemaNestingMode, b *tfjson.SchemaBlock) (dynamic bool) {
	kind, ok := map[tfjson.SchemaNestingMode]Kind{"list": List, "set": Set, "map": Map}[mode]
	if !ok {
		s.group = mode == tfjson.SchemaNestingModeGroup
		return s.fill(b)
	}
	s.Elem = &Shape{Parent: s, Block: s.Block, Settable: true}
	dynamic = s.Elem.fill(b)
	s.collect(kind)
	return dynamic
}

func (s *Shape) collect(kind Kind) {
	s.Kind, s.Type = kind, map[Kind]func(cty.Type) cty.Type{List: cty.List, Set: cty.Set, Map: cty.Map}[kind](s.Elem.Type)
}

func (s *Shape) fromType(ty cty.Type) {
	switch s.Type = ty; {
	case ty == cty.DynamicPseudoType:
		s.Type, s.dynamic = cty.String, true
	case ty.IsCollectionType():
		s.Elem = &Shape{Parent: s, Settable: true}
		s.Elem.fromType(ty.ElementType())
		kind := Map
		if ty.IsListType() {
			kind = List
		} else if ty.IsSetType() {
			kind = Set
		}
		s.collect(kind)
	case ty.IsObjectType():
		attrs := map[string]*tfjson.SchemaAttribute{}
		for name, aty := range ty.AttributeTypes() {
			attrs[name] = &tfjson.SchemaAttribute{AttributeType: aty, Optional: true}
		}
		s.fill(&tfjson.SchemaBlock{Attributes: attrs})
		s.complete = true
	}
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
	if s = s.Named(); s.Parent == nil || s.Parent.Named().Parent == nil {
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
	return s.Parent != nil && (s.Parent.Elem != nil && !s.Parent.loose || s.Parent.inCollection())
}

// Slots lists what can be configured under s, outermost first.
func (s *Shape) Slots() (slots []*Shape) {
	for queue := []*Shape{s}; len(queue) > 0; queue = queue[1:] {
		if e := queue[0].Elem; e != nil {
			queue = append(queue, e)
		}
		for _, m := range queue[0].Members {
			if m.Settable {
				slots, queue = append(slots, m), append(queue, m)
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
