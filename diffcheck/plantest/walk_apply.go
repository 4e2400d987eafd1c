package plantest

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// apply follows Terraform's order: deletions, last dependent first; then
// creations and updates; then the objects that create_before_destroy set aside.
func (w *walk) apply(ctx context.Context, changes []*planned) error {
	byAddress, deleted := map[string]*planned{}, map[*planned]bool{}
	for _, p := range changes {
		if byAddress[p.address] = p; p.node != nil {
			w.values[p.address] = p.planned.value
		}
	}
	position := make(map[string]int, len(w.state)) // from 1, so that what is new comes last
	for i, s := range w.state {
		position[s.address] = i + 1
	}
	lastFirst := slices.Clone(changes)
	slices.SortStableFunc(lastFirst, func(a, b *planned) int { return position[b.address] - position[a.address] })
	destroy := func(p *planned) error {
		if deleted[p] {
			return nil
		}
		deleted[p] = true
		return w.destroy(ctx, p)
	}
	destroyAll := func(due func(*planned) bool) error {
		for _, p := range lastFirst {
			if due(p) {
				if err := w.blame(p.address, destroy(p)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	w.state = nil
	if err := destroyAll(func(p *planned) bool {
		return (p.action == diffcheck.Delete && !p.createFirst || p.action == diffcheck.DeleteThenCreate) && w.canConfigure(p.provider)
	}); err != nil {
		return err
	}
	if err := w.each(func(n *node) error {
		p := byAddress[n.address]
		if p.action == diffcheck.DeleteThenCreate {
			if err := destroy(p); err != nil {
				return err
			}
		}
		return w.applyResource(ctx, p)
	}); err != nil {
		return err
	}
	return destroyAll(func(p *planned) bool { return p.action == diffcheck.Delete || p.replaces() })
}

// canConfigure reports whether a provider waits for no resource.
func (w *walk) canConfigure(address string) bool {
	config, err := w.config.scope(applying, w.values).eval(w.config.nodes[address])
	return err == nil && config.IsWhollyKnown()
}

func (w *walk) destroy(ctx context.Context, p *planned) error {
	in, err := w.provider(ctx, p.provider)
	if err != nil {
		return err
	}
	gone := object{p.schema.null(), p.planned.private, p.prior.identity}
	if p.action == diffcheck.CreateThenDelete {
		// What was set aside gets a plan of its own, and only now.
		if gone, err = w.planEnd(ctx, in, p); err != nil {
			return err
		}
	}
	a, err := in.askApply(ctx, p.schema, p.prior.value, gone, p.schema.null())
	if err != nil || a.value.IsNull() {
		return err
	}
	return w.record(p.address, diffcheck.Finding{
		Check: diffcheck.CheckApplyResult, Fault: diffcheck.FaultProvider,
		Message: "After applying a Delete plan, the provider returned a non-null object",
	})
}

func (w *walk) applyResource(ctx context.Context, p *planned) error {
	if p.action == diffcheck.NoOp {
		return w.store(p, p.prior)
	}
	in, err := w.provider(ctx, p.provider)
	if err != nil {
		return err
	}
	r := p.request
	if r.config, err = w.configOf(p.node); err != nil {
		return err
	}
	if err := in.validateConfig(ctx, p.schema, r.config); err != nil {
		return err
	}
	final, found, err := in.finalPlan(ctx, r, p.change)
	if err != nil {
		return err
	}
	if err := w.record(p.address, found...); err != nil {
		return err
	}
	prior := p.prior.value
	switch final.action {
	case diffcheck.NoOp:
		return w.store(p, p.prior)
	case diffcheck.Create:
		prior = p.schema.null()
	}
	result, err := in.askApply(ctx, p.schema, prior, final.planned, r.config)
	if err != nil {
		return err
	}
	w.secrets.note(p.schema, result.value)
	if found, err = diffcheck.Result(p.schema.block, final.planned.value, result.value); err != nil {
		return err
	}
	if err := w.record(p.address, tolerate(found, result.legacy && !result.value.IsNull())...); err != nil {
		return err
	}
	return w.store(p, result.object)
}

func (w *walk) store(p *planned, o object) error {
	data, err := ctyjson.Marshal(o.value, p.schema.ty)
	w.values[p.address] = o.value
	w.state = append(w.state, &stored{p.address, p.provider, p.createFirst, w.source, State{string(data), p.schema.version}, object{cty.NilVal, o.private, o.identity}})
	return err
}
