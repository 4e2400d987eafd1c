// Package convert moves values between the three value systems: zclconf's cty,
// which this module uses, HashiCorp's fork of it (SDKv2) and tftypes (the
// framework and the plugin protocol). It imports neither SDK.
package convert

import (
	"fmt"
	"math/big"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
)

// FromSDK converts one of SDKv2's raw values. The zero value becomes a null.
func FromSDK(v hcty.Value) cty.Value {
	ty := v.Type()
	switch {
	case v.IsNull():
		return cty.NullVal(typeFromSDK(ty))
	case !v.IsKnown():
		return cty.UnknownVal(typeFromSDK(ty))
	case ty == hcty.String:
		return cty.StringVal(v.AsString())
	case ty == hcty.Number:
		return cty.NumberVal(v.AsBigFloat())
	case ty == hcty.Bool:
		return cty.BoolVal(v.True())
	case ty.IsMapType() || ty.IsObjectType():
		members := make(map[string]cty.Value, v.LengthInt())
		for it := v.ElementIterator(); it.Next(); {
			k, e := it.Element()
			members[k.AsString()] = FromSDK(e)
		}
		return Keyed(typeFromSDK(ty), members)
	}
	members := make([]cty.Value, 0, v.LengthInt())
	for it := v.ElementIterator(); it.Next(); {
		_, e := it.Element()
		members = append(members, FromSDK(e))
	}
	return Sequence(typeFromSDK(ty), members)
}

// typeFromSDK covers the types that an SDKv2 schema can have.
func typeFromSDK(ty hcty.Type) cty.Type {
	switch {
	case ty == hcty.String:
		return cty.String
	case ty == hcty.Number:
		return cty.Number
	case ty == hcty.Bool:
		return cty.Bool
	case ty.IsListType():
		return cty.List(typeFromSDK(ty.ElementType()))
	case ty.IsSetType():
		return cty.Set(typeFromSDK(ty.ElementType()))
	case ty.IsMapType():
		return cty.Map(typeFromSDK(ty.ElementType()))
	case ty.IsObjectType():
		attrs := make(map[string]cty.Type, len(ty.AttributeTypes()))
		for name, t := range ty.AttributeTypes() {
			attrs[name] = typeFromSDK(t)
		}
		return cty.Object(attrs)
	}
	return cty.DynamicPseudoType
}

// TypeFromProto converts a type of the framework or the plugin protocol.
func TypeFromProto(ty tftypes.Type) cty.Type {
	switch t := ty.(type) {
	case nil:
		return cty.DynamicPseudoType
	case tftypes.List:
		return cty.List(TypeFromProto(t.ElementType))
	case tftypes.Set:
		return cty.Set(TypeFromProto(t.ElementType))
	case tftypes.Map:
		return cty.Map(TypeFromProto(t.ElementType))
	case tftypes.Tuple:
		elems := make([]cty.Type, len(t.ElementTypes))
		for i, e := range t.ElementTypes {
			elems[i] = TypeFromProto(e)
		}
		return cty.Tuple(elems)
	case tftypes.Object:
		attrs := make(map[string]cty.Type, len(t.AttributeTypes))
		for name, e := range t.AttributeTypes {
			attrs[name] = TypeFromProto(e)
		}
		return cty.Object(attrs)
	}
	switch {
	case ty.Is(tftypes.String):
		return cty.String
	case ty.Is(tftypes.Number):
		return cty.Number
	case ty.Is(tftypes.Bool):
		return cty.Bool
	}
	return cty.DynamicPseudoType
}

// FromFramework converts a value of the framework or the plugin protocol.
func FromFramework(v tftypes.Value) (cty.Value, error) {
	return fromFramework(v, TypeFromProto(v.Type()))
}

func fromFramework(v tftypes.Value, ty cty.Type) (cty.Value, error) {
	switch {
	case !v.IsKnown():
		return cty.UnknownVal(ty), nil
	case v.IsNull():
		return cty.NullVal(ty), nil
	case ty == cty.String:
		var s string
		err := v.As(&s)
		return cty.StringVal(s), err
	case ty == cty.Bool:
		var b bool
		err := v.As(&b)
		return cty.BoolVal(b), err
	case ty == cty.Number:
		n := new(big.Float)
		err := v.As(n)
		return cty.NumberVal(n), err
	case ty.IsMapType() || ty.IsObjectType():
		var in map[string]tftypes.Value
		err := v.As(&in)
		out := make(map[string]cty.Value, len(in))
		for k, e := range in {
			out[k], err = FromFramework(e)
			if err != nil {
				return cty.NilVal, err
			}
		}
		return Keyed(ty, out), err
	case ty.IsListType() || ty.IsSetType() || ty.IsTupleType():
		var in []tftypes.Value
		err := v.As(&in)
		out := make([]cty.Value, len(in))
		for i, e := range in {
			out[i], err = FromFramework(e)
			if err != nil {
				return cty.NilVal, err
			}
		}
		return Sequence(ty, out), err
	}
	return cty.NilVal, fmt.Errorf("cannot convert a value of type %s", ty.FriendlyName())
}
