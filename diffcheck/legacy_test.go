package diffcheck_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsteady/tfsteady/diffcheck"
)

func TestLegacy(t *testing.T) {
	type attrs = map[string]diffcheck.AttrDiff
	type summary struct {
		Message, Key string
		Cause        diffcheck.Cause
		Fault        diffcheck.Fault
	}
	diff := func(a attrs) *diffcheck.Diff { return &diffcheck.Diff{Attributes: a} }
	const hash, provider = diffcheck.CauseUnstableSetHash, diffcheck.FaultProvider
	for name, c := range map[string]struct {
		plan, apply *diffcheck.Diff
		want        []summary
	}{
		"nil":           {nil, diff(nil), nil},
		"id is skipped": {diff(attrs{"id": {RequiresNew: true}}), nil, nil},
		"values":        {diff(attrs{"a": {New: "1"}}), diff(attrs{"a": {New: "2"}}), nil},
		"everything": {&diffcheck.Diff{Destroy: true, Attributes: attrs{"b": {}, "a": {}}}, diff(attrs{"d": {}, "c": {}}), []summary{
			{Message: "diff: Destroy; old: true, new: false"}, {Message: "attribute mismatch: a", Key: "a"},
			{Message: "attribute mismatch: b", Key: "b"}, {Message: "extra attributes: c, d", Key: "c"},
		}},
		"one element, two hashes": {diff(attrs{"r.111111.n": {New: "x"}}), diff(attrs{"r.222222.n": {New: "x"}}), []summary{
			{"attribute mismatch: r.111111.n", "r.111111.n", hash, provider}, {"extra attributes: r.222222.n", "r.222222.n", hash, provider},
		}},
		"two elements": {diff(attrs{"r.111111.n": {New: "x"}, "r.222222.n": {New: "y"}}), diff(attrs{"r.222222.n": {New: "y"}}), []summary{
			{Message: "attribute mismatch: r.111111.n", Key: "r.111111.n"},
		}},
		"a list that repeats": {diff(attrs{"l.0": {New: "x"}, "l.1": {New: "x"}}), diff(attrs{"l.0": {New: "x"}}), []summary{
			{Message: "attribute mismatch: l.1", Key: "l.1"},
		}},
		"replacement": {diff(attrs{"a": {Old: "1"}}), diff(attrs{"a": {Old: "1", RequiresNew: true}}), []summary{
			{"diff RequiresNew; old: false, new: true", "a", diffcheck.CauseReplacementChanged, provider},
		}},
		"state lost": {diff(attrs{"a": {Old: "1"}}), diff(attrs{"a": {RequiresNew: true}}), []summary{
			{"diff RequiresNew; old: false, new: true", "a", diffcheck.CauseReplacementChanged, diffcheck.FaultTerraform},
		}},
	} {
		var got []summary
		for _, f := range diffcheck.Legacy(c.plan, c.apply) {
			if got = append(got, summary{f.Message, f.Key, f.Cause, f.Fault}); f.Path != "" || f.Check != diffcheck.CheckLegacyDiff {
				t.Errorf("%s: %#v", name, f)
			}
		}
		if d := cmp.Diff(c.want, got); d != "" {
			t.Errorf("%s (-want +got):\n%s", name, d)
		}
	}
}
