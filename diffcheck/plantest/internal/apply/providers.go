package apply

import (
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/builtin"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
)

// providers are those that one walk has started.
type providers struct {
	source  *client.Source
	running map[string]*provider // by the name of their block
	spare   *client.Client       // started, and not yet configured
}

type provider struct {
	*client.Client
	known    bool // its configuration holds no unknown
	borrowed bool // somebody else closes it
}

func (p *providers) close() {
	p.spare.Close()
	for _, running := range p.running {
		if !running.borrowed {
			running.Close()
		}
	}
}

// open returns an unconfigured provider.
func (p *providers) open(ctx context.Context) (*client.Client, error) {
	spare := p.spare
	p.spare = nil
	if spare != nil {
		return spare, spare.Revive(ctx)
	}
	return p.source.Open(ctx, client.Applying)
}

// provider configures a provider when it is first needed, so one that no resource uses never is.
func (w *walk) provider(ctx context.Context, name string) (*provider, error) {
	if running := w.providers.running[name]; running != nil {
		return running, running.Revive(ctx) // the last resource may have killed its process
	}
	if name == config.BuiltinProvider {
		started, err := builtin.Source.Open(ctx, client.Applying)
		if err != nil {
			return nil, err
		}
		w.providers.running[name] = &provider{Client: started, known: true}
		return w.providers.running[name], nil
	}

	n := w.config.Node(name)
	if n == nil {
		return nil, fmt.Errorf("the configuration no longer has %s, which is needed to delete it", name)
	}
	// A deletion may need it before its turn, and must not leave unknowns in the walk's own scope.
	block, _, err := w.evaluate(w.scope.Fork(w.phase), config.Instance{Node: n})
	if err != nil {
		return nil, err
	}
	started, err := w.configured(ctx, block)
	if err != nil {
		return nil, w.findingIfOnlyUnknown(config.Instance{Node: n}, block, err, func(known cty.Value) (diffcheck.SDK, error) {
			fresh, err := w.configured(ctx, known)
			fresh.Close()
			return "", err
		})
	}
	w.providers.running[name] = &provider{Client: started, known: block.IsWhollyKnown()}
	return w.providers.running[name], nil
}

func (w *walk) configured(ctx context.Context, block cty.Value) (*client.Client, error) {
	started, err := w.providers.open(ctx)
	if err == nil {
		w.listen(started)
		err = started.Configure(ctx, block)
	}
	if err != nil {
		started.Close()
		return nil, err
	}
	return started, nil
}

func (w *walk) listen(c *client.Client) {
	c.OnWarning = func(d client.Diagnostic) { w.run.warn(Warning{Address: w.address, Text: d.String()}) }
}

// canConfigure reports whether a provider waits for no resource.
func (w *walk) canConfigure(name string) bool {
	if name == config.BuiltinProvider || w.providers.running[name] != nil {
		return true
	}
	block, err := w.scope.Fork(w.phase).Eval(config.Instance{Node: w.config.Node(name)})
	return err == nil && block.IsWhollyKnown()
}
