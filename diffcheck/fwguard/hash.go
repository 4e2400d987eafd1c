package fwguard

import (
	"hash/maphash"
	"math"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/text/unicode/norm"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

func omitNothing(*node) bool { return false }

// hashOf is the same for values that may be equivalent at every node that it does not
// omit. So null and all zero values hash to 0, and order does not count.
func hashOf(n *node, v tftypes.Value, omit func(*node) bool) uint64 {
	if !tfvalue.Present(v) || n.writeOnly || omit(n) {
		return 0
	}
	var sum uint64
	switch n.kind {
	case objectKind:
		values := tfvalue.Members(v)
		for _, member := range n.members {
			sum += hashOf(member, values[member.name], omit)
		}
	case mapKind:
		for key, element := range tfvalue.Members(v) {
			sum += mix(maphash.String(seed, key), hashOf(n.elem, element, omit))
		}
	case listKind, setKind:
		for _, element := range tfvalue.Elements(v) {
			sum += hashOf(n.elem, element, omit)
		}
	default:
		sum = hashPlain(v)
	}
	if sum == 0 {
		return 0
	}
	return mix(n.id, sum)
}

func hashPlain(v tftypes.Value) uint64 {
	switch kindOf(v.Type()) {
	case stringKind:
		if text := tfvalue.Text(v); text != "" {
			return maphash.String(seed, norm.NFC.String(text))
		}
	case boolKind:
		if tfvalue.True(v) {
			return 1
		}
	case numberKind:
		number := tfvalue.Number(v)
		f, _ := number.Float64()
		if !number.IsInt() {
			f = float64(float32(f)) // a fraction may come back with fewer digits
		}
		return math.Float64bits(f + 0) // adding 0 makes -0 positive
	}
	return 0
}

// mix spreads the bits of two hashes, so that sums of different parts rarely agree.
func mix(a, b uint64) uint64 {
	return maphash.Comparable(seed, [2]uint64{a, b})
}
