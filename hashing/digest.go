package hashing

import (
	"math"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/zeebo/xxh3"
)

// This file is the format that docs/formats.md specifies. No result may change.

const (
	tagNil uint64 = iota*0x1111111111111111 + 0x0123456789abcdef
	tagBool
	tagInt
	tagUint
	tagFloat
	tagList
	tagSet
	tagMap
	tagBlock
)

const maxDepth = 10_000

var nilDigest = pair(tagNil, 0)

// pair combines two digests in order.
func pair(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}

func digestString(s string) uint64 { return xxh3.HashString(s) }

func digestBool(b bool) uint64 {
	if b {
		return pair(tagBool, 1)
	}
	return pair(tagBool, 0)
}

func digestInt(n int64) uint64 { return pair(tagInt, uint64(n)) }

func digestUint(n uint64) uint64 {
	if n <= math.MaxInt64 {
		return digestInt(int64(n))
	}
	return pair(tagUint, n)
}

func digestFloat(f float64) uint64 {
	switch whole := f == math.Trunc(f); {
	case whole && f >= -(1<<63) && f < 1<<63:
		return digestInt(int64(f))
	case whole && f >= 0 && f < 1<<64:
		return digestUint(uint64(f))
	case math.IsNaN(f):
		return pair(tagFloat, 0)
	}
	return pair(tagFloat, math.Float64bits(f))
}

// closeGroup ends a set or map. Members are summed, which needs no sorting and,
// unlike XOR, lets no repeated member cancel another.
func closeGroup(tag, sum uint64, n int) uint64 { return pair(pair(tag, uint64(n)), sum) }

// descend unwinds the whole walk at the limit. Cutting off just the one branch
// would take exponential time on a value that holds itself twice.
func descend(depth int) int {
	if depth >= maxDepth {
		panic("nested too deeply")
	}
	return depth + 1
}

// schemaless stands in for the schema of a value that has none.
var schemaless = &node{}

func digestValue(v any, depth int) uint64 {
	switch v := v.(type) {
	case string:
		return digestString(v)
	case nil:
		return nilDigest
	case int:
		return digestInt(int64(v))
	case bool:
		return digestBool(v)
	case float64:
		return digestFloat(v)
	case int64:
		return digestInt(v)
	case uint64:
		return digestUint(v)
	case map[string]any:
		return digestMap(schemaless, v, depth)
	case []any:
		return digestList(schemaless, v, depth)
	case unordered:
		return digestSet(schemaless, v, depth)
	case *schema.Set:
		if v == nil {
			return nilDigest
		}
		return digestSet(schemaless, v.List(), depth)
	}
	return digestValue(plain(v, depth), depth)
}

func digestList(elem *node, members []any, depth int) uint64 {
	depth = descend(depth)
	h := pair(tagList, uint64(len(members)))
	for _, e := range members {
		h = pair(h, elem.digest(e, depth))
	}
	return h
}

func digestSet(elem *node, members []any, depth int) uint64 {
	depth = descend(depth)
	var sum uint64
	for _, e := range members {
		sum += pair(tagSet, elem.digest(e, depth))
	}
	return closeGroup(tagSet, sum, len(members))
}

func digestMap(elem *node, members map[string]any, depth int) uint64 {
	depth = descend(depth)
	var sum uint64
	verbatim := len(elem.load().normalize) == 0
	for k, e := range members {
		if s, ok := e.(string); ok && verbatim {
			sum += pair(digestString(k), digestString(s))
		} else {
			sum += pair(digestString(k), elem.digest(e, depth))
		}
	}
	return closeGroup(tagMap, sum, len(members))
}
