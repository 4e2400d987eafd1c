package hashing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

// Elements returns the elements of the set at key, in the order of
// [schema.Set.List]. Use it in Create and Update. It gives the planned elements
// even after a d.Set of that key, or an error where there is no raw plan.
//
// When a block that holds a map is edited or removed, d.Get invents an extra,
// emptied element, whatever the hash function. Elements leaves those out, in
// nested sets too, which stay *schema.Set. key may lead through lists, as in
// "settings.0.rule". It also works in unit tests, which have no raw plan.
//
// A StateFunc that the hash does not match makes d.Get invent elements too, and
// lose those of an unchanged set. Elements gives the planned ones.
func Elements(d *schema.ResourceData, key string) (elements []any, err error) {
	defer safe.Recover(&err, fmt.Sprintf("hashing: reading %q", key))
	if d == nil {
		return nil, fmt.Errorf("hashing: cannot read %q from a nil ResourceData", key)
	}
	before, got := d.GetChange(key) // unlike Get, it does not see d.Set
	set, ok := got.(*schema.Set)
	switch {
	case got == nil:
		return nil, fmt.Errorf("hashing: the schema has no attribute %q", key)
	case !ok:
		return nil, fmt.Errorf("hashing: attribute %q is not a set: it holds a %T", key, got)
	}
	planned, ok := sdkvalue.At(d.GetRawPlan(), key)
	if !ok {
		return withoutRawPlan(d, key, before, set)
	}
	stored, exists := sdkvalue.At(d.GetRawState(), key)
	if exists && unchanged(stored, planned) {
		// The SDK files a StateFunc's input under the configured element's hash, and
		// Get reads a set from the diff alone once that holds any part of it.
		if old, ok := before.(*schema.Set); ok {
			return old.List(), nil
		}
	}
	if !mayHavePhantoms(set, planned) {
		return set.List(), nil
	}
	// A DiffSuppressFunc can put a phantom into the plan itself.
	raw := elementsOf(planned)
	if configured, ok := sdkvalue.At(d.GetRawConfig(), key); ok && configured.IsKnown() && exists {
		raw = sdkvalue.Uninvented(raw, elementsOf(configured), elementsOf(stored))
	}
	return plannedMembers(set, raw), nil
}

func withoutRawPlan(d *schema.ResourceData, key string, before any, planned *schema.Set) ([]any, error) {
	current, _ := d.Get(key).(*schema.Set)
	if sdkvalue.Empty(before) && planned.Len() == 0 {
		return current.List(), nil // a unit test that builds its data with d.Set
	}
	if !sdkvalue.Same(current, planned) {
		return nil, fmt.Errorf("hashing: attribute %q has been changed by d.Set: call Elements before that", key)
	}
	return countedMembers(d, key, planned), nil
}

// mayHavePhantoms allows for a set of primitives that holds a StateFunc's input
// beside its result.
func mayHavePhantoms(got *schema.Set, planned hcty.Value) bool {
	if !planned.IsKnown() || !planned.Type().IsSetType() {
		return false
	}
	return !planned.Type().ElementType().IsPrimitiveType() || (!planned.IsNull() && got.Len() > planned.LengthInt())
}

// unchanged reports whether a set that has elements is planned as it is stored.
func unchanged(stored, planned hcty.Value) bool {
	for _, v := range []hcty.Value{stored, planned} {
		if v.IsNull() || !v.IsKnown() || !v.Type().IsSetType() || v.LengthInt() == 0 {
			return false
		}
	}
	return stored.LengthInt() == planned.LengthInt() && contents(stored) == contents(planned)
}

// contents is the same text for values that are the same to the SDK, to which
// null is zero.
func contents(v hcty.Value) string {
	var parts []string
	switch ty := v.Type(); {
	case !v.IsKnown():
		return "?"
	case v.IsNull():
	case ty == hcty.String:
		if s := v.AsString(); s != "" {
			return strconv.Quote(s)
		}
	case ty == hcty.Bool:
		if v.True() {
			return "true"
		}
	case ty == hcty.Number:
		if n := v.AsBigFloat(); n.Sign() != 0 {
			return n.Text('p', 0)
		}
	case ty.IsObjectType() || ty.IsMapType():
		for name, e := range v.AsValueMap() {
			if text := contents(e); text != "" || ty.IsMapType() {
				parts = append(parts, strconv.Quote(name)+"("+text+")")
			}
		}
	default:
		for _, e := range v.AsValueSlice() {
			parts = append(parts, "("+contents(e)+")")
		}
	}
	if !v.Type().IsListType() {
		slices.Sort(parts)
	}
	return strings.Join(parts, "")
}

func elementsOf(set hcty.Value) []hcty.Value {
	if set.IsNull() {
		return nil
	}
	return set.AsValueSlice()
}

func plannedMembers(set *schema.Set, raw []hcty.Value) []any {
	members := set.List()
	kept := make([]any, 0, len(raw))
	for i, j := range sdkvalue.Pair(members, raw) {
		if j >= 0 {
			kept = append(kept, withoutPhantoms(members[i], raw[j]))
		}
	}
	return kept
}

// withoutPhantoms copies what it changes, since the SDK caches what Get returns.
func withoutPhantoms(v any, planned hcty.Value) any {
	if set, ok := v.(*schema.Set); ok && mayHavePhantoms(set, planned) {
		return schema.NewSet(set.F, plannedMembers(set, elementsOf(planned)))
	}
	if planned.IsNull() || !planned.IsKnown() {
		return v
	}
	switch v := v.(type) {
	case map[string]any:
		if !planned.Type().IsObjectType() {
			break
		}
		out := make(map[string]any, len(v))
		for name, e := range v {
			if planned.Type().HasAttribute(name) {
				e = withoutPhantoms(e, planned.GetAttr(name))
			}
			out[name] = e
		}
		return out
	case []any:
		if !planned.Type().IsListType() || planned.LengthInt() != len(v) {
			break
		}
		out := make([]any, len(v))
		for i, raw := range planned.AsValueSlice() {
			out[i] = withoutPhantoms(v[i], raw)
		}
		return out
	}
	return v
}
