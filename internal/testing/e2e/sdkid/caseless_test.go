package sdkid_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/idnorm/sdkid"
)

type attrs = map[string]*schema.Schema

func text() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Optional: true} }

func texts(t schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
}

func forceNew(s *schema.Schema) *schema.Schema {
	s.ForceNew = true
	return s
}

func template(t *testing.T, pattern string, opts ...idnorm.TemplateOption) *idnorm.Template {
	t.Helper()
	tmpl, err := idnorm.NewTemplate(pattern, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return tmpl
}

// play applies the bodies in turn. It returns the last action and the attribute v
// after it, or why the run failed.
func play(t *testing.T, r *schema.Resource, bodies ...string) (got string) {
	t.Helper()
	p := func() *schema.Provider { return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"t_r": r}} }
	if err := p().InternalValidate(); err != nil {
		t.Fatal(err)
	}
	var steps []plantest.Step
	for _, body := range bodies {
		steps = append(steps, plantest.Step{Config: "resource \"t_r\" \"x\" {\n" + body + "\n}", After: func(o plantest.Outcome) error {
			action, ok := o.Planned["t_r.x"]
			if !ok {
				action = diffcheck.NoOp
			}
			v, err := ctyjson.SimpleJSONValue{Value: o.State["t_r.x"].GetAttr("v")}.MarshalJSON()
			got = fmt.Sprintf("%s %s", action, v)
			return err
		}})
	}
	report, err := plantest.Run(t.Context(), plantest.Proto5(func() (tfprotov5.ProviderServer, error) { return p().GRPCProvider(), nil }), steps...)
	if err = errors.Join(err, report.Err()); err != nil {
		return err.Error()
	}
	return got
}

// shouting is a resource whose API answers with v in upper case.
func shouting(v *schema.Schema, store func(d *schema.ResourceData, remote any) error) *schema.Resource {
	var remote any
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return diag.FromErr(store(d, remote))
	}
	put := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		d.SetId("x")
		remote = upper(d.Get("v"))
		return read(ctx, d, meta)
	}
	return &schema.Resource{
		Schema:        attrs{"v": v, "other": text()},
		CreateContext: put, UpdateContext: put, ReadContext: read, DeleteContext: schema.NoopContext,
	}
}

func upper(v any) any {
	switch v := v.(type) {
	case *schema.Set:
		return upper(v.List())
	case []any:
		ids := []string{}
		for _, e := range v {
			if block, ok := e.(map[string]any); ok {
				e = block["id"]
			}
			ids = append(ids, upper(e).(string))
		}
		return ids
	}
	return strings.ToUpper(fmt.Sprint(v))
}

func TestCaseless(t *testing.T) {
	// The provider's own flattening runs first, and must not matter.
	keep := func(d *schema.ResourceData, remote any) error {
		if ids, ok := remote.([]string); ok {
			return errors.Join(d.Set("v", remote), sdkid.SetAll(d, "v", ids))
		}
		return errors.Join(d.Set("v", remote), sdkid.Set(d, "v", remote.(string)))
	}
	list, set := texts(schema.TypeList), texts(schema.TypeSet)
	fixedList, fixedSet := forceNew(texts(schema.TypeList)), forceNew(texts(schema.TypeSet))
	for _, c := range []struct {
		s                   *schema.Schema
		before, after, want string
	}{
		{forceNew(text()), `"my-rg"`, `"My-RG"`, `NoOp "my-rg"`},
		{forceNew(text()), `"my-rg"`, `"other"`, `DeleteThenCreate "other"`},
		{forceNew(text()), `"my-rg"`, `unknown("My-RG")`, `DeleteThenCreate "My-RG"`},
		{text(), `"my-rg"`, `unknown("My-RG")`, `Update "my-rg"`},
		{text(), `"my-rg"`, `null`, `Update ""`},
		{list, `["a", "b"]`, `["A", "B"]`, `NoOp ["a","b"]`},
		{list, `["a", "b"]`, `["A", "Cc"]`, `Update ["a","Cc"]`},
		{list, `["a", "b"]`, `["b", "a"]`, `Update ["b","a"]`},
		{list, `["a"]`, `["a", "A"]`, `Update ["a","A"]`},
		{list, `["a", "b"]`, `["A", unknown("B")]`, `Update ["a","b"]`},
		{fixedList, `["a", "b"]`, `["A", "B"]`, `NoOp ["a","b"]`},
		{fixedList, `["a", "b"]`, `["A"]`, `DeleteThenCreate ["A"]`},
		{set, `["a", "b"]`, `["B", "A"]`, `NoOp ["a","b"]`},
		{set, `["a", "b"]`, `["A", "Cc"]`, `Update ["Cc","a"]`},
		{set, `["a", "b"]`, `["A", unknown("B")]`, `Update ["a","b"]`},
		{set, `["a", "b"]`, `unknown(["A", "c"])`, `Update ["a","c"]`},
		{set, `["a"]`, `[]`, `Update []`},
		{fixedSet, `["a", "b"]`, `["B", "A"]`, `NoOp ["a","b"]`},
		{fixedSet, `["a", "b"]`, `["A", "c"]`, `DeleteThenCreate ["A","c"]`},
		{fixedSet, `["a"]`, `[unknown("c")]`, `DeleteThenCreate ["c"]`},
	} {
		if got := play(t, shouting(sdkid.Caseless(c.s), keep), "v = "+c.before, "v = "+c.after); got != c.want {
			t.Errorf("%s from %s to %s: got %s, want %s", c.s.Type, c.before, c.after, got, c.want)
		}
		naive := shouting(c.s, func(d *schema.ResourceData, remote any) error { return d.Set("v", remote) })
		if got := play(t, naive, "v = "+c.before); !strings.Contains(got, "perpetual_diff") {
			t.Errorf("naive %s of %s: got %s, want a perpetual diff", c.s.Type, c.before, got)
		}
	}
}

func TestCaselessInBlocks(t *testing.T) {
	block := &schema.Resource{Schema: attrs{"id": sdkid.Caseless(forceNew(text()))}}
	for _, s := range []*schema.Schema{
		{Type: schema.TypeList, Optional: true, Elem: block},
		{Type: schema.TypeSet, Optional: true, Elem: block, Set: hashing.Resource(block, hashing.Normalize("id", idnorm.Key))},
	} {
		r := shouting(s, func(*schema.ResourceData, any) error { return nil })
		for after, want := range map[string]string{"A": `NoOp [{"id":"a"}]`, "b": `DeleteThenCreate [{"id":"b"}]`} {
			if got := play(t, r, `v { id = "a" }`, `v { id = "`+after+`" }`); got != want {
				t.Errorf("%s to %s: got %s, want %s", s.Type, after, got, want)
			}
		}
	}
}

func TestEquivalent(t *testing.T) {
	group := template(t, "/groups/{group}/plans/{plan}", idnorm.Caseless("group"))
	r := shouting(sdkid.Equivalent(forceNew(text()), group), func(d *schema.ResourceData, remote any) error {
		return d.Set("v", group.Preserve(d.Get("v").(string), remote.(string)))
	})
	for after, want := range map[string]string{"/Groups/G/plans/P": `NoOp "/groups/g/plans/P"`, "/groups/g/plans/Q": `DeleteThenCreate "/groups/g/plans/Q"`} {
		if got := play(t, r, `v = "/groups/g/plans/P"`, `v = "`+after+`"`); got != want {
			t.Errorf("%s: got %s, want %s", after, got, want)
		}
	}
}

// An API that lower-cases a name in the ARN, and then wants exactly that ARN.
func TestNameKeepsItsCaseAndTheARNIsTheAPIs(t *testing.T) {
	const arn = "arn:aws:dms:::debug-x"
	r := shouting(sdkid.Caseless(forceNew(text())), func(d *schema.ResourceData, _ any) error {
		return errors.Join(sdkid.Set(d, "v", "debug-x"), d.Set("arn", arn))
	})
	r.Schema["arn"] = &schema.Schema{Type: schema.TypeString, Computed: true}
	var called any
	r.UpdateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		called = d.Get("arn")
		return nil
	}
	if got := play(t, r, `v = "Debug-x"`, "v = \"Debug-x\"\nother = 1"); got != `Update "Debug-x"` || called != arn {
		t.Errorf("got %s, with a call for %v", got, called)
	}
}

func TestStoredIdentityKeepsItsSpelling(t *testing.T) {
	farm := template(t, "/serverFarms/{name}")
	for want, choose := range map[string]func(stored, recomputed string) string{
		`NoOp "a"`:                   farm.Preserve,
		"Unexpected Identity Change": func(_, recomputed string) string { return recomputed },
	} {
		recomputed := "/serverFarms/p"
		r := shouting(text(), func(d *schema.ResourceData, _ any) error {
			identity, err := d.Identity()
			if err == nil {
				err = identity.Set("id", choose(identity.Get("id").(string), recomputed))
			}
			recomputed = "/serverfarms/p"
			return err
		})
		r.Identity = &schema.ResourceIdentity{SchemaFunc: func() attrs { return attrs{"id": {Type: schema.TypeString, RequiredForImport: true}} }}
		if got := play(t, r, `v = "a"`, `v = "a"`); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCaselessKeepsTheSchema(t *testing.T) {
	own := text()
	own.DiffSuppressFunc = func(_, old, new string, _ *schema.ResourceData) bool { return old == new[1:] }
	s := sdkid.Caseless(own)
	for pair, want := range map[[2]string]bool{{"a", "A"}: true, {"a", "/a"}: true, {"a", "b"}: false, {"a", ""}: false} {
		if s.DiffSuppressFunc("v", pair[0], pair[1], nil) != want {
			t.Errorf("%q: want suppressed = %t", pair, want)
		}
	}
	if own.DiffSuppressFunc("v", "a", "A", nil) || sdkid.Caseless(nil) != nil || sdkid.Equivalent(nil, nil) != nil {
		t.Error("the argument was changed, or nil did not stay nil")
	}
	computed := &schema.Schema{Type: schema.TypeSet, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}}
	if err := schema.InternalMap(attrs{"a": s, "b": sdkid.Caseless(computed), "c": sdkid.Equivalent(text(), nil)}).InternalValidate(nil); err != nil {
		t.Error(err)
	}
}

func TestSet(t *testing.T) {
	r := &schema.Resource{Schema: attrs{"name": text(), "list": texts(schema.TypeList), "set": texts(schema.TypeSet)}}
	const stored = "/subscriptions/s/resourceGroups/my-rg/providers/Microsoft.Web/serverFarms/p"
	d := r.Data(&terraform.InstanceState{ID: stored})
	// As when an importer sets attributes and then calls Read itself.
	err := errors.Join(d.Set("name", "Al"), d.Set("list", []string{"Al"}), d.Set("set", []string{"Al"}),
		sdkid.Set(d, "name", "AL"), sdkid.SetAll(d, "list", []string{"BO", "AL"}), sdkid.SetAll(d, "set", []string{"AL"}),
		sdkid.Set(d, "id", strings.ToLower(stored)))
	if got := fmt.Sprint(d.Get("name"), d.Get("list"), d.Get("set").(*schema.Set).List()); err != nil || got != "Al[BO Al] [Al]" {
		t.Errorf("got %s, %v", got, err)
	}
	for want, err := range map[string]error{
		`sdkid: cannot set "name" in a nil ResourceData`:   sdkid.Set(nil, "name", "a"),
		`sdkid: cannot set "list" in a nil ResourceData`:   sdkid.SetAll(nil, "list", nil),
		`sdkid: the schema has no string attribute "nope"`: sdkid.Set(d, "nope", "a"),
		`sdkid: the schema has no string attribute "list"`: sdkid.Set(d, "list", "a"),
		`sdkid: the schema has no list or set "name"`:      sdkid.SetAll(d, "name", nil),
		`can only set full list`:                           sdkid.Set(d, "list.0", "a"),
		`with an empty one`:                                sdkid.Set(d, "id", ""),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got error %v, want %s", err, want)
		}
	}
	if d.Id() != stored {
		t.Errorf("the ID is now %q", d.Id())
	}
	if d.SetId(""); d.State() != nil {
		t.Error("an empty ID no longer drops the object, so Set need not refuse it")
	}
}
