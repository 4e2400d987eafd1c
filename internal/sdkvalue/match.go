// Package sdkvalue relates what SDKv2's Get returns to its raw values. The two
// describe the same set elements, but share no identity for them.
package sdkvalue

import (
	"slices"
	"strings"

	hcty "github.com/hashicorp/go-cty/cty"
)

// Unknown is the string that SDKv2 puts in the place of an unknown one.
const Unknown = "74D93920-ED26-11E3-AC10-0800200C9A66"

// Pair gives, for each element that Get returned during apply, the index of the
// planned element that it stands for, or -1 if there is none.
func Pair(got []any, planned []hcty.Value) []int {
	partner := make([]int, len(got))
	have := make([]facts, len(got))
	exact := make(map[string][]int, len(got))
	for i, e := range got {
		partner[i] = -1
		have[i] = goFacts(e, planned)
		key := strings.Join(have[i], "\x00")
		exact[key] = append(exact[key], i)
	}
	want := make([]facts, len(planned))
	var inexact []int
	for j, e := range planned {
		want[j] = rawFacts(e, "")
		key := strings.Join(want[j], "\x00")
		if c := exact[key]; len(c) > 0 {
			partner[c[0]], exact[key] = j, c[1:]
		} else {
			inexact = append(inexact, j)
		}
	}
	for _, j := range inexact {
		if i := nearest(want[j], have, func(i int) bool { return partner[i] < 0 }); i >= 0 {
			partner[i] = j
		}
	}
	return partner
}

// Find gives the configured elements that Get may have returned as got during a
// plan: one, unless several differ only in what Get does not show.
//
// Defaults and computed attributes add to an element, so the best fit is the one
// that got contradicts least, not the one that it resembles most.
func Find(got any, configured []hcty.Value) (found []hcty.Value) {
	have := goFacts(got, configured)
	var best []int
	for _, e := range configured {
		known, all := rawFacts(e, ""), rawFacts(e, Unknown)
		misfit := []int{len(known) - shared(have, known), -shared(have, all), len(all)}
		switch c := slices.Compare(misfit, best); {
		case best == nil || c < 0:
			best, found = misfit, []hcty.Value{e}
		case c == 0:
			found = append(found, e)
		}
	}
	return found
}

// nearest picks the free candidate that shares most, and among those adds least.
func nearest(want facts, candidates []facts, free func(int) bool) int {
	best, most := -1, -1
	for i, c := range candidates {
		if !free(i) {
			continue
		}
		if n := shared(want, c); n > most || (n == most && len(c) < len(candidates[best])) {
			best, most = i, n
		}
	}
	return best
}
