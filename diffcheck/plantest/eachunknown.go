package plantest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/internal/faults"
)

func wantsEachUnknown(p Provider, steps []Step) bool {
	return p.settings().eachUnknown || slices.ContainsFunc(steps, func(step Step) bool {
		return step.Provider != nil && step.Provider.settings().eachUnknown
	})
}

// runEachUnknown follows a scenario that has passed as it is written. It returns the last run.
func runEachUnknown(ctx context.Context, plain *scenario, report *Report) (last *scenario, _ error) {
	seen := map[diffcheck.Finding]bool{}
	for _, f := range report.Findings {
		seen[f.Finding] = true
	}
	names, arguments := argumentsOf(plain.steps)
	var errs []error
	last = plain
	for _, name := range names {
		if err := last.engine.Destroy(ctx, apply.DestroyOptions{}); err != nil {
			return last, errors.Join(append(errs, fmt.Errorf("EachUnknown: destroying what the last run left: %w", err))...)
		}
		last = &scenario{provider: plain.provider, steps: withUnknown(plain.steps, arguments, name), engine: apply.Run{KeepAdopted: true}}
		_, err := last.run(ctx)
		report.Checked += last.engine.Checked
		for _, f := range last.findings() {
			if !seen[f.Finding] {
				seen[f.Finding] = f.Tolerated // one that counts is reported for each argument that leads to it
				f.setTrigger(faults.Unknown(name))
				report.Findings = append(report.Findings, f)
			}
		}
		// The configuration may not allow the unknown, as when a count depends on it.
		if err != nil && !errors.As(err, new(*config.Error)) {
			errs = append(errs, fmt.Errorf("with %s unknown: %w", name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return last, errors.Join(errs...)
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
		if argument, has := arguments[i][name]; has && steps[i].ExpectError == nil {
			steps[i].Config = argument.Unknown(steps[i].Config)
		}
	}
	return steps
}
