package plantest

import (
	"fmt"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// encoder keeps the first error, so that a request can be written as one literal.
type encoder struct {
	ty  cty.Type
	err error
}

func (e *encoder) value(v cty.Value) *tfprotov6.DynamicValue {
	data, err := msgpack.Marshal(v, e.ty)
	if e.err == nil {
		e.err = err
	}
	return &tfprotov6.DynamicValue{MsgPack: data}
}

func (s *schema) null() cty.Value { return cty.NullVal(s.ty) }

func (s *schema) decode(v *tfprotov6.DynamicValue) (out cty.Value, err error) {
	switch {
	case v != nil && len(v.MsgPack) > 0:
		out, err = msgpack.Unmarshal(v.MsgPack, s.ty)
	case v != nil && len(v.JSON) > 0:
		out, err = ctyjson.Unmarshal(v.JSON, s.ty)
	default:
		out = s.null()
	}
	if err != nil {
		return s.null(), fmt.Errorf("the provider returned a value that does not fit its schema: %w", err)
	}
	return out, nil
}

// fromAttributePath stops at a set, as the protocol does on the wire.
func fromAttributePath(p *tftypes.AttributePath) (path cty.Path) {
	for _, step := range p.Steps() {
		switch step := step.(type) {
		case tftypes.AttributeName:
			path = path.GetAttr(string(step))
		case tftypes.ElementKeyString:
			path = path.IndexString(string(step))
		case tftypes.ElementKeyInt:
			path = path.IndexInt(int(step))
		default:
			return path
		}
	}
	return path
}

func formatPath(path cty.Path) string {
	var b strings.Builder
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			b.WriteString("." + step.Name)
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				b.WriteString("[" + strconv.Quote(step.Key.AsString()) + "]")
			} else {
				b.WriteString("[" + step.Key.AsBigFloat().String() + "]")
			}
		}
	}
	return b.String()
}

func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func definitelyEqual(a, b cty.Value) bool { return a.RawEquals(b) && a.IsWhollyKnown() }

// emptyCollection has no elements and the type ty, or suits the nesting mode if ty is dynamic.
func emptyCollection(ty cty.Type, mode tfjson.SchemaNestingMode) cty.Value {
	switch {
	case ty.IsListType():
		return cty.ListValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetValEmpty(ty.ElementType())
	case ty.IsMapType():
		return cty.MapValEmpty(ty.ElementType())
	case mode == keyed:
		return cty.EmptyObjectVal
	}
	return cty.EmptyTupleVal
}

// emptyObject is the value of a block in which nothing is written.
func emptyObject(b *tfjson.SchemaBlock, ty cty.Type) cty.Value {
	attrs := make(map[string]cty.Value, len(ty.AttributeTypes()))
	for name, aty := range ty.AttributeTypes() {
		switch n := b.NestedBlocks[name]; {
		case n == nil || n.NestingMode == single:
			attrs[name] = cty.NullVal(aty)
		case n.NestingMode == group:
			attrs[name] = emptyObject(n.Block, aty)
		default:
			attrs[name] = emptyCollection(aty, n.NestingMode)
		}
	}
	return cty.ObjectVal(attrs)
}

// mapElements returns a collection like v, with f of each element.
func mapElements(v cty.Value, f func(cty.Value) cty.Value) cty.Value {
	if !present(v) || v.LengthInt() == 0 {
		return v
	}
	ty := v.Type()
	if ty.IsMapType() || ty.IsObjectType() {
		entries := v.AsValueMap()
		for k, e := range entries {
			entries[k] = f(e)
		}
		if ty.IsMapType() {
			return cty.MapVal(entries)
		}
		return cty.ObjectVal(entries)
	}
	members := v.AsValueSlice()
	for i, e := range members {
		members[i] = f(e)
	}
	switch {
	case ty.IsSetType():
		return cty.SetVal(members)
	case ty.IsListType():
		return cty.ListVal(members)
	}
	return cty.TupleVal(members)
}

// normalize turns absent blocks into empty ones, as Terraform does with each state it reads.
func normalize(b *tfjson.SchemaBlock, v cty.Value) cty.Value {
	if !present(v) || len(b.NestedBlocks) == 0 {
		return v
	}
	attrs := v.AsValueMap()
	for name, n := range b.NestedBlocks {
		switch e := attrs[name]; {
		case n.NestingMode == keyed || n.NestingMode == list && !e.Type().IsListType():
		case n.NestingMode == group && e.IsNull():
			attrs[name] = emptyObject(n.Block, e.Type())
		case n.NestingMode == group || n.NestingMode == single:
			attrs[name] = normalize(n.Block, e)
		case e.IsNull():
			attrs[name] = emptyCollection(e.Type(), n.NestingMode)
		default:
			attrs[name] = mapElements(e, func(e cty.Value) cty.Value { return normalize(n.Block, e) })
		}
	}
	return cty.ObjectVal(attrs)
}

// mapAttributes returns a block's value with f of each attribute, at any depth of
// blocks and nested attributes. f sees the inner ones first.
func mapAttributes(b *tfjson.SchemaBlock, v cty.Value, f func(name string, a *tfjson.SchemaAttribute, v cty.Value) cty.Value) cty.Value {
	if !present(v) || v.LengthInt() == 0 {
		return v
	}
	within := func(mode tfjson.SchemaNestingMode, inner *tfjson.SchemaBlock, v cty.Value) cty.Value {
		if mode == single || mode == group {
			return mapAttributes(inner, v, f)
		}
		return mapElements(v, func(e cty.Value) cty.Value { return mapAttributes(inner, e, f) })
	}
	attrs := v.AsValueMap()
	for name, a := range b.Attributes {
		if n := a.AttributeNestedType; n != nil {
			attrs[name] = within(n.NestingMode, &tfjson.SchemaBlock{Attributes: n.Attributes}, attrs[name])
		}
		attrs[name] = f(name, a, attrs[name])
	}
	for name, n := range b.NestedBlocks {
		attrs[name] = within(n.NestingMode, n.Block, attrs[name])
	}
	return cty.ObjectVal(attrs)
}
