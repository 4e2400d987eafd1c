package sdkvalue

import (
	"errors"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// SDKv2 has no method for the schema of the resource that a hook was called for, and its
// raw values do not say which attributes are write-only, sensitive or ForceNew. So this
// file reads an unexported field. CI tests it on the oldest and the newest SDK.

// Attributes is the schema of a resource or a block.
type Attributes map[string]*schema.Schema

// Data is what a hook receives.
type Data interface {
	*schema.ResourceDiff | *schema.ResourceData
}

// SchemaOf returns the schema behind d. That of a ResourceDiff is a copy made for one
// plan, and may be edited. That of a ResourceData is shared, and must not be.
func SchemaOf[D Data](d D) (Attributes, error) {
	field := reflect.ValueOf(d).Elem().FieldByName("schema")
	if !field.IsValid() || field.Type() != reflect.TypeFor[map[string]*schema.Schema]() {
		return nil, errors.New("this release of terraform-plugin-sdk keeps a resource's schema where tfsteady cannot find it: upgrade tfsteady")
	}
	return *(*map[string]*schema.Schema)(field.Addr().UnsafePointer()), nil
}

// WriteOnly reports whether a key such as "auth.0.password" names a write-only attribute.
func (attributes Attributes) WriteOnly(key string) bool {
	name, rest, _ := strings.Cut(key, ".")
	attribute := attributes[name]
	if attribute == nil {
		return false
	}
	if attribute.WriteOnly {
		return true
	}
	block, isBlock := attribute.Elem.(*schema.Resource)
	if !isBlock {
		return false
	}
	_, rest, _ = strings.Cut(rest, ".") // past the index
	return Attributes(block.SchemaMap()).WriteOnly(rest)
}

// Clear drops the planned change of a top-level attribute. ResourceDiff.Clear does
// that only for one that is Computed.
func Clear(d *schema.ResourceDiff, name string) error {
	attributes, err := SchemaOf(d)
	if err != nil {
		return err
	}
	if attribute := attributes[name]; attribute != nil && !attribute.Computed {
		attribute.Computed = true
		defer func() { attribute.Computed = false }()
	}
	return d.Clear(name)
}

// SetInPlace plans a new value for a top-level attribute, as an update even if it is ForceNew.
func SetInPlace(d *schema.ResourceDiff, name string, value any) error {
	attributes, err := SchemaOf(d)
	if err != nil {
		return err
	}
	if attribute := attributes[name]; attribute != nil {
		wasComputed := attribute.Computed
		attribute.Computed, attribute.ForceNew = true, false
		defer func() { attribute.Computed = wasComputed }()
	}
	return d.SetNew(name, value)
}

// Updatable reports whether the resource has an Update function. The SDK demands one
// if users can change some attribute without replacing the resource.
func (attributes Attributes) Updatable() bool {
	for _, attribute := range attributes {
		if !attribute.ForceNew && !attribute.Computed && !attribute.WriteOnly {
			return true
		}
	}
	return false
}
