// Package tfschema holds a provider's schemas, and encodes, decodes and walks their values.
package tfschema

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/convert"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// Short names for the nesting modes.
const (
	Single = tfjson.SchemaNestingModeSingle
	Group  = tfjson.SchemaNestingModeGroup
	List   = tfjson.SchemaNestingModeList
	Set    = tfjson.SchemaNestingModeSet
	Map    = tfjson.SchemaNestingModeMap
)

// Schema is that of a resource, a data source or the provider's own block.
type Schema struct {
	Name    string
	Version int64
	Block   *tfjson.SchemaBlock
	Type    cty.Type
	Checks  *diffcheck.Schema

	HasSensitive, HasWriteOnly bool // at any depth
}

// Lazy converts a schema on first use: a provider may have thousands.
type Lazy func() (*Schema, error)

// Provider is all that a provider says about itself.
type Provider struct {
	Own         Lazy
	Resources   map[string]Lazy
	DataSources map[string]Lazy
	// Versions has the schema version of each resource type.
	Versions  map[string]int64
	Functions map[string]*tfprotov6.Function
	HasMeta   bool

	// Optional says that a server works without being asked for its schema.
	Optional     bool
	PlansDestroy bool
}

// NewProvider takes in a provider's answer.
func NewProvider(resp *tfprotov6.GetProviderSchemaResponse) *Provider {
	p := &Provider{
		Own:         lazy("provider", resp.Provider),
		Resources:   map[string]Lazy{},
		DataSources: map[string]Lazy{},
		Versions:    map[string]int64{},
		Functions:   resp.Functions,
		HasMeta:     resp.ProviderMeta != nil && resp.ProviderMeta.Block != nil,
	}
	for name, s := range resp.ResourceSchemas {
		p.Resources[name] = lazy(name, s)
		if s != nil {
			p.Versions[name] = s.Version
		}
	}
	for name, s := range resp.DataSourceSchemas {
		p.DataSources[name] = lazy(name, s)
	}
	if capabilities := resp.ServerCapabilities; capabilities != nil {
		p.Optional = capabilities.GetProviderSchemaOptional
		p.PlansDestroy = capabilities.PlanDestroy
	}
	return p
}

// ResourceNames returns the resource types, sorted.
func (p *Provider) ResourceNames() []string { return slices.Sorted(maps.Keys(p.Resources)) }

// Parameter returns the one that takes a function's i-th argument.
func Parameter(signature *tfprotov6.Function, i int) *tfprotov6.FunctionParameter {
	if i < len(signature.Parameters) {
		return signature.Parameters[i]
	}
	return signature.VariadicParameter
}

func lazy(name string, from *tfprotov6.Schema) Lazy {
	return sync.OnceValues(func() (_ *Schema, err error) {
		defer safe.Recover(&err, "the schema of "+name)
		s := &Schema{Name: name, Block: &tfjson.SchemaBlock{}}
		if from != nil && from.Block != nil {
			s.Version = from.Version
			s.Block = convertBlock(from.Block)
		}
		s.Checks, err = diffcheck.NewSchema(s.Block)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		s.Type = s.Checks.ImpliedType()
		s.HasSensitive = Has(s.Block, func(a *tfjson.SchemaAttribute) bool { return a.Sensitive })
		s.HasWriteOnly = Has(s.Block, func(a *tfjson.SchemaAttribute) bool { return a.WriteOnly })
		return s, nil
	})
}

// nestings is by the protocol's numbers, which blocks and attributes share.
var nestings = map[int32]tfjson.SchemaNestingMode{1: Single, 2: List, 3: Set, 4: Map, 5: Group}

func convertBlock(b *tfprotov6.SchemaBlock) *tfjson.SchemaBlock {
	out := &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{}}
	if b == nil {
		return out
	}
	out.Attributes = convertAttributes(b.Attributes)
	for _, nested := range b.BlockTypes {
		out.NestedBlocks[nested.TypeName] = &tfjson.SchemaBlockType{
			NestingMode: nestings[int32(nested.Nesting)],
			Block:       convertBlock(nested.Block),
			MinItems:    uint64(max(nested.MinItems, 0)),
			MaxItems:    uint64(max(nested.MaxItems, 0)),
		}
	}
	return out
}

func convertAttributes(attributes []*tfprotov6.SchemaAttribute) map[string]*tfjson.SchemaAttribute {
	out := make(map[string]*tfjson.SchemaAttribute, len(attributes))
	for _, a := range attributes {
		converted := &tfjson.SchemaAttribute{
			Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
			Description: a.Description,
		}
		if nested := a.NestedType; nested != nil {
			converted.AttributeNestedType = &tfjson.SchemaNestedAttributeType{
				NestingMode: nestings[int32(nested.Nesting)],
				Attributes:  convertAttributes(nested.Attributes),
			}
		} else {
			converted.AttributeType = convert.TypeFromProto(a.Type)
		}
		out[a.Name] = converted
	}
	return out
}

// Nested returns the content and nesting mode of a block or a nested attribute, or nil.
func Nested(block *tfjson.SchemaBlock, name string) (*tfjson.SchemaBlock, tfjson.SchemaNestingMode) {
	if nested := block.NestedBlocks[name]; nested != nil {
		return nested.Block, nested.NestingMode
	}
	if a := block.Attributes[name]; a != nil && a.AttributeNestedType != nil {
		return &tfjson.SchemaBlock{Attributes: a.AttributeNestedType.Attributes}, a.AttributeNestedType.NestingMode
	}
	return nil, ""
}

// Along reports whether a path leads to or into an attribute for which is holds.
func (s *Schema) Along(path cty.Path, is func(*tfjson.SchemaAttribute) bool) bool {
	block := s.Block
	for _, step := range path {
		name, isName := step.(cty.GetAttrStep)
		if !isName || block == nil {
			continue
		}
		if a := block.Attributes[name.Name]; a != nil && is(a) {
			return true
		}
		block, _ = Nested(block, name.Name)
	}
	return false
}
