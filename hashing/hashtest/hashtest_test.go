package hashtest_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/hashing/hashtest"
	_ "github.com/tfsteady/tfsteady/internal/testing/seeded"
)

type obj = map[string]any

func rule() *schema.Resource {
	text := &schema.Schema{Type: schema.TypeString, Optional: true}
	return &schema.Resource{Schema: map[string]*schema.Schema{
		"name": text, "note": text,
		"arn":      {Type: schema.TypeString, Computed: true},
		"protocol": {Type: schema.TypeString, Optional: true, ValidateFunc: validation.StringInSlice([]string{"sctp", "icmp"}, false)},
		"tags":     {Type: schema.TypeMap, Optional: true},
		"ports":    {Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeInt}},
	}}
}

func rules(hash schema.SchemaSetFunc) *schema.Schema {
	return &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: rule(), Set: hash}
}

// handWritten is sound but for what spoil does to the text that it hashes.
func handWritten(spoil func(b obj, text string) string) *schema.Schema {
	return rules(func(v any) int {
		b, ok := v.(obj)
		if !ok {
			return 0
		}
		text := fmt.Sprintf("%q %q %q %v", b["name"].(string), b["protocol"].(string), b["tags"].(obj), b["ports"].(*schema.Set).List())
		return schema.HashString(spoil(b, text))
	})
}

func sound(b obj, text string) string { return fmt.Sprintf("%s %q", text, b["note"]) }

var rangesOverTags = handWritten(func(b obj, text string) string {
	for k := range b["tags"].(obj) {
		text += k
	}
	return sound(b, text)
})

type recorder struct {
	testing.TB
	lines []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

func TestCheck(t *testing.T) {
	forgetsNote := handWritten(func(_ obj, text string) string { return text })
	flags := &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
		"on": {Type: schema.TypeMap, Required: true, Elem: &schema.Schema{Type: schema.TypeBool}},
	}}}
	tidied := func(name string, f func(string) string, opts ...hashing.Option) *schema.Schema {
		s := rules(nil)
		block := s.Elem.(*schema.Resource)
		text := &schema.Schema{Type: schema.TypeString, Optional: true, StateFunc: func(v any) string { return f(v.(string)) }}
		block.Schema[name] = map[string]*schema.Schema{
			"name": text, "hosts": {Type: schema.TypeList, Optional: true, Elem: text}, "tags": {Type: schema.TypeMap, Optional: true, Elem: text},
		}[name]
		if opts != nil {
			s.Set = hashing.Resource(block, opts...)
		}
		return s
	}
	const lowered = `state-func: {name = "NAME-1"} is stored as {name = "name-1"}, which has another hash`
	for name, c := range map[string]struct {
		set  *schema.Schema
		opts []hashtest.Option
		want string
	}{
		"hashing":         {set: rules(hashing.Resource(rule(), hashing.Omit("note"), hashing.Normalize("name", func(string) string { return "" })))},
		"rewrite":         {set: rules(hashing.Resource(rule(), hashing.Rewrite(func(b obj) { delete(b, "note") })))},
		"the SDK default": {set: rules(nil)},
		"HashString":      {set: &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, Set: schema.HashString}},
		"hand-written":    {set: handWritten(sound)},
		"accepted":        {set: forgetsNote, opts: []hashtest.Option{hashtest.Accept("note")}},
		"only valid values": {set: handWritten(func(b obj, text string) string {
			if p := b["protocol"].(string); p != "" && p != "sctp" && p != "icmp" && len(p) != 36 {
				panic(p)
			}
			return sound(b, text)
		})},
		"map order": {set: rangesOverTags, want: `unstable: the hash of {tags = {key1 = "tags-1", key2 = "tags-2"}} changes from call to call`},
		"left out":  {set: forgetsNote, want: `collision: {note = "note-1"} and {note = "note-2"} have the same hash`},
		"concatenated": {
			set: handWritten(func(b obj, text string) string {
				return fmt.Sprint(b["name"], "-", b["note"], text[len(b["name"].(string))+2:])
			}),
			want: `collision: {name = "a-b", note = "c"} and {name = "a", note = "b-c"} have the same hash`,
		},
		"empty block": {
			set:  rules(func(v any) int { return hashing.Value(v.(obj)) }),
			want: "panic: on nil (an empty block): interface conversion: interface {} is nil, not map[string]interface {}",
		},
		"StateFunc":           {set: tidied("name", strings.ToLower), want: lowered},
		"another Normalize":   {set: tidied("name", strings.ToLower, hashing.Normalize("name", strings.TrimSpace)), want: lowered},
		"its own Normalize":   {set: tidied("name", strings.ToLower, hashing.Normalize("name", strings.ToLower))},
		"accepted StateFunc":  {set: tidied("name", strings.ToLower), opts: []hashtest.Option{hashtest.Accept("name")}},
		"StateFunc in a map":  {set: tidied("tags", strings.ToLower)},
		"panicking StateFunc": {set: tidied("name", func(s string) string { panic(s) })},
		"StateFunc in a list": {
			set:  tidied("hosts", strings.TrimSpace),
			want: `state-func: {hosts = [" hosts-1\n"]} is stored as {hosts = ["hosts-1"]}, which has another hash`,
		},
		"the SDK on booleans": {set: flags, want: "panic: on {on = {key1 = true}}: unknown value type in TypeMap bool"},
		"misspelt option":     {set: rules(hashing.Resource(rule(), hashing.Omit("nots"))), want: `unused-option: hashing.Omit("nots") names no attribute`},
		"not a set":           {set: &schema.Schema{Type: schema.TypeList}, want: "hashtest: expected the schema of a set: Type TypeSet, with an Elem"},
	} {
		r := &recorder{TB: t}
		hashtest.Check(r, c.set, c.opts...)
		if got := strings.Join(r.lines, "\n"); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAudit(t *testing.T) {
	holding := func(name string, s *schema.Schema) *schema.Resource {
		return &schema.Resource{SchemaFunc: func() map[string]*schema.Schema { return map[string]*schema.Schema{name: s} }}
	}
	forgetsNote := handWritten(func(_ obj, text string) string { return text })
	recursive := holding("self", nil)
	*recursive = *holding("self", &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: recursive})
	var got []string
	for _, p := range hashtest.Audit(&schema.Provider{
		ResourcesMap: map[string]*schema.Resource{
			"a_nested": holding("outer", &schema.Schema{Type: schema.TypeList, Optional: true, Elem: holding("rule", rangesOverTags)}),
			"b_known":  holding("rule", forgetsNote), "c_new": holding("rule", forgetsNote), "d_broken": holding("rule", nil), "e_recursive": recursive,
		},
		DataSourcesMap: map[string]*schema.Resource{"c_new": holding("rule", rangesOverTags)},
	}, hashtest.Accept("b_known.rule.note")) {
		got = append(got, fmt.Sprint(p.Resource, " ", p.Attribute, " ", p.Kind))
	}
	if d := cmp.Diff([]string{"a_nested outer.rule unstable", "c_new rule collision", "d_broken  bad-schema", "data.c_new rule unstable"}, got); d != "" {
		t.Error(d)
	}
}

// TestElementsAreWhatTheSDKPasses compares types with those of a real call.
func TestElementsAreWhatTheSDKPasses(t *testing.T) {
	types := func(v any) map[string]string {
		out := map[string]string{}
		for k, e := range v.(obj) {
			out[k] = fmt.Sprintf("%T", e)
		}
		return out
	}
	var passed []any
	spy := map[string]*schema.Schema{"rule": rules(func(v any) int { passed = append(passed, v); return hashing.Value(v) })}
	schema.TestResourceDataRaw(t, spy, obj{"rule": []any{obj{"name": "a"}, obj{}}})
	sawNil, sawUnstable := false, false
	rapid.Check(t, func(t *rapid.T) {
		e := hashtest.Element(spy["rule"]).Draw(t, "element")
		if sawNil = sawNil || e == nil; e == nil {
			return
		}
		if d := cmp.Diff(types(passed[0]), types(e)); d != "" {
			t.Fatal(d)
		}
		first := rangesOverTags.Set(e)
		sawUnstable = sawUnstable || first != rangesOverTags.Set(e)
	})
	if passed[1] != nil || !sawNil || !sawUnstable {
		t.Errorf("the SDK's empty block: %v; generated nil: %t; caught the planted fault: %t", passed[1], sawNil, sawUnstable)
	}
}

func TestCmpSets(t *testing.T) {
	set := func(f schema.SchemaSetFunc, note string) any {
		return obj{"rule": schema.NewSet(f, []any{obj{"name": "a", "ports": schema.NewSet(f, []any{1, 2})}, obj{"name": "b", "note": note}})}
	}
	other := func(v any) int { return hashing.Value([]any{v}) }
	if cmp.Equal(set(hashing.Value, "x"), set(other, "x")) || !cmp.Equal(set(hashing.Value, "x"), set(other, "x"), hashtest.CmpSets()) {
		t.Error("the hash function must matter without the option, and not with it")
	}
	if d := cmp.Diff(set(other, "kept"), set(other, "lost"), hashtest.CmpSets()); !strings.Contains(d, `"lost"`) {
		t.Errorf("the planted difference is not shown:\n%s", d)
	}
}

// FuzzRules tries a sound hash, or with HASHTEST_PLANT one that only the fuzzer's text trips.
func FuzzRules(f *testing.F) {
	hashtest.Fuzz(f, handWritten(func(b obj, text string) string {
		if os.Getenv("HASHTEST_PLANT") != "" && b["name"] == "text" {
			panic("planted")
		}
		return sound(b, text)
	}))
}

func BenchmarkRules(b *testing.B) { hashtest.Benchmark(b, rules(hashing.Resource(rule()))) }

func TestFuzzAndBenchmark(t *testing.T) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=FuzzRules")
	child.Env = append(os.Environ(), "HASHTEST_PLANT=1")
	if out, err := child.CombinedOutput(); err == nil || !strings.Contains(string(out), `panic: on {`) {
		t.Errorf("Fuzz missed the planted fault: %v\n%s", err, out)
	}
	out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$", "-test.bench=Rules", "-test.benchtime=2x").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "BenchmarkRules/Set") || !strings.Contains(string(out), "BenchmarkRules/SDK-default") {
		t.Errorf("Benchmark did not run: %v\n%s", err, out)
	}
}
