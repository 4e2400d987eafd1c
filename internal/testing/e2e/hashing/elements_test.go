package hashing_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/hashing"
)

// show prints what is not zero in v, with the members of sets sorted.
func show(v any) string {
	var parts []string
	switch v := v.(type) {
	case *schema.Set:
		return show(v.List())
	case []any:
		for _, e := range v {
			parts = append(parts, show(e))
		}
		slices.Sort(parts)
		return "[" + strings.Join(parts, " ") + "]"
	case obj:
		for _, k := range slices.Sorted(maps.Keys(v)) {
			if s := show(v[k]); !slices.Contains([]string{"", "0", "[]", "{}"}, s) {
				parts = append(parts, k+":"+s)
			}
		}
		return "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(v)
}

// trial is a resource that records what Get and Elements give for key during apply.
type trial struct {
	key           string
	attrs         map[string]*schema.Schema // besides those that every rule has
	opts          []hashing.Option
	sdkHash       bool
	added         obj // a rule that the provider plans on top of those configured
	get, elements string
}

func (tr *trial) resource() *schema.Resource {
	tags := func() *schema.Schema { return optional(schema.TypeMap, nil) }
	set := func(attrs map[string]*schema.Schema, opts ...hashing.Option) *schema.Schema {
		s := optional(schema.TypeSet, block(attrs))
		if !tr.sdkHash {
			s.Set = hashing.Resource(block(attrs), opts...)
		}
		return s
	}
	rules := func() *schema.Schema {
		attrs := map[string]*schema.Schema{"a": str(), "tags": tags(), "sub": set(map[string]*schema.Schema{"x": str(), "tags": tags()})}
		maps.Copy(attrs, tr.attrs)
		return set(attrs, tr.opts...)
	}
	apply := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("x")
		elements, err := hashing.Elements(d, tr.key)
		tr.get, tr.elements = show(d.Get(tr.key)), show(elements)
		if err != nil || tr.key != "rule" {
			return diag.FromErr(err)
		}
		// The server fills in what is computed.
		for i, e := range elements {
			stored := maps.Clone(e.(obj))
			for name, s := range tr.attrs {
				if s.Computed && stored[name] == "" {
					stored[name] = "srv"
				} else if s.StateFunc != nil {
					stored[name] = s.StateFunc(stored[name])
				}
			}
			elements[i] = stored
		}
		return diag.FromErr(d.Set("rule", elements))
	}
	r := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"rule":     rules(),
			"settings": optional(schema.TypeList, block(map[string]*schema.Schema{"rule": rules()})),
			"maps":     optional(schema.TypeSet, &schema.Schema{Type: schema.TypeMap}),
			"names":    optional(schema.TypeSet, &schema.Schema{Type: schema.TypeString}),
			"name":     {Type: schema.TypeString, Optional: true, ForceNew: true},
		},
		CreateContext: apply, UpdateContext: apply, ReadContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}
	if tr.added != nil {
		r.Schema["rule"].Computed = true
		r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			configured := slices.DeleteFunc(d.Get("rule").(*schema.Set).List(), func(e any) bool { return show(e) == "{}" })
			return d.SetNew("rule", append(configured, tr.added))
		}
	}
	return r
}

// hcl writes the configuration that a unit test gives as Go values.
func hcl(body obj) string {
	var b strings.Builder
	for name, v := range body {
		if blocks, ok := v.([]any); ok && slices.Contains([]string{"rule", "sub", "settings", "lifecycle"}, name) {
			for _, e := range blocks {
				fmt.Fprintf(&b, "%s {\n%s}\n", name, hcl(e.(obj)))
			}
		} else {
			fmt.Fprintf(&b, "%s = %s\n", name, expression(v))
		}
	}
	return b.String()
}

type reference string

func expression(v any) string {
	switch v := v.(type) {
	case reference:
		return string(v)
	case obj:
		return "{\n" + hcl(v) + "}"
	case []any:
		var members []string
		for _, e := range v {
			members = append(members, expression(e))
		}
		return "[" + strings.Join(members, ", ") + "]"
	}
	return fmt.Sprintf("%q", fmt.Sprint(v))
}

func (tr *trial) underTerraform(t *testing.T, configs ...obj) {
	var steps []plantest.Step
	for _, c := range configs {
		steps = append(steps, plantest.Step{Config: "resource \"t_r\" \"x\" {\n" + hcl(c) + "}", ExpectNonEmptyPlan: true})
	}
	plantest.Test(t, plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
		return (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"t_r": tr.resource()}}).GRPCProvider(), nil
	}), steps...)
}

func (tr *trial) withoutRawPlan(t *testing.T, configs ...obj) {
	r := tr.resource()
	var state *terraform.InstanceState
	for _, c := range configs {
		diff, err := r.Diff(t.Context(), state, terraform.NewResourceConfigRaw(c), nil)
		if err != nil || diff == nil {
			t.Fatalf("diff %v, error %v", diff, err)
		}
		var diags diag.Diagnostics
		if state, diags = r.Apply(t.Context(), state, diff, nil); diags.HasError() {
			t.Fatal(diags)
		}
	}
}

func TestElements(t *testing.T) {
	rules := func(blocks ...any) obj { return obj{"rule": blocks} }
	tagged := func(a, v string) obj { return obj{"a": a, "tags": obj{"k": v}} }
	nested := func(a, v string) obj { return obj{"a": a, "sub": []any{obj{"x": "x", "tags": obj{"k": v}}}} }
	inList := func(body obj) obj { return obj{"settings": []any{body}} }
	with := func(e obj, name string, v any) obj { e[name] = v; return e }
	b := func(s schema.Schema) map[string]*schema.Schema {
		s.Type, s.Optional = schema.TypeString, s.Optional || !s.Computed
		return map[string]*schema.Schema{"b": &s}
	}
	lower := b(schema.Schema{StateFunc: func(v any) string { return strings.ToLower(v.(string)) }})
	caseless := b(schema.Schema{DiffSuppressFunc: func(_, old, new string, _ *schema.ResourceData) bool { return strings.EqualFold(old, new) }})
	folded := []hashing.Option{hashing.Normalize("b", strings.ToLower)}
	for name, c := range map[string]struct {
		trial
		before, after obj
		want, phantom string // Get gives want with phantom added, if that is set
	}{
		"create":         {trial{}, nil, rules(tagged("p", "1"), obj{}), "[{a:p tags:{k:1}} {}]", ""},
		"edit":           {trial{}, rules(tagged("p", "1"), tagged("q", "1")), rules(tagged("p", "2"), tagged("q", "1")), "[{a:p tags:{k:2}} {a:q tags:{k:1}}]", " {}"},
		"the SDK's hash": {trial{sdkHash: true}, rules(tagged("p", "1")), rules(tagged("p", "2")), "[{a:p tags:{k:2}}]", " {}"},
		"all removed":    {trial{}, rules(tagged("p", "1"), tagged("q", "1")), obj{}, "[]", "{}"},
		"nested set":     {trial{}, rules(nested("p", "1")), rules(nested("p", "2")), "[{a:p sub:[{tags:{k:2} x:x}]}]", " {sub:[{}]}"},
		"phantom in a nested set": {trial{opts: []hashing.Option{hashing.Omit("sub")}}, rules(nested("p", "1")), rules(nested("p", "2"), obj{"a": "q"}),
			"[{a:p sub:[{tags:{k:2} x:x}]} {a:q}]", " {}"},
		"an empty block that is real":  {trial{}, rules(tagged("p", "1")), rules(tagged("p", "2"), obj{}), "[{a:p tags:{k:2}} {}]", ""},
		"and beside another phantom":   {trial{}, rules(nested("p", "1"), tagged("q", "1")), rules(obj{}), "[{}]", "{sub:[{}]} "},
		"a real one like that phantom": {trial{}, rules(nested("p", "1"), tagged("q", "1")), rules(obj{"sub": []any{obj{}}}), "[{sub:[{}]}]", " {}"},
		"an empty block is removed":    {trial{}, rules(tagged("p", "1"), obj{}), rules(tagged("p", "2")), "[{a:p tags:{k:2}}]", " {}"},
		"set in a list":                {trial{key: "settings.0.rule"}, inList(rules(tagged("p", "1"))), inList(rules(tagged("p", "2"))), "[{a:p tags:{k:2}}]", " {}"},
		"the list is removed":          {trial{key: "settings.0.rule"}, inList(rules(tagged("p", "1"))), obj{}, "[]", "{}"},
		"computed":                     {trial{attrs: b(schema.Schema{Computed: true})}, rules(tagged("p", "1")), rules(tagged("p", "2")), "[{a:p tags:{k:2}}]", " {b:srv}"},
		"optional and computed": {trial{attrs: b(schema.Schema{Optional: true, Computed: true})}, rules(with(tagged("p", "1"), "b", "z")), rules(tagged("q", "2"), obj{}),
			"[{a:q tags:{k:2}} {}]", "{b:z} "},
		"default":   {trial{attrs: b(schema.Schema{Default: "d"})}, rules(tagged("p", "1")), rules(tagged("p", "2"), obj{}), "[{a:p b:d tags:{k:2}} {b:d}]", " {}"},
		"StateFunc": {trial{attrs: lower, opts: folded}, rules(with(tagged("p", "1"), "b", "B")), rules(with(tagged("p", "2"), "b", "B")), "[{a:p b:B tags:{k:2}}]", " {}"},
		"DiffSuppressFunc": {trial{attrs: caseless, opts: folded}, rules(obj{"b": "B"}, tagged("p", "1")), rules(obj{"b": "b"}, tagged("p", "2")),
			"[{a:p tags:{k:2}} {b:B}]", " {}"},
		"DiffSuppressFunc and computed": {trial{attrs: map[string]*schema.Schema{"b": caseless["b"], "c": {Type: schema.TypeString, Computed: true}}},
			rules(tagged("p", "1")), rules(tagged("p", "2")), "[{a:p tags:{k:2}}]", ""},
		"DiffSuppressFunc, all removed": {trial{attrs: caseless}, rules(tagged("p", "1")), obj{}, "[]", "{}"},
		"added by CustomizeDiff":        {trial{added: obj{"a": "extra"}}, rules(tagged("p", "1")), rules(obj{"tags": obj{"k": "2"}}), "[{a:extra} {tags:{k:2}}]", ""},
		"replacement":                   {trial{}, rules(tagged("p", "1")), with(rules(tagged("p", "2")), "name", "n"), "[{a:p tags:{k:2}}]", ""},
		"set of maps":                   {trial{key: "maps"}, obj{"maps": []any{obj{"k": "1"}}}, obj{"maps": []any{obj{"k": "2"}}}, "[{k:2}]", " {}"},
		"set of strings":                {trial{key: "names"}, obj{"names": []any{"a", "b"}}, obj{"names": []any{"b", "c"}}, "[b c]", ""},
	} {
		if c.key == "" {
			c.key = "rule"
		}
		configs := []obj{c.before, c.after}
		if c.before == nil {
			configs = configs[1:]
		}
		for mode, run := range map[string]func(*trial, *testing.T, ...obj){"Terraform": (*trial).underTerraform, "unit test": (*trial).withoutRawPlan} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				tr := c.trial
				run(&tr, t, configs...)
				if tr.elements != c.want {
					t.Errorf("Elements gives %s, want %s", tr.elements, c.want)
				}
				if i := strings.LastIndex(tr.get, c.phantom); c.phantom != "" && (i < 0 || tr.get[:i]+tr.get[i+len(c.phantom):] != c.want) {
					t.Errorf("Get gives %s, want the phantom %s", tr.get, c.phantom)
				}
			})
		}
	}
}

func TestElementsKeepsWhatIsPlannedButNotConfigured(t *testing.T) {
	tr := &trial{key: "rule"}
	tr.underTerraform(t,
		obj{"rule": []any{obj{"a": "p"}, obj{}}},
		obj{"rule": []any{obj{"tags": obj{"k": "v"}}}, "names": []any{"n"}, "lifecycle": []any{obj{"ignore_changes": []any{reference("rule")}}}})
	if want := "[{a:p} {}]"; tr.elements != want {
		t.Errorf("Elements gives %s, want %s", tr.elements, want)
	}
}

func TestElementsOfTestData(t *testing.T) {
	d := schema.TestResourceDataRaw(t, new(trial).resource().Schema, obj{"rule": []any{obj{"a": "p", "sub": []any{obj{"x": "1"}}}, obj{}}})
	for key, want := range map[string]string{
		"rule":            "[{a:p sub:[{x:1}]} {}]",
		"names":           "[]",
		"settings.0.rule": "[]",
		"nope":            `hashing: the schema has no attribute "nope"`,
		"settings.0.nope": `hashing: the schema has no attribute "settings.0.nope"`,
		"name":            `hashing: attribute "name" is not a set: it holds a string`,
		"settings":        `hashing: attribute "settings" is not a set: it holds a []interface {}`,
	} {
		elements, err := hashing.Elements(d, key)
		got := show(elements)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
	if _, err := hashing.Elements(nil, "rule"); fmt.Sprint(err) != `hashing: cannot read "rule" from a nil ResourceData` {
		t.Errorf("nil: %v", err)
	}
}

func TestElementsUnderAStateFunc(t *testing.T) {
	lower := func(s *schema.Schema) *schema.Schema {
		s.StateFunc = func(v any) string { return strings.ToLower(v.(string)) }
		return s
	}
	for name, c := range map[string]struct {
		outer, inner bool // which hashes have the matching Normalize
		want         string
	}{
		"SDK's hashes": {want: "[{a:p hosts:[x y]} {a:q}] [x y]"},
		"outer hash":   {outer: true, want: "[{a:p hosts:[x y]} {a:q}] [x y]"},
		"both hashes":  {outer: true, inner: true, want: "[{a:p hosts:[X y]} {a:q}] [X y]"},
	} {
		t.Run(name, func(t *testing.T) {
			hosts := func() *schema.Schema {
				elem := lower(&schema.Schema{Type: schema.TypeString})
				s := optional(schema.TypeSet, elem)
				if c.inner {
					s.Set = hashing.Schema(elem, hashing.Normalize("", strings.ToLower))
				}
				return s
			}
			rule := block(map[string]*schema.Schema{"a": str(), "unset": str(), "hosts": hosts()})
			rules := optional(schema.TypeSet, rule)
			if c.outer {
				rules.Set = hashing.Resource(rule, hashing.Normalize("hosts", strings.ToLower))
			}
			var got []string
			apply := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
				d.SetId("x")
				var shown []string
				for _, key := range []string{"rule", "hosts"} {
					elements, err := hashing.Elements(d, key)
					if err != nil {
						return diag.FromErr(err)
					}
					shown = append(shown, show(elements))
				}
				got = append(got, strings.Join(shown, " "))
				stored := []any{"x", "y"}
				return diag.FromErr(errors.Join(d.Set("hosts", stored), d.Set("rule", []any{obj{"a": "p", "hosts": stored}, obj{"a": "q"}})))
			}
			r := &schema.Resource{
				Schema:        map[string]*schema.Schema{"note": str(), "rule": rules, "hosts": hosts()},
				CreateContext: apply, UpdateContext: apply, ReadContext: schema.NoopContext, DeleteContext: schema.NoopContext,
			}
			step := func(note string) plantest.Step {
				spelled := []any{"X", "y"}
				body := hcl(obj{"note": note, "hosts": spelled, "rule": []any{obj{"a": "p", "hosts": spelled}, obj{"a": "q"}}})
				return plantest.Step{Config: "resource \"t_r\" \"x\" {\n" + body + "}"}
			}
			plantest.Test(t, plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
				return (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"t_r": r}}).GRPCProvider(), nil
			}), step("1"), step("2"))
			if want := []string{c.want, strings.ToLower(c.want)}; !slices.Equal(got, want) {
				t.Errorf("Create and Update get %q, want %q", got, want)
			}
		})
	}
}
