package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/builtin"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// BuiltinProvider is the provider of terraform_data. No node has this name.
const BuiltinProvider = "terraform"

// Resource is what a resource or data block says to Terraform, and not to the provider.
type Resource struct {
	Address Address // without a key
	// Provider is the name of a provider's node, or BuiltinProvider.
	Provider string

	IgnoreAll      bool
	Ignore         []cty.Path
	CreateFirst    bool
	PreventDestroy bool

	count, forEach   hcl.Expression
	triggers         []hcl.Expression // replace_triggered_by
	imports          []*importBlock
	providerArgument hcl.Traversal
}

// Repeats reports a resource with count or for_each.
func (r *Resource) Repeats() bool { return r.count != nil || r.forEach != nil }

func (c *Config) addResource(block *hclsyntax.Block) error {
	address := Address{Data: block.Type == "data", Type: block.Labels[0], Name: block.Labels[1]}
	if !hclsyntax.ValidIdentifier(address.Name) {
		return ErrorAt(block.LabelRanges[1], "%q is not a valid resource name", address.Name)
	}
	lazy := SchemaOf(c.schemas, address)
	if lazy == nil {
		return c.noSuchType(address, block.LabelRanges[0])
	}
	schema, err := lazy()
	if err != nil {
		return err
	}

	n := &Node{Kind: Managed, Name: address.Block(), At: block.TypeRange, Schema: schema}
	if address.Data {
		n.Kind = Data
	}
	n.Resource = &Resource{Address: address}
	if err := n.takeProvider(block.Body); err != nil {
		return err
	}
	if err := n.takeLifecycle(block.Body); err != nil {
		return err
	}
	traversals := traversalsIn(block.Body, nil)
	for _, trigger := range n.Resource.triggers {
		traversals = append(traversals, trigger.Variables()...)
	}
	take(block.Body, "depends_on") // it adds only its references
	if err := n.takeRepetition(block.Body); err != nil {
		return err
	}
	n.setBody(block.Body, schema)
	return c.add(n, traversals)
}

// SchemaOf returns the schema for an address, or nil if its type is not known.
func SchemaOf(schemas *tfschema.Provider, address Address) tfschema.Lazy {
	switch {
	case address.Data:
		return schemas.DataSources[address.Type]
	case address.Type == builtin.DataType:
		return builtin.Schemas().Resources[address.Type]
	}
	return schemas.Resources[address.Type]
}

func (c *Config) noSuchType(address Address, at hcl.Range) error {
	what := "resource type"
	if address.Data {
		what = "data source"
	}
	prefix, _, _ := strings.Cut(address.Type, "_")
	if !c.isOwnPrefix(prefix) {
		return ErrorAt(at, "the provider has no %s %q, and "+secondProvider, what, address.Type, prefix)
	}
	return ErrorAt(at, "the provider has no %s %q", what, address.Type)
}

func (n *Node) takeProvider(body *hclsyntax.Body) error {
	r := n.Resource
	if r.Address.Type == builtin.DataType {
		r.Provider = BuiltinProvider
		return nil
	}
	r.Provider = DefaultProvider
	at := n.At
	if a := take(body, "provider"); a != nil {
		named, diags := hcl.AbsTraversalForExpr(a.Expr)
		alias, hasAlias := nameAt(named, 1)
		if diags.HasErrors() || len(named) > 2 || (len(named) == 2 && !hasAlias) {
			return ErrorAt(a.NameRange, "provider must be written as NAME or NAME.ALIAS")
		}
		if hasAlias {
			r.Provider += "." + alias
		}
		r.providerArgument = named
		at = a.Expr.Range()
	}
	n.uses = append(n.uses, reference{name: r.Provider, at: at})
	return nil
}

func (n *Node) takeRepetition(body *hclsyntax.Body) error {
	count, forEach := take(body, "count"), take(body, "for_each")
	switch {
	case count != nil && forEach != nil:
		return ErrorAt(forEach.NameRange, "a block takes count or for_each, not both")
	case count != nil:
		n.Resource.count = count.Expr
	case forEach != nil:
		n.Resource.forEach = forEach.Expr
	}
	return nil
}

func (n *Node) takeLifecycle(body *hclsyntax.Body) error {
	var own hclsyntax.Blocks
	for _, block := range body.Blocks {
		switch block.Type {
		case "lifecycle":
			if err := n.readLifecycle(block); err != nil {
				return err
			}
		case "provisioner", "connection":
			return ErrorAt(block.TypeRange, "%q blocks are not supported", block.Type)
		default:
			own = append(own, block)
		}
	}
	body.Blocks = own
	return nil
}

func (n *Node) readLifecycle(block *hclsyntax.Block) error {
	arguments := []string{"create_before_destroy", "prevent_destroy", "ignore_changes", "replace_triggered_by"}
	if n.Kind == Data {
		arguments = []string{}
	}
	err := onlyKnown(block, arguments, nil)
	if err != nil {
		return err
	}
	r, written := n.Resource, block.Body.Attributes
	r.CreateFirst, err = literalBool(written["create_before_destroy"])
	if err != nil {
		return err
	}
	r.PreventDestroy, err = literalBool(written["prevent_destroy"])
	if err != nil {
		return err
	}
	if a := written["replace_triggered_by"]; a != nil {
		triggers, diags := hcl.ExprList(a.Expr)
		if diags.HasErrors() {
			return errorOf(diags)
		}
		r.triggers = triggers
	}
	if a := written["ignore_changes"]; a != nil {
		return n.readIgnored(a.Expr)
	}
	return nil
}

func (n *Node) readIgnored(list hcl.Expression) error {
	if hcl.ExprAsKeyword(list) == "all" {
		n.Resource.IgnoreAll = true
		return nil
	}
	elements, diags := hcl.ExprList(list)
	if diags.HasErrors() {
		return errorOf(diags)
	}
	for _, element := range elements {
		traversal, diags := hcl.RelTraversalForExpr(unquoted(element))
		if diags.HasErrors() {
			return errorOf(diags)
		}
		// This fails for a path that the schema lacks.
		if _, diags := traversal.TraverseRel(cty.UnknownVal(n.Schema.Type)); diags.HasErrors() {
			return errorOf(diags)
		}
		n.Resource.Ignore = append(n.Resource.Ignore, pathOf(traversal))
	}
	return nil
}

// unquoted reads ignore_changes = ["tags"], which the CLIs still take with a warning.
func unquoted(expr hcl.Expression) hcl.Expression {
	template, ok := expr.(*hclsyntax.TemplateExpr)
	if !ok || !template.IsStringLiteral() {
		return expr
	}
	text, _ := template.Value(nil) // a literal cannot fail
	inner, diags := hclsyntax.ParseExpression([]byte(text.AsString()), expr.Range().Filename, expr.Range().Start)
	if diags.HasErrors() {
		return expr
	}
	return inner
}
