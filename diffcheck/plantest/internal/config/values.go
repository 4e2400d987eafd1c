package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// This file has the blocks that only name a value: locals and output.

func (c *Config) addLocals(block *hclsyntax.Block) error {
	if err := onlyKnown(block, nil, nil); err != nil {
		return err
	}
	for _, a := range Attributes(block.Body) {
		n := &Node{Kind: Local, Name: "local." + a.Name, At: a.NameRange, expr: a.Expr}
		if err := c.add(n, a.Expr.Variables()); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) addOutput(block *hclsyntax.Block) error {
	if err := onlyKnown(block, []string{"value", "description", "sensitive", "depends_on"}, nil); err != nil {
		return err
	}
	value := block.Body.Attributes["value"]
	if value == nil {
		return ErrorAt(block.TypeRange, "the output %q has no value", block.Labels[0])
	}
	n := &Node{Kind: Output, Name: "output." + block.Labels[0], At: block.TypeRange, expr: value.Expr}
	return c.add(n, traversalsIn(block.Body, nil))
}

// onlyKnown refuses the arguments and nested blocks that are not listed. Nil arguments allow any.
func onlyKnown(block *hclsyntax.Block, arguments, blocks []string) error {
	for _, a := range Attributes(block.Body) {
		if arguments != nil && !slices.Contains(arguments, a.Name) {
			return ErrorAt(a.NameRange, "%q in %s is not supported", a.Name, block.Type)
		}
	}
	for _, inner := range block.Body.Blocks {
		if !slices.Contains(blocks, inner.Type) {
			return ErrorAt(inner.TypeRange, "a %q block in %s is not supported", inner.Type, block.Type)
		}
	}
	return nil
}

// literalBool is false for an argument that is not written.
func literalBool(a *hclsyntax.Attribute) (bool, error) {
	if a == nil {
		return false, nil
	}
	written, diags := a.Expr.Value(nil)
	v, err := convert.Convert(written, cty.Bool)
	if diags.HasErrors() || err != nil || v.IsNull() {
		return false, ErrorAt(a.NameRange, "%s must be true or false", a.Name)
	}
	return v.True(), nil
}
