package plantest

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/draft"
	"github.com/tfsteady/tfsteady/internal/safe"
)

type sweepResult struct {
	findings         []Finding
	skipped          string
	covered, spoiled bool
}

// sweeper is the work on one resource.
type sweeper struct {
	ctx context.Context
	*pair
	opts   SweepOptions
	schema *schema
	root   *draft.Shape
	random *rand.Rand

	budget, cost int   // in requests; cost is that of one
	stop         error // why no further request is made
	planned      bool  // some plan has succeeded
	crashes      []*crashError

	values map[*draft.Shape]*candidates
	priors map[priorKey]prior
	cases  map[identity]*example
}

var errBudget = errors.New("the budget is spent")

func sweepResource(ctx context.Context, servers *pair, name string, opts SweepOptions) (r sweepResult) {
	ctx, cancel := context.WithTimeout(ctx, opts.Timeout)
	defer cancel()
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // it cannot fail
	s := &sweeper{
		ctx: ctx, pair: servers, opts: opts, budget: opts.Budget, random: rand.New(rand.NewPCG(opts.Seed, hash.Sum64())),
		values: map[*draft.Shape]*candidates{}, priors: map[priorKey]prior{}, cases: map[identity]*example{},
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
		r.findings = s.findings()
		return err
	}()
	if r.spoiled = len(s.crashes) > 0; s.stop != nil && !errors.Is(s.stop, errBudget) {
		err, r.spoiled = s.stop, true
	}
	if r.covered = s.planned; err != nil {
		r.skipped = err.Error()
	}
	return r
}

// needsMeta reports that every plan died as one does on a nil meta.
func (s *sweeper) needsMeta() bool {
	return s.opts.ProviderConfig == "" && !s.planned && len(s.crashes) > 0 && !slices.ContainsFunc(s.crashes, func(c *crashError) bool {
		err, ok := c.value.(runtime.Error)
		return !ok || !strings.Contains(err.Error(), "nil pointer dereference") && !strings.Contains(err.Error(), "interface conversion")
	})
}

// ask makes some requests, within the budget and the time limit.
func (s *sweeper) ask(requests func(ctx context.Context) error) error {
	if s.budget -= s.cost; s.budget < 0 && s.stop == nil {
		s.stop = errBudget
	}
	if s.stop != nil {
		return s.stop
	}
	ctx, cancel := context.WithTimeout(s.ctx, s.opts.Timeout/6)
	defer cancel()
	err := requests(ctx)
	var crash *crashError
	switch {
	case errors.As(err, &crash):
		s.crashes = append(s.crashes, crash)
	case err != nil && s.ctx.Err() != nil:
		s.stop = fmt.Errorf("not finished within the timeout of %s", s.opts.Timeout)
	case err != nil && ctx.Err() != nil:
		s.stop = fmt.Errorf("the provider hangs: a request took more than %s: %w", s.opts.Timeout/6, err)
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
	return c, err
}

// search goes from the probes that find most to those that find least, so that a
// budget cuts off the least useful. Its error says what was not covered.
func (s *sweeper) search() error {
	base, err := s.repair(s.minimal(s.root, 0), nil)
	var crash *crashError
	if err != nil && !errors.As(err, &crash) {
		return fmt.Errorf("found no configuration that it accepts; give SweepOptions.Examples for: %w", err)
	}
	s.try(probe{after: base})
	// SDKv2 fails on any unknown timeout in every resource alike, which would bury the rest.
	slots := slices.DeleteFunc(s.root.Slots(), s.isTimeouts)
	var subjects []subject
	for i, slot := range slots {
		if sub, ok := s.subject(base, slot); ok {
			subjects = append(subjects, sub)
			s.tryAll(sub.creates())
		}
		if s.stop != nil {
			return fmt.Errorf("covered in part: the budget was spent after %d of %d attributes and blocks; raise SweepOptions.Budget", i, len(slots))
		}
		if !s.planned && len(s.crashes) > 20 {
			break
		}
	}
	if !s.planned {
		return fmt.Errorf("no plan succeeded: %w", err)
	}
	if err := s.fromRealStates(); err != nil {
		return err
	}
	s.findUnstable(base, subjects)
	s.findCompanions(subjects)
	for _, sub := range subjects {
		s.tryAll(s.updates(sub))
	}
	s.crowded(base, subjects)
	s.pairs(subjects)
	return nil
}

func (s *sweeper) findings() (all []Finding) {
	for _, id := range slices.SortedFunc(maps.Keys(s.cases), identity.compare) {
		if e := s.shrink(id, s.cases[id]); e != nil {
			all = append(all, s.describe(e))
		}
	}
	return all
}

func (s *sweeper) isTimeouts(shape *draft.Shape) bool {
	timeouts := s.root.Member("timeouts")
	return timeouts != nil && timeouts.Block && timeouts.Kind == draft.Object && shape.Within(timeouts)
}
