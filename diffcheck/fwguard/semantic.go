package fwguard

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// comparison reports whether got may stand for want.
type comparison func(ctx context.Context, want, got attr.Value) bool

// semanticEquality returns the comparison of a custom type, given one of its values.
// It is nil if the type has none.
func semanticEquality(sample attr.Value) comparison {
	for _, found := range []comparison{
		through(sample, basetypes.BoolValuableWithSemanticEquals.BoolSemanticEquals),
		through(sample, basetypes.DynamicValuableWithSemanticEquals.DynamicSemanticEquals),
		through(sample, basetypes.Float32ValuableWithSemanticEquals.Float32SemanticEquals),
		through(sample, basetypes.Float64ValuableWithSemanticEquals.Float64SemanticEquals),
		through(sample, basetypes.Int32ValuableWithSemanticEquals.Int32SemanticEquals),
		through(sample, basetypes.Int64ValuableWithSemanticEquals.Int64SemanticEquals),
		through(sample, basetypes.ListValuableWithSemanticEquals.ListSemanticEquals),
		through(sample, basetypes.MapValuableWithSemanticEquals.MapSemanticEquals),
		through(sample, basetypes.NumberValuableWithSemanticEquals.NumberSemanticEquals),
		through(sample, basetypes.ObjectValuableWithSemanticEquals.ObjectSemanticEquals),
		through(sample, basetypes.SetValuableWithSemanticEquals.SetSemanticEquals),
		through(sample, basetypes.StringValuableWithSemanticEquals.StringSemanticEquals),
	} {
		if found != nil {
			return found
		}
	}
	return nil
}

func through[Custom, Plain any](sample attr.Value, method func(Custom, context.Context, Plain) (bool, diag.Diagnostics)) comparison {
	if _, implements := sample.(Custom); !implements {
		return nil
	}
	return func(ctx context.Context, want, got attr.Value) bool {
		// The framework asks the new value too, and reports any error when it does.
		equal, diags := method(got.(Custom), ctx, want.(Plain))
		return equal && !diags.HasError()
	}
}
