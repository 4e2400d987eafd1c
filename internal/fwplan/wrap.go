package fwplan

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
)

// A Wrapper stands in for a plan modifier. This package judges the one inside.
type Wrapper interface {
	planmodifier.Describer
	Unwrap() planmodifier.Describer
}

func unwrapped(modifier planmodifier.Describer) planmodifier.Describer {
	if wrapper, ok := modifier.(Wrapper); ok {
		return wrapper.Unwrap()
	}
	return modifier
}

// WrapReplacing returns a copy of the schema in which each modifier that [MayReplace] is
// wrapped. A wrapper must be a plan modifier of every type. The original stays as it is,
// since a provider may share its attributes among resources.
func WrapReplacing(s schema.Schema, wrap func(planmodifier.Describer) Wrapper) schema.Schema {
	return copyWrapping(reflect.ValueOf(s), wrap).Interface().(schema.Schema)
}

// copyWrapping copies a schema, an attribute, a block or a nested object.
func copyWrapping(v reflect.Value, wrap func(planmodifier.Describer) Wrapper) reflect.Value {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		return copyWrapping(v.Elem(), wrap)
	}
	if v.Kind() == reflect.Pointer && !v.IsNil() {
		pointer := reflect.New(v.Type().Elem())
		pointer.Elem().Set(copyWrapping(v.Elem(), wrap))
		return pointer
	}
	if v.Kind() != reflect.Struct {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	for i := range copied.NumField() {
		part, declared := copied.Field(i), v.Type().Field(i)
		if !part.CanSet() {
			continue
		}
		switch {
		case declared.Name == "PlanModifiers" && part.Kind() == reflect.Slice:
			part.Set(wrapModifiers(part, wrap))
		case (declared.Name == "Attributes" || declared.Name == "Blocks") && part.Kind() == reflect.Map:
			part.Set(copyMembers(part, wrap))
		case declared.Name == "NestedObject" || declared.Anonymous:
			part.Set(copyWrapping(part, wrap))
		}
	}
	return copied
}

func copyMembers(members reflect.Value, wrap func(planmodifier.Describer) Wrapper) reflect.Value {
	if members.IsNil() {
		return members
	}
	copied := reflect.MakeMapWithSize(members.Type(), members.Len())
	for name, member := range members.Seq2() {
		copied.SetMapIndex(name, copyWrapping(member, wrap))
	}
	return copied
}

func wrapModifiers(modifiers reflect.Value, wrap func(planmodifier.Describer) Wrapper) reflect.Value {
	copied := reflect.AppendSlice(reflect.Zero(modifiers.Type()), modifiers)
	for i := range copied.Len() {
		modifier, ok := copied.Index(i).Interface().(planmodifier.Describer)
		if ok && MayReplace(modifier) {
			copied.Index(i).Set(reflect.ValueOf(wrap(unwrapped(modifier))))
		}
	}
	return copied
}
