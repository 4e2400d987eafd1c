package tags

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
)

// Merge returns the resource's tags laid over the defaults, as a map of strings
// that is never null. Each input is a map or object of strings, or null.
//
// The result is as known as it can be without apply being able to contradict
// it. A null tag is not set, so a default then applies. An unknown value may
// turn out null, and a planned key that vanishes fails the apply; so its key is
// kept only if the value is refined as not null or a default stands behind it.
// Otherwise the whole map is unknown.
//
// Marks follow the values that decide the result.
func Merge(defaults, resource cty.Value) (cty.Value, error) {
	base, err := tagcore.MapLayer(defaults)
	if err != nil {
		return cty.NilVal, fmt.Errorf("tags: defaults: %w", err)
	}
	top, err := tagcore.MapLayer(resource)
	if err != nil {
		return cty.NilVal, fmt.Errorf("tags: resource tags: %w", err)
	}
	merged := make(map[string]cty.Value, len(base.Tags)+len(top.Tags))
	for _, t := range base.Tags {
		merged[t.Key] = t.Value
	}
	for _, t := range top.Tags {
		if !tagcore.Sure(t.Value) {
			if under, ok := merged[t.Key]; ok {
				t.Value = tagcore.Over(under, t.Value)
			}
		}
		merged[t.Key] = t.Value
	}
	open := base.Open || top.Open
	for k, v := range merged {
		if v.IsNull() {
			delete(merged, k)
		} else if !tagcore.Sure(v) {
			open = true
		}
	}
	result := cty.MapValEmpty(cty.String)
	if open {
		result = cty.UnknownVal(result.Type()).RefineNotNull()
		for _, v := range merged {
			result = result.WithSameMarks(v)
		}
	} else if len(merged) > 0 {
		result = cty.MapVal(merged)
	}
	return result.WithMarks(base.Marks, top.Marks), nil
}
