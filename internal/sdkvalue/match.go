// Package sdkvalue relates what SDKv2's Get returns to its raw values. The two
// describe the same set elements, but share no identity for them.
package sdkvalue

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Unknown is the string that SDKv2 puts in the place of an unknown one.
const Unknown = "74D93920-ED26-11E3-AC10-0800200C9A66"

// facts describe an element in terms that both forms share: for each non-zero
// leaf, that it is there and what it holds. The first survives a StateFunc.
type facts []string

func (f *facts) leaf(path, text string) {
	*f = append(*f, path, path+"="+strconv.Quote(text))
}

func (f *facts) addGo(path string, v any) {
	switch v := v.(type) {
	case map[string]any:
		for k, e := range v {
			f.addGo(path+"."+k, e)
		}
	case *schema.Set:
		f.addGo(path, v.List())
	case []any:
		for _, e := range v {
			*f = append(*f, path+"[]")
			f.addGo(path+"[]", e)
		}
	case nil:
	case int:
		f.addGo(path, float64(v))
	default:
		if v != "" && v != 0.0 && v != false {
			f.leaf(path, fmt.Sprint(v))
		}
	}
}

func (f *facts) addRaw(path string, v hcty.Value, unknown string) {
	ty := v.Type()
	switch {
	case !v.IsKnown() && ty == hcty.String:
		f.addGo(path, unknown)
	case v.IsNull() || !v.IsKnown():
	case ty == hcty.String:
		f.addGo(path, v.AsString())
	case ty == hcty.Bool:
		f.addGo(path, v.True())
	case ty == hcty.Number:
		n, _ := v.AsBigFloat().Float64()
		f.addGo(path, n)
	case ty.IsObjectType() || ty.IsMapType():
		for k, e := range v.AsValueMap() {
			f.addRaw(path+"."+k, e, unknown)
		}
	default:
		for _, e := range v.AsValueSlice() {
			*f = append(*f, path+"[]")
			f.addRaw(path+"[]", e, unknown)
		}
	}
}

// shared counts the facts that two sorted lists have in common.
func shared(a, b facts) (n int) {
	for len(a) > 0 && len(b) > 0 {
		switch c := strings.Compare(a[0], b[0]); {
		case c < 0:
			a = a[1:]
		case c > 0:
			b = b[1:]
		default:
			a, b, n = a[1:], b[1:], n+1
		}
	}
	return n
}

func goFacts(v any) facts {
	var f facts
	f.addGo("", v)
	slices.Sort(f)
	return f
}

func rawFacts(v hcty.Value, unknown string) facts {
	var f facts
	f.addRaw("", v, unknown)
	slices.Sort(f)
	return f
}

// Pair gives, for each element that Get returned during apply, the index of the
// planned element that it stands for, or -1 if there is none.
func Pair(got []any, planned []hcty.Value) []int {
	partner := make([]int, len(got))
	have := make([]facts, len(got))
	exact := make(map[string][]int, len(got))
	for i, e := range got {
		partner[i], have[i] = -1, goFacts(e)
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
	have := goFacts(got)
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
		if n := shared(want, c); n > most || n == most && len(c) < len(candidates[best]) {
			best, most = i, n
		}
	}
	return best
}

// Empty reports whether v has only zero values, and no nested block.
func Empty(v any) bool { return len(goFacts(v)) == 0 }
