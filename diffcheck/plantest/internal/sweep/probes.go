package sweep

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
)

// A probe is one change to plan: a create, or an update from before or from a given state.
type probe struct {
	before, after *draft.Draft
	reading       ask.Reading // how the state of before is invented
	given         *ask.Prior

	// alone is the same update without its companion, if it has one.
	alone *probe
	// needsValidation is for an update whose configuration no create has had validated.
	needsValidation bool
}

// unknowns names what is unknown, such as ".disk.size".
func (p probe) unknowns() []string {
	var names []string
	for _, at := range p.after.Unknowns() {
		names = append(names, "."+p.after.At(at).Shape.Path())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var (
	firstElement  = draft.Place{draft.ElementKey(0)}
	secondElement = draft.Place{draft.ElementKey(1)}
)

// asUnknown lists the ways to make all or part of a slot's value unknown.
func asUnknown(v *draft.Draft) (all []*draft.Draft) {
	if v == nil {
		return nil
	}
	if v.Shape.CanBeUnknown() && !v.Shape.OccursOnce() {
		all = append(all, v.UnknownAt(nil))
	}
	if keys := v.Keys(); v.Shape.Elem != nil && v.Shape.Elem.CanBeUnknown() && len(keys) > 0 {
		all = append(all, v.UnknownAt(draft.Place{keys[len(keys)-1]}))
	}
	return all
}

// asUnknownNull is an unknown that turns out null, if v can be one.
func asUnknownNull(v *draft.Draft) []*draft.Draft {
	if !v.Shape.CanBeUnknown() {
		return nil
	}
	return []*draft.Draft{v.UnknownAt(nil).NullAt(nil)}
}

// zeroOf is the zero value of a string, a number or an attribute's collection, or nil.
func zeroOf(shape *draft.Shape) *draft.Draft {
	switch {
	case shape.Kind == draft.Leaf && (shape.Type == cty.String || shape.Type == cty.Number):
		return &draft.Draft{Shape: shape, Leaf: ctyutil.Zero(shape.Type)}
	case shape.Elem != nil && !shape.Block:
		return &draft.Draft{Shape: shape}
	}
	return nil
}

// twoElements returns the subject's collection with a second, different element, or nil.
// A map in a set keeps one entry, lest an unstable hash spoil the other findings.
func (sub *subject) twoElements() *draft.Draft {
	isMapInSet := sub.Slot.Kind == draft.Map && sub.Slot.InSet()
	if sub.Slot.Elem == nil || sub.Slot.Max == 1 || isMapInSet || sub.Other == nil || len(sub.Other.Parts) == 0 {
		return nil
	}
	return sub.Value().With(secondElement, sub.Other.Parts[sub.Other.Keys()[0]])
}

// unknownValues lists values for the slot that are unknown, and turn out in different ways.
func (sub *subject) unknownValues() []*draft.Draft {
	all := slices.Concat(asUnknown(sub.Value()), asUnknownNull(sub.Value()))
	// A required attribute that turns out empty is too unlikely for anybody to fix.
	if !sub.Slot.Required {
		all = append(all, asUnknown(zeroOf(sub.Slot))...)
	}
	all = append(all, asUnknown(generate.AsDocument(sub.Value()))...)
	two := sub.twoElements()
	if two == nil || !sub.Slot.Elem.CanBeUnknown() {
		return all
	}
	all = append(all, two.UnknownAt(secondElement))
	if sub.Slot.Kind == draft.Set {
		colliding := two.With(secondElement, two.At(firstElement))
		all = append(all, colliding.UnknownAt(secondElement))
	}
	return all
}

func (sub *subject) createsOf(values []*draft.Draft) (probes []probe) {
	for _, v := range values {
		probes = append(probes, probe{after: sub.With.With(sub.At, v)})
	}
	return probes
}

// firstCreates only make the value unknown.
func (sub *subject) firstCreates() []probe { return sub.createsOf(asUnknown(sub.Value())) }

// furtherCreates also let it turn out in other ways.
func (sub *subject) furtherCreates() []probe {
	probes := sub.createsOf(sub.unknownValues())
	if !sub.Slot.Block {
		return probes
	}
	// SDKv2 hands an empty block over as nil.
	block, at := sub.Slot, sub.At
	if block.Elem != nil {
		block, at = block.Elem, at.To(firstElement[0])
	}
	empty := sub.With.With(at, &draft.Draft{Shape: block})
	return append(probes, probe{after: empty}, probe{after: empty.UnknownAt(sub.At)})
}

// updatesTo returns updates of the subject's slot from before to each value.
func (s *search) updatesTo(sub *subject, before *draft.Draft, values []*draft.Draft) (probes []probe) {
	companion := s.companionFor(sub)
	for _, v := range values {
		probes = append(probes, companion.accompany(probe{before: before, after: before.With(sub.At, v)}))
	}
	return probes
}

// firstUpdates change the value, or else keep it.
func (s *search) firstUpdates(sub *subject) []probe {
	if sub.Other == nil {
		return s.updatesTo(sub, sub.With, asUnknown(sub.Value()))
	}
	return s.updatesTo(sub, sub.With, asUnknown(sub.Other))
}

// furtherUpdates keep, remove, add, shorten and respell the value.
func (s *search) furtherUpdates(sub *subject) []probe {
	v := sub.Value()
	probes := s.updatesTo(sub, sub.With, sub.unknownValues())
	if !sub.Slot.Required {
		probes = append(probes, s.updatesTo(sub, s.without(sub), slices.Concat(asUnknown(v), asUnknownNull(v)))...)
	}
	if two := sub.twoElements(); two != nil {
		probes = append(probes, s.updatesTo(sub, sub.With.With(sub.At, two), slices.Concat(asUnknown(two), asUnknown(v)))...)
	}
	// A set's hash may ignore letter case.
	if v.Shape.Type == cty.String && sub.Slot.InSet() {
		upper := &draft.Draft{Shape: v.Shape, Leaf: cty.StringVal(strings.ToUpper(ctyutil.Text(v.Leaf)))}
		probes = append(probes, s.updatesTo(sub, sub.With, asUnknown(upper))...)
	}
	// Logic that merges maps goes wrong where the merged one is empty so far.
	if sub.Slot.Kind == draft.Map {
		for _, p := range slices.Concat(s.firstUpdates(sub), probes) {
			p.reading = ask.EmptyMaps
			probes = append(probes, p)
		}
	}
	return append(probes, s.neighbours(sub)...)
}

// neighbours tries an attribute of a set's element while another element comes or goes.
func (s *search) neighbours(sub *subject) []probe {
	element := sub.Slot.Parent
	set := element.Parent
	if set == nil || set.Kind != draft.Set || set.Max == 1 || !sub.Slot.CanBeUnknown() {
		return nil
	}
	own, beside := sub.With.At(element.Place()), set.Place().To(secondElement[0])
	grown := sub.With.With(beside, s.generator.Varied(own))
	twins := sub.With.With(beside, own)
	return []probe{
		{before: sub.With, after: grown.UnknownAt(sub.At)},
		{before: grown, after: sub.With.UnknownAt(sub.At)},
		{after: grown.UnknownAt(sub.At).UnknownAt(beside.To(sub.Slot.Name))},
		{after: twins.UnknownAt(sub.At)},
	}
}

// eachPart makes each part of a real configuration unknown in turn: as it is, changed and null.
func (s *search) eachPart(start probe) {
	real := start.after
	for at, part := range real.All() {
		if s.isOver() {
			return
		}
		if !part.Shape.CanBeUnknown() || part.Shape.InTimeouts() {
			continue
		}
		for _, after := range []*draft.Draft{real, real.With(at, s.generator.Varied(part)), real.NullAt(at)} {
			p := start
			p.after, p.needsValidation = after.UnknownAt(at), true
			s.try(p)
		}
	}
}
