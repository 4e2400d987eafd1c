package plantest

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// ignored is a resource's ignore_changes.
type ignored struct {
	all   bool
	paths []cty.Path
}

// apply returns v, a configuration or a plan, with prior's values at the ignored paths.
func (ig ignored) apply(s *schema, prior, v cty.Value, isConfig bool) cty.Value {
	switch {
	case prior.IsNull():
		return v
	case ig.all && isConfig:
		return mapAttributes(s.block, prior, func(_ string, a *tfjson.SchemaAttribute, v cty.Value) cty.Value {
			if a.Computed && !a.Optional {
				return cty.NullVal(v.Type())
			}
			return v
		})
	case ig.all:
		return prior
	}
	for _, path := range ig.paths {
		v = keepPrior(prior, v, path)
	}
	return v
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
	if name, isName := stepName(path[0]); isName {
		entries := v.AsValueMap()
		if entries[name] = kept; isMap {
			return cty.MapVal(entries)
		}
		return cty.ObjectVal(entries)
	}
	i := -1
	return mapElements(v, func(e cty.Value) cty.Value {
		if i++; cty.IndexIntPath(i).Equals(path[:1]) {
			return kept
		}
		return e
	})
}

func onlyKey(path cty.Path) (string, bool) {
	if len(path) == 1 {
		if step, isIndex := path[0].(cty.IndexStep); isIndex {
			return stepName(step)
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
	if before, hadIt := valueAt(prior, cty.IndexStringPath(key)); hadIt {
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

func stepName(step cty.PathStep) (string, bool) {
	switch step := step.(type) {
	case cty.GetAttrStep:
		return step.Name, true
	case cty.IndexStep:
		if step.Key.Type() == cty.String {
			return step.Key.AsString(), true
		}
	}
	return "", false
}
