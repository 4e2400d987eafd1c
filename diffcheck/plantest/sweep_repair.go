package plantest

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/tfsteady/tfsteady/internal/draft"
)

// What the two SDKs and most providers say when attributes go together or not.
var (
	tooMany  = regexp.MustCompile(`(?i)conflict|only one of|can ?not be (specified|set|used|configured)|can't be (specified|set|used)|mutually exclusive|\d+ attributes specified|must not be (specified|set)|not allowed (when|with|if)|unconfigurable|read-only`)
	tooFew   = regexp.MustCompile(`(?i)must be (specified|set|configured|provided|defined|present)|(is|are) required|missing|no attribute specified|must (specify|set|provide|have a configuration)|at least one|exactly one|configured together`)
	tooShort = regexp.MustCompile(`(?i)(?:requires|at least) (\d+) (?:item|element)`)
	allowed  = regexp.MustCompile(`one of:? \[[^\]]*\]`)
)

// repair edits d until the provider validates and plans it, keeping the slot
// keep. It returns the last attempt even if that failed.
func (s *sweeper) repair(d *draft.Draft, keep *draft.Shape) (*draft.Draft, error) {
	limit := 100
	if keep == nil {
		limit = 400 // without a base there is nothing else to spend the budget on
	}
	touched := map[*draft.Shape]bool{} // added or removed once, and never undone
	for {
		config := d.Value(false)
		err := s.validate(s.applying, config)
		if err == nil {
			_, err = s.plan(s.applying, object{value: s.schema.null()}, config)
		}
		var refusal *diagnosticsError
		if limit--; !errors.As(err, &refusal) || limit == 0 {
			return d, err
		}
		// SDKv2 lists them in map order.
		slices.SortFunc(refusal.list, func(a, b *tfprotov6.Diagnostic) int {
			return cmp.Or(strings.Compare(a.Attribute.String(), b.Attribute.String()), strings.Compare(diagnosticText(a), diagnosticText(b)))
		})
		next := d
		for _, diag := range refusal.list {
			if next = s.answer(d, diag, keep, touched); next != d {
				break
			}
		}
		if next == d {
			return d, err
		}
		d = next
	}
}

// answer returns d with the edit that a diagnostic most likely asks for.
func (s *sweeper) answer(d *draft.Draft, diag *tfprotov6.Diagnostic, keep *draft.Shape, touched map[*draft.Shape]bool) *draft.Draft {
	text := diagnosticText(diag)
	at, shape := s.locate(d, fromAttributePath(diag.Attribute))
	mentioned := mentions(text, shape, d)
	remove := func() *draft.Draft {
		for _, m := range slices.Backward(mentioned) {
			if d.At(m.Place()) != nil && !m.Required && !keep.Within(m) && !touched[m] {
				touched[m] = true
				return d.With(m.Place(), nil)
			}
		}
		return d
	}
	addOneOf := func(slots []*draft.Shape) *draft.Draft {
		for _, m := range slots {
			if d.At(m.Place()) == nil && !touched[m] {
				touched[m] = true
				return s.including(d, m)
			}
		}
		return d
	}
	add := func() *draft.Draft { return addOneOf(mentioned) }
	change := func() *draft.Draft { return s.changeValue(d, at, text) }
	edits := []func() *draft.Draft{change, add, remove}
	switch size := tooShort.FindStringSubmatch(text); {
	case size != nil && shape.Elem != nil && d.At(at) != nil:
		n, _ := strconv.Atoi(size[1])
		if shape.Min = min(n, 100); len(d.At(at).Parts) < shape.Min {
			return d.With(at, s.minimal(shape, 0))
		}
	case tooMany.MatchString(text):
		edits = []func() *draft.Draft{remove}
	case tooFew.MatchString(text):
		if edits = []func() *draft.Draft{add}; !strings.Contains(text, " specified") {
			edits = append(edits, remove, change)
		}
		edits = append(edits, func() *draft.Draft { return addOneOf(alluded(text, shape)) })
	}
	for _, edit := range edits {
		if next := edit(); next != d {
			return next
		}
	}
	return d
}

// changeValue gives the next candidate to the leaf under at that the text fits best.
func (s *sweeper) changeValue(d *draft.Draft, at draft.Place, text string) *draft.Draft {
	var best draft.Place
	bestScore := 0
	complaint := allowed.ReplaceAllString(text, "") // a value in that list is not the one refused
	names := identifier.FindAllString(text, 200)
	for p, leaf := range d.All() {
		if leaf.Shape.Kind != draft.Leaf || len(p) < len(at) || !slices.Equal(p[:len(at)], at) || len(s.candidates(leaf.Shape).texts) < 2 {
			continue
		}
		score := min(len(at), 1)
		if slices.Contains(names, leaf.Shape.Named().Name) {
			score += 2
		}
		if value := textOf(leaf.Leaf); len(value) > 2 && strings.Contains(complaint, value) {
			score += 3
		}
		// Among equals, take turns.
		if score *= 1000; score > 0 {
			score -= len(s.candidates(leaf.Shape).refused)
		}
		if score > bestScore {
			best, bestScore = p, score
		}
	}
	if best == nil {
		return d
	}
	leaf := d.At(best)
	s.refuse(leaf, text)
	// Elements of one collection should stay distinct.
	variant := 0
	if holder := d.At(best[:len(best)-1]); holder.Shape.Elem != nil {
		variant = slices.Index(holder.Keys(), best[len(best)-1])
	}
	return d.With(best, s.minimal(leaf.Shape, variant))
}
