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

func keepPrior(prior, v cty.Value, path cty.Path) cty.Value {
	if len(path) == 0 {
		return prior
	}
	name, isName := stepName(path[0])
	before, hadIt := valueAt(prior, path[:1])
	if ty := v.Type(); ty.IsMapType() && isName && len(path) == 1 && v.IsKnown() {
		// A key that the prior state lacks is left out, and one that only it has is added.
		entries := map[string]cty.Value{}
		if !v.IsNull() && v.LengthInt() > 0 {
			entries = v.AsValueMap()
		}
		if delete(entries, name); hadIt {
			entries[name] = before
		}
		switch {
		case len(entries) > 0:
			return cty.MapVal(entries)
		case v.IsNull() || prior.IsNull():
			return cty.NullVal(ty)
		}
		return cty.MapValEmpty(ty.ElementType())
	}
	after, hasIt := valueAt(v, path[:1])
	if !hadIt || !hasIt || !v.IsKnown() {
		return v
	}
	kept := keepPrior(before, after, path[1:])
	if isName && (v.Type().IsMapType() || v.Type().IsObjectType()) {
		entries := v.AsValueMap()
		if entries[name] = kept; v.Type().IsMapType() {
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
