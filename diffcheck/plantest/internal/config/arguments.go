package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/builtin"
)

// An Argument is one that a resource block sets for the provider.
type Argument struct {
	// Name is such as "acme_thing.a.disk[0].size".
	Name string
	at   hcl.Range
}

var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle"}

// Arguments lists those of a configuration that are not in unknown() already.
func Arguments(text string) (all []Argument) {
	root, err := Syntax(text, "")
	if err != nil {
		return nil
	}
	for _, block := range root.Blocks {
		if block.Type != "resource" || len(block.Labels) != 2 || block.Labels[0] == builtin.DataType {
			continue
		}
		// SDKv2 fails on any unknown timeout, in every provider alike.
		leftOut := append(slices.Clip(metaArguments), "timeouts")
		all = append(all, argumentsIn(block.Body, strings.Join(block.Labels, "."), leftOut)...)
	}
	return all
}

func argumentsIn(body *hclsyntax.Body, prefix string, leftOut []string) (all []Argument) {
	for _, a := range Attributes(body) {
		call, isCall := a.Expr.(*hclsyntax.FunctionCallExpr)
		if !slices.Contains(leftOut, a.Name) && (!isCall || call.Name != "unknown") {
			all = append(all, Argument{Name: prefix + "." + a.Name, at: a.Expr.Range()})
		}
	}
	seen := map[string]int{}
	for _, block := range body.Blocks {
		nested := NestedOf(block)
		if slices.Contains(leftOut, nested.Name) {
			continue
		}
		name := fmt.Sprintf("%s.%s[%d]", prefix, nested.Name, seen[nested.Name])
		seen[nested.Name]++
		if nested.ForEach != nil {
			all = append(all, Argument{Name: name + ".for_each", at: nested.ForEach.Range()})
		}
		all = append(all, argumentsIn(nested.Content, name, nil)...)
	}
	return all
}

// Unknown returns the configuration that a came from, with a in unknown().
func (a Argument) Unknown(text string) string {
	expr := text[a.at.Start.Byte:a.at.End.Byte]
	if strings.HasPrefix(expr, "<<") {
		expr += "\n" // a heredoc's end has a line of its own
	}
	return text[:a.at.Start.Byte] + "unknown(" + expr + ")" + text[a.at.End.Byte:]
}
