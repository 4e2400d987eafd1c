package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// plan is terraform plan.
func (w *walk) plan(ctx context.Context) error {
	if err := w.checkVariables(ctx); err != nil {
		return err
	}
	var undeclared []*Object
	w.storedByBlock = map[string][]*Object{}
	for _, object := range w.state.inOrder() {
		block := object.Address.Block()
		w.storedByBlock[block] = append(w.storedByBlock[block], object)
		if w.config.Node(block) == nil {
			undeclared = append(undeclared, object)
		}
	}
	err := w.eachResource(ctx, func(n *config.Node) error { return w.planBlock(ctx, n) })
	if err != nil {
		return err
	}
	if err := w.checkVariables(ctx); err != nil {
		return err
	}
	return w.planDeletions(ctx, undeclared)
}

func (w *walk) planBlock(ctx context.Context, n *config.Node) error {
	instances, err := w.scope.Instances(n)
	if err != nil {
		return w.run.Secrets.Error(err)
	}
	if n.Kind == config.Data {
		return w.eachInstance(ctx, n, instances, func(instance config.Instance) (cty.Value, error) { return w.planData(ctx, instance) })
	}

	imports, err := w.importsInto(n, instances)
	if err != nil {
		return w.run.Secrets.Error(err)
	}
	err = w.eachInstance(ctx, n, instances, func(instance config.Instance) (cty.Value, error) {
		return w.planResource(ctx, instance, imports[instance.Address])
	})
	if err != nil {
		return err
	}

	// What is left of the block in the state has lost its key.
	var orphans []*Object
	for _, object := range w.storedByBlock[n.Name] {
		if w.plans.byAddress[object.Address] == nil {
			orphans = append(orphans, object)
		}
	}
	if len(orphans) > 0 {
		if err := refuseDestroy(n); err != nil {
			return w.run.blame(orphans[0].Address.String(), err)
		}
	}
	return w.planDeletions(ctx, orphans)
}

// importsInto returns the imports of the step and of the import blocks, for one resource.
func (w *walk) importsInto(n *config.Node, instances []config.Instance) (map[config.Address]*config.Import, error) {
	// What the last apply has imported and Read has lost since is a fault, and not a new import.
	if w.phase != config.Planning {
		return nil, nil
	}
	wanted, err := w.scope.Imports(n)
	if err != nil {
		return nil, err
	}
	for address, imported := range w.imports {
		if address.Block() == n.Name {
			wanted[address] = imported
		}
	}
	imports := map[config.Address]*config.Import{}
	for _, instance := range instances {
		if imported, ok := wanted[instance.Address]; ok {
			imports[instance.Address] = &imported
			delete(wanted, instance.Address)
		}
	}
	if len(wanted) > 0 {
		address := slices.MinFunc(slices.Collect(maps.Keys(wanted)), config.Address.Compare)
		return nil, config.ErrorAt(wanted[address].At, "the import's target %s is no instance of the configuration", address)
	}
	return imports, nil
}

func (w *walk) planResource(ctx context.Context, instance config.Instance, imported *config.Import) (cty.Value, error) {
	resource := instance.Node.Resource
	w.state.followCount(instance)
	p := &planned{address: instance.Address, provider: resource.Provider, stored: w.state.objects[instance.Address], needs: instance.Node.Resources()}
	p.imported = imported != nil && p.stored == nil
	var err error
	p.request, err = w.requestFor(instance)
	if err != nil {
		return cty.NilVal, err
	}
	if w.only != "" && w.only != instance.Node.Name && p.stored != nil {
		p.change.Action = diffcheck.NoOp
		w.plans.add(p)
		return referenced(p.request, p.stored.value), nil
	}

	provider, err := w.provider(ctx, resource.Provider)
	if err != nil {
		return cty.NilVal, err
	}
	if p.imported {
		err = w.importInto(ctx, provider, p, *imported)
	} else {
		p.request.Prior, err = w.current(ctx, provider, p.request.Schema, p.stored)
	}
	if err != nil {
		return cty.NilVal, err
	}
	p.request.Tainted = p.stored != nil && p.stored.Tainted

	p.change, err = validatedPlan(ctx, provider, p.request)
	if err != nil {
		return cty.NilVal, w.findingIfOnlyUnknown(instance, p.request.Config, err, func(known cty.Value) (diffcheck.SDK, error) {
			r := p.request
			r.Config = known
			retried, err := validatedPlan(ctx, provider, r)
			return retried.SDK, err
		})
	}
	if err := w.checkPlan(ctx, provider, instance, p); err != nil {
		return cty.NilVal, err
	}
	sent := p.request.Ignore.InConfig(p.request.Schema, p.request.Prior.Value, p.request.Config)
	p.hasUnknownInput = provider.hasUnknown() || !sent.IsWhollyKnown()
	w.plans.add(p)
	return referenced(p.request, p.change.Planned.Value), nil
}

// requestFor returns all of a request but its prior object.
func (w *walk) requestFor(instance config.Instance) (r change.Request, err error) {
	resource := instance.Node.Resource
	r = change.Request{
		Schema:      instance.Node.Schema,
		Ignore:      change.Ignored{All: resource.IgnoreAll, Paths: resource.Ignore},
		CreateFirst: resource.CreateFirst,
	}
	r.Config, r.Marks, err = w.evaluate(w.scope, instance)
	if err != nil {
		return r, err
	}
	triggers, err := w.scope.Triggers(instance)
	if err != nil {
		return r, err
	}
	for _, trigger := range triggers {
		fires, err := w.plans.fires(trigger)
		if err != nil {
			return r, err
		}
		r.Triggered = r.Triggered || fires
	}
	return r, nil
}

func validatedPlan(ctx context.Context, provider *provider, r change.Request) (change.Change, error) {
	if err := provider.Validate(ctx, r.Schema, r.Config); err != nil {
		return change.Change{}, err
	}
	return change.Plan(ctx, provider.Client, r)
}

// checkPlan makes the checks of a plan that need no apply.
func (w *walk) checkPlan(ctx context.Context, provider *provider, instance config.Instance, p *planned) error {
	if w.phase == config.Planning && p.provider != config.BuiltinProvider {
		w.run.Checked++
		varying, err := change.Unstable(ctx, provider.Client, p.request, p.change, w.replans)
		if err != nil {
			return err
		}
		w.run.note(w.address, varying...)
	}
	if err := w.record(p.change.Invalid...); err != nil {
		return err
	}
	// Only a new object may be planned before its identity is known.
	if p.change.Action != diffcheck.Create && !p.change.Replaces() {
		if err := w.checkIdentity(ctx, provider, p.request.Schema, p.change.Planned); err != nil {
			return err
		}
	}
	if w.phase != config.Planning || !p.change.Replaces() {
		return nil
	}
	if w.run.KeepAdopted && p.stored.adopted {
		return config.ErrorAt(instance.Node.At, "the plan replaces an object that the run has not created")
	}
	return refuseDestroy(instance.Node)
}

func refuseDestroy(n *config.Node) error {
	if n.Resource.PreventDestroy {
		return config.ErrorAt(n.At, "Instance cannot be destroyed: the plan would do that, and prevent_destroy is set")
	}
	return nil
}

func (w *walk) planDeletions(ctx context.Context, objects []*Object) error {
	var all failures
	for _, object := range objects {
		err := w.at(object.Address, func() error { return w.planDeletion(ctx, object) })
		if all.add(err) && ctx.Err() != nil {
			break
		}
	}
	return all.err()
}

func (w *walk) planDeletion(ctx context.Context, object *Object) error {
	lazy := config.SchemaOf(w.run.Schemas, object.Address)
	if lazy == nil {
		return fmt.Errorf("the provider no longer has the resource type %q", object.Address.Type)
	}
	schema, err := lazy()
	if err != nil {
		return err
	}
	provider, err := w.provider(ctx, object.Provider)
	if err != nil {
		return err
	}
	prior, err := w.current(ctx, provider, schema, object)
	if err != nil {
		return err
	}
	if prior.Value.IsNull() {
		return nil // it has gone by itself
	}

	p := &planned{address: object.Address, provider: object.Provider, stored: object}
	p.request = change.Request{Schema: schema, Prior: prior, Config: schema.Null(), CreateFirst: object.createFirst}
	p.change.Action = diffcheck.Delete
	p.change.Planned, err = w.planDestroy(ctx, provider, p.request)
	if err != nil {
		return err
	}
	if object.Provider != config.BuiltinProvider {
		w.run.Checked++
	}
	w.plans.add(p)
	return nil
}

// planDestroy plans to delete the prior object. Only a provider that asks for it has a say,
// and only from such a plan does Delete get an identity.
func (w *walk) planDestroy(ctx context.Context, provider *provider, r change.Request) (client.Object, error) {
	gone := client.Object{Value: r.Schema.Null(), Private: r.Prior.Private}
	if !provider.Schemas.PlansDestroy {
		return gone, nil
	}
	answer, err := provider.Plan(ctx, r.Schema, r.Prior, r.Schema.Null())
	if err != nil {
		return gone, err
	}
	if !answer.Value.IsNull() {
		return gone, w.record(change.Sentence(tfmsg.NonNullDestroy, ""))
	}
	return answer.Object, w.checkIdentity(ctx, provider, r.Schema, answer.Object)
}
