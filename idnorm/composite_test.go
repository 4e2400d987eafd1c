package idnorm_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/idnorm"
)

// These IDs are a released format. Never edit one.
func TestCompositeGolden(t *testing.T) {
	for _, c := range []struct {
		sep, id string
		parts   []string
	}{
		{",", "a,b", []string{"a", "b"}},
		{",", `CORP\al,x`, []string{`CORP\al`, "x"}},
		{"_", "123__80", []string{"123", "", "80"}},
		{",", "p,https://h/x,y", []string{"p", "https://h/x,y"}},
		{",", "table,key,a,b", []string{"table", "key", "a,b"}},
		{":", "p:login:before:POST:https://h/x", []string{"p", "login", "before", "POST", "https://h/x"}},
		{",", "a~1b~~c,d", []string{"a~1b~~c", "d"}},
		{",", "a,b", []string{"a,b"}},
		{",", "a~1b~~c", []string{"a,b", "c"}},
		{",", "~0~1~~~~~01", []string{"~,", "", "~1"}},
		{"::", "a~1~~b", []string{"a:", "b"}},
		{"\u2192", "a~1~~b", []string{"a\u2192", "b"}},
	} {
		id, err := idnorm.Join(c.sep, c.parts...)
		if err != nil || id != c.id {
			t.Errorf("Join(%q, %q) = %q, %v; want %q", c.sep, c.parts, id, err, c.id)
		}
		if parts, err := idnorm.Split(c.id, c.sep, len(c.parts)); err != nil || !slices.Equal(parts, c.parts) {
			t.Errorf("Split(%q, %q) = %q, %v; want %q", c.id, c.sep, parts, err, c.parts)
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

func TestCompositeErrors(t *testing.T) {
	for _, id := range []string{"", "a", "a~~b", "a~1~2~~b", "a~1~~b~~c", "~1~~~"} {
		_, err := idnorm.Split(id, ",", 2)
		wantError(t, err, `"`+id+`"`, `expected 2 parts separated by ","`)
	}
	for _, sep := range []string{"", "~", "x", "1-", "\u00e9", "\xff"} {
		_, err := idnorm.Join(sep, "a", "b")
		wantError(t, err, "unusable separator")
		_, err = idnorm.Split("a"+sep+"b", sep, 2)
		wantError(t, err, "unusable separator")
	}
	_, err := idnorm.Join(",")
	wantError(t, err, "at least one part")
	_, err = idnorm.Split("a", ",", 0)
	wantError(t, err, `"a"`, "at least 1")
}

func checkRoundTrip(t interface{ Fatalf(string, ...any) }, sep string, parts []string) {
	id, err := idnorm.Join(sep, parts...)
	if err != nil {
		return
	}
	if back, err := idnorm.Split(id, sep, len(parts)); err != nil || !slices.Equal(back, parts) {
		t.Fatalf("%q joined by %q is %q, which splits into %q, %v", parts, sep, id, back, err)
	}
	// Taken as an ID, a part either is refused or has just one meaning.
	if split, err := idnorm.Split(parts[0], sep, 2); err == nil {
		if again, _ := idnorm.Join(sep, split...); again != parts[0] {
			t.Fatalf("%q splits into %q, which joins to %q", parts[0], split, again)
		}
	}
}

func TestEveryListOfPartsComesBack(t *testing.T) {
	part := rapid.StringOfN(rapid.SampledFrom([]rune("~01,:a")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		checkRoundTrip(t, rapid.SampledFrom([]string{",", "::", ":~", ",0"}).Draw(t, "sep"), rapid.SliceOfN(part, 1, 4).Draw(t, "parts"))
	})
}

func FuzzComposite(f *testing.F) {
	f.Add(",", "a~1b~~c", "~,", "")
	f.Fuzz(func(t *testing.T, sep, a, b, c string) { checkRoundTrip(t, sep, []string{a, b, c}) })
}
