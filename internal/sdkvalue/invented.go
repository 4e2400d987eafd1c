package sdkvalue

import (
	"slices"

	hcty "github.com/hashicorp/go-cty/cty"
)

// Uninvented returns the planned elements without those that the SDK's plan made
// up. Dropping a real one would be worse than keeping a phantom, so an element
// goes only if it is a part of a stored one, no configured one can have become
// it, and enough are left.
func Uninvented(planned, configured, stored []hcty.Value) []hcty.Value {
	if len(planned) <= len(configured) {
		return planned
	}
	var old, outlines []facts
	for _, e := range stored {
		old = append(old, rawFacts(e, ""))
	}
	for _, e := range configured {
		// Values may be normalized or suppressed, so only their places count.
		outlines = append(outlines, slices.DeleteFunc(rawFacts(e, ""), isValue))
	}
	kept := slices.DeleteFunc(slices.Clone(planned), func(e hcty.Value) bool {
		have := rawFacts(e, "")
		if len(configured) == 0 && slices.ContainsFunc(have, isValue) {
			return false // the set may be Computed, and this the provider's own
		}
		return slices.ContainsFunc(old, func(o facts) bool { return shared(have, o) == len(have) }) &&
			!slices.ContainsFunc(old, func(o facts) bool { return slices.Equal(have, o) }) &&
			!slices.ContainsFunc(outlines, func(o facts) bool { return shared(o, have) == len(o) })
	})
	if len(kept) < len(configured) {
		return planned
	}
	return kept
}
