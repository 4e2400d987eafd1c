package sdkvalue

import (
	"errors"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
)

// SDKv2 keeps its timeouts in an object's private state, and has no method for that either.

var errNoPrivate = errors.New("this release of terraform-plugin-sdk keeps the private state where tfsteady cannot find it: upgrade tfsteady")

// SetPrivate stores a map in the private state that this Create or Update leaves, whether or
// not it fails, and under d.Partial(true) too. An empty map removes the key. The next write drops it.
func SetPrivate(d *schema.ResourceData, key string, value map[string]string) error {
	field := reflect.ValueOf(d).Elem().FieldByName("meta")
	if !field.IsValid() || field.Type() != reflect.TypeFor[map[string]any]() {
		return errNoPrivate
	}
	stored := (*map[string]any)(field.Addr().UnsafePointer())
	if len(value) == 0 {
		delete(*stored, key)
		return nil
	}
	private := map[string]any{}
	maps.Copy(private, *stored)
	private[key] = value
	*stored = private
	return nil
}

// Private returns, in Read, what [SetPrivate] has stored.
func Private(d *schema.ResourceData, key string) (map[string]string, error) {
	field := reflect.ValueOf(d).Elem().FieldByName("state")
	if !field.IsValid() || field.Type() != reflect.TypeFor[*terraform.InstanceState]() {
		return nil, errNoPrivate
	}
	if field.IsNil() {
		return nil, nil
	}
	decoded, _ := (*terraform.InstanceState)(field.UnsafePointer()).Meta[key].(map[string]any)
	value := make(map[string]string, len(decoded))
	for name, member := range decoded {
		if text, isText := member.(string); isText {
			value[name] = text
		}
	}
	return value, nil
}
