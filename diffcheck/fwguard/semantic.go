package fwguard

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// comparison reports whether got may stand for want.
type comparison func(ctx context.Context, want, got attr.Value) bool

// semanticEquality returns the comparison of a custom type, given some of its values.
// It is nil if the type has none.
func semanticEquality(samples []attr.Value) comparison {
	for _, found := range []comparison{
		through(samples, basetypes.BoolValuableWithSemanticEquals.BoolSemanticEquals),
		through(samples, basetypes.DynamicValuableWithSemanticEquals.DynamicSemanticEquals),
		through(samples, basetypes.Float32ValuableWithSemanticEquals.Float32SemanticEquals),
		through(samples, basetypes.Float64ValuableWithSemanticEquals.Float64SemanticEquals),
		through(samples, basetypes.Int32ValuableWithSemanticEquals.Int32SemanticEquals),
		through(samples, basetypes.Int64ValuableWithSemanticEquals.Int64SemanticEquals),
		through(samples, basetypes.ListValuableWithSemanticEquals.ListSemanticEquals),
		through(samples, basetypes.MapValuableWithSemanticEquals.MapSemanticEquals),
		through(samples, basetypes.NumberValuableWithSemanticEquals.NumberSemanticEquals),
		through(samples, basetypes.ObjectValuableWithSemanticEquals.ObjectSemanticEquals),
		through(samples, basetypes.SetValuableWithSemanticEquals.SetSemanticEquals),
		through(samples, basetypes.StringValuableWithSemanticEquals.StringSemanticEquals),
	} {
		if found != nil {
			return found
		}
	}
	return nil
}

func through[Custom, Plain any](samples []attr.Value, method func(Custom, context.Context, Plain) (bool, diag.Diagnostics)) comparison {
	implements := func(sample attr.Value) bool {
		_, ok := sample.(Custom)
		return ok
	}
	if !slices.ContainsFunc(samples, implements) {
		return nil
	}
	return func(ctx context.Context, want, got attr.Value) bool {
		custom, isCustom := got.(Custom)
		plain, isPlain := want.(Plain)
		if !isCustom || !isPlain {
			return false
		}
		// The framework asks the new value too, and reports any error when it does.
		equal, diags := method(custom, ctx, plain)
		return equal && !diags.HasError()
	}
}
