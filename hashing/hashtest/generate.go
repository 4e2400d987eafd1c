package hashtest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/internal/guess"
	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

// maxDepth is how many blocks deep optional collections are filled.
const maxDepth = 4

// shape is a schema or an Elem, read as the SDK reads it.
type shape struct {
	*schema.Schema // nil for a block
	name           string
	block          *schema.Resource
	depth          int
	readOnly       bool

	inner  *shape
	fields []*shape
	values []any
}

func (s *shape) elem() *shape {
	if s.inner == nil {
		e := &shape{Schema: &schema.Schema{Type: schema.TypeString}, name: s.name, depth: s.depth, readOnly: s.readOnly}
		switch elem := s.Elem.(type) {
		case *schema.Schema:
			e.Schema = elem
		case schema.ValueType:
			e.Type = elem
		case *schema.Resource:
			if s.Type != schema.TypeMap {
				e.Schema, e.block = nil, elem
			}
		}
		s.inner = e
	}
	return s.inner
}

func (s *shape) attributes() []*shape {
	if s.fields == nil {
		attrs := s.block.SchemaMap()
		for _, name := range slices.Sorted(maps.Keys(attrs)) {
			s.fields = append(s.fields, attribute(name, attrs[name], s.depth+1, s.readOnly))
		}
	}
	return s.fields
}

func attribute(name string, s *schema.Schema, depth int, readOnly bool) *shape {
	return &shape{Schema: s, name: name, depth: depth, readOnly: readOnly || (s.Computed && !s.Optional && !s.Required)}
}

func (s *shape) isCollection() bool {
	return s.Schema != nil && (s.Type == schema.TypeList || s.Type == schema.TypeSet || s.Type == schema.TypeMap)
}

// canBeNil reports whether an empty block reaches the hash function as nil.
func (s *shape) canBeNil() bool {
	return s.block != nil && !s.readOnly && !slices.ContainsFunc(s.attributes(), func(a *shape) bool { return a.Required || a.Default != nil })
}

// samples returns distinct values of a primitive that are not zero, and that its
// validation accepts if any can be found.
func (s *shape) samples() []any {
	if s.values != nil {
		return s.values
	}
	queue, seen := guess.Numbers(), map[any]bool{}
	if s.Type == schema.TypeString {
		queue = guess.Strings(s.name)
	}
	var refused []any
	for tries := 0; len(queue) > 0 && len(s.values) < 4 && tries < 200; tries++ {
		v := s.parse(queue[0])
		queue = queue[1:]
		if seen[v] || v == s.Type.Zero() {
			continue
		}
		seen[v] = true
		message := s.refusal(v)
		if message == "" {
			s.values = append(s.values, v)
			continue
		}
		refused = append(refused, v)
		if len(refused) == 1 {
			queue = slices.Concat(guess.StringsIn(message), guess.NumbersIn(message), queue)
		}
	}
	if s.values == nil {
		s.values = refused[:min(len(refused), 4)]
	}
	return s.values
}

func (s *shape) parse(text string) any {
	switch s.Type {
	case schema.TypeBool:
		return true
	case schema.TypeInt:
		n, _ := strconv.Atoi(text) // anything else is zero, and so passed over
		return n
	case schema.TypeFloat:
		f, _ := strconv.ParseFloat(text, 64)
		return f
	}
	return text
}

func (s *shape) refusal(v any) (message string) {
	if err := safe.Do("validation", func() {
		if s.ValidateDiagFunc != nil {
			if diags := s.ValidateDiagFunc(v, hcty.GetAttrPath(s.name)); diags.HasError() {
				message = diags[0].Summary + ": " + diags[0].Detail
			}
		} else if s.ValidateFunc != nil {
			if _, errs := s.ValidateFunc(v, s.name); len(errs) > 0 {
				message = errs[0].Error()
			}
		}
	}); err != nil {
		return err.Error()
	}
	return message
}

// A chooser returns a number below n. Always 0 gives the smallest element.
type chooser func(n int) int

// generate makes a value as the SDK passes it: every key present, nested sets as
// *schema.Set, and map values of the declared type.
func (s *shape) generate(choose chooser) any {
	switch {
	case s.block != nil:
		if s.canBeNil() && choose(8) == 7 {
			return nil
		}
		return s.blockOf(func(a *shape) any { return a.generate(choose) })
	case !s.isCollection():
		var options []any
		if s.Optional || s.Computed {
			options = append(options, s.zero())
		}
		options = append(options, s.samples()...)
		if s.Type == schema.TypeString && s.depth > 0 && (s.Optional || s.Required) && !s.readOnly {
			options = append(options, sdkvalue.Unknown)
		} else if s.Type == schema.TypeBool {
			options = append(options, false)
		}
		return options[choose(len(options))]
	}
	members := make([]any, s.size(choose(5)))
	for i := range members {
		members[i] = s.elem().generate(choose)
	}
	return s.collect(members...)
}

// size brings a wanted number of elements within the schema's bounds.
func (s *shape) size(n int) int {
	if s.depth > 8*maxDepth {
		return 0 // a schema that requires itself
	}
	if s.depth > maxDepth {
		n = 0
	}
	if s.Required || n > 0 {
		n = max(n, 1, min(s.MinItems, 20))
	}
	if s.MaxItems > 0 {
		n = min(n, s.MaxItems)
	}
	return n
}

func (s *shape) zero() any {
	if s.Default != nil && fmt.Sprintf("%T", s.Default) == fmt.Sprintf("%T", s.Type.Zero()) {
		return s.Default
	}
	return s.Type.Zero()
}

func (s *shape) smallest() any { return s.generate(func(int) int { return 0 }) }

// filled sets everything. Each variant has other values, as far as there are any.
func (s *shape) filled(variant int) any {
	switch {
	case s.block != nil:
		return s.blockOf(func(a *shape) any { return a.filled(variant) })
	case s.isCollection():
		return s.several(1, variant)
	case s.Type == schema.TypeBool:
		return variant%2 == 0
	}
	return s.samples()[variant%len(s.samples())]
}

func (s *shape) several(n, variant int) any {
	members := make([]any, s.size(n))
	for i := range members {
		members[i] = s.elem().filled(variant + i)
	}
	return s.collect(members...)
}

func (s *shape) blockOf(value func(*shape) any) map[string]any {
	block := map[string]any{}
	for _, a := range s.attributes() {
		block[a.name] = value(a)
	}
	return block
}

func (s *shape) collect(members ...any) any {
	switch s.Type {
	case schema.TypeList:
		return append([]any{}, members...)
	case schema.TypeSet:
		// The faults of a nested set's own function are reported for that set.
		return schema.NewSet(func(v any) (code int) {
			if safe.Do("hash", func() { code = s.hashFunc()(v) }) != nil {
				return hashing.Value(v)
			}
			return code
		}, members)
	}
	entries := map[string]any{}
	for i, e := range members {
		entries["key"+strconv.Itoa(i+1)] = e
	}
	return entries
}

// hashFunc is the function that the SDK uses for a set.
func (s *shape) hashFunc() schema.SchemaSetFunc {
	if s.Set != nil {
		return s.Set
	}
	return s.defaultHashFunc()
}

func (s *shape) defaultHashFunc() schema.SchemaSetFunc {
	if e := s.elem(); e.block == nil {
		return schema.HashSchema(e.Schema)
	}
	return schema.HashResource(s.elem().block)
}

// rebuilt copies v, so that its maps and sets are filled in another order.
func rebuilt(v any) any {
	switch v := v.(type) {
	case map[string]any:
		out := make(map[string]any, len(v))
		for k, e := range v {
			out[k] = rebuilt(e)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, e := range v {
			out[i] = rebuilt(e)
		}
		return out
	case *schema.Set:
		out := &schema.Set{F: v.F}
		for _, e := range slices.Backward(v.List()) {
			out.Add(rebuilt(e))
		}
		return out
	}
	return v
}

// show writes v like HCL, without what is zero in a block.
func (s *shape) show(v any) string {
	var parts []string
	switch v := v.(type) {
	case nil:
		return "nil (an empty block)"
	case *schema.Set:
		return s.show(v.List())
	case []any:
		for _, e := range v {
			parts = append(parts, s.elem().show(e))
		}
		if s.Type == schema.TypeSet {
			slices.Sort(parts)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		if s.block == nil {
			for _, k := range slices.Sorted(maps.Keys(v)) {
				parts = append(parts, k+" = "+s.elem().show(v[k]))
			}
		} else {
			for _, a := range s.attributes() {
				if text := a.show(v[a.name]); !slices.Contains([]string{`""`, "0", "false", "[]", "{}"}, text) {
					parts = append(parts, a.name+" = "+text)
				}
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	if v == sdkvalue.Unknown {
		return "(known after apply)"
	}
	return fmt.Sprintf("%#v", v)
}
