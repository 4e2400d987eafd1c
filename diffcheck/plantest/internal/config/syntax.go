package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// An Error is a fault of the configuration, and not of the provider. Its text starts with the position.
type Error struct{ error }

// ErrorAt makes an [Error].
func ErrorAt(at hcl.Range, format string, args ...any) error {
	return Error{fmt.Errorf("%s:%d,%d: %s", at.Filename, at.Start.Line, at.Start.Column, fmt.Sprintf(format, args...))}
}

func errorOf(diags hcl.Diagnostics) error {
	if !diags.HasErrors() {
		return nil
	}
	errs := diags.Errs()
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return Error{errors.Join(errs...)}
}

// Syntax parses a file, and looks no further.
func Syntax(text, filename string) (*hclsyntax.Body, error) {
	if err := checkLimits(text, filename); err != nil {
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
