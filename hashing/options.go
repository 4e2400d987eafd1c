package hashing

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/hashing/internal/probe"
)

// An Option changes what counts in a hash. [Rewrite] applies first, then [Omit]
// and [Normalize].
//
// Paths are dotted attribute names with no indexes, such as "lifecycle.days";
// "" is the element itself. A path that names nothing has no effect in the
// provider, and package hashtest reports it.
type Option func(*options)

type options struct {
	omit      map[string]bool
	omitsAll  bool
	normalize map[string][]func(string) string
	rewrites  []func(map[string]any)
}

// Omit leaves attributes out of the hash. The SDK then ignores an edit that
// changes nothing else in the set, so omit only what the server decides.
func Omit(paths ...string) Option {
	return func(o *options) {
		for _, p := range paths {
			o.omit[p] = true
		}
	}
}

// Normalize hashes f(s) in place of the string s at path, or of each string in
// the list, set or map there. f is never called on the placeholder that stands
// for an unknown string. If f panics, s counts as it is.
//
// A set inside a block keeps its own hash, so give that one the option too.
func Normalize(path string, f func(string) string) Option {
	return func(o *options) {
		if f != nil {
			o.normalize[path] = append(o.normalize[path], f)
		}
	}
}

// Rewrite lets f edit a block before it is hashed, for fields that count only
// under a condition. f gets a deep copy with every key present, in the SDK's
// types, and is not called for a nil block. If f panics, the block counts as it is.
func Rewrite(f func(block map[string]any)) Option {
	return func(o *options) {
		if f != nil {
			o.rewrites = append(o.rewrites, f)
		}
	}
}

func collect(opts []Option) *options {
	o := &options{omit: map[string]bool{}, normalize: map[string][]func(string) string{}}
	for _, opt := range opts {
		if opt != nil {
			opt(o)
		}
	}
	o.omitsAll = o.omit[""]
	return o
}

func (o *options) describe(root *node, p *probe.Probe) {
	for _, path := range slices.Sorted(maps.Keys(o.omit)) {
		if root.find(path) == nil {
			p.Unused = append(p.Unused, fmt.Sprintf("Omit(%q) names no attribute", path))
		} else if path != "" {
			p.Omitted = append(p.Omitted, path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(o.normalize)) {
		if n := root.find(path); n == nil || n.kind != kindString {
			p.Unused = append(p.Unused, fmt.Sprintf("Normalize(%q) names no string attribute", path))
		} else {
			p.Normalized = append(p.Normalized, path)
		}
	}
	p.Rewrites = len(o.rewrites) > 0
	if p.Rewrites && root.innermost().kind != kindBlock {
		p.Unused = append(p.Unused, "Rewrite needs a set of blocks")
	}
}

// innermost steps through collections, which paths do not mention.
func (n *node) innermost() *node {
	for depth := 0; n.load().elem != nil; depth = descend(depth) {
		n = n.elem
	}
	return n
}

func (n *node) find(path string) *node {
	n = n.innermost()
	if path == "" {
		return n
	}
	for name := range strings.SplitSeq(path, ".") {
		all := slices.Concat(n.fields, n.skipped)
		i := slices.IndexFunc(all, func(f field) bool { return f.name == name })
		if i < 0 {
			return nil
		}
		n = all[i].node.innermost()
	}
	return n
}
