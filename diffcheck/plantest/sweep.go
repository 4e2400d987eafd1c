package plantest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tfsteady/tfsteady/internal/printable"
)

// SweepOptions adjust a sweep. The zero value sweeps everything, with seed 0.
type SweepOptions struct {
	// Resources limits the sweep to these types, for instance to split it across
	// CI jobs. A type's findings do not depend on which others are swept.
	Resources []string
	// Seed varies the random part, which follows the systematic one.
	Seed uint64

	// ProviderConfig is a provider block, in which unknown(v) may be used. Unless
	// it is set, the provider is never configured. Set it only if neither
	// configuring nor planning can reach a real API.
	ProviderConfig string
	// Examples are values for attributes whose validation the sweep cannot
	// satisfy by itself. A key is TYPE.PATH, such as "acme_server.disk.size", or
	// a bare attribute name for all types. Two values let it try a change too.
	Examples map[string][]string
	// States are real states, by type, to plan updates from.
	States map[string][]State
	// Baseline marks the findings that it holds as accepted.
	Baseline *Baseline

	// Budget is the most requests to spend on searching one resource; a request
	// counts more if the schema is large. The default is 3,000.
	Budget int
	// Timeout ends the work on one resource, which is then skipped. A single request
	// gets a sixth of it. The default is three minutes, and ten seconds for a request.
	Timeout time.Duration
	// Parallelism is how many resources are swept at once. The default is GOMAXPROCS.
	Parallelism int
	// Progress gets a line for each finished resource. The default is standard
	// error, once the sweep has taken ten seconds.
	Progress io.Writer
}

// settings are the options with their defaults filled in.
type settings struct {
	SweepOptions
	requestTimeout time.Duration
}

func (o SweepOptions) settings() settings {
	s := settings{o, o.Timeout / 6}
	if o.Timeout <= 0 {
		s.Timeout, s.requestTimeout = 3*time.Minute, 10*time.Second
	}
	s.Budget, s.Parallelism = cmp.Or(max(o.Budget, 0), 3000), cmp.Or(max(o.Parallelism, 0), runtime.GOMAXPROCS(0))
	return s
}

// Sweep looks for inconsistent plans, from the provider's schema alone. For each
// resource it generates valid configurations, hides parts as unknown, plans a
// create or an update, reveals the parts, plans again and compares. It shrinks
// each finding, and reports each kind of message once for each path.
//
// It only validates and plans: it never reads or applies. The same seed gives the
// same report, unless a timeout strikes. A resource that hangs, or that takes no
// configuration, is skipped. The report is never nil.
func Sweep(ctx context.Context, p Provider, opts SweepOptions) (*Report, error) {
	defer silence()()
	report := &Report{}
	if err := sweep(ctx, p.source, opts.settings(), report); err != nil {
		report.Incomplete = true
		return report, fmt.Errorf("plantest: %w", err)
	}
	return report, nil
}

func sweep(ctx context.Context, src *source, opts settings, report *Report) error {
	first, err := startPair(ctx, src, opts)
	if err != nil {
		return err
	}
	names, err := opts.check(first.planning.schemas)
	if err != nil {
		return err
	}
	results, errs := make([]sweepResult, len(names)), make([]error, len(names))
	queue := make(chan int, len(names))
	for i := range names {
		queue <- i
	}
	close(queue)
	progress := newProgress(opts.Progress, len(names))
	var workers sync.WaitGroup
	for range min(opts.Parallelism, len(names)) {
		workers.Add(1)
		go func(servers *pair) {
			defer workers.Done()
			for i := range queue {
				if ctx.Err() != nil {
					return
				}
				if servers == nil {
					if servers, errs[i] = startPair(ctx, src, opts); errs[i] != nil {
						return
					}
				}
				if results[i] = sweepResource(ctx, servers, names[i], opts); results[i].spoiled {
					servers = nil // a request that hung or panicked may still hold a lock
				}
				progress(names[i], results[i])
			}
		}(first)
		first = nil
	}
	workers.Wait()
	for i, r := range results {
		for _, f := range r.findings {
			f.Accepted = opts.Baseline.holds(f)
			report.Findings = append(report.Findings, f)
		}
		if r.skipped != "" {
			report.Skipped = append(report.Skipped, Skip{names[i], r.skipped})
		}
		report.Untried = append(report.Untried, r.untried...)
		if r.covered {
			report.Checked++
		}
	}
	return cmp.Or(ctx.Err(), errors.Join(errs...))
}

// check returns the types to sweep.
func (o SweepOptions) check(s *schemas) ([]string, error) {
	var errs []error
	known := func(field, name string) {
		if s.resources[name] == nil {
			errs = append(errs, fmt.Errorf("SweepOptions.%s: the provider has no resource type %q", field, name))
		}
	}
	for _, name := range o.Resources {
		known("Resources", name)
	}
	for _, name := range slices.Sorted(maps.Keys(o.States)) {
		known("States", name)
		for i, state := range o.States[name] {
			if err := state.check(); err != nil {
				errs = append(errs, fmt.Errorf("SweepOptions.States[%q][%d]: %w", name, i, err))
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(o.Examples)) {
		errs = append(errs, checkExample(s, key, o.Examples[key]))
	}
	if len(o.Resources) == 0 {
		return slices.Sorted(maps.Keys(s.resources)), errors.Join(errs...)
	}
	return slices.Compact(slices.Sorted(slices.Values(o.Resources))), errors.Join(errs...)
}

// pair is the provider as it is during plan and during apply.
type pair struct {
	planning, applying *instance
	secrets            secrets // of its configuration
}

func startPair(ctx context.Context, src *source, opts settings) (*pair, error) {
	ctx, cancel := context.WithTimeout(ctx, opts.Timeout)
	defer cancel()
	var known secrets
	start := func(p phase) (*instance, error) {
		in, err := src.start(ctx)
		if err != nil || opts.ProviderConfig == "" {
			return in, err
		}
		c, err := parseConfig(opts.ProviderConfig, "ProviderConfig", in.schemas)
		if err != nil {
			return nil, err
		}
		for _, n := range c.order {
			if n.expr == nil && n.address != defaultProvider {
				return nil, errorAt(n.at, "only locals and one provider block without an alias are allowed here")
			}
		}
		config, err := c.scope(p, nil).eval(c.nodes[defaultProvider])
		if err != nil {
			return nil, err
		}
		known.note(c.nodes[defaultProvider].schema, config)
		// The provider may keep this context, so it must outlive the start.
		_, err = guarded(ctx, "ConfigureProvider", func() (bool, error) { return true, in.setUp(context.WithoutCancel(ctx), config) })
		return in, known.guardError(err)
	}
	first, err := start(planning)
	if err != nil || opts.ProviderConfig == "" {
		return &pair{first, first, nil}, err
	}
	second, err := start(applying)
	return &pair{first, second, known}, err
}

func newProgress(w io.Writer, total int) func(string, sweepResult) {
	var mu sync.Mutex
	done, quietUntil := 0, time.Now()
	if w == nil {
		w, quietUntil = os.Stderr, quietUntil.Add(10*time.Second)
	}
	return func(name string, r sweepResult) {
		mu.Lock()
		defer mu.Unlock()
		outcome := fmt.Sprint(len(slices.DeleteFunc(slices.Clone(r.findings), func(f Finding) bool { return f.Tolerated })), " findings")
		if r.skipped != "" {
			outcome += ", skipped"
		}
		if done++; !time.Now().Before(quietUntil) {
			_, _ = fmt.Fprintf(w, "sweep %d/%d %s: %s\n", done, total, printable.Line(name), outcome) // progress is a courtesy
		}
	}
}
