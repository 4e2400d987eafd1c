package hashing_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

type obj = map[string]any

func optional(t schema.ValueType, elem any) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Elem: elem}
}

func str() *schema.Schema { return optional(schema.TypeString, nil) }

func block(attrs map[string]*schema.Schema) *schema.Resource { return &schema.Resource{Schema: attrs} }

func rule() *schema.Resource {
	inner := func() *schema.Resource {
		return block(map[string]*schema.Schema{"x": str(), "y": str(), "tags": optional(schema.TypeMap, nil)})
	}
	return block(map[string]*schema.Schema{
		"a": str(), "b": str(),
		"n":      optional(schema.TypeInt, nil),
		"f":      optional(schema.TypeFloat, nil),
		"on":     optional(schema.TypeBool, nil),
		"zone":   {Type: schema.TypeString, Optional: true, Computed: true},
		"arn":    {Type: schema.TypeString, Computed: true},
		"tags":   optional(schema.TypeMap, str()),
		"flags":  optional(schema.TypeMap, &schema.Schema{Type: schema.TypeBool}),
		"names":  optional(schema.TypeList, str()),
		"groups": optional(schema.TypeSet, str()),
		"list":   optional(schema.TypeList, inner()),
		"set":    optional(schema.TypeSet, inner()),
	})
}

// inOrder makes a set whose List has the given order, and that keeps repeats.
func inOrder(members ...any) *schema.Set {
	next := 1000
	return schema.NewSet(func(any) int { next++; return next }, members)
}

func ptr[T any](v T) *T { return &v }

func TestEqualElements(t *testing.T) {
	type name string
	for name, c := range map[string][2]any{
		"missing is zero": {obj{}, obj{
			"a": "", "n": 0, "f": 0.0, "on": false, "tags": obj{}, "names": []any{}, "groups": inOrder(), "list": nil, "set": (*schema.Set)(nil),
		}},
		"nested missing is zero": {obj{"list": []any{obj{}}}, obj{"list": []any{obj{"x": "", "tags": obj{}}}}},
		"computed-only":          {obj{"a": "1", "arn": "x"}, obj{"a": "1", "arn": "y"}},
		"key not in the schema":  {obj{"a": "1"}, obj{"a": "1", "other": 1}},
		"set order":              {obj{"groups": inOrder("a", "b")}, obj{"groups": inOrder("b", "a")}},
		"slice for a set":        {obj{"groups": inOrder("a", "b")}, obj{"groups": []string{"b", "a", "b"}}},
		"set by value":           {obj{"groups": inOrder("a")}, obj{"groups": reflectCopy(inOrder("a"))}},
		"typed map":              {obj{"tags": obj{"k": "v"}}, obj{"tags": map[string]string{"k": "v"}}},
		"map of pointers":        {obj{"tags": obj{"k": "v"}}, obj{"tags": map[string]*string{"k": ptr("v")}}},
		"typed blocks":           {obj{"list": []any{obj{"x": "1"}}}, obj{"list": []map[string]string{{"x": "1"}}}},
		"pointers":               {obj{"a": "x", "n": 1, "on": true}, &obj{"a": ptr(name("x")), "n": ptr(int64(1)), "on": ptr(true), "b": (*string)(nil)}},
		"number types":           {obj{"n": 2, "f": 2.0}, obj{"n": uint8(2), "f": 2}},
		"negative zero":          {obj{"f": 0.0}, obj{"f": math.Copysign(0, -1)}},
		"nil string in a list":   {obj{"names": []any{""}}, obj{"names": []any{nil}}},
	} {
		for _, opts := range [][]hashing.Option{nil, {hashing.Rewrite(func(obj) {})}} {
			if h := hashing.Resource(rule(), opts...); h(c[0]) != h(c[1]) {
				t.Errorf("%s, %d options: hashes differ", name, len(opts))
			}
		}
	}
}

func reflectCopy(s *schema.Set) any { return reflect.ValueOf(s).Elem().Interface() }

func TestDistinctElements(t *testing.T) {
	elements := []any{
		nil, obj{}, obj{"a": "x"}, obj{"b": "x"}, obj{"zone": "x"}, obj{"n": 1}, obj{"n": -1}, obj{"f": 1.0}, obj{"f": 1.5}, obj{"on": true},
		obj{"a": "x", "b": "y"}, obj{"a": "y", "b": "x"}, obj{"a": "x;b:y", "b": "z"}, obj{"a": "x", "b": "y;b:z"},
		obj{"a": sdkvalue.Unknown},
		obj{"tags": obj{"k": "1;l:2"}}, obj{"tags": obj{"k": "1", "l": "2"}}, obj{"tags": obj{"k": "2", "l": "1"}},
		obj{"tags": obj{"1": "k", "2": "l"}}, obj{"tags": obj{"k": ""}}, obj{"tags": obj{"": "k"}}, obj{"tags": obj{"k": "k"}}, obj{"tags": obj{"l": "l"}},
		obj{"flags": obj{"k": true}}, obj{"flags": obj{"k": false}},
		obj{"names": []any{"a", "b"}}, obj{"names": []any{"b", "a"}}, obj{"names": []any{"ab"}}, obj{"names": []any{""}}, obj{"names": []any{"", ""}},
		obj{"groups": inOrder("a")}, obj{"groups": inOrder("a", "a")}, obj{"groups": inOrder("b", "b")},
		obj{"groups": inOrder("plumless")}, obj{"groups": inOrder("buckeroo")},
		obj{"list": []any{nil}}, obj{"list": []any{obj{}}}, obj{"set": inOrder(nil)}, obj{"set": inOrder(obj{})},
		obj{"set": inOrder(obj{"x": "1", "y": "2"}, obj{"x": "3", "y": "4"})}, obj{"set": inOrder(obj{"x": "1", "y": "4"}, obj{"x": "3", "y": "2"})},
	}
	for name, h := range map[string]schema.SchemaSetFunc{"Resource": hashing.Resource(rule()), "Value": hashing.Value} {
		seen := map[int]any{}
		for _, e := range elements {
			if other, taken := seen[h(e)]; taken {
				t.Errorf("%s: %v and %v collide", name, e, other)
			}
			seen[h(e)] = e
		}
	}
	if h := schema.HashResource(rule()); h(elements[12]) != h(elements[13]) {
		t.Error("the SDK's hash no longer confuses separators; update the docs")
	}
}

func TestWhollyComputedBlocksKeepTheirElements(t *testing.T) {
	computed := &schema.Schema{Type: schema.TypeString, Computed: true}
	h := hashing.Resource(block(map[string]*schema.Schema{
		"id":  computed,
		"sub": {Type: schema.TypeList, Computed: true, Elem: block(map[string]*schema.Schema{"x": computed})},
	}))
	members := []any{obj{"id": "1"}, obj{"id": "2"}, obj{"id": "2", "sub": []any{obj{"x": "1"}}}, obj{"id": "2", "sub": []any{obj{"x": "2"}}}}
	if n := schema.NewSet(h, members).Len(); n != len(members) {
		t.Errorf("%d of %d elements are left", n, len(members))
	}
}

func TestSchemaIsReadOnConcurrentFirstUse(t *testing.T) {
	r := &schema.Resource{}
	h := hashing.Resource(r)
	r.SchemaFunc = func() map[string]*schema.Schema { return map[string]*schema.Schema{"late": str()} }
	var wg sync.WaitGroup
	for range 8 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			if h(obj{"late": "1"}) == h(obj{"late": "2"}) {
				t.Error("an attribute added after the call does not count")
			}
		}()
	}
	wg.Wait()
}

func TestOptions(t *testing.T) {
	dropB := hashing.Rewrite(func(b obj) {
		if b["a"].(string) == "any" && b["n"].(int) == 0 && b["groups"].(*schema.Set).Len() == 0 {
			delete(b, "b")
		}
	})
	orTCP := func(s string) string { return strings.TrimPrefix(s, "tcp") + "tcp" }
	for name, c := range map[string]struct {
		opt  hashing.Option
		a, b any
		same bool
	}{
		"omit":              {hashing.Omit("a"), obj{"a": "1"}, obj{"a": "2"}, true},
		"omit nested":       {hashing.Omit("set.x"), obj{"set": inOrder(obj{"x": "1"})}, obj{"set": inOrder(obj{"x": "2"})}, true},
		"omit only that":    {hashing.Omit("set.x"), obj{"list": []any{obj{"x": "1"}}}, obj{"list": []any{obj{"x": "2"}}}, false},
		"omit nothing":      {hashing.Omit("nope", "a.0"), obj{"a": "1"}, obj{"a": "2"}, false},
		"omit the element":  {hashing.Omit(""), obj{"a": "1"}, obj{"a": "2"}, true},
		"lower":             {hashing.Normalize("a", strings.ToLower), obj{"a": "X"}, obj{"a": ptr("x")}, true},
		"lower only that":   {hashing.Normalize("a", strings.ToLower), obj{"b": "X"}, obj{"b": "x"}, false},
		"lower a set":       {hashing.Normalize("groups", strings.ToLower), obj{"groups": inOrder("X")}, obj{"groups": inOrder("x")}, true},
		"lower map values":  {hashing.Normalize("tags", strings.ToLower), obj{"tags": obj{"k": "X"}}, obj{"tags": obj{"k": "x"}}, true},
		"not map keys":      {hashing.Normalize("tags", strings.ToLower), obj{"tags": obj{"K": "x"}}, obj{"tags": obj{"k": "x"}}, false},
		"normalize missing": {hashing.Normalize("a", orTCP), obj{}, obj{"a": "tcp"}, true},
		"spares unknowns":   {hashing.Normalize("a", func(string) string { return "" }), obj{"a": sdkvalue.Unknown}, obj{"a": "x"}, false},
		"normalize panics":  {hashing.Normalize("a", func(s string) string { return s[:9] }), obj{"a": "1"}, obj{"a": "2"}, false},
		"rewrite":           {dropB, obj{"a": "any", "b": "1"}, obj{"a": "any", "b": "2"}, true},
		"rewrite not met":   {dropB, obj{"a": "one", "b": "1"}, obj{"a": "one", "b": "2"}, false},
		"rewrite nil block": {dropB, nil, obj{}, false},
		"rewrite panics":    {hashing.Rewrite(func(b obj) { clear(b); panic("oops") }), obj{"a": "1"}, obj{"a": "2"}, false},
		"nil option":        {nil, obj{"a": "1"}, obj{"a": "2"}, false},
	} {
		if h := hashing.Resource(rule(), c.opt); (h(c.a) == h(c.b)) != c.same {
			t.Errorf("%s: equal hashes = %t", name, !c.same)
		}
	}
	for _, s := range []*schema.Schema{str(), optional(schema.TypeSet, str())} {
		if h := hashing.Schema(s, hashing.Normalize("", strings.ToLower)); h("X") != h("x") || h("x") == h("y") {
			t.Errorf(`Normalize("") does not apply to the element of a %s`, s.Type)
		}
	}
}

func TestRewriteGetsADeepCopy(t *testing.T) {
	element := func() obj {
		return obj{"a": "1", "tags": obj{"k": "v"}, "list": []any{obj{"x": "1"}}, "set": schema.NewSet(hashing.Value, []any{obj{"x": "1"}})}
	}
	got, finished := element(), false
	hashing.Resource(rule(), hashing.Rewrite(func(b obj) {
		b["a"] = "2"
		clear(b["tags"].(obj))
		clear(b["list"].([]any)[0].(obj))
		clear(b["set"].(*schema.Set).List()[0].(obj))
		b["set"].(*schema.Set).Add(obj{"x": "new"})
		finished = true
	}))(got)
	if d := cmp.Diff(element(), got); d != "" || !finished {
		t.Errorf("finished: %t; the caller's element changed:\n%s", finished, d)
	}
}

func TestNothingPanics(t *testing.T) {
	cyclic, loop := obj{}, make([]any, 1)
	cyclic["a"], cyclic["list"], loop[0] = cyclic, []any{cyclic, cyclic}, loop
	var self any
	self = &self
	recursive := block(map[string]*schema.Schema{"a": nil, "bad": {Type: schema.TypeSet}, "odd": {Type: 99}})
	recursive.Schema["list"] = optional(schema.TypeList, recursive)
	ownElem := optional(schema.TypeList, nil)
	ownElem.Elem = ownElem
	values := []any{
		nil, 1, "s", cyclic, loop, self, func() {}, make(chan int), 1i, math.NaN(), uint64(math.MaxUint64), struct{ hidden *schema.Set }{inOrder(1)},
		&schema.Set{}, map[int]any{1: nil}, obj{"a": 1, "n": "x", "tags": []any{1}, "set": obj{}, "bad": inOrder(1), "names": 2},
	}
	for i, h := range []schema.SchemaSetFunc{
		hashing.Value, hashing.Resource(nil), hashing.Schema(nil), hashing.Resource(recursive), hashing.Schema(ownElem), hashing.Resource(rule()),
		hashing.Resource(rule(), hashing.Rewrite(func(obj) {}), hashing.Normalize("a", nil), hashing.Rewrite(nil)),
		hashing.Resource(&schema.Resource{SchemaFunc: func() map[string]*schema.Schema { panic("oops") }}),
	} {
		for j, v := range values {
			if first := h(v); first < 0 || first != h(v) {
				t.Errorf("function %d, value %d: negative or unstable", i, j)
			}
		}
	}
}

func TestDeepValuesDiffer(t *testing.T) {
	nest := func(v any) any {
		for range 2000 {
			v = obj{"k": []any{v}}
		}
		return v
	}
	if hashing.Value(nest("a")) == hashing.Value(nest("b")) {
		t.Error("a difference 4,000 levels down does not count")
	}
}

func TestNoElementIsLostAmongAMillion(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("a 32-bit build has the SDK's collision rate")
	}
	lost := func(h schema.SchemaSetFunc) int {
		random, seen := rand.New(rand.NewPCG(1, 2)), make(map[int]struct{}, 1e6)
		for range int(1e6) {
			seen[h(fmt.Sprintf("sg-%016x", random.Uint64()))] = struct{}{}
		}
		return 1e6 - len(seen)
	}
	ours, sdk := lost(hashing.Schema(str())), lost(schema.HashString)
	t.Logf("lost: %d, and %d with the SDK's hash", ours, sdk)
	if ours != 0 || sdk == 0 {
		t.Fail()
	}
}

func TestNoAllocations(t *testing.T) {
	h := hashing.Resource(rule())
	var e any = obj{"a": "x", "n": 1000, "f": 1.5, "tags": obj{"k": "v"}, "list": []any{obj{"x": "1"}}}
	if n := testing.AllocsPerRun(10, func() { h(e) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
