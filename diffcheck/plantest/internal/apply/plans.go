package apply

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// planned is the plan for one address.
type planned struct {
	address  config.Address
	provider string
	stored   *Object // nil if the state does not have it
	needs    []string
	request  change.Request
	change   change.Change

	imported bool
	deletion deletion // of its prior object
	// hasUnknownInput is about its own configuration, and its provider's.
	hasUnknownInput bool
}

// Change returns the plan for one address, and what it was made from.
func (p *Plan) Change(address config.Address) (change.Request, change.Change) {
	if found := p.walk.plans.byAddress[address]; found != nil {
		return found.request, found.change
	}
	return change.Request{}, change.Change{}
}

// plans is the result of a planning walk.
type plans struct {
	all       []*planned
	byAddress map[config.Address]*planned
	byBlock   map[string][]*planned
}

func newPlans() *plans {
	return &plans{byAddress: map[config.Address]*planned{}, byBlock: map[string][]*planned{}}
}

func (ps *plans) add(p *planned) {
	ps.all = append(ps.all, p)
	ps.byAddress[p.address] = p
	ps.byBlock[p.address.Block()] = append(ps.byBlock[p.address.Block()], p)
}

func (ps *plans) actions() map[string]diffcheck.Action {
	actions := map[string]diffcheck.Action{}
	for _, p := range ps.all {
		if p.change.Action != diffcheck.NoOp {
			actions[p.address.String()] = p.change.Action
		}
	}
	return actions
}

// pending reports whether n is a resource of which any instance is to change.
func (ps *plans) pending(n *config.Node) bool {
	if n.Kind != config.Managed {
		return false
	}
	for _, p := range ps.byBlock[n.Name] {
		if p.change.Action != diffcheck.NoOp {
			return true
		}
	}
	return false
}

// fires reports whether an entry of replace_triggered_by asks for a replacement. A create does not.
func (ps *plans) fires(t config.Trigger) (bool, error) {
	candidates := ps.byBlock[t.Address.Block()]
	if t.Address.Key != "" || len(t.Path) > 0 {
		named := ps.byAddress[t.Address]
		if named == nil {
			return false, config.ErrorAt(t.At, "replace_triggered_by names %s, which has no plan", t.Address)
		}
		candidates = []*planned{named}
	}
	for _, p := range candidates {
		if p.change.Action != diffcheck.Update && !p.change.Replaces() {
			continue
		}
		if len(t.Path) == 0 || !valueAt(p.request.Prior.Value, t.Path).RawEquals(valueAt(p.change.Planned.Value, t.Path)) {
			return true, nil
		}
	}
	return false, nil
}

func valueAt(v cty.Value, path cty.Path) cty.Value {
	found, ok := ctyutil.At(v, path)
	if !ok {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return found
}

// reportChanges takes this walk for the plan that follows the apply of first.
func (w *walk) reportChanges(first *plans) {
	for _, p := range w.plans.all {
		// These changes are no fault of this resource's, as when timestamp() sets them off.
		isExcused := p.hasUnknownInput || p.request.Triggered || p.address.Data || p.provider == config.BuiltinProvider
		if p.change.Action == diffcheck.NoOp || isExcused {
			continue
		}
		earlier := first.byAddress[p.address]
		if earlier != nil && earlier.wasSkipped() && p.change.Action != diffcheck.Create {
			w.run.note(p.address.String(), change.Skipped(p.request, p.change)...)
		} else {
			w.run.note(p.address.String(), perpetualDiff(p, earlier)...)
		}
	}
}

// wasSkipped reports an empty plan that was made with an unknown. Terraform does not plan it again.
func (p *planned) wasSkipped() bool { return p.change.Action == diffcheck.NoOp && p.hasUnknownInput }

// perpetualDiff describes p, which follows the apply of earlier. That may be nil.
func perpetualDiff(p, earlier *planned) []diffcheck.Finding {
	found := []diffcheck.Finding{{Message: "Read no longer finds the object", Cause: diffcheck.CauseObjectAbsent}}
	if p.change.Action != diffcheck.Create {
		found = change.Reasons(p.request, p.change)
	}
	if earlier != nil && earlier.change.Action == diffcheck.Update {
		write := change.Write{Before: earlier.request.Prior.Value, Planned: earlier.change.Planned.Value, After: p.request.Prior.Value}
		change.NameLostWrites(found, write)
	}
	return change.NotEmpty(found, diffcheck.CheckPerpetualDiff, tfmsg.AfterApply, p.change)
}
