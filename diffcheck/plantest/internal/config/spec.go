package config

import (
	"github.com/hashicorp/hcl/v2/hcldec"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/internal/emptyblock"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// setBody prepares a body, from which the meta-arguments are gone, for evaluation.
func (n *Node) setBody(body *hclsyntax.Body, schema *tfschema.Schema) {
	gatherBlocks(body, schema.Block)
	n.Schema = schema
	n.body = body
	n.spec = blockSpec(schema.Block, schema.Type, []*hclsyntax.Body{body})
}

// blockSpec tells HCL how to decode bodies whose values have the type ty. It goes only
// into the nested blocks that they have, since a schema may have thousands.
func blockSpec(block *tfjson.SchemaBlock, ty cty.Type, bodies []*hclsyntax.Body) hcldec.Spec {
	written := map[string][]*hclsyntax.Body{}
	for _, body := range bodies {
		for _, inner := range body.Blocks {
			nested := NestedOf(inner)
			written[nested.Name] = append(written[nested.Name], nested.Content)
		}
	}
	spec := hcldec.ObjectSpec{}
	for name, a := range block.Attributes {
		spec[name] = &hcldec.AttrSpec{Name: name, Type: writtenType(a), Required: a.Required}
	}
	for name, nested := range block.NestedBlocks {
		if len(written[name]) == 0 && nested.MinItems == 0 {
			spec[name] = &hcldec.LiteralSpec{Value: emptyblock.Absent(nested, ty.AttributeType(name))}
		} else {
			spec[name] = nestedSpec(name, nested, ty.AttributeType(name), written[name])
		}
	}
	return spec
}

// nestedSpec is for the blocks of one name, which together have the type ty.
func nestedSpec(name string, nested *tfjson.SchemaBlockType, ty cty.Type, bodies []*hclsyntax.Body) hcldec.Spec {
	elementType := ty
	isDynamic := ty == cty.DynamicPseudoType
	if ty.IsCollectionType() {
		elementType = ty.ElementType()
	} else if isDynamic {
		elementType, _ = diffcheck.ImpliedType(nested.Block) // it is part of a schema that has passed
	}
	inner := blockSpec(nested.Block, elementType, bodies)
	atLeast, atMost := int(min(nested.MinItems, 1<<20)), int(min(nested.MaxItems, 1<<20))

	switch mode := nested.NestingMode; {
	case mode == tfschema.Single:
		return &hcldec.BlockSpec{TypeName: name, Nested: inner, Required: atLeast == 1}
	case mode == tfschema.Group:
		return &hcldec.DefaultSpec{
			Primary: &hcldec.BlockSpec{TypeName: name, Nested: inner},
			Default: &hcldec.LiteralSpec{Value: emptyblock.Of(nested.Block, elementType)},
		}
	case mode == tfschema.Set:
		return &hcldec.BlockSetSpec{TypeName: name, Nested: inner, MinItems: atLeast, MaxItems: atMost}
	case mode == tfschema.List && isDynamic:
		return &hcldec.BlockTupleSpec{TypeName: name, Nested: inner, MinItems: atLeast, MaxItems: atMost}
	case mode == tfschema.List:
		return &hcldec.BlockListSpec{TypeName: name, Nested: inner, MinItems: atLeast, MaxItems: atMost}
	case isDynamic:
		return &hcldec.BlockObjectSpec{TypeName: name, Nested: inner, LabelNames: []string{"key"}}
	}
	return &hcldec.BlockMapSpec{TypeName: name, Nested: inner, LabelNames: []string{"key"}}
}

// writtenType lets a configuration leave out a nested attribute's optional members.
func writtenType(a *tfjson.SchemaAttribute) cty.Type {
	nested := a.AttributeNestedType
	if nested == nil {
		return a.AttributeType
	}
	types := map[string]cty.Type{}
	var optional []string
	for name, inner := range nested.Attributes {
		types[name] = writtenType(inner)
		if !inner.Required {
			optional = append(optional, name)
		}
	}
	object := cty.ObjectWithOptionalAttrs(types, optional)
	switch nested.NestingMode {
	case tfschema.List:
		return cty.List(object)
	case tfschema.Set:
		return cty.Set(object)
	case tfschema.Map:
		return cty.Map(object)
	}
	return object
}
