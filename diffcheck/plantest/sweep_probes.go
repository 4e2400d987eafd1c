package plantest

import (
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/draft"
)

// probe is one change to plan: a create, or an update from before or from a real state.
type probe struct {
	before, after *draft.Draft
	given         *realState
}

// subject is a slot, with a valid configuration that sets it.
type subject struct {
	slot       *draft.Shape
	at         draft.Place
	with       *draft.Draft
	other      *draft.Draft // another valid value for the slot, or nil
	companions []subject    // slots that can change in place at the same time
}

func (s *sweeper) subject(base *draft.Draft, slot *draft.Shape) (subject, bool) {
	with, err := s.repair(s.including(base, slot), slot)
	var crash *crashError
	if errors.As(err, &crash) {
		s.try(probe{after: with})
	}
	sub := subject{slot: slot, at: slot.Place(), with: with}
	if err != nil || with.At(sub.at) == nil {
		return sub, false
	}
	for range 3 {
		changed, err := s.repair(with.With(sub.at, s.varied(with.At(sub.at))), slot)
		if err != nil || changed.At(sub.at) == nil {
			break
		}
		if !changed.At(sub.at).Value(false).RawEquals(with.At(sub.at).Value(false)) {
			sub.other = changed.At(sub.at)
			break
		}
	}
	return sub, true
}

// varied returns d with the next candidate in each leaf.
func (s *sweeper) varied(d *draft.Draft) *draft.Draft {
	if d.Shape.Kind == draft.Leaf {
		return s.minimal(d.Shape, slices.Index(s.candidates(d.Shape).texts, textOf(d.Leaf))+1)
	}
	for _, key := range d.Keys() {
		d = d.With(draft.Place{key}, s.varied(d.Parts[key]))
	}
	return d
}

var (
	first  = draft.Place{draft.ElementKey(0)}
	second = draft.Place{draft.ElementKey(1)}
)

func toNull(d *draft.Draft) { d.Null = true }

// emptied is the zero value of a string, a number or an attribute's collection.
func emptied(d *draft.Draft) *draft.Draft {
	zero := map[cty.Type]cty.Value{cty.String: cty.StringVal(""), cty.Number: cty.Zero}
	switch shape := d.Shape; {
	case shape.Kind == draft.Leaf && (shape.Type == cty.String || shape.Type == cty.Number):
		return &draft.Draft{Shape: shape, Leaf: zero[shape.Type]}
	case shape.Elem != nil && !shape.Block:
		return &draft.Draft{Shape: shape}
	}
	return nil
}

// twoElements returns the subject's collection with a second, different element, or nil.
func (sub subject) twoElements() *draft.Draft {
	if sub.slot.Elem == nil || sub.slot.Max == 1 || sub.other == nil {
		return nil
	}
	return sub.with.At(sub.at).With(second, sub.other.At(first))
}

// hidings lists the ways to hide all or part of the slot's value v.
func hidings(v *draft.Draft) (all []*draft.Draft) {
	if v == nil {
		return nil
	}
	if v.Shape.CanHide() {
		all = append(all, v.Hide(nil))
	}
	if keys := v.Keys(); v.Shape.Elem != nil && v.Shape.Elem.CanHide() && len(keys) > 0 {
		all = append(all, v.Hide(draft.Place{keys[len(keys)-1]}))
	}
	return all
}

// reveals lists the slot's hidden values: what they turn out to be varies.
func (sub subject) reveals() []*draft.Draft {
	v := sub.with.At(sub.at)
	all := hidings(v)
	if v.Shape.CanHide() {
		all = append(all, v.Hide(nil).Edit(nil, toNull))
	}
	// Nobody fixes a bug that needs an empty name.
	if !sub.slot.Required {
		all = append(all, hidings(emptied(v))...)
	}
	if two := sub.twoElements(); two != nil && sub.slot.Elem.CanHide() && (sub.slot.Kind != draft.Map || !sub.slot.InSet()) {
		all = append(all, two.Hide(second))
		if sub.slot.Kind == draft.Set {
			all = append(all, two.With(second, two.At(first)).Hide(second)) // they collide
		}
	}
	return all
}

func (sub subject) creates() (probes []probe) {
	for _, v := range sub.reveals() {
		probes = append(probes, probe{after: sub.with.With(sub.at, v)})
	}
	if block := sub.slot; block.Block {
		at := sub.at
		if block.Elem != nil {
			block, at = block.Elem, at.To(first[0])
		}
		empty := sub.with.With(at, &draft.Draft{Shape: block})
		probes = append(probes, probe{after: empty}, probe{after: empty.Hide(sub.at)})
	}
	return probes
}

// findCompanions picks known changes to go with a hidden value. Alone, a value
// that the provider mistakes for unchanged gives a NoOp, which is never planned again.
func (s *sweeper) findCompanions(subjects []subject) {
	var inPlace []subject
	for _, sub := range subjects {
		if sub.slot.Parent != s.root || sub.slot.Kind != draft.Leaf || sub.other == nil {
			continue
		}
		if p := s.prior(probe{before: sub.with}, typical); p.err == nil {
			if c, err := s.plan(s.applying, p.object, sub.with.With(sub.at, sub.other).Value(false)); err == nil && c.action == diffcheck.Update {
				inPlace = append(inPlace, sub)
			}
		}
	}
	// These have the fewest rules attached.
	plain := func(sub subject) bool { return sub.slot.Name == "description" || sub.slot.Name == "name" }
	inPlace = append(slices.DeleteFunc(slices.Clone(inPlace), func(sub subject) bool { return !plain(sub) }), slices.DeleteFunc(inPlace, plain)...)
	for i := range subjects {
		for _, c := range inPlace {
			if len(subjects[i].companions) < 3 && c.slot != subjects[i].slot {
				subjects[i].companions = append(subjects[i].companions, c)
			}
		}
	}
}

// accompanied returns a function that adds a known change to a probe of sub.
func (s *sweeper) accompanied(sub subject) func(probe) probe {
	for _, c := range sub.companions {
		if before := sub.with.With(c.at, c.with.At(c.at)); s.validate(s.applying, before.Value(false)) == nil {
			return func(p probe) probe {
				return probe{before: p.before.With(c.at, c.with.At(c.at)), after: p.after.With(c.at, c.other)}
			}
		}
	}
	return func(p probe) probe { return p }
}

// without returns the subject's configuration less its slot. A block that this
// would empty gets another attribute, if it can.
func (s *sweeper) without(sub subject) *draft.Draft {
	d, holder := sub.with.With(sub.at, nil), sub.slot.Parent
	if holder == s.root || len(d.At(holder.Place()).Parts) > 0 {
		return d
	}
	if i := slices.IndexFunc(holder.Members, func(m *draft.Shape) bool { return m != sub.slot && m.Settable && m.Kind == draft.Leaf }); i >= 0 {
		if filled, err := s.repair(s.including(d, holder.Members[i]), holder.Members[i]); err == nil && filled.At(sub.at) == nil {
			return filled
		}
	}
	return d
}

func (s *sweeper) updates(sub subject) (probes []probe) {
	if s.stop != nil {
		return nil
	}
	v, accompany := sub.with.At(sub.at), s.accompanied(sub)
	add := func(before *draft.Draft, values ...*draft.Draft) {
		for _, value := range values {
			probes = append(probes, accompany(probe{before: before, after: before.With(sub.at, value)}))
		}
	}
	add(sub.with, sub.reveals()...)
	add(sub.with, hidings(sub.other)...)
	if !sub.slot.Required {
		without := s.without(sub)
		add(without, hidings(v)...)
		if v.Shape.CanHide() {
			add(without, v.Hide(nil).Edit(nil, toNull))
		}
	}
	if two := sub.twoElements(); two != nil && (sub.slot.Kind != draft.Map || !sub.slot.InSet()) {
		add(sub.with.With(sub.at, two), slices.Concat(hidings(two), hidings(v))...)
	}
	if v.Shape.Type == cty.String && sub.slot.InSet() {
		add(sub.with, &draft.Draft{Shape: v.Shape, Leaf: cty.StringVal(strings.ToUpper(textOf(v.Leaf))), Hidden: true})
	}
	// In a set, an element also suffers from what happens to its neighbours.
	if holder := sub.slot.Parent.Parent; holder != nil && holder.Kind == draft.Set && holder.Max != 1 && sub.slot.CanHide() {
		neighbour := s.varied(sub.with.At(sub.slot.Parent.Place()))
		grown := sub.with.With(holder.Place().To(second[0]), neighbour)
		twin := sub.with.With(holder.Place().To(second[0]), sub.with.At(sub.slot.Parent.Place()))
		probes = append(probes,
			probe{before: sub.with, after: grown.Hide(sub.at)}, probe{before: grown, after: sub.with.Hide(sub.at)},
			probe{after: grown.Hide(sub.at).Hide(holder.Place().To(second[0]).To(sub.slot.Name))}, probe{after: twin.Hide(sub.at)})
	}
	return probes
}
