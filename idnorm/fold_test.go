package idnorm_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/idnorm"
	_ "github.com/tfsteady/tfsteady/internal/testing/seeded"
)

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"", "", true}, {"my-rg", "MY-RG", true}, {"a", "ab", false}, {"@", "`", false}, {"[", "{", false}, {"a\x00", "a ", false},
		{"\u00e9", "E\u0301", true}, {"e", "e\u0301", false}, {"\u212a", "k", true}, {"\u017f", "S", true}, {"\u03c2", "\u03a3", true},
		{"\u00df", "SS", false}, {"\u00df", "\u1e9e", true}, {"\u0130", "i", false}, {"\u0130", "i\u0307", true}, {"\u0131", "I", false},
		{"q\u0323\u0307", "Q\u0307\u0323", true}, {"\uac00", "\u1100\u1161", true}, {"\uff21", "A", false}, {"\u037e", ";", true},
		{"\xff", "\xff", true}, {"\xff", "\xfe", false}, {"\xff", "\ufffd", false}, {"\xc3", "\xe3", false}, {"\u00c9\xffA", "\u00e9\xffa", true},
	} {
		if idnorm.Equal(c.a, c.b) != c.want || idnorm.Equal(c.b, c.a) != c.want || (idnorm.Key(c.a) == idnorm.Key(c.b)) != c.want {
			t.Errorf("%+q and %+q: want equal = %t", c.a, c.b, c.want)
		}
		want := c.b
		if c.want {
			want = c.a
		}
		if got := idnorm.Preserve(c.a, c.b); got != want {
			t.Errorf("Preserve(%+q, %+q) = %+q", c.a, c.b, got)
		}
	}
}

func TestKeyOfEveryRune(t *testing.T) {
	for r := range rune(0x30000) {
		s := string(r)
		key := idnorm.Key(s)
		if !strings.EqualFold(key, norm.NFD.String(s)) || idnorm.Key(key) != key {
			t.Fatalf("Key(%+q) = %+q", s, key)
		}
		if other := string(unicode.SimpleFold(r)); norm.NFD.IsNormalString(s+other) && idnorm.Key(other) != key {
			t.Fatalf("%+q and %+q have different keys", s, other)
		}
	}
}

func checkEquivalence(t interface{ Fatalf(string, ...any) }, a, b string) {
	equal := idnorm.Equal(a, b)
	if d := cmp.Diff(idnorm.Key(a), idnorm.Key(b)); equal != (d == "") || equal != idnorm.Equal(b, a) || !idnorm.Equal(a, a) {
		t.Fatalf("Equal(%+q, %+q) = %t disagrees with Key:\n%s", a, b, equal, d)
	}
	if utf8.ValidString(a) && utf8.ValidString(b) && equal != strings.EqualFold(norm.NFD.String(a), norm.NFD.String(b)) {
		t.Fatalf("Equal(%+q, %+q) = %t disagrees with its definition", a, b, equal)
	}
}

func TestFoldingIsAnEquivalence(t *testing.T) {
	letters := [][]string{{"k", "K", "\u212a"}, {"\u00e9", "E\u0301"}, {"\u0323"}, {"\u03c2", "\u03a3"}, {"\u0345", "\u0399"}, {"\xcc"}, {"\x81"}, {"/"}}
	rapid.Check(t, func(t *rapid.T) {
		var ids [3]string
		for _, spellings := range rapid.SliceOfN(rapid.SampledFrom(letters), 0, 6).Draw(t, "letters") {
			for i := range ids {
				ids[i] += rapid.SampledFrom(spellings).Draw(t, "spelling")
			}
		}
		for i, id := range ids {
			checkEquivalence(t, id, ids[(i+1)%3])
			checkEquivalence(t, id, id[:len(id)/2])
		}
		if idnorm.Equal(ids[0], ids[1]) && idnorm.Equal(ids[1], ids[2]) && !idnorm.Equal(ids[0], ids[2]) {
			t.Fatalf("not transitive: %+q", ids)
		}
	})
}

func FuzzEqual(f *testing.F) {
	f.Add("Caf\u00e9\xff", "CAFE\u0301\xff")
	f.Fuzz(func(t *testing.T, a, b string) { checkEquivalence(t, a, b) })
}
