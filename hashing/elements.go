package hashing

import (
	"fmt"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

// Elements returns the elements of the set at key, in the order of
// [schema.Set.List]. Use it in Create and Update, before any d.Set of that key.
//
// When a block that holds a map is edited or removed, d.Get invents an extra,
// emptied element, whatever the hash function. Elements leaves those out, in
// nested sets too, which stay *schema.Set. key may lead through lists, as in
// "settings.0.rule". It also works in unit tests, which have no raw plan.
func Elements(d *schema.ResourceData, key string) (elements []any, err error) {
	defer safe.Recover(&err, fmt.Sprintf("hashing: reading %q", key))
	if d == nil {
		return nil, fmt.Errorf("hashing: cannot read %q from a nil ResourceData", key)
	}
	got := d.Get(key)
	set, ok := got.(*schema.Set)
	switch {
	case got == nil:
		return nil, fmt.Errorf("hashing: the schema has no attribute %q", key)
	case !ok:
		return nil, fmt.Errorf("hashing: attribute %q is not a set: it holds a %T", key, got)
	}
	planned, ok := sdkvalue.At(d.GetRawPlan(), key)
	if !ok {
		return countedMembers(d, key, set), nil
	}
	if !mayHavePhantoms(planned) {
		return set.List(), nil
	}
	// A DiffSuppressFunc can put a phantom into the plan itself.
	raw := elementsOf(planned)
	if configured, ok := sdkvalue.At(d.GetRawConfig(), key); ok && configured.IsKnown() {
		if stored, ok := sdkvalue.At(d.GetRawState(), key); ok {
			raw = sdkvalue.Uninvented(raw, elementsOf(configured), elementsOf(stored))
		}
	}
	return plannedMembers(set, raw), nil
}

func mayHavePhantoms(planned hcty.Value) bool {
	return planned.IsKnown() && planned.Type().IsSetType() && !planned.Type().ElementType().IsPrimitiveType()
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
	if set, ok := v.(*schema.Set); ok && mayHavePhantoms(planned) {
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
