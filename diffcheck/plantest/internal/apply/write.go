package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// apply follows Terraform's order: deletions, the last dependent first; then creations
// and updates; then the objects that create_before_destroy has set aside.
func (w *walk) apply(ctx context.Context) error {
	err := w.destroyAll(ctx, func(p *planned) bool {
		isDue := p.change.Action == diffcheck.DeleteThenCreate || p.change.Action == diffcheck.Delete && !p.request.CreateFirst
		return isDue && w.canConfigure(p.provider)
	})
	if err != nil {
		return err
	}
	err = w.eachResource(func(n *config.Node) error {
		instances, err := w.scope.Instances(n)
		if err != nil {
			return w.run.Secrets.Error(err)
		}
		return w.eachInstance(n, instances, func(instance config.Instance) (cty.Value, error) { return w.applyInstance(ctx, instance) })
	})
	if err != nil {
		return err
	}
	return w.destroyAll(ctx, func(p *planned) bool { return p.change.Action == diffcheck.Delete || p.change.Replaces() })
}

func (w *walk) applyInstance(ctx context.Context, instance config.Instance) (cty.Value, error) {
	p := w.plans.byAddress[instance.Address]
	switch {
	case p == nil:
		return cty.NilVal, config.ErrorAt(instance.Node.At, "the instance was not in the plan: its count or for_each has changed since")
	case instance.Node.Kind == config.Data:
		return w.applyData(ctx, instance, p)
	case p.change.Action == diffcheck.NoOp:
		return w.store(p, p.request, p.request.Prior)
	case p.change.Action == diffcheck.DeleteThenCreate:
		if err := w.destroy(ctx, p); err != nil {
			return cty.NilVal, err
		}
	}

	provider, err := w.provider(ctx, p.provider)
	if err != nil {
		return cty.NilVal, err
	}
	r, final, err := w.planAgain(ctx, provider, instance, p)
	if err != nil {
		return cty.NilVal, err
	}
	if final.Action == diffcheck.NoOp {
		return w.store(p, r, r.Prior)
	}
	return w.write(ctx, provider, p, r, final)
}

// planAgain makes the plan during apply, and holds it against the first.
func (w *walk) planAgain(ctx context.Context, provider *provider, instance config.Instance, p *planned) (change.Request, change.Change, error) {
	r, err := w.revealed(ctx, provider, instance, p)
	if err != nil {
		return r, change.Change{}, err
	}
	final, found, err := change.Final(ctx, provider.Client, r, p.change)
	if err != nil {
		return r, final, err
	}
	return r, final, w.record(found...)
}

// revealed returns p's request as it is during apply, validated.
func (w *walk) revealed(ctx context.Context, provider *provider, instance config.Instance, p *planned) (r change.Request, err error) {
	r = p.request
	r.Config, r.Marks, err = w.evaluate(w.scope, instance)
	if err != nil {
		return r, err
	}
	// The refreshed object has been through the saved plan, and is read from there again.
	if !r.Prior.Value.IsNull() && !p.change.Replaces() {
		saved, err := client.NewState(r.Schema, r.Prior.Value)
		if err != nil {
			return r, err
		}
		r.Prior.Value, err = w.upgrade(ctx, provider, r.Schema, saved)
		if err != nil {
			return r, err
		}
	}
	return r, provider.Validate(ctx, r.Schema, r.Config)
}

// write creates or updates the object.
func (w *walk) write(ctx context.Context, provider *provider, p *planned, r change.Request, final change.Change) (cty.Value, error) {
	prior := r.Prior.Value
	if final.Action == diffcheck.Create {
		prior = r.Schema.Null()
	}
	result, applyErr := provider.Apply(ctx, r.Schema, prior, final.Planned, r.Config)
	w.run.Secrets.Note(r.Schema, result.Value)

	// Whatever else is wrong, an object that exists stays in the state.
	var v cty.Value
	var storeErr error
	if !result.Value.IsNull() {
		if p.change.Action == diffcheck.CreateThenDelete && p.stored != nil {
			w.run.state.setAside(p.stored)
		}
		kept := result.Object
		kept.Value = cty.UnknownAsNull(kept.Value)
		v, storeErr = w.store(p, r, kept)
	}
	if err := errors.Join(applyErr, storeErr); err != nil {
		return v, err
	}
	if err := w.checkObject(ctx, provider, r.Schema, result.Object, tfmsg.WriteOnlyInResult); err != nil {
		return v, err
	}
	found, err := r.Schema.Checks.Result(r.Marked(final.Planned.Value), r.Marked(result.Value))
	if err != nil {
		return v, err
	}
	sdk := change.SDKOf(result)
	if result.Value.IsNull() {
		sdk = final.SDK // SDKv2 does not say which it is beside a null
	}
	return v, w.record(change.Judged(found, sdk)...)
}

// store puts an object into the state, and returns its value as other blocks see it.
func (w *walk) store(p *planned, r change.Request, object client.Object) (cty.Value, error) {
	data, err := client.NewState(r.Schema, object.Value)
	if err != nil {
		return cty.NilVal, fmt.Errorf("its state cannot be written: %w", err)
	}
	isNew := p.change.Action == diffcheck.Create || p.change.Replaces()
	w.run.state.put(&stored{
		address:     p.address,
		provider:    p.provider,
		data:        data,
		private:     object.Private,
		identity:    object.Identity,
		writer:      w.providers.source,
		createFirst: r.CreateFirst,
		adopted:     !isNew && (p.imported || p.stored.adopted),
	})
	w.results[w.address] = object.Value
	return referenced(r, object.Value), nil
}

// destroyAll deletes the prior objects that are due, the last dependent first.
func (w *walk) destroyAll(ctx context.Context, isDue func(*planned) bool) error {
	lastFirst := slices.Clone(w.plans.all)
	slices.SortStableFunc(lastFirst, func(a, b *planned) int { return b.serial() - a.serial() })
	for _, p := range lastFirst {
		if p.destroyed || !isDue(p) {
			continue
		}
		if err := w.at(p.address, func() error { return w.destroy(ctx, p) }); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) destroy(ctx context.Context, p *planned) error {
	if p.destroyed {
		return nil
	}
	p.destroyed = true
	provider, err := w.provider(ctx, p.provider)
	if err != nil {
		return err
	}
	r, gone := p.request, p.change.Planned
	switch p.change.Action {
	case diffcheck.DeleteThenCreate:
		// It has no plan of its own, and so no identity.
		gone = client.Object{Value: r.Schema.Null(), Private: gone.Private}
	case diffcheck.CreateThenDelete:
		// What was set aside gets a plan of its own, and only now.
		gone, err = w.planDestroy(ctx, provider, r)
		if err != nil {
			return err
		}
	}
	result, err := provider.Apply(ctx, r.Schema, r.Prior.Value, gone, r.Schema.Null())
	if err != nil {
		return err
	}
	if !result.Value.IsNull() {
		return w.record(change.Sentence(tfmsg.LiveObject, ""))
	}
	w.run.state.remove(p.stored)
	return nil
}

// Destroy deletes what the run has created, under the providers of its last step.
func (r *Run) Destroy(ctx context.Context) error {
	if r.last == nil {
		return nil
	}
	defer r.functions.close()
	scope := r.last.scope
	w := r.newWalk(r.last.config, r.last.providers.source, config.Applying)
	w.scope = scope.Fork(config.Applying)
	created := slices.DeleteFunc(r.state.inOrder(), func(object *stored) bool { return object.adopted })
	plan := func(ctx context.Context) error { return w.planDeletions(ctx, created) }
	destroy := func(ctx context.Context) error { return w.destroyAll(ctx, func(*planned) bool { return true }) }
	return w.with(ctx, plan, destroy)
}
