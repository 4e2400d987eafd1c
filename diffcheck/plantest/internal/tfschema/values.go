package tfschema

import (
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfsteady/tfsteady/diffcheck/internal/emptyblock"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// Null is the value of a resource that does not exist.
func (s *Schema) Null() cty.Value { return cty.NullVal(s.Type) }

// An Encoder keeps its first error, so that a request can be written as one literal.
type Encoder struct {
	Type cty.Type
	Err  error
}

// Value encodes v for a request.
func (e *Encoder) Value(v cty.Value) *tfprotov6.DynamicValue {
	data, err := msgpack.Marshal(v, e.Type)
	if e.Err == nil {
		e.Err = err
	}
	return &tfprotov6.DynamicValue{MsgPack: data}
}

// Decode reads a value of a response. One that is missing is null.
func Decode(v *tfprotov6.DynamicValue, ty cty.Type) (cty.Value, error) {
	decoded := cty.NullVal(ty)
	var err error
	switch {
	case v != nil && len(v.MsgPack) > 0:
		decoded, err = msgpack.Unmarshal(v.MsgPack, ty)
	case v != nil && len(v.JSON) > 0:
		decoded, err = ctyjson.Unmarshal(v.JSON, ty)
	}
	if err != nil {
		return cty.NullVal(ty), fmt.Errorf("the provider returned a value that does not fit its schema: %w", err)
	}
	return decoded, nil
}

// Normalize turns absent blocks into empty ones, as Terraform does with each state that it reads.
func (s *Schema) Normalize(v cty.Value) cty.Value { return normalize(s.Block, v) }

func normalize(block *tfjson.SchemaBlock, v cty.Value) cty.Value {
	if !ctyutil.Present(v) || len(block.NestedBlocks) == 0 {
		return v
	}
	members := v.AsValueMap()
	for name, nested := range block.NestedBlocks {
		member := members[name]
		switch mode := nested.NestingMode; {
		case mode == Map, mode == List && !member.Type().IsListType():
			// Terraform leaves these alone.
		case member.IsNull():
			members[name] = emptyblock.Absent(nested, member.Type())
		case mode == Group || mode == Single:
			members[name] = normalize(nested.Block, member)
		default:
			members[name] = ctyutil.MapElements(member, func(element cty.Value) cty.Value { return normalize(nested.Block, element) })
		}
	}
	return cty.ObjectVal(members)
}

// A Visit is one attribute's value, at any depth of blocks and nested attributes.
type Visit struct {
	// Path has names only, such as ".rule.port".
	Path, Name string
	Attribute  *tfjson.SchemaAttribute
	Value      cty.Value
}

// MapAttributes returns v with f of each attribute. f sees the inner ones first.
func (s *Schema) MapAttributes(v cty.Value, f func(Visit) cty.Value) cty.Value {
	return mapAttributes(s.Block, "", v, f)
}

func mapAttributes(block *tfjson.SchemaBlock, path string, v cty.Value, f func(Visit) cty.Value) cty.Value {
	if !ctyutil.Present(v) || v.LengthInt() == 0 {
		return v
	}
	members := v.AsValueMap()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		at := path + "." + name
		inner, mode := Nested(block, name)
		switch {
		case inner == nil:
		case mode == Single || mode == Group:
			members[name] = mapAttributes(inner, at, members[name], f)
		default:
			members[name] = ctyutil.MapElements(members[name], func(element cty.Value) cty.Value { return mapAttributes(inner, at, element, f) })
		}
		if a := block.Attributes[name]; a != nil {
			members[name] = f(Visit{Path: at, Name: name, Attribute: a, Value: members[name]})
		}
	}
	return cty.ObjectVal(members)
}

// Has reports whether is holds for any attribute of the block, at any depth.
func Has(block *tfjson.SchemaBlock, is func(*tfjson.SchemaAttribute) bool) bool {
	for name, a := range block.Attributes {
		inner, _ := Nested(block, name)
		if is(a) || (inner != nil && Has(inner, is)) {
			return true
		}
	}
	for _, nested := range block.NestedBlocks {
		if Has(nested.Block, is) {
			return true
		}
	}
	return false
}

// WriteOnlyValues returns the paths of the write-only attributes that are not null in v.
func (s *Schema) WriteOnlyValues(v cty.Value) (paths []string) {
	if !s.HasWriteOnly {
		return nil
	}
	s.MapAttributes(v, func(at Visit) cty.Value {
		if at.Attribute.WriteOnly && !at.Value.IsNull() && !slices.Contains(paths, at.Path) {
			paths = append(paths, at.Path)
		}
		return at.Value
	})
	return paths
}
