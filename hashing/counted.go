package hashing

import (
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

// countedMembers finds the phantoms where there is no raw plan to match against.
// The count is right even when the set is not. A phantom is what remains of a
// removed element, such as its computed attributes, so it need not be blank.
func countedMembers(d *schema.ResourceData, key string, set *schema.Set) []any {
	keyOf := func(e any) string { return key + "." + sdkvalue.Code(set, e) }
	members := set.List()
	if count, _ := d.Get(key + ".#").(int); count < len(members) && exists(d, key+".#") {
		// A phantom lies under the hash of the element that it was, not its own.
		// So does a real empty block, which was hashed as nil.
		var empty string
		_ = safe.Do("Set", func() { // the author's function may not expect nil
			if exists(d, keyOf(nil)) {
				empty = keyOf(d.Get(keyOf(nil)))
			}
		})
		misfiled := func(e any) bool {
			filed := keyOf(e) == empty || exists(d, keyOf(e))
			_ = safe.Do("Set", func() { filed = filed || exists(d, keyOf(asConfigured(e))) })
			return !filed
		}
		remains := map[string]bool{}
		old, _ := d.GetChange(key)
		for _, e := range old.(*schema.Set).List() {
			if now := keyOf(d.Get(keyOf(e))); now != keyOf(e) {
				remains[now] = true
			}
		}
		surplus := len(members) - count
		for _, suspect := range []func(any) bool{misfiled, func(e any) bool { return remains[keyOf(e)] }} {
			members = slices.DeleteFunc(members, func(e any) bool {
				phantom := surplus > 0 && suspect(e)
				if phantom {
					surplus--
				}
				return phantom
			})
		}
	}
	for i, e := range members {
		members[i] = counted(d, keyOf(e), e)
	}
	return members
}

// asConfigured is a copy of v with nil for each empty nested block, as the SDK hashed it.
func asConfigured(v any) any {
	switch v := v.(type) {
	case *schema.Set:
		members, _ := asConfigured(v.List()).([]any)
		return schema.NewSet(v.F, members)
	case map[string]any:
		out := make(map[string]any, len(v))
		for name, e := range v {
			out[name] = asConfigured(e)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, e := range v {
			if _, isBlock := e.(map[string]any); !isBlock || !sdkvalue.Empty(e) {
				out[i] = asConfigured(e)
			}
		}
		return out
	}
	return v
}

// counted is a copy of v, the value at key, without phantoms in its sets.
func counted(d *schema.ResourceData, key string, v any) any {
	switch v := v.(type) {
	case *schema.Set:
		return schema.NewSet(v.F, countedMembers(d, key, v))
	case map[string]any:
		out := make(map[string]any, len(v))
		for name, e := range v {
			out[name] = counted(d, key+"."+name, e)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, e := range v {
			out[i] = counted(d, key+"."+strconv.Itoa(i), e)
		}
		return out
	}
	return v
}

func exists(d *schema.ResourceData, key string) bool {
	_, ok := d.GetOkExists(key) //nolint:staticcheck // GetOk takes an empty block or a count of 0 for none.
	return ok
}
