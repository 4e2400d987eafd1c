package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

const secondProvider = "a second provider, %q, is not supported"

func (c *Config) addProvider(block *hclsyntax.Block) error {
	name := block.Labels[0]
	if c.ProviderName != "" && c.ProviderName != name {
		return c.refuseOneOf(block)
	}
	c.ProviderName = name

	schema, err := c.schemas.Own()
	if err != nil {
		return err
	}
	n := &Node{Kind: Provider, Name: DefaultProvider, At: block.TypeRange}
	if a := take(block.Body, "alias"); a != nil {
		alias, diags := a.Expr.Value(nil)
		if diags.HasErrors() || alias.Type() != cty.String || alias.IsNull() {
			return ErrorAt(a.NameRange, "alias must be a literal string")
		}
		n.Name += "." + alias.AsString()
	}
	take(block.Body, "version") // older configurations have their requirement here
	n.IsEmpty = len(block.Body.Attributes)+len(block.Body.Blocks) == 0
	traversals := traversalsIn(block.Body, nil)
	n.setBody(block.Body, schema)
	return c.add(n, traversals)
}

// refuseOneOf names the stranger of two providers, whichever comes first.
func (c *Config) refuseOneOf(second *hclsyntax.Block) error {
	if !c.isOwnPrefix(second.Labels[0]) {
		return ErrorAt(second.TypeRange, secondProvider, second.Labels[0])
	}
	nodes := c.inWrittenOrder()
	first := slices.IndexFunc(nodes, func(n *Node) bool { return n.Kind == Provider })
	return ErrorAt(nodes[first].At, secondProvider, c.ProviderName)
}

// isOwnPrefix reports whether the provider under test has a type NAME or NAME_….
func (c *Config) isOwnPrefix(name string) bool {
	for _, types := range []map[string]tfschema.Lazy{c.schemas.Resources, c.schemas.DataSources} {
		for typeName := range types {
			if strings.HasPrefix(typeName+"_", name+"_") {
				return true
			}
		}
	}
	return false
}

// finishProviders supplies the default provider, and checks the provider arguments.
func (c *Config) finishProviders(file hcl.Range) error {
	if c.nodes[DefaultProvider] == nil {
		empty := &hclsyntax.Body{SrcRange: file, EndRange: file}
		if err := c.addProvider(&hclsyntax.Block{Labels: []string{c.ProviderName}, TypeRange: file, Body: empty}); err != nil {
			return err
		}
		c.nodes[DefaultProvider].Implied = true
	}
	for _, n := range c.inWrittenOrder() {
		if n.Resource == nil || n.Resource.providerArgument == nil || c.ProviderName == "" {
			continue
		}
		if named := n.Resource.providerArgument; named.RootName() != c.ProviderName {
			at := named.SourceRange()
			return errorOf(hcl.Diagnostics{{
				Severity: hcl.DiagError, Subject: &at, Summary: "Unknown provider",
				Detail: "A second provider, \"" + named.RootName() + "\", is not supported.",
			}})
		}
	}
	return nil
}
