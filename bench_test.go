package tfsteady_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/sdkdiff"
	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/tags"
)

// run benchmarks f, which reports whether it got the expected result.
func run(b *testing.B, name string, f func() bool) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if !f() {
				b.Fatal("wrong result")
			}
		}
	})
}

func ruleBlock(tagCount int) (*schema.Resource, any) {
	optional := func(t schema.ValueType, elem any) *schema.Schema {
		return &schema.Schema{Type: t, Optional: true, Elem: elem}
	}
	text, number := optional(schema.TypeString, nil), optional(schema.TypeInt, nil)
	r := &schema.Resource{Schema: map[string]*schema.Schema{
		"rule_name": text, "target_vault_name": text, "schedule": text, "start_window": number, "completion_window": number,
		"lifecycle":           optional(schema.TypeList, &schema.Resource{Schema: map[string]*schema.Schema{"cold_storage_after": number, "delete_after": number}}),
		"recovery_point_tags": optional(schema.TypeMap, text),
	}}
	labels := map[string]any{}
	for i := range tagCount {
		labels[fmt.Sprint("CostCenter", i)] = fmt.Sprint("platform-team-", i)
	}
	return r, map[string]any{
		"rule_name": "DailyBackups", "target_vault_name": "ProductionVault", "schedule": "cron(0 12 * * ? *)", "start_window": 60, "completion_window": 180,
		"lifecycle":           []any{map[string]any{"cold_storage_after": 30, "delete_after": 120}},
		"recovery_point_tags": labels,
	}
}

// visit is the floor of any hash: it reaches each entry and reads no bytes.
func visit(v any) (n int) {
	switch v := v.(type) {
	case string:
		return len(v)
	case int:
		return v
	case []any:
		for _, e := range v {
			n += visit(e)
		}
	case map[string]any:
		for k, e := range v {
			n += len(k) + visit(e)
		}
	}
	return n
}

func BenchmarkHash(b *testing.B) {
	for _, n := range []int{10, 100, 1000} {
		r, element := ruleBlock(n)
		ours, sdk := hashing.Resource(r), schema.HashResource(r)
		run(b, fmt.Sprint("tags=", n, "/tfsteady"), func() bool { return ours(element) != 0 })
		run(b, fmt.Sprint("tags=", n, "/sdk"), func() bool { return sdk(element) != 0 })
		run(b, fmt.Sprint("tags=", n, "/floor"), func() bool { return visit(element) != 0 })
	}
	var id any = "sg-0123456789abcdef0"
	text := &schema.Schema{Type: schema.TypeString}
	ours, sdk := hashing.Schema(text), schema.HashSchema(text)
	run(b, "string/tfsteady", func() bool { return ours(id) != 0 })
	run(b, "string/sdk", func() bool { return sdk(id) != 0 })
	run(b, "string/sdk-HashString", func() bool { return schema.HashString(id) != 0 })
}

func BenchmarkLegacy(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		blocks := func(prefix string) *terraform.InstanceDiff {
			d := terraform.NewInstanceDiff()
			for i := range n {
				for _, name := range []string{"cidr", "description", "from_port", "protocol", "source", "to_port"} {
					d.Attributes[fmt.Sprint("rule.", prefix, 1e9+7919*i, ".", name)] = &terraform.ResourceAttrDiff{New: "x"}
				}
			}
			return d
		}
		plan, apply := blocks("~"), blocks("")
		p, a := sdkdiff.From(plan), sdkdiff.From(apply)
		run(b, fmt.Sprint("blocks=", n, "/tfsteady"), func() bool { return len(diffcheck.Legacy(p, a)) == 0 })
		if n <= 1000 { // it takes minutes at 10,000
			run(b, fmt.Sprint("blocks=", n, "/sdk"), func() bool { same, _ := plan.Same(apply); return same })
		}
	}
}

func BenchmarkMerge(b *testing.B) {
	for _, n := range []int{50, 500} {
		layer := func(prefix string) cty.Value {
			m := map[string]cty.Value{}
			for i := range n {
				m[fmt.Sprint(prefix, i)] = cty.StringVal(fmt.Sprint("value-", i))
			}
			return cty.MapVal(m)
		}
		defaults, resource := layer("Default"), layer("Resource")
		run(b, fmt.Sprint("tags=", n, "/tfsteady"), func() bool {
			merged, err := tags.Merge(defaults, resource)
			return err == nil && merged.LengthInt() == 2*n
		})
		run(b, fmt.Sprint("tags=", n, "/naive"), func() bool {
			m := make(map[string]cty.Value, 2*n)
			for _, v := range []cty.Value{defaults, resource} {
				for it := v.ElementIterator(); it.Next(); {
					k, e := it.Element()
					m[k.AsString()] = e
				}
			}
			return cty.MapVal(m).LengthInt() == 2*n
		})
	}
}

const azureID = "/subscriptions/00000000-1111-2222-3333-444444444444/resourceGroups/My-Group/providers/Microsoft.Web/serverFarms/Plan1"

func BenchmarkEqual(b *testing.B) {
	for _, c := range [][2]string{{"identical", strings.Clone(azureID)}, {"upper", strings.ToUpper(azureID)}} {
		run(b, c[0]+"/tfsteady", func() bool { return idnorm.Equal(azureID, c[1]) })
		run(b, c[0]+"/EqualFold", func() bool { return strings.EqualFold(azureID, c[1]) })
	}
}

func BenchmarkSplit(b *testing.B) {
	const id = "sg-0123456789abcdef0,ingress,tcp,443,10.0.0.0/16"
	run(b, "tfsteady", func() bool {
		parts, err := idnorm.Split(id, ",", 5)
		return err == nil && len(parts) == 5
	})
	run(b, "SplitN", func() bool { return len(strings.SplitN(id, ",", 5)) == 5 })
}

func BenchmarkTemplate(b *testing.B) {
	t, err := idnorm.NewTemplate("/subscriptions/{s}/resourceGroups/{g}/providers/Microsoft.Web/serverFarms/{name}")
	if err != nil {
		b.Fatal(err)
	}
	re := regexp.MustCompile(`(?i)^/subscriptions/([^/]+)/resourceGroups/([^/]+)/providers/Microsoft\.Web/serverFarms/([^/]+)$`)
	run(b, "tfsteady", func() bool {
		parts, err := t.Parse(azureID)
		return err == nil && len(parts) == 3
	})
	run(b, "regexp", func() bool { return len(re.FindStringSubmatch(azureID)) == 4 })
}
