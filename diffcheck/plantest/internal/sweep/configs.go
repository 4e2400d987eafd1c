package sweep

import (
	"fmt"
	"io/fs"
	"path"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/internal/text"
)

// readConfigs returns the resource blocks of every .tf file, by type, and the files that do not parse.
func readConfigs(files fs.FS) (blocks map[string][]*hclsyntax.Body, unread []string, err error) {
	if files == nil {
		return nil, nil, nil
	}
	blocks = map[string][]*hclsyntax.Body{}
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == ".":
			return err
		case err != nil:
			unread = append(unread, err.Error())
			return nil
		case entry.IsDir() && entry.Name() == ".terraform":
			return fs.SkipDir // it holds other people's modules
		case entry.IsDir() || path.Ext(name) != ".tf":
			return nil
		}
		root, err := readConfig(files, name)
		if err != nil {
			unread = append(unread, err.Error())
			return nil
		}
		for _, block := range root.Blocks {
			if block.Type == "resource" && len(block.Labels) == 2 {
				blocks[block.Labels[0]] = append(blocks[block.Labels[0]], block.Body)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("SweepOptions.Configs: %w", err)
	}
	return blocks, unread, nil
}

func readConfig(files fs.FS, name string) (*hclsyntax.Body, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	content, err := text.Read(file, config.MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return config.Syntax(content, name)
}

// noteMarked takes in what sensitive() marks, since a draft keeps no marks.
func noteMarked(secrets *redact.Secrets, body *hclsyntax.Body) {
	for _, a := range body.Attributes {
		secrets.Note(nil, config.MarkedLiteral(a.Expr))
	}
	for _, block := range body.Blocks {
		noteMarked(secrets, block.Body)
	}
}

// fromBody keeps a block's literals. Whatever else it has is unknown, and turns out as a
// guess. Meta-arguments, and what the schema lacks, are left out.
func (g *generator) fromBody(shape *draft.Shape, body *hclsyntax.Body) *draft.Draft {
	guess := func(s *draft.Shape) *draft.Draft { return g.minimal(s, 0) }
	d := &draft.Draft{Shape: shape}
	for _, m := range shape.Members {
		if m.Required {
			d = d.With(draft.Place{m.Name}, guess(m)) // an example may be cut short
		}
	}
	for name, a := range body.Attributes {
		if part := draft.FromValue(shape.Member(name), config.Literal(a.Expr), guess); part != nil {
			d = d.With(draft.Place{name}, part)
		}
	}

	written := map[string]*draft.Draft{}
	for _, block := range body.Blocks {
		nested := config.NestedOf(block)
		if m := shape.Member(nested.Name); m != nil && m.Settable && !m.InTimeouts() {
			written[m.Name] = g.withBlock(written[m.Name], m, block)
		}
	}
	for name, part := range written {
		if part != nil {
			d = d.With(draft.Place{name}, part)
		}
	}
	return d
}

// withBlock adds one nested block to those of its name, which are nil at first.
func (g *generator) withBlock(blocks *draft.Draft, shape *draft.Shape, block *hclsyntax.Block) *draft.Draft {
	nested := config.NestedOf(block)
	if shape.Kind == draft.Object {
		return g.fromBody(shape, nested.Content)
	}
	if shape.Elem == nil || shape.Elem.Kind != draft.Object {
		return nil
	}
	if blocks == nil {
		blocks = &draft.Draft{Shape: shape}
	}
	key := draft.ElementKey(len(blocks.Parts))
	if shape.Kind == draft.Map && nested.ForEach == nil && len(block.Labels) == 1 {
		key = block.Labels[0]
	}
	blocks = blocks.With(draft.Place{key}, g.fromBody(shape.Elem, nested.Content))
	if nested.ForEach != nil && !config.Literal(nested.ForEach).IsKnown() {
		return blocks.UnknownAt(nil)
	}
	return blocks
}
