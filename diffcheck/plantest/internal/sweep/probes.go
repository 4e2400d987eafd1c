package sweep

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// A probe is one change to plan: a create, or an update from before or from a given state.
type probe struct {
	before, after *draft.Draft
	reading       reading // how the state of before is invented
	given         *prior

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
	if v.Shape.CanBeUnknown() {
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
	isMapInSet := sub.slot.Kind == draft.Map && sub.slot.InSet()
	if sub.slot.Elem == nil || sub.slot.Max == 1 || isMapInSet || sub.other == nil || len(sub.other.Parts) == 0 {
		return nil
	}
	return sub.value().With(secondElement, sub.other.Parts[sub.other.Keys()[0]])
}

// unknownValues lists values for the slot that are unknown, and turn out in different ways.
func (sub *subject) unknownValues() []*draft.Draft {
	all := slices.Concat(asUnknown(sub.value()), asUnknownNull(sub.value()))
	// A required attribute that turns out empty is too unlikely for anybody to fix.
	if !sub.slot.Required {
		all = append(all, asUnknown(zeroOf(sub.slot))...)
	}
	two := sub.twoElements()
	if two == nil || !sub.slot.Elem.CanBeUnknown() {
		return all
	}
	all = append(all, two.UnknownAt(secondElement))
	if sub.slot.Kind == draft.Set {
		colliding := two.With(secondElement, two.At(firstElement))
		all = append(all, colliding.UnknownAt(secondElement))
	}
	return all
}

func (sub *subject) createsOf(values []*draft.Draft) (probes []probe) {
	for _, v := range values {
		probes = append(probes, probe{after: sub.with.With(sub.at, v)})
	}
	return probes
}

// firstCreates only make the value unknown.
func (sub *subject) firstCreates() []probe { return sub.createsOf(asUnknown(sub.value())) }

// furtherCreates also let it turn out in other ways.
func (sub *subject) furtherCreates() []probe {
	probes := sub.createsOf(sub.unknownValues())
	if !sub.slot.Block {
		return probes
	}
	// SDKv2 hands an empty block over as nil.
	block, at := sub.slot, sub.at
	if block.Elem != nil {
		block, at = block.Elem, at.To(firstElement[0])
	}
	empty := sub.with.With(at, &draft.Draft{Shape: block})
	return append(probes, probe{after: empty}, probe{after: empty.UnknownAt(sub.at)})
}

// updatesTo returns updates of the subject's slot from before to each value.
func (s *search) updatesTo(sub *subject, before *draft.Draft, values []*draft.Draft) (probes []probe) {
	companion := s.companionFor(sub)
	for _, v := range values {
		probes = append(probes, companion.accompany(probe{before: before, after: before.With(sub.at, v)}))
	}
	return probes
}

// firstUpdates change the value, or else keep it.
func (s *search) firstUpdates(sub *subject) []probe {
	if sub.other == nil {
		return s.updatesTo(sub, sub.with, asUnknown(sub.value()))
	}
	return s.updatesTo(sub, sub.with, asUnknown(sub.other))
}

// furtherUpdates keep, remove, add, shorten and respell the value.
func (s *search) furtherUpdates(sub *subject) []probe {
	v := sub.value()
	probes := s.updatesTo(sub, sub.with, sub.unknownValues())
	if !sub.slot.Required {
		probes = append(probes, s.updatesTo(sub, s.without(sub), slices.Concat(asUnknown(v), asUnknownNull(v)))...)
	}
	if two := sub.twoElements(); two != nil {
		probes = append(probes, s.updatesTo(sub, sub.with.With(sub.at, two), slices.Concat(asUnknown(two), asUnknown(v)))...)
	}
	// A set's hash may ignore letter case.
	if v.Shape.Type == cty.String && sub.slot.InSet() {
		upper := &draft.Draft{Shape: v.Shape, Leaf: cty.StringVal(strings.ToUpper(ctyutil.Text(v.Leaf)))}
		probes = append(probes, s.updatesTo(sub, sub.with, asUnknown(upper))...)
	}
	// Logic that merges maps goes wrong where the merged one is empty so far.
	if sub.slot.Kind == draft.Map {
		for _, p := range slices.Concat(s.firstUpdates(sub), probes) {
			p.reading = emptyMaps
			probes = append(probes, p)
		}
	}
	return append(probes, s.neighbours(sub)...)
}

// neighbours tries an attribute of a set's element while another element comes or goes.
func (s *search) neighbours(sub *subject) []probe {
	element := sub.slot.Parent
	set := element.Parent
	if set == nil || set.Kind != draft.Set || set.Max == 1 || !sub.slot.CanBeUnknown() {
		return nil
	}
	own, beside := sub.with.At(element.Place()), set.Place().To(secondElement[0])
	grown := sub.with.With(beside, s.generator.varied(own))
	twins := sub.with.With(beside, own)
	return []probe{
		{before: sub.with, after: grown.UnknownAt(sub.at)},
		{before: grown, after: sub.with.UnknownAt(sub.at)},
		{after: grown.UnknownAt(sub.at).UnknownAt(beside.To(sub.slot.Name))},
		{after: twins.UnknownAt(sub.at)},
	}
}

// eachPart makes each part of a real configuration unknown in turn: as it is, changed and null.
func (s *search) eachPart(start probe) {
	real := start.after
	for at, part := range real.All() {
		if !part.Shape.CanBeUnknown() || part.Shape.InTimeouts() {
			continue
		}
		for _, after := range []*draft.Draft{real, real.With(at, s.generator.varied(part)), real.NullAt(at)} {
			p := start
			p.after, p.needsValidation = after.UnknownAt(at), true
			s.try(p)
		}
	}
}
