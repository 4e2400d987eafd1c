package tfsteady_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// BenchmarkPlanTags plans an update of one tag. A fifth of the tags are defaults.
// At 50 the fixed resource also checks AWS's rules, which the naive one does not.
// Those allow no more, so at 500 it is a kind without limits.
func BenchmarkPlanTags(b *testing.B) {
	for _, size := range []struct {
		n     int
		fixed string
	}{{50, "bucket"}, {500, "topic"}} {
		for _, sdk := range [][2]string{{"sdk", "example_"}, {"framework", "example_fw_"}} {
			name := fmt.Sprint(sdk[0], "/tags=", size.n)
			run(b, name+"/tfsteady", planTags(b, sdk[1]+size.fixed, size.n))
			run(b, name+"/naive", planTags(b, sdk[1]+"naive_bucket", size.n))
		}
	}
}

func planTags(b *testing.B, resourceType string, n int) func() bool {
	type values = map[string]tftypes.Value
	text := func(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }
	tagMap := func(layers ...values) tftypes.Value {
		all := values{}
		for _, l := range layers {
			maps.Copy(all, l)
		}
		return tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, all)
	}
	// object leaves out what the type lacks, and fills the rest with nulls.
	object := func(ty tftypes.Type, attrs values) *tfprotov5.DynamicValue {
		all := values{}
		for name, t := range ty.(tftypes.Object).AttributeTypes {
			all[name] = tftypes.NewValue(t, nil)
			if v, ok := attrs[name]; ok {
				all[name] = v
			}
		}
		v, err := tfprotov5.NewDynamicValue(ty, tftypes.NewValue(ty, all))
		if err != nil {
			b.Fatal(err)
		}
		return &v
	}

	defaults, own := values{}, values{}
	for i := range n {
		layer := own
		if i%5 == 0 {
			layer = defaults
		}
		layer[fmt.Sprint("CostCenter", i)] = text(fmt.Sprint("platform-team-", i))
	}
	edit := values{"CostCenter1": text("edited")}

	server, err := provider.Provider{Cloud: &cloud.Cloud{}}.Server()
	if err != nil {
		b.Fatal(err)
	}
	schemas, err := server.GetProviderSchema(b.Context(), &tfprotov5.GetProviderSchemaRequest{})
	if err != nil {
		b.Fatal(err)
	}
	block := tftypes.NewValue(tftypes.Object{AttributeTypes: map[string]tftypes.Type{"tags": tagMap().Type()}}, values{"tags": tagMap(defaults)})
	configured, err := server.ConfigureProvider(b.Context(), &tfprotov5.ConfigureProviderRequest{
		Config: object(schemas.Provider.ValueType(), values{"default_tags": tftypes.NewValue(tftypes.List{ElementType: block.Type()}, []tftypes.Value{block})}),
	})
	if err != nil || len(configured.Diagnostics) > 0 {
		b.Fatal(err, configured)
	}

	ty := schemas.ResourceSchemas[resourceType].ValueType()
	state := func(tags tftypes.Value) *tfprotov5.DynamicValue {
		return object(ty, values{"id": text("b"), "name": text("b"), "revision": text("0"), "tags": tags, "tags_all": tagMap(defaults, own)})
	}
	req := &tfprotov5.PlanResourceChangeRequest{
		TypeName:         resourceType,
		PriorState:       state(tagMap(own)),
		ProposedNewState: state(tagMap(own, edit)),
		Config:           object(ty, values{"name": text("b"), "tags": tagMap(own, edit)}),
	}

	resp, err := server.PlanResourceChange(b.Context(), req)
	if err != nil || len(resp.Diagnostics) > 0 {
		b.Fatal(err, resp)
	}
	var planned values
	if v, err := resp.PlannedState.Unmarshal(ty); err != nil || v.As(&planned) != nil || !planned["tags_all"].Equal(tagMap(defaults, own, edit)) {
		b.Fatalf("%s planned %v, %v", resourceType, v, err)
	}
	return func() bool {
		resp, err := server.PlanResourceChange(b.Context(), req)
		return err == nil && len(resp.Diagnostics) == 0
	}
}
