package hashing

import (
	"math"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// unordered is a collection without order that is not a *schema.Set.
type unordered []any

var setType = reflect.TypeFor[schema.Set]()

// plain copies a caller's own value, such as a []string or a pointer, into the
// few types that the SDK passes.
func plain(v any, depth int) any { return plainValue(reflect.ValueOf(v), depth) }

func plainValue(v reflect.Value, depth int) any {
	switch k := v.Kind(); {
	case k == reflect.String:
		return v.String()
	case k == reflect.Bool:
		return v.Bool()
	case v.CanInt():
		if n := v.Int(); n < math.MinInt || n > math.MaxInt {
			return n
		}
		return int(v.Int())
	case v.CanUint():
		if n := v.Uint(); n > math.MaxInt {
			return n
		}
		return int(v.Uint())
	case v.CanFloat():
		return v.Float()
	case v.CanComplex():
		return []any{real(v.Complex()), imag(v.Complex())}
	case k == reflect.Interface:
		return plainValue(v.Elem(), depth)
	case k == reflect.Pointer:
		if v.Type().Elem() == setType && !v.IsNil() && v.CanInterface() {
			return v.Interface()
		}
		return plainValue(v.Elem(), descend(depth))
	case k == reflect.Slice || k == reflect.Array:
		out := make([]any, v.Len())
		for i := range out {
			out[i] = plainValue(v.Index(i), descend(depth))
		}
		return out
	case k == reflect.Map:
		return plainMap(v, descend(depth))
	case k == reflect.Struct && v.Type() == setType && v.CanInterface():
		p := reflect.New(setType)
		p.Elem().Set(v)
		return p.Interface()
	case k == reflect.Struct:
		out := make(map[string]any, v.NumField())
		for i := range v.NumField() {
			out[v.Type().Field(i).Name] = plainValue(v.Field(i), descend(depth))
		}
		return out
	}
	return nil // functions and channels have nothing that is the same in every process
}

func plainMap(v reflect.Value, depth int) any {
	if v.Type().Key().Kind() == reflect.String {
		out := make(map[string]any, v.Len())
		for it := v.MapRange(); it.Next(); {
			out[it.Key().String()] = plainValue(it.Value(), depth)
		}
		return out
	}
	out := make(unordered, 0, v.Len())
	for it := v.MapRange(); it.Next(); {
		out = append(out, []any{plainValue(it.Key(), depth), plainValue(it.Value(), depth)})
	}
	return out
}
