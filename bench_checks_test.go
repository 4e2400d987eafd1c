package tfsteady_test

import (
	"fmt"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
)

func BenchmarkFinalPlan(b *testing.B) {
	text := &tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true, Computed: true}
	named := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"name": text}}
	s := &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{"rule": {NestingMode: "set", Block: &tfjson.SchemaBlock{
		Attributes:   map[string]*tfjson.SchemaAttribute{"name": text, "protocol": text, "source": text},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{"peer": {NestingMode: "map", Block: named}},
	}}}}
	rules := func(n int, source cty.Value, nameInMap bool) cty.Value {
		blocks := make([]cty.Value, n)
		for i := range blocks {
			name, peer := cty.StringVal(fmt.Sprint("rule-", i)), cty.StringVal("peer")
			if nameInMap {
				name, peer = peer, name
			}
			blocks[i] = cty.ObjectVal(map[string]cty.Value{
				"name": name, "protocol": cty.StringVal("tcp"), "source": source,
				"peer": cty.MapVal(map[string]cty.Value{"a": cty.ObjectVal(map[string]cty.Value{"name": peer})}),
			})
		}
		return cty.ObjectVal(map[string]cty.Value{"rule": cty.SetVal(blocks)})
	}
	for _, c := range []struct {
		name     string
		source   cty.Value
		findings int // for each block
	}{
		{"usual", cty.UnknownVal(cty.String), 0},
		{"all-differ", cty.StringVal("sg-2"), 1},
		// Terraform overlooks renamed keys of a map of blocks, so what is in one cannot be indexed.
		{"worst", cty.UnknownVal(cty.String), 0},
	} {
		for _, n := range []int{100, 1000, 10000} {
			b.Run(fmt.Sprint(c.name, "/blocks=", n), func(b *testing.B) {
				if n > 1000 && testing.Short() {
					b.Skip("slow")
				}
				planned, final := rules(n, c.source, c.name == "worst"), rules(n, cty.StringVal("sg-1"), c.name == "worst")
				run(b, "tfsteady", func() bool {
					found, err := diffcheck.FinalPlan(s, planned, final)
					return err == nil && len(found) == n*c.findings
				})
				run(b, "AsValueSlice", func() bool {
					return len(planned.GetAttr("rule").AsValueSlice()) == len(final.GetAttr("rule").AsValueSlice())
				})
			})
		}
	}
}
