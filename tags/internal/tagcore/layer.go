// Package tagcore is the logic behind package tags and both sets of hooks. It
// is apart from tags so that the hooks can reach what users need not see.
package tagcore

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// A Tag has a string Value that may be null, unknown or marked.
type Tag struct {
	Key     string
	Value   cty.Value
	Default bool
}

// A Layer is one source of tags.
type Layer struct {
	Tags  []Tag
	Open  bool // it may turn out to hold keys that are not listed
	Null  bool // set by Lookup.Layer
	Marks cty.ValueMarks
}

var (
	anyString  = cty.UnknownVal(cty.String)
	someString = anyString.RefineNotNull()
	noValue    = cty.StringVal("")
)

// MapLayer reads a map or object of strings.
func MapLayer(v cty.Value) (Layer, error) {
	var l Layer
	if v.IsKnown() {
		v, l.Marks = v.Unmark()
	} else {
		v, l.Marks = v.UnmarkDeep() // in newer cty releases it can stand for marked values
	}
	ty := v.Type()
	switch {
	case ty == cty.NilType:
		return l, nil
	case ty == cty.DynamicPseudoType:
		l.Open = !v.IsKnown()
		return l, nil
	case !ty.IsMapType() && !ty.IsObjectType():
		return l, fmt.Errorf("expected a map of strings, found %s", ty.FriendlyName())
	case v.IsNull():
	case v.IsKnown():
		l.Tags = make([]Tag, 0, v.LengthInt())
		for it := v.ElementIterator(); it.Next(); {
			k, e := it.Element()
			l.Tags = append(l.Tags, Tag{Key: k.AsString(), Value: e})
		}
	case ty.IsObjectType(): // the type gives the keys
		for _, k := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			l.Tags = append(l.Tags, Tag{Key: k, Value: cty.UnknownVal(ty.AttributeType(k))})
		}
	default:
		l.Open = v.Range().LengthUpperBound() > 0
	}
	for i, t := range l.Tags {
		switch ety := t.Value.Type(); {
		case ety == cty.String:
		case ety != cty.DynamicPseudoType:
			return l, fmt.Errorf("key %q: expected a string, found %s", t.Key, ety.FriendlyName())
		case t.Value.IsKnown():
			l.Tags[i].Value = cty.NullVal(cty.String).WithSameMarks(t.Value)
		default:
			l.Tags[i].Value = anyString.WithSameMarks(t.Value)
		}
	}
	if ty.IsMapType() && ty.ElementType() != cty.String && ty.ElementType() != cty.DynamicPseudoType {
		return l, fmt.Errorf("expected a map of strings, found %s", ty.FriendlyName())
	}
	return l, nil
}

// ReadLayer reads unmarked tags of either shape: a map, or a sequence of keys.
func ReadLayer(v cty.Value) (Layer, error) {
	if ty := v.Type(); !ty.IsSetType() && !ty.IsListType() && !ty.IsTupleType() {
		return MapLayer(v)
	}
	l := Layer{Open: !v.IsKnown()}
	if l.Open || v.IsNull() {
		return l, nil
	}
	for _, e := range v.AsValueSlice() {
		switch {
		case e.IsNull():
		case !e.IsKnown():
			l.Open = true
		case e.Type() != cty.String:
			return l, fmt.Errorf("expected strings, found %s", e.Type().FriendlyName())
		default:
			l.Tags = append(l.Tags, Tag{Key: e.AsString(), Value: noValue})
		}
	}
	return l, nil
}

// GoLayer reads tags that are all known.
func GoLayer(m map[string]string) Layer {
	l := Layer{Tags: make([]Tag, 0, len(m))}
	for _, k := range slices.Sorted(maps.Keys(m)) {
		l.Tags = append(l.Tags, Tag{Key: cty.NormalizeString(k), Value: cty.StringVal(m[k])})
	}
	return l
}

// Known returns the tags whose value is known, and whether those are all.
func (l Layer) Known() (tags map[string]string, whole bool) {
	tags, whole = make(map[string]string, len(l.Tags)), !l.Open
	for _, t := range l.Tags {
		if !t.Value.IsKnown() {
			whole = false
		} else if !t.Value.IsNull() {
			tags[t.Key] = t.Value.AsString()
		}
	}
	return tags, whole
}

// Sure reports whether v cannot turn out null, so that its key will exist.
func Sure(v cty.Value) bool {
	if v.IsKnown() {
		return !v.IsNull()
	}
	v, _ = v.Unmark()
	return v.Range().DefinitelyNotNull()
}

// Over is the value of a key that both layers have.
func Over(base, top cty.Value) cty.Value {
	switch {
	case Sure(top):
		return top
	case top.IsNull():
		return base.WithSameMarks(top)
	case Sure(base):
		return someString.WithSameMarks(base, top)
	case base.IsNull():
		return top
	}
	return anyString.WithSameMarks(base, top)
}
