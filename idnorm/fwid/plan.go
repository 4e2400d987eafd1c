package fwid

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/tfsteady/tfsteady/idnorm"
)

// KeepSpelling plans the stored value if the configured one names the same
// object. List it before RequiresReplace.
func KeepSpelling() planmodifier.String { return keep{} }

// KeepSpellings is [KeepSpelling] for a list or set of IDs. Terraform lets a plan
// hold the whole stored collection or the whole configured one, so any real edit
// also takes over the configured spellings.
//
// For the same reason an update fails if one member is respelled while
// another is unknown and turns out unchanged. A replacement does not.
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
	if t, _ := req.PlanValue.ElementType(ctx).(Type); ok && alsoOK && slices.EqualFunc(stored, planned, t.same) {
		resp.PlanValue = req.StateValue
	}
}

func (keep) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	stored, ok := knownStrings(ctx, req.StateValue)
	planned, alsoOK := knownStrings(ctx, req.PlanValue)
	if !ok || !alsoOK || len(stored) != len(planned) {
		return
	}
	if t, _ := req.PlanValue.ElementType(ctx).(Type); t.Template != nil {
		// A template has no key to sort by.
		for _, id := range planned {
			i := slices.IndexFunc(stored, func(s string) bool { return t.same(s, id) })
			if i < 0 {
				return
			}
			stored = slices.Delete(stored, i, i+1)
		}
	} else if !slices.Equal(sortedKeys(stored), sortedKeys(planned)) {
		return
	}
	resp.PlanValue = req.StateValue
}

func sortedKeys(ids []string) []string {
	for i, id := range ids {
		ids[i] = idnorm.Key(id)
	}
	slices.Sort(ids)
	return ids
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
