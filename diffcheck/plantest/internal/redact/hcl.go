package redact

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// HCL redacts a configuration. One that does not parse is left out altogether.
func (m *Masks) HCL(text string, schemas *tfschema.Provider) string {
	return m.redact(&editor{text: text, schemas: schemas})
}

// InventedHCL is HCL for values that a sweep has made up, where a name alone hides nothing.
func (m *Masks) InventedHCL(text string, schemas *tfschema.Provider) string {
	return m.redact(&editor{text: text, schemas: schemas, invented: true})
}

func (m *Masks) redact(e *editor) string {
	root, err := config.Syntax(e.text, "")
	if err != nil {
		return ""
	}
	e.masks = m
	e.sources = map[string]hclsyntax.Expression{}
	e.followed = map[following]bool{}
	e.edits = map[int]edit{}
	e.findSources(root)
	for _, block := range root.Blocks {
		e.block(block)
	}
	e.comments()
	plain := strings.ReplaceAll(strings.TrimPrefix(e.apply(), "\ufeff"), "\r\n", "\n")
	return strings.TrimSpace(string(hclwrite.Format([]byte(plain))))
}

// editor collects the edits of one configuration.
type editor struct {
	masks    *Masks
	text     string
	schemas  *tfschema.Provider
	invented bool

	// sources has the expressions behind "local.a" and "var.a", and behind "each" and
	// the iterators of the block in hand.
	sources  map[string]hclsyntax.Expression
	followed map[following]bool
	edits    map[int]edit // by first byte
}

type following struct {
	expr      hclsyntax.Expression
	path      string
	sensitive bool
}

type edit struct {
	at   hcl.Range
	with func() string // called in the order of the text, so that the placeholders count up
}

func (e *editor) replace(at hcl.Range, with func() string) {
	if at.End.Byte >= e.edits[at.Start.Byte].at.End.Byte {
		e.edits[at.Start.Byte] = edit{at: at, with: with}
	}
}

func (e *editor) apply() string {
	var b strings.Builder
	done := 0
	for _, start := range slices.Sorted(maps.Keys(e.edits)) {
		if start < done {
			continue // it lies within the last edit
		}
		b.WriteString(e.text[done:start] + e.edits[start].with())
		done = e.edits[start].at.End.Byte
	}
	return b.String() + e.text[done:]
}

func (e *editor) source(at hcl.Range) string { return e.text[at.Start.Byte:at.End.Byte] }

func (e *editor) findSources(root *hclsyntax.Body) {
	for _, block := range root.Blocks {
		for name, a := range block.Body.Attributes {
			switch {
			case block.Type == "locals":
				e.sources["local."+name] = a.Expr
			case block.Type == "variable" && name == "default" && len(block.Labels) == 1:
				e.sources["var."+block.Labels[0]] = a.Expr
			}
		}
	}
}

func (e *editor) block(block *hclsyntax.Block) {
	var lazy tfschema.Lazy
	switch {
	case block.Type == "provider":
		lazy = e.schemas.Own
	case len(block.Labels) == 2:
		lazy = config.SchemaOf(e.schemas, config.Address{Data: block.Type == "data", Type: block.Labels[0]})
	case len(block.Labels) == 1:
		e.variableOrOutput(block)
		return
	}
	var schema *tfschema.Schema
	if lazy != nil {
		schema, _ = lazy() // without it, the names still count
	}
	at := e.masks.rootOf(schema)
	at.invented = e.invented
	if forEach := block.Body.Attributes["for_each"]; forEach != nil {
		e.sources["each"] = forEach.Expr
	}
	e.body(block.Body, at)
}

func (e *editor) variableOrOutput(block *hclsyntax.Block) {
	written := block.Body.Attributes
	isTrue := func(name string) bool {
		return written[name] != nil && ctyutil.Text(config.Literal(written[name].Expr)) == "true"
	}
	at := objectPlace(nil).member(block.Labels[0])
	at.sensitive = isTrue("sensitive") || isTrue("ephemeral")
	if a := cmp.Or(written["default"], written["value"]); a != nil {
		e.expression(a.Expr, at)
	}
}

func (e *editor) body(body *hclsyntax.Body, at place) {
	for _, a := range config.Attributes(body) {
		e.expression(a.Expr, at.member(a.Name))
	}
	for _, block := range body.Blocks {
		nested := config.NestedOf(block)
		inner := at.member(nested.Name)
		if inner.ty.IsCollectionType() {
			inner = inner.element()
		}
		if nested.ForEach == nil {
			e.body(nested.Content, inner)
			continue
		}
		e.expression(nested.ForEach, objectPlace(nil))
		outer := e.sources[nested.Iterator]
		e.sources[nested.Iterator] = nested.ForEach
		e.body(nested.Content, inner)
		e.sources[nested.Iterator] = outer
	}
}

// comments hides those that mention a secret, as in # password = "old".
func (e *editor) comments() {
	if !strings.ContainsAny(e.text, "#/") {
		return
	}
	tokens, _ := hclsyntax.LexConfig([]byte(e.text), "", hcl.InitialPos) // it has parsed
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment {
			continue
		}
		comment := string(token.Bytes)
		if e.masks.secrets.Text(comment) == comment && !slices.ContainsFunc(strings.Fields(comment), secretname.Is) {
			continue
		}
		mask := "/* " + secretname.Mask + " */"
		if strings.HasSuffix(comment, "\n") {
			mask = "# " + secretname.Mask + "\n"
		}
		e.replace(token.Range, func() string { return mask })
	}
}

// maskText puts a placeholder for the secret in place of an expression.
func (e *editor) maskText(at hcl.Range, secret string) {
	e.replace(at, func() string { return strconv.Quote(e.masks.placeholder(secret)) })
}

func (e *editor) maskNumber(at hcl.Range) {
	e.replace(at, func() string { return strconv.Itoa(e.masks.number(e.source(at))) })
}

// maskWhole replaces an expression that computes a secret of a primitive type.
func (e *editor) maskWhole(expr hclsyntax.Expression, ty cty.Type) {
	e.replace(expr.Range(), func() string {
		source := e.source(expr.Range())
		mask := strconv.Quote(e.masks.placeholder(source))
		if ty == cty.Number {
			mask = strconv.Itoa(e.masks.number(source))
		}
		if strings.Contains(source, "unknown(") {
			return "unknown(" + mask + ")"
		}
		return mask
	})
}
