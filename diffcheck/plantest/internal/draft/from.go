package draft

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// FromValue returns the draft of a configured value, or nil if it is null or does not
// fit. For each unknown, standIn gives what it turns out to be.
func FromValue(s *Shape, v cty.Value, standIn func(*Shape) *Draft) *Draft {
	switch {
	case s == nil || !s.Settable || v.IsNull():
		return nil
	case !v.IsKnown(), s.Kind == Leaf && !v.IsWhollyKnown():
		return standIn(s).UnknownAt(nil)
	case s.dynamic && !s.inCollection():
		return &Draft{Shape: s, Leaf: v}
	case s.Kind == Leaf:
		leaf, err := convert.Convert(v, s.Type)
		if err != nil {
			return nil
		}
		return &Draft{Shape: s, Leaf: leaf}
	}
	isKeyed := v.Type().IsObjectType() || v.Type().IsMapType()
	if !v.CanIterateElements() || isKeyed != (s.Kind == Object || s.Kind == Map) {
		return nil
	}

	d := &Draft{Shape: s, Parts: map[string]*Draft{}}
	for k, element := range v.Elements() {
		key, shape := ElementKey(len(d.Parts)), s.Elem
		if isKeyed {
			key = k.AsString()
		}
		if s.Kind == Object {
			shape = s.Member(key)
		}
		if part := FromValue(shape, element, standIn); part != nil {
			d.Parts[key] = part
		}
	}
	if s.Block && s.Elem != nil && len(d.Parts) == 0 {
		return nil
	}
	return d
}

// FromState returns the configuration that could have led to a state. That leaves out
// the computed values, and the optional ones that are zero.
func FromState(root *Shape, state cty.Value) *Draft {
	return withoutUnconfigured(FromValue(root, state, func(*Shape) *Draft { return nil }))
}

func withoutUnconfigured(d *Draft) *Draft {
	if d == nil || (d.Shape.Computed && !d.Shape.Required) {
		return nil
	}
	for key, part := range d.Parts {
		d = d.With(Place{key}, withoutUnconfigured(part))
	}
	s := d.Shape
	isZero := (s.Kind == Leaf && d.Leaf.RawEquals(ctyutil.Zero(s.Type))) || (s.Elem != nil && len(d.Parts) == 0)
	if isZero && !s.Required && s.Name != "" {
		return nil
	}
	return d
}

// Whole is a configuration that is only passed on, and never edited.
func Whole(v cty.Value) *Draft { return &Draft{Shape: &Shape{Type: v.Type()}, Leaf: v} }
