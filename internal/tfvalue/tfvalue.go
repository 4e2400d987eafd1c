// Package tfvalue takes the protocol's raw values apart, for the hooks that run inside a provider.
package tfvalue

import (
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Present reports whether v is neither null nor unknown.
func Present(v tftypes.Value) bool { return v.IsKnown() && !v.IsNull() }

// Null returns the null of a type.
func Null(ty tftypes.Type) tftypes.Value { return tftypes.NewValue(ty, nil) }

// Unknown returns the unknown of a type.
func Unknown(ty tftypes.Type) tftypes.Value { return tftypes.NewValue(ty, tftypes.UnknownValue) }

// Members returns the attributes of an object or the entries of a map, and nil for
// anything else. The map is the value's own: clone it before writing.
func Members(v tftypes.Value) map[string]tftypes.Value {
	var members map[string]tftypes.Value
	if Present(v) && IsKeyed(v.Type()) {
		_ = v.As(&members) // it cannot fail for these types
	}
	return members
}

// Elements returns the elements of a list, set or tuple, and nil for anything else.
// The slice is the value's own: clone it before writing.
func Elements(v tftypes.Value) []tftypes.Value {
	var elements []tftypes.Value
	if Present(v) && IsSequence(v.Type()) {
		_ = v.As(&elements) // it cannot fail for these types
	}
	return elements
}

// ElementAt returns the i-th of the elements, and the zero Value if there is none.
func ElementAt(v tftypes.Value, i int) tftypes.Value {
	if elements := Elements(v); i < len(elements) {
		return elements[i]
	}
	return tftypes.Value{}
}

// Held as interfaces once: Is(tftypes.String) would allocate on every call.
var stringType, numberType, boolType tftypes.Type = tftypes.String, tftypes.Number, tftypes.Bool

// IsString reports whether ty is the type of strings.
func IsString(ty tftypes.Type) bool { return ty.Is(stringType) }

// IsNumber reports whether ty is the type of numbers.
func IsNumber(ty tftypes.Type) bool { return ty.Is(numberType) }

// IsBool reports whether ty is the type of booleans.
func IsBool(ty tftypes.Type) bool { return ty.Is(boolType) }

// IsKeyed reports whether ty is an object or a map.
func IsKeyed(ty tftypes.Type) bool {
	switch ty.(type) {
	case tftypes.Object, tftypes.Map:
		return true
	}
	return false
}

// IsSequence reports whether ty is a list, a set or a tuple.
func IsSequence(ty tftypes.Type) bool {
	switch ty.(type) {
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		return true
	}
	return false
}

// Text returns the content of a string, and "" for anything else.
func Text(v tftypes.Value) string {
	var s string
	if Present(v) && IsString(v.Type()) {
		_ = v.As(&s) // it cannot fail for this type
	}
	return s
}

// Number returns the content of a number, and zero for anything else.
func Number(v tftypes.Value) *big.Float {
	n := new(big.Float)
	if Present(v) && IsNumber(v.Type()) {
		_ = v.As(n) // it cannot fail for this type
	}
	return n
}

// True reports whether v is the boolean true.
func True(v tftypes.Value) bool {
	var b bool
	return Present(v) && IsBool(v.Type()) && v.As(&b) == nil && b
}

// Matches reports whether a and b are equal, apart from the places where skip is true.
func Matches(a, b tftypes.Value, skip func(a, b tftypes.Value) bool) bool {
	if skip(a, b) {
		return true
	}
	if !Present(a) || !Present(b) {
		return a.IsKnown() == b.IsKnown() && a.IsNull() == b.IsNull()
	}
	recurse := func(a, b tftypes.Value) bool { return Matches(a, b, skip) }
	_, isSet := b.Type().(tftypes.Set)
	switch {
	case IsKeyed(a.Type()) && IsKeyed(b.Type()):
		return maps.EqualFunc(Members(a), Members(b), recurse)
	case !IsSequence(a.Type()) || !IsSequence(b.Type()):
		return a.Equal(b)
	case isSet:
		return SameElements(Elements(a), Elements(b), recurse)
	}
	return slices.EqualFunc(Elements(a), Elements(b), recurse)
}

// SameElements reports whether two sets have the same elements, by a comparison of your own.
func SameElements(a, b []tftypes.Value, same func(a, b tftypes.Value) bool) bool {
	if len(a) != len(b) {
		return false
	}
	left := slices.Clone(a)
	for _, element := range b {
		i := slices.IndexFunc(left, func(candidate tftypes.Value) bool { return same(candidate, element) })
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return true
}
