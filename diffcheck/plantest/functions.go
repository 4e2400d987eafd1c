package plantest

import (
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// common holds the functions that mean the same in every phase, under Terraform's names.
var common = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "can": tryfunc.CanFunc, "ceil": stdlib.CeilFunc, "chomp": stdlib.ChompFunc,
	"chunklist": stdlib.ChunklistFunc, "coalesce": coalesce, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
	"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "csvdecode": stdlib.CSVDecodeFunc, "distinct": stdlib.DistinctFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "floor": stdlib.FloorFunc, "format": stdlib.FormatFunc,
	"formatdate": stdlib.FormatDateFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc, "join": stdlib.JoinFunc,
	"jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc, "keys": stdlib.KeysFunc, "length": length,
	"log": stdlib.LogFunc, "lookup": lookup, "lower": stdlib.LowerFunc, "max": stdlib.MaxFunc, "merge": stdlib.MergeFunc,
	"min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "range": stdlib.RangeFunc,
	"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "replace": replace, "reverse": stdlib.ReverseListFunc,
	"setintersection": stdlib.SetIntersectionFunc, "setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc,
	"setunion": stdlib.SetUnionFunc, "signum": stdlib.SignumFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc,
	"split": stdlib.SplitFunc, "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "timeadd": stdlib.TimeAddFunc,
	"title": stdlib.TitleFunc, "tobool": stdlib.MakeToFunc(cty.Bool), "tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)), "tonumber": stdlib.MakeToFunc(cty.Number),
	"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)), "tostring": stdlib.MakeToFunc(cty.String), "trim": stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "try": tryfunc.TryFunc,
	"upper": stdlib.UpperFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
}

// phase decides what unknown() and timestamp() return.
type phase int

const (
	planning phase = iota
	applying
	planningAgain // unknown(v) is in the state by now; timestamp() never is
)

var functions = map[phase]map[string]function.Function{
	planning: functionsFor(planning), applying: functionsFor(applying), planningAgain: functionsFor(planningAgain),
}

func functionsFor(p phase) map[string]function.Function {
	all := maps.Clone(common)
	all["unknown"] = untyped(1, func(args []cty.Value) (cty.Value, error) {
		if p == planning {
			return cty.UnknownVal(args[0].Type()), nil
		}
		return args[0], nil
	})
	all["timestamp"] = untyped(0, func([]cty.Value) (cty.Value, error) {
		if p != applying {
			return cty.UnknownVal(cty.String).RefineNotNull(), nil
		}
		return cty.StringVal(time.Now().UTC().Format(time.RFC3339)), nil
	})
	return all
}

// untyped is a function of n arguments of any kind, or of any number if n is negative.
func untyped(n int, impl func(args []cty.Value) (cty.Value, error)) function.Function {
	anything := function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	}
	for range n {
		spec.Params = append(spec.Params, anything)
	}
	if n < 0 {
		spec.VarParam = &anything
	}
	return function.New(spec)
}

// These four differ in Terraform from their namesakes in cty.
var (
	length = untyped(1, func(args []cty.Value) (cty.Value, error) {
		switch ty := args[0].Type(); {
		case ty == cty.String:
			return stdlib.Strlen(args[0])
		case ty.IsObjectType():
			return cty.NumberIntVal(int64(len(ty.AttributeTypes()))), nil
		}
		return stdlib.Length(args[0])
	})
	coalesce = untyped(-1, func(args []cty.Value) (cty.Value, error) {
		for i, v := range args {
			if v.RawEquals(cty.StringVal("")) {
				args[i] = cty.NullVal(cty.String)
			}
		}
		return stdlib.Coalesce(args...)
	})
	lookup = untyped(-1, func(args []cty.Value) (cty.Value, error) {
		if len(args) != 2 && len(args) != 3 {
			return cty.NilVal, errors.New("it takes a map, a key and optionally a default")
		}
		v, diags := hcl.Index(args[0], args[1], nil)
		switch {
		case !diags.HasErrors():
			return v, nil
		case len(args) == 3 && present(args[0]) && (args[0].Type().IsMapType() || args[0].Type().IsObjectType()):
			return args[2], nil
		}
		return cty.NilVal, errors.New(diags[0].Detail)
	})
	replace = function.New(&function.Spec{
		Params: stdlib.ReplaceFunc.Params(),
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if s := args[1].AsString(); len(s) > 1 && strings.HasPrefix(s, "/") && strings.HasSuffix(s, "/") {
				return stdlib.RegexReplace(args[0], cty.StringVal(s[1:len(s)-1]), args[2])
			}
			return stdlib.Replace(args[0], args[1], args[2])
		},
	})
)
