package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
)

// A Finding is a fault, and the way to it.
type Finding struct {
	diffcheck.Finding
	// Trigger names the unknowns that it needs, such as ".name".
	Trigger string
	// Case reproduces it, and Shown is Case without secrets.
	Case, Shown Case
}

// A Case is the configurations to apply in turn.
type Case struct {
	Configs []string
	// Invented is the state that the first of two configurations is taken to leave.
	Invented *client.State
	// Given is the author's state that the only configuration starts from.
	Given *client.State
}

// A Result is what came of one resource type.
type Result struct {
	Resource string
	Findings []Finding
	// Covered says that some attribute was tried, if the resource has any.
	Covered bool
	// Gap says what was not covered, and why. Failed marks a gap that is all of the
	// resource, or that depends on the clock.
	Gap    string
	Failed bool
	// Untried has the attributes that nothing valid was found for.
	Untried []string
}

// A Report is what came of a sweep. After an error it has the resources that were finished.
type Report struct {
	Results []Result
	// Unread names the files of Options.Configs that do not parse, and the blocks that are refused, each with the reason.
	Unread []string
	// OfProvider has the findings that belong to no resource.
	OfProvider []Finding
	// Types are all that a finding can belong to, sorted: the provider's resource types, and itself.
	Types []string
}

// Run sweeps the provider.
func Run(ctx context.Context, source *client.Source, opts Options) (report Report, err error) {
	opts = opts.withDefaults()
	first, err := source.Open(ctx, client.Sweeping)
	if err != nil {
		return report, err
	}
	s := &sweep{source: source, opts: opts, spare: first}
	defer func() { s.spare.Close() }()

	names, err := opts.resources(first.Schemas)
	if err != nil {
		return report, err
	}
	block, err := readProviderBlock(opts.ProviderConfig, first.Schemas)
	if err != nil {
		return report, err
	}
	configs, unread, err := readConfigs(opts.Configs)
	if err != nil {
		return report, err
	}
	report.Unread = unread
	report.Types = append(first.Schemas.ResourceNames(), config.DefaultProvider)
	slices.Sort(report.Types)
	for _, name := range names {
		s.resources = append(s.resources, newResource(name, opts, configs[name]))
	}

	err = s.round(ctx, block, (*resource).sweep)
	for _, variation := range block.variations() {
		if err != nil {
			break
		}
		err = s.round(ctx, variation, (*resource).sweepVariation)
		var crash *client.Crash
		if errors.As(err, &crash) {
			report.OfProvider = append(report.OfProvider, variation.crashed(crash, first.Schemas))
			err = nil
		}
	}
	for _, r := range s.resources {
		if r.swept {
			report.Results = append(report.Results, r.result())
			report.Unread = append(report.Unread, r.unused...)
		}
	}
	return report, cmp.Or(ctx.Err(), err)
}

type sweep struct {
	source    *client.Source
	opts      Options
	resources []*resource

	mu    sync.Mutex
	spare *client.Client // started for the schema, and not yet configured
}

// round does some work on each resource, with the provider configured by block.
func (s *sweep) round(ctx context.Context, block *providerBlock, work func(*resource, context.Context, *servers)) error {
	queue := make(chan *resource, len(s.resources))
	for _, r := range s.resources {
		queue <- r
	}
	close(queue)
	progress := newProgress(s.opts, block.varied, len(s.resources))

	errs := make([]error, min(s.opts.Parallelism, len(s.resources)))
	var workers sync.WaitGroup
	for i := range errs {
		workers.Add(1)
		go func() {
			defer workers.Done()
			running, err := s.start(ctx, block)
			if err != nil {
				errs[i] = err
				return
			}
			defer running.close()
			for r := range queue {
				work(r, ctx, running)
				if ctx.Err() != nil {
					return
				}
				progress.finished(r.result())
			}
		}()
	}
	workers.Wait()

	err := cmp.Or(errs...)
	// The author has vouched only for their own block. One that was varied may well be refused.
	var refusal *client.Refusal
	if block.varied != "" && errors.As(err, &refusal) {
		return nil
	}
	return err
}

// open returns an unconfigured provider.
func (s *sweep) open(ctx context.Context) (*client.Client, error) {
	s.mu.Lock()
	spare := s.spare
	s.spare = nil
	s.mu.Unlock()
	if spare != nil {
		return spare, nil
	}
	return s.source.Open(ctx, client.Sweeping)
}
