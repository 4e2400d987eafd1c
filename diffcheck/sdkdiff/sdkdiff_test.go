package sdkdiff_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/sdkdiff"
	"github.com/tfsteady/tfsteady/internal/testing/seeded"
)

func TestFrom(t *testing.T) {
	got := sdkdiff.From(&terraform.InstanceDiff{Destroy: true, DestroyTainted: true, Attributes: map[string]*terraform.ResourceAttrDiff{
		"a": {Old: "1", New: "2", NewComputed: true, RequiresNew: true}, "b": {NewRemoved: true, Sensitive: true}, "c": nil,
	}})
	want := &diffcheck.Diff{Destroy: true, DestroyTainted: true, Attributes: map[string]diffcheck.AttrDiff{
		"a": {Old: "1", New: "2", NewComputed: true, RequiresNew: true}, "b": {NewRemoved: true, Sensitive: true},
	}}
	if d := cmp.Diff(want, got); d != "" || sdkdiff.From(nil) != nil {
		t.Error(d)
	}
}

var (
	segment = rapid.SampledFrom([]string{"a", "ab", "#", "%", "1", "9x", "~1", "~23", "~", "~x", "~#", "(~", "a|b", "a*", "", "!"})
	key     = rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"a", "a", "ab", "~1"}).Draw(t, "root") + strings.Join(append([]string{""}, rapid.SliceOfN(segment, 0, 3).Draw(t, "path")...), ".")
	})
	seldom = rapid.SampledFrom([]bool{false, false, false, true})
	attr   = rapid.Custom(func(t *rapid.T) *terraform.ResourceAttrDiff {
		return &terraform.ResourceAttrDiff{
			New:         rapid.SampledFrom([]string{"0", "1", ""}).Draw(t, "new"),
			NewComputed: seldom.Draw(t, "computed"), NewRemoved: seldom.Draw(t, "removed"), RequiresNew: seldom.Draw(t, "replace"),
		}
	})
)

func agreesWithTheSDK(t *rapid.T) {
	diff := func() *terraform.InstanceDiff {
		return &terraform.InstanceDiff{
			Attributes: rapid.MapOfN(key, attr, 0, 5).Draw(t, "attributes"),
			Destroy:    seldom.Draw(t, "destroy"), DestroyTainted: seldom.Draw(t, "tainted"),
		}
	}
	plan, apply := diff(), diff()
	if !seldom.Draw(t, "unrelated") {
		apply.Destroy, apply.DestroyTainted = plan.Destroy, plan.DestroyTainted
		for _, k := range slices.Sorted(maps.Keys(plan.Attributes)) {
			if !seldom.Draw(t, "drop") {
				apply.Attributes[k] = plan.Attributes[k]
			}
		}
	}
	_, want := plan.Same(apply)
	if list, ok := strings.CutPrefix(want, "extra attributes: "); ok {
		want = "extra attributes: " + strings.Join(slices.Sorted(strings.SplitSeq(list, ", ")), ", ")
	}
	got := ""
	if found := diffcheck.Legacy(sdkdiff.From(plan), sdkdiff.From(apply)); len(found) > 0 {
		got = found[0].Message
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Fatalf("(-SDK +Legacy):\n%s\nplan  %v\napply %v", d, sdkdiff.From(plan), sdkdiff.From(apply))
	}
}

func TestLegacyAgreesWithTheSDK(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			agreesWithTheSDK(t)
		}
	})
}

func FuzzLegacy(f *testing.F) { seeded.Fuzz(f, agreesWithTheSDK) }
