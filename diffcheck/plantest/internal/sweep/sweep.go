package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
)

// Run sweeps the provider. With network, a binary is not cut off from it.
func Run(ctx context.Context, source *client.Source, network bool, opts survey.Options) (report survey.Report, err error) {
	opts = opts.WithDefaults()
	provider, err := survey.Open(ctx, source, network, opts)
	if err != nil {
		return report, err
	}
	defer provider.Close()
	names, err := opts.Types(provider.Schemas)
	if err != nil {
		return report, err
	}
	configs, err := survey.ReadConfigs(ctx, opts.Configs, provider.Schemas)
	if err != nil {
		return report, err
	}
	report.Unread = configs.Unread
	report.Types = append(provider.Schemas.ResourceNames(), config.DefaultProvider)
	slices.Sort(report.Types)
	s := sweep{provider: provider, opts: opts}
	for _, name := range names {
		s.resources = append(s.resources, newResource(name, opts, configs))
	}

	err = s.round(ctx, "sweep", provider.Block, (*resource).sweep)
	if err == nil {
		report.Others, err = s.sweepVariations(ctx)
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
	provider  *survey.Provider
	opts      survey.Options
	resources []*resource
}

// round does some work on each resource, with the provider configured by block.
func (s sweep) round(ctx context.Context, title string, block *survey.Block, work func(*resource, context.Context, *survey.Servers)) error {
	return survey.Work(ctx, s.opts, title, len(s.resources), func(ctx context.Context) (survey.Worker, error) {
		running, err := s.provider.Start(ctx, block)
		if err != nil {
			return survey.Worker{}, err
		}
		do := func(ctx context.Context, index int) survey.Result {
			work(s.resources[index], ctx, running)
			return s.resources[index].result()
		}
		return survey.Worker{Do: do, Close: running.Close}, nil
	})
}

// sweepVariations returns the crashes of Configure itself.
func (s sweep) sweepVariations(ctx context.Context) (crashes []survey.Finding, _ error) {
	for _, variation := range variations(s.provider.Block) {
		err := s.round(ctx, "sweep with "+variation.Varied, variation, (*resource).sweepVariation)
		var crash *client.Crash
		var refusal *client.Refusal
		if errors.As(err, &crash) {
			crashes = append(crashes, crashedOn(variation, crash, s.provider.Schemas))
			continue
		}
		// The author has vouched only for their own block. One that was varied may well be refused.
		if err != nil && !errors.As(err, &refusal) {
			return crashes, err
		}
	}
	return crashes, nil
}
