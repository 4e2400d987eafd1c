package plantest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// walk is one pass over a configuration, with provider instances of its own.
type walk struct {
	*run
	*scope
	values    map[string]cty.Value // of the resources, so far
	instances map[string]*configured
	spare     *instance // started, and not yet configured
	changes   []*planned
}

type configured struct {
	*instance
	known bool // its configuration is wholly known
}

// planned is the plan for one address. Its node is nil for a deletion.
type planned struct {
	address, provider string
	node              *node
	request
	change
	open bool // an input is unknown
}

func (r *run) newWalk(c *config, p phase) *walk {
	values := map[string]cty.Value{}
	return &walk{run: r, scope: c.scope(p, values), values: values, instances: map[string]*configured{}}
}

func (w *walk) configOf(n *node) (cty.Value, error) {
	config, err := w.eval(n)
	if err == nil {
		w.secrets.note(n.schema, config)
	}
	return config, err
}

// provider configures a provider when it is first needed, so one that no
// resource uses is never configured.
func (w *walk) provider(ctx context.Context, address string) (*configured, error) {
	if in := w.instances[address]; in != nil {
		return in, nil
	}
	n := w.config.nodes[address]
	if n == nil {
		return nil, fmt.Errorf("the configuration no longer has %s, which is needed to delete it", address)
	}
	config, err := w.configOf(n)
	if err != nil {
		return nil, err
	}
	in := w.spare
	if w.spare = nil; in == nil {
		if in, err = w.source.start(ctx); err != nil {
			return nil, err
		}
	}
	if err := in.setUp(w.life, config); err != nil {
		return nil, w.unlessKnown(n, config, err, func(known cty.Value) error {
			fresh, err := w.source.start(ctx)
			if err != nil {
				return err
			}
			return fresh.setUp(w.life, known)
		})
	}
	w.instances[address] = &configured{in, config.IsWhollyKnown()}
	return w.instances[address], nil
}

// each visits the resources in order. After a finding it goes on with those that
// do not depend on the resource that failed, as Terraform does.
func (w *walk) each(visit func(n *node) error) error {
	failed := map[string]bool{}
	for _, n := range w.config.order {
		if slices.ContainsFunc(n.needs, func(r reference) bool { return failed[r.address] }) {
			failed[n.address] = true
		} else if n.isResource() {
			if err := w.blame(n.address, visit(n)); errors.Is(err, errStopped) {
				failed[n.address] = true
			} else if err != nil {
				return err
			}
		}
	}
	if len(failed) > 0 {
		return errStopped
	}
	return nil
}
