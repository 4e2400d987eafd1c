package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// This file has the ways to the object that a plan starts from.

// ErrNoSuchObject ends an import whose Read has found nothing.
var ErrNoSuchObject = errors.New("there is no object")

// current upgrades and refreshes what the state holds, if it holds anything.
func (w *walk) current(ctx context.Context, provider *provider, schema *tfschema.Schema, object *Object) (client.Object, error) {
	if object == nil {
		return client.Object{Value: schema.Null()}, nil
	}
	v, err := w.upgrade(ctx, provider, schema, object.State)
	prior := client.Object{Value: v}
	if err != nil {
		return prior, err
	}
	if object.State.Private != "" {
		prior.Private = []byte(object.State.Private)
	}
	prior.Identity, err = provider.UpgradeIdentity(ctx, schema.Name, object.State)
	if err == nil && !v.IsNull() && !w.noRefresh {
		prior, err = w.refresh(ctx, provider, schema, prior)
	}
	if err != nil {
		return prior, err
	}
	return prior, w.remember(ctx, provider, schema, object, prior)
}

// remember puts what a plan has read into the plan's state.
func (w *walk) remember(ctx context.Context, provider *provider, schema *tfschema.Schema, object *Object, read client.Object) (err error) {
	if read.Value.IsNull() {
		w.state.remove(object)
		return nil
	}
	object.value = read.Value
	if w.phase == config.Planning && !w.noRefresh {
		object.State, err = provider.Store(ctx, schema, read)
	}
	return err
}

func (w *walk) importInto(ctx context.Context, provider *provider, p *planned, from config.Import) (err error) {
	p.request.Prior, err = w.importObject(ctx, provider, p.request.Schema, from)
	if err != nil {
		return err
	}
	p.stored = &Object{Address: p.address, Provider: p.provider, adopted: true}
	w.state.put(p.stored)
	return w.remember(ctx, provider, p.request.Schema, p.stored, p.request.Prior)
}

func (w *walk) upgrade(ctx context.Context, provider *provider, schema *tfschema.Schema, data client.State) (cty.Value, error) {
	v, err := provider.Upgrade(ctx, schema, data)
	if err != nil {
		return v, err
	}
	w.run.Secrets.Note(schema, v)
	return schema.Normalize(v), w.checkObject(ctx, provider, schema, client.Object{Value: v}, tfmsg.WriteOnlyInUpgrade)
}

func (w *walk) refresh(ctx context.Context, provider *provider, schema *tfschema.Schema, prior client.Object) (client.Object, error) {
	refreshed, err := provider.Read(ctx, schema, prior)
	if err != nil {
		return refreshed, err
	}
	w.run.Secrets.Note(schema, refreshed.Value)
	return refreshed, w.checkObject(ctx, provider, schema, refreshed, tfmsg.WriteOnlyInRefresh)
}

func (w *walk) importObject(ctx context.Context, provider *provider, schema *tfschema.Schema, from config.Import) (client.Object, error) {
	var identity client.Identity
	var err error
	if from.Identity.Type() != cty.NilType {
		identity, err = provider.NewIdentity(ctx, schema.Name, from.Identity)
		if err != nil {
			return client.Object{}, err
		}
	}
	imported, err := provider.Import(ctx, schema, from.ID, identity)
	if err != nil {
		return imported, err
	}
	w.run.Secrets.Note(schema, imported.Value)
	if err := w.checkObject(ctx, provider, schema, imported, tfmsg.WriteOnlyInImport); err != nil {
		return imported, err
	}
	if !imported.Value.IsNull() {
		imported, err = w.refresh(ctx, provider, schema, imported)
	}
	switch {
	case err != nil || !imported.Value.IsNull():
		return imported, err
	case identity != nil:
		return imported, errors.New("there is no object with that identity to import")
	}
	return imported, fmt.Errorf("%w with the ID %q to import", ErrNoSuchObject, from.ID)
}

// checkObject makes the checks of whatever goes into the state.
func (w *walk) checkObject(ctx context.Context, provider *provider, schema *tfschema.Schema, object client.Object, writeOnly *tfmsg.Message) error {
	var stopped error
	for _, path := range schema.WriteOnlyValues(object.Value) {
		stopped = w.record(change.Sentence(writeOnly, path))
	}
	if stopped != nil {
		return stopped
	}
	return w.checkIdentity(ctx, provider, schema, object)
}

func (w *walk) checkIdentity(ctx context.Context, provider *provider, schema *tfschema.Schema, object client.Object) error {
	known, err := provider.IdentityKnown(ctx, schema.Name, object.Identity)
	if err != nil || known {
		return err
	}
	return w.record(change.Sentence(tfmsg.UnknownIdentity, ""))
}
