package draft

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// A Draft does not change once it is built, and is for one goroutine at a time. A member that it lacks is null, or an absent block.
type Draft struct {
	Shape *Shape
	Leaf  cty.Value
	Parts map[string]*Draft // by member name or element key
	// Unknown makes it unknown in the first plan.
	Unknown bool
	// Null makes it turn out null, or as no blocks. Its parts remain, since a
	// dynamic block needs content even then.
	Null bool
	// Expr, if set, is the HCL that is written for it. A draft with an edited part has none.
	Expr string

	atPlanKey, atApplyKey string // kept from the first call of Config.Key
}

// copied returns a copy that may be changed.
func (d *Draft) copied() *Draft {
	return &Draft{Shape: d.Shape, Leaf: d.Leaf, Parts: d.Parts, Unknown: d.Unknown, Null: d.Null}
}

// A Place is the keys that lead to a part.
type Place []string

// To returns p with one more key.
func (p Place) To(key string) Place { return append(slices.Clip(p), key) }

// Holder is the place of what p is a part of.
func (p Place) Holder() Place { return p[:len(p)-1] }

// ElementKey names the i-th element of a collection. In a map it is the real key.
func ElementKey(i int) string { return "key" + strconv.Itoa(i+1) }

// Keys lists the keys of the parts, elements in their order.
func (d *Draft) Keys() []string {
	keys := slices.Sorted(maps.Keys(d.Parts))
	if d.Shape.Kind != Object {
		slices.SortStableFunc(keys, func(a, b string) int { return len(a) - len(b) })
	}
	return keys
}

// At returns the part at p, or nil.
func (d *Draft) At(p Place) *Draft {
	for _, key := range p {
		if d != nil {
			d = d.Parts[key]
		}
	}
	return d
}

// With returns d with part at p, or without what is there if part is nil. If d
// has nothing to hold p, it is returned as it is.
func (d *Draft) With(p Place, part *Draft) *Draft {
	if len(p) == 0 {
		return part
	}
	if d == nil || (len(p) > 1 && d.Parts[p[0]] == nil) {
		return d
	}
	out := d.copied()
	out.Parts = make(map[string]*Draft, len(d.Parts)+1)
	maps.Copy(out.Parts, d.Parts)
	if inner := d.Parts[p[0]].With(p[1:], part); inner != nil {
		out.Parts[p[0]] = inner
	} else {
		delete(out.Parts, p[0])
	}
	return out
}

func (d *Draft) edit(p Place, change func(*Draft)) *Draft {
	part := d.At(p)
	if part == nil {
		return d
	}
	changed := part.copied()
	change(changed)
	return d.With(p, changed)
}

// UnknownAt returns d with the part at p unknown, if it has one that can be.
func (d *Draft) UnknownAt(p Place) *Draft {
	return d.edit(p, func(part *Draft) { part.Unknown = part.Shape.CanBeUnknown() })
}

// KnownAt undoes UnknownAt.
func (d *Draft) KnownAt(p Place) *Draft {
	return d.edit(p, func(part *Draft) { part.Unknown = false })
}

// NullAt returns d with the part at p turning out null.
func (d *Draft) NullAt(p Place) *Draft {
	return d.edit(p, func(part *Draft) { part.Null = true })
}

// Unknowns lists the places of the parts that are unknown.
func (d *Draft) Unknowns() (places []Place) {
	for at, part := range d.All() {
		if part.Unknown {
			places = append(places, at)
		}
	}
	return places
}

// Known returns d with no part unknown.
func (d *Draft) Known() *Draft {
	for _, at := range d.Unknowns() {
		d = d.KnownAt(at)
	}
	return d
}

// All yields every part below d, parents first.
func (d *Draft) All() iter.Seq2[Place, *Draft] {
	return func(yield func(Place, *Draft) bool) { d.walk(nil, yield) }
}

func (d *Draft) walk(at Place, yield func(Place, *Draft) bool) bool {
	if d == nil {
		return true
	}
	for _, key := range d.Keys() {
		p := at.To(key)
		if !yield(p, d.Parts[key]) || !d.Parts[key].walk(p, yield) {
			return false
		}
	}
	return true
}

// Sound reports whether Terraform would accept d before asking the provider.
func (d *Draft) Sound() bool {
	s := d.Shape
	for _, m := range s.Members {
		if part := d.Parts[m.Name]; m.Required && (part == nil || part.Null) {
			return false
		}
	}
	n := len(d.Parts)
	tooFew, tooMany := n < max(s.Min, 1), s.Max > 0 && n > s.Max
	if s.Block && s.Elem != nil && (tooFew || tooMany) {
		return false
	}
	for _, part := range d.Parts {
		if !part.Sound() {
			return false
		}
	}
	return true
}
