package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// An Error is a fault of the configuration, and not of the provider.
type Error struct{ Problems []Problem }

// A Problem is one error at one position. Detail may be empty.
type Problem struct {
	At              hcl.Range
	Summary, Detail string

	hasEnd bool // as HCL's own have
}

// Text is the problem without its position.
func (p Problem) Text() string { return strings.TrimSuffix(p.Summary+"; "+p.Detail, "; ") }

func (p Problem) String() string {
	if p.hasEnd {
		return p.At.String() + ": " + p.Text()
	}
	return fmt.Sprintf("%s:%d,%d: %s", p.At.Filename, p.At.Start.Line, p.At.Start.Column, p.Text())
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// ErrorAt makes an [Error].
func ErrorAt(at hcl.Range, format string, args ...any) error {
	return &Error{Problems: []Problem{{At: at, Summary: fmt.Sprintf(format, args...)}}}
}

// maxProblems keeps a loop that fails in each turn from filling the screen.
const maxProblems = 20

func errorOf(diags hcl.Diagnostics) error {
	var problems []Problem
	for _, d := range diags {
		if d.Severity == hcl.DiagError {
			problems = append(problems, Problem{At: *cmp.Or(d.Subject, &hcl.Range{}), Summary: d.Summary, Detail: d.Detail, hasEnd: true})
		}
	}
	if len(problems) == 0 {
		return nil
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(a.At.Start.Byte-b.At.Start.Byte, strings.Compare(a.Text(), b.Text()))
	})
	problems = slices.Compact(problems)
	return &Error{Problems: problems[:min(len(problems), maxProblems)]}
}

// Syntax parses a file, and looks no further.
func Syntax(text, filename string) (*hclsyntax.Body, error) {
	if err := checkLimits(text, filename, hclsyntax.LexConfig); err != nil {
		return nil, err
	}
	file, diags := hclsyntax.ParseConfig([]byte(text), filename, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, errorOf(diags)
	}
	return file.Body.(*hclsyntax.Body), nil
}

// Attributes returns a body's attributes in the order in which they are written.
func Attributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
}

// take removes an attribute from a body, and returns it or nil.
func take(body *hclsyntax.Body, name string) *hclsyntax.Attribute {
	a := body.Attributes[name]
	delete(body.Attributes, name)
	return a
}

// A Nested is a nested block, whether it is written out or dynamic.
type Nested struct {
	Name    string
	Content *hclsyntax.Body
	// Of a dynamic block:
	ForEach  hclsyntax.Expression
	Iterator string
}

// NestedOf looks through a dynamic block. One that is malformed has no content, and
// is refused when it is evaluated.
func NestedOf(block *hclsyntax.Block) Nested {
	if block.Type != "dynamic" || len(block.Labels) != 1 {
		return Nested{Name: block.Type, Content: block.Body}
	}
	nested := Nested{Name: block.Labels[0], Iterator: block.Labels[0], Content: &hclsyntax.Body{}}
	if len(block.Body.Blocks) > 0 {
		nested.Content = block.Body.Blocks[0].Body
	}
	if a := block.Body.Attributes["for_each"]; a != nil {
		nested.ForEach = a.Expr
	}
	if a := block.Body.Attributes["iterator"]; a != nil {
		nested.Iterator = hcl.ExprAsKeyword(a.Expr)
	}
	return nested
}
