package plantest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// request is all that goes into planning one resource.
type request struct {
	schema      *schema
	prior       object
	config      cty.Value
	ignore      ignored
	createFirst bool
}

// change is the plan for one resource.
type change struct {
	action  diffcheck.Action
	planned object
	inPlace cty.Value // what was planned before a replacement was decided
	legacy  bool
	invalid []diffcheck.Finding
}

func (c change) replaces() bool {
	return c.action == diffcheck.DeleteThenCreate || c.action == diffcheck.CreateThenDelete
}

func fatal(found []diffcheck.Finding) bool {
	return slices.ContainsFunc(found, func(f diffcheck.Finding) bool { return !f.Tolerated })
}

func tolerate(found []diffcheck.Finding, legacy bool) []diffcheck.Finding {
	for i := range found {
		found[i].Tolerated = legacy && found[i].Check != diffcheck.CheckUnknownAfterApply
	}
	return found
}

// planChange is one of Terraform's two plans, after validation.
func (in *instance) planChange(ctx context.Context, r request) (c change, err error) {
	s, prior := r.schema, r.prior.value
	config := r.ignore.apply(s, prior, r.config, true)
	a, err := in.askPlan(ctx, s, r.prior, config)
	if err != nil {
		return c, err
	}
	if c.invalid, err = diffcheck.Plan(s.block, prior, config, a.value); err != nil {
		return c, err
	}
	c.invalid = tolerate(c.invalid, a.legacy)
	if a.legacy {
		// SDKv2 may have changed what it was told to leave alone.
		a.value = r.ignore.apply(s, prior, a.value, false)
	}
	c.planned, c.inPlace, c.legacy = a.object, a.value, a.legacy
	writeOnly := slices.ContainsFunc(a.requiresReplace, func(path cty.Path) bool { return isWriteOnly(s.block, path) })
	switch {
	case prior.IsNull():
		c.action = diffcheck.Create
		return c, nil
	case definitelyEqual(prior, a.value) && !writeOnly:
		c.action = diffcheck.NoOp
		return c, nil
	}
	c.action = diffcheck.Update
	if replace, err := forcesReplacement(a, prior); err != nil || !replace && !writeOnly || fatal(c.invalid) {
		return c, err
	}
	if c.action = diffcheck.DeleteThenCreate; r.createFirst {
		c.action = diffcheck.CreateThenDelete
	}
	a, err = in.askPlan(ctx, s, object{s.null(), a.private, a.identity}, r.config)
	c.planned = a.object
	return c, err
}

// isWriteOnly reports a path that always forces a replacement, having no value to compare.
func isWriteOnly(block *tfjson.SchemaBlock, path cty.Path) bool {
	for _, step := range path {
		name, isName := step.(cty.GetAttrStep)
		if !isName {
			continue
		}
		attribute, nested := block.Attributes[name.Name], block.NestedBlocks[name.Name]
		switch {
		case nested != nil:
			block = nested.Block
		case attribute == nil || attribute.WriteOnly || attribute.AttributeNestedType == nil:
			return attribute != nil && attribute.WriteOnly
		default:
			block = &tfjson.SchemaBlock{Attributes: attribute.AttributeNestedType.Attributes}
		}
	}
	return false
}

// forcesReplacement counts only the paths whose value does or may change.
func forcesReplacement(a answer, prior cty.Value) (bool, error) {
	forced := false
	for _, path := range a.requiresReplace {
		before, hadIt := valueAt(prior, path)
		after, hasIt := valueAt(a.value, path)
		switch {
		case !hadIt && !hasIt:
			return false, fmt.Errorf("the provider requires replacement for %s, which is in neither the state nor the plan", formatPath(path))
		case !hadIt:
			forced = forced || !after.IsNull()
		case !hasIt:
			forced = forced || !before.IsNull()
		default:
			forced = forced || !definitelyEqual(before, after) && (!before.IsNull() || !after.IsNull())
		}
	}
	return forced, nil
}

// valueAt follows a path as HCL does, to which an attribute and a map's key are alike.
func valueAt(v cty.Value, path cty.Path) (cty.Value, bool) {
	for _, step := range path {
		var diags hcl.Diagnostics
		switch step := step.(type) {
		case cty.GetAttrStep:
			v, diags = hcl.GetAttr(v, step.Name, nil)
		case cty.IndexStep:
			v, diags = hcl.Index(v, step.Key, nil)
		}
		if diags.HasErrors() {
			return v, false
		}
	}
	return v, true
}

// finalPlan is the plan made during apply, with what Terraform says of it.
func (in *instance) finalPlan(ctx context.Context, r request, first change) (change, []diffcheck.Finding, error) {
	if first.replaces() {
		r.prior = object{value: r.schema.null()} // it is deleted or set aside by now
	}
	final, err := in.planChange(ctx, r)
	if err != nil || fatal(final.invalid) {
		return final, final.invalid, err
	}
	values, err := diffcheck.FinalPlan(r.schema.block, first.planned.value, final.planned.value)
	actions := diffcheck.Actions(first.action, final.action)
	if len(actions) > 0 && final.replaces() {
		// The ID of the new object is unknown for that reason alone.
		for i, f := range values {
			if f.Cause == diffcheck.CauseKnownBecameUnknown {
				values[i].Cause = diffcheck.CauseReplacementChanged
			}
		}
	}
	return final, slices.Concat(final.invalid, actions, values), err
}

// unstable plans r again, up to times, and reports the first answer that is not first's.
func (in *instance) unstable(ctx context.Context, r request, first change, times int) ([]diffcheck.Finding, error) {
	for range times {
		again, err := in.planChange(ctx, r)
		if err != nil {
			return nil, err
		}
		if again.action == first.action && again.planned.value.RawEquals(first.planned.value) {
			continue
		}
		found := differences(r.schema, first.inPlace, again.inPlace)
		for i, f := range found {
			// The values differ from run to run, so they stay out of the message.
			found[i] = diffcheck.Finding{
				Check: diffcheck.CheckUnstablePlan, Path: f.Redacted().Path, Message: "the same input was planned in two ways",
				Fault: diffcheck.FaultProvider, Detail: f.Redacted().Message,
			}
		}
		return slices.CompactFunc(found, func(a, b diffcheck.Finding) bool { return a.Path == b.Path }), nil
	}
	return nil, nil
}

// differences describes how two values that are not equal differ, in at least one finding.
func differences(s *schema, before, after cty.Value) []diffcheck.Finding {
	found, _ := diffcheck.FinalPlan(s.block, before, after) // with an error, the fallback below applies
	// Computed attributes become unknown in any update, and are not its reason.
	if known := slices.DeleteFunc(slices.Clone(found), func(f diffcheck.Finding) bool { return f.Cause == diffcheck.CauseKnownBecameUnknown }); len(known) > 0 {
		return known
	}
	if len(found) == 0 && present(before) && present(after) {
		for _, name := range slices.Sorted(maps.Keys(s.ty.AttributeTypes())) {
			if !before.GetAttr(name).RawEquals(after.GetAttr(name)) {
				found = append(found, diffcheck.Finding{Path: "." + name, Message: "changes"})
			}
		}
	}
	if len(found) == 0 {
		return []diffcheck.Finding{{Message: "the resource changes"}}
	}
	return found
}
