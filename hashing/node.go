package hashing

import (
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

type kind uint8

const (
	kindUnknown kind = iota // no usable schema: hashed as Value would
	kindString
	kindInt
	kindFloat
	kindBool
	kindList
	kindSet
	kindMap
	kindBlock
)

// node is one position in a schema. It is read when a value first reaches it,
// so a schema with thousands of nested block types costs only what is used.
type node struct {
	source   any // what a Schema's Elem may hold
	opts     *options
	path     string
	root     bool
	readOnly bool // the whole element is computed, so all of it counts

	once      sync.Once
	kind      kind
	zero      uint64 // the digest of the zero value
	elem      *node
	fields    []field // those that count
	skipped   []field
	normalize []func(string) string
}

type field struct {
	name string
	key  uint64
	node *node
}

func (n *node) load() *node {
	n.once.Do(n.read)
	return n
}

func (n *node) read() {
	n.zero = nilDigest
	switch s := n.source.(type) {
	case *schema.Resource:
		if s != nil {
			// A SchemaFunc that panics leaves the node without a schema.
			_ = safe.Do("schema", func() { n.readBlock(s.SchemaMap()) })
		}
	case *schema.Schema:
		if s != nil {
			n.readType(s.Type, s.Elem)
		}
	case schema.ValueType:
		n.readType(s, nil)
	}
}

func (n *node) readType(t schema.ValueType, elem any) {
	switch t {
	case schema.TypeString:
		n.kind, n.normalize = kindString, n.opts.normalize[n.path]
		n.zero = digestString(n.normalized(""))
	case schema.TypeInt:
		n.kind, n.zero = kindInt, digestInt(0)
	case schema.TypeFloat:
		n.kind, n.zero = kindFloat, digestInt(0)
	case schema.TypeBool:
		n.kind, n.zero = kindBool, digestBool(false)
	case schema.TypeList:
		n.kind, n.zero = kindList, digestList(schemaless, nil, 0)
	case schema.TypeSet:
		n.kind, n.zero = kindSet, closeGroup(tagSet, 0, 0)
	case schema.TypeMap:
		n.kind, n.zero = kindMap, closeGroup(tagMap, 0, 0)
		if _, block := elem.(*schema.Resource); block || elem == nil {
			elem = schema.TypeString // as the SDK reads such maps
		}
	}
	if n.kind >= kindList {
		n.elem = &node{source: elem, opts: n.opts, path: n.path, root: n.root, readOnly: n.readOnly}
	}
}

func (n *node) readBlock(attrs map[string]*schema.Schema) {
	computedOnly := func(s *schema.Schema) bool { return s != nil && s.Computed && !s.Optional && !s.Required }
	if n.root {
		// Without this, a data source's results would collapse into one element.
		n.readOnly = true
		for _, s := range attrs {
			n.readOnly = n.readOnly && computedOnly(s)
		}
	}
	for name, s := range attrs {
		path := name
		if n.path != "" {
			path = n.path + "." + name
		}
		f := field{name, digestString(name), &node{source: s, opts: n.opts, path: path, readOnly: n.readOnly}}
		if n.opts.omit[path] || (computedOnly(s) && !n.readOnly) {
			n.skipped = append(n.skipped, f)
		} else {
			n.fields = append(n.fields, f)
		}
	}
	n.kind = kindBlock
}

func (n *node) normalized(s string) string {
	if s == sdkvalue.Unknown {
		return s
	}
	for _, f := range n.normalize {
		// A function that panics leaves the string as it is.
		_ = safe.Do("Normalize", func() { s = f(s) })
	}
	return s
}

func (n *node) digest(v any, depth int) uint64 {
	n.load()
	switch v := v.(type) {
	case nil:
		return n.zero
	case string:
		if n.kind == kindString && len(n.normalize) > 0 {
			return digestString(n.normalized(v))
		} else if n.elem == nil {
			return digestString(v)
		}
	case map[string]any:
		switch n.kind {
		case kindBlock:
			return n.digestBlock(v, depth)
		case kindMap:
			return digestMap(n.elem, v, depth)
		}
	case []any:
		switch n.kind {
		case kindList:
			return digestList(n.elem, v, depth)
		case kindSet:
			return n.digestDistinct(v, depth)
		}
	case *schema.Set:
		switch {
		case v == nil:
			return n.zero
		case n.kind == kindSet:
			return digestSet(n.elem, v.List(), depth)
		}
	case int, bool, float64, int64, uint64, unordered:
	default:
		return n.digest(plain(v, depth), depth)
	}
	if n.root && n.elem != nil {
		// The author passed the set's own schema, not its Elem.
		return n.elem.digest(v, descend(depth))
	}
	return digestValue(v, depth)
}

// digestBlock skips zero values. That makes a missing key equal to one, and
// keeps hashes as they are when a provider adds an attribute.
func (n *node) digestBlock(block map[string]any, depth int) uint64 {
	depth = descend(depth)
	var sum uint64
	for i := range n.fields {
		f := &n.fields[i]
		v, of := block[f.name], f.node.load()
		var d uint64
		if s, ok := v.(string); ok && of.normalize == nil {
			d = digestString(s)
		} else if i, ok := v.(int); ok {
			d = digestInt(int64(i))
		} else {
			d = of.digest(v, depth)
		}
		if d != of.zero {
			sum += pair(f.key, d)
		}
	}
	return pair(tagBlock, sum)
}

// digestDistinct hashes a slice that a caller passed for a set, as the set that
// it would become.
func (n *node) digestDistinct(members []any, depth int) uint64 {
	depth = descend(depth)
	seen := make(map[uint64]bool, len(members))
	var sum uint64
	for _, e := range members {
		if d := n.elem.digest(e, depth); !seen[d] {
			seen[d] = true
			sum += pair(tagSet, d)
		}
	}
	return closeGroup(tagSet, sum, len(seen))
}
