package survey

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/binary"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/option"
)

// A Block is how the provider is configured. With no Text, it is not.
type Block struct {
	Text            string
	AtPlan, AtApply cty.Value
	Name            string
	Schema          *tfschema.Schema
	// Secrets has those of the block and of the environment. Clone it before use.
	Secrets *redact.Secrets

	// Of a variation: the map that has got an unknown entry, and the text with that entry known.
	Varied, KnownText string
}

// A Provider starts the servers of one release, which only validate and plan.
type Provider struct {
	Schemas *tfschema.Provider
	Block   *Block

	source *client.Source
	access client.Access
	opts   Options

	mu    sync.Mutex
	spare *client.Client // started for the schema, and not yet configured
}

// minStartTime is for a large binary to start and give its schema, however short the timeout is.
const minStartTime = 10 * time.Second

// StartTime is how long a provider may take to start.
func (o Options) StartTime() time.Duration { return max(o.Timeout, minStartTime) }

// Open starts a provider, and reads the options' block for it. The caller must close it.
func Open(ctx context.Context, source *client.Source, network bool, opts Options) (*Provider, error) {
	p := &Provider{source: source, access: client.Access{Network: network}, opts: opts, Block: &Block{Secrets: &redact.Secrets{}}}
	p.Block.Secrets.NoteEnv(source.Environment())
	first, err := p.unconfigured(ctx)
	if err != nil {
		return nil, err
	}
	p.spare, p.Schemas = first, first.Schemas
	if err := p.Block.read(opts.ProviderConfig, p.Schemas); err != nil {
		p.Close()
		return nil, InProviderConfig(err)
	}
	return p, nil
}

// InProviderConfig makes an error of the option from one of its HCL.
func InProviderConfig(err error) error {
	var invalid *config.Error
	if !errors.As(err, &invalid) || invalid.Problems[0].At.Filename != config.ProviderFile {
		return err
	}
	first := invalid.Problems[0]
	return &option.Error{
		Need: option.Need{Option: option.ProviderConfig},
		Line: first.At.Start.Line, Column: first.At.Start.Column, Err: errors.New(first.Text()),
	}
}

func (b *Block) read(text string, schemas *tfschema.Provider) error {
	if text == "" {
		return nil
	}
	b.Text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	parsed, err := config.Parse(text, config.ProviderFile, schemas, config.Inputs{})
	if err != nil {
		return err
	}
	for _, n := range parsed.Order {
		isValue := n.Kind == config.Local || n.Kind == config.Variable || n.Kind == config.Validation
		if !isValue && n.Name != config.DefaultProvider {
			return config.ErrorAt(n.At, "only locals and one provider block without an alias are allowed here")
		}
	}
	own := config.Instance{Node: parsed.Node(config.DefaultProvider)}
	atPlan, err := parsed.NewScope(config.Planning).Eval(own)
	if err != nil {
		return err
	}
	atApply, err := parsed.NewScope(config.Applying).Eval(own)
	if err != nil {
		return err
	}
	b.Name, b.Schema = parsed.ProviderName, own.Node.Schema
	b.Secrets.NoteVariables(parsed.Variables())
	b.Secrets.Note(b.Schema, atApply)
	b.AtPlan, _ = atPlan.UnmarkDeep()
	b.AtApply, _ = atApply.UnmarkDeep()
	return nil
}

// Preamble is the block as it goes before a resource in a reproduction, as it is and redacted.
func (b *Block) Preamble(masks *redact.Masks, schemas *tfschema.Provider) (real, shown string) {
	if b.Text == "" {
		return "", ""
	}
	return b.Text + "\n\n", masks.HCL(b.Text, schemas) + "\n\n"
}

// Close stops the provider that no worker has taken.
func (p *Provider) Close() { p.spare.Close() }

func (p *Provider) unconfigured(ctx context.Context) (*client.Client, error) {
	p.mu.Lock()
	spare := p.spare
	p.spare = nil
	p.mu.Unlock()
	if spare != nil {
		return spare, nil
	}
	starting, cancel := context.WithTimeout(ctx, p.opts.StartTime())
	defer cancel()
	started, err := p.source.Open(starting, p.access)
	return started, p.explain(ctx, err)
}

func (p *Provider) configured(ctx context.Context, block *Block, value cty.Value) (*client.Client, error) {
	started, err := p.unconfigured(ctx)
	if err != nil || block.Text == "" {
		return started, err
	}
	configuring, cancel := context.WithTimeout(ctx, p.opts.Timeout)
	defer cancel()
	if err := started.Configure(configuring, value); err != nil {
		started.Close()
		return nil, p.explain(ctx, err)
	}
	return started, nil
}

// explain redacts the failure of a start, and adds the option that would help.
func (p *Provider) explain(ctx context.Context, err error) error {
	redacted := p.Block.Secrets.Clone().Error(err)
	switch {
	case errors.Is(err, binary.ErrNeedsNetwork):
		return option.Needs(option.AllowNetwork, "", redacted)
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return option.Needs(option.Timeout, "", fmt.Errorf("the provider hangs, or is slow to start: %w", redacted))
	}
	return redacted
}

// Servers is the provider as it is during plan and during apply. The two are one unless
// its block holds an unknown.
type Servers struct {
	Planning, Applying *client.Client
	Block              *Block
}

// Start returns servers that are configured by block.
func (p *Provider) Start(ctx context.Context, block *Block) (*Servers, error) {
	applying, err := p.configured(ctx, block, block.AtApply)
	if err != nil {
		return nil, err
	}
	running := &Servers{Planning: applying, Applying: applying, Block: block}
	if block.Text == "" || block.AtPlan.IsWhollyKnown() {
		return running, nil
	}

	planning, err := p.configured(ctx, block, block.AtPlan)
	var refusal *client.Refusal
	switch {
	case err == nil:
		running.Planning = planning
		return running, nil
	case block.Varied != "" && errors.As(err, &refusal):
		return running, nil // many providers refuse an unknown in their block on purpose
	}
	running.Close()
	return nil, err
}

// Known is the servers of a variation whose entry is known from the start.
func (s *Servers) Known() *Servers {
	block := *s.Block
	block.Text = block.KnownText
	return &Servers{Planning: s.Applying, Applying: s.Applying, Block: &block}
}

// HasUnknown reports whether the provider's block holds one at plan.
func (s *Servers) HasUnknown() bool { return s.Planning != s.Applying }

// Restart restarts the two servers where needed, by (*client.Client).Revive or Renew.
func (s *Servers) Restart(ctx context.Context, opts Options, restart func(*client.Client, context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, opts.StartTime())
	defer cancel()
	if err := restart(s.Applying, ctx); err != nil {
		return err
	}
	return restart(s.Planning, ctx)
}

// Close stops them.
func (s *Servers) Close() {
	s.Planning.Close()
	s.Applying.Close()
}
