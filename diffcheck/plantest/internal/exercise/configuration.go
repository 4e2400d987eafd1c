package exercise

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/option"
)

// A configuration is one file with a resource.
type configuration struct {
	survey.File
	inputs  config.Inputs
	token   string
	secrets *redact.Secrets
	// unusable says why it cannot be exercised. Of the fields below, only target may be set then.
	unusable error

	target config.Address
	parsed *config.Config
	schema *tfschema.Schema
	block  *block
	// providers is the fingerprint of its provider blocks.
	providers string
	// untokened names a resource that breaks the rule of the token.
	untokened error
}

// folder is Options.Configs, read.
type folder struct {
	// own has the files with a resource, and shared the others.
	own, shared []survey.File
}

var (
	providerBlock = regexp.MustCompile(`(?m)^\s*provider\s+"?[\w-]+"?\s*\{`)
	notInName     = regexp.MustCompile(`\W+`)
)

func (r *run) readFolder(ctx context.Context) (folder, error) {
	var f folder
	if _, err := config.Syntax(r.opts.ProviderConfig, config.ProviderFile); err != nil {
		return f, survey.InProviderConfig(err)
	}
	files, unread, err := survey.ReadFiles(ctx, r.opts.Configs)
	if err != nil {
		return f, err
	}
	// Without its block the provider would use its default endpoint, which may be the real one.
	if len(unread) > 0 {
		return f, option.Invalid(option.Configs, "", errors.New(unread[0]))
	}
	for _, file := range files {
		if _, err := config.Syntax(file.Text, file.Name); err != nil && providerBlock.MatchString(file.Text) {
			return f, option.Invalid(option.Configs, "", r.secrets.Error(err))
		}
		if config.HasResources(file.Text) {
			f.own = append(f.own, file)
		} else {
			f.shared = append(f.shared, file)
		}
	}
	return f, nil
}

// load returns the configurations to exercise.
func (r *run) load(ctx context.Context) ([]*configuration, error) {
	f, err := r.readFolder(ctx)
	if err != nil {
		return nil, err
	}
	if len(f.own) == 0 {
		return nil, option.Invalid(option.Configs, "", errors.New("it has no .tf file with a resource"))
	}
	if err := r.checkVariables(f); err != nil {
		return nil, err
	}
	chosen, err := r.choose(f.own)
	if err != nil {
		return nil, err
	}
	var all []*configuration
	for _, file := range chosen {
		if err := refuseImports(file); err != nil {
			return nil, err
		}
		c := r.newConfiguration(f, file, newToken())
		c.unusable = c.secrets.Error(c.read(r))
		if inBlock := survey.InProviderConfig(c.unusable); errors.As(inBlock, new(*option.Error)) {
			return nil, inBlock // it would be the same for each
		}
		all = append(all, c)
	}
	return all, ctx.Err()
}

func (r *run) checkVariables(f folder) error {
	declared := config.Declares(r.opts.ProviderConfig)
	for _, file := range slices.Concat(f.own, f.shared) {
		declared = append(declared, config.Declares(file.Text)...)
	}
	for _, name := range slices.Sorted(maps.Keys(r.opts.Variables)) {
		if name == tokenVariable {
			return option.Invalid(option.Variables, name, errors.New("it gets a fresh token in each run, and cannot be given"))
		}
		if !slices.Contains(declared, name) {
			return option.Invalid(option.Variables, name, errors.New("no file declares that variable"))
		}
	}
	return nil
}

// choose applies Resources and Shard.
func (r *run) choose(files []survey.File) ([]survey.File, error) {
	if len(r.opts.Resources) == 0 {
		return survey.Share(r.opts.Options, files)
	}
	wanted, err := survey.Matching(r.opts.Resources, r.schemas.ResourceNames())
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file survey.File) bool {
		last := lastResource(file)
		return last != nil && !slices.Contains(wanted, last.Labels[0])
	})
	if len(files) == 0 {
		return nil, option.Invalid(option.Resources, "", errors.New("no configuration ends in a resource of such a type"))
	}
	return survey.Share(r.opts.Options, files)
}

func blocksOf(file survey.File) hclsyntax.Blocks {
	root, err := config.Syntax(file.Text, file.Name)
	if err != nil {
		return nil // config.Parse reports it
	}
	return root.Blocks
}

// lastResource is nil if the file does not parse.
func lastResource(file survey.File) *hclsyntax.Block {
	for _, block := range slices.Backward(blocksOf(file)) {
		if block.Type == "resource" && len(block.Labels) == 2 {
			return block
		}
	}
	return nil
}

func refuseImports(file survey.File) error {
	for _, block := range blocksOf(file) {
		if block.Type == "import" {
			return option.Invalid(option.Configs, "", config.ErrorAt(block.TypeRange, "an import block is refused: the run would change and delete an object that it has not created"))
		}
	}
	return nil
}

// newConfiguration gives a file its inputs, and does not read it yet.
func (r *run) newConfiguration(f folder, file survey.File, token string) *configuration {
	// The nearest folder's blocks win.
	shared := r.opts.ProviderConfig
	for dir, isLast := path.Dir(file.Name), false; !isLast; dir, isLast = path.Dir(dir), dir == "." {
		for _, other := range f.shared {
			if path.Dir(other.Name) == dir {
				shared = config.WithShared(shared, other.Text)
			}
		}
	}
	shared = config.WithShared(shared, `variable "`+tokenVariable+`" {}`)

	variables := map[string]cty.Value{tokenVariable: cty.StringVal(token)}
	for _, name := range slices.Concat(config.Declares(shared), config.Declares(file.Text)) {
		if value, isGiven := r.opts.Variables[name]; isGiven {
			variables[name] = value
		}
	}
	inputs := config.Inputs{Variables: variables, TextIsHCL: true, Provider: shared}
	if r.opts.Configs != nil {
		inputs.Files, _ = fs.Sub(r.opts.Configs, path.Dir(file.Name)) // the name has come from a walk, and is valid
	}
	return &configuration{File: file, inputs: inputs, token: token, secrets: r.secrets.Clone()}
}

// parse asks the provider nothing. What only it could say is unknown.
func (c *configuration) parse(r *run) (err error) {
	inputs := c.inputs
	inputs.Call = config.UnknownCalls
	c.parsed, err = config.Parse(c.Text, c.Name, r.schemas, inputs)
	if err != nil {
		return err
	}
	c.secrets.NoteVariables(c.parsed.Variables())
	c.providers, err = c.fingerprint(r.source.Environment())
	return err
}

func (c *configuration) read(r *run) error {
	last := lastResource(c.File)
	if last != nil {
		c.target = config.Address{Type: last.Labels[0], Name: last.Labels[1]}
	}
	if err := c.parse(r); err != nil {
		return err
	}
	node := c.parsed.Node(c.target.Block())
	if err := c.checkTarget(node); err != nil {
		return err
	}
	c.schema = node.Schema
	blocks, err := c.readBlocks()
	if err != nil {
		return err
	}
	c.block = blocks[len(blocks)-1]
	c.untokened = checkToken(blocks, c.token)
	return nil
}

func (c *configuration) checkTarget(target *config.Node) error {
	if target.Resource.Provider == config.BuiltinProvider {
		return config.ErrorAt(target.At, "the last resource is the one to edit, and this one is not the provider's")
	}
	if target.Resource.Repeats() {
		return config.ErrorAt(target.At, "the last resource is the one to edit, and cannot have count or for_each")
	}
	for _, n := range c.parsed.Order {
		if n.Kind == config.Managed && slices.Contains(n.Resources(), target.Name) {
			return config.ErrorAt(n.At, "%s refers to the last resource, which is edited and replaced: put it last, or leave it out", n.Name)
		}
	}
	return nil
}

// readBlocks evaluates each instance of each resource, the target last. A reference has a
// value if the configuration gives one.
func (c *configuration) readBlocks() (blocks []*block, _ error) {
	written := map[string]*hclsyntax.Block{}
	for _, b := range blocksOf(c.File) {
		written[b.Type+" "+strings.Join(b.Labels, ".")] = b
	}
	var target *block
	scope := c.parsed.NewScope(config.Applying)
	for _, n := range c.parsed.Order {
		if n.Kind != config.Managed {
			continue
		}
		instances, err := scope.Instances(n)
		if err != nil {
			return nil, err
		}
		values := make([]cty.Value, len(instances))
		for i, instance := range instances {
			value, err := scope.Eval(instance)
			if err != nil {
				return nil, err
			}
			c.secrets.Note(n.Schema, value)
			values[i] = unknownWhereNull(value)
			b := readBlock(c, scope, instance, written["resource "+n.Name])
			if instance.Address == c.target {
				target = b
			} else if n.Resource.Provider != config.BuiltinProvider {
				blocks = append(blocks, b)
			}
		}
		scope.Set(n, instances, values)
	}
	return append(blocks, target), nil
}

// unknownWhereNull stands in for an object that is not created yet.
func unknownWhereNull(configured cty.Value) cty.Value {
	members := map[string]cty.Value{}
	for name, member := range configured.AsValueMap() {
		// The provider may fill in the members of a nested value too.
		if member.IsNull() || !member.Type().IsPrimitiveType() {
			member = cty.UnknownVal(member.Type()).WithSameMarks(member)
		}
		members[name] = member
	}
	return cty.ObjectVal(members)
}

// step is an apply of the file with this draft in place of its last resource.
func (c *configuration) step(d *draft.Draft, r *run) apply.Step {
	return apply.Step{Config: c.block.fileWith(d), Filename: c.Name, Inputs: c.inputs, Source: r.source, Replans: 1, Only: c.target.Block()}
}

// resource is how a report names it.
func (c *configuration) resource() string {
	return cmp.Or(c.target.Type, notInName.ReplaceAllString(c.Name, "_"))
}

func (c *configuration) notCovered(why error) survey.Result {
	return survey.Result{Resource: c.resource(), Gap: survey.Gap{Why: why.Error(), Failed: true}}
}
