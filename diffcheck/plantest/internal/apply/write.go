package apply

import (
	"context"
	"errors"
	"fmt"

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
	var all failures
	all.add(w.destroyAll(ctx, func(p *planned) bool {
		goesFirst := p.change.Action == diffcheck.DeleteThenCreate || (p.change.Action == diffcheck.Delete && !p.request.CreateFirst)
		return goesFirst && w.canConfigure(p.provider)
	}))
	writeFailed := all.add(w.eachResource(ctx, func(n *config.Node) error {
		instances, err := w.scope.Instances(n)
		if err != nil {
			return w.run.Secrets.Error(err)
		}
		return w.eachInstance(ctx, n, instances, func(instance config.Instance) (cty.Value, error) { return w.applyInstance(ctx, instance) })
	}))
	// What has failed to move on to a new object may still need the old one.
	if !writeFailed {
		all.add(w.destroyAll(ctx, func(p *planned) bool { return p.change.Action == diffcheck.Delete || p.change.Replaces() }))
	}
	return all.err()
}

func (w *walk) applyInstance(ctx context.Context, instance config.Instance) (cty.Value, error) {
	p := w.plans.byAddress[instance.Address]
	switch {
	case p == nil:
		return cty.NilVal, config.ErrorAt(instance.Node.At, "the instance was not in the plan: its count or for_each has changed since")
	case instance.Node.Kind == config.Data:
		return w.applyData(ctx, instance, p)
	case p.change.Action == diffcheck.NoOp:
		return w.keep(p, p.request), nil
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
		return w.keep(p, r), nil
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
	creates := final.Action == diffcheck.Create
	prior := r.Prior.Value
	if creates {
		prior = r.Schema.Null()
	}
	result, applyErr := provider.Apply(ctx, r.Schema, prior, final.Planned, r.Config)
	w.run.Secrets.Note(r.Schema, result.Value)
	if creates && result.Value.IsNull() && (result.Lost || applyErr == nil) {
		w.run.Lost = append(w.run.Lost, w.address)
	}

	// Whatever else is wrong, an object that exists stays in the state.
	var written *Object
	var storeErr error
	if !result.Value.IsNull() {
		written, storeErr = w.store(ctx, provider, p, r, result.Object)
	}
	err := errors.Join(applyErr, storeErr)
	if err == nil {
		err = w.checkResult(ctx, provider, r, final, result)
	}
	if err != nil && creates && written != nil {
		written.Tainted = true
	}
	if err != nil {
		return cty.NilVal, err
	}
	return referenced(r, written.value), nil
}

func (w *walk) checkResult(ctx context.Context, provider *provider, r change.Request, final change.Change, result client.Answer) error {
	if err := w.checkObject(ctx, provider, r.Schema, result.Object, tfmsg.WriteOnlyInResult); err != nil {
		return err
	}
	found, err := change.Result(r, final, result)
	if err != nil {
		return err
	}
	return w.record(found...)
}

// keep leaves an object as the plan has read it, and returns its value as other blocks see it.
func (w *walk) keep(p *planned, r change.Request) cty.Value {
	p.stored.Needs, p.stored.createFirst = p.needs, r.CreateFirst
	w.state.put(p.stored) // after those that it now needs
	w.results[w.address] = p.stored.value
	return referenced(r, p.stored.value)
}

// store puts what an apply has returned into the state.
func (w *walk) store(ctx context.Context, provider *provider, p *planned, r change.Request, result client.Object) (*Object, error) {
	result.Value = cty.UnknownAsNull(result.Value)
	state, err := provider.Store(ctx, r.Schema, result)
	if err != nil {
		return nil, fmt.Errorf("its state cannot be written: %w", err)
	}
	if p.change.Action == diffcheck.CreateThenDelete && p.stored != nil {
		w.state.setAside(p.stored)
	}
	isNew := p.change.Action == diffcheck.Create || p.change.Replaces()
	object := &Object{
		Address: p.address, Provider: p.provider, State: state, Needs: p.needs,
		value: result.Value, createFirst: r.CreateFirst, adopted: !isNew && p.stored.adopted,
	}
	w.state.put(object)
	w.results[w.address] = result.Value
	return object, w.run.changed()
}

func (r *Run) changed() error {
	if r.OnChange == nil {
		return nil
	}
	return r.OnChange()
}
