package plantest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/dynblock"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// node is a local value, a provider configuration or a resource.
type node struct {
	address string // "local.NAME", "provider.ALIAS" or "TYPE.NAME"
	at      hcl.Range
	needs   []reference

	expr    hcl.Expression // of a local
	body    hcl.Body
	schema  *schema
	implied bool // the default provider, for which there is no block

	// Of a resource:
	provider    string
	providerRef hcl.Traversal // nil if it has no provider argument
	ignore      ignored
	createFirst bool
}

type reference struct {
	address string
	at      hcl.Range
}

const defaultProvider = "provider."

func (n *node) isResource() bool { return n.provider != "" }

// config is one step's HCL.
type config struct {
	nodes map[string]*node
	order []*node // each after those it needs

	schemas      *schemas
	providerName string
}

func errorAt(at hcl.Range, format string, args ...any) error {
	return fmt.Errorf("%s:%d,%d: %s", at.Filename, at.Start.Line, at.Start.Column, fmt.Sprintf(format, args...))
}

func errorOf(diags hcl.Diagnostics) error {
	if !diags.HasErrors() {
		return nil
	}
	errs := diags.Errs()
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(errs...)
}

func parseConfig(text, filename string, s *schemas) (*config, error) {
	if err := checkSize(text, filename); err != nil {
		return nil, err
	}
	file, diags := hclsyntax.ParseConfig([]byte(text), filename, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, errorOf(diags)
	}
	root := file.Body.(*hclsyntax.Body)
	for _, a := range sortedAttributes(root) {
		return nil, errorAt(a.NameRange, "the argument %q is not in a block", a.Name)
	}
	if err := checkFunctions(root); err != nil {
		return nil, err
	}
	c := &config{nodes: map[string]*node{}, schemas: s}
	var err error
	for _, b := range root.Blocks {
		switch labels, ok := map[string]int{"locals": 0, "provider": 1, "resource": 2}[b.Type]; {
		case !ok:
			err = errorAt(b.TypeRange, "%q blocks are not supported: a step has provider, resource and locals blocks", b.Type)
		case len(b.Labels) != labels:
			err = errorAt(b.TypeRange, "a %s block takes %d labels", b.Type, labels)
		case labels == 0:
			err = c.addLocals(b)
		case labels == 1:
			err = c.addProvider(b)
		default:
			err = c.addResource(b)
		}
		if err != nil {
			return nil, err
		}
	}
	if c.nodes[defaultProvider] == nil {
		at := hcl.Range{Filename: filename, Start: hcl.InitialPos, End: hcl.InitialPos}
		if err := c.addProvider(&hclsyntax.Block{Labels: []string{c.providerName}, TypeRange: at, Body: &hclsyntax.Body{SrcRange: at, EndRange: at}}); err != nil {
			return nil, err
		}
		c.nodes[defaultProvider].implied = true
	}
	var wrong hcl.Diagnostics
	for _, n := range c.nodes {
		if t := n.providerRef; t != nil && c.providerName != "" && t.RootName() != c.providerName {
			wrong = append(wrong, &hcl.Diagnostic{Severity: hcl.DiagError, Subject: t.SourceRange().Ptr(), Summary: "Unknown provider", Detail: fmt.Sprintf("A second provider, %q, is not supported.", t.RootName())})
		}
	}
	return c, cmp.Or(errorOf(wrong), c.sort())
}

func sortedAttributes(b *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(b.Attributes), func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte })
}

func (c *config) add(n *node, uses []hcl.Traversal) error {
	if other := c.nodes[n.address]; other != nil {
		return errorAt(n.at, "%s is already declared in line %d", display(n.address), other.at.Start.Line)
	}
	for _, t := range uses {
		root := t.RootName()
		if slices.Contains([]string{"var", "data", "module", "path", "terraform", "count", "each", "self", "ephemeral", "provider"}, root) {
			return errorAt(t.SourceRange(), "references to %q are not supported", root)
		}
		name, ok := t[min(1, len(t)-1)].(hcl.TraverseAttr)
		if !ok {
			return errorAt(t.SourceRange(), "%q must be followed by the name of a resource or local value", root)
		}
		n.needs = append(n.needs, reference{root + "." + name.Name, t.SourceRange()})
	}
	c.nodes[n.address] = n
	return nil
}

func display(address string) string {
	if address == defaultProvider {
		return "provider"
	}
	return address
}

func (c *config) addLocals(b *hclsyntax.Block) error {
	for _, inner := range b.Body.Blocks {
		return errorAt(inner.TypeRange, "a locals block cannot hold the block %q", inner.Type)
	}
	for _, a := range sortedAttributes(b.Body) {
		if err := c.add(&node{address: "local." + a.Name, at: a.NameRange, expr: a.Expr}, a.Expr.Variables()); err != nil {
			return err
		}
	}
	return nil
}

func (c *config) addProvider(b *hclsyntax.Block) (err error) {
	if c.providerName != "" && c.providerName != b.Labels[0] {
		return errorAt(b.TypeRange, "a second provider, %q, is not supported", b.Labels[0])
	}
	c.providerName = b.Labels[0]
	n := &node{address: defaultProvider, at: b.TypeRange, body: b.Body}
	if n.schema, err = c.schemas.provider(); err != nil {
		return err
	}
	if a := takeAttribute(b.Body, "alias"); a != nil {
		alias, diags := a.Expr.Value(nil)
		if diags.HasErrors() || alias.Type() != cty.String || alias.IsNull() {
			return errorAt(a.NameRange, "alias must be a literal string")
		}
		n.address += alias.AsString()
	}
	return c.add(n, dynblock.VariablesHCLDec(n.body, n.schema.spec))
}

func takeAttribute(b *hclsyntax.Body, name string) *hclsyntax.Attribute {
	a := b.Attributes[name]
	delete(b.Attributes, name)
	return a
}

func (c *config) addResource(b *hclsyntax.Block) (err error) {
	n := &node{address: b.Labels[0] + "." + b.Labels[1], at: b.TypeRange, body: b.Body, provider: defaultProvider}
	schemaOf, ok := c.schemas.resources[b.Labels[0]]
	switch {
	case !hclsyntax.ValidIdentifier(b.Labels[1]):
		return errorAt(b.LabelRanges[1], "%q is not a valid resource name", b.Labels[1])
	case !ok && b.Labels[0] == "terraform_data":
		return errorAt(b.LabelRanges[0], `the resource type "terraform_data" is not supported: write unknown(v) for a value that is unknown at plan`)
	case !ok:
		return errorAt(b.LabelRanges[0], "the provider has no resource type %q", b.Labels[0])
	}
	if n.schema, err = schemaOf(); err != nil {
		return err
	}
	uses, err := n.takeMetaArguments(b.Body)
	if err != nil {
		return err
	}
	return c.add(n, append(uses, dynblock.VariablesHCLDec(n.body, n.schema.spec)...))
}

func (c *config) sort() error {
	done := map[*node]bool{}
	var visit func(n *node, chain []string) error
	visit = func(n *node, chain []string) error {
		chain = append(chain, display(n.address))
		for _, ref := range n.needs {
			switch target, i := c.nodes[ref.address], slices.Index(chain, display(ref.address)); {
			case target == nil:
				return errorAt(ref.at, "%s is not declared", ref.address)
			case i >= 0:
				return errorAt(ref.at, "reference cycle: %s -> %s", strings.Join(chain[i:], " -> "), chain[i])
			case !done[target]:
				if err := visit(target, chain); err != nil {
					return err
				}
			}
		}
		done[n], c.order = true, append(c.order, n)
		return nil
	}
	for _, n := range slices.SortedFunc(maps.Values(c.nodes), func(a, b *node) int {
		return cmp.Or(a.at.Start.Byte-b.at.Start.Byte, strings.Compare(a.address, b.address))
	}) {
		if !done[n] {
			if err := visit(n, nil); err != nil {
				return err
			}
		}
	}
	// Terraform passes create_before_destroy on to whatever such a resource needs.
	for _, n := range slices.Backward(c.order) {
		for _, ref := range n.needs {
			c.nodes[ref.address].createFirst = c.nodes[ref.address].createFirst || n.createFirst
		}
	}
	return nil
}
