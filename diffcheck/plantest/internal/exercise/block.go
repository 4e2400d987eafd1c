package exercise

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// A block is a resource as it is written, in a form that can be edited.
type block struct {
	file     string
	syntax   *hclsyntax.Block
	scope    *config.Scope
	instance config.Instance

	root *draft.Shape
	base *draft.Draft
	// origins says where the parts of base come from that are no plain literals.
	origins map[*draft.Draft]origin
	// dynamic names the top-level blocks that are, or hold, a dynamic block. They stay as they are.
	dynamic map[string]bool
}

// An origin is what an expression refers to.
type origin struct {
	// resources names those of the configuration, and ids those of them whose id it takes.
	resources, ids []string
	// isOutside marks a data source, or a text from a variable: it may name what was there before.
	isOutside bool
	hasToken  bool
	isSecret  bool
}

func (o origin) isReference() bool { return len(o.resources) > 0 || o.isOutside }

func readBlock(c *configuration, scope *config.Scope, instance config.Instance, syntax *hclsyntax.Block) *block {
	b := &block{file: c.Text, syntax: syntax, scope: scope, instance: instance, origins: map[*draft.Draft]origin{}, dynamic: map[string]bool{}}
	b.root, _ = draft.Root(instance.Node.Schema.Block)
	for _, nested := range syntax.Body.Blocks {
		if hasDynamic(nested) {
			b.dynamic[config.NestedOf(nested).Name] = true
		}
	}
	b.base = b.fromBody(b.root, syntax.Body)
	return b
}

func hasDynamic(b *hclsyntax.Block) bool {
	return b.Type == "dynamic" || slices.ContainsFunc(b.Body.Blocks, hasDynamic)
}

func (b *block) fromBody(shape *draft.Shape, body *hclsyntax.Body) *draft.Draft {
	d := &draft.Draft{Shape: shape, Parts: map[string]*draft.Draft{}}
	for name, a := range body.Attributes {
		if part := b.fromExpression(shape.Member(name), a.Expr); part != nil {
			d.Parts[name] = part
		}
	}
	for _, nested := range body.Blocks {
		m := shape.Member(nested.Type)
		if m == nil || (shape == b.root && b.dynamic[m.Name]) {
			continue
		}
		if m.Kind == draft.Object {
			d.Parts[m.Name] = b.fromBody(m, nested.Body)
			continue
		}
		if d.Parts[m.Name] == nil {
			d.Parts[m.Name] = &draft.Draft{Shape: m, Parts: map[string]*draft.Draft{}}
		}
		elements := d.Parts[m.Name].Parts
		key := draft.ElementKey(len(elements))
		if len(nested.Labels) == 1 {
			key = nested.Labels[0]
		}
		elements[key] = b.fromBody(m.Elem, nested.Body)
	}
	return d
}

// fromExpression is nil for a null, and for a meta-argument, which has no shape.
func (b *block) fromExpression(shape *draft.Shape, expr hclsyntax.Expression) *draft.Draft {
	if shape == nil {
		return nil
	}
	if parts := b.partsOf(shape, expr); parts != nil {
		return &draft.Draft{Shape: shape, Parts: parts, Expr: b.source(expr)}
	}
	marked, err := b.scope.Expression(b.instance, expr)
	if err != nil {
		marked = cty.DynamicVal // the whole block has been evaluated, so this cannot be
	}
	value, _ := marked.UnmarkDeep()
	if value.IsNull() {
		return nil
	}
	from := b.originOf(expr, marked, shape)
	var d *draft.Draft
	// The parts of such a value could be written only as literals, which would cut them off from their source.
	isOpaque := shape.Kind != draft.Leaf && (from.isReference() || from.isSecret)
	if value.IsWhollyKnown() && !isOpaque {
		d = draft.FromValue(shape, value, nil)
	}
	if d == nil {
		d = &draft.Draft{Shape: shape, Leaf: cty.DynamicVal}
	}
	d.Expr = b.source(expr)
	b.origins[d] = from
	return d
}

// partsOf takes [...] and {...} apart, so that one reference in them does not freeze the rest. It is nil for all else.
func (b *block) partsOf(shape *draft.Shape, expr hclsyntax.Expression) map[string]*draft.Draft {
	parts := map[string]*draft.Draft{}
	if tuple, isTuple := expr.(*hclsyntax.TupleConsExpr); isTuple && (shape.Kind == draft.List || shape.Kind == draft.Set) {
		for i, element := range tuple.Exprs {
			parts[draft.ElementKey(i)] = cmp.Or(b.fromExpression(shape.Elem, element), &draft.Draft{Shape: shape.Elem, Null: true})
		}
		return parts
	}
	object, isObject := expr.(*hclsyntax.ObjectConsExpr)
	if !isObject || (shape.Kind != draft.Map && shape.Kind != draft.Object) {
		return nil
	}
	for _, item := range object.Items {
		key := ctyutil.Text(config.Literal(item.KeyExpr))
		if key == "" {
			return nil
		}
		if part := b.fromExpression(cmp.Or(shape.Elem, shape.Member(key)), item.ValueExpr); part != nil {
			parts[key] = part
		}
	}
	return parts
}

func (b *block) source(expr hclsyntax.Expression) string {
	source := string(expr.Range().SliceBytes([]byte(b.file)))
	if strings.HasPrefix(source, "<<") {
		return "(" + source + "\n)" // a heredoc must end its line
	}
	return source
}

func (b *block) originOf(expr hclsyntax.Expression, value cty.Value, shape *draft.Shape) origin {
	o := origin{isSecret: value.ContainsMarked()}
	isSetting := shape.Type == cty.Number || shape.Type == cty.Bool || isProse(shape)
	for _, traversal := range expr.Variables() {
		text := string(traversal.SourceRange().SliceBytes([]byte(b.file)))
		needed := b.needed(text)
		switch {
		case text == "var."+tokenVariable:
			o.hasToken = true
		case needed == nil: // such as path.module
		case needed.Kind == config.Managed:
			o.resources = append(o.resources, needed.Name)
			if strings.HasSuffix(text, ".id") {
				o.ids = append(o.ids, needed.Name)
			}
		case needed.Kind == config.Data || !isSetting:
			o.isOutside = true
			if needed.Kind == config.Local {
				o.resources = append(o.resources, needed.Resources()...)
			}
		}
	}
	return o
}

// needed returns the node that a reference starts with, or nil.
func (b *block) needed(reference string) *config.Node {
	for _, n := range b.instance.Node.Needs {
		rest, starts := strings.CutPrefix(reference, n.Name)
		if starts && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return n
		}
	}
	return nil
}

// fileWith returns the file with d in place of the block. What d has not changed keeps its own text.
func (b *block) fileWith(d *draft.Draft) string {
	if d == b.base {
		return b.file
	}
	changed := &draft.Draft{Shape: b.root, Parts: map[string]*draft.Draft{}}
	for name, part := range d.Parts {
		if part != b.base.Parts[name] {
			changed.Parts[name] = part
		}
	}
	var attributes, blocks strings.Builder
	for _, a := range config.Attributes(b.syntax.Body) {
		if d.Parts[a.Name] == b.base.Parts[a.Name] {
			attributes.WriteString(string(a.SrcRange.SliceBytes([]byte(b.file))) + "\n")
		}
	}
	for _, nested := range b.syntax.Body.Blocks {
		if d.Parts[nested.Type] == b.base.Parts[nested.Type] {
			blocks.WriteString(string(nested.Range().SliceBytes([]byte(b.file))) + "\n")
		}
	}
	whole := b.syntax.Range()
	written := b.file[whole.Start.Byte:b.syntax.OpenBraceRange.End.Byte] + "\n" + attributes.String() + changed.Body() + blocks.String() + "}"
	return b.file[:whole.Start.Byte] + string(hclwrite.Format([]byte(written))) + b.file[whole.End.Byte:]
}
