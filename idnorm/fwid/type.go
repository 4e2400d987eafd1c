// Package fwid keeps the spelling of IDs in terraform-plugin-framework providers.
//
// Give the attribute the custom type [Type], so that the API's spelling stays
// out of the state, and the plan modifier [KeepSpelling], so that a case-only
// edit replaces nothing. [ModifyPlan] then makes such an edit plan nothing at all.
// The hooks never change the case of an ID.
package fwid

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/idnorm"
)

var (
	_ basetypes.StringTypable                    = Type{}
	_ basetypes.StringValuableWithSemanticEquals = Value{}
)

// Type is a string type whose values are semantically equal if they name the
// same object. Use it as a CustomType or an ElementType, and [Value] in models.
type Type struct {
	basetypes.StringType
	// Template decides which IDs are equal. If it is nil, [idnorm.Equal] does.
	Template *idnorm.Template
}

func (t Type) same(a, b string) bool {
	if t.Template == nil {
		return idnorm.Equal(a, b)
	}
	return t.Template.Equal(a, b)
}

// Equal reports whether o is a Type too. The template does not count, so that a
// value from [NewValue] fits any attribute.
func (Type) Equal(o attr.Type) bool {
	_, ok := o.(Type)
	return ok
}

// String returns the name of the type.
func (Type) String() string { return "fwid.Type" }

// ValueType returns a null [Value].
func (t Type) ValueType(context.Context) attr.Value { return Value{template: t.Template} }

// ValueFromString wraps in as a [Value].
func (t Type) ValueFromString(_ context.Context, in basetypes.StringValue) (basetypes.StringValuable, diag.Diagnostics) {
	return Value{in, t.Template}, nil
}

// ValueFromTerraform converts in to a [Value].
func (t Type) ValueFromTerraform(ctx context.Context, in tftypes.Value) (attr.Value, error) {
	v, err := t.StringType.ValueFromTerraform(ctx, in)
	if s, ok := v.(basetypes.StringValue); ok {
		return Value{s, t.Template}, nil
	}
	return nil, fmt.Errorf("fwid: expected a string: %w", err)
}

// Value is a value of [Type]. The zero value is null.
type Value struct {
	basetypes.StringValue
	template *idnorm.Template
}

// NewValue returns a known value.
func NewValue(id string) Value { return Value{StringValue: basetypes.NewStringValue(id)} }

// Type returns the value's [Type].
func (v Value) Type(context.Context) attr.Type { return Type{Template: v.template} }

// Equal reports whether o is a Value with exactly the same spelling.
func (v Value) Equal(o attr.Value) bool {
	other, ok := o.(Value)
	return ok && v.StringValue.Equal(other.StringValue)
}

// StringSemanticEquals reports whether both values are known and name the same object.
func (v Value) StringSemanticEquals(ctx context.Context, o basetypes.StringValuable) (bool, diag.Diagnostics) {
	if o == nil {
		return false, nil
	}
	other, diags := o.ToStringValue(ctx)
	return known(v) && known(other) && Type{Template: v.template}.same(v.ValueString(), other.ValueString()), diags
}

func known(v attr.Value) bool { return !v.IsNull() && !v.IsUnknown() }
