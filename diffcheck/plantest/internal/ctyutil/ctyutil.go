// Package ctyutil builds, maps and addresses cty values.
package ctyutil

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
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

// ParsePath reads a path as [FormatPath] prints it, as far as v has it. Terraform prints
// some keys of maps as names.
func ParsePath(printed string, v cty.Value) (path cty.Path) {
	traversal, _ := hclsyntax.ParseTraversalAbs([]byte("root"+printed), "", hcl.InitialPos) // beside an error it has the start
	for _, step := range traversal[min(1, len(traversal)):] {
		var next cty.PathStep
		switch step := step.(type) {
		case hcl.TraverseAttr:
			next = cty.GetAttrStep{Name: step.Name}
		case hcl.TraverseIndex:
			next = cty.IndexStep{Key: step.Key}
		default:
			return path
		}
		inner, exists := At(v, cty.Path{next})
		if !exists {
			break
		}
		path, v = append(path, next), inner
	}
	return path
}

// IsBlank reports null, zero, false and an empty value, and an object of nothing else.
func IsBlank(v cty.Value) bool {
	switch {
	case !v.IsKnown():
		return false
	case v.IsNull():
		return true
	case v.Type().IsObjectType():
		return !slices.ContainsFunc(slices.Collect(maps.Values(v.AsValueMap())), func(member cty.Value) bool { return !IsBlank(member) })
	case v.CanIterateElements():
		return v.LengthInt() == 0
	}
	return v.RawEquals(Zero(v.Type()))
}

// SameButForBlanks compares two values, and takes all that are blank for the same.
func SameButForBlanks(a, b cty.Value) bool {
	if IsBlank(a) && IsBlank(b) {
		return true
	}
	if !Present(a) || !Present(b) || !a.CanIterateElements() || !b.CanIterateElements() {
		return SurelyEqual(a, b)
	}
	if a.LengthInt() != b.LengthInt() {
		return false
	}
	if a.Type().IsSetType() {
		others := b.AsValueSlice()
		lacks := func(element cty.Value) bool {
			return !slices.ContainsFunc(others, func(other cty.Value) bool { return SameButForBlanks(element, other) })
		}
		return SurelyEqual(a, b) || !slices.ContainsFunc(a.AsValueSlice(), lacks)
	}
	for key, element := range a.Elements() {
		other, exists := At(b, cty.IndexPath(key))
		if !exists || !SameButForBlanks(element, other) {
			return false
		}
	}
	return true
}

// MapTexts changes each member of an object that is a text, and not empty.
func MapTexts(object cty.Value, change func(string) string) cty.Value {
	members := object.AsValueMap()
	for name, member := range members {
		if member.Type() == cty.String && Text(member) != "" {
			members[name] = cty.StringVal(change(Text(member)))
		}
	}
	return cty.ObjectVal(members)
}
