package plantest

import (
	"maps"
	"slices"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/draft"
)

func (s *sweeper) findings() (all []Finding) {
	blocks := map[string]bool{} // those that have their finding of an overlooked unknown
	for _, id := range slices.SortedFunc(maps.Keys(s.cases), faultKey.compare) {
		e := s.cases[id]
		if blocks[e.overlookedIn()] {
			continue
		}
		if e = s.shrink(id, e); e == nil || e.farFetched() || blocks[e.overlookedIn()] {
			continue
		}
		if block := e.overlookedIn(); block != "" {
			blocks[block] = true
			e.Detail = "SDKv2 reads an unknown as zero, and so sees no change in " + block + ". This holds for each of its attributes, and is reported once."
		}
		if s.lacksMeta(id, e) {
			e.Detail = "This may be a use of meta, which is nil because the provider is not configured: if so, set ProviderConfig.\n" + e.Detail
		}
		all = append(all, s.describe(e))
	}
	return all
}

// farFetched: it needs an empty block, and a Read that fills that block with zeros.
func (e *example) farFetched() bool {
	if e.robust || e.Check != diffcheck.CheckFinalPlan {
		return false
	}
	for _, part := range e.before.All() {
		if part.Shape.Block && part.Shape.Kind == draft.Object && len(part.Parts) == 0 {
			return true
		}
	}
	return false
}

const sweptName = "test"

func (s *sweeper) describe(e *example) Finding {
	known := append(slices.Clip(s.secrets), typedValue{s.schema, e.after.Value(false)})
	if e.before != nil {
		known.note(s.schema, e.before.Value(false))
	}
	f := Finding{Finding: known.guard(e.Finding), InventedState: e.before != nil}
	f.Address = s.schema.name + "." + sweptName
	if f.Check == diffcheck.CheckFinalPlan {
		f.Fault = e.fault()
	}
	step := func(d *draft.Draft) Step {
		config := d.HCL(s.schema.name, sweptName)
		if s.opts.ProviderConfig != "" {
			config = strings.TrimSpace(s.opts.ProviderConfig) + "\n\n" + config
		}
		return Step{Config: config}
	}
	if e.before != nil {
		f.Steps = append(f.Steps, step(e.before))
		if from := s.priors[priorKey{e.before.Fingerprint(), typical}]; from.err == nil {
			data, _ := ctyjson.Marshal(from.value, s.schema.ty) // it is wholly known
			f.PriorState = &State{string(data), s.schema.version}
		}
	}
	last := step(e.after)
	if e.given != nil {
		last.State = map[string]State{f.Address: e.given.State}
	}
	f.Steps = append(f.Steps, last)
	var shown []func() string
	for _, step := range f.Steps {
		shown = append(shown, func() string { return withoutSecrets(step.Config, s.planning.schemas) })
	}
	f.Reproduction = reproduction(f.Steps, shown)
	return f
}
