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
// [schema.Set.List]. Use it in Create and Update, before any d.Set of that key.
//
// When a block that holds a map is edited or removed, d.Get invents an extra,
// emptied element, whatever the hash function. Elements leaves those out, in
// nested sets too, which stay *schema.Set. key may lead through lists, as in
// "settings.0.rule".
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
	if planned, ok := rawAt(d.GetRawPlan(), key); ok {
		return plannedMembers(set, planned), nil
	}
	// Unit tests have no raw plan, but the count is right even when the set is not.
	count, _ := d.Get(key + ".#").(int)
	surplus := set.Len() - count
	return slices.DeleteFunc(set.List(), func(e any) bool {
		if surplus > 0 && sdkvalue.Blank(e) {
			surplus--
			return true
		}
		return false
	}), nil
}

func rawAt(v hcty.Value, key string) (hcty.Value, bool) {
	for step := range strings.SplitSeq(key, ".") {
		if v.IsNull() || !v.IsKnown() {
			return v, false
		}
		switch i, err := strconv.Atoi(step); {
		case v.Type().IsObjectType() && v.Type().HasAttribute(step):
			v = v.GetAttr(step)
		case v.Type().IsListType() && err == nil && i >= 0 && i < v.LengthInt():
			v = v.Index(hcty.NumberIntVal(int64(i)))
		default:
			return v, false
		}
	}
	return v, true
}

func plannedMembers(set *schema.Set, planned hcty.Value) []any {
	members := set.List()
	if !planned.IsKnown() || !planned.Type().IsSetType() || planned.Type().ElementType().IsPrimitiveType() {
		return members
	}
	var raw []hcty.Value
	if !planned.IsNull() {
		raw = planned.AsValueSlice()
	}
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
	if set, ok := v.(*schema.Set); ok {
		return schema.NewSet(set.F, plannedMembers(set, planned))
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
