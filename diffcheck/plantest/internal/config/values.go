package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// This file has the blocks that only name a value: locals, variable and output.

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

func (c *Config) addVariable(block *hclsyntax.Block) error {
	arguments := []string{"type", "default", "description", "sensitive", "nullable", "ephemeral"}
	if err := onlyKnown(block, arguments, []string{"validation"}); err != nil {
		return err
	}
	n := &Node{Kind: Variable, Name: "var." + block.Labels[0], At: block.TypeRange}
	given := block.Body.Attributes["default"]
	if given == nil {
		return ErrorAt(n.At, "the variable %q has no value: give it a default", block.Labels[0])
	}
	value, diags := given.Expr.Value(nil)
	if diags.HasErrors() {
		return errorOf(diags)
	}

	if constraint := block.Body.Attributes["type"]; constraint != nil {
		ty, defaults, diags := typeexpr.TypeConstraintWithDefaults(constraint.Expr)
		if diags.HasErrors() {
			return errorOf(diags)
		}
		if defaults != nil {
			value = defaults.Apply(value)
		}
		converted, err := convert.Convert(value, ty)
		if err != nil {
			return ErrorAt(given.Expr.Range(), "the default of %s does not fit its type: %s", n.Name, err)
		}
		value = converted
	}
	for _, name := range []string{"sensitive", "ephemeral"} {
		secret, err := literalBool(block.Body.Attributes[name])
		if err != nil {
			return err
		}
		if secret {
			value = value.Mark(Sensitive)
		}
	}
	n.value = value
	return c.add(n, nil)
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
