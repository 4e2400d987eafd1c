package sdkguard

import (
	"slices"
	"strings"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

func top(path string) string {
	name, _, _ := strings.Cut(path, ".")
	return name
}

// scope cuts path at the first set that it leads into. To the SDK, an edit of any
// attribute of an element removes that element and adds another.
func scope(d *schema.ResourceDiff, path string) string {
	steps := strings.Split(path, ".")
	for n := 1; n < len(steps) && steps[n] != "#"; n++ {
		holder := strings.Join(steps[:n], ".")
		if _, ok := d.Get(strings.ReplaceAll(holder, "*", "0")).(*schema.Set); ok {
			return holder
		}
	}
	return path
}

// unknownAmong returns the paths that are unknown in config, or planned as unknown.
func unknownAmong(d *schema.ResourceDiff, config hcty.Value, paths []string) (unknown []string, err error) {
	for _, path := range paths {
		if _, err := Lookup(d, path); err != nil {
			return nil, err
		}
		p, _ := lookupIn(config, d, scope(d, path))
		if p == Unknown || plannedUnknown(d, path) {
			unknown = append(unknown, path)
		}
	}
	return unknown, nil
}

// plannedUnknown reports whether an earlier function has called SetNewComputed.
func plannedUnknown(d *schema.ResourceDiff, path string) bool {
	return slices.Contains(d.UpdatedKeys(), top(path)) && !d.NewValueKnown(top(path))
}

// asStored reports whether path is configured as the state has it, even though
// an unknown beside it hides that from the diff.
func asStored(d *schema.ResourceDiff, path string) bool {
	configured, ok := sdkvalue.At(storedConfig(d), path)
	stored, alsoOK := sdkvalue.At(d.GetRawState(), path)
	return ok && alsoOK && configured.RawEquals(stored)
}

// changes differs from HasChange in that a suppressed diff is no change.
func changes(d *schema.ResourceDiff, path string) bool { return len(changedAttributes(d, path)) > 0 }

// changedAttributes lists the attributes that hold a change at or below path,
// from the top-level one to the innermost.
func changedAttributes(d *schema.ResourceDiff, path string) (changed []string) {
	path = scope(d, path)
	// A write-only value is null in the state, and so always in the diff.
	keys := slices.DeleteFunc(d.GetChangedKeysPrefix(top(path)), schemaOf(d).WriteOnly)
	if slices.Contains(d.UpdatedKeys(), top(path)) && !plannedUnknown(d, path) {
		keys = append(keys, path) // SetNew takes its key out of the diff
	}
	verdicts := map[string]bool{} // reading a set is slow
	same := func(attribute string) bool {
		if _, ok := verdicts[attribute]; !ok {
			verdicts[attribute] = !differs(d, attribute)
		}
		return verdicts[attribute]
	}
	for _, key := range keys {
		if !below(key, path) {
			continue
		}
		if chain := holders(d, key); !slices.ContainsFunc(chain, same) {
			changed = append(changed, chain...)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

func below(key, path string) bool {
	have, want := strings.Split(key, "."), strings.Split(path, ".")
	return len(have) >= len(want) && slices.EqualFunc(have[:len(want)], want, func(h, w string) bool { return h == w || w == "*" })
}

// holders turns "disk.0.tags.a" into "disk" and "disk.0.tags".
func holders(d *schema.ResourceDiff, key string) []string {
	steps := strings.Split(key, ".")
	chain := []string{steps[0]}
	for n := 2; n < len(steps); n += 2 {
		block, _ := d.Get(strings.Join(steps[:n], ".")).(map[string]any)
		if _, ok := block[steps[n]]; !ok {
			break
		}
		chain = append(chain, strings.Join(steps[:n+1], "."))
	}
	return chain
}

// differs compares as the SDK's diff does, which HasChange does not for sets and
// for empty maps.
func differs(d *schema.ResourceDiff, key string) bool {
	before, after := d.GetChange(key)
	switch before := before.(type) {
	case *schema.Set:
		return !before.HashEqual(after)
	case map[string]any:
		if after, _ := after.(map[string]any); len(before)+len(after) == 0 {
			return false
		}
	}
	return d.HasChange(key)
}
