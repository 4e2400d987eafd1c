// Package config parses and evaluates the HCL of one step.
//
// [Parse] makes a [Node] of each thing that has a value, and sorts them. A [Scope] then
// evaluates them for one plan or apply. A new block type needs a row in blockTypes, and
// a case in package redact if it can hold a secret.
package config

import (
	"maps"
	"slices"
	"strings"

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
	// Implied marks the default provider if no block declares it.
	Implied bool

	uses  []reference
	value cty.Value      // of a variable
	expr  hcl.Expression // of a local value or an output
	body  hcl.Body       // of what has a schema
	spec  hcldec.Spec

	providerFunctions map[string]function.Function
}

// Config is one step's HCL.
type Config struct {
	// Order has each node after those that it needs.
	Order []*Node
	// ProviderName is the label of the provider blocks, if there is one.
	ProviderName string

	nodes   map[string]*Node
	schemas *tfschema.Provider
	imports []*importBlock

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

// Parse reads a configuration for a provider with these schemas. With a nil call, it refuses the provider's functions.
func Parse(text, filename string, schemas *tfschema.Provider, call Caller) (*Config, error) {
	root, err := Syntax(text, filename)
	if err != nil {
		return nil, err
	}
	if stray := Attributes(root); len(stray) > 0 {
		return nil, ErrorAt(stray[0].NameRange, "the argument %q is not in a block", stray[0].Name)
	}

	c := &Config{nodes: map[string]*Node{}, schemas: schemas, providerFunctions: map[string]function.Function{}}
	if err := c.checkFunctions(root, call); err != nil {
		return nil, err
	}
	for _, block := range root.Blocks {
		if err := c.addBlock(block); err != nil {
			return nil, err
		}
	}
	if err := c.finishProviders(root.SrcRange); err != nil {
		return nil, err
	}
	if err := c.attachImports(); err != nil {
		return nil, err
	}
	return c, c.sort()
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
	return blockType.add(c, block)
}

// add declares n, which refers to what the traversals name.
func (c *Config) add(n *Node, traversals []hcl.Traversal) error {
	if other := c.nodes[n.Name]; other != nil {
		return ErrorAt(n.At, "%s is already declared in line %d", n.Name, other.At.Start.Line)
	}
	c.nodes[n.Name] = n
	n.providerFunctions = c.providerFunctions
	return n.use(traversals)
}
