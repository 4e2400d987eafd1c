package config

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/uuid"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// pure holds the functions that mean the same in every phase, under Terraform's names.
var pure = map[string]function.Function{
	// Numbers
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc, "max": stdlib.MaxFunc,
	"min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc, "sum": sum,
	// Strings
	"basename": basename, "chomp": stdlib.ChompFunc, "dirname": dirname, "endswith": endsWith, "format": stdlib.FormatFunc,
	"formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc, "join": stdlib.JoinFunc, "lower": stdlib.LowerFunc,
	"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "replace": replace, "split": stdlib.SplitFunc, "startswith": startsWith,
	"strcontains": strContains, "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
	// Collections
	"alltrue": allTrue, "anytrue": anyTrue, "chunklist": stdlib.ChunklistFunc, "coalesce": coalesce, "coalescelist": stdlib.CoalesceListFunc,
	"compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "index": index, "keys": stdlib.KeysFunc, "length": length,
	"lookup": lookup, "matchkeys": matchKeys, "merge": stdlib.MergeFunc, "one": one, "range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc,
	"setintersection": stdlib.SetIntersectionFunc, "setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc,
	"setunion": stdlib.SetUnionFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "transpose": transpose,
	"values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	// Encodings
	"base64decode": encoding.Base64DecodeFunc, "base64encode": encoding.Base64EncodeFunc, "csvdecode": stdlib.CSVDecodeFunc,
	"jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc, "urlencode": encoding.URLEncodeFunc,
	"yamldecode": yaml.YAMLDecodeFunc, "yamlencode": yaml.YAMLEncodeFunc,
	// Time
	"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc, "timecmp": timeCmp,
	// Hashes
	"base64sha256": inBase64(crypto.Sha256Func), "base64sha512": inBase64(crypto.Sha512Func), "md5": crypto.Md5Func,
	"rsadecrypt": crypto.RsaDecryptFunc, "sha1": crypto.Sha1Func, "sha256": crypto.Sha256Func, "sha512": crypto.Sha512Func, "uuidv5": uuid.V5Func,
	// Networks
	"cidrhost": cidr.HostFunc, "cidrnetmask": cidr.NetmaskFunc, "cidrsubnet": cidr.SubnetFunc, "cidrsubnets": cidr.SubnetsFunc,
	// Types and marks
	"can": tryfunc.CanFunc, "try": tryfunc.TryFunc, "issensitive": isSensitive, "nonsensitive": nonSensitive, "sensitive": sensitive,
	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
}

// impure holds those that give another result each time, and so are unknown in a plan.
var impure = map[string]function.Function{
	"bcrypt": crypto.BcryptFunc,
	"uuid":   uuid.V4Func,
	"timestamp": function.New(&function.Spec{
		Type:         function.StaticReturnType(cty.String),
		RefineResult: (*cty.RefinementBuilder).NotNull,
		Impl: func([]cty.Value, cty.Type) (cty.Value, error) {
			return cty.StringVal(time.Now().UTC().Format(time.RFC3339)), nil
		},
	}),
}

var functions = map[Phase]map[string]function.Function{
	Planning:      functionsFor(Planning),
	Applying:      functionsFor(Applying),
	PlanningAgain: functionsFor(PlanningAgain),
}

func functionsFor(phase Phase) map[string]function.Function {
	all := maps.Clone(pure)
	for name, f := range impure {
		all[name] = f
		if phase != Applying {
			all[name] = function.Unpredictable(f)
		}
	}
	all["unknown"] = ofAnything(func(v cty.Value) (cty.Value, error) {
		if phase != Planning {
			return v, nil
		}
		_, marks := v.UnmarkDeep()
		return cty.UnknownVal(v.Type()).WithMarks(marks), nil
	})
	return all
}

// checkFunctions looks even where try or a condition would hide the failure.
func (c *Config) checkFunctions(root *hclsyntax.Body, caller Caller) error {
	return errorOf(hclsyntax.VisitAll(root, func(n hclsyntax.Node) hcl.Diagnostics {
		call, isCall := n.(*hclsyntax.FunctionCallExpr)
		if !isCall {
			return nil
		}
		if _, supported := functions[Planning][call.Name]; supported || isInType(root, call) {
			return nil
		}
		isProviders := c.addProviderFunction(call.Name, caller)
		if isProviders {
			return nil
		}
		return hcl.Diagnostics{{
			Severity: hcl.DiagError, Subject: &call.NameRange,
			Summary: "Unknown function", Detail: "The function " + strconv.Quote(call.Name) + " is not supported.",
		}}
	}))
}

// isInType reports whether a call is part of a variable's type, such as list(string).
func isInType(root *hclsyntax.Body, call *hclsyntax.FunctionCallExpr) bool {
	i, found := slices.BinarySearchFunc(root.Blocks, call.NameRange.Start.Byte, func(b *hclsyntax.Block, at int) int {
		return b.TypeRange.Start.Byte - at
	})
	return !found && i > 0 && root.Blocks[i-1].Type == "variable"
}

// Literal evaluates an expression out of any configuration. Whatever it refers to is
// unknown, and so is whatever cannot be evaluated, such as a call of file().
func Literal(expr hclsyntax.Expression) cty.Value {
	v, _ := MarkedLiteral(expr).UnmarkDeep()
	return v
}

// MarkedLiteral is Literal with the marks of sensitive().
func MarkedLiteral(expr hclsyntax.Expression) (v cty.Value) {
	defer func() {
		if recover() != nil {
			v = cty.DynamicVal
		}
	}()
	ctx := &hcl.EvalContext{Functions: functions[Planning], Variables: map[string]cty.Value{}}
	for _, traversal := range expr.Variables() {
		ctx.Variables[traversal.RootName()] = cty.DynamicVal
	}
	v, _ = expr.Value(ctx) // beside an error, HCL gives an unknown for the part that has failed
	return v
}
