package plantest

import (
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/draft"
)

// A sweep cannot call Create or Read, so it makes up the state that they leave.
type flavour int

const (
	// typical is what most Read functions write: every computed attribute has a
	// value, and under SDKv2 every unset one is zero.
	typical flavour = iota
	// bare is what a Read that writes nothing leaves.
	bare
)

type priorKey struct {
	config string
	flavour
}

type prior struct {
	object
	err error
}

func (s *sweeper) prior(p probe, f flavour) prior {
	switch {
	case p.given != nil:
		return prior{object: object{value: p.given.value}}
	case p.before == nil:
		return prior{object: object{value: s.schema.null()}}
	case !p.before.Sound():
		return prior{err: errors.New("not a configuration")}
	}
	key := priorKey{p.before.Fingerprint(), f}
	if known, ok := s.priors[key]; ok {
		return known
	}
	var c change
	config := p.before.Value(false)
	err := s.validate(s.applying, config)
	if err == nil {
		c, err = s.plan(s.applying, object{value: s.schema.null()}, config)
	}
	if err == nil && (fatal(c.invalid) || !present(c.planned.value)) {
		err = errors.New("an invalid plan")
	}
	made := prior{err: err}
	if err == nil {
		made.value = normalize(s.schema.block, s.invent(s.root, c.planned.value, c.legacy, f))
	}
	if s.stop == nil {
		s.priors[key] = made
	}
	return made
}

// invent fills in a planned value.
func (s *sweeper) invent(shape *draft.Shape, v cty.Value, legacy bool, f flavour) cty.Value {
	ty, topLevel := v.Type(), shape.Parent == s.root
	switch {
	case !v.IsKnown() && shape.Name == "id" && topLevel && ty == cty.String:
		return cty.StringVal("id-1")
	case !v.IsKnown() && f == typical && (ty == cty.DynamicPseudoType || ty.Equals(shape.Type)):
		return s.invent(shape, s.serverValue(shape), legacy, bare)
	case !v.IsKnown():
		return s.invent(shape, cty.NullVal(ty), legacy, f)
	case v.IsNull():
		// SDKv2 zero-fills blocks, whatever Read does. Timeouts are not read at all.
		if !legacy || topLevel && f == bare || s.isTimeouts(shape) || shape.WriteOnly {
			return v
		}
		return zeroValue(ty)
	case f == bare && shape.Block && shape.Parent != nil && shape.Parent.Kind == draft.List && isBlank(v):
		return v // but not an empty one in a list
	case shape.Kind == draft.Object && len(shape.Members) > 0:
		attrs := v.AsValueMap()
		for _, m := range shape.Members {
			attrs[m.Name] = s.invent(m, attrs[m.Name], legacy, f)
		}
		return cty.ObjectVal(attrs)
	case shape.Elem != nil:
		return mapElements(v, func(e cty.Value) cty.Value { return s.invent(shape.Elem, e, legacy, f) })
	}
	return cty.UnknownAsNull(v)
}

func isBlank(block cty.Value) bool {
	for _, v := range block.AsValueMap() {
		if !v.IsKnown() || !v.IsNull() && (!v.CanIterateElements() || v.LengthInt() > 0) {
			return false
		}
	}
	return true
}

// serverValue is what an API might choose for a computed attribute.
func (s *sweeper) serverValue(shape *draft.Shape) cty.Value {
	if shape.Kind != draft.Leaf && (!shape.Settable || shape.Block) {
		return (&draft.Draft{Shape: shape}).Value(false)
	}
	return s.minimal(shape, 0).Value(false)
}

func zeroValue(ty cty.Type) cty.Value {
	switch {
	case ty == cty.String:
		return cty.StringVal("")
	case ty == cty.Number:
		return cty.Zero
	case ty == cty.Bool:
		return cty.False
	case ty.IsCollectionType():
		return emptyCollection(ty, list)
	}
	return cty.NullVal(ty)
}
