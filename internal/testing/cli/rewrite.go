package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

func rewrite(config, prefix string, imports map[string]string) (string, error) {
	file, diags := hclsyntax.ParseConfig([]byte(config), "main.tf", hcl.InitialPos)
	if diags.HasErrors() {
		return "", diags
	}
	var calls []*hclsyntax.FunctionCallExpr
	diags = hclsyntax.VisitAll(file.Body.(*hclsyntax.Body), func(n hclsyntax.Node) hcl.Diagnostics {
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && call.Name == "unknown" {
			calls = append(calls, call)
		}
		return nil
	})
	if diags.HasErrors() {
		return "", diags
	}
	slices.SortFunc(calls, func(a, b *hclsyntax.FunctionCallExpr) int { return a.Range().Start.Byte - b.Range().Start.Byte })
	var out, sources strings.Builder
	done := 0
	for i, call := range calls {
		if call.Range().Start.Byte < done {
			return "", fmt.Errorf("%s: unknown() inside unknown()", call.Range())
		}
		// The object keeps the output unknown even when the value is null.
		fmt.Fprintf(&sources, "\nresource \"terraform_data\" \"%s_%d\" {\n  input = { value = %s }\n}\n",
			prefix, i, config[call.OpenParenRange.Start.Byte:call.CloseParenRange.End.Byte])
		fmt.Fprintf(&out, "%sterraform_data.%s_%d.output.value", config[done:call.Range().Start.Byte], prefix, i)
		done = call.Range().End.Byte
	}
	for _, address := range slices.Sorted(maps.Keys(imports)) {
		fmt.Fprintf(&sources, "\nimport {\n  to = %s\n  id = %s\n}\n", address, hclwrite.TokensForValue(cty.StringVal(imports[address])).Bytes())
	}
	return out.String() + config[done:] + sources.String(), nil
}
