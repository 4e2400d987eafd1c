package tags_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/internal/testing/seeded"
	"github.com/tfsteady/tfsteady/tags"
)

type (
	vals = map[string]cty.Value
	kv   = map[string]string
)

var (
	str        = cty.StringVal
	null       = cty.NullVal(cty.String)
	unknown    = cty.UnknownVal(cty.String)
	notNull    = unknown.RefineNotNull()
	stringMap  = cty.Map(cty.String)
	noTags     = cty.MapValEmpty(cty.String)
	unknownMap = cty.UnknownVal(stringMap).RefineNotNull()
)

func one(key string, v cty.Value) cty.Value { return cty.ObjectVal(vals{key: v}) }

func TestMerge(t *testing.T) {
	result := func(v cty.Value) cty.Value { return cty.MapVal(vals{"a": v}) }
	prefixed := unknown.Refine().NotNull().StringPrefixFull("ami-").NewValue()
	for name, c := range map[string][3]cty.Value{
		"nothing":                  {cty.NullVal(stringMap), cty.NullVal(cty.DynamicPseudoType), noTags},
		"zero values":              {cty.NilVal, cty.NilVal, noTags},
		"resource wins":            {result(str("1")), one("a", str("")), result(str(""))},
		"both":                     {one("a", str("1")), one("b", str("2")), cty.MapVal(vals{"a": str("1"), "b": str("2")})},
		"null is unset":            {one("a", str("1")), one("a", cty.NullVal(cty.DynamicPseudoType)), result(str("1"))},
		"null default":             {one("a", null), noTags, noTags},
		"unknown may vanish":       {noTags, one("a", unknown), unknownMap},
		"unknown over a default":   {one("a", str("1")), one("a", cty.DynamicVal), result(notNull)},
		"unknown over unknown":     {one("a", unknown), one("a", unknown), unknownMap},
		"refined":                  {noTags, one("a", prefixed), result(prefixed)},
		"unknown default":          {one("a", unknown), one("b", str("1")), unknownMap},
		"overridden default":       {one("a", unknown), one("a", str("1")), result(str("1"))},
		"unknown map":              {cty.UnknownVal(stringMap), one("a", str("1")), unknownMap},
		"unknown of no type":       {noTags, cty.DynamicVal, unknownMap},
		"unknown but empty":        {one("a", str("1")), cty.UnknownVal(stringMap).Refine().CollectionLengthUpperBound(0).NewValue(), result(str("1"))},
		"unknown object":           {cty.UnknownVal(one("a", unknown).Type()), one("a", str("1")), result(str("1"))},
		"marked value":             {one("a", str("1").Mark("s")), noTags, result(str("1").Mark("s"))},
		"marked value overridden":  {one("a", str("1").Mark("s")), one("a", str("2")), result(str("2"))},
		"marked map":               {noTags, one("a", str("1")).Mark("s"), result(str("1")).Mark("s")},
		"mark behind an unknown":   {one("a", str("1").Mark("s")), one("a", unknown), result(notNull.Mark("s"))},
		"mark in an unknown whole": {one("a", str("1").Mark("s")), one("b", unknown.Mark("t")), unknownMap.Mark("s").Mark("t")},
	} {
		if got, err := tags.Merge(c[0], c[1]); err != nil || !got.RawEquals(c[2]) {
			t.Errorf("%s: got %#v, %v; want %#v", name, got, err, c[2])
		}
	}
}

func wantError(t *testing.T, err error, fragments ...string) {
	t.Helper()
	for _, f := range fragments {
		if err == nil || !strings.Contains(err.Error(), f) {
			t.Errorf("got error %v, want one with %s", err, f)
		}
	}
}

func TestMergeRefusesOtherTypes(t *testing.T) {
	for want, v := range map[string]cty.Value{
		`key "Port": expected a string, found number`: one("Port", cty.NumberIntVal(1)),
		`key "k": expected a string, found list`:      cty.MapVal(vals{"k": cty.ListValEmpty(cty.String)}),
		"expected a map of strings, found string":     str("x").Mark("s"),
		"expected a map of strings, found map of":     cty.UnknownVal(cty.Map(cty.Bool)),
	} {
		_, err := tags.Merge(v, noTags)
		wantError(t, err, "defaults", want)
		_, err = tags.Merge(cty.DynamicVal, v)
		wantError(t, err, "resource", want)
	}
}

// resolutions lists every way in which the unknowns of v can turn out.
func resolutions(v cty.Value) []kv {
	if !v.IsKnown() {
		return []kv{{}, {"a": "late"}, {"z": "late"}}
	}
	all := []kv{{}}
	for k, e := range v.AsValueMap() {
		var next []kv
		for _, m := range all {
			if e.IsNull() || e.RawEquals(unknown) {
				next = append(next, m)
			}
			for _, s := range []string{"", "1", "late"} {
				if !e.IsKnown() || e.RawEquals(str(s)) {
					with := maps.Clone(m)
					with[k] = s
					next = append(next, with)
				}
			}
		}
		all = next
	}
	return all
}

// mergePlansAllItCanProve compares the plan with what all outcomes agree on.
func mergePlansAllItCanProve(t *rapid.T) {
	layer := rapid.Custom(func(t *rapid.T) cty.Value {
		if rapid.IntRange(0, 9).Draw(t, "whole") == 9 {
			return cty.UnknownVal(stringMap)
		}
		values := rapid.SampledFrom([]cty.Value{str("1"), str(""), null, unknown, notNull})
		return cty.ObjectVal(rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "c"}), values).Draw(t, "tags"))
	})
	defaults, resource := layer.Draw(t, "defaults"), layer.Draw(t, "resource")
	var agreed vals
	for _, d := range resolutions(defaults) {
		for _, r := range resolutions(resource) {
			outcome := vals{}
			for _, m := range []kv{d, r} {
				for k, v := range m {
					outcome[k] = str(v)
				}
			}
			if agreed == nil {
				agreed = outcome
			}
			for k, v := range outcome {
				if was, ok := agreed[k]; ok && !was.RawEquals(v) {
					agreed[k] = notNull
				}
			}
			if !slices.Equal(slices.Sorted(maps.Keys(agreed)), slices.Sorted(maps.Keys(outcome))) {
				agreed = vals{"keys differ": null}
			}
		}
	}
	want := noTags
	if _, differ := agreed["keys differ"]; differ {
		want = unknownMap
	} else if len(agreed) > 0 {
		want = cty.MapVal(agreed)
	}
	got, err := tags.Merge(defaults, resource)
	if d := cmp.Diff(want.GoString(), got.GoString()); err != nil || d != "" {
		t.Fatalf("error %v (-want +got):\n%s", err, d)
	}
}

func TestMergePlansAllItCanProve(t *testing.T) { rapid.Check(t, mergePlansAllItCanProve) }

func FuzzMerge(f *testing.F) { seeded.Fuzz(f, mergePlansAllItCanProve) }
