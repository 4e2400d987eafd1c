package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// This file evaluates expressions out of any configuration. Whatever they refer to is
// unknown, and so is whatever cannot be evaluated, such as a call of file().

// maxLiterals is how many values one block may hold. A sweep copies them for each edit.
const maxLiterals = 20_000

// Flatten replaces each expression in a file's resource blocks by its value, marks and all.
func Flatten(root *hclsyntax.Body) error {
	addMeters(root)
	ctx := new(Config).newContext(Planning)
	for _, block := range root.Blocks {
		if block.Type != "resource" {
			continue
		}
		values := flatten(block.Body, ctx)
		if meterOf(ctx).isSpent() {
			return ErrorAt(block.TypeRange, "%s", errTooMuchWork)
		}
		if values > maxLiterals {
			return ErrorAt(block.TypeRange, "the block is too large: the limit is %d values", maxLiterals)
		}
	}
	return nil
}

func flatten(body *hclsyntax.Body, ctx *hcl.EvalContext) (values int) {
	for name, a := range body.Attributes {
		if name == "iterator" {
			continue // it is a name, and no value
		}
		v := evaluateAlone(a.Expr, ctx)
		a.Expr = &hclsyntax.LiteralValueExpr{Val: v, SrcRange: a.Expr.Range()}
		for range cty.DeepValues(v) {
			values++
			if values > maxLiterals {
				break
			}
		}
	}
	for _, block := range body.Blocks {
		values += 1 + flatten(block.Body, ctx)
	}
	return values
}

// Literal returns an expression's value without marks. That of a loop is unknown.
func Literal(expr hclsyntax.Expression) cty.Value {
	v, _ := MarkedLiteral(expr).UnmarkDeep()
	return v
}

// MarkedLiteral is Literal with the marks of sensitive().
func MarkedLiteral(expr hclsyntax.Expression) cty.Value {
	if literal, isFlat := expr.(*hclsyntax.LiteralValueExpr); isFlat {
		return literal.Val
	}
	// No meter can be added to it: the caller goes on reading it as it is written.
	loops := false
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics { // it gives no diagnostics
		_, isLoop := n.(*hclsyntax.ForExpr)
		loops = loops || isLoop
		return nil
	})
	if loops {
		return cty.DynamicVal
	}
	return evaluateAlone(expr, &hcl.EvalContext{Functions: functions[Planning]})
}

func evaluateAlone(expr hclsyntax.Expression, base *hcl.EvalContext) (v cty.Value) {
	defer func() {
		if recover() != nil {
			v = cty.DynamicVal
		}
	}()
	ctx := base.NewChild()
	ctx.Variables = map[string]cty.Value{}
	for _, traversal := range expr.Variables() {
		ctx.Variables[traversal.RootName()] = cty.DynamicVal
	}
	v, _ = expr.Value(ctx) // beside an error, HCL gives an unknown for the part that has failed
	meterOf(ctx).chargeFor(v)
	return v
}
