package generate

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// What the two SDKs and most providers say when attributes go together or not.
var (
	tooMany  = regexp.MustCompile(`(?i)conflict|only one of|can ?not be (specified|set|used|configured)|can't be (specified|set|used)|mutually exclusive|\d+ attributes specified|must not be (specified|set)|not allowed (when|with|if)|unconfigurable|read-only`)
	tooFew   = regexp.MustCompile(`(?i)must be (specified|set|configured|provided|defined|present)|(is|are) required|missing|no attribute specified|must (specify|set|provide|have a configuration)|at least one|exactly one|configured together`)
	tooShort = regexp.MustCompile(`(?i)(?:requires|at least) (\d+) (?:item|element)`)
	justOne  = regexp.MustCompile(`(?i)exactly one`)
	allowed  = regexp.MustCompile(`one of:? \[[^\]]*\]`)
)

// IsAboutPresence reports a refusal of what is set or missing, whatever its value.
func IsAboutPresence(message string) bool {
	return tooMany.MatchString(message) || tooFew.MatchString(message) || tooShort.MatchString(message)
}

// A repair is the editing of one configuration until the provider validates and plans it.
type repair struct {
	*Generator
	keep    *draft.Shape          // it is never removed
	touched map[*draft.Shape]bool // added or removed once, and never undone
}

// Repair edits d until the provider accepts it. It keeps the slot keep, which is nil for the base. It returns the last attempt even if that failed.
func (g *Generator) Repair(d *draft.Draft, keep *draft.Shape) (*draft.Draft, error) {
	attempts := 100
	if keep == nil {
		attempts = 400 // without a base there is nothing else to spend the budget on
	}
	r := repair{Generator: g, keep: keep, touched: map[*draft.Shape]bool{}}
	for {
		attempts--
		err := g.accepts(d)
		var refusal *client.Refusal
		if !errors.As(err, &refusal) || attempts == 0 {
			return d, err
		}
		next := r.answerOneOf(d, refusal.Diagnostics)
		if next == nil {
			next = r.tryEachLeaf(d, refusal.Diagnostics[0])
		}
		if next == nil {
			return d, err
		}
		d = next
	}
}

func (r repair) answerOneOf(d *draft.Draft, diagnostics []client.Diagnostic) *draft.Draft {
	for _, diagnostic := range diagnostics {
		if next := r.answer(d, diagnostic); next != nil {
			return next
		}
	}
	return nil
}

// answer returns d with the edit that a diagnostic most likely asks for, or nil.
func (r repair) answer(d *draft.Draft, diagnostic client.Diagnostic) *draft.Draft {
	text := diagnostic.Text()
	at, shape := Locate(d, diagnostic.Path)
	mentioned := Mentions(text, shape, d)
	add := func() *draft.Draft { return r.addOneOf(d, mentioned) }
	addByLastWord := func() *draft.Draft { return r.addOneOf(d, byLastWord(text, shape)) }
	remove := func() *draft.Draft { return r.removeOneOf(d, mentioned) }
	change := func() *draft.Draft { return r.changeValue(d, at, text) }
	lengthen := func() *draft.Draft { return r.lengthen(d, at, text) }

	switch {
	case tooShort.MatchString(text) && shape.Elem != nil && d.At(at) != nil:
		return firstOf(lengthen, change, add, remove)
	case tooMany.MatchString(text):
		return remove()
	case justOne.MatchString(text) && countSet(d, mentioned) > 1: // the same words serve for none and for several
		return remove()
	case tooFew.MatchString(text) && strings.Contains(text, " specified"): // the SDKs' own words, which mean just that
		return firstOf(add, addByLastWord)
	case tooFew.MatchString(text):
		return firstOf(add, remove, change, addByLastWord)
	}
	return firstOf(change, add, remove)
}

// countSet leaves out a slot that merely holds another of them.
func countSet(d *draft.Draft, slots []*draft.Shape) (count int) {
	for _, slot := range slots {
		holdsAnother := slices.ContainsFunc(slots, func(other *draft.Shape) bool { return other != slot && other.Within(slot) })
		if d.At(slot.Place()) != nil && !holdsAnother {
			count++
		}
	}
	return count
}

func firstOf(edits ...func() *draft.Draft) *draft.Draft {
	for _, edit := range edits {
		if next := edit(); next != nil {
			return next
		}
	}
	return nil
}

func (r repair) addOneOf(d *draft.Draft, slots []*draft.Shape) *draft.Draft {
	for _, slot := range slots {
		if d.At(slot.Place()) == nil && !r.touched[slot] {
			r.touched[slot] = true
			return r.Including(d, slot)
		}
	}
	return nil
}

func (r repair) removeOneOf(d *draft.Draft, slots []*draft.Shape) *draft.Draft {
	for _, slot := range slices.Backward(slots) {
		if d.At(slot.Place()) != nil && !slot.Required && !r.keep.Within(slot) && !r.touched[slot] {
			r.touched[slot] = true
			return d.With(slot.Place(), nil)
		}
	}
	return nil
}

// lengthen learns a collection's least size, which the protocol gives only for blocks.
func (r repair) lengthen(d *draft.Draft, at draft.Place, text string) *draft.Draft {
	collection := d.At(at)
	size, _ := strconv.Atoi(tooShort.FindStringSubmatch(text)[1]) // a number too large becomes the limit
	collection.Shape.Min = min(size, 100)
	if len(collection.Parts) >= collection.Shape.Min {
		return nil
	}
	return d.With(at, r.Minimal(collection.Shape, 0))
}

// changeValue gives the next candidate to the leaf under at that the text fits best.
func (r repair) changeValue(d *draft.Draft, at draft.Place, text string) *draft.Draft {
	complaint := allowed.ReplaceAllString(text, "") // a value in that list is not the one refused
	names := identifier.FindAllString(text, 200)
	var best draft.Place
	bestFit, bestRefusals := 0, 0
	for place, leaf := range d.All() {
		isUnder := len(place) >= len(at) && slices.Equal(place[:len(at)], at)
		if leaf.Shape.Kind != draft.Leaf || !isUnder || len(r.candidatesFor(leaf.Shape).texts) < 2 {
			continue
		}
		// To be quoted says more than to be named, and that more than to lie under the path.
		fit := min(len(at), 1)
		if slices.Contains(names, leaf.Shape.Named().Name) {
			fit += 2
		}
		if value := ctyutil.Text(leaf.Leaf); len(value) > 2 && strings.Contains(complaint, value) {
			fit += 3
		}
		// Among equals, take turns.
		refusals := len(r.candidatesFor(leaf.Shape).refused)
		if fit > bestFit || (fit == bestFit && refusals < bestRefusals) {
			best, bestFit, bestRefusals = place, fit, refusals
		}
	}
	if best == nil {
		return nil
	}

	leaf := d.At(best)
	if other := r.nextStructure(leaf); other != nil {
		return d.With(best, other)
	}
	r.refuse(leaf, text)
	// Elements of one collection should stay distinct.
	variant := 0
	if holder := d.At(best.Holder()); holder.Shape.Elem != nil {
		variant = slices.Index(holder.Keys(), best[len(best)-1])
	}
	return d.With(best, r.Minimal(leaf.Shape, variant))
}
