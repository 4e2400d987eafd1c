package sdkguard

import (
	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

// schemaOf panics if the SDK hides the schema, which each guard reports as an error.
// To go on without it would take a write-only value for a change.
func schemaOf(d *schema.ResourceDiff) sdkvalue.Attributes {
	attributes, err := sdkvalue.SchemaOf(d)
	if err != nil {
		panic(err)
	}
	return attributes
}

// storedConfig is the configuration as far as a state can hold it: write-only
// values are null.
func storedConfig(d *schema.ResourceDiff) hcty.Value {
	return withoutWriteOnly(d.GetRawConfig(), schemaOf(d))
}

func withoutWriteOnly(v hcty.Value, attributes sdkvalue.Attributes) hcty.Value {
	if v.IsNull() || !v.IsKnown() || v.LengthInt() == 0 {
		return v
	}
	if v.Type().IsListType() {
		blocks := v.AsValueSlice()
		for i, block := range blocks {
			blocks[i] = withoutWriteOnly(block, attributes)
		}
		return hcty.ListVal(blocks)
	}
	if !v.Type().IsObjectType() {
		return v // the SDK allows no write-only attribute in a set
	}
	members := v.AsValueMap()
	for name, attribute := range attributes {
		block, isBlock := attribute.Elem.(*schema.Resource)
		switch {
		case attribute.WriteOnly:
			members[name] = hcty.NullVal(members[name].Type())
		case isBlock:
			members[name] = withoutWriteOnly(members[name], block.SchemaMap())
		}
	}
	return hcty.ObjectVal(members)
}
