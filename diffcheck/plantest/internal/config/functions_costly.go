package config

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// costs has the functions that can make much of little, with the steps that one call takes.
// The meter sees only arguments and results, which would be too late.
var costs = map[string]func(args []cty.Value) int{
	"format":     formatCost,
	"formatlist": func(args []cty.Value) int { return product(formatCost(args), longest(args[1:])) },
	"setproduct": setProductCost,
	"distinct":   func(args []cty.Value) int { return product(lengthOf(args[0]), lengthOf(args[0])/2) },
	"matchkeys":  func(args []cty.Value) int { return product(lengthOf(args[1]), lengthOf(args[2])/2) },
	"join":       func(args []cty.Value) int { return product(textSteps(args[0]), longest(args[1:])) },
	"indent":     indentCost,
	"replace":    replaceCost,
	"split":      func(args []cty.Value) int { return 2 * strings.Count(ctyutil.Text(args[1]), ctyutil.Text(args[0])) },
	"jsondecode": nestingCost,
	"yamldecode": func(args []cty.Value) int { return max(nestingCost(args), aliasCost(args)) },
	"bcrypt":     bcryptCost,
}

// bounded is f, but refuses a call that would take more than all the steps of an evaluation.
func bounded(f function.Function, cost func([]cty.Value) int) function.Function {
	check := func(marked []cty.Value) error {
		args := make([]cty.Value, len(marked))
		for i, arg := range marked {
			args[i], _ = arg.UnmarkDeep()
		}
		if cost(args) > maxSteps {
			return errTooMuchWork
		}
		return nil
	}
	return around(f, func(args []cty.Value) (cty.Value, error) {
		if err := check(args); err != nil {
			return cty.NilVal, err
		}
		return f.Call(args)
	})
}

// around makes a function with f's parameters, whose arguments reach impl as they are.
func around(f function.Function, impl func(args []cty.Value) (cty.Value, error)) function.Function {
	passing := func(p function.Parameter) function.Parameter {
		p.AllowUnknown, p.AllowMarked, p.AllowDynamicType = true, true, true
		return p
	}
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	}
	for _, p := range f.Params() {
		spec.Params = append(spec.Params, passing(p))
	}
	if f.VarParam() != nil {
		rest := passing(*f.VarParam())
		spec.VarParam = &rest
	}
	return function.New(spec)
}

func lengthOf(v cty.Value) int {
	if !ctyutil.Present(v) || !v.CanIterateElements() {
		return 1
	}
	return v.LengthInt()
}

func longest(values []cty.Value) (length int) {
	for _, v := range values {
		length = max(length, lengthOf(v))
	}
	return length
}

func textSteps(v cty.Value) int { return len(ctyutil.Text(v)) / bytesPerStep }

func wholeNumber(text string) int {
	n, _ := strconv.ParseFloat(text, 64) // what is no number is the function's to refuse
	return int(min(n, 1<<30))
}

var verbWidth = regexp.MustCompile(`%[-+ #0]*(\d*)(?:\.(\d+))?`)

func formatCost(args []cty.Value) (steps int) {
	widest := 0
	for _, arg := range args[1:] {
		widest = max(widest, textSteps(arg))
	}
	// A verb such as %[1]s may repeat an argument.
	format := ctyutil.Text(args[0])
	steps = product(strings.Count(format, "["), widest)
	for _, verb := range verbWidth.FindAllStringSubmatch(format, -1) {
		steps = min(steps+wholeNumber(verb[1])/bytesPerStep+wholeNumber(verb[2]), maxSteps+1)
	}
	return steps
}

func setProductCost(args []cty.Value) int {
	steps := stepsPerTurn * len(args)
	for _, arg := range args {
		steps = product(steps, lengthOf(arg))
	}
	return steps
}

func indentCost(args []cty.Value) int {
	lines := strings.Count(ctyutil.Text(args[1]), "\n") + 1
	return product(wholeNumber(ctyutil.Text(args[0]))/bytesPerStep+1, lines)
}

func replaceCost(args []cty.Value) int {
	within, old := ctyutil.Text(args[0]), ctyutil.Text(args[1])
	matches := strings.Count(within, old)
	if isPattern(old) {
		matches = len(within) + 1
	}
	return product(matches, textSteps(args[2]))
}

// nestingCost is for a document, whose decoders recurse without a limit.
func nestingCost(args []cty.Value) int {
	depth := 0
	for _, c := range []byte(ctyutil.Text(args[0])) {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth > maxBrackets {
			return maxSteps + 1
		}
	}
	return 0
}

var (
	yamlAnchor = regexp.MustCompile(`(^|[\s\[{,])&\w`)
	yamlAlias  = regexp.MustCompile(`[\s\[{,]\*\w`)
)

// aliasCost takes each of YAML's anchors to repeat the one before it.
func aliasCost(args []cty.Value) int {
	document := ctyutil.Text(args[0])
	anchors := len(yamlAnchor.FindAllStringIndex(document, -1))
	aliases := len(yamlAlias.FindAllStringIndex(document, -1))
	steps := 1
	for range anchors {
		steps = product(steps, (aliases+anchors-1)/anchors)
	}
	return steps
}

// bcryptCost follows the second argument, of which each step up doubles the time.
func bcryptCost(args []cty.Value) int {
	const costliest = 14
	if len(args) > 1 && wholeNumber(ctyutil.Text(args[1])) > costliest {
		return maxSteps + 1
	}
	return 0
}
