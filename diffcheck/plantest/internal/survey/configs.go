package survey

import (
	"context"
	"io/fs"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// Configs has the resource blocks of Options.Configs, with a value in place of each expression.
type Configs struct {
	ByType map[string][]*hclsyntax.Block
	// Unread names the files that cannot be used, each with the reason.
	Unread []string

	// literals has the texts of all blocks by attribute name, but for secrets.
	literals map[string][]string
}

// ReadConfigs reads every file.
func ReadConfigs(ctx context.Context, folder fs.FS, schemas *tfschema.Provider) (*Configs, error) {
	files, unread, err := ReadFiles(ctx, folder)
	if err != nil {
		return nil, err
	}
	c := &Configs{ByType: map[string][]*hclsyntax.Block{}, Unread: unread, literals: map[string][]string{}}
	for _, file := range files {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		root, err := config.Syntax(file.Text, file.Name)
		if err == nil {
			err = config.Flatten(root)
		}
		if err != nil {
			c.Unread = append(c.Unread, err.Error())
			continue
		}
		for _, block := range root.Blocks {
			c.add(block, schemas)
		}
	}
	return c, nil
}

func (c *Configs) add(block *hclsyntax.Block, schemas *tfschema.Provider) {
	if block.Type != "resource" || len(block.Labels) != 2 || schemas.Resources[block.Labels[0]] == nil {
		return
	}
	c.ByType[block.Labels[0]] = append(c.ByType[block.Labels[0]], block)
	if schema, err := schemas.Resources[block.Labels[0]](); err == nil { // the resource's own search reports an error
		c.addLiterals(block.Body, schema.Block)
	}
}

// maxLiterals is how many values of one name are worth a try.
const maxLiterals = 8

func (c *Configs) addLiterals(body *hclsyntax.Body, schema *tfjson.SchemaBlock) {
	for _, a := range config.Attributes(body) {
		declared := schema.Attributes[a.Name]
		value := config.MarkedLiteral(a.Expr)
		// Another type may have an attribute of this name that is not sensitive.
		if declared == nil || declared.Sensitive || declared.WriteOnly || declared.AttributeNestedType != nil || value.ContainsMarked() {
			continue
		}
		for _, part := range cty.DeepValues(value) {
			text, known := ctyutil.Text(part), c.literals[a.Name]
			if text != "" && len(known) < maxLiterals && !slices.Contains(known, text) {
				c.literals[a.Name] = append(known, text)
			}
		}
	}
	for _, block := range body.Blocks {
		nested := config.NestedOf(block)
		if inner, _ := tfschema.Nested(schema, nested.Name); inner != nil {
			c.addLiterals(nested.Content, inner)
		}
	}
}

// Literals returns the values that any block gives to an attribute of the leaf's name.
func (c *Configs) Literals(leaf *draft.Shape) []string { return c.literals[leaf.Named().Name] }

// NoteMarked takes in what sensitive() marks in a block, since a draft keeps no marks.
func NoteMarked(secrets *redact.Secrets, body *hclsyntax.Body) {
	for _, a := range body.Attributes {
		secrets.Note(nil, config.MarkedLiteral(a.Expr))
	}
	for _, block := range body.Blocks {
		NoteMarked(secrets, block.Body)
	}
}
