package hashtest

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

func with(block map[string]any, name string, v any) map[string]any {
	out := maps.Clone(block)
	out[name] = v
	return out
}

// singles lists values of s in which as little as possible is set, so that the
// first to show a fault is a minimal example of it.
func (s *shape) singles() (all []any) {
	switch {
	case s.block != nil:
		base, _ := s.smallest().(map[string]any)
		all = append(all, base)
		if s.canBeNil() {
			all = append(all, nil)
		}
		for _, a := range s.attributes() {
			for _, v := range a.singles() {
				all = append(all, with(base, a.name, v))
			}
		}
	case !s.isCollection():
		all = append(all, s.filled(0), s.filled(1))
		if s.Type == schema.TypeString && (s.Optional || s.Required) && !s.readOnly {
			all = append(all, sdkvalue.Unknown)
		}
	case s.size(1) > 0 && s.depth < maxDepth:
		for _, e := range s.elem().singles() {
			all = append(all, s.collect(e))
		}
		all = append(all, s.several(2, 0), s.several(4, 0))
	}
	return all
}

// edit is two values that a user can configure and that differ at path.
type edit struct {
	path string
	a, b any
}

// edits lists the ways to change a value of s. base gives the rest of each block.
func (s *shape) edits(base func(*shape) any) (all []edit) {
	switch {
	case s.readOnly || s.depth >= maxDepth:
	case s.block != nil:
		rest, _ := base(s).(map[string]any)
		all = append(s.inAttributes(rest, func(a *shape) []edit { return a.edits(base) }), s.mixUps(rest)...)
	case !s.isCollection():
		all = append(all, edit{"", s.filled(0), s.filled(1)})
	default:
		all = s.inElement(s.elem().edits(base))
		if x, y := s.elem().filled(0), s.elem().filled(1); s.Type == schema.TypeMap {
			all = append(all, edit{"", map[string]any{"key1": x}, map[string]any{"key2": x}}, edit{"", s.collect(x, y), s.collect(y, x)})
		} else if s.elem().block == nil {
			all = append(all, edit{"", s.several(1, 0), s.several(2, 0)})
		}
	}
	return all
}

// inAttributes turns the edits of each attribute into edits of a block that otherwise holds rest.
func (s *shape) inAttributes(rest map[string]any, editsOf func(*shape) []edit) (all []edit) {
	for _, a := range s.attributes() {
		for _, e := range editsOf(a) {
			all = append(all, edit{join(a.name, e.path), with(rest, a.name, e.a), with(rest, a.name, e.b)})
		}
	}
	return all
}

// inElement turns edits of an element into edits of a collection that holds only it.
func (s *shape) inElement(edits []edit) (all []edit) {
	for _, e := range edits {
		all = append(all, edit{e.path, s.collect(e.a), s.collect(e.b)})
	}
	return all
}

// mixUps moves text between two strings of a block, which a hash that merely
// concatenates or adds cannot see.
func (s *shape) mixUps(rest map[string]any) (all []edit) {
	var free []string
	for _, a := range s.attributes() {
		if a.Type == schema.TypeString && !a.readOnly && a.ValidateFunc == nil && a.ValidateDiagFunc == nil && len(free) < 8 {
			free = append(free, a.name)
		}
	}
	for i, x := range free {
		for _, y := range free[i+1:] {
			for _, t := range [][4]string{{"one", "two", "two", "one"}, {"ab", "c", "a", "bc"}, {"a-b", "c", "a", "b-c"}, {"c", "ab", "bc", "a"}, {"c", "a-b", "b-c", "a"}} {
				all = append(all, edit{x + "+" + y, with(with(rest, x, t[0]), y, t[1]), with(with(rest, x, t[2]), y, t[3])})
			}
		}
	}
	return all
}

func join(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}
