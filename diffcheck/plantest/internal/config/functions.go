package config

import (
	"maps"
	"strconv"
	"time"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/collection"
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
	"alltrue": allTrue, "anytrue": anyTrue, "chunklist": stdlib.ChunklistFunc, "coalesce": collection.CoalesceFunc, "coalescelist": stdlib.CoalesceListFunc,
	"compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "index": index, "keys": stdlib.KeysFunc, "length": length,
	"lookup": lookup, "matchkeys": matchKeys, "merge": stdlib.MergeFunc, "one": one, "range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc,
	"setintersection": stdlib.SetIntersectionFunc, "setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc,
	"setunion": stdlib.SetUnionFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "transpose": transpose,
	"values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	// Encodings
	"base64decode": neverNull(encoding.Base64DecodeFunc), "base64encode": neverNull(encoding.Base64EncodeFunc), "csvdecode": stdlib.CSVDecodeFunc,
	"jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc, "urlencode": neverNull(encoding.URLEncodeFunc),
	"yamldecode": yaml.YAMLDecodeFunc, "yamlencode": yaml.YAMLEncodeFunc,
	"base64gzip": base64Gzip, "textdecodebase64": textDecodeBase64, "textencodebase64": textEncodeBase64,
	// Time
	"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc, "timecmp": timeCmp,
	// Hashes
	"base64sha256": inBase64(crypto.Sha256Func), "base64sha512": inBase64(crypto.Sha512Func), "md5": neverNull(crypto.Md5Func),
	"rsadecrypt": neverNull(crypto.RsaDecryptFunc), "sha1": neverNull(crypto.Sha1Func), "sha256": neverNull(crypto.Sha256Func), "sha512": neverNull(crypto.Sha512Func), "uuidv5": neverNull(uuid.V5Func),
	// Networks
	"cidrhost": neverNull(cidr.HostFunc), "cidrnetmask": neverNull(cidr.NetmaskFunc), "cidrsubnet": cidrSubnet, "cidrsubnets": neverNull(cidr.SubnetsFunc),
	// Types and marks
	"can": tryfunc.CanFunc, "try": tryfunc.TryFunc, "issensitive": isSensitive, "nonsensitive": nonSensitive, "sensitive": sensitive,
	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
	"tolist": converting(cty.List(cty.DynamicPseudoType)), "tomap": converting(cty.Map(cty.DynamicPseudoType)),
	"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
}

// impure holds those that give another result each time, and so are unknown in a plan.
var impure = map[string]function.Function{
	"bcrypt": crypto.BcryptFunc,
	"uuid":   neverNull(uuid.V4Func),
	"timestamp": function.New(&function.Spec{
		Type:         function.StaticReturnType(cty.String),
		RefineResult: (*cty.RefinementBuilder).NotNull,
		Impl: func([]cty.Value, cty.Type) (cty.Value, error) {
			return cty.StringVal(time.Now().UTC().Format(time.RFC3339)), nil
		},
	}),
}

// functions has those of each phase that need nothing of the step.
var functions = map[Phase]map[string]function.Function{
	Validating:    functionsFor(Validating),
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
	for name, cost := range costs {
		all[name] = bounded(all[name], cost)
	}
	all["unknown"] = ofAnything(func(v cty.Value) (cty.Value, error) {
		if phase == Applying || phase == PlanningAgain {
			return v, nil
		}
		_, marks := v.UnmarkDeep()
		return cty.UnknownVal(v.Type()).WithMarks(marks), nil
	})
	return all
}

// newContext returns what all evaluations of one scope start from.
func (c *Config) newContext(phase Phase) *hcl.EvalContext {
	root := &hcl.EvalContext{Functions: functions[phase], Variables: map[string]cty.Value{meterName: new(meter).value()}}
	ctx := root.NewChild()
	folder := files{c.inputs.Files}
	ctx.Functions = folder.functions()
	maps.Copy(ctx.Functions, (&templates{files: folder, base: ctx}).functions())
	maps.Copy(ctx.Functions, c.providerFunctions)
	ctx.Functions["plantimestamp"] = typed(cty.String, func([]cty.Value) (cty.Value, error) {
		if phase == Validating || c.plannedAt.IsZero() {
			return cty.UnknownVal(cty.String), nil
		}
		return cty.StringVal(c.plannedAt.UTC().Format(time.RFC3339)), nil
	})
	return ctx
}

var ofTheStep = new(Config).newContext(Planning).Functions

// checkFunctions looks even where try or a condition would hide the failure.
func (c *Config) checkFunctions(block *hclsyntax.Block) error {
	var typeConstraint hcl.Range // its list(string) is no call
	if a := block.Body.Attributes["type"]; a != nil && block.Type == "variable" {
		typeConstraint = a.SrcRange
	}
	return errorOf(hclsyntax.VisitAll(block, func(n hclsyntax.Node) hcl.Diagnostics {
		call, isCall := n.(*hclsyntax.FunctionCallExpr)
		if !isCall || typeConstraint.ContainsOffset(call.NameRange.Start.Byte) {
			return nil
		}
		_, isGeneral := functions[Planning][call.Name]
		_, needsStep := ofTheStep[call.Name]
		if isGeneral || needsStep || c.addProviderFunction(call.Name) {
			return nil
		}
		return hcl.Diagnostics{{
			Severity: hcl.DiagError, Subject: &call.NameRange,
			Summary: "Unknown function", Detail: "The function " + strconv.Quote(call.Name) + " is not supported.",
		}}
	}))
}
