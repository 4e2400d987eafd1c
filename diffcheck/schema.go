package diffcheck

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/safe"
)

const maxDepth = 1000

const (
	single = tfjson.SchemaNestingModeSingle
	group  = tfjson.SchemaNestingModeGroup
	list   = tfjson.SchemaNestingModeList
	set    = tfjson.SchemaNestingModeSet
	keyed  = tfjson.SchemaNestingModeMap
)

// object is the checked schema of a block or of a nested attribute's element.
type object struct {
	members []*member // by name
	ty      cty.Type
	source  *tfjson.SchemaBlock
	dynamic bool // it has a dynamic type somewhere inside
}

// member is an attribute or a nested block.
type member struct {
	name    string
	ty      cty.Type
	isBlock bool
	nesting tfjson.SchemaNestingMode
	inner   *object // nil for a plain attribute

	optional, computed, sensitive, writeOnly bool
}

func (m *member) isObject() bool { return m.nesting == single || m.nesting == group }

// ImpliedType returns the type of the values that fit s.
func ImpliedType(s *tfjson.SchemaBlock) (cty.Type, error) {
	schema, err := NewSchema(s)
	if err != nil {
		return cty.NilType, err
	}
	return schema.ImpliedType(), nil
}

func compile(s *tfjson.SchemaBlock) (*object, error) {
	if s == nil {
		return nil, errors.New("diffcheck: the schema is nil")
	}
	c := compiler{blocks: map[*tfjson.SchemaBlock]*object{}}
	o, err := c.object(s.Attributes, s.NestedBlocks)
	if err != nil {
		return nil, fmt.Errorf("diffcheck: schema: .%s: %w", strings.Join(c.path[:min(len(c.path), 20)], "."), err)
	}
	return o, nil
}

type compiler struct {
	path   []string // left at the fault, if there is one
	blocks map[*tfjson.SchemaBlock]*object
}

func (c *compiler) object(attrs map[string]*tfjson.SchemaAttribute, blocks map[string]*tfjson.SchemaBlockType) (*object, error) {
	if len(c.path) > maxDepth {
		return nil, fmt.Errorf("nested more than %d levels deep, or cyclic", maxDepth)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(attrs)), maps.Keys(blocks))
	slices.Sort(names)
	o := &object{source: &tfjson.SchemaBlock{Attributes: attrs, NestedBlocks: blocks}}
	types := make(map[string]cty.Type, len(names))
	for _, name := range names {
		c.path = append(c.path, name)
		m := &member{name: cty.NormalizeString(name)}
		a, isAttr := attrs[name]
		b, isBlock := blocks[name]
		var err error
		switch {
		case m.name != name:
			err = errors.New("the name is not in Unicode's composed form")
		case isAttr && isBlock:
			err = errors.New("is both an attribute and a block")
		case isAttr:
			err = c.attribute(m, a)
		default:
			err = c.block(m, b)
		}
		if err != nil {
			return nil, err
		}
		c.path = c.path[:len(c.path)-1]
		o.members, types[name] = append(o.members, m), m.ty
		o.dynamic = o.dynamic || (m.inner == nil && m.ty.HasDynamicTypes()) || (m.inner != nil && m.inner.dynamic)
	}
	o.ty = cty.Object(types)
	return o, nil
}

func (c *compiler) attribute(m *member, a *tfjson.SchemaAttribute) (err error) {
	switch {
	case a == nil:
		return errors.New("the attribute is nil")
	case (a.AttributeType == cty.NilType) == (a.AttributeNestedType == nil):
		return errors.New("an attribute needs either a type or a nested type")
	}
	m.optional, m.computed, m.sensitive, m.writeOnly = a.Optional, a.Computed, a.Sensitive, a.WriteOnly
	if a.AttributeNestedType == nil {
		return safe.Do("its type is incomplete", func() { m.ty = a.AttributeType.WithoutOptionalAttributesDeep() })
	}
	m.nesting = a.AttributeNestedType.NestingMode
	if m.nesting == group {
		return errors.New("only a block can have the nesting mode group")
	}
	m.inner, err = c.object(a.AttributeNestedType.Attributes, nil)
	if err != nil {
		return err
	}
	return m.wrap()
}

func (c *compiler) block(m *member, b *tfjson.SchemaBlockType) (err error) {
	if b == nil || b.Block == nil {
		return errors.New("the block is nil")
	}
	m.isBlock, m.nesting = true, b.NestingMode
	m.inner = c.blocks[b.Block]
	if m.inner == nil {
		m.inner, err = c.object(b.Block.Attributes, b.Block.NestedBlocks)
		if err != nil {
			return err
		}
		c.blocks[b.Block] = m.inner
	}
	switch {
	case m.inner.dynamic && m.nesting == set:
		return errors.New("a set of blocks cannot hold a dynamic type")
	case m.inner.dynamic && (m.nesting == list || m.nesting == keyed):
		m.ty = cty.DynamicPseudoType // the elements may differ in type
		return nil
	}
	return m.wrap()
}

func (m *member) wrap() error {
	switch m.nesting {
	case single, group:
		m.ty = m.inner.ty
	case list:
		m.ty = cty.List(m.inner.ty)
	case set:
		m.ty = cty.Set(m.inner.ty)
	case keyed:
		m.ty = cty.Map(m.inner.ty)
	default:
		return fmt.Errorf("unknown nesting mode %q", m.nesting)
	}
	return nil
}
