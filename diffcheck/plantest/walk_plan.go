package plantest

import (
	"context"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// validate is terraform validate: the provider is unconfigured, and every
// resource is unknown to the others.
func (w *walk) validate(ctx context.Context) error {
	blind := w.config.scope(planning, nil)
	for _, n := range w.config.order {
		// A provider block that no resource uses would otherwise never be read.
		if !n.isResource() && !n.implied {
			if _, err := blind.eval(n); err != nil {
				return err
			}
		}
	}
	return w.each(func(n *node) error {
		config, err := blind.eval(n)
		if err != nil {
			return err
		}
		w.secrets.note(n.schema, config)
		check := func(v cty.Value) error { return w.spare.validateConfig(ctx, n.schema, v) }
		return w.unlessKnown(n, config, check(config), check)
	})
}

func (w *walk) plan(ctx context.Context, imports map[string]string) error {
	err := w.each(func(n *node) error {
		id, isImport := imports[n.address]
		return w.planResource(ctx, n, id, isImport)
	})
	for _, s := range w.state {
		if err == nil && w.config.nodes[s.address] == nil {
			err = w.blame(s.address, w.planDeletion(ctx, s))
		}
	}
	return err
}

// current returns what the state, or else the import, holds for an address now.
func (w *walk) current(ctx context.Context, in *configured, s *schema, address string) (o object, err error) {
	kept := w.find(address)
	if kept == nil {
		return object{value: s.null()}, nil
	}
	o = kept.object
	if o.value, err = in.upgradeState(ctx, s, kept.State); err != nil || o.value.IsNull() {
		return o, err
	}
	w.secrets.note(s, o.value)
	if o.identity != nil && kept.writer != w.source {
		if o.identity, err = in.adoptIdentity(ctx, s.name, kept); err != nil {
			return o, err
		}
	}
	return in.refresh(ctx, s, o)
}

func (w *walk) planResource(ctx context.Context, n *node, id string, isImport bool) error {
	in, err := w.provider(ctx, n.provider)
	if err != nil {
		return err
	}
	p := &planned{address: n.address, provider: n.provider, node: n, request: request{schema: n.schema, ignore: n.ignore, createFirst: n.createFirst}}
	if isImport && w.find(n.address) == nil {
		if p.prior, err = in.importObject(ctx, n.schema, id); err == nil {
			p.prior, err = in.refresh(ctx, n.schema, p.prior)
		}
		if err == nil && p.prior.value.IsNull() {
			err = fmt.Errorf("there is no object with the ID %q to import", id)
		}
	} else {
		p.prior, err = w.current(ctx, in, n.schema, n.address)
	}
	if err != nil {
		return err
	}
	w.secrets.note(n.schema, p.prior.value)
	if p.config, err = w.configOf(n); err != nil {
		return err
	}
	attempt := func(r request) (change, error) {
		if err := in.validateConfig(ctx, n.schema, r.config); err != nil {
			return change{}, err
		}
		return in.planChange(ctx, r)
	}
	if p.change, err = attempt(p.request); err != nil {
		return w.unlessKnown(n, p.config, err, func(known cty.Value) error {
			r := p.request
			r.config = known
			_, err := attempt(r)
			return err
		})
	}
	if w.phase == planning {
		w.report.Checked++
		varying, err := in.unstable(ctx, p.request, p.change, w.source.replans)
		if err != nil {
			return err
		}
		_ = w.record(n.address, varying...) // Terraform would go on
	}
	p.open = !in.known || !n.ignore.apply(n.schema, p.prior.value, p.config, true).IsWhollyKnown()
	w.values[n.address], w.changes = p.planned.value, append(w.changes, p)
	return w.record(n.address, p.invalid...)
}

func (w *walk) planDeletion(ctx context.Context, kept *stored) error {
	resourceType, _, _ := strings.Cut(kept.address, ".")
	schemaOf := w.config.schemas.resources[resourceType]
	if schemaOf == nil {
		return fmt.Errorf("the provider no longer has the resource type %q", resourceType)
	}
	s, err := schemaOf()
	if err != nil {
		return err
	}
	in, err := w.provider(ctx, kept.provider)
	if err != nil {
		return err
	}
	p := &planned{address: kept.address, provider: kept.provider, request: request{schema: s, config: s.null(), createFirst: kept.createFirst}}
	if p.prior, err = w.current(ctx, in, s, kept.address); err != nil || p.prior.value.IsNull() {
		return err
	}
	w.report.Checked++
	p.action = diffcheck.Delete
	if p.planned, err = w.planEnd(ctx, in, p); err == nil {
		w.changes = append(w.changes, p)
	}
	return err
}

// planEnd plans to delete p's prior object. Only a provider that asks for it has a say.
func (w *walk) planEnd(ctx context.Context, in *configured, p *planned) (object, error) {
	s := p.schema
	gone := object{s.null(), p.prior.private, p.prior.identity}
	if !in.plansDestroy {
		return gone, nil
	}
	a, err := in.askPlan(ctx, s, p.prior, s.null())
	if gone.private = a.private; err != nil || a.value.IsNull() {
		return gone, err
	}
	found, _ := diffcheck.Plan(s.block, p.prior.value, s.null(), a.value) // all three fit the schema
	return gone, w.record(p.address, found...)
}

func (w *walk) actions() map[string]diffcheck.Action {
	actions := map[string]diffcheck.Action{}
	for _, p := range w.changes {
		if p.action != diffcheck.NoOp {
			actions[p.address] = p.action
		}
	}
	return actions
}

// reportChanges takes this walk for the plan that follows an apply.
func (w *walk) reportChanges() {
	for _, p := range w.changes {
		if p.action == diffcheck.NoOp || p.open {
			continue
		}
		found := []diffcheck.Finding{{Message: "Read no longer finds the object", Cause: diffcheck.CauseObjectAbsent}}
		if p.action != diffcheck.Create {
			found = differences(p.schema, p.prior.value, p.inPlace)
		}
		for i := range found {
			f := &found[i]
			f.Check = diffcheck.CheckPerpetualDiff
			prefix := fmt.Sprintf("the plan after apply is %s: ", p.action)
			if f.Message = prefix + f.Message; f.RedactedMessage != "" {
				f.RedactedMessage = prefix + f.RedactedMessage
			}
			if f.Cause == diffcheck.CauseKnownBecameUnknown || f.Cause == diffcheck.CauseUnknownTags {
				f.Cause, f.Fault = "", "" // those are about unknown inputs, and there are none
			}
		}
		_ = w.record(p.address, found...) // Terraform would go on
	}
}
