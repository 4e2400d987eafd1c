package plantest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/draft"
)

var identifier = regexp.MustCompile(`[a-z][a-z0-9_]*`)

// locate follows a diagnostic's path as far as it leads, which in a set is the set.
func (s *sweeper) locate(d *draft.Draft, path cty.Path) (at draft.Place, shape *draft.Shape) {
	shape = s.root
	for _, step := range path {
		key, named := stepName(step)
		next := shape.Elem
		if shape.Kind == draft.Object {
			next = shape.Member(key)
		} else if index, ok := step.(cty.IndexStep); ok && !named {
			i, _ := index.Key.AsBigFloat().Int64()
			key = draft.ElementKey(int(i))
		}
		if next == nil || shape.Kind == draft.Set || shape.Kind != draft.Object && d.At(at.To(key)) == nil {
			break
		}
		at, shape = at.To(key), next
	}
	return at, shape
}

// mentions lists the diagnostic's own slot, and then those that its text names,
// each taken to be the nearest of that name: around it, or else in a block of d.
func mentions(text string, at *draft.Shape, d *draft.Draft) (found []*draft.Shape) {
	if own := at.Named(); own.Parent != nil && own.Settable {
		found = append(found, own)
	}
	var previous *draft.Shape
	for _, span := range identifier.FindAllStringIndex(text, 200) {
		name, scope := text[span[0]:span[1]], at
		inPath := previous != nil && span[0] > 0 && text[span[0]-1] == '.'
		if inPath {
			scope = previous
		}
		var m *draft.Shape
		for ; m == nil && scope != nil; scope = scope.Parent {
			if m = scope.Member(name); m == nil && scope.Elem != nil {
				m = scope.Elem.Member(name)
			}
		}
		if m == nil && at.Parent == nil {
			m = inBlocks(d, name) // plan logic gives no path
		}
		if previous = m; m == nil || !m.Settable {
			continue
		}
		// In "disk.0.size" the block is only the way to the attribute.
		if n := len(found); inPath && n > 0 && m != found[n-1] && m.Within(found[n-1]) {
			found = found[:n-1]
		}
		if !slices.Contains(found, m) {
			found = append(found, m)
		}
	}
	return found
}

func inBlocks(d *draft.Draft, name string) *draft.Shape {
	for _, part := range d.All() {
		if m := part.Shape.Member(name); m != nil {
			return m
		}
	}
	return nil
}

// alluded lists the members whose name ends in a word of the text, as inbound_rule
// does for "at least one rule".
func alluded(text string, at *draft.Shape) (found []*draft.Shape) {
	words := identifier.FindAllString(strings.ToLower(text), 200)
	for _, m := range cmp.Or(at.Elem, at).Members {
		last := strings.TrimSuffix(m.Name[strings.LastIndex(m.Name, "_")+1:], "s")
		if m.Settable && (slices.Contains(words, last) || slices.Contains(words, last+"s")) {
			found = append(found, m)
		}
	}
	return found
}
