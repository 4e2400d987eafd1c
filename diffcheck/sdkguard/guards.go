package sdkguard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

// ForceNewIf replaces the resource when key changes and condition holds. Name in
// inputs whatever else condition reads. All are paths as for [Lookup], but one
// that leads into a set stands for the whole set.
//
// While key is unknown it plans the replacement without asking, since Terraform
// lets no update become one during apply. A replacement that proves unnecessary
// still takes place, as with ForceNew. A write-only attribute never changes, since
// the state has nothing to compare it with.
//
// While key changes and an input is unknown, a yes replaces. A no may rest on the
// unknown, which reads as zero, so the plan is refused with the advice to use -target.
// If the known values often decide alone, leave the input out, and call [Lookup]
// in condition only where they do not.
//
// The SDK lets no attribute that goes from unset or zero to unknown force a
// replacement. The plan then names a Computed attribute as the reason, and fails
// if the resource has none that is left unconfigured.
func ForceNewIf(key string, condition func(ctx context.Context, d *schema.ResourceDiff, meta any) bool, inputs ...string) schema.CustomizeDiffFunc {
	inputs = slices.Clone(inputs)
	return func(ctx context.Context, d *schema.ResourceDiff, meta any) (err error) {
		defer safe.Recover(&err, fmt.Sprintf("sdkguard.ForceNewIf(%q)", key))
		if condition == nil {
			return fmt.Errorf("sdkguard.ForceNewIf(%q): the condition is nil", key)
		}
		if _, err := Lookup(d, key); err != nil {
			return err
		}
		unknown, err := unknownAmong(d, d.GetRawConfig(), inputs)
		if err != nil || d.Id() == "" {
			return err
		}
		if newValueUnknown(d, key) {
			if asStored(d, key) {
				return nil
			}
			return replace(d, key)
		}
		if !changes(d, key) {
			return nil
		}
		if condition(ctx, d, meta) {
			return replace(d, key)
		}
		if len(unknown) == 0 || isFinalPlan(d) {
			return nil
		}
		return fmt.Errorf("%s: whether this change replaces the resource depends on %s, which is not known until apply: "+
			"apply the source of that value first, with -target", key, strings.Join(unknown, " and "))
	}
}

// newValueUnknown reports a key that is configured, and whose planned value is not known.
func newValueUnknown(d *schema.ResourceDiff, key string) bool {
	own, _ := lookupIn(storedConfig(d), d, scope(d, key))
	return own == Unknown || (own == Known && plannedUnknown(d, key))
}

// isFinalPlan reports that the plan during apply gets this same configuration. An input
// that only the provider has planned as unknown is so in both, and -target would not help.
func isFinalPlan(d *schema.ResourceDiff) bool {
	config := d.GetRawConfig()
	return !config.IsNull() && config.IsWhollyKnown()
}

// DependsOn plans key, a top-level Computed attribute, as unknown whenever its
// inputs leave it open:
//
//   - if key is not configured, when an input changes or is unknown;
//   - if the configuration changes key, while an input is unknown. That suits a
//     DiffSuppressFunc on key that reads the inputs;
//   - if key itself is unknown, which the SDK overlooks in an Optional+Computed set.
//
// Inputs are paths as for [ForceNewIf]. What an earlier CustomizeDiff function
// has planned for them counts, so calls can form a chain. In place of a write-only
// attribute, which never changes, name the version attribute that goes with it.
func DependsOn(key string, inputs ...string) schema.CustomizeDiffFunc {
	inputs = slices.Clone(inputs)
	return func(_ context.Context, d *schema.ResourceDiff, _ any) (err error) {
		defer safe.Recover(&err, fmt.Sprintf("sdkguard.DependsOn(%q)", key))
		if strings.Contains(key, ".") {
			return fmt.Errorf("sdkguard.DependsOn(%q): the SDK can plan only a top-level attribute as unknown", key)
		}
		own, err := Lookup(d, key)
		if err != nil {
			return err
		}
		config := d.GetRawConfig()
		if own == Unset {
			config = storedConfig(d)
		}
		unknown, err := unknownAmong(d, config, inputs)
		if err != nil {
			return err
		}
		var open bool
		switch own {
		case Unknown:
			open = true
		case Known:
			open = len(unknown) > 0 && d.HasChange(key)
		case Unset:
			open = len(unknown) > 0 || slices.ContainsFunc(inputs, func(input string) bool { return changes(d, input) })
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
		_ = safe.Do("Suppress", func() { suppressed = new != sdkvalue.Unknown && f(k, old, new, d) })
		if !suppressed {
			return false // and spare the lookup, which reads the whole of a set
		}
		p, _ := Lookup(d, k)
		return p != Unknown
	}
}
