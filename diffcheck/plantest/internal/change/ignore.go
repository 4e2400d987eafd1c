package change

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/convert"
)

// Ignored is a resource's ignore_changes.
type Ignored struct {
	All   bool
	Paths []cty.Path
}

// InConfig returns the configuration with prior's values at the ignored paths.
func (ig Ignored) InConfig(s *tfschema.Schema, prior, config cty.Value) cty.Value {
	if !ig.All || prior.IsNull() {
		return ig.inPlan(prior, config)
	}
	return s.MapAttributes(prior, func(at tfschema.Visit) cty.Value {
		if at.Attribute.Computed && !at.Attribute.Optional {
			return cty.NullVal(at.Value.Type())
		}
		return at.Value
	})
}

// inPlan returns a plan with prior's values at the ignored paths.
func (ig Ignored) inPlan(prior, planned cty.Value) cty.Value {
	switch {
	case prior.IsNull():
		return planned
	case ig.All:
		return prior
	}
	for _, path := range ig.Paths {
		planned = keepPrior(prior, planned, path)
	}
	return planned
}

// keepPrior follows a path as the CLIs do, and not as HCL does: tags.a names no key
// of a map, and a key of anything but a map stands for the whole.
func keepPrior(prior, v cty.Value, path cty.Path) cty.Value {
	isMap := v.Type().IsMapType()
	switch key, isKey := onlyKey(path); {
	case isMap && !v.IsKnown():
		return v
	case isMap && isKey:
		return keepEntry(prior, v, key)
	case len(path) == 0 || isKey:
		return prior
	case !v.IsKnown():
		return v
	}
	before, errBefore := path[0].Apply(prior)
	after, errAfter := path[0].Apply(v)
	if errBefore != nil || errAfter != nil {
		return v
	}
	kept := keepPrior(before, after, path[1:])
	if v.Type().IsCollectionType() && !kept.Type().Equals(after.Type()) {
		return v // a dynamic value has changed its type
	}
	if name, isName := ctyutil.StepName(path[0]); isName {
		entries := v.AsValueMap()
		entries[name] = kept
		return convert.Keyed(v.Type(), entries)
	}
	i := -1
	return ctyutil.MapElements(v, func(e cty.Value) cty.Value {
		i++
		if cty.IndexIntPath(i).Equals(path[:1]) {
			return kept
		}
		return e
	})
}

func onlyKey(path cty.Path) (string, bool) {
	if len(path) == 1 {
		if step, isIndex := path[0].(cty.IndexStep); isIndex {
			return ctyutil.StepName(step)
		}
	}
	return "", false
}

// keepEntry leaves out a key that prior lacks, and adds one that only it has.
func keepEntry(prior, v cty.Value, key string) cty.Value {
	entries := map[string]cty.Value{}
	if !v.IsNull() && v.LengthInt() > 0 {
		entries = v.AsValueMap()
	}
	delete(entries, key)
	if before, hadIt := ctyutil.At(prior, cty.IndexStringPath(key)); hadIt {
		entries[key] = before
	}
	switch {
	case len(entries) > 0 && cty.CanMapVal(entries):
		return cty.MapVal(entries)
	case len(entries) > 0 || v.IsNull():
		return v
	}
	return cty.MapValEmpty(v.Type().ElementType())
}
