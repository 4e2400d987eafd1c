package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// sharedBlocks returns the blocks of Inputs.Provider that a configuration does not have itself.
func sharedBlocks(own *hclsyntax.Body, provider string) (hclsyntax.Blocks, error) {
	if provider == "" {
		return nil, nil
	}
	shared, err := blocksOf(provider, ProviderFile)
	if err != nil {
		return nil, err
	}
	declared := map[string]bool{}
	for _, block := range own.Blocks {
		declared[identify(block)] = true
	}
	for _, block := range shared.Blocks {
		if !slices.Contains([]string{"provider", "variable", "locals", "terraform"}, block.Type) {
			return nil, ErrorAt(block.TypeRange, "only provider blocks, variables and locals are allowed here")
		}
	}
	return slices.DeleteFunc(shared.Blocks, func(block *hclsyntax.Block) bool {
		return len(block.Labels) > 0 && declared[identify(block)]
	}), nil
}

// identify is the same for two blocks that declare one thing.
func identify(block *hclsyntax.Block) string {
	name := block.Type + " " + strings.Join(block.Labels, " ")
	if alias := block.Body.Attributes["alias"]; alias != nil {
		name += " " + ctyutil.Text(Literal(alias.Expr))
	}
	return name
}

// Standalone returns a configuration that needs neither Inputs.Provider nor Inputs.Variables:
// it has those blocks, and those values as defaults. If it does not parse, it is returned as it is.
func Standalone(text string, inputs Inputs) string {
	root, err := Syntax(text, "")
	if err != nil {
		return text
	}
	shared, _ := sharedBlocks(root, inputs.Provider) // the step has failed on an error here
	for _, block := range slices.Backward(shared) {
		text = string(block.Range().SliceBytes([]byte(inputs.Provider))) + "\n" + strings.TrimPrefix(text, "\ufeff")
	}
	if len(inputs.Variables) == 0 {
		return text
	}
	root, err = Syntax(text, "")
	if err != nil {
		return text
	}
	for _, block := range slices.Backward(root.Blocks) {
		if block.Type != "variable" || len(block.Labels) != 1 {
			continue
		}
		if value, isGiven := inputs.Variables[block.Labels[0]]; isGiven {
			text = withDefault(text, block, inputs.given(value, declaredType(block)))
		}
	}
	return text
}

// withDefault writes a variable's block anew, since one on a single line has no room for another argument.
func withDefault(text string, block *hclsyntax.Block, value cty.Value) string {
	lines := []string{"default = " + string(hclwrite.TokensForValue(value).Bytes())}
	source := func(at hcl.Range) string { return text[at.Start.Byte:at.End.Byte] }
	for _, a := range Attributes(block.Body) {
		if a.Name != "default" {
			lines = append(lines, source(a.SrcRange))
		}
	}
	for _, inner := range block.Body.Blocks {
		lines = append(lines, source(inner.Range()))
	}
	return text[:block.OpenBraceRange.End.Byte] + "\n" + strings.Join(lines, "\n") + "\n" + text[block.CloseBraceRange.Start.Byte:]
}

// WithShared returns a value for Inputs.Provider: first, and the provider blocks, variables and
// locals of other that it does not have itself. Both must parse.
func WithShared(first, other string) string {
	own, errFirst := Syntax(first, "")
	offered, errOther := Syntax(other, "")
	if errFirst != nil || errOther != nil {
		return first
	}
	declared := map[string]bool{}
	for _, block := range own.Blocks {
		declared[identify(block)] = len(block.Labels) > 0
	}
	for _, block := range offered.Blocks {
		source := string(block.Range().SliceBytes([]byte(other)))
		isShared := block.Type == "provider" || block.Type == "variable" || block.Type == "locals"
		if isShared && !declared[identify(block)] && !strings.Contains(first, source) {
			first += "\n" + source + "\n"
		}
	}
	return first
}
