package plantest

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/draft"
	"github.com/tfsteady/tfsteady/internal/safe"
)

type sweepResult struct {
	findings         []Finding
	skipped          string
	untried          []string
	covered, spoiled bool
}

// sweeper is the work on one resource.
type sweeper struct {
	ctx context.Context
	*pair
	opts   settings
	schema *schema
	root   *draft.Shape
	random *rand.Rand

	budget, cost int   // in requests; cost is that of one
	stop         error // why no further request is made
	planned      bool  // some plan has succeeded
	crashes      []*crashError
	metaSites    map[string]bool
	gaps         []string // why it is covered only in part
	untried      []string
	secrets      secrets

	states     []*realState
	fromStates map[*draft.Shape][]string
	defaults   cty.Value // the plan for the smallest configuration
	values     map[*draft.Shape]*candidates
	tried      map[probeKey]bool
	priors     map[priorKey]prior
	cases      map[faultKey]*example
}

var errBudget = errors.New("the budget is spent")

func sweepResource(ctx context.Context, servers *pair, name string, opts settings) (r sweepResult) {
	ctx, cancel := context.WithTimeoutCause(ctx, opts.Timeout, fmt.Errorf("not finished within the timeout of %s", opts.Timeout))
	defer cancel()
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // it cannot fail
	s := &sweeper{
		ctx: ctx, pair: servers, opts: opts, budget: opts.Budget, defaults: cty.DynamicVal, random: rand.New(rand.NewPCG(opts.Seed, hash.Sum64())),
		values: map[*draft.Shape]*candidates{}, priors: map[priorKey]prior{}, cases: map[faultKey]*example{},
		tried: map[probeKey]bool{}, metaSites: map[string]bool{}, fromStates: map[*draft.Shape][]string{}, secrets: slices.Clone(servers.secrets),
	}
	err := func() (err error) {
		defer safe.Recover(&err, "the sweep")
		if s.schema, err = servers.planning.resources[name](); err != nil {
			return err
		}
		var size int
		s.root, size = draft.Root(s.schema.block)
		s.cost = 1 + size/250
		if err = s.search(); s.needsMeta() {
			return fmt.Errorf("it needs a configured provider (nil meta): set ProviderConfig; %w", s.crashes[0])
		}
		r.findings, r.untried = s.findings(), s.untried
		if err == nil && len(s.gaps) > 0 {
			err = errors.New("covered in part: " + strings.Join(s.gaps, "; "))
		}
		return err
	}()
	if r.spoiled = len(s.crashes) > 0; s.stop != nil && !errors.Is(s.stop, errBudget) {
		err, r.spoiled = s.stop, true
	}
	if r.covered = s.planned; err != nil {
		r.skipped = s.secrets.guardError(err).Error()
	}
	return r
}

// ask makes some requests, within the budget and the time limit.
func (s *sweeper) ask(requests func(ctx context.Context) error) error {
	if s.budget -= s.cost; s.budget < 0 && s.stop == nil {
		s.stop = errBudget
	}
	if s.stop != nil {
		return s.stop
	}
	ctx, cancel := context.WithTimeout(s.ctx, s.opts.requestTimeout)
	defer cancel()
	err := requests(ctx)
	var crash *crashError
	switch {
	case errors.As(err, &crash):
		s.crashes = append(s.crashes, crash)
	case err != nil && s.ctx.Err() != nil:
		s.stop = context.Cause(s.ctx)
	case err != nil && ctx.Err() != nil:
		s.stop = fmt.Errorf("the provider hangs: a request took more than %s: %w", s.opts.requestTimeout, err)
	}
	return err
}

func (s *sweeper) validate(in *instance, config cty.Value) error {
	return s.ask(func(ctx context.Context) error { return in.validateConfig(ctx, s.schema, config) })
}

func (s *sweeper) plan(in *instance, from object, config cty.Value) (c change, err error) {
	err = s.ask(func(ctx context.Context) (err error) {
		c, err = in.planChange(ctx, request{schema: s.schema, prior: from, config: config})
		return err
	})
	s.planned = s.planned || err == nil
	if crash := (*crashError)(nil); errors.As(err, &crash) && !from.value.IsNull() && config.IsWhollyKnown() {
		s.noteUpdateCrash(crash)
	}
	return c, err
}

func (s *sweeper) isTimeouts(shape *draft.Shape) bool {
	timeouts := s.root.Member("timeouts")
	return timeouts != nil && timeouts.Block && timeouts.Kind == draft.Object && shape.Within(timeouts)
}
