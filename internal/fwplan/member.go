// Package fwplan reads a framework resource's schema, and tells what its plan
// modifiers do. The framework has one Go type for each kind of attribute and
// modifier, so this package uses reflection, and the hooks need none.
package fwplan

import (
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
)

// A Member is an attribute or a block. The other field is nil.
type Member struct {
	Attribute schema.Attribute
	Block     schema.Block
}

// Root returns the members of the schema that a plan carries.
func Root(plan tfsdk.Plan) map[string]Member {
	members := map[string]Member{}
	if plan.Schema == nil {
		return members
	}
	for name, attribute := range plan.Schema.GetAttributes() {
		members[name] = Member{Attribute: attribute}
	}
	for name, block := range plan.Schema.GetBlocks() {
		members[name] = Member{Block: block}
	}
	return members
}

// Chain returns the members that a path leads through, outermost first, or nil if
// the schema lacks one.
func Chain(plan tfsdk.Plan, at path.Path) []Member {
	var chain []Member
	members := Root(plan)
	for _, step := range at.Steps() {
		name, isName := step.(path.PathStepAttributeName)
		if !isName {
			continue
		}
		member, ok := members[string(name)]
		if !ok {
			return nil
		}
		chain = append(chain, member)
		members = member.Members()
	}
	return chain
}

// Members returns those of a block or a nested attribute, and nil for any other.
func (m Member) Members() map[string]Member {
	members := map[string]Member{}
	if m.Block != nil {
		object := m.Block.GetNestedObject()
		for name, attribute := range object.GetAttributes() {
			members[name] = Member{Attribute: attribute}
		}
		for name, block := range object.GetBlocks() {
			members[name] = Member{Block: block}
		}
		return members
	}
	nested, ok := m.Attribute.(schema.NestedAttribute)
	if !ok {
		return nil
	}
	for name, attribute := range nested.GetNestedObject().GetAttributes() {
		members[name] = Member{Attribute: attribute}
	}
	return members
}

// Type returns the member's type, which may be a custom one.
func (m Member) Type() attr.Type {
	if m.Block != nil {
		return m.Block.Type()
	}
	return m.Attribute.GetType()
}

// Computed reports whether the member is a Computed attribute.
func (m Member) Computed() bool { return m.Attribute != nil && m.Attribute.IsComputed() }

// HasDefault reports whether the member has a Default.
func (m Member) HasDefault() bool {
	fallback := field(m.value(), "Default")
	return fallback.IsValid() && !fallback.IsZero()
}

// Modifiers returns the member's own plan modifiers.
func (m Member) Modifiers() []planmodifier.Describer {
	return describers(field(m.value(), "PlanModifiers"))
}

// ElementModifiers returns the plan modifiers of each object in a nested collection.
func (m Member) ElementModifiers() []planmodifier.Describer {
	return describers(field(field(m.value(), "NestedObject"), "PlanModifiers"))
}

func (m Member) value() reflect.Value {
	if m.Block != nil {
		return reflect.ValueOf(m.Block)
	}
	return reflect.ValueOf(m.Attribute)
}

// field returns the zero Value if v has no such field.
func field(v reflect.Value, name string) reflect.Value {
	v = reflect.Indirect(v)
	if v.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	return v.FieldByName(name)
}

func describers(list reflect.Value) []planmodifier.Describer {
	if list.Kind() != reflect.Slice {
		return nil
	}
	var modifiers []planmodifier.Describer
	for i := range list.Len() {
		if modifier, ok := list.Index(i).Interface().(planmodifier.Describer); ok {
			modifiers = append(modifiers, unwrapped(modifier))
		}
	}
	return modifiers
}

const (
	frameworkPackages = "github.com/hashicorp/terraform-plugin-framework/"
	ownPackages       = "github.com/tfsteady/tfsteady/"
)

func typeOf(modifier planmodifier.Describer) reflect.Type {
	ty := reflect.TypeOf(modifier)
	if ty.Kind() == reflect.Pointer {
		return ty.Elem()
	}
	return ty
}

// KeepsState reports whether a modifier is the framework's UseStateForUnknown, or
// its UseNonNullStateForUnknown. Neither forces a replacement.
func KeepsState(modifier planmodifier.Describer) bool {
	ty := typeOf(modifier)
	return strings.HasPrefix(ty.PkgPath(), frameworkPackages) && strings.Contains(ty.Name(), "StateForUnknown")
}

// Mark is embedded in fwguard's rules, which are plan modifiers only in name.
type Mark struct {
	// Pins says that the wrapper plans the attribute, as it does for DependsOn.
	Pins bool
}

func (m Mark) mark() Mark { return m }

type marked interface{ mark() Mark }

// MayReplace reports whether a modifier could force a replacement.
func MayReplace(modifier planmodifier.Describer) bool {
	_, isRule := modifier.(marked)
	return !isRule && !KeepsState(modifier)
}

// Plans reports whether a modifier has a say in its attribute's planned value.
func Plans(modifier planmodifier.Describer) bool {
	rule, isRule := modifier.(marked)
	return !isRule || rule.mark().Pins
}

// isStock reports whether a modifier is the framework's or this module's. None of
// those makes a known value unknown.
func isStock(modifier planmodifier.Describer) bool {
	pkg := typeOf(modifier).PkgPath()
	isOwn := pkg == ownPackages+"idnorm/fwid" || pkg == ownPackages+"tags/fwtags" || pkg == ownPackages+"diffcheck/fwguard"
	return isOwn || strings.HasPrefix(pkg, frameworkPackages)
}
