package generate

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// FromBody keeps a block's literals. Whatever else it has is unknown, and turns out as a
// guess. Meta-arguments, and what the schema lacks, are left out.
func (g *Generator) FromBody(shape *draft.Shape, body *hclsyntax.Body) *draft.Draft {
	guess := func(s *draft.Shape) *draft.Draft { return g.Minimal(s, 0) }
	d := &draft.Draft{Shape: shape}
	for _, m := range shape.Members {
		if m.Required {
			d = d.With(draft.Place{m.Name}, guess(m)) // an example may be cut short
		}
	}
	for name, a := range body.Attributes {
		if part := draft.FromValue(shape.Member(name), config.Literal(a.Expr), guess); part != nil {
			d = d.With(draft.Place{name}, part)
		}
	}

	written := map[string]*draft.Draft{}
	for _, block := range body.Blocks {
		nested := config.NestedOf(block)
		if m := shape.Member(nested.Name); m != nil && m.Settable && !m.InTimeouts() {
			written[m.Name] = g.withBlock(written[m.Name], m, block)
		}
	}
	for name, part := range written {
		if part != nil {
			d = d.With(draft.Place{name}, part)
		}
	}
	return d
}

// withBlock adds one nested block to those of its name, which are nil at first.
func (g *Generator) withBlock(blocks *draft.Draft, shape *draft.Shape, block *hclsyntax.Block) *draft.Draft {
	nested := config.NestedOf(block)
	if shape.Kind == draft.Object {
		return g.FromBody(shape, nested.Content)
	}
	if shape.Elem == nil || shape.Elem.Kind != draft.Object {
		return nil
	}
	if blocks == nil {
		blocks = &draft.Draft{Shape: shape}
	}
	key := draft.ElementKey(len(blocks.Parts))
	if shape.Kind == draft.Map && nested.ForEach == nil && len(block.Labels) == 1 {
		key = block.Labels[0]
	}
	blocks = blocks.With(draft.Place{key}, g.FromBody(shape.Elem, nested.Content))
	if nested.ForEach != nil && !config.Literal(nested.ForEach).IsKnown() {
		return blocks.UnknownAt(nil)
	}
	return blocks
}
