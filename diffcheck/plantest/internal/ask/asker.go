// Package ask makes the requests of a search that only plans, within a budget, and invents
// the states that its updates start from.
//
//	a := ask.New(ctx, servers, schema, size, opts)
//	a.Allow(3000)
//	from, possible := ask.NewPriors(a, generator).Of(before, ask.Typical)
//	update, err := a.Plan(servers.Applying, from, after.AtApply())
//
// It keeps each answer and never asks twice, so it must never be used to apply.
package ask

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/option"
)

// ErrBudget ends a piece of work whose budget is spent.
var ErrBudget = errors.New("the budget is spent")

const (
	// RequestsPerSlot is about what a first look at one slot takes.
	RequestsPerSlot = 7
	// crashCost is in requests: a process that has died takes long to start again.
	crashCost = 40
)

// An Asker is for one resource type, on one set of servers.
type Asker struct {
	Servers *survey.Servers
	Schema  *tfschema.Schema
	Meta    *MetaWatch
	Planned Planned

	ctx          context.Context
	opts         survey.Options
	budget, cost int // in requests; cost is that of one
	deadline     time.Time
	stop         error

	validated map[question]error
	decided   map[question]decision
}

// Planned says which plans have succeeded.
type Planned struct{ Any, Create, FromState, Update bool }

type question struct {
	server *client.Client
	prior  *Prior // nil for a create
	config string
}

type decision struct {
	change change.Change
	err    error
}

// New starts the clock. size is that of the schema, as draft.Root gives it.
func New(ctx context.Context, running *survey.Servers, schema *tfschema.Schema, size int, opts survey.Options) *Asker {
	return &Asker{
		Servers:   running,
		Schema:    schema,
		Meta:      &MetaWatch{configured: running.Block.Text != ""},
		ctx:       ctx,
		opts:      opts,
		cost:      costOf(size),
		deadline:  time.Now().Add(opts.Timeout),
		validated: map[question]error{},
		decided:   map[question]decision{},
	}
}

// costOf weighs a request by its schema's size, which both SDKs go through whole for each one.
func costOf(size int) int { return min(1+size/250, 50) }

// surcharge is for sets within sets: each level doubles the time that SDKv2 takes to plan.
func surcharge(config draft.Config) int {
	const usual = 3
	return 1<<min(max(config.SetDepth()-usual, 0), 20) - 1
}

// Allow starts a new piece of work with a budget of its own.
func (a *Asker) Allow(budget int) {
	a.budget = budget
	if errors.Is(a.stop, ErrBudget) {
		a.stop = nil
	}
}

// AllowAtLeast is Allow for a small piece of work, which needs a few requests however costly they are.
func (a *Asker) AllowAtLeast(budget int) { a.Allow(max(budget, 2*RequestsPerSlot*a.cost)) }

// Left is how many more requests the budget has.
func (a *Asker) Left() int { return a.budget / a.cost }

// Forfeit spends requests without making them.
func (a *Asker) Forfeit(requests int) { a.budget -= requests * a.cost }

// Stopped says why no further request is made, if none is.
func (a *Asker) Stopped() error { return a.stop }

// CutOff reports that the work has ended for a reason other than the budget.
func (a *Asker) CutOff() bool { return a.stop != nil && !errors.Is(a.stop, ErrBudget) }

// Ask runs request, if the limits allow.
func (a *Asker) Ask(request func(context.Context) error) error {
	a.prepare()
	if a.stop != nil {
		return a.stop
	}
	ctx, cancel := context.WithTimeout(a.ctx, a.opts.RequestTimeout)
	defer cancel()
	err := request(ctx)

	var crash *client.Crash
	if errors.As(err, &crash) {
		a.budget -= crashCost
	}
	a.noteBroken(err)
	return err
}

// AskAnyway runs some requests even after the work was cut off, so that what it has found is not lost.
func (a *Asker) AskAnyway(requests int, run func(context.Context) error) error {
	restart := (*client.Client).Revive
	if a.CutOff() {
		restart = (*client.Client).Renew
	}
	err := a.Servers.Restart(a.ctx, a.opts, restart)
	if err == nil {
		ctx, cancel := context.WithTimeout(a.ctx, time.Duration(requests)*a.opts.RequestTimeout)
		defer cancel()
		err = run(ctx)
	}
	a.noteBroken(err)
	return err
}

// noteBroken ends the work if a request has got no answer.
func (a *Asker) noteBroken(err error) {
	var broken *client.Broken
	if a.CutOff() || !errors.As(err, &broken) {
		return
	}
	switch {
	case a.ctx.Err() != nil:
		a.stop = a.ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		a.stop = option.Needs(option.Timeout, "", fmt.Errorf("the provider hangs: a request took more than %s: %w, or it is only slow", a.opts.RequestTimeout, err))
	default:
		a.stop = fmt.Errorf("the provider has stopped answering: %w", err)
	}
}

// prepare pays for a request, and sees that there is a provider to take it.
func (a *Asker) prepare() {
	a.budget -= a.cost
	if a.stop != nil {
		return
	}
	switch {
	case a.budget < 0:
		a.stop = ErrBudget
	case time.Now().After(a.deadline):
		a.stop = option.Needs(option.Timeout, "", fmt.Errorf("cut short: not finished within the timeout of %s", a.opts.Timeout))
	default:
		// A restart is not the resource's own time.
		began := time.Now()
		a.stop = a.Servers.Restart(a.ctx, a.opts, (*client.Client).Revive)
		a.deadline = a.deadline.Add(time.Since(began))
	}
}

// Validate is the client's.
func (a *Asker) Validate(server *client.Client, config draft.Config) error {
	q := question{server: server, config: config.Key()}
	if err, known := a.validated[q]; known {
		return err
	}
	err := a.Ask(func(ctx context.Context) error { return server.Validate(ctx, a.Schema, config.Value()) })
	if a.stop == nil {
		a.validated[q] = err
	}
	return err
}

// Plan is change.Plan. A replacement's second request is that of a create, and often known.
func (a *Asker) Plan(server *client.Client, from *Prior, config draft.Config) (change.Change, error) {
	c, err := a.Decide(server, from, config)
	if err != nil || !c.Replaces() {
		return c, err
	}
	created, err := a.Decide(server, nil, config)
	c.Planned = created.Planned
	return c, err
}

// Decide is change.Decide.
func (a *Asker) Decide(server *client.Client, from *Prior, config draft.Config) (change.Change, error) {
	q := question{server: server, prior: from, config: config.Key()}
	if d, known := a.decided[q]; known {
		return d.change, d.err
	}
	a.Forfeit(surcharge(config))
	var c change.Change
	err := a.Ask(func(ctx context.Context) (err error) {
		c, err = change.Decide(ctx, server, a.Request(from, config))
		return err
	})
	if a.stop != nil {
		return c, a.stop
	}
	if err == nil {
		a.Planned.Add(Planned{Any: true, Create: from == nil, FromState: from != nil, Update: c.Action == diffcheck.Update})
	}
	a.Meta.see(err, config)
	a.decided[q] = decision{change: c, err: err}
	return c, err
}

// Add takes in what another says.
func (p *Planned) Add(more Planned) {
	p.Any = p.Any || more.Any
	p.Create = p.Create || more.Create
	p.FromState = p.FromState || more.FromState
	p.Update = p.Update || more.Update
}

// Request is what [Asker.Decide] sends.
func (a *Asker) Request(from *Prior, config draft.Config) change.Request {
	return change.Request{Schema: a.Schema, Prior: from.object(a.Schema), Config: config.Value()}
}

// Create validates a configuration as it turns out, and plans its create.
func (a *Asker) Create(d *draft.Draft) (change.Change, error) {
	if err := a.Validate(a.Servers.Applying, d.AtApply()); err != nil {
		return change.Change{}, err
	}
	return a.Decide(a.Servers.Applying, nil, d.AtApply())
}

// Accepts is Create for a generator.
func (a *Asker) Accepts(d *draft.Draft) error {
	_, err := a.Create(d)
	return err
}

// Valid reports whether a configuration passes validation as it turns out.
func (a *Asker) Valid(d *draft.Draft) bool { return a.Validate(a.Servers.Applying, d.AtApply()) == nil }

// Upgrade has the provider read a stored state.
func (a *Asker) Upgrade(state client.State) (*Prior, error) {
	prior := &Prior{Given: &state}
	err := a.Ask(func(ctx context.Context) (err error) {
		prior.Value, err = a.Servers.Planning.Upgrade(ctx, a.Schema, state)
		return err
	})
	if err != nil {
		return nil, err
	}
	if prior.Value.IsNull() {
		return nil, errors.New("it is null")
	}
	prior.Value = a.Schema.Normalize(prior.Value)
	return prior, nil
}

// NoBase says why the generator has found no configuration, given its last attempt and the
// error of that. redact hides the secrets in the provider's words.
func (a *Asker) NoBase(attempt *draft.Draft, err error, redact func(string) string) error {
	var refusal *client.Refusal
	if errors.Is(err, ErrBudget) {
		return option.Needs(option.Budget, "", errors.New("the budget was spent before it accepted a configuration"))
	}
	if !errors.As(err, &refusal) {
		return err
	}
	first := refusal.Diagnostics[0]
	quote := survey.Brief(redact(first.String()))
	if !refusal.InValidation() && a.Servers.Block.Text == "" && len(first.Path) == 0 {
		return option.Needs(option.Configs, "", fmt.Errorf("found no configuration that it plans unconfigured (%s)", quote))
	}
	key := ""
	if _, shape := generate.Locate(attempt, first.Path); shape.Path() != "" {
		key = a.Schema.Name + "." + shape.Path()
	}
	return option.Needs(option.Configs, key, fmt.Errorf("found no configuration that it accepts (%s)", quote))
}
