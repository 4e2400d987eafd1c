// Package sdkguard keeps terraform-plugin-sdk/v2 plan logic right while values
// are unknown.
//
// Get and GetOk show an unknown value as unset or zero. Logic that relies on them
// decides one way in the plan and another during apply, and Terraform fails the
// run. [Lookup] tells the cases apart, and [ForceNewIf], [DependsOn] and
// [Suppress] build on it. They are safe for concurrent use and never panic.
package sdkguard

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

// Presence is what the configuration says about a value.
type Presence string

const (
	// Unset is a null, a block that is not there, or a place inside either.
	Unset Presence = "unset"
	// Unknown is a value of which any part is not known until apply. It may turn
	// out null. One unknown member makes a map, or a list or set of primitives,
	// unknown in all its members, since the SDK then plans none of them.
	Unknown Presence = "unknown"
	// Known is a value that Get returns faithfully, even if it is zero or empty.
	Known Presence = "known"
)

// Data is what CustomizeDiff and DiffSuppressFunc receive.
type Data interface {
	*schema.ResourceDiff | *schema.ResourceData

	Get(key string) any
	GetChange(key string) (any, any)
	GetOkExists(key string) (any, bool)
	GetRawConfig() hcty.Value
}

// Lookup tells whether the configuration leaves path unset, or sets it to an
// unknown or a known value. Defaults and the prior state do not count.
//
// path is a key as for Get, or as a DiffSuppressFunc receives it: "disk.0.size",
// "tags.a.b", "rule.1234.port", "rule.#". In place of a set's hash, "*" stands
// for any element: Unknown if one is, else Known if one is. The error names a
// path that the schema lacks.
//
// Unit tests have no raw configuration. There Lookup falls back on GetOkExists,
// which cannot tell a configured value from a stored one, and sees no unknowns
// inside sets.
func Lookup[D Data](d D, path string) (p Presence, err error) {
	defer safe.Recover(&err, fmt.Sprintf("sdkguard: looking up %q", path))
	if d == nil {
		return "", fmt.Errorf("sdkguard: cannot look up %q in nil", path)
	}
	return lookupIn(d.GetRawConfig(), d, path)
}

func lookupIn[D Data](config hcty.Value, d D, path string) (p Presence, err error) {
	if config.IsNull() {
		p, err = withoutRaw(d, path)
	} else {
		p, err = walk(config, strings.Split(path, "."), 0, d)
	}
	if err != nil {
		return "", fmt.Errorf("sdkguard: path %q: %w", path, err)
	}
	return p, nil
}

// walk takes the step with this index. It goes on through nulls and unknowns, so that a
// misspelt path is an error whatever the configuration.
func walk[D Data](v hcty.Value, steps []string, at int, d D) (Presence, error) {
	ty := v.Type()
	if ty.IsCollectionType() && ty.ElementType().IsPrimitiveType() && !v.IsWhollyKnown() {
		v = hcty.UnknownVal(ty) // the SDK plans none of its members
	}
	if at == len(steps) {
		return presence(v), nil
	}
	step := steps[at]
	isCount := at == len(steps)-1 && (step == "#" || step == "%")
	switch {
	case ty.IsObjectType() && !ty.HasAttribute(step):
		return "", fmt.Errorf("the schema has no attribute %q there", step)
	case ty.IsObjectType():
		return walk(attribute(v, step), steps, at+1, d)
	case !ty.IsCollectionType():
		return "", fmt.Errorf("%q is a %s, and has no %q", steps[at-1], ty.FriendlyName(), step)
	case isCount:
		return presenceOfCount(v), nil
	case ty.IsMapType(): // its values are primitives, so the rest is one key
		return presence(entry(v, strings.Join(steps[at:], "."))), nil
	}
	elements, err := named(v, steps, at, d)
	if err != nil {
		return "", err
	}
	result, err := walk(missingFrom(v, ty.ElementType()), steps, at+1, d)
	for _, e := range elements {
		p, _ := walk(e, steps, at+1, d) // its error is the one above
		result = either(result, p)
	}
	return result, err
}

func isPresent(v hcty.Value) bool { return v.IsKnown() && !v.IsNull() }

// missingFrom stands for a part that holder lacks: unknown if that is, and otherwise null.
func missingFrom(holder hcty.Value, ty hcty.Type) hcty.Value {
	if holder.IsKnown() {
		return hcty.NullVal(ty)
	}
	return hcty.UnknownVal(ty)
}

func attribute(object hcty.Value, name string) hcty.Value {
	if isPresent(object) {
		return object.GetAttr(name)
	}
	return missingFrom(object, object.Type().AttributeType(name))
}

func entry(entries hcty.Value, key string) hcty.Value {
	if isPresent(entries) && entries.HasIndex(hcty.StringVal(key)).True() {
		return entries.Index(hcty.StringVal(key))
	}
	return missingFrom(entries, entries.Type().ElementType())
}

func presenceOfCount(v hcty.Value) Presence {
	if v.Type().IsListType() && isPresent(v) && v.LengthInt() > 0 {
		return Known // unlike a set's, its elements cannot merge
	}
	return presence(v)
}

// named returns the elements of a list or a set that the step with this index stands for.
func named[D Data](v hcty.Value, steps []string, at int, d D) (elements []hcty.Value, _ error) {
	if isPresent(v) {
		elements = v.AsValueSlice()
	}
	step := steps[at]
	if step == "*" {
		return elements, nil
	}
	index, err := strconv.ParseUint(strings.TrimPrefix(step, "~"), 10, 0)
	if v.Type().IsSetType() && (err == nil || errors.Is(err, strconv.ErrRange)) {
		return byHash(elements, d, strings.Join(steps[:at], "."), step), nil
	}
	if err != nil {
		return nil, fmt.Errorf("expected an index, a hash or * after %q, found %q", steps[at-1], step)
	}
	if index >= uint64(len(elements)) {
		return nil, nil
	}
	return elements[index : index+1], nil
}

// either is the presence of "any of these".
func either(a, b Presence) Presence {
	if a == Unknown || b == Unset {
		return a
	}
	return b
}

// byHash finds the configured element that has this hash, which only Get knows.
func byHash[D Data](elements []hcty.Value, d D, key, code string) []hcty.Value {
	if len(elements) == 0 {
		return nil
	}
	if strings.HasPrefix(code, "~") { // the SDK's mark of an element with unknowns
		elements = slices.DeleteFunc(elements, hcty.Value.IsWhollyKnown)
	}
	if e, ok := withCode(d.Get(key), code); ok {
		return sdkvalue.Find(e, elements)
	}
	// Get's set files an element with unknowns under another hash than the diff
	// does. Its key still reads it, as a removed element's reads the state.
	stored, _ := d.GetChange(key)
	if _, removed := withCode(stored, code); !removed {
		if e, exists := d.GetOkExists(key + "." + code); exists {
			return sdkvalue.Find(e, elements)
		}
	}
	return nil
}

func withCode(v any, code string) (any, bool) {
	if set, ok := v.(*schema.Set); ok {
		for _, e := range set.List() {
			if sdkvalue.Code(set, e) == code {
				return e, true
			}
		}
	}
	return nil, false
}

func presence(v hcty.Value) Presence {
	ty := v.Type()
	switch {
	case !v.IsWhollyKnown():
		return Unknown
	case v.IsNull(), ty.IsCollectionType() && ty.ElementType().IsObjectType() && v.LengthInt() == 0:
		return Unset
	}
	return Known
}
