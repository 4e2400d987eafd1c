package convert

import "github.com/zclconf/go-cty/cty"

// Keyed returns a map if ty is a map type, and otherwise an object.
func Keyed(ty cty.Type, entries map[string]cty.Value) cty.Value {
	switch {
	case !ty.IsMapType():
		return cty.ObjectVal(entries)
	case len(entries) == 0:
		return cty.MapValEmpty(ty.ElementType())
	}
	return cty.MapVal(entries)
}

// Sequence returns a list or a set if ty is such a type, and otherwise a tuple.
func Sequence(ty cty.Type, elements []cty.Value) cty.Value {
	switch {
	case ty.IsListType() && len(elements) == 0:
		return cty.ListValEmpty(ty.ElementType())
	case ty.IsListType():
		return cty.ListVal(elements)
	case ty.IsSetType() && len(elements) == 0:
		return cty.SetValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetVal(elements)
	}
	return cty.TupleVal(elements)
}
