package plantest

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	maxConfigBytes = 16 << 20
	maxConfigDepth = 500
)

// checkSize protects HCL's parser, whose recursion has no limit and cannot be recovered.
func checkSize(text, filename string) error {
	if len(text) > maxConfigBytes {
		return fmt.Errorf("%s is larger than %d MiB", filename, maxConfigBytes>>20)
	}
	if strings.Count(text, "(")+strings.Count(text, "[")+strings.Count(text, "{") <= maxConfigDepth {
		return nil
	}
	tokens, _ := hclsyntax.LexConfig([]byte(text), filename, hcl.InitialPos) // the parser reports these errors
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			if depth++; depth > maxConfigDepth {
				return errorAt(t.Range, "nested more than %d levels deep", maxConfigDepth)
			}
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		}
	}
	return nil
}

// checkFunctions looks even where try or a condition would hide the failure.
func checkFunctions(root *hclsyntax.Body) error {
	return errorOf(hclsyntax.VisitAll(root, func(n hclsyntax.Node) hcl.Diagnostics {
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok {
			if _, ok := functions[planning][call.Name]; !ok {
				return hcl.Diagnostics{{
					Severity: hcl.DiagError, Subject: &call.NameRange,
					Summary: "Unknown function", Detail: fmt.Sprintf("The function %q is not supported.", call.Name),
				}}
			}
		}
		return nil
	}))
}
