package generate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// This file finds the attributes that a diagnostic is about.

var identifier = regexp.MustCompile(`[a-z][a-z0-9_]*`)

// Locate follows a diagnostic's path as far as it leads, which in a set is the set.
func Locate(d *draft.Draft, path cty.Path) (at draft.Place, shape *draft.Shape) {
	shape = d.Shape
	for _, step := range path {
		key, isName := ctyutil.StepName(step)
		next := shape.Elem
		if shape.Kind == draft.Object {
			next = shape.Member(key)
		} else if index, isIndex := step.(cty.IndexStep); isIndex && !isName {
			i, _ := index.Key.AsBigFloat().Int64()
			key = draft.ElementKey(int(i))
		}
		lacksElement := shape.Kind != draft.Object && d.At(at.To(key)) == nil
		if next == nil || shape.Kind == draft.Set || lacksElement {
			break
		}
		at, shape = at.To(key), next
	}
	return at, shape
}

// Mentions lists the diagnostic's own slot, and then those that its text names.
func Mentions(text string, at *draft.Shape, d *draft.Draft) (found []*draft.Shape) {
	if own := at.Named(); own.Parent != nil && own.Settable {
		found = append(found, own)
	}
	var previous *draft.Shape
	for _, span := range identifier.FindAllStringIndex(text, 200) {
		name, scope := text[span[0]:span[1]], at
		continuesPath := previous != nil && span[0] > 0 && text[span[0]-1] == '.'
		if continuesPath {
			scope = previous
		}
		slot := nearestNamed(name, scope)
		if slot == nil && at.Parent == nil {
			slot = inAnyBlock(d, name) // plan logic gives no path
		}
		previous = slot
		if slot == nil || !slot.Settable {
			continue
		}
		// In "disk.0.size" the block is only the way to the attribute.
		if last := len(found) - 1; continuesPath && last >= 0 && slot != found[last] && slot.Within(found[last]) {
			found = found[:last]
		}
		if !slices.Contains(found, slot) {
			found = append(found, slot)
		}
	}
	return found
}

// nearestNamed looks in scope, and then further and further out.
func nearestNamed(name string, scope *draft.Shape) *draft.Shape {
	for ; scope != nil; scope = scope.Parent {
		if m := cmp.Or(scope.Elem, scope).Member(name); m != nil {
			return m
		}
	}
	return nil
}

func inAnyBlock(d *draft.Draft, name string) *draft.Shape {
	for _, part := range d.All() {
		if m := part.Shape.Member(name); m != nil {
			return m
		}
	}
	return nil
}

// byLastWord lists the members whose name ends in a word of the text, as inbound_rule
// does for "at least one rule".
func byLastWord(text string, at *draft.Shape) (found []*draft.Shape) {
	words := identifier.FindAllString(strings.ToLower(text), 200)
	for _, m := range cmp.Or(at.Elem, at).Members {
		last := strings.TrimSuffix(m.Name[strings.LastIndex(m.Name, "_")+1:], "s")
		if m.Settable && (slices.Contains(words, last) || slices.Contains(words, last+"s")) {
			found = append(found, m)
		}
	}
	return found
}
