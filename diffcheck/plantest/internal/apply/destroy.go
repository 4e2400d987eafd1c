package apply

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// deletion is how far the deletion of a plan's prior object has got.
type deletion int

const (
	notTried deletion = iota
	deleted
	notDeleted
)

// destroyAll deletes the prior objects that are due, the last dependent first. After a
// failure it goes on with all that the object does not need.
func (w *walk) destroyAll(ctx context.Context, isDue func(*planned) bool) error {
	lastFirst := slices.Clone(w.plans.all)
	position := map[*Object]int{}
	for i, object := range w.state.inOrder() {
		position[object] = i
	}
	slices.SortStableFunc(lastFirst, func(a, b *planned) int { return position[b.stored] - position[a.stored] })
	var all failures
	for _, p := range lastFirst {
		if p.deletion != notTried || !isDue(p) {
			continue
		}
		err := w.at(p.address, func() error { return w.destroy(ctx, p) })
		if all.add(err) && ctx.Err() != nil {
			break
		}
	}
	return all.err()
}

// destroy returns ErrStopped for an object that has to stay because of an earlier failure.
func (w *walk) destroy(ctx context.Context, p *planned) error {
	if p.deletion == deleted {
		return nil
	}
	err := ErrStopped
	if p.deletion == notTried && !w.kept[p.address.Block()] {
		err = w.delete(ctx, p)
	}
	if err != nil {
		p.deletion = notDeleted
		w.keepNeeds(p.stored)
		return err
	}
	p.deletion = deleted
	w.state.remove(p.stored)
	return w.run.changed()
}

func (w *walk) keepNeeds(object *Object) {
	for _, block := range object.Needs {
		w.kept[block] = true
	}
}

func (w *walk) delete(ctx context.Context, p *planned) error {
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
	if w.run.GoneWithin > 0 && stays(ctx, provider, r, w.run.GoneWithin) {
		return errors.New("its Delete has passed, and Read still finds it")
	}
	return nil
}

// DestroyOptions adjust [Run.Destroy].
type DestroyOptions struct {
	// Only names one resource block. If it is empty, all are destroyed.
	Only string
	// Timeout is for each object. The default is ten minutes.
	Timeout time.Duration
}

// Destroy deletes what the run has created, under the providers of its last step. It goes
// on after an error, and after ctx has ended. [Run.Left] then has what has stayed.
func (r *Run) Destroy(ctx context.Context, opts DestroyOptions) error {
	if r.last == nil {
		return nil
	}
	scope := r.last.scope
	w := r.last.next(config.Applying)
	w.scope, w.state = scope.Fork(config.Applying), &r.state
	return w.with(context.WithoutCancel(ctx), func(ctx context.Context) error {
		var all failures
		for _, object := range slices.Backward(r.state.inOrder()) {
			isMeant := opts.Only == "" || opts.Only == object.Address.Block()
			if object.adopted || !isMeant {
				continue
			}
			if all.add(w.destroyObject(ctx, object, cmp.Or(opts.Timeout, 10*time.Minute))) {
				w.keepNeeds(object)
			}
		}
		return all.err()
	})
}

// destroyObject needs no Read, which may be what is broken. Only if Delete fails does it
// look whether the object has gone by itself.
func (w *walk) destroyObject(ctx context.Context, object *Object, timeout time.Duration) error {
	try := func(refreshes bool) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		w.plans, w.noRefresh = newPlans(), !refreshes
		return w.at(object.Address, func() error {
			if err := w.planDeletion(ctx, object); err != nil {
				return err
			}
			if p := w.plans.byAddress[object.Address]; p != nil {
				return w.destroy(ctx, p)
			}
			return w.run.changed()
		})
	}
	if w.kept[object.Address.Block()] {
		return ErrStopped
	}
	kept := maps.Clone(w.kept)
	err := try(false)
	if err == nil {
		return nil
	}
	if try(true) == nil {
		w.kept = kept
		return nil
	}
	return err
}

// Restore gives the run the objects that an earlier one has left, for [Run.Destroy]. Of
// step it takes only the providers.
func (r *Run) Restore(ctx context.Context, step Step, objects []Object) error {
	r.Secrets.NoteEnv(step.Source.Environment())
	started := newProviders(step.Source, r.Pool)
	defer started.close()
	validator, err := started.unconfigured(ctx)
	if err != nil {
		return r.Secrets.Error(err)
	}
	r.Schemas = validator.Schemas
	for _, object := range objects {
		if lazy := config.SchemaOf(r.Schemas, object.Address); lazy != nil {
			schema, err := lazy()
			if err != nil {
				return err
			}
			r.Secrets.NoteState(schema, object.State)
		}
		r.state.put(&object)
	}
	_, err = r.firstWalk(step, started)
	return err
}

// HasTriedToDelete reports whether the latest walk was an apply, and so got as far as Delete.
func (r *Run) HasTriedToDelete() bool { return r.last != nil && r.last.phase == config.Applying }
