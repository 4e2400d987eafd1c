package sdkguard

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

// ForceNewIf replaces the resource when key changes and condition holds. Name in
// inputs whatever else condition reads.
//
// While key or an input is unknown it plans the replacement without asking, since
// Terraform lets no update become one during apply. A replacement that proves
// unnecessary still takes place, as with ForceNew.
func ForceNewIf(key string, condition func(ctx context.Context, d *schema.ResourceDiff, meta any) bool, inputs ...string) schema.CustomizeDiffFunc {
	inputs = append([]string{key}, inputs...)
	return func(ctx context.Context, d *schema.ResourceDiff, meta any) (err error) {
		defer safe.Recover(&err, fmt.Sprintf("sdkguard.ForceNewIf(%q)", key))
		unknown, err := anyUnknown(d, inputs)
		if err != nil || d.Id() == "" {
			return err
		}
		if ownUnknown, _ := anyUnknown(d, inputs[:1]); ownUnknown {
			return forceUnknown(d, key)
		}
		if changes(d, key) && (unknown || condition(ctx, d, meta)) {
			return d.ForceNew(key)
		}
		return nil
	}
}

// forceUnknown works around ForceNew, which refuses a key that goes from zero to
// unknown because it sees no change. A computed attribute then carries the
// replacement, which makes it unknown in any case.
func forceUnknown(d *schema.ResourceDiff, key string) error {
	if d.ForceNew(key) == nil && len(d.GetChangedKeysPrefix(key)) > 0 {
		return nil
	}
	if config := d.GetRawConfig(); !config.IsNull() {
		for _, name := range slices.Sorted(maps.Keys(config.Type().AttributeTypes())) {
			old, _ := d.GetChange(name)
			if s, _ := old.(string); s != "" && config.GetAttr(name).IsNull() && d.SetNewComputed(name) == nil {
				return d.ForceNew(name)
			}
		}
	}
	return fmt.Errorf("%s: its new value is not known yet and may require replacement, which the plugin SDK cannot plan for a value that is unset or zero now: "+
		"apply the source of the value first, with -target", key)
}

// DependsOn plans key, a top-level Computed attribute, as unknown whenever its
// inputs leave it open:
//
//   - if key is not configured, when an input changes or is unknown;
//   - if the configuration changes key, while an input is unknown. That suits a
//     DiffSuppressFunc on key that reads the inputs;
//   - if key itself is unknown, which the SDK overlooks in an Optional+Computed set.
func DependsOn(key string, inputs ...string) schema.CustomizeDiffFunc {
	inputs = slices.Clone(inputs)
	return func(_ context.Context, d *schema.ResourceDiff, _ any) (err error) {
		defer safe.Recover(&err, fmt.Sprintf("sdkguard.DependsOn(%q)", key))
		own, err := Lookup(d, key)
		if err != nil {
			return err
		}
		unknown, err := anyUnknown(d, inputs)
		if err != nil {
			return err
		}
		open := own == Unknown || unknown && (own == Unset || d.HasChange(key))
		if own == Unset && !open {
			open = slices.ContainsFunc(inputs, func(input string) bool { return changes(d, input) })
		}
		if !open {
			return nil
		}
		return d.SetNewComputed(key)
	}
}

// Suppress returns f, except that it never suppresses the diff of a value that is
// unknown. The SDK hands such a value to f as "" or as a placeholder; suppressing
// it plans the old value, which apply then contradicts.
//
// If f reads other attributes, make this one Optional+Computed and name them in
// [DependsOn]. While they are unknown, no answer of f fits both plans. If f
// panics, the diff stays.
func Suppress(f schema.SchemaDiffSuppressFunc) schema.SchemaDiffSuppressFunc {
	return func(k, old, new string, d *schema.ResourceData) (suppressed bool) {
		if p, _ := Lookup(d, k); p == Unknown || new == sdkvalue.Unknown {
			return false
		}
		_ = safe.Do("Suppress", func() { suppressed = f(k, old, new, d) })
		return suppressed
	}
}

func anyUnknown(d *schema.ResourceDiff, paths []string) (bool, error) {
	unknown := false
	for _, path := range paths {
		p, err := Lookup(d, path)
		if err != nil {
			return false, err
		}
		unknown = unknown || p == Unknown
	}
	return unknown, nil
}

// changes differs from HasChange in that a suppressed diff is no change.
func changes(d *schema.ResourceDiff, path string) bool {
	path, _, _ = strings.Cut(path, ".*")
	return len(d.GetChangedKeysPrefix(path)) > 0 && d.HasChange(path)
}
