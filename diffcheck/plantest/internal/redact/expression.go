package redact

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// shapeKeepers are the functions whose result has the shape of their arguments.
var shapeKeepers = []string{"unknown", "sensitive", "nonsensitive", "tolist", "toset", "tomap", "merge", "concat"}

// expression masks the secret literals in an expression, and keeps all else as it is.
func (e *editor) expression(expr hclsyntax.Expression, at place) {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		e.number(expr, at)
	case *hclsyntax.TemplateExpr:
		e.template(expr, at)
	case *hclsyntax.TemplateWrapExpr:
		e.expression(expr.Wrapped, at)
	case *hclsyntax.ParenthesesExpr:
		e.expression(expr.Expression, at)
	case *hclsyntax.ConditionalExpr:
		e.computed(expr.Condition, objectPlace(nil))
		e.expression(expr.TrueResult, at)
		e.expression(expr.FalseResult, at)
	case *hclsyntax.TupleConsExpr:
		for _, element := range expr.Exprs {
			e.expression(element, at.element())
		}
	case *hclsyntax.ObjectConsExpr:
		e.object(expr, at)
	case *hclsyntax.ScopeTraversalExpr:
		e.follow(expr.Traversal, at)
	case *hclsyntax.FunctionCallExpr:
		e.call(expr, at)
	default:
		e.computed(expr, at)
	}
}

// number also covers password = 12345678, and a copy of a secret.
func (e *editor) number(expr *hclsyntax.LiteralValueExpr, at place) {
	if expr.Val.Type() == cty.Number && (at.sensitive || (at.named && at.ty == cty.String) || e.quotesSecret(ctyutil.Text(expr.Val))) {
		e.maskNumber(expr.Range())
	}
}

func (e *editor) call(expr *hclsyntax.FunctionCallExpr, at place) {
	if !slices.Contains(shapeKeepers, expr.Name) {
		e.computed(expr, at)
		return
	}
	at.sensitive = at.sensitive || expr.Name == "sensitive"
	for _, argument := range expr.Args {
		e.expression(argument, at)
	}
}

func (e *editor) object(expr *hclsyntax.ObjectConsExpr, at place) {
	for _, item := range expr.Items {
		key := ctyutil.Text(config.Literal(item.KeyExpr))
		if at.hidesKeys() {
			e.maskText(item.KeyExpr.Range(), key)
			e.followAll(item.KeyExpr, at)
		}
		e.expression(item.ValueExpr, at.member(key))
	}
}

func (e *editor) template(expr *hclsyntax.TemplateExpr, at place) {
	v := config.Literal(expr)
	if !v.IsKnown() {
		// A JSON document with a reference in it is masked whole, if any piece has a secret member.
		for _, part := range expr.Parts {
			if !e.invented && hasSecretMember(ctyutil.Text(config.Literal(part))) {
				at.sensitive, at.ty = true, cty.String
			}
		}
		e.computed(expr, at)
		return
	}
	text := ctyutil.Text(v)
	switch {
	case text == "":
	case at.hidesText() && at.ty == cty.Number:
		e.maskNumber(expr.Range())
	case at.hidesText() && at.ty != cty.Bool:
		e.maskText(expr.Range(), text)
	case e.quotesSecret(text):
		e.maskText(expr.Range(), text)
	}
}

// quotesSecret finds a copy of a secret, and a secret member of a JSON document.
func (e *editor) quotesSecret(text string) bool {
	return !e.invented && (e.masks.secrets.Text(text) != text || hasSecretMember(text))
}

// computed handles an expression whose value's shape cannot be read off it.
func (e *editor) computed(expr hclsyntax.Expression, at place) {
	if at.hidesText() && (at.ty == cty.String || (at.sensitive && at.ty == cty.Number)) {
		e.maskWhole(expr, at.ty)
		e.followAll(expr, at)
		return
	}
	inner := at.loosened()
	for _, child := range childrenOf(expr) {
		switch child := child.(type) {
		case *hclsyntax.ObjectConsKeyExpr, *hclsyntax.AnonSymbolExpr:
		case *hclsyntax.LiteralValueExpr:
			e.literalPart(child, inner)
		default:
			e.expression(child, inner)
		}
	}
}

// literalPart handles a literal within a larger expression, where a string is a piece of a template.
func (e *editor) literalPart(part *hclsyntax.LiteralValueExpr, at place) {
	if part.Val.Type() != cty.String {
		e.expression(part, at)
		return
	}
	source := e.source(part.Range())
	shown := e.masks.secrets.Text(source)
	if at.sensitive && len(source) > 1 {
		shown = secretname.Mask
		if source[len(source)-1] == '\n' {
			shown += "\n" // a heredoc's end needs it
		}
	}
	if shown != source {
		e.replace(part.Range(), func() string { return shown })
	}
}

// childrenOf lists the expressions that lie directly in one.
func childrenOf(expr hclsyntax.Expression) []hclsyntax.Expression {
	w := &childWalker{}
	_ = hclsyntax.Walk(expr, w) // the walker reports nothing
	return w.children
}

type childWalker struct {
	depth    int
	children []hclsyntax.Expression
}

func (w *childWalker) Enter(n hclsyntax.Node) hcl.Diagnostics {
	w.depth++
	if w.depth != 2 {
		return nil
	}
	switch n := n.(type) {
	case hclsyntax.Expression:
		w.children = append(w.children, n)
	case hclsyntax.ChildScope: // the body of a for expression
		w.children = append(w.children, n.Expr)
	}
	return nil
}

func (w *childWalker) Exit(hclsyntax.Node) hcl.Diagnostics {
	w.depth--
	return nil
}

func (e *editor) followAll(expr hclsyntax.Expression, at place) {
	for _, traversal := range expr.Variables() {
		e.follow(traversal, at.loosened())
	}
}

// follow goes on to the local value, the variable or the for_each that a secret comes from.
func (e *editor) follow(traversal hcl.Traversal, at place) {
	if !at.holdsSecret() {
		return
	}
	name := traversal.RootName()
	member := ""
	if len(traversal) > 1 {
		step, _ := traversal[1].(hcl.TraverseAttr)
		member = step.Name
	}
	source := e.sources[name+"."+member]
	if source == nil || len(traversal) > 2 {
		at = at.loosened() // only a part of the source is used
	}
	if source == nil && member != "key" {
		source = e.sources[name]
	}
	key := following{expr: source, path: at.path, sensitive: at.sensitive}
	if source == nil || e.followed[key] {
		return
	}
	e.followed[key] = true
	e.expression(source, at)
}
