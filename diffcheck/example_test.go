package diffcheck_test

import (
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
)

var server = &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{
	"name": {AttributeType: cty.String, Required: true},
	"id":   {AttributeType: cty.String, Computed: true},
}}

func serverVal(name string, id cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(name), "id": id})
}

func ExampleImpliedType() {
	ty, err := diffcheck.ImpliedType(server)
	fmt.Println(ty.AttributeType("id").FriendlyName(), err)
	// Output: string <nil>
}

func ExamplePropose() {
	proposed, err := diffcheck.Propose(server, serverVal("old", cty.StringVal("i-1")), serverVal("new", cty.NullVal(cty.String)))
	fmt.Println(proposed.GetAttr("name").AsString(), proposed.GetAttr("id").AsString(), err)
	// Output: new i-1 <nil>
}

func ExamplePlan() {
	config := serverVal("Web", cty.NullVal(cty.String))
	found, err := diffcheck.Plan(server, cty.NullVal(config.Type()), config, serverVal("web", cty.UnknownVal(cty.String)))
	fmt.Println(found[0].Redacted(), err)
	fmt.Println(found[0].Cause)
	// Output:
	// .name: planned value cty.StringVal("web") does not match config value cty.StringVal("Web") <nil>
	// letter-case
}

func ExampleFinalPlan() {
	found, err := diffcheck.FinalPlan(server, serverVal("web", cty.StringVal("i-1")), serverVal("web", cty.UnknownVal(cty.String)))
	fmt.Println(found[0].Redacted(), err)
	// Output: .id: was known, but now unknown <nil>
}

func ExampleResult() {
	planned := serverVal("web", cty.UnknownVal(cty.String))
	found, err := diffcheck.Result(server, planned, cty.NullVal(planned.Type()))
	fmt.Println(found[0].Redacted(), err)
	// Output: Root object was present, but now absent <nil>
}

func ExampleActions() {
	fmt.Println(diffcheck.Actions(diffcheck.Update, diffcheck.NoOp))
	fmt.Println(diffcheck.Actions(diffcheck.Update, diffcheck.DeleteThenCreate))
	// Output:
	// []
	// [changed the planned action from Update to DeleteThenCreate]
}

func ExampleLegacy() {
	plan := &diffcheck.Diff{Attributes: map[string]diffcheck.AttrDiff{"rule.1777926588.name": {New: "daily"}}}
	apply := &diffcheck.Diff{Attributes: map[string]diffcheck.AttrDiff{"rule.1267605411.name": {New: "daily"}}}
	for _, f := range diffcheck.Legacy(plan, apply) {
		fmt.Println(f.Redacted(), f.Cause)
	}
	// Output:
	// attribute mismatch: rule.1777926588.name unstable-set-hash
	// extra attributes: rule.1267605411.name unstable-set-hash
}
