// Package config parses and evaluates the HCL of one step.
//
// [Parse] makes a [Node] of each thing that has a value, and sorts them. A [Scope] then
// evaluates them for one plan or apply:
//
//	parsed, err := config.Parse(`resource "acme_thing" "a" { name = var.n }`, "main.tf", schemas, inputs)
//	value, err := parsed.NewScope(config.Planning).Eval(config.Instance{Node: parsed.Node("acme_thing.a")})
//
// A new function needs a row in functions.go. A new block type needs one in blockTypes,
// and a case in package redact if it can hold a secret.
package config

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hcldec"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// Kind is what declares a node.
type Kind int

// The kinds.
const (
	Variable Kind = iota
	Local
	Output
	Provider
	Managed
	Data
	Validation // of a variable
)

// DefaultProvider names the provider block without an alias. The others are "provider.ALIAS".
const DefaultProvider = "provider"

// A Node is a variable, a local value, an output, a provider block, a resource or a data source.
type Node struct {
	Kind Kind
	// Name is as a reference spells it, such as "var.a" or "data.acme_zone.a".
	Name  string
	At    hcl.Range
	Needs []*Node

	// Schema is that of a provider block, a resource or a data source.
	Schema *tfschema.Schema
	// Resource is set for a resource and a data source.
	Resource *Resource
	// Implied marks the default provider if no block declares it, and IsEmpty a provider block that says nothing.
	Implied, IsEmpty bool

	uses     []reference
	value    cty.Value      // of a variable
	declared cty.Type       // of a variable
	expr     hcl.Expression // of a local value or an output; the condition of a validation
	message  hcl.Expression // of a validation
	body     hcl.Body       // of what has a schema
	spec     hcldec.Spec
}

// Inputs is what a configuration gets from outside.
type Inputs struct {
	// Variables holds a value for each name. With TextIsHCL, a string for a variable of a
	// complex type is read as an expression, as the CLIs read -var.
	Variables map[string]cty.Value
	TextIsHCL bool
	// Files is what file() and its kin read. It may be nil.
	Files fs.FS
	// Provider is HCL with a provider block, for a configuration that has none of its own.
	Provider string
	// Call calls a function of the provider. If it is nil, those are refused.
	Call Caller
}

// ProviderFile is the name of Inputs.Provider in an error.
const ProviderFile = "ProviderConfig"

// Config is one step's HCL.
type Config struct {
	// Order has each node after those that it needs.
	Order []*Node
	// ProviderName is the label of the provider blocks, if there is one.
	ProviderName string

	nodes        map[string]*Node
	schemas      *tfschema.Provider
	inputs       Inputs
	plannedAt    time.Time
	surroundings map[string]cty.Value
	imports      []*importBlock

	providerFunctions map[string]function.Function // those that it calls
}

// Node returns the node of that name, or nil.
func (c *Config) Node(name string) *Node { return c.nodes[name] }

var blockTypes = map[string]struct {
	labels int
	add    func(*Config, *hclsyntax.Block) error
}{
	"terraform": {labels: 0, add: func(*Config, *hclsyntax.Block) error { return nil }},
	"variable":  {labels: 1, add: (*Config).addVariable},
	"locals":    {labels: 0, add: (*Config).addLocals},
	"output":    {labels: 1, add: (*Config).addOutput},
	"provider":  {labels: 1, add: (*Config).addProvider},
	"resource":  {labels: 2, add: (*Config).addResource},
	"data":      {labels: 2, add: (*Config).addResource},
	"import":    {labels: 0, add: (*Config).addImport},
}

// Parse reads a configuration for a provider with these schemas.
func Parse(text, filename string, schemas *tfschema.Provider, inputs Inputs) (*Config, error) {
	root, err := blocksOf(text, filename)
	if err != nil {
		return nil, err
	}
	shared, err := sharedBlocks(root, inputs.Provider)
	if err != nil {
		return nil, err
	}

	c := &Config{nodes: map[string]*Node{}, schemas: schemas, inputs: inputs, providerFunctions: map[string]function.Function{}}
	c.surroundings, c.plannedAt = surroundings(), time.Now()
	all := &hclsyntax.Body{Blocks: slices.Concat(root.Blocks, shared)}
	addMeters(all)
	for _, block := range all.Blocks {
		if err := c.addBlock(block); err != nil {
			return nil, err
		}
	}
	if err := c.checkGiven(root.SrcRange); err != nil {
		return nil, err
	}
	if err := c.finishProviders(root.SrcRange); err != nil {
		return nil, err
	}
	if err := c.attachImports(); err != nil {
		return nil, err
	}
	return c, c.sort()
}

func blocksOf(text, filename string) (*hclsyntax.Body, error) {
	root, err := Syntax(text, filename)
	if err != nil {
		return nil, err
	}
	if stray := Attributes(root); len(stray) > 0 {
		return nil, ErrorAt(stray[0].NameRange, "the argument %q is not in a block", stray[0].Name)
	}
	return root, nil
}

// HasResources reports whether a configuration declares any. One that does not parse may.
func HasResources(text string) bool {
	root, err := Syntax(text, "")
	return err != nil || slices.ContainsFunc(root.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "resource" })
}

func (c *Config) addBlock(block *hclsyntax.Block) error {
	blockType, supported := blockTypes[block.Type]
	if !supported {
		names := strings.Join(slices.Sorted(maps.Keys(blockTypes)), ", ")
		return ErrorAt(block.TypeRange, "%q blocks are not supported: a step has only %s", block.Type, names)
	}
	if len(block.Labels) != blockType.labels {
		return ErrorAt(block.TypeRange, "a %s block takes %d labels", block.Type, blockType.labels)
	}
	if err := c.checkFunctions(block); err != nil {
		return err
	}
	return blockType.add(c, block)
}

// add declares n, which refers to what the traversals name.
func (c *Config) add(n *Node, traversals []hcl.Traversal) error {
	if other := c.nodes[n.Name]; other != nil {
		return ErrorAt(n.At, "%s is already declared in line %d", n.Name, other.At.Start.Line)
	}
	c.nodes[n.Name] = n
	return n.use(traversals)
}
