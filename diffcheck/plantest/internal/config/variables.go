package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

func (c *Config) addVariable(block *hclsyntax.Block) (err error) {
	arguments := []string{"type", "default", "description", "sensitive", "nullable", "ephemeral"}
	if err := onlyKnown(block, arguments, []string{"validation"}); err != nil {
		return err
	}
	n := &Node{Kind: Variable, Name: "var." + block.Labels[0], At: block.TypeRange, declared: cty.DynamicPseudoType}
	defer recoverIn(n, &err)
	var defaults *typeexpr.Defaults
	if constraint := block.Body.Attributes["type"]; constraint != nil {
		var diags hcl.Diagnostics
		n.declared, defaults, diags = typeexpr.TypeConstraintWithDefaults(constraint.Expr)
		if diags.HasErrors() {
			return errorOf(diags)
		}
	}

	value, err := c.valueOf(n, block)
	if err != nil {
		return err
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	n.value, err = convert.Convert(value, n.declared)
	if err != nil {
		return &Error{Problems: []Problem{{
			At: n.At, Summary: "Invalid value for input variable", Detail: fmt.Sprintf("The value of %s does not fit its type: %s.", n.Name, err),
		}}}
	}
	for _, name := range []string{"sensitive", "ephemeral"} {
		secret, err := literalBool(block.Body.Attributes[name])
		if err != nil {
			return err
		}
		if secret {
			n.value = n.value.Mark(Sensitive)
		}
	}
	if err := c.add(n, nil); err != nil {
		return err
	}
	return c.addValidations(n, block)
}

// valueOf returns the value that a variable is given, or else its default.
func (c *Config) valueOf(n *Node, block *hclsyntax.Block) (cty.Value, error) {
	takesNull := true
	if nullable := block.Body.Attributes["nullable"]; nullable != nil {
		var err error
		takesNull, err = literalBool(nullable)
		if err != nil {
			return cty.NilVal, err
		}
	}
	given, isGiven := c.inputs.Variables[block.Labels[0]]
	if isGiven && (takesNull || !given.IsNull()) {
		return c.inputs.given(given, n.declared), nil
	}
	fallback := block.Body.Attributes["default"]
	if fallback == nil {
		return cty.NilVal, &Error{Problems: []Problem{{
			At: n.At, Summary: "No value for required variable", Detail: fmt.Sprintf("The variable %q has no value: give it one, or a default.", block.Labels[0]),
		}}}
	}
	value, diags := fallback.Expr.Value(onlyMeter())
	return value, errorOf(diags)
}

func onlyMeter() *hcl.EvalContext {
	return &hcl.EvalContext{Variables: map[string]cty.Value{meterName: new(meter).value()}}
}

// given reads a value from the command line as HCL if its variable has a complex type.
// What does not parse stays text, and so does not fit the type.
func (in Inputs) given(value cty.Value, declared cty.Type) cty.Value {
	isComplex := declared != cty.DynamicPseudoType && !declared.IsPrimitiveType()
	if !in.TextIsHCL || !isComplex || value.Type() != cty.String || value.IsNull() {
		return value
	}
	root, err := Syntax("value = "+value.AsString(), "")
	if err != nil || root.Attributes["value"] == nil {
		return value
	}
	if parsed := Literal(root.Attributes["value"].Expr); parsed.IsWhollyKnown() {
		return parsed
	}
	return value
}

func declaredType(block *hclsyntax.Block) cty.Type {
	constraint := block.Body.Attributes["type"]
	if constraint == nil {
		return cty.DynamicPseudoType
	}
	ty, _, _ := typeexpr.TypeConstraintWithDefaults(constraint.Expr) // Parse reports an error
	return ty
}

// checkGiven refuses a value that no variable takes, since that is most often a typo.
func (c *Config) checkGiven(file hcl.Range) error {
	for _, name := range slices.Sorted(maps.Keys(c.inputs.Variables)) {
		if c.nodes["var."+name] == nil {
			return ErrorAt(file, "a value is given for the variable %q, which is not declared", name)
		}
	}
	return nil
}

// Declares returns the names of the variables in some HCL.
func Declares(text string) (names []string) {
	root, err := Syntax(text, "")
	if err != nil {
		return nil
	}
	for _, block := range root.Blocks {
		if block.Type == "variable" && len(block.Labels) == 1 {
			names = append(names, block.Labels[0])
		}
	}
	return names
}

// Variables returns the value of each variable, by its name. It may hold marks.
func (c *Config) Variables() map[string]cty.Value {
	values := map[string]cty.Value{}
	for _, n := range c.Order {
		if n.Kind == Variable {
			values[strings.TrimPrefix(n.Name, "var.")] = n.value
		}
	}
	return values
}

func (c *Config) addValidations(variable *Node, block *hclsyntax.Block) error {
	for i, validation := range block.Body.Blocks {
		if err := onlyKnown(validation, []string{"condition", "error_message"}, nil); err != nil {
			return err
		}
		condition, message := validation.Body.Attributes["condition"], validation.Body.Attributes["error_message"]
		if condition == nil || message == nil {
			return ErrorAt(validation.TypeRange, "a validation block takes a condition and an error_message")
		}
		n := &Node{Kind: Validation, Name: fmt.Sprintf("%s.validation[%d]", variable.Name, i), At: validation.TypeRange}
		n.expr, n.message = condition.Expr, message.Expr
		if err := c.add(n, traversalsIn(validation.Body, nil)); err != nil {
			return err
		}
	}
	return nil
}

// CheckVariables evaluates each validation whose condition is known by now.
func (s *Scope) CheckVariables() error {
	for _, n := range s.config.Order {
		if n.Kind != Validation {
			continue
		}
		if err := s.check(n); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scope) check(n *Node) error {
	marked, err := s.Expression(Instance{Node: n}, n.expr)
	if err != nil {
		return err
	}
	result, _ := marked.UnmarkDeep()
	holds, err := convert.Convert(result, cty.Bool)
	if err != nil || holds.IsNull() {
		return ErrorAt(n.expr.Range(), "the condition must be true or false")
	}
	if !holds.IsKnown() || holds.True() {
		return nil
	}
	message, err := s.Expression(Instance{Node: n}, n.message)
	if err != nil {
		return err
	}
	detail := "Its message is not shown, since it holds a sensitive value."
	if !message.ContainsMarked() {
		detail = strings.TrimSpace(ctyutil.Text(message))
	}
	variable, _, _ := strings.Cut(n.Name, ".validation[")
	return &Error{Problems: []Problem{{At: n.At, Summary: "Invalid value for variable", Detail: detail + " (" + variable + ")"}}}
}
