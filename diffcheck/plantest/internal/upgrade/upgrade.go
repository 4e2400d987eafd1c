// Package upgrade compares two releases of a provider: their schemas (schema.go), what they
// make of the same configurations (configs.go), and of the same states (states.go).
//
//	report, err := upgrade.Run(ctx, upgrade.Release{Source: old}, upgrade.Release{Source: new}, opts)
//
// It never reads or applies.
package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// A Release is one of the two. With Network, a binary is not cut off from it.
type Release struct {
	Source  *client.Source
	Network bool
}

// releases are the two, started.
type releases struct {
	old, next *survey.Provider
	opts      survey.Options
	configs   *survey.Configs
}

// Run looks for what the release to breaks for users of from.
func Run(ctx context.Context, from, to Release, opts survey.Options) (report survey.Report, err error) {
	r := releases{opts: opts.WithDefaults()}
	r.old, err = survey.Open(ctx, from.Source, from.Network, r.opts)
	if err != nil {
		return report, fmt.Errorf("the old release: %w", err)
	}
	defer r.old.Close()
	r.next, err = survey.Open(ctx, to.Source, to.Network, r.opts)
	if err != nil {
		return report, fmt.Errorf("the new release: %w", err)
	}
	defer r.next.Close()
	if err := r.checkPair(from.Source.Version, to.Source.Version); err != nil {
		return report, err
	}
	names, err := r.opts.Types(r.old.Schemas)
	if err != nil {
		return report, err
	}
	r.configs, err = survey.ReadConfigs(ctx, r.opts.Configs, r.old.Schemas)
	if err != nil {
		return report, err
	}

	report.Unread = r.configs.Unread
	report.Types = slices.Concat(r.old.Schemas.ResourceNames(), slices.Collect(maps.Keys(r.old.Schemas.DataSources)), []string{config.DefaultProvider})
	slices.Sort(report.Types)
	if r.opts.Shard <= 1 && len(r.opts.Resources) == 0 {
		report.Others, err = r.otherSchemas()
		if err != nil {
			return report, err
		}
	}
	report.Results, err = r.compareAll(ctx, names)
	return report, cmp.Or(ctx.Err(), err)
}

func (r releases) compareAll(ctx context.Context, names []string) ([]survey.Result, error) {
	results := make([]survey.Result, len(names))
	err := survey.Work(ctx, r.opts, "upgrade", len(names), func(ctx context.Context) (survey.Worker, error) {
		old, err := r.old.Start(ctx, r.old.Block)
		if err != nil {
			return survey.Worker{}, fmt.Errorf("the old release: %w", err)
		}
		next, err := r.next.Start(ctx, r.next.Block)
		if err != nil {
			old.Close()
			return survey.Worker{}, fmt.Errorf("the new release: %w", err)
		}
		do := func(ctx context.Context, index int) survey.Result {
			result := r.compare(ctx, names[index], old, next)
			if ctx.Err() == nil {
				results[index] = result
			}
			return result
		}
		closeBoth := func() {
			old.Close()
			next.Close()
		}
		return survey.Worker{Do: do, Close: closeBoth}, nil
	})
	return slices.DeleteFunc(results, func(result survey.Result) bool { return result.Resource == "" }), err
}

// checkPair refuses two providers, and releases in the wrong order where that can be told.
func (r releases) checkPair(oldVersion, newVersion string) error {
	oldNames, newNames := prefixes(r.old.Schemas), prefixes(r.next.Schemas)
	isShared := func(name string) bool { return slices.Contains(newNames, name) }
	if len(oldNames) > 0 && len(newNames) > 0 && !slices.ContainsFunc(oldNames, isShared) {
		return fmt.Errorf("these are two different providers, %s and %s", oldNames[0], newNames[0])
	}
	const wrongOrder = "the releases are in the wrong order: give the old one first"
	if oldVersion != "" && newVersion != "" {
		if slices.Compare(numbers(oldVersion), numbers(newVersion)) > 0 {
			return fmt.Errorf("%s, and %s is newer than %s", wrongOrder, oldVersion, newVersion)
		}
		return nil
	}
	// One lowered version may be the very mistake that is looked for.
	if lowered, raised := r.versionChanges(); lowered > 1 && raised == 0 {
		return fmt.Errorf("%s, and %d resources have a lower schema version in the second", wrongOrder, lowered)
	}
	return nil
}

func prefixes(schemas *tfschema.Provider) (names []string) {
	for _, typeName := range slices.AppendSeq(schemas.ResourceNames(), maps.Keys(schemas.DataSources)) {
		name, _, _ := strings.Cut(typeName, "_")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		number, _ := strconv.Atoi(part) // it has only digits
		parts = append(parts, number)
	}
	return parts
}

func (r releases) versionChanges() (lowered, raised int) {
	for name, before := range r.old.Schemas.Versions {
		after, stays := r.next.Schemas.Versions[name]
		if stays && after < before {
			lowered++
		}
		if stays && after > before {
			raised++
		}
	}
	return lowered, raised
}
