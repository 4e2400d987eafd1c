package sdkplan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// isBlank reports null, zero and empty, which are all one to the SDK.
func isBlank(v tftypes.Value) bool {
	switch {
	case !v.IsKnown():
		return false
	case v.IsNull():
		return true
	case tfvalue.IsKeyed(v.Type()) || tfvalue.IsSequence(v.Type()):
		return len(tfvalue.Members(v))+len(tfvalue.Elements(v)) == 0
	}
	return plainText(v) == ""
}

// isUnset reports what the SDK takes for no configuration. 0 and false count as set.
func isUnset(v tftypes.Value) bool {
	return v.IsNull() || (isBlank(v) && !tfvalue.IsNumber(v.Type()) && !tfvalue.IsBool(v.Type()))
}

// plainText is the same for equal primitives, and "" for a blank one.
func plainText(v tftypes.Value) string {
	switch {
	case v.IsNull():
	case tfvalue.IsString(v.Type()):
		return tfvalue.Text(v)
	case tfvalue.True(v):
		return "true"
	case tfvalue.IsNumber(v.Type()):
		// The SDK holds numbers as float64.
		if n, _ := tfvalue.Number(v).Float64(); n != 0 {
			return strconv.FormatFloat(n, 'g', -1, 64)
		}
	}
	return ""
}

// identical compares as Terraform does.
func identical(a, b tftypes.Value) bool {
	return a.IsFullyKnown() && tfvalue.Matches(a, b, func(a, b tftypes.Value) bool {
		isLeaf := tfvalue.Present(a) && tfvalue.Present(b) && !tfvalue.IsKeyed(a.Type()) && !tfvalue.IsSequence(a.Type())
		return isLeaf && plainText(a) == plainText(b)
	})
}

// source says what the left side of a comparison is.
type source int

const (
	planned source = iota
	configured
)

// saysNothing reports a value that rules nothing out.
func (from source) saysNothing(n *node, v tftypes.Value) bool {
	if !v.IsKnown() || n.writeOnly || n.isTimeouts() {
		return true
	}
	return from == configured && (n.rewritten || (n.hasDefault && v.IsNull()) || (n.computed && isUnset(v)))
}

// fits reports whether a may turn out as b. Only two known values that differ rule it out.
func (from source) fits(n *node, a, b tftypes.Value) bool {
	if from.saysNothing(n, a) || !b.IsKnown() {
		return true
	}
	switch n.kind {
	case primitive:
		return plainText(a) == plainText(b)
	case collection:
		return !a.IsFullyKnown() || !b.IsFullyKnown() || (isBlank(a) && isBlank(b)) || identical(a, b)
	case blockList:
		return slices.EqualFunc(tfvalue.Elements(a), tfvalue.Elements(b), func(a, b tftypes.Value) bool { return from.fits(n.element, a, b) })
	case blockSet:
		others := tfvalue.Elements(b)
		return covers(from.candidates(n.element, tfvalue.Elements(a), others), len(others))
	}
	first, second := tfvalue.Members(a), tfvalue.Members(b)
	for _, member := range n.members {
		if !from.fits(member, first[member.name], second[member.name]) {
			return false
		}
	}
	return true
}

// covers reports whether each element has a candidate, and each of the others is one.
func covers(candidates [][]int, others int) bool {
	seen := map[int]bool{}
	for _, own := range candidates {
		if len(own) == 0 {
			return false
		}
		for _, j := range own {
			seen[j] = true
		}
	}
	return len(seen) == others && len(candidates) >= others
}

// candidates lists, for each element, the others that it fits. An index of the primitive
// members spares comparing every pair.
func (from source) candidates(n *node, elements, others []tftypes.Value) [][]int {
	indexes := map[string]*index{} // by the names of the members that they go by
	found := make([][]int, len(elements))
	for i, element := range elements {
		likely := few[:min(len(others), len(few))]
		if len(others) > len(few) {
			likely = from.lookUp(n, element, others, indexes)
		}
		for _, j := range likely {
			if from.fits(n, element, others[j]) {
				found[i] = append(found[i], j)
			}
		}
	}
	return found
}

// few are the positions in a set that is too small to be worth an index.
var few = []int{0, 1, 2, 3}

func (from source) lookUp(n *node, element tftypes.Value, others []tftypes.Value, indexes map[string]*index) []int {
	var names []string
	for _, member := range n.members {
		if element.IsKnown() && member.kind == primitive && !from.saysNothing(member, tfvalue.Members(element)[member.name]) {
			names = append(names, member.name)
		}
	}
	x := indexes[strings.Join(names, " ")]
	if x == nil {
		x = newIndex(names, others)
		indexes[strings.Join(names, " ")] = x
	}
	key, _ := keyOf(names, element)
	return slices.Concat(x.byKey[key], x.open)
}

type index struct {
	byKey map[string][]int
	open  []int // the elements that have no key, since a member of it is unknown
}

func newIndex(names []string, elements []tftypes.Value) *index {
	x := &index{byKey: make(map[string][]int, len(elements))}
	for j, element := range elements {
		if key, known := keyOf(names, element); known {
			x.byKey[key] = append(x.byKey[key], j)
		} else {
			x.open = append(x.open, j)
		}
	}
	return x
}

func keyOf(names []string, element tftypes.Value) (key string, known bool) {
	var b strings.Builder
	members := tfvalue.Members(element)
	for _, name := range names {
		if !element.IsKnown() || !members[name].IsKnown() {
			return "", false
		}
		b.WriteString(plainText(members[name]))
		b.WriteByte(0)
	}
	return b.String(), true
}
