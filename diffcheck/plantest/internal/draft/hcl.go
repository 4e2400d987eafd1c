package draft

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// HCL writes d as a block, with unknown() around what is unknown.
func (d *Draft) HCL(blockType string, labels ...string) string {
	file := hclwrite.NewEmptyFile()
	d.writeBody(file.Body().AppendNewBlock(blockType, labels).Body())
	return string(hclwrite.Format(file.Bytes()))
}

// Body is HCL without the block around it.
func (d *Draft) Body() string {
	file := hclwrite.NewEmptyFile()
	d.writeBody(file.Body())
	return string(file.Bytes())
}

func (d *Draft) writeBody(body *hclwrite.Body) {
	for _, name := range d.Keys() {
		if part := d.Parts[name]; !part.Shape.Block {
			body.SetAttributeRaw(name, part.tokens())
		}
	}
	for _, name := range d.Keys() {
		switch part := d.Parts[name]; {
		case !part.Shape.Block, part.Null && !part.Unknown:
		case part.Shape.Kind == Object:
			part.writeBody(body.AppendNewBlock(name, nil).Body())
		default:
			part.writeBlocks(body)
		}
	}
}

func (d *Draft) writeBlocks(body *hclwrite.Body) {
	for _, key := range d.Keys() {
		var block *hclwrite.Block
		switch {
		case d.Unknown:
			forEach := cty.TupleVal([]cty.Value{cty.NumberIntVal(1)})
			if d.Null {
				forEach = cty.EmptyTupleVal
			}
			dynamic := body.AppendNewBlock("dynamic", []string{d.Shape.Name}).Body()
			dynamic.SetAttributeRaw("for_each", hclwrite.TokensForFunctionCall("unknown", hclwrite.TokensForValue(forEach)))
			block = dynamic.AppendNewBlock("content", nil)
		case d.Shape.Kind == Map:
			block = body.AppendNewBlock(d.Shape.Name, []string{key})
		default:
			block = body.AppendNewBlock(d.Shape.Name, nil)
		}
		d.Parts[key].writeBody(block.Body())
	}
}

func (d *Draft) tokens() hclwrite.Tokens {
	null := hclwrite.TokensForIdentifier("null")
	tokens := null
	switch s := d.Shape; {
	case d.Null:
	case d.Expr != "":
		tokens = hclwrite.TokensForIdentifier(d.Expr)
	case s.Kind == Leaf:
		tokens = hclwrite.TokensForValue(d.Leaf)
	case s.Kind == List || s.Kind == Set:
		var elements []hclwrite.Tokens
		for _, key := range d.Keys() {
			elements = append(elements, d.Parts[key].tokens())
		}
		tokens = hclwrite.TokensForTuple(elements)
	default:
		var entries []hclwrite.ObjectAttrTokens
		for _, key := range d.Keys() {
			entries = append(entries, hclwrite.ObjectAttrTokens{Name: keyTokens(key), Value: d.Parts[key].tokens()})
		}
		for _, m := range s.Members {
			if s.complete && d.Parts[m.Name] == nil {
				entries = append(entries, hclwrite.ObjectAttrTokens{Name: keyTokens(m.Name), Value: null})
			}
		}
		tokens = hclwrite.TokensForObject(entries)
	}
	if d.Unknown {
		return hclwrite.TokensForFunctionCall("unknown", tokens)
	}
	return tokens
}

func keyTokens(key string) hclwrite.Tokens {
	if hclsyntax.ValidIdentifier(key) && key != "for" && key != "null" {
		return hclwrite.TokensForIdentifier(key)
	}
	return hclwrite.TokensForValue(cty.StringVal(key))
}
