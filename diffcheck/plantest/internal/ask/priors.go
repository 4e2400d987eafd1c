package ask

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// A Prior is the state that an update starts from. Nil stands for none.
type Prior struct {
	Value cty.Value
	Given *client.State // nil if it is invented
}

func (p *Prior) object(schema *tfschema.Schema) client.Object {
	if p == nil {
		return client.Object{Value: schema.Null()}
	}
	object := client.Object{Value: p.Value}
	if p.Given != nil && p.Given.Private != "" {
		object.Private = []byte(p.Given.Private)
	}
	return object
}

// State is the prior as a state file would hold it.
func (p *Prior) State(schema *tfschema.Schema) *client.State {
	if p == nil {
		return nil
	}
	if p.Given != nil {
		return p.Given
	}
	state, _ := client.NewState(schema, p.Value) // it is wholly known
	return &state
}

// A Reading is a guess at what a provider's Read writes.
type Reading int

const (
	// Typical is what most do: every computed attribute has a value, and under SDKv2
	// every unset one is zero.
	Typical Reading = iota
	// EmptyMaps is typical, but an Optional+Computed map that is unset is empty, as tags_all is without tags.
	EmptyMaps
	// Nulls is typical, but what is unset stays null.
	Nulls
	// Bare is what a Read that writes nothing leaves.
	Bare
)

// Priors invents the states that Create and Read would leave, since a search that only plans calls neither.
type Priors struct {
	// Refused is the provider's refusal of an invented state that no repair has mended.
	Refused error

	asker     *Asker
	generator *generate.Generator
	made      map[priorKey]*Prior
	guesses   map[*draft.Shape]*stateGuess
}

type priorKey struct {
	config  string
	reading Reading
}

// NewPriors has invented nothing yet.
func NewPriors(a *Asker, g *generate.Generator) *Priors {
	return &Priors{asker: a, generator: g, made: map[priorKey]*Prior{}, guesses: map[*draft.Shape]*stateGuess{}}
}

// Of returns the state that applying a configuration would leave. It reports false if there can be none.
func (ps *Priors) Of(applied *draft.Draft, reading Reading) (*Prior, bool) {
	key := priorKey{config: applied.AtApply().Key(), reading: reading}
	if made := ps.made[key]; made != nil {
		return made, true
	}
	if !applied.Sound() {
		return nil, false
	}
	created, err := ps.asker.Create(applied)
	if err != nil || change.Fatal(created.Invalid) || !ctyutil.Present(created.Planned.Value) {
		return nil, false
	}

	made := ps.repaired(applied, created, reading)
	// Where the readings agree they share one prior, and so the answers for it.
	if reading != Typical {
		usual, _ := ps.Of(applied, Typical)
		if usual.Value.RawEquals(made.Value) {
			made = usual
		}
	}
	ps.made[key] = made
	return made, true
}

// inventor makes one state.
type inventor struct {
	priors  *Priors
	reading Reading
	legacy  bool
	// guessed collects the texts that it has had to choose.
	guessed map[*draft.Shape]bool
}

// fill turns a planned value into a stored one.
func (in inventor) fill(shape *draft.Shape, v cty.Value) cty.Value {
	switch {
	case !v.IsKnown():
		return in.fillUnknown(shape, v.Type())
	case v.IsNull():
		return in.fillNull(shape, v)
	case in.reading == Bare && shape.Block && shape.Parent != nil && shape.Parent.Kind == draft.List && isBlank(v):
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
	isID := shape.Name == "id" && shape.Parent == in.priors.generator.Root
	if shape.Type == cty.String && ty == cty.String && (isID || in.reading != Bare) {
		in.guessed[shape] = true
		return in.priors.guessFor(shape, isID).value()
	}
	hasOtherType := ty != cty.DynamicPseudoType && !ty.Equals(shape.Type)
	if in.reading == Bare || hasOtherType {
		return in.fillNull(shape, cty.NullVal(ty))
	}
	// This is what an API might choose.
	chosen := in.priors.generator.Minimal(shape, 0)
	onlyComputed := shape.Kind != draft.Leaf && (!shape.Settable || shape.Block)
	if onlyComputed || (shape.Kind == draft.Map && in.reading == EmptyMaps) {
		chosen = &draft.Draft{Shape: shape}
	}
	in.reading = Bare
	return in.fill(shape, chosen.AtApply().Value())
}

// fillNull follows SDKv2, which zero-fills blocks whatever Read does, and never reads timeouts.
func (in inventor) fillNull(shape *draft.Shape, null cty.Value) cty.Value {
	isTopLevel := shape.Parent == in.priors.generator.Root
	staysNull := isTopLevel && (in.reading == Bare || in.reading == Nulls)
	if !in.legacy || staysNull || shape.InTimeouts() || shape.WriteOnly {
		return null
	}
	return ctyutil.Zero(null.Type())
}

func isBlank(block cty.Value) bool {
	for _, v := range block.AsValueMap() {
		isEmpty := ctyutil.Present(v) && v.CanIterateElements() && v.LengthInt() == 0
		if !v.IsNull() && !isEmpty {
			return false
		}
	}
	return true
}
