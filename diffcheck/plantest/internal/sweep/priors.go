package sweep

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// A prior is the state that an update starts from. Nil stands for none.
type prior struct {
	value cty.Value
	given *client.State // nil if it is invented
}

func (p *prior) object(schema *tfschema.Schema) client.Object {
	if p == nil {
		return client.Object{Value: schema.Null()}
	}
	return client.Object{Value: p.value}
}

// A reading is a guess at what a provider's Read writes.
type reading int

const (
	// typical is what most do: every computed attribute has a value, and under SDKv2
	// every unset one is zero.
	typical reading = iota
	// emptyMaps is typical, but an Optional+Computed map that is unset is empty, as tags_all is without tags.
	emptyMaps
	// bare is what a Read that writes nothing leaves.
	bare
)

// priors invents the states that Create and Read would leave, since a sweep calls neither.
type priors struct {
	generator *generator
	made      map[priorKey]*prior
}

type priorKey struct {
	config  string
	reading reading
}

// of returns the state that a probe starts from. It reports false if there can be none.
func (ps *priors) of(p probe) (*prior, bool) {
	if p.before == nil {
		return p.given, true
	}
	key := priorKey{config: p.before.AtApply().Key(), reading: p.reading}
	if made := ps.made[key]; made != nil {
		return made, true
	}
	if !p.before.Sound() {
		return nil, false
	}
	asker := ps.generator.asker
	created, err := asker.accepts(p.before)
	if err != nil || change.Fatal(created.Invalid) || !ctyutil.Present(created.Planned.Value) {
		return nil, false
	}

	inventor := inventor{generator: ps.generator, reading: p.reading, legacy: created.IsLegacy()}
	made := &prior{value: asker.schema.Normalize(inventor.fill(ps.generator.root, created.Planned.Value))}
	// Where the readings agree they share one prior, and so the answers for it.
	if p.reading != typical {
		usual, _ := ps.of(probe{before: p.before})
		if usual.value.RawEquals(made.value) {
			made = usual
		}
	}
	ps.made[key] = made
	return made, true
}

type inventor struct {
	generator *generator
	reading   reading
	legacy    bool
}

// fill turns a planned value into a stored one.
func (in inventor) fill(shape *draft.Shape, v cty.Value) cty.Value {
	switch {
	case !v.IsKnown():
		return in.fillUnknown(shape, v.Type())
	case v.IsNull():
		return in.fillNull(shape, v)
	case in.reading == bare && shape.Block && shape.Parent != nil && shape.Parent.Kind == draft.List && isBlank(v):
		return v // SDKv2 does not zero-fill an empty block in a list
	case shape.Kind == draft.Object && len(shape.Members) > 0:
		members := v.AsValueMap()
		for _, m := range shape.Members {
			members[m.Name] = in.fill(m, members[m.Name])
		}
		return cty.ObjectVal(members)
	case shape.Elem != nil:
		return ctyutil.MapElements(v, func(element cty.Value) cty.Value { return in.fill(shape.Elem, element) })
	}
	return cty.UnknownAsNull(v)
}

func (in inventor) fillUnknown(shape *draft.Shape, ty cty.Type) cty.Value {
	if shape.Name == "id" && shape.Parent == in.generator.root && ty == cty.String {
		return cty.StringVal("id-1")
	}
	if in.reading == bare || ty != cty.DynamicPseudoType && !ty.Equals(shape.Type) {
		return in.fillNull(shape, cty.NullVal(ty))
	}
	// This is what an API might choose.
	chosen := in.generator.minimal(shape, 0)
	onlyComputed := shape.Kind != draft.Leaf && (!shape.Settable || shape.Block)
	if onlyComputed || shape.Kind == draft.Map && in.reading == emptyMaps {
		chosen = &draft.Draft{Shape: shape}
	}
	in.reading = bare
	return in.fill(shape, chosen.AtApply().Value())
}

// fillNull follows SDKv2, which zero-fills blocks whatever Read does, and never reads timeouts.
func (in inventor) fillNull(shape *draft.Shape, null cty.Value) cty.Value {
	isTopLevel := shape.Parent == in.generator.root
	if !in.legacy || isTopLevel && in.reading == bare || shape.InTimeouts() || shape.WriteOnly {
		return null
	}
	return ctyutil.Zero(null.Type())
}

func isBlank(block cty.Value) bool {
	for _, v := range block.AsValueMap() {
		if !v.IsKnown() || !v.IsNull() && (!v.CanIterateElements() || v.LengthInt() > 0) {
			return false
		}
	}
	return true
}
