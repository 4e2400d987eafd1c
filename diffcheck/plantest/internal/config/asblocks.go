package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/dynblock"
	"github.com/hashicorp/hcl/v2/hcldec"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/convert"
)

// An attribute that is a list or a set of objects may be written as blocks, as SDKv2's
// SchemaConfigModeAttr expects: ingress { port = 22 } for ingress = [{ port = 22, … }].

// asBlock returns the schema of one such block, or nil if a cannot be written so.
func asBlock(a *tfjson.SchemaAttribute) *tfjson.SchemaBlock {
	if a == nil || a.AttributeNestedType != nil {
		return nil
	}
	ty := a.AttributeType
	if (!ty.IsListType() && !ty.IsSetType()) || !ty.ElementType().IsObjectType() || ty.HasDynamicTypes() {
		return nil
	}
	block := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}}
	for name, memberType := range ty.ElementType().AttributeTypes() {
		block.Attributes[name] = &tfjson.SchemaAttribute{AttributeType: memberType, Optional: true, Sensitive: a.Sensitive}
	}
	return block
}

// gatherBlocks edits a body: blocks that stand for an attribute become that attribute.
func gatherBlocks(body *hclsyntax.Body, schema *tfjson.SchemaBlock) {
	var kept hclsyntax.Blocks
	gathered := map[string]*blocksAsValue{}
	for _, block := range body.Blocks {
		nested := NestedOf(block)
		element := asBlock(schema.Attributes[nested.Name])
		// With both spellings at once, HCL refuses the block.
		if element == nil || body.Attributes[nested.Name] != nil {
			if inner := schema.NestedBlocks[nested.Name]; inner != nil {
				gatherBlocks(nested.Content, inner.Block)
			}
			kept = append(kept, block)
			continue
		}
		gatherBlocks(nested.Content, element)
		if gathered[nested.Name] == nil {
			ty := schema.Attributes[nested.Name].AttributeType
			gathered[nested.Name] = &blocksAsValue{
				LiteralValueExpr: &hclsyntax.LiteralValueExpr{SrcRange: block.Range()},
				name:             nested.Name,
				ty:               ty,
				spec:             blockSpec(element, ty.ElementType(), nil),
			}
		}
		gathered[nested.Name].blocks = append(gathered[nested.Name].blocks, block)
	}
	body.Blocks = kept
	for name, expr := range gathered {
		body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: expr, SrcRange: expr.Range(), NameRange: expr.Range()}
	}
}

// blocksAsValue is the expression of such an attribute.
type blocksAsValue struct {
	*hclsyntax.LiteralValueExpr // only for the methods that an expression must have

	name   string
	ty     cty.Type
	spec   hcldec.Spec // of one block
	blocks hclsyntax.Blocks
}

func (e *blocksAsValue) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	expanded := dynblock.Expand(&hclsyntax.Body{Blocks: e.blocks}, ctx)
	content, diags := expanded.Content(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: e.name}}})
	var elements []cty.Value
	for _, block := range content.Blocks {
		element, more := hcldec.Decode(block.Body, e.spec, ctx)
		elements = append(elements, element)
		diags = append(diags, more...)
	}
	// A dynamic block that yields none leaves the attribute unset, and not empty.
	if diags.HasErrors() || len(elements) == 0 {
		return cty.NullVal(e.ty), diags
	}
	return convert.Sequence(e.ty, elements), diags
}
