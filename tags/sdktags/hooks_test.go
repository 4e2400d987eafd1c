package sdktags_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/internal/sdkvalue"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/sdktags"
)

// These tests use the SDK as authors' unit tests do, where raw values are null.
// Package tags has those that go through the protocol.

type (
	kv    = map[string]string
	raw   = map[string]any
	attrs = map[string]*schema.Schema
)

var withDefault = tags.Policy{}.With(tags.Defaults(kv{"d": "1"}))

func same[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if d := cmp.Diff(want, got, cmpopts.EquateEmpty()); d != "" {
		t.Errorf("%s (-want +got):\n%s", name, d)
	}
}

// outcome is the error, or else the value.
func outcome(v any, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(v)
}

func tagged(opts ...tags.Option) attrs {
	return attrs{"tags": sdktags.Attribute(opts...), "tags_all": sdktags.AllAttribute(opts...)}
}

func fromMeta(meta any) tags.Policy { return *meta.(*tags.Policy) }

// plan gives the new value of each key of tags_all that changes, or "?" for its size.
func plan(s attrs, state kv, config raw, meta any) (kv, error) {
	var prior *terraform.InstanceState
	if state != nil {
		prior = &terraform.InstanceState{ID: "1", Attributes: state}
	}
	r := &schema.Resource{Schema: s, CustomizeDiff: sdktags.CustomizeDiff(fromMeta)}
	diff, err := r.Diff(context.Background(), prior, terraform.NewResourceConfigRaw(config), meta)
	planned := kv{}
	if diff != nil {
		for k, a := range diff.Attributes {
			if key, ok := strings.CutPrefix(k, "tags_all."); ok && a.NewComputed {
				return kv{key: "?"}, err
			} else if ok {
				planned[key] = a.New
			}
		}
	}
	return planned, err
}

func TestConfigure(t *testing.T) {
	blocks := attrs{"default_tags": sdktags.DefaultsBlock(), "ignore_tags": sdktags.IgnoreBlock()}
	block := func(body raw) []any { return []any{body} }
	labels := tags.Named("labels")
	for name, c := range map[string]struct {
		schema attrs
		config raw
		opt    tags.Option
		want   string
	}{
		"nothing":           {blocks, nil, nil, "map[a:1]"},
		"empty blocks":      {blocks, raw{"default_tags": block(raw{}), "ignore_tags": block(raw{})}, nil, "map[a:1]"},
		"the block wins":    {blocks, raw{"default_tags": block(raw{"tags": raw{"d": "2"}})}, tags.Defaults(kv{"d": "1", "e": "1"}), "map[a:1 d:2 e:1]"},
		"ignore rules":      {blocks, raw{"ignore_tags": block(raw{"key_suffixes": []any{"a"}})}, nil, `key "a" in the resource's tags: it is both configured and ignored, by the suffix "a" of ignore_tags`},
		"labels":            {attrs{"default_labels": sdktags.DefaultsBlock(labels)}, raw{"default_labels": block(raw{"labels": raw{"d": "1"}})}, labels, "map[a:1 d:1]"},
		"own attribute":     {attrs{"default_tags": sdktags.Attribute()}, raw{"default_tags": raw{"d": "1"}}, tags.DefaultsAttribute("default_tags"), "map[a:1 d:1]"},
		"unnamed attribute": {attrs{"default_tags": sdktags.Attribute()}, raw{"default_tags": raw{"d": "1"}}, nil, `provider block "default_tags": it has no attribute "tags": build it with DefaultsBlock and the options given to Configure`},
		"missing attribute": {blocks, nil, tags.DefaultsAttribute("x"), `provider attribute "x", named by tags.DefaultsAttribute: not in the schema`},
		"two blocks":        {blocks, raw{"default_tags": []any{raw{"tags": raw{"d": "1"}}, raw{"tags": raw{"e": "1"}}}}, nil, `provider block "default_tags": at most one is allowed, found 2`},
		"no blocks":         {blocks, nil, labels, `the provider's schema has no "default_labels" block: add sdktags.DefaultsBlock() under that name, and sdktags.IgnoreBlock() as "ignore_labels", with the options given to Configure`},
	} {
		var all kv
		var err error
		p := &schema.Provider{Schema: c.schema, ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			var policy tags.Policy
			if policy, err = sdktags.Configure(d, c.opt); err == nil {
				all, _, err = policy.Plan(nil, kv{"a": "1"})
			}
			return nil, nil
		}}
		same(t, name, p.Configure(t.Context(), terraform.NewResourceConfigRaw(c.config)), nil)
		same(t, name, outcome(all, err), c.want)
	}
}

func TestCustomizeDiff(t *testing.T) {
	stored := kv{"tags.%": "1", "tags.a": "1", "tags_all.%": "2", "tags_all.a": "1", "tags_all.d": "1"}
	for name, c := range map[string]struct {
		state      kv
		tags, meta any
		want       string
	}{
		"create":          {nil, raw{"a": "1"}, &withDefault, "map[%:2 a:1 d:1]"},
		"no change":       {stored, raw{"a": "1"}, &withDefault, "map[]"},
		"update":          {stored, raw{"a": "2"}, &withDefault, "map[a:2]"},
		"an empty value":  {stored, raw{"a": ""}, &withDefault, "map[%:?]"},
		"an unknown":      {stored, raw{"a": sdkvalue.Unknown}, &withDefault, "map[%:?]"},
		"an unknown map":  {stored, sdkvalue.Unknown, &withDefault, "map[%:?]"},
		"old state":       {kv{"tags.%": "1", "tags.a": "1"}, raw{"a": "1"}, &tags.Policy{}, "map[]"},
		"nil meta":        {stored, raw{"a": "2"}, nil, "map[]"},
		"nil pointer":     {stored, raw{"a": "2"}, (*tags.Policy)(nil), "map[]"},
		"the wrong meta":  {stored, raw{"a": "2"}, 1, "the policy callback of sdktags.CustomizeDiff: recovered from a panic: interface conversion: interface {} is int, not *tags.Policy"},
		"an unstored key": {nil, raw{"%": "1"}, &withDefault, `key "%" in the resource's tags: the plugin SDK cannot store this key, which it uses for the size of a collection`},
	} {
		same(t, name, outcome(plan(tagged(), c.state, raw{"tags": c.tags}, c.meta)), c.want)
	}
}

func TestCreateInAUnitTest(t *testing.T) {
	for _, opt := range []tags.Option{nil, tags.CreateOnly()} {
		for _, id := range []string{"", "set first"} {
			d, p := schema.TestResourceDataRaw(t, tagged(opt), raw{"tags": raw{"a": "1"}}), withDefault.With(opt)
			d.SetId(id)
			change, err := sdktags.Changes(d, p)
			same(t, id, outcome(change.Set, err), "map[a:1 d:1]")

			d.SetId("1")
			err = errors.Join(d.Set("tags", change.All), sdktags.Set(d, p, change.All))
			same(t, id, outcome([]any{d.Get("tags"), d.Get("tags_all")}, err), "[map[a:1] map[a:1 d:1]]")
		}
	}
}

func TestReadInAUnitTest(t *testing.T) {
	for _, c := range []struct {
		state kv
		opt   tags.Option
		want  string
	}{
		{kv{"tags.%": "1", "tags.d": "1", "tags_all.%": "1", "tags_all.d": "1"}, tags.Exclusive(), "map[d:1 x:1]"},
		{nil, nil, "map[x:1]"},
		{nil, tags.CreateOnly(), "map[]"},
	} {
		d := (&schema.Resource{Schema: tagged()}).Data(&terraform.InstanceState{ID: "1", Attributes: c.state})
		err := sdktags.Set(d, withDefault.With(c.opt), kv{"d": "1", "x": "1"})
		same(t, "tags", outcome(d.Get("tags"), err), c.want)
		same(t, "tags_all", outcome(d.Get("tags_all"), err), "map[d:1 x:1]")
	}
}

func TestWrongSchemas(t *testing.T) {
	own, all := sdktags.Attribute(), sdktags.AllAttribute()
	for want, s := range map[string]attrs{
		`the resource's schema has no attribute "tags": add sdktags.Attribute() under that name`:                               {"tags_all": all},
		`the resource's schema has no attribute "tags_all": add sdktags.AllAttribute() under that name`:                        {"tags": own},
		`attribute "tags" is a string: use sdktags.Attribute(), or the methods of tags.Policy for tags of another shape`:       {"tags": {Type: schema.TypeString, Optional: true}, "tags_all": all},
		`attribute "tags" is a set of string: give tags.StringSet() to both the policy and sdktags.Attribute(), or to neither`: tagged(tags.StringSet()),
	} {
		d := schema.TestResourceDataRaw(t, s, nil)
		same(t, "CustomizeDiff", outcome(plan(s, nil, nil, &withDefault)), want)
		same(t, "Changes", outcome(sdktags.Changes(d, withDefault)), want)
		same(t, "Set", outcome(nil, sdktags.Set(d, withDefault, nil)), want)
	}
	same(t, "not computed", outcome(plan(attrs{"tags": own, "tags_all": own}, nil, nil, &withDefault)),
		`attribute "tags_all" must be Computed, as sdktags.AllAttribute() is: SetNew only operates on computed keys - tags_all is not one`)
}

func TestNilArguments(t *testing.T) {
	const want = "the ResourceData is nil"
	same(t, "Configure", outcome(sdktags.Configure(nil)), want)
	same(t, "Changes", outcome(sdktags.Changes(nil, tags.Policy{})), want)
	same(t, "Set", outcome(nil, sdktags.Set(nil, tags.Policy{}, nil)), want)
	same(t, "CustomizeDiff", outcome(nil, sdktags.CustomizeDiff(nil)(t.Context(), nil, nil)), "sdktags.CustomizeDiff needs a ResourceDiff and a function that returns the policy")
}

func TestConcurrentPlans(t *testing.T) {
	var wg sync.WaitGroup
	s := tagged()
	for i := range 10 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			same(t, "plan", outcome(plan(s, nil, raw{"tags": raw{"a": fmt.Sprint(i)}}, &withDefault)), fmt.Sprintf("map[%%:2 a:%d d:1]", i))
		}()
	}
	wg.Wait()
}
