package tags_test

import (
	"strings"
	"testing"

	"github.com/tfsteady/tfsteady/tags"
)

func TestChangeApply(t *testing.T) {
	for name, c := range map[string]struct {
		change       tags.Change
		remote, want string
	}{
		"zero":        {tags.Change{}, "x=1", "x=1"},
		"others stay": {tags.Change{All: pairs("a=2,b=1"), Set: pairs("a=2"), Remove: []string{"c"}}, "a=1,c=1,aws:x=1", "a=2,b=1,aws:x=1"},
		"Set alone":   {tags.Change{Set: pairs("a=2")}, "A=1", "A=1,a=2"},
		"caseless":    {tags.Change{All: pairs("Env=2"), Remove: []string{"Old"}, CaselessKeys: true}, "env=1,old=1", "Env=2"},
		"decomposed":  {tags.Change{All: pairs("\u00e9=2"), Remove: []string{"\u00f6"}}, "e\u0301=1,o\u0308=1", "\u00e9=2"},
	} {
		remote := pairs(c.remote)
		same(t, name, c.change.Apply(remote), pairs(c.want))
		same(t, name+": the argument", remote, pairs(c.remote))
	}
}

func TestChangeRespell(t *testing.T) {
	for name, c := range map[string]struct {
		change, want tags.Change
		remote       string
	}{
		"zero": {remote: "a=1"},
		"decomposed": {
			tags.Change{All: pairs("\u00e9=2"), Set: pairs("\u00e9=2,n=1"), Remove: []string{"gone", "\u00f6"}},
			tags.Change{All: pairs("\u00e9=2"), Set: pairs("e\u0301=2,n=1"), Remove: []string{"gone", "o\u0308", "\u00f6"}},
			"e\u0301=1,o\u0308=1,\u00f6=1",
		},
		"a new case is kept": {
			tags.Change{Set: pairs("Env=2"), Remove: []string{"Old"}, CaselessKeys: true},
			tags.Change{Set: pairs("Env=2"), Remove: []string{"old"}, CaselessKeys: true},
			"env=1,old=1",
		},
	} {
		same(t, name, c.change.Respell(pairs(c.remote)), c.want)
	}
}

// pairs reads "a=1,b=".
func pairs(s string) kv {
	m := kv{}
	for _, pair := range strings.FieldsFunc(s, func(r rune) bool { return r == ',' }) {
		k, v, _ := strings.Cut(pair, "=")
		m[k] = v
	}
	return m
}
