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

// walk goes on through nulls and unknowns, so that a misspelt path is an error
// whatever the configuration.
func walk[D Data](v hcty.Value, steps []string, at int, d D) (Presence, error) {
	ty := v.Type()
	if ty.IsCollectionType() && ty.ElementType().IsPrimitiveType() && !v.IsWhollyKnown() {
		v = hcty.UnknownVal(ty)
	}
	if at == len(steps) {
		return presence(v), nil
	}
	if at == len(steps)-1 && ty.IsCollectionType() && (steps[at] == "#" || steps[at] == "%") {
		if ty.IsListType() && v.IsKnown() && !v.IsNull() && v.LengthInt() > 0 {
			return Known, nil // unlike a set's, its elements cannot merge
		}
		return presence(v), nil
	}
	step, present := steps[at], v.IsKnown() && !v.IsNull()
	absent := func(ty hcty.Type) hcty.Value {
		if v.IsKnown() {
			return hcty.NullVal(ty)
		}
		return hcty.UnknownVal(ty)
	}
	switch {
	case ty.IsObjectType() && ty.HasAttribute(step):
		if present {
			return walk(v.GetAttr(step), steps, at+1, d)
		}
		return walk(absent(ty.AttributeType(step)), steps, at+1, d)
	case ty.IsObjectType():
		return "", fmt.Errorf("the schema has no attribute %q there", step)
	case ty.IsMapType(): // its values are primitives, so the rest is one key
		if key := hcty.StringVal(strings.Join(steps[at:], ".")); present && v.HasIndex(key).True() {
			return presence(v.Index(key)), nil
		}
		return presence(absent(ty.ElementType())), nil
	case !ty.IsCollectionType():
		return "", fmt.Errorf("%q is a %s, and has no %q", steps[at-1], ty.FriendlyName(), step)
	}
	var elements []hcty.Value
	if present {
		elements = v.AsValueSlice()
	}
	switch i, err := strconv.ParseUint(strings.TrimPrefix(step, "~"), 10, 0); {
	case step == "*":
	case err != nil && (ty.IsListType() || !errors.Is(err, strconv.ErrRange)):
		return "", fmt.Errorf("expected an index, a hash or * after %q, found %q", steps[at-1], step)
	case ty.IsSetType():
		elements = byHash(elements, d, strings.Join(steps[:at], "."), step)
	case i < uint64(len(elements)):
		elements = elements[i : i+1]
	default:
		elements = nil
	}
	result, err := walk(absent(ty.ElementType()), steps, at+1, d)
	for _, e := range elements {
		p, _ := walk(e, steps, at+1, d)
		result = either(result, p)
	}
	return result, err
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
