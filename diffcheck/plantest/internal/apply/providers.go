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
	pool    *Pool                // it may be nil
	running map[string]*provider // by the name of their block
	failed  map[string]bool      // those that could not be configured, and are not tried again
	spare   *client.Client       // started, and not yet configured
}

type provider struct {
	*client.Client
	block    cty.Value
	borrowed bool // somebody else closes it
}

// hasUnknown reports whether its configuration holds one.
func (p *provider) hasUnknown() bool {
	return p.block.Type() != cty.NilType && !p.block.IsWhollyKnown()
}

// A Pool keeps the providers of one source running. That is much faster than what the CLIs
// do, but a provider's own caches then outlive a plan. The zero value is ready.
type Pool struct {
	validator  *client.Client
	configured map[string]*provider
}

// Close stops them all. The pool can be used again.
func (p *Pool) Close() {
	p.validator.Close()
	for _, running := range p.configured {
		running.Close()
	}
	*p = Pool{}
}

func newProviders(source *client.Source, pool *Pool) *providers {
	return &providers{source: source, pool: pool, running: map[string]*provider{}, failed: map[string]bool{}}
}

func (p *providers) close() {
	p.spare.Close()
	p.spare = nil
	for name, running := range p.running {
		if !running.borrowed {
			running.Close()
		}
		delete(p.running, name)
	}
}

// unconfigured returns the provider that validates.
func (p *providers) unconfigured(ctx context.Context) (_ *client.Client, err error) {
	kept := &p.spare
	if p.pool != nil {
		kept = &p.pool.validator
	}
	if *kept != nil {
		return *kept, (*kept).Revive(ctx)
	}
	*kept, err = p.source.Open(ctx, client.Full)
	return *kept, err
}

// open returns an unconfigured provider, which the caller must close.
func (p *providers) open(ctx context.Context) (*client.Client, error) {
	spare := p.spare
	p.spare = nil
	if spare != nil {
		return spare, spare.Revive(ctx)
	}
	return p.source.Open(ctx, client.Full)
}

// A ConfigureError says that a provider has refused its block, as it does wrong credentials.
type ConfigureError struct{ error }

func (e *ConfigureError) Unwrap() error { return e.error }

// provider configures a provider when it is first needed, so one that no resource uses never is.
func (w *walk) provider(ctx context.Context, name string) (*provider, error) {
	if running := w.providers.running[name]; running != nil {
		return running, running.Revive(ctx) // the last resource may have killed its process
	}
	if w.providers.failed[name] {
		return nil, ErrStopped // the first resource has reported why
	}
	started, err := w.start(ctx, name)
	if err != nil {
		w.providers.failed[name] = true
		return nil, err
	}
	started.Grace = w.run.Grace
	w.providers.running[name] = started
	return started, nil
}

func (w *walk) start(ctx context.Context, name string) (*provider, error) {
	if name == config.BuiltinProvider {
		started, err := builtin.Source.Open(ctx, client.Full)
		return &provider{Client: started}, err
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
	pool := w.providers.pool
	if pool != nil && pool.configured[name] != nil && pool.configured[name].block.RawEquals(block) {
		w.listen(pool.configured[name].Client)
		return pool.configured[name], pool.configured[name].Renew(ctx)
	}

	configured, err := w.configured(ctx, block)
	if err != nil {
		return nil, w.findingIfOnlyUnknown(config.Instance{Node: n}, block, &ConfigureError{err}, func(known cty.Value) (diffcheck.SDK, error) {
			fresh, err := w.configured(ctx, known)
			fresh.Close()
			return "", err
		})
	}
	started := &provider{Client: configured, block: block}
	pool.keep(name, started)
	return started, nil
}

// keep does nothing on a nil pool.
func (p *Pool) keep(name string, started *provider) {
	if p == nil {
		return
	}
	if p.configured == nil {
		p.configured = map[string]*provider{}
	}
	if earlier := p.configured[name]; earlier != nil {
		earlier.Close()
	}
	started.borrowed = true
	p.configured[name] = started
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
