package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// importBlock has either an id or an identity.
type importBlock struct {
	to           Address
	at           hcl.Range
	id, identity hcl.Expression
}

// An Import names the remote object to take over: by ID, or else by identity.
type Import struct {
	ID       string
	Identity cty.Value
	At       hcl.Range
}

func (c *Config) addImport(block *hclsyntax.Block) error {
	if err := onlyKnown(block, []string{"to", "id", "identity", "provider"}, nil); err != nil {
		return err
	}
	written := block.Body.Attributes
	to, id, identity := written["to"], written["id"], written["identity"]
	if to == nil || (id == nil) == (identity == nil) {
		return ErrorAt(block.TypeRange, "an import block takes to, and either id or identity")
	}
	traversal, diags := hcl.AbsTraversalForExpr(to.Expr)
	if diags.HasErrors() {
		return errorOf(diags)
	}
	address, rest, ok := splitAddress(traversal)
	if !ok || len(rest) > 0 {
		return ErrorAt(to.Expr.Range(), "to must be the address of a resource")
	}

	imported := &importBlock{to: address, at: block.TypeRange}
	if id != nil {
		imported.id = id.Expr
	} else {
		imported.identity = identity.Expr
	}
	c.imports = append(c.imports, imported)
	return nil
}

// attachImports makes each resource wait for what its import block refers to.
func (c *Config) attachImports() error {
	seen := map[Address]bool{}
	for _, imported := range c.imports {
		n := c.nodes[imported.to.Block()]
		if n == nil || n.Kind != Managed {
			return ErrorAt(imported.at, "the import's target %s is not declared", imported.to)
		}
		if seen[imported.to] {
			return ErrorAt(imported.at, "%s is imported twice", imported.to)
		}
		seen[imported.to] = true
		n.Resource.imports = append(n.Resource.imports, imported)
		if err := n.use(imported.source().Variables()); err != nil {
			return err
		}
	}
	return nil
}

func (b *importBlock) source() hcl.Expression {
	if b.id != nil {
		return b.id
	}
	return b.identity
}

// Imports evaluates the import blocks of a resource.
func (s *Scope) Imports(n *Node) (map[Address]Import, error) {
	imports := map[Address]Import{}
	for _, block := range n.Resource.imports {
		marked, err := s.Expression(Instance{Node: n}, block.source())
		if err != nil {
			return nil, err
		}
		v, _ := marked.UnmarkDeep()
		if v.IsNull() || !v.IsWhollyKnown() {
			return nil, ErrorAt(block.source().Range(), "what %s is imported from must be known at plan, and not null", block.to)
		}
		if block.id == nil {
			imports[block.to] = Import{Identity: v, At: block.at}
			continue
		}
		if ctyutil.Text(v) == "" {
			return nil, ErrorAt(block.id.Range(), "the id must be a string that is not empty")
		}
		imports[block.to] = Import{ID: ctyutil.Text(v), At: block.at}
	}
	return imports, nil
}
