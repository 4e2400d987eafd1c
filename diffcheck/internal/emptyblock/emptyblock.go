// Package emptyblock gives the value of a block in which nothing is written.
package emptyblock

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/convert"
)

// Of returns that value for a block whose values have the type ty.
func Of(block *tfjson.SchemaBlock, ty cty.Type) cty.Value {
	members := make(map[string]cty.Value, len(ty.AttributeTypes()))
	for name, memberType := range ty.AttributeTypes() {
		members[name] = Absent(block.NestedBlocks[name], memberType)
	}
	return cty.ObjectVal(members)
}

// Absent returns the value of a nested block that is not written. nested is nil for an attribute.
func Absent(nested *tfjson.SchemaBlockType, ty cty.Type) cty.Value {
	if nested == nil {
		return cty.NullVal(ty)
	}
	switch nested.NestingMode {
	case tfjson.SchemaNestingModeGroup:
		return Of(nested.Block, ty)
	case tfjson.SchemaNestingModeMap:
		return convert.Keyed(ty, nil)
	case tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet:
		return convert.Sequence(ty, nil)
	}
	return cty.NullVal(ty)
}
