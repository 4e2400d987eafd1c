package plantest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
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
	config, err := w.eval(n)
	if err != nil {
		return nil, err
	}
	in := w.spare
	if w.spare = nil; in == nil {
		if in, err = w.source.start(ctx); err != nil {
			return nil, err
		}
	}
	if err := in.setUp(ctx, config); err != nil {
		return nil, w.unlessKnown(n, config, err, func(known cty.Value) error {
			fresh, err := w.source.start(ctx)
			if err != nil {
				return err
			}
			return fresh.setUp(ctx, known)
		})
	}
	w.instances[address] = &configured{in, config.IsWhollyKnown()}
	return w.instances[address], nil
}

// unlessKnown makes a finding of a refusal that goes away once config is known.
func (w *walk) unlessKnown(n *node, config cty.Value, err error, retry func(known cty.Value) error) error {
	var refusal *diagnosticsError
	if !errors.As(err, &refusal) || config.IsWhollyKnown() {
		return err
	}
	revealed, evalErr := w.config.scope(applying, w.values).eval(n)
	if evalErr != nil || retry(withStandIns(revealed)) != nil {
		return err
	}
	return w.record(display(n.address), refusalFindings(refusal)...)
}

func refusalFindings(refusal *diagnosticsError) (found []diffcheck.Finding) {
	for _, d := range refusal.list {
		found = append(found, diffcheck.Finding{
			Check: diffcheck.CheckFailsWhenUnknown, Path: formatPath(fromAttributePath(d.Attribute)), Message: diagnosticText(d),
		})
	}
	slices.SortFunc(found, func(a, b diffcheck.Finding) int { return strings.Compare(a.String(), b.String()) })
	return found
}

// withStandIns fills in what only another resource's apply could reveal.
func withStandIns(config cty.Value) cty.Value {
	filled, _ := cty.Transform(config, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		switch ty := v.Type(); {
		case v.IsKnown():
			return v, nil
		case ty == cty.String:
			return cty.StringVal("example"), nil
		case ty == cty.Number:
			return cty.NumberIntVal(1), nil
		case ty == cty.Bool:
			return cty.True, nil
		case ty.IsCollectionType():
			return emptyCollection(ty, list), nil
		}
		return cty.NullVal(v.Type()), nil
	})
	return filled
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

// validate is terraform validate: the provider is unconfigured, and every
// resource is unknown to the others.
func (w *walk) validate(ctx context.Context) error {
	blind := w.config.scope(planning, nil)
	for _, n := range w.config.order {
		if n.expr != nil {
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
	if p.config, err = w.eval(n); err != nil {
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
	p := &planned{address: kept.address, provider: kept.provider, request: request{schema: s, config: s.null()}}
	if p.prior, err = w.current(ctx, in, s, kept.address); err != nil || p.prior.value.IsNull() {
		return err
	}
	w.report.Checked++
	p.action, p.planned = diffcheck.Delete, object{s.null(), p.prior.private, p.prior.identity}
	if in.plansDestroy {
		a, err := in.askPlan(ctx, s, p.prior, s.null())
		if err != nil {
			return err
		}
		if p.planned.private = a.private; !a.value.IsNull() {
			found, _ := diffcheck.Plan(s.block, p.prior.value, s.null(), a.value) // all three fit the schema
			return w.record(kept.address, found...)
		}
	}
	w.changes = append(w.changes, p)
	return nil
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
