package hashing_test

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/hashing"
)

var ruleBlock = &schema.Resource{Schema: map[string]*schema.Schema{
	"name": {Type: schema.TypeString, Required: true},
	"zone": {Type: schema.TypeString, Optional: true, Computed: true},
	"tags": {Type: schema.TypeMap, Optional: true},
}}

func ExampleResource() {
	rules := schema.NewSet(hashing.Resource(ruleBlock), []any{
		map[string]any{"name": "daily", "zone": "", "tags": map[string]any{"a": "1", "b": "2"}},
	})
	fmt.Println(rules.Contains(map[string]any{"name": "daily", "tags": map[string]string{"b": "2", "a": "1"}}))
	// Output: true
}

func ExampleSchema() {
	names := []any{"plumless", "buckeroo"}
	fmt.Println(schema.NewSet(schema.HashString, names).Len())
	fmt.Println(schema.NewSet(hashing.Schema(&schema.Schema{Type: schema.TypeString}), names).Len())
	// Output:
	// 1
	// 2
}

func ExampleValue() {
	fmt.Println(hashing.Value([]string{"a", "b"}) == hashing.Value([]any{"a", "b"}))
	fmt.Println(hashing.Value([]string{"a", "b"}) == hashing.Value([]string{"b", "a"}))
	// Output:
	// true
	// false
}

func ExampleOmit() {
	hash := hashing.Resource(ruleBlock, hashing.Omit("zone"))
	fmt.Println(hash(map[string]any{"name": "daily"}) == hash(map[string]any{"name": "daily", "zone": "a"}))
	// Output: true
}

func ExampleNormalize() {
	hash := hashing.Resource(ruleBlock, hashing.Normalize("name", strings.ToLower))
	fmt.Println(hash(map[string]any{"name": "Daily"}) == hash(map[string]any{"name": "DAILY"}))
	// Output: true
}

func ExampleRewrite() {
	hash := hashing.Resource(ruleBlock, hashing.Rewrite(func(rule map[string]any) {
		if rule["name"] == "global" {
			delete(rule, "zone")
		}
	}))
	for _, name := range []string{"global", "daily"} {
		fmt.Println(name, hash(map[string]any{"name": name, "zone": "a"}) == hash(map[string]any{"name": name, "zone": "b"}))
	}
	// Output:
	// global true
	// daily false
}

func ExampleElements() {
	apply := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("plan")
		rules, err := hashing.Elements(d, "rule")
		fmt.Println("Get:", d.Get("rule").(*schema.Set).Len(), "Elements:", rules)
		return diag.FromErr(errors.Join(err, d.Set("rule", rules)))
	}
	r := &schema.Resource{
		Schema:        map[string]*schema.Schema{"rule": {Type: schema.TypeSet, Required: true, Elem: ruleBlock, Set: hashing.Resource(ruleBlock)}},
		CreateContext: apply, UpdateContext: apply,
	}

	var state *terraform.InstanceState
	for _, team := range []string{"a", "b"} {
		config := map[string]any{"rule": []any{map[string]any{"name": "daily", "tags": map[string]any{"team": team}}}}
		diff, _ := r.Diff(context.Background(), state, terraform.NewResourceConfigRaw(config), nil)
		state, _ = r.Apply(context.Background(), state, diff, nil)
	}
	// Output:
	// Get: 1 Elements: [map[name:daily tags:map[team:a] zone:]]
	// Get: 2 Elements: [map[name:daily tags:map[team:b] zone:]]
}
