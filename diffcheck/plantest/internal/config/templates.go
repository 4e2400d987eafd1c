package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// templates renders templates for one scope.
type templates struct {
	files files
	// base has the scope's functions and its meter, and no variables.
	base *hcl.EvalContext
	open []string // the templates that are being rendered, outermost first
}

const maxTemplateDepth = 20

func (t *templates) functions() map[string]function.Function {
	return map[string]function.Function{
		"templatefile":   t.function(t.fromFile),
		"templatestring": t.function(func(text string) (string, string, error) { return "a template string", text, nil }),
	}
}

func (t *templates) fromFile(path string) (name, text string, err error) {
	data, err := t.files.read(path)
	if err != nil {
		return "", "", err
	}
	name, _ = t.files.resolve(path) // it has just been read
	text, err = asText(data)
	if err != nil {
		return "", "", fmt.Errorf("%q: %w", path, err)
	}
	return name, text, nil
}

func (t *templates) function(load func(string) (name, text string, err error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{
			{Name: "template", Type: cty.String},
			{Name: "vars", Type: cty.DynamicPseudoType, AllowMarked: true},
		},
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			name, text, err := load(args[0].AsString())
			if err != nil {
				return cty.NilVal, err
			}
			vars, marks := args[1].Unmark()
			rendered, err := t.render(name, text, vars)
			if err != nil {
				return cty.NilVal, err
			}
			return rendered.WithMarks(marks), nil
		},
	})
}

func (t *templates) render(name, text string, vars cty.Value) (cty.Value, error) {
	if ty := vars.Type(); !ty.IsMapType() && !ty.IsObjectType() {
		return cty.NilVal, errors.New("the second argument must be a map")
	}
	if slices.Contains(t.open, name) || len(t.open) == maxTemplateDepth {
		return cty.NilVal, fmt.Errorf("a template includes itself: %s, %s", strings.Join(t.open, ", "), name)
	}
	t.open = append(t.open, name)
	defer func() { t.open = t.open[:len(t.open)-1] }()

	meterOf(t.base).charge(stepsPerTurn + len(text))
	if err := checkLimits(text, name, hclsyntax.LexTemplate); err != nil {
		return cty.NilVal, err
	}
	expr, diags := hclsyntax.ParseTemplate([]byte(text), name, hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, errorOf(diags)
	}
	ctx := t.base.NewChild()
	ctx.Variables = vars.AsValueMap()
	for _, traversal := range expr.Variables() {
		if _, isGiven := ctx.Variables[traversal.RootName()]; !isGiven {
			return cty.NilVal, ErrorAt(traversal.SourceRange(), "the template's variables have no %q", traversal.RootName())
		}
	}
	_ = hclsyntax.VisitAll(expr, meterParts) // it gives no diagnostics
	v, diags := expr.Value(ctx)
	return v, errorOf(diags)
}

// Render evaluates a template of the author's, such as "${self.id}".
func Render(template string, variables map[string]cty.Value) (_ cty.Value, err error) {
	defer safe.Recover(&err, "the template")
	t := templates{base: new(Config).newContext(Applying)}
	return t.render("the template", template, cty.ObjectVal(variables))
}
