package sdkguard

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// replace plans a replacement because of key. ForceNew(key) is not enough: on
// blocks it covers only their number, on a member of a map or list it does
// nothing, and it sees no change from zero to unknown.
func replace(d *schema.ResourceDiff, key string) error {
	for _, path := range []string{key, top(key)} {
		var errs []error
		for _, attribute := range changedAttributes(d, path) {
			errs = append(errs, d.ForceNew(attribute))
		}
		if len(errs) > 0 {
			return errors.Join(errs...)
		}
	}
	// A replacement makes computed attributes unknown in any case, so one can carry it.
	carriers := []string{top(key)}
	if config := d.GetRawConfig(); !config.IsNull() {
		for _, name := range slices.Sorted(maps.Keys(config.Type().AttributeTypes())) {
			if config.GetAttr(name).IsNull() {
				carriers = append(carriers, name)
			}
		}
	}
	if slices.ContainsFunc(carriers, func(name string) bool { return forceComputed(d, name) }) {
		return nil
	}
	return fmt.Errorf("%s: its new value is not known yet and may require replacement, which the plugin SDK cannot plan for a value that is unset or zero now: "+
		"apply the source of the value first, with -target", key)
}

// forceComputed makes name unknown and the reason for a replacement, if it is Computed.
func forceComputed(d *schema.ResourceDiff, name string) bool {
	var other any // ForceNew needs to see a change
	switch old, _ := d.GetChange(name); old := old.(type) {
	case string:
		other = old + "?"
	case int:
		other = ^old
	case bool:
		other = !old
	default:
		return d.SetNewComputed(name) == nil && differs(d, name) && d.ForceNew(name) == nil
	}
	return d.SetNew(name, other) == nil && d.ForceNew(name) == nil && d.SetNewComputed(name) == nil
}
