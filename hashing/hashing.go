// Package hashing provides set hash functions for terraform-plugin-sdk/v2.
//
// A hash is the same for every map iteration order and set insertion order, in
// every process and release. It has 63 bits, because the SDK silently drops an
// element whose hash is taken; a 32-bit build keeps 31 of them, so it has its
// own order of elements and the SDK's collision rate. The hash is not
// cryptographic. docs/formats.md specifies it.
//
// The functions are safe for concurrent use and never panic. Values nested more
// than 10,000 levels deep, which includes cyclic ones, all have one hash.
package hashing

import (
	"math"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/hashing/internal/probe"
)

// Resource returns the hash function for a set of the blocks that r describes.
//
// It counts what the user can configure, Optional+Computed attributes included.
// Computed-only attributes do not count, unless the block has no others. A
// missing key equals its zero value, and a nil block differs from a zero-filled
// one. Nested sets count by content, whatever their own hash function.
//
// The schema is read on first use, so it may still be edited after this call.
func Resource(r *schema.Resource, opts ...Option) schema.SchemaSetFunc {
	return setFunc(r, opts)
}

// Schema returns the hash function for a set whose Elem is s. The rules are
// those of [Resource].
func Schema(s *schema.Schema, opts ...Option) schema.SchemaSetFunc {
	return setFunc(s, opts)
}

// Value hashes v without a schema, and is itself a [schema.SchemaSetFunc]. Every
// key counts, and a missing key differs from a zero value. Equal numbers hash
// alike whatever their Go type, and pointers count as what they point to.
func Value(v any) (code int) {
	defer settle(&code)
	return toCode(digestValue(v, 0))
}

func setFunc(elem any, opts []Option) schema.SchemaSetFunc {
	o := collect(opts)
	root := &node{source: elem, opts: o, root: true}
	return func(v any) (code int) {
		defer settle(&code)
		if p, ok := v.(*probe.Probe); ok && p != nil {
			o.describe(root, p)
			return 0
		}
		if o.omitsAll {
			return toCode(nilDigest)
		}
		if len(o.rewrites) > 0 {
			v = rewritten(root, v)
		}
		return toCode(root.digest(v, 0))
	}
}

func toCode(digest uint64) int { return int(digest & math.MaxInt) }

// settle gives one code to every value that cannot be walked to its end.
func settle(code *int) {
	if recover() != nil {
		*code = toCode(pair(tagNil, 1))
	}
}
