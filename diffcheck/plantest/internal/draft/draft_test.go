package draft_test

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

func TestEditsShowInHCLAndKey(t *testing.T) {
	root, _ := draft.Root(&tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{"rule": {
		NestingMode: tfjson.SchemaNestingModeList,
		Block:       &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"tags": {AttributeType: cty.Map(cty.String), Optional: true}}},
	}}})
	tags := cty.MapVal(map[string]cty.Value{"for": cty.StringVal("${x}")})
	d := draft.FromState(root, cty.ObjectVal(map[string]cty.Value{"rule": cty.ListVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"tags": tags})})}))
	rule, at := draft.Place{"rule"}, draft.Place{"rule", draft.ElementKey(0), "tags"}
	seen := map[string]bool{}
	for want, d := range map[string]*draft.Draft{
		`rule { tags = { "for" = "$${x}" } }`:                    d,
		`rule { tags = { "for" = unknown("$${x}") } }`:           d.UnknownAt(at.To("for")),
		`rule { tags = unknown(null) }`:                          d.UnknownAt(at).NullAt(at),
		`rule { }`:                                               d.With(at, nil),
		`dynamic "rule" { for_each = unknown([1]) content { } }`: d.With(at, nil).UnknownAt(rule),
	} {
		if got := strings.Join(strings.Fields(d.HCL("resource", "t", "n")), " "); got != `resource "t" "n" { `+want+" }" {
			t.Errorf("got %s, want %s", got, want)
		}
		if d.AtPlan().Value().IsWhollyKnown() == strings.Contains(want, "unknown") || !d.AtApply().Value().IsWhollyKnown() || seen[d.AtPlan().Key()] {
			t.Errorf("%s: %#v has the key %s", want, d.AtPlan().Value(), d.AtPlan().Key())
		}
		seen[d.AtPlan().Key()] = true
	}
}
