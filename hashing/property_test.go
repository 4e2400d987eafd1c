package hashing_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/internal/testing/seeded"
)

// model is an element of rule(), in a form that go-cmp can judge.
type model struct {
	A, B   string
	N      int
	Tags   map[string]string
	Names  []string
	Groups []string
	Set    []string // the x of each nested block
}

// So few words that equal and nearly equal elements are common.
var word = rapid.SampledFrom([]string{"", "a", "b", "ab", "a;b", "1"})

var models = rapid.Custom(func(t *rapid.T) model {
	distinct := rapid.SliceOfNDistinct(word, 0, 3, rapid.ID)
	return model{
		word.Draw(t, "a"), word.Draw(t, "b"), rapid.IntRange(-1, 1).Draw(t, "n"),
		rapid.MapOfN(word, word, 0, 4).Draw(t, "tags"), rapid.SliceOfN(word, 0, 3).Draw(t, "names"),
		distinct.Draw(t, "groups"), distinct.Draw(t, "set"),
	}
})

func (m model) element(t *rapid.T) obj {
	tags, groups, blocks := obj{}, []any{}, []any{}
	for k, v := range m.Tags {
		tags[k] = v
	}
	for _, g := range rapid.Permutation(m.Groups).Draw(t, "order") {
		groups = append(groups, g)
	}
	for _, x := range rapid.Permutation(m.Set).Draw(t, "order") {
		blocks = append(blocks, obj{"x": x, "tags": tags})
	}
	return obj{"a": m.A, "b": m.B, "n": m.N, "tags": tags, "names": m.Names, "groups": inOrder(groups...), "set": inOrder(blocks...)}
}

func hashesFollowContent(t *rapid.T) {
	m, other := models.Draw(t, "m"), models.Draw(t, "other")
	near := m
	rapid.SampledFrom([]func(){
		func() {}, func() { near = other }, func() { near.A, near.B = m.B, m.A }, func() { near.N = other.N },
		func() { near.Tags = other.Tags }, func() { near.Names = other.Names }, func() { near.Groups, near.Set = m.Set, m.Groups },
	}).Draw(t, "edit")()
	asSets := cmp.FilterPath(func(p cmp.Path) bool { return p.String() == "Groups" || p.String() == "Set" },
		cmpopts.SortSlices(func(a, b string) bool { return a < b }))
	equal := cmp.Equal(m, near, asSets, cmpopts.EquateEmpty())
	for _, h := range []schema.SchemaSetFunc{hashing.Value, hashing.Resource(rule())} {
		if same := h(m.element(t)) == h(near.element(t)); same != equal {
			t.Fatalf("equal hashes = %t for:\n%s", same, cmp.Diff(m, near))
		}
	}
}

func TestHashesFollowContent(t *testing.T) { rapid.Check(t, hashesFollowContent) }

func FuzzHash(f *testing.F) { seeded.Fuzz(f, hashesFollowContent) }
