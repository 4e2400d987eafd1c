package plantest

import (
	"fmt"
	"sync"

	"github.com/hashicorp/hcl/v2/hcldec"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/convert"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// schemas converts each schema on first use: a provider may have thousands.
type schemas struct {
	provider  func() (*schema, error)
	resources map[string]func() (*schema, error)
	meta      func() (*schema, error) // nil if the provider has none

	optional, plansDestroy bool
}

type schema struct {
	name    string
	version int64
	block   *tfjson.SchemaBlock
	ty      cty.Type
	spec    hcldec.Spec
}

func newSchemas(resp *tfprotov6.GetProviderSchemaResponse) *schemas {
	s := &schemas{provider: lazySchema("provider", resp.Provider), resources: map[string]func() (*schema, error){}}
	for name, r := range resp.ResourceSchemas {
		s.resources[name] = lazySchema(name, r)
	}
	if resp.ProviderMeta != nil && resp.ProviderMeta.Block != nil {
		s.meta = lazySchema("provider_meta", resp.ProviderMeta)
	}
	if c := resp.ServerCapabilities; c != nil {
		s.optional, s.plansDestroy = c.GetProviderSchemaOptional, c.PlanDestroy
	}
	return s
}

func lazySchema(name string, from *tfprotov6.Schema) func() (*schema, error) {
	return sync.OnceValues(func() (_ *schema, err error) {
		defer safe.Recover(&err, "the schema of "+name)
		s := &schema{name: name, block: &tfjson.SchemaBlock{}}
		if from != nil && from.Block != nil {
			s.version, s.block = from.Version, convertBlock(from.Block)
		}
		if s.ty, err = diffcheck.ImpliedType(s.block); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		s.spec = blockSpec(s.block, s.ty)
		return s, nil
	})
}

const (
	single = tfjson.SchemaNestingModeSingle
	group  = tfjson.SchemaNestingModeGroup
	list   = tfjson.SchemaNestingModeList
	set    = tfjson.SchemaNestingModeSet
	keyed  = tfjson.SchemaNestingModeMap
)

// nestings is by the protocol's numbers, which blocks and attributes share.
var nestings = map[int32]tfjson.SchemaNestingMode{1: single, 2: list, 3: set, 4: keyed, 5: group}

func convertBlock(b *tfprotov6.SchemaBlock) *tfjson.SchemaBlock {
	out := &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{}}
	if b == nil {
		return out
	}
	out.Attributes = convertAttributes(b.Attributes)
	for _, n := range b.BlockTypes {
		out.NestedBlocks[n.TypeName] = &tfjson.SchemaBlockType{
			NestingMode: nestings[int32(n.Nesting)], Block: convertBlock(n.Block),
			MinItems: uint64(max(n.MinItems, 0)), MaxItems: uint64(max(n.MaxItems, 0)),
		}
	}
	return out
}

func convertAttributes(attrs []*tfprotov6.SchemaAttribute) map[string]*tfjson.SchemaAttribute {
	out := make(map[string]*tfjson.SchemaAttribute, len(attrs))
	for _, a := range attrs {
		attr := &tfjson.SchemaAttribute{
			Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
			Description: a.Description,
		}
		if n := a.NestedType; n != nil {
			attr.AttributeNestedType = &tfjson.SchemaNestedAttributeType{NestingMode: nestings[int32(n.Nesting)], Attributes: convertAttributes(n.Attributes)}
		} else {
			attr.AttributeType = convert.TypeFromProto(a.Type)
		}
		out[a.Name] = attr
	}
	return out
}

// blockSpec tells HCL how to decode a block whose values have the type ty.
func blockSpec(b *tfjson.SchemaBlock, ty cty.Type) hcldec.Spec {
	spec := hcldec.ObjectSpec{}
	for name, a := range b.Attributes {
		spec[name] = &hcldec.AttrSpec{Name: name, Type: writtenType(a), Required: a.Required}
	}
	for name, n := range b.NestedBlocks {
		inner := elementType(n, ty.AttributeType(name))
		nested, dynamic := blockSpec(n.Block, inner), ty.AttributeType(name) == cty.DynamicPseudoType
		atLeast, atMost := int(min(n.MinItems, 1<<20)), int(min(n.MaxItems, 1<<20))
		switch mode := n.NestingMode; {
		case mode == single:
			spec[name] = &hcldec.BlockSpec{TypeName: name, Nested: nested, Required: atLeast == 1}
		case mode == group:
			spec[name] = &hcldec.DefaultSpec{
				Primary: &hcldec.BlockSpec{TypeName: name, Nested: nested},
				Default: &hcldec.LiteralSpec{Value: emptyObject(n.Block, inner)},
			}
		case mode == set:
			spec[name] = &hcldec.BlockSetSpec{TypeName: name, Nested: nested, MinItems: atLeast, MaxItems: atMost}
		case mode == list && dynamic:
			spec[name] = &hcldec.BlockTupleSpec{TypeName: name, Nested: nested, MinItems: atLeast, MaxItems: atMost}
		case mode == list:
			spec[name] = &hcldec.BlockListSpec{TypeName: name, Nested: nested, MinItems: atLeast, MaxItems: atMost}
		case dynamic:
			spec[name] = &hcldec.BlockObjectSpec{TypeName: name, Nested: nested, LabelNames: []string{"key"}}
		default:
			spec[name] = &hcldec.BlockMapSpec{TypeName: name, Nested: nested, LabelNames: []string{"key"}}
		}
	}
	return spec
}

// elementType is the type of one block of n, whose blocks together have the type ty.
func elementType(n *tfjson.SchemaBlockType, ty cty.Type) cty.Type {
	switch {
	case ty.IsCollectionType():
		return ty.ElementType()
	case ty == cty.DynamicPseudoType:
		ty, _ = diffcheck.ImpliedType(n.Block) // it is part of a schema that passed
	}
	return ty
}

// writtenType lets a configuration leave out a nested attribute's optional members.
func writtenType(a *tfjson.SchemaAttribute) cty.Type {
	n := a.AttributeNestedType
	if n == nil {
		return a.AttributeType
	}
	types, optional := map[string]cty.Type{}, []string{}
	for name, inner := range n.Attributes {
		if types[name] = writtenType(inner); !inner.Required {
			optional = append(optional, name)
		}
	}
	switch object := cty.ObjectWithOptionalAttrs(types, optional); n.NestingMode {
	case list:
		return cty.List(object)
	case set:
		return cty.Set(object)
	case keyed:
		return cty.Map(object)
	default:
		return object
	}
}
