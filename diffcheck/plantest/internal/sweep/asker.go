package sweep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

var errBudget = errors.New("the budget is spent")

const (
	restartTimeout = 3 * time.Minute
	// crashCost is in requests: a process that has died takes long to start again.
	crashCost = 40
)

// The asker makes one resource's requests, within the budget and the time limit. It
// keeps each answer, since most probes share a plan with another.
type asker struct {
	ctx     context.Context
	servers *servers
	schema  *tfschema.Schema
	opts    Options

	budget, cost int // in requests; cost is that of one
	deadline     time.Time
	stop         error // why no further request is made

	planned   bool // some plan has succeeded
	meta      *metaWatch
	validated map[question]error
	decided   map[question]decision
}

type question struct {
	server *client.Client
	prior  *prior // nil for a create
	config string
}

type decision struct {
	change change.Change
	err    error
}

func newAsker(ctx context.Context, running *servers, schema *tfschema.Schema, size int, opts Options) *asker {
	return &asker{
		ctx:       ctx,
		servers:   running,
		schema:    schema,
		opts:      opts,
		cost:      costOf(size),
		deadline:  time.Now().Add(opts.Timeout),
		meta:      &metaWatch{configured: running.block.text != ""},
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

// allow starts a new piece of work with a budget of its own.
func (a *asker) allow(budget int) {
	a.budget = budget
	if errors.Is(a.stop, errBudget) {
		a.stop = nil
	}
}

// allowAtLeast is allow for a small piece of work, which needs a few requests however costly they are.
func (a *asker) allowAtLeast(budget int) { a.allow(max(budget, 2*requestsPerSlot*a.cost)) }

// cutOff reports that the work has ended for a reason other than the budget.
func (a *asker) cutOff() bool { return a.stop != nil && !errors.Is(a.stop, errBudget) }

// ask runs request, if the limits allow.
func (a *asker) ask(request func(context.Context) error) error {
	a.prepare()
	if a.stop != nil {
		return a.stop
	}
	ctx, cancel := context.WithTimeout(a.ctx, a.opts.requestTimeout)
	defer cancel()
	err := request(ctx)

	var crash *client.Crash
	if errors.As(err, &crash) {
		a.budget -= crashCost
	}
	a.noteBroken(err)
	return err
}

// noteBroken ends the work if a request has got no answer.
func (a *asker) noteBroken(err error) {
	var broken *client.Broken
	switch {
	case a.cutOff() || !errors.As(err, &broken):
	case a.ctx.Err() != nil:
		a.stop = a.ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		a.stop = fmt.Errorf("the provider hangs: a request took more than %s: %w; if it is only slow, raise SweepOptions.Timeout", a.opts.requestTimeout, err)
	default:
		a.stop = fmt.Errorf("the provider has stopped answering: %w", err)
	}
}

// prepare pays for a request, and sees that there is a provider to take it.
func (a *asker) prepare() {
	a.budget -= a.cost
	switch {
	case a.stop != nil:
	case a.budget < 0:
		a.stop = errBudget
	case time.Now().After(a.deadline):
		a.stop = fmt.Errorf("cut short: not finished within the timeout of %s: raise SweepOptions.Timeout", a.opts.Timeout)
	default:
		// A restart is not the resource's own time.
		began := time.Now()
		a.stop = a.servers.each(a.ctx, (*client.Client).Revive)
		a.deadline = a.deadline.Add(time.Since(began))
	}
}

func (a *asker) validate(server *client.Client, config draft.Config) error {
	q := question{server: server, config: config.Key()}
	if err, known := a.validated[q]; known {
		return err
	}
	err := a.ask(func(ctx context.Context) error { return server.Validate(ctx, a.schema, config.Value()) })
	if a.stop == nil {
		a.validated[q] = err
	}
	return err
}

// plan is change.Plan. A replacement's second request is that of a create, and often known.
func (a *asker) plan(server *client.Client, from *prior, config draft.Config) (change.Change, error) {
	c, err := a.decide(server, from, config)
	if err != nil || !c.Replaces() {
		return c, err
	}
	created, err := a.decide(server, nil, config)
	c.Planned = created.Planned
	return c, err
}

// decide is change.Decide.
func (a *asker) decide(server *client.Client, from *prior, config draft.Config) (change.Change, error) {
	q := question{server: server, prior: from, config: config.Key()}
	if d, known := a.decided[q]; known {
		return d.change, d.err
	}
	a.budget -= a.cost * surcharge(config)
	var c change.Change
	err := a.ask(func(ctx context.Context) (err error) {
		c, err = change.Decide(ctx, server, a.request(from, config))
		return err
	})
	if a.stop != nil {
		return c, a.stop
	}
	a.planned = a.planned || err == nil
	a.meta.see(err, config)
	a.decided[q] = decision{change: c, err: err}
	return c, err
}

func (a *asker) request(from *prior, config draft.Config) change.Request {
	return change.Request{Schema: a.schema, Prior: from.object(a.schema), Config: config.Value()}
}

// accepts validates a configuration whose values are all known, and plans its create.
func (a *asker) accepts(d *draft.Draft) (change.Change, error) {
	if err := a.validate(a.servers.applying, d.AtApply()); err != nil {
		return change.Change{}, err
	}
	return a.decide(a.servers.applying, nil, d.AtApply())
}

func (a *asker) valid(d *draft.Draft) bool { return a.validate(a.servers.applying, d.AtApply()) == nil }
