package apply

import (
	"context"
	"errors"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
)

// A Rehearsal is a step as far as planning goes, on providers that are running already.
type Rehearsal struct {
	// Config has resource blocks only.
	Config string
	State  map[string]client.State
	// Planning and Applying are the provider as it is during plan and during apply.
	Planning, Applying *client.Client
}

// Rehearse makes both plans of each resource, and returns the findings. It neither reads nor applies.
func Rehearse(ctx context.Context, rehearsal Rehearsal) ([]diffcheck.Finding, error) {
	r := &Run{Schemas: rehearsal.Planning.Schemas}
	first, err := r.firstWalk(Step{Config: rehearsal.Config, Filename: "rehearsal", State: rehearsal.State}, lent(rehearsal.Planning))
	if err != nil {
		return nil, err
	}
	first.noRefresh = true
	err = first.with(ctx, first.plan)
	if err == nil {
		second := first.next(config.Applying)
		second.providers, second.plans = lent(rehearsal.Applying), first.plans
		err = second.with(ctx, second.rehearse)
	}
	if errors.Is(err, ErrStopped) {
		err = nil
	}
	return r.Findings, err
}

func lent(c *client.Client) *providers {
	running := newProviders(nil, nil)
	running.running[config.DefaultProvider] = &provider{Client: c, borrowed: true}
	return running
}

// rehearse is apply without Create, Update and Delete.
func (w *walk) rehearse(ctx context.Context) error {
	return w.eachResource(ctx, func(n *config.Node) error {
		instance := config.AnyInstance(n)
		return w.at(instance.Address, func() error { return w.rehearseInstance(ctx, instance, w.plans.byAddress[instance.Address]) })
	})
}

func (w *walk) rehearseInstance(ctx context.Context, instance config.Instance, p *planned) error {
	provider, err := w.provider(ctx, p.provider)
	if err != nil {
		return err
	}
	if p.change.Action != diffcheck.NoOp {
		_, _, err := w.planAgain(ctx, provider, instance, p)
		return err
	}
	// Terraform leaves it at that. The next plan shows whether it should have.
	r, err := w.revealed(ctx, provider, instance, p)
	if err != nil {
		return err
	}
	later, err := change.Decide(ctx, provider.Client, r)
	if err == nil && later.Action != diffcheck.NoOp {
		w.run.note(w.address, change.Skipped(r, later)...)
	}
	return err
}
