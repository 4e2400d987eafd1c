// Package ctyutil builds, maps and addresses cty values.
package ctyutil

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyconvert "github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/internal/convert"
)

// Present reports whether v is neither null nor unknown.
func Present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

// SurelyEqual reports whether a and b are equal, and hold no unknown that might make them differ.
func SurelyEqual(a, b cty.Value) bool { return a.RawEquals(b) && a.IsWhollyKnown() }

// Text returns a primitive as a string, and "" for anything else.
func Text(v cty.Value) string {
	text, err := ctyconvert.Convert(v, cty.String)
	if err != nil || !Present(text) {
		return ""
	}
	return text.AsString()
}

// Zero returns "", 0, false or an empty collection, and null for any other type.
func Zero(ty cty.Type) cty.Value {
	switch {
	case ty == cty.String:
		return cty.StringVal("")
	case ty == cty.Number:
		return cty.Zero
	case ty == cty.Bool:
		return cty.False
	case ty.IsMapType():
		return convert.Keyed(ty, nil)
	case ty.IsCollectionType():
		return convert.Sequence(ty, nil)
	}
	return cty.NullVal(ty)
}

// MapElements returns a collection, tuple or object like v, with f of each element.
func MapElements(v cty.Value, f func(cty.Value) cty.Value) cty.Value {
	if !Present(v) || v.LengthInt() == 0 {
		return v
	}
	if v.Type().IsMapType() || v.Type().IsObjectType() {
		entries := v.AsValueMap()
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			entries[key] = f(entries[key])
		}
		return convert.Keyed(v.Type(), entries)
	}
	elements := v.AsValueSlice()
	for i, element := range elements {
		elements[i] = f(element)
	}
	return convert.Sequence(v.Type(), elements)
}

// At follows a path as HCL does, to which an attribute and a map's key are alike.
func At(v cty.Value, path cty.Path) (cty.Value, bool) {
	found, diags := hcl.ApplyPath(v, path, nil)
	return found, !diags.HasErrors()
}

// StepName returns the attribute's name or the map's key that a step holds.
func StepName(step cty.PathStep) (string, bool) {
	switch step := step.(type) {
	case cty.GetAttrStep:
		return step.Name, true
	case cty.IndexStep:
		if step.Key.Type() == cty.String && Present(step.Key) {
			return step.Key.AsString(), true
		}
	}
	return "", false
}

// FormatPath prints a path as Terraform does, such as .rule[0].tags["a"].
func FormatPath(path cty.Path) string {
	var b strings.Builder
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			b.WriteString("." + step.Name)
		case cty.IndexStep:
			if key, isKey := StepName(step); isKey {
				b.WriteString("[" + strconv.Quote(key) + "]")
			} else {
				b.WriteString("[" + Text(step.Key) + "]")
			}
		}
	}
	return b.String()
}
