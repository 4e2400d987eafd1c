package config

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyconvert "github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfsteady/tfsteady/internal/convert"
)

// This file has the functions that no library has, or not as Terraform documents them.

var anythingMarked = function.Parameter{
	Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true,
}

// typed makes a function whose result is unknown while one of its arguments is.
func typed(result cty.Type, impl func(args []cty.Value) (cty.Value, error), params ...cty.Type) function.Function {
	spec := &function.Spec{
		Type:         function.StaticReturnType(result),
		RefineResult: (*cty.RefinementBuilder).NotNull,
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !cty.TupleVal(args).IsWhollyKnown() {
				return cty.UnknownVal(result), nil
			}
			return impl(args)
		},
	}
	for _, ty := range params {
		spec.Params = append(spec.Params, function.Parameter{Name: "value", Type: ty})
	}
	return function.New(spec)
}

// ofAnything makes a function of one argument, which it gets as it is, marks and all.
func ofAnything(impl func(cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{anythingMarked},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args[0]) },
	})
}

// neverNull is f, whose unknown result is then known not to be null, as in Terraform.
func neverNull(f function.Function) function.Function {
	return around(f, func(args []cty.Value) (cty.Value, error) {
		v, err := f.Call(args)
		if err != nil {
			return v, err
		}
		return v.RefineNotNull(), nil
	})
}

// converting is tolist or tomap, which leave each mark on its own element.
func converting(ty cty.Type) function.Function {
	return ofAnything(func(v cty.Value) (cty.Value, error) {
		converted, err := ctyconvert.Convert(v, ty)
		if err != nil {
			return cty.NilVal, fmt.Errorf("cannot convert %s to %s", v.Type().FriendlyName(), ty.FriendlyNameForConstraint())
		}
		return converted, nil
	})
}

func ofString(f func(string) string) function.Function {
	return typed(cty.String, func(args []cty.Value) (cty.Value, error) { return cty.StringVal(f(args[0].AsString())), nil }, cty.String)
}

func stringTest(f func(s, part string) bool) function.Function {
	impl := func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(f(args[0].AsString(), args[1].AsString())), nil
	}
	return typed(cty.Bool, impl, cty.String, cty.String)
}

func inBase64(hexHash function.Function) function.Function {
	return typed(cty.String, func(args []cty.Value) (cty.Value, error) {
		text, err := hexHash.Call(args)
		if err != nil {
			return cty.NilVal, err
		}
		digest, err := hex.DecodeString(text.AsString())
		return cty.StringVal(base64.StdEncoding.EncodeToString(digest)), err
	}, cty.String)
}

// decidedBy is alltrue or anytrue: one element that is decisive settles the result.
func decidedBy(decisive bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "list", Type: cty.List(cty.Bool)}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result := cty.BoolVal(!decisive)
			for _, element := range args[0].Elements() {
				if !element.IsKnown() {
					result = cty.UnknownVal(cty.Bool)
				} else if element.RawEquals(cty.True) == decisive {
					return cty.BoolVal(decisive), nil
				}
			}
			return result, nil
		},
	})
}

var (
	basename    = ofString(path.Base)
	dirname     = ofString(path.Dir)
	endsWith    = stringTest(strings.HasSuffix)
	strContains = stringTest(strings.Contains)
	allTrue     = decidedBy(false)
	anyTrue     = decidedBy(true)

	sensitive   = ofAnything(func(v cty.Value) (cty.Value, error) { return v.Mark(Sensitive), nil })
	isSensitive = ofAnything(func(v cty.Value) (cty.Value, error) { return cty.BoolVal(v.HasMark(Sensitive)), nil })
)

var nonSensitive = ofAnything(func(v cty.Value) (cty.Value, error) {
	bare, _ := v.Unmark()
	return bare, nil
})

var length = ofAnything(func(v cty.Value) (cty.Value, error) {
	switch ty := v.Type(); {
	case ty == cty.String:
		return stdlib.Strlen(v)
	case ty.IsObjectType():
		return cty.NumberIntVal(int64(len(ty.AttributeTypes()))).WithSameMarks(v), nil
	}
	return stdlib.Length(v)
})

// lookup's default is optional, and may be null. Its result has only its own marks, and the map's.
var lookup = function.New(&function.Spec{
	VarParam: &anythingMarked,
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if len(args) != 2 && len(args) != 3 {
			return cty.NilVal, errors.New("it takes a map, a key and optionally a default")
		}
		source, sourceMarks := args[0].Unmark()
		key, keyMarks := args[1].Unmark()
		found, err := lookUp(source, key, args[2:])
		if err != nil {
			return cty.NilVal, err
		}
		return found.WithMarks(sourceMarks, keyMarks), nil
	},
})

func lookUp(source, key cty.Value, fallback []cty.Value) (cty.Value, error) {
	ty := source.Type()
	isKeyed := ty.IsMapType() || ty.IsObjectType()
	switch {
	case ty.IsMapType() && !source.IsKnown():
		return cty.UnknownVal(ty.ElementType()), nil
	case !source.IsKnown():
		return cty.DynamicVal, nil
	case source.IsNull() || !isKeyed:
		return cty.NilVal, errors.New("the first argument must be a map")
	}
	found, diags := hcl.Index(source, key, nil)
	switch {
	case !diags.HasErrors():
		return found, nil
	case len(fallback) == 0:
		return cty.NilVal, errors.New(diags[0].Detail)
	case ty.IsMapType():
		return ctyconvert.Convert(fallback[0], ty.ElementType())
	}
	return fallback[0], nil
}

func isPattern(text string) bool {
	return len(text) > 1 && strings.HasPrefix(text, "/") && strings.HasSuffix(text, "/")
}

// replace takes a regular expression between slashes.
var replace = typed(cty.String, func(args []cty.Value) (cty.Value, error) {
	if old := args[1].AsString(); isPattern(old) {
		return stdlib.RegexReplace(args[0], cty.StringVal(old[1:len(old)-1]), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
}, cty.String, cty.String, cty.String)

var one = ofAnything(func(marked cty.Value) (cty.Value, error) {
	v, marks := marked.Unmark()
	ty := v.Type()
	elementType := cty.DynamicPseudoType
	if ty.IsCollectionType() {
		elementType = ty.ElementType()
	}
	isSequence := ty.IsListType() || ty.IsSetType() || ty.IsTupleType()
	switch {
	case !v.IsKnown(), ty.IsSetType() && !v.IsNull() && !v.Length().IsKnown():
		return cty.UnknownVal(elementType).WithMarks(marks), nil
	case v.IsNull() || !isSequence || v.LengthInt() > 1:
		return cty.NilVal, errors.New("it takes a list, a set or a tuple with no more than one element")
	case v.LengthInt() == 0:
		return cty.NullVal(elementType).WithMarks(marks), nil
	}
	return v.AsValueSlice()[0].WithMarks(marks), nil
})

var sum = typed(cty.Number, func(args []cty.Value) (cty.Value, error) {
	numbers := args[0].AsValueSlice()
	if len(numbers) == 0 || slices.ContainsFunc(numbers, cty.Value.IsNull) {
		return cty.NilVal, errors.New("it takes at least one number, and no null")
	}
	total := cty.Zero
	for _, number := range numbers {
		total = total.Add(number)
	}
	return total, nil
}, cty.List(cty.Number))

var index = typed(cty.Number, func(args []cty.Value) (cty.Value, error) {
	if ty := args[0].Type(); !ty.IsListType() && !ty.IsTupleType() {
		return cty.NilVal, errors.New("the first argument must be a list")
	}
	i := slices.IndexFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return v.Equals(args[1]).True() })
	if i < 0 {
		return cty.NilVal, errors.New("the list does not hold that value")
	}
	return cty.NumberIntVal(int64(i)), nil
}, cty.DynamicPseudoType, cty.DynamicPseudoType)

var matchKeys = typed(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
	values, keys, wanted := args[0].AsValueSlice(), args[1].AsValueSlice(), args[2].AsValueSlice()
	if len(values) != len(keys) {
		return cty.NilVal, errors.New("the values and the keys must be equally many")
	}
	var matched []cty.Value
	for i, key := range keys {
		if slices.ContainsFunc(wanted, key.RawEquals) {
			matched = append(matched, values[i])
		}
	}
	return convert.Sequence(args[0].Type(), matched), nil
}, cty.List(cty.DynamicPseudoType), cty.List(cty.String), cty.List(cty.String))

var stringLists = cty.Map(cty.List(cty.String))

var transpose = typed(stringLists, func(args []cty.Value) (cty.Value, error) {
	given := args[0].AsValueMap()
	keysByValue := map[string][]cty.Value{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		for _, v := range given[key].Elements() {
			keysByValue[v.AsString()] = append(keysByValue[v.AsString()], cty.StringVal(key))
		}
	}
	lists := map[string]cty.Value{}
	for v, keys := range keysByValue {
		lists[v] = cty.ListVal(keys)
	}
	return convert.Keyed(stringLists, lists), nil
}, stringLists)

var timeCmp = typed(cty.Number, func(args []cty.Value) (cty.Value, error) {
	a, errA := time.Parse(time.RFC3339, args[0].AsString())
	b, errB := time.Parse(time.RFC3339, args[1].AsString())
	return cty.NumberIntVal(int64(a.Compare(b))), errors.Join(errA, errB)
}, cty.String, cty.String)
