package fwguard_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	_ "github.com/tfsteady/tfsteady/internal/testing/seeded"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// entry is an element of a collection. In a plan, a nil Port is unknown.
type entry struct {
	Name   string   `json:"name"`   // under Equivalent: case does not count
	Note   *string  `json:"note"`   // no rule
	Secret *string  `json:"secret"` // under NotReturned
	Port   *int     `json:"port"`   // Optional and Computed
	Zones  []string `json:"zones"`  // under Unordered
}

func entryAttributes(withRules bool) attributes {
	members := attributes{"name": text(), "note": text(), "secret": text(), "zones": list(), "port": schema.Int64Attribute{Optional: true, Computed: true}}
	if withRules {
		members["name"] = text(fwguard.Equivalent(strings.EqualFold))
		members["secret"] = text(fwguard.NotReturned())
		members["zones"] = list(fwguard.Unordered())
	}
	return members
}

func maybe[T any](t *rapid.T, values ...T) *T {
	if i := rapid.IntRange(0, len(values)).Draw(t, "choice"); i < len(values) {
		return &values[i]
	}
	return nil
}

func drawEntry(t *rapid.T) entry {
	return entry{
		Name:   rapid.SampledFrom([]string{"a", "A", "b"}).Draw(t, "name"),
		Note:   maybe(t, "", "n"),
		Secret: maybe(t, "s"),
		Port:   maybe(t, 1, 2),
		Zones:  rapid.SampledFrom([][]string{nil, {}, {"x", "y"}, {"y", "x"}, {"x", "x"}}).Draw(t, "zones"),
	}
}

// answerFor respells an entry, and now and then changes it.
func answerFor(t *rapid.T, e entry) entry {
	other := drawEntry(t)
	if rapid.IntRange(0, 7).Draw(t, "lost") == 0 {
		return other
	}
	e.Name, e.Secret = strings.ToUpper(e.Name), nil
	e.Zones = slices.Sorted(slices.Values(e.Zones))
	if e.Note == nil {
		e.Note = maybe(t, "")
	}
	if e.Port == nil {
		e.Port = other.Port
	}
	return e
}

// equivalent is the rules of docs/results.md, written out for an entry.
func equivalent(want, got entry) bool {
	sameText := func(want, got *string) bool {
		return want == nil && (got == nil || *got == "") || want != nil && got != nil && *want == *got
	}
	sameZones := slices.Equal(slices.Sorted(slices.Values(want.Zones)), slices.Sorted(slices.Values(got.Zones))) && (want.Zones == nil || got.Zones != nil)
	return strings.EqualFold(want.Name, got.Name) && sameText(want.Note, got.Note) && sameZones &&
		(got.Secret == nil || sameText(want.Secret, got.Secret)) &&
		(want.Port == nil || got.Port != nil && *got.Port == *want.Port)
}

// pairs tries every way to give each wanted entry a returned one of its own.
func pairs(want, got []entry) bool {
	if len(want) == 0 || len(got) == 0 {
		return len(want) == len(got)
	}
	for j := range got {
		if equivalent(want[0], got[j]) && pairs(want[1:], slices.Delete(slices.Clone(got), j, j+1)) {
			return true
		}
	}
	return false
}

func asJSON(v any) string {
	data, _ := json.Marshal(v) // entries always encode
	return string(data)
}

func distinct(entries []entry) []entry {
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(asJSON(a), asJSON(b)) })
	return slices.CompactFunc(entries, func(a, b entry) bool { return asJSON(a) == asJSON(b) })
}

func TestAgainstBruteForce(t *testing.T) {
	passed, failed := 0, 0
	rapid.Check(t, func(r *rapid.T) {
		isSet := rapid.Bool().Draw(r, "set")
		want := rapid.SliceOfN(rapid.Custom(drawEntry), 1, 4).Draw(r, "want")
		if isSet {
			want = distinct(want)
		}
		var got []entry
		for _, e := range rapid.Permutation(want).Draw(r, "order") {
			got = append(got, answerFor(r, e))
		}
		naive, guarded := listOf(entryAttributes(false)), listOf(entryAttributes(true), fwguard.Unordered())
		if isSet {
			got = distinct(got)
			naive, guarded = setOf(entryAttributes(false)), setOf(entryAttributes(true))
		}
		applies := func(server story.Server) bool {
			step := story.Step{Body: fmt.Sprintf("v = jsondecode(%q)", asJSON(want)), Fails: inconsistent}
			return story.Story{Server: server, Steps: []story.Step{step}}.InProcess(t.Context()) != nil
		}
		remote := &api{answer: asJSON(got)}
		accepted, right := applies(wrapped(remote.thing(guarded))), pairs(want, got)
		switch {
		case accepted && !right && !applies(story.Framework(remote.thing(naive))):
			r.Fatalf("reconciling got %s past Terraform, for %s", asJSON(got), asJSON(want))
		case !accepted && right && !isSet: // mending may make two elements of a set equal
			r.Fatalf("%s is not taken for %s", asJSON(got), asJSON(want))
		case accepted:
			passed++
		default:
			failed++
		}
	})
	if passed == 0 || failed == 0 {
		t.Errorf("%d cases passed and %d failed: the property needs both", passed, failed)
	}
}
