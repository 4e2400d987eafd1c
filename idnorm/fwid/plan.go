package fwid

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/internal/fwplan"
)

// KeepSpelling plans the stored value if the configured one names the same
// object. List it before RequiresReplace.
func KeepSpelling() planmodifier.String { return keep{} }

// KeepSpellings is [KeepSpelling] for a list or set of IDs. Terraform lets a plan
// hold the whole stored collection or the whole configured one, so any real edit
// also takes over the configured spellings.
//
// It keeps the stored spellings only where a later modifier would replace the
// resource, or there is one member. Any other case-only edit is an update. To keep
// those too would fail the apply in which an unknown member turns out unchanged.
func KeepSpellings() interface {
	planmodifier.List
	planmodifier.Set
} {
	return keep{}
}

type keep struct{}

func (keep) Description(context.Context) string {
	return "A change of letter case alone does not change this value."
}

func (k keep) MarkdownDescription(ctx context.Context) string { return k.Description(ctx) }

func (keep) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if !known(req.StateValue) || !known(req.PlanValue) {
		return
	}
	var t Type
	if req.Plan.Schema != nil {
		declared, _ := req.Plan.Schema.TypeAtPath(ctx, req.Path)
		t, _ = declared.(Type) // a plain string compares as the zero Type does
	}
	if t.same(req.StateValue.ValueString(), req.PlanValue.ValueString()) {
		resp.PlanValue = req.StateValue
	}
}

func (keep) PlanModifyList(ctx context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	stored, ok := knownStrings(ctx, req.StateValue)
	planned, alsoOK := knownStrings(ctx, req.PlanValue)
	t, _ := req.PlanValue.ElementType(ctx).(Type)
	if !ok || !alsoOK || slices.Equal(stored, planned) || !slices.EqualFunc(stored, planned, t.same) {
		return
	}
	edit := fwplan.Trial{
		Path:    req.Path,
		Request: resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private},
		Config:  req.ConfigValue, Plan: req.PlanValue, State: req.StateValue,
	}
	if len(stored) == 1 || mayReplace(ctx, edit) {
		resp.PlanValue = req.StateValue
	}
}

func (keep) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	stored, ok := knownStrings(ctx, req.StateValue)
	planned, alsoOK := knownStrings(ctx, req.PlanValue)
	t, _ := req.PlanValue.ElementType(ctx).(Type)
	if !ok || !alsoOK || !t.sameMembers(stored, planned) {
		return
	}
	edit := fwplan.Trial{
		Path:    req.Path,
		Request: resource.ModifyPlanRequest{Config: req.Config, Plan: req.Plan, State: req.State, Private: req.Private},
		Config:  req.ConfigValue, Plan: req.PlanValue, State: req.StateValue,
	}
	if len(stored) == 1 || mayReplace(ctx, edit) {
		resp.PlanValue = req.StateValue
	}
}

// mayReplace reports whether the edit would replace the resource if it were planned.
// Where it cannot tell, it says yes: a failed apply does less harm.
func mayReplace(ctx context.Context, edit fwplan.Trial) bool {
	chain := fwplan.Chain(edit.Request.Plan, edit.Path)
	if len(chain) == 0 {
		return true
	}
	last := len(chain) - 1
	for _, outer := range chain[:last] {
		if slices.ContainsFunc(slices.Concat(outer.Modifiers(), outer.ElementModifiers()), fwplan.MayReplace) {
			return true
		}
	}
	edit.Member = chain[last]
	edit.Skip = func(modifier planmodifier.Describer) bool {
		_, isKeep := modifier.(keep)
		return isKeep
	}
	verdict, err := edit.Run(ctx)
	return err != nil || verdict.Replaces
}

// sameMembers reports whether two sets name the same objects.
func (t Type) sameMembers(a, b []string) bool {
	if len(a) != len(b) {
		return false
	}
	if t.Template == nil {
		return slices.Equal(sortedKeys(a), sortedKeys(b))
	}
	// A template has no key to sort by.
	left := slices.Clone(a)
	for _, id := range b {
		i := slices.IndexFunc(left, func(other string) bool { return t.same(other, id) })
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return true
}

func sortedKeys(ids []string) []string {
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = idnorm.Key(id)
	}
	slices.Sort(keys)
	return keys
}

type collection interface {
	attr.Value
	Elements() []attr.Value
}

func knownStrings(ctx context.Context, c collection) (ids []string, ok bool) {
	for _, e := range c.Elements() {
		id, ok := knownString(ctx, e)
		if !ok {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, known(c)
}

func knownString(ctx context.Context, v attr.Value) (string, bool) {
	valuable, ok := v.(basetypes.StringValuable)
	if !ok || !known(v) {
		return "", false
	}
	s, diags := valuable.ToStringValue(ctx)
	return s.ValueString(), !diags.HasError()
}
