package hashing_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/tfsteady/tfsteady/hashing"
)

// These values are a released format. Never edit one.
func TestGolden(t *testing.T) {
	h := hashing.Resource(rule())
	for name, c := range map[string]struct {
		got    int
		want64 int64
		want32 int32
	}{
		"nil":          {hashing.Value(nil), 6082591311807669554, 908879154},
		"empty string": {hashing.Value(""), 3244421341483603138, 953390274},
		"string":       {hashing.Value("sg-12345678"), 3895623336625394717, 1715950621},
		"long string":  {hashing.Value(strings.Repeat("é", 1000)), 432375401473405890, 108032962},
		"true":         {hashing.Value(true), 7647895042358813105, 1329897905},
		"negative":     {hashing.Value(-1), 6896883283741585882, 683618778},
		"large":        {hashing.Value(int64(1) << 40), 925044242479845486, 1653084270},
		"unsigned":     {hashing.Value(uint64(math.MaxUint64)), 749390275860764458, 1188042538},
		"float":        {hashing.Value(0.1), 2950744143001583906, 313295138},
		"list":         {hashing.Value([]any{"a", 1}), 1269454903479379935, 1145317343},
		"set":          {hashing.Value(inOrder("a", "b")), 6774236329235013286, 1285119654},
		"map":          {hashing.Value(obj{"k": "v", "l": nil}), 1507129793237156489, 1414464137},
		"empty block":  {h(obj{}), 6715601257758104023, 1574345175},
		"block":        {h(obj{"a": "x", "n": 7, "tags": obj{"k": "v"}, "list": []any{nil}, "set": inOrder(obj{"x": "1"})}), 3922379892015266558, 1773435646},
	} {
		want := c.want64
		if strconv.IntSize == 32 {
			want = int64(c.want32)
		}
		if int64(c.got) != want {
			t.Errorf("%s: got %d, want %d", name, c.got, want)
		}
	}
}

// TestSpecification computes a hash from docs/formats.md alone.
func TestSpecification(t *testing.T) {
	pair := func(a, b uint64) uint64 {
		x := a*0x9e3779b97f4a7c15 + b
		for range 2 {
			x = (x ^ x>>32) * 0xd6e8feb86659fd93
		}
		return x ^ x>>32
	}
	tag := func(n uint64) uint64 { return 0x0123456789abcdef + n*0x1111111111111111 }
	s := xxh3.HashString
	tags := pair(pair(tag(7), 2), pair(s("k"), s("v"))+pair(s("l"), s("w")))
	names := pair(pair(pair(tag(5), 2), s("p")), s("q"))
	groups := pair(pair(tag(6), 1), pair(tag(6), s("g")))
	want := pair(tag(8), pair(s("a"), s("x"))+pair(s("n"), pair(tag(2), 7))+pair(s("on"), pair(tag(1), 1))+
		pair(s("f"), pair(tag(4), math.Float64bits(0.5)))+pair(s("tags"), tags)+pair(s("names"), names)+pair(s("groups"), groups))
	got := hashing.Resource(rule())(obj{
		"a": "x", "b": "", "n": 7, "on": true, "f": 0.5, "tags": obj{"k": "v", "l": "w"}, "names": []any{"p", "q"}, "groups": inOrder("g"),
	})
	if got != int(want&math.MaxInt) {
		t.Errorf("got %d, want %d", got, want&math.MaxInt)
	}
}
