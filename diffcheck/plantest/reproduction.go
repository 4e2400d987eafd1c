package plantest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
)

// reproduction writes the steps out. shown holds their redacted HCL, made on demand.
func reproduction(steps []Step, shown []func() string) string {
	var b strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&b, "# step %d\n", i+1)
		if step.Provider != nil {
			b.WriteString("# with another version of the provider\n")
		}
		if step.Before != nil {
			b.WriteString("# after its Before function\n")
		}
		for _, address := range slices.Sorted(maps.Keys(step.Import)) {
			fmt.Fprintf(&b, "# importing %s from %q\n", address, step.Import[address])
		}
		for _, address := range slices.Sorted(maps.Keys(step.State)) {
			fmt.Fprintf(&b, "# starting from a given state of %s\n", address)
		}
		b.WriteString(shown[i]() + "\n")
	}
	return strings.TrimSpace(b.String())
}

// withoutSecrets replaces the expression of each sensitive attribute, and of the
// locals that those lead to.
func withoutSecrets(config string, s *schemas) string {
	file, diags := hclsyntax.ParseConfig([]byte(config), "", hcl.InitialPos)
	if diags.HasErrors() {
		return ""
	}
	var secrets []hclsyntax.Expression
	locals := map[string]hclsyntax.Expression{}
	for _, b := range file.Body.(*hclsyntax.Body).Blocks {
		schemaOf := s.provider
		switch b.Type {
		case "locals":
			for name, a := range b.Body.Attributes {
				locals[name] = a.Expr
			}
			continue
		case "resource":
			schemaOf = s.resources[b.Labels[0]]
		}
		if of, err := schemaOf(); err == nil {
			secrets = append(secrets, secretsIn(b.Body, of.block)...)
		}
	}
	for i := 0; i < len(secrets); i++ {
		for _, t := range secrets[i].Variables() {
			if name, ok := t[min(1, len(t)-1)].(hcl.TraverseAttr); ok && t.RootName() == "local" && locals[name.Name] != nil {
				secrets = append(secrets, locals[name.Name])
				delete(locals, name.Name)
			}
		}
	}
	slices.SortFunc(secrets, func(a, b hclsyntax.Expression) int { return b.Range().Start.Byte - a.Range().Start.Byte })
	for _, e := range secrets {
		placeholder := strconv.Quote(hiddenValue)
		if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && call.Name == "unknown" {
			placeholder = "unknown(" + placeholder + ")"
		}
		config = config[:e.Range().Start.Byte] + placeholder + config[e.Range().End.Byte:]
	}
	return strings.TrimSpace(string(hclwrite.Format([]byte(strings.ReplaceAll(config, "\r\n", "\n")))))
}

func secretsIn(body *hclsyntax.Body, block *tfjson.SchemaBlock) (secrets []hclsyntax.Expression) {
	for name, a := range body.Attributes {
		if holdsSecret(block.Attributes[name]) {
			secrets = append(secrets, a.Expr)
		}
	}
	for _, b := range body.Blocks {
		if n := block.NestedBlocks[b.Type]; n != nil {
			secrets = append(secrets, secretsIn(b.Body, n.Block)...)
		} else if b.Type == "dynamic" && len(b.Labels) == 1 && block.NestedBlocks[b.Labels[0]] != nil {
			var inner []hclsyntax.Expression
			for _, content := range b.Body.Blocks {
				inner = append(inner, secretsIn(content.Body, block.NestedBlocks[b.Labels[0]].Block)...)
			}
			usesIterator := slices.ContainsFunc(inner, func(e hclsyntax.Expression) bool { return len(e.Variables()) > 0 })
			if forEach := b.Body.Attributes["for_each"]; forEach != nil && usesIterator {
				inner = append(inner, forEach.Expr)
			}
			secrets = append(secrets, inner...)
		}
	}
	return secrets
}

func holdsSecret(a *tfjson.SchemaAttribute) bool {
	if a == nil {
		return false
	}
	if n := a.AttributeNestedType; n != nil && slices.ContainsFunc(slices.Collect(maps.Values(n.Attributes)), holdsSecret) {
		return true
	}
	return a.Sensitive || a.WriteOnly
}
