package hashtest_test

import (
	"fmt"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/hashing/hashtest"
)

func ExampleAudit() {
	rule := &schema.Schema{
		Type: schema.TypeSet, Optional: true,
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true},
			"port": {Type: schema.TypeInt, Required: true},
		}},
		Set: func(v any) int { return schema.HashString(v.(map[string]any)["name"]) },
	}
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_firewall": {Schema: map[string]*schema.Schema{"rule": rule}}}}
	for _, problem := range hashtest.Audit(provider) {
		fmt.Println(problem)
	}
	fmt.Println(len(hashtest.Audit(provider, hashtest.Accept("acme_firewall.rule.port"))))
	// Output:
	// acme_firewall.rule: collision: {name = "name-1", port = 1} and {name = "name-1", port = 2} have the same hash
	// 0
}

func ExampleElement() {
	ports := &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
		"port": {Type: schema.TypeInt, Required: true},
		"note": {Type: schema.TypeString, Optional: true},
	}}}
	// In a property, use Draw in place of Example.
	block := hashtest.Element(ports).Example(1).(map[string]any)
	fmt.Printf("%T %T\n", block["port"], block["note"])
	// Output: int string
}

func ExampleCmpSets() {
	want := map[string]any{"zones": schema.NewSet(schema.HashString, []any{"a", "b"})}
	got := map[string]any{"zones": schema.NewSet(hashing.Value, []any{"b", "a"})}
	fmt.Println(cmp.Equal(want, got, hashtest.CmpSets()))
	// Output: true
}
