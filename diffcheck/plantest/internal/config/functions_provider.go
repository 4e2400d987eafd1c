package config

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/convert"
)

// A Caller calls a function of the provider under test.
type Caller func(name string, args []cty.Value) (cty.Value, error)

// UnknownCalls is a Caller for a configuration that is only looked at.
func UnknownCalls(string, []cty.Value) (cty.Value, error) { return cty.DynamicVal, nil }

// addProviderFunction makes a name such as provider::acme::parse_id callable, if the provider has that function.
func (c *Config) addProviderFunction(qualified string) bool {
	call := c.inputs.Call
	rest, isProviders := strings.CutPrefix(qualified, "provider::")
	provider, name, _ := strings.Cut(rest, "::")
	signature := c.schemas.Functions[name]
	if !isProviders || call == nil || signature == nil || signature.Return == nil {
		return false
	}
	// Only its types say what a provider is called. One that has none may have any name.
	hasTypes := len(c.schemas.Resources)+len(c.schemas.DataSources) > 0
	if hasTypes && !c.isOwnPrefix(provider) {
		return false
	}
	spec := &function.Spec{
		Type: function.StaticReturnType(convert.TypeFromProto(signature.Return.Type)),
		Impl: func(args []cty.Value, result cty.Type) (cty.Value, error) {
			if waitsForUnknown(signature, args) {
				return cty.UnknownVal(result), nil
			}
			return call(name, args)
		},
	}
	for _, p := range signature.Parameters {
		spec.Params = append(spec.Params, parameterOf(p))
	}
	if signature.VariadicParameter != nil {
		variadic := parameterOf(signature.VariadicParameter)
		spec.VarParam = &variadic
	}
	c.providerFunctions[qualified] = function.New(spec)
	return true
}

func parameterOf(p *tfprotov6.FunctionParameter) function.Parameter {
	return function.Parameter{
		Name:             p.Name,
		Type:             convert.TypeFromProto(p.Type),
		AllowNull:        p.AllowNullValue,
		AllowUnknown:     p.AllowUnknownValues,
		AllowDynamicType: p.AllowNullValue, // a bare null has no type
	}
}

// waitsForUnknown finds an unknown within an argument, which cty itself lets through.
func waitsForUnknown(signature *tfprotov6.Function, args []cty.Value) bool {
	for i, arg := range args {
		parameter := tfschema.Parameter(signature, i)
		if !parameter.AllowUnknownValues && !arg.IsWhollyKnown() {
			return true
		}
	}
	return false
}
