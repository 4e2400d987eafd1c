package config

import (
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// HCL's evaluator cannot be interrupted, and a few short lines can loop or double a value
// without end. So each loop, and each value that goes into another, is paid for in steps.
const (
	maxSteps     = 20_000_000 // for one plan or apply: about two seconds
	stepsPerTurn = 20         // of a loop, beside the length of its body
	bytesPerStep = 8
)

var errTooMuchWork = errors.New("it takes too much work: the limit is about a million turns of a loop, or ten million values, or 160 MB of text")

// A meter counts the steps of one evaluation.
type meter struct{ steps int }

// meterName is the variable that holds it. No configuration can spell that.
const meterName = "\x00meter"

var meterType = cty.Capsule("meter", reflect.TypeFor[meter]())

func (m *meter) value() cty.Value { return cty.CapsuleVal(meterType, m) }

func meterOf(ctx *hcl.EvalContext) *meter {
	for ; ctx != nil; ctx = ctx.Parent() {
		if v, found := ctx.Variables[meterName]; found {
			return v.EncapsulatedValue().(*meter)
		}
	}
	return &meter{}
}

func (m *meter) isSpent() bool { return m.steps > maxSteps }

// charge panics once the limit is passed, since HCL goes on with a loop after an error.
func (m *meter) charge(steps int) {
	m.steps += min(steps, maxSteps+1)
	if m.isSpent() {
		panic(errTooMuchWork)
	}
}

// chargeFor pays for the size of a value.
func (m *meter) chargeFor(marked cty.Value) {
	m.charge(2)
	v, _ := marked.Unmark()
	if !ctyutil.Present(v) {
		return
	}
	switch {
	case v.Type() == cty.String:
		m.charge(len(v.AsString()) / bytesPerStep)
	case v.Type() == cty.Number:
		// Printing 1e1000000 takes all those digits.
		exponent := v.AsBigFloat().MantExp(nil)
		m.charge(product(exponent/100, exponent/100))
	case v.CanIterateElements():
		for _, element := range v.Elements() {
			m.chargeFor(element)
		}
	}
}

// product is just past the limit if it would be larger.
func product(a, b int) int {
	return int(min(math.Abs(float64(a)*float64(b)), maxSteps+1))
}

// metered is an expression that pays for its value. To HCL's walks it is one in parentheses.
type metered struct {
	*hclsyntax.ParenthesesExpr
	// perElement is set for the collection of a loop, which pays for each turn instead.
	perElement int
}

func (e metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := e.Expression.Value(ctx)
	if e.perElement == 0 {
		meterOf(ctx).chargeFor(v)
		return v, diags
	}
	if bare, _ := v.Unmark(); ctyutil.Present(bare) && bare.CanIterateElements() {
		meterOf(ctx).charge(product(bare.LengthInt(), e.perElement))
	}
	return v, diags
}

func meterLoop(collection *hclsyntax.Expression, body hcl.Range) {
	inner := &hclsyntax.ParenthesesExpr{Expression: *collection, SrcRange: (*collection).Range()}
	*collection = metered{ParenthesesExpr: inner, perElement: stepsPerTurn + (body.End.Byte-body.Start.Byte)/2}
}

// meterValues leaves out what is written out, and so pays by its length or for its own parts.
func meterValues(parts ...*hclsyntax.Expression) {
	for _, part := range parts {
		switch (*part).(type) {
		case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ForExpr:
			continue
		}
		*part = metered{ParenthesesExpr: &hclsyntax.ParenthesesExpr{Expression: *part, SrcRange: (*part).Range()}}
	}
}

func meterEach(parts []hclsyntax.Expression) {
	for i := range parts {
		meterValues(&parts[i])
	}
}

// addMeters edits the expressions of a body, but for those that are only ever read as they are written.
func addMeters(body *hclsyntax.Body, skipped ...string) {
	for name, a := range body.Attributes {
		if !slices.Contains(skipped, name) {
			_ = hclsyntax.VisitAll(a.Expr, meterParts) // it gives no diagnostics
		}
	}
	for _, block := range body.Blocks {
		switch block.Type {
		case "lifecycle":
			continue
		case "variable":
			addMeters(block.Body, "type")
		default:
			addMeters(block.Body, "depends_on")
		}
		if forEach := block.Body.Attributes["for_each"]; block.Type == "dynamic" && forEach != nil {
			meterLoop(&forEach.Expr, block.Body.SrcRange)
		}
	}
}

func meterParts(node hclsyntax.Node) hcl.Diagnostics {
	switch e := node.(type) {
	case *hclsyntax.ForExpr:
		body := e.SrcRange
		body.Start = e.CollExpr.Range().End
		meterLoop(&e.CollExpr, body)
		meterValues(&e.ValExpr)
	case *hclsyntax.TemplateExpr:
		meterEach(e.Parts)
	case *hclsyntax.TupleConsExpr:
		meterEach(e.Exprs)
	case *hclsyntax.ObjectConsExpr:
		for i := range e.Items {
			meterValues(&e.Items[i].ValueExpr)
		}
	case *hclsyntax.FunctionCallExpr:
		meterEach(e.Args)
	case *hclsyntax.BinaryOpExpr:
		meterValues(&e.LHS, &e.RHS)
	case *hclsyntax.ConditionalExpr:
		meterValues(&e.TrueResult, &e.FalseResult)
	case *hclsyntax.SplatExpr:
		meterValues(&e.Source)
	}
	return nil
}
