package hashtest

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/internal/safe"
)

const notASet = "hashtest: expected the schema of a set: Type TypeSet, with an Elem"

func isSet(s *schema.Schema) bool { return s != nil && s.Type == schema.TypeSet && s.Elem != nil }

func setShape(s *schema.Schema) *shape { return attribute("value", s, 0, false) }

// Element generates elements of the set s as the SDK passes them to its hash
// function: with every key, with unknown placeholders, and as nil for an empty
// block. Values pass the attributes' validation where it is one of the usual kinds.
func Element(s *schema.Schema) *rapid.Generator[any] {
	return rapid.Custom(func(t *rapid.T) any {
		if !isSet(s) {
			t.Fatal(notASet)
		}
		choose := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "choice") }
		choose(2) // rapid rejects a generator that draws nothing
		return setShape(s).elem().generate(choose)
	})
}

// Check fails the test for each problem that [Audit] would report for the set s.
func Check(t testing.TB, s *schema.Schema, opts ...Option) {
	t.Helper()
	if !isSet(s) {
		t.Errorf("%s", notASet)
		return
	}
	for _, p := range newTester(setShape(s), "", "", collect(opts)).audit() {
		t.Errorf("%s", p)
	}
}

// Fuzz is a whole fuzz target for the set s. It runs [Check], and then tries
// elements whose structure and free text come from the fuzzer.
func Fuzz(f *testing.F, s *schema.Schema, opts ...Option) {
	f.Helper()
	if Check(f, s, opts...); f.Failed() {
		f.FailNow()
	}
	for choice := range byte(4) {
		f.Add(bytes.Repeat([]byte{choice}, 64), "text")
	}
	f.Fuzz(func(t *testing.T, choices []byte, text string) {
		if p := fuzzOnce(s, collect(opts), choices, text); p != nil {
			t.Fatal(p)
		}
	})
}

func fuzzOnce(s *schema.Schema, o options, choices []byte, text string) *Problem {
	set := setShape(s)
	set.elem().offer(strings.ToValidUTF8(text, "")) // Terraform's strings are Unicode
	return newTester(set, "", "", o).try(set.elem().generate(func(n int) (choice int) {
		if len(choices) > 0 {
			choice, choices = int(choices[0])%n, choices[1:]
		}
		return choice
	}), 8)
}

// offer makes text the first sample of each string that accepts it.
func (s *shape) offer(text string) {
	switch {
	case s.depth > maxDepth:
	case s.block != nil:
		for _, a := range s.attributes() {
			a.offer(text)
		}
	case s.isCollection():
		s.elem().offer(text)
	case s.Type == schema.TypeString && s.refusal(text) == "":
		s.values = append([]any{text}, s.samples()...)
	}
}

// Benchmark times the hash function of the set s on a full element, beside the
// SDK's default hash.
func Benchmark(b *testing.B, s *schema.Schema) {
	b.Helper()
	if !isSet(s) {
		b.Fatal(notASet)
	}
	set := setShape(s)
	element := set.elem().filled(0)
	run := func(name string, hash schema.SchemaSetFunc, fail func(*testing.B, ...any)) {
		b.Run(name, func(b *testing.B) {
			if err := safe.Do(name, func() { hash(element) }); err != nil {
				fail(b, err)
			}
			b.ReportAllocs()
			for b.Loop() {
				hash(element)
			}
		})
	}
	run("Set", set.hashFunc(), (*testing.B).Fatal)
	run("SDK-default", set.defaultHashFunc(), (*testing.B).Skip)
}

// CmpSets makes go-cmp compare sets by their elements, at any depth and whatever
// their hash functions.
func CmpSets() gocmp.Option {
	return gocmp.Transformer("Set", func(s *schema.Set) []any {
		if s == nil {
			return nil
		}
		members := s.List()
		slices.SortFunc(members, func(a, b any) int { return cmp.Compare(hashing.Value(a), hashing.Value(b)) })
		return members
	})
}
