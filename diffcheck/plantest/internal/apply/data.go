package apply

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// planData reads a data source, unless that has to wait for the apply: its configuration
// is unknown, or it names a resource that is to change. A local value in between hides that.
func (w *walk) planData(ctx context.Context, instance config.Instance) (cty.Value, error) {
	n := instance.Node
	r, err := w.requestFor(instance)
	if err != nil {
		return cty.NilVal, err
	}
	p := &planned{address: instance.Address, provider: n.Resource.Provider, request: r}
	if !r.Config.IsWhollyKnown() || slices.ContainsFunc(n.Needs, w.plans.pending) {
		p.change.Action = diffcheck.Read
		p.change.Planned.Value = n.Schema.MapAttributes(r.Config, unknownIfComputed)
	} else {
		p.change.Action = diffcheck.NoOp
		p.change.Planned.Value, err = w.readData(ctx, n, r.Config)
		if err != nil {
			return cty.NilVal, err
		}
	}
	w.plans.add(p)
	return referenced(r, p.change.Planned.Value), nil
}

func unknownIfComputed(at tfschema.Visit) cty.Value {
	if at.Attribute.Computed && at.Value.IsNull() {
		return cty.UnknownVal(at.Value.Type())
	}
	return at.Value
}

func (w *walk) applyData(ctx context.Context, instance config.Instance, p *planned) (cty.Value, error) {
	r, v := p.request, p.change.Planned.Value
	if p.change.Action == diffcheck.Read {
		var err error
		r, err = w.requestFor(instance)
		if err != nil {
			return cty.NilVal, err
		}
		v, err = w.readData(ctx, instance.Node, r.Config)
		if err != nil {
			return cty.NilVal, err
		}
	}
	w.results[w.address] = v
	return referenced(r, v), nil
}

func (w *walk) readData(ctx context.Context, n *config.Node, block cty.Value) (cty.Value, error) {
	provider, err := w.provider(ctx, n.Resource.Provider)
	if err != nil {
		return cty.NilVal, err
	}
	if err := provider.ValidateData(ctx, n.Schema, block); err != nil {
		return cty.NilVal, err
	}
	v, err := provider.ReadData(ctx, n.Schema, block)
	switch {
	case err != nil:
		return v, err
	case v.IsNull():
		return v, w.record(change.Sentence(tfmsg.NullData, ""))
	case !v.IsWhollyKnown():
		return v, w.record(change.Sentence(tfmsg.NotWhollyKnown, ""))
	}
	w.run.Secrets.Note(n.Schema, v)
	return v, nil
}
