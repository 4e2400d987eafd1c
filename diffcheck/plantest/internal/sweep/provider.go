package sweep

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// providerBlock is how the provider is configured. With no text, it is not.
type providerBlock struct {
	text            string
	atPlan, atApply cty.Value
	name            string
	schema          *tfschema.Schema
	secrets         *redact.Secrets

	// Of a variation: the map that has got an unknown entry, and the text with that entry known.
	varied, knownText string
}

func readProviderBlock(text string, schemas *tfschema.Provider) (*providerBlock, error) {
	block := &providerBlock{text: strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")), secrets: &redact.Secrets{}}
	if text == "" {
		return block, nil
	}
	parsed, err := config.Parse(text, "ProviderConfig", schemas, nil)
	if err != nil {
		return nil, err
	}
	for _, n := range parsed.Order {
		if n.Kind != config.Local && n.Kind != config.Variable && n.Name != config.DefaultProvider {
			return nil, config.ErrorAt(n.At, "only locals and one provider block without an alias are allowed here")
		}
	}
	own := config.Instance{Node: parsed.Node(config.DefaultProvider)}
	atPlan, err := config.NewScope(config.Planning).Eval(own)
	if err != nil {
		return nil, err
	}
	atApply, err := config.NewScope(config.Applying).Eval(own)
	if err != nil {
		return nil, err
	}
	block.name, block.schema = parsed.ProviderName, own.Node.Schema
	block.secrets.Note(block.schema, atApply)
	block.atPlan, _ = atPlan.UnmarkDeep()
	block.atApply, _ = atApply.UnmarkDeep()
	return block, nil
}

// trigger names the block's unknown for a finding that has no other.
func (b *providerBlock) trigger() string { return cmp.Or(b.varied, "provider") }

// Every variation starts the provider twice more.
const maxVariations = 6

// variations gives each optional map of strings one more entry, as default_tags.tags is the
// usual place for an unknown in a provider's block.
func (b *providerBlock) variations() (all []*providerBlock) {
	if b.name == "" {
		return nil
	}
	root, _ := draft.Root(b.schema.Block)
	written := draft.FromValue(root, b.atApply, nil)
	for _, slot := range root.Slots() {
		if !slot.IsStringMap() || slot.Required || len(all) == maxVariations {
			continue
		}
		with := withHolders(written, slot)
		if with == nil || !with.Sound() {
			continue
		}
		entry := slot.Place().To("default_key")
		known := with.With(entry, &draft.Draft{Shape: slot.Elem, Leaf: cty.StringVal("default-1")})
		unknown := known.UnknownAt(entry)
		all = append(all, &providerBlock{
			text:      strings.TrimSpace(unknown.HCL("provider", b.name)),
			knownText: strings.TrimSpace(known.HCL("provider", b.name)),
			atPlan:    unknown.AtPlan().Value(),
			atApply:   unknown.AtApply().Value(),
			secrets:   b.secrets,
			varied:    "provider." + slot.Path(),
		})
	}
	return all
}

// crashed reports that Configure has panicked on this variation.
func (b *providerBlock) crashed(crash *client.Crash, schemas *tfschema.Provider) Finding {
	secrets := b.secrets.Clone()
	f := Finding{Finding: secrets.Finding(change.Crashed(crash)), Trigger: b.varied}
	f.Address = config.DefaultProvider
	f.Case.Configs = []string{b.text}
	f.Shown.Configs = []string{secrets.Masks().HCL(b.text, schemas)}
	return f
}

var aboutDefaults = regexp.MustCompile(`default|label|annotation|^tag`)

// withHolders adds slot, empty, and the blocks around it. It returns nil where a new block
// might switch something on, as assume_role would for assume_role.tags.
func withHolders(d *draft.Draft, slot *draft.Shape) *draft.Draft {
	if slot.Parent == nil || d.At(slot.Place()) != nil {
		return d
	}
	if len(slot.Members) > 1 && !aboutDefaults.MatchString(slot.Named().Name) {
		return nil
	}
	return withHolders(d, slot.Parent).With(slot.Place(), &draft.Draft{Shape: slot})
}

// servers is the provider as it is during plan and during apply. The two are one unless
// its block holds an unknown.
type servers struct {
	planning, applying *client.Client
	block              *providerBlock
}

func (s *sweep) start(ctx context.Context, block *providerBlock) (*servers, error) {
	ctx, cancel := context.WithTimeout(ctx, max(s.opts.Timeout, restartTimeout))
	defer cancel()
	applying, err := s.configured(ctx, block, block.atApply)
	if err != nil {
		return nil, err
	}
	running := &servers{planning: applying, applying: applying, block: block}
	if block.text == "" || block.atPlan.IsWhollyKnown() {
		return running, nil
	}

	planning, err := s.configured(ctx, block, block.atPlan)
	var refusal *client.Refusal
	switch {
	case err == nil:
		running.planning = planning
		return running, nil
	case block.varied != "" && errors.As(err, &refusal):
		return running, nil // many providers refuse an unknown in their block on purpose
	}
	running.close()
	return nil, err
}

func (s *sweep) configured(ctx context.Context, block *providerBlock, value cty.Value) (*client.Client, error) {
	started, err := s.open(ctx)
	if err != nil || block.text == "" {
		return started, err
	}
	if err := started.Configure(ctx, value); err != nil {
		started.Close()
		return nil, block.secrets.Clone().Error(err)
	}
	return started, nil
}

// known is the servers of a variation whose entry is known from the start.
func (s *servers) known() *servers {
	block := *s.block
	block.text = block.knownText
	return &servers{planning: s.applying, applying: s.applying, block: &block}
}

func (s *servers) hasUnknown() bool { return s.planning != s.applying }

// each restarts the two servers where needed, by (*client.Client).Revive or Renew.
func (s *servers) each(ctx context.Context, restart func(*client.Client, context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, restartTimeout)
	defer cancel()
	if err := restart(s.applying, ctx); err != nil {
		return err
	}
	return restart(s.planning, ctx)
}

func (s *servers) close() {
	s.planning.Close()
	s.applying.Close()
}
