package plantest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
)

func wantsEachUnknown(p Provider, steps []Step) bool {
	return p.settings().eachUnknown || slices.ContainsFunc(steps, func(step Step) bool {
		return step.Provider != nil && step.Provider.settings().eachUnknown
	})
}

// runEachUnknown follows a scenario that has passed as it is written.
func runEachUnknown(ctx context.Context, plain *scenario, report *Report) error {
	seen := map[diffcheck.Finding]bool{}
	for _, f := range report.Findings {
		seen[f.Finding] = true
	}
	names, arguments := argumentsOf(plain.steps)
	var errs []error
	last := plain
	for _, name := range names {
		if err := last.engine.Destroy(ctx); err != nil {
			// As text, lest a finding of the destroy pass for the end of a run.
			return errors.Join(append(errs, errors.New("EachUnknown: destroying what the last run left: "+err.Error()))...)
		}
		last = &scenario{provider: plain.provider, steps: withUnknown(plain.steps, arguments, name), engine: apply.Run{KeepAdopted: true}}
		err := last.run(ctx)
		report.Checked += last.engine.Checked
		for _, f := range last.findings() {
			if !seen[f.Finding] {
				seen[f.Finding] = f.Tolerated // one that counts is reported for each argument that leads to it
				f.Trigger = name
				report.Findings = append(report.Findings, f)
			}
		}
		// The configuration may not allow the unknown, as when a count depends on it.
		if err != nil && !errors.Is(err, apply.ErrStopped) && !errors.As(err, &config.Error{}) {
			errs = append(errs, fmt.Errorf("with %s unknown: %w", name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(errs...)
}

// argumentsOf returns the names in the order in which they first appear, and each step's arguments by name.
func argumentsOf(steps []Step) (names []string, arguments []map[string]config.Argument) {
	listed := map[string]bool{}
	for _, step := range steps {
		byName := map[string]config.Argument{}
		for _, argument := range config.Arguments(step.Config) {
			byName[argument.Name] = argument
			if !listed[argument.Name] {
				listed[argument.Name] = true
				names = append(names, argument.Name)
			}
		}
		arguments = append(arguments, byName)
	}
	return names, arguments
}

func withUnknown(steps []Step, arguments []map[string]config.Argument, name string) []Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].After = nil // an unknown changes the planned actions that it checks
		if argument, has := arguments[i][name]; has {
			steps[i].Config = argument.Unknown(steps[i].Config)
		}
	}
	return steps
}
