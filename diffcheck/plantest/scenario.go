package plantest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// A scenario is one run of some steps.
type scenario struct {
	// checksOtherwise says that a step has tested a data source, a function or a validator, which need no plan.
	checksOtherwise bool

	provider Provider
	steps    []Step
	engine   apply.Run
	taken    []taken
}

// taken is a step that has begun.
type taken struct {
	Step
	inputs  config.Inputs
	schemas *tfschema.Provider
	// found is how many findings there were after it.
	found int
}

// run reports whether every step has passed. A finding that stops it is no error.
func (s *scenario) run(ctx context.Context) (passed bool, _ error) {
	for i := range s.steps {
		err := s.take(ctx, i)
		if err == nil {
			continue
		}
		if errors.Is(err, apply.ErrStopped) {
			err = nil
		}
		return false, errors.Join(err, s.close(ctx, i))
	}
	return true, nil
}

// closingTime is for the clean-up of a run whose context has ended.
const closingTime = 10 * time.Minute

// close takes the last step if that has no resources, after the step with this index has failed.
func (s *scenario) close(ctx context.Context, failed int) error {
	last := len(s.steps) - 1
	if config.HasResources(s.steps[last].Config) || len(s.engine.Left()) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closingTime)
	defer cancel()
	var err error
	if failed < last {
		err = s.take(ctx, last)
	}
	// The step stops at a Read that fails, and Delete may work all the same.
	if len(s.engine.Left()) > 0 && !s.engine.HasTriedToDelete() {
		_ = s.engine.Destroy(ctx, apply.DestroyOptions{}) // the step's own error, and Left, say it all
	}
	if errors.Is(err, apply.ErrStopped) {
		return nil
	}
	return err
}

func (s *scenario) providerAt(index int) source {
	for _, step := range slices.Backward(s.steps[:index+1]) {
		if step.Provider != nil {
			return step.Provider.settings()
		}
	}
	return s.provider.settings()
}

func (s *scenario) take(ctx context.Context, index int) error {
	step, provider := s.steps[index], s.providerAt(index)
	variables, err := ctyValues(step.Variables)
	inputs := config.Inputs{Variables: variables, Files: step.Files, Provider: provider.block}
	if err == nil {
		err = s.apply(ctx, step, apply.Step{
			Config:        step.Config,
			Filename:      fmt.Sprintf("step%d.tf", index+1),
			Inputs:        inputs,
			Source:        provider.starter,
			Replans:       provider.replans,
			Import:        step.Import,
			State:         engineStates(step.State),
			Before:        step.Before,
			ExpectChanges: step.ExpectNonEmptyPlan,
		})
	}
	s.taken = append(s.taken, taken{Step: step, inputs: inputs, schemas: s.engine.Schemas, found: len(s.engine.Findings)})
	if err != nil {
		return fmt.Errorf("step %d: %w", index+1, err)
	}
	return nil
}

func (s *scenario) apply(ctx context.Context, step Step, prepared apply.Step) error {
	if step.ExpectError != nil {
		s.checksOtherwise = true
		return s.expectError(ctx, prepared, step.ExpectError)
	}
	outcome, err := s.engine.Step(ctx, prepared)
	if err != nil {
		return err
	}
	isRead := func(address string) bool { return strings.HasPrefix(address, "data.") }
	if len(outcome.Outputs) > 0 || slices.ContainsFunc(slices.Collect(maps.Keys(outcome.State)), isRead) {
		s.checksOtherwise = true
	}
	if step.After == nil {
		return nil
	}
	if err := step.After(Outcome(outcome)); err != nil {
		return fmt.Errorf("the After function: %w", s.engine.Secrets.Error(err))
	}
	return nil
}

// expectError takes a step that must fail in its plan or its apply.
func (s *scenario) expectError(ctx context.Context, step apply.Step, pattern *regexp.Regexp) error {
	earlier := len(s.engine.Findings)
	plan, err := s.engine.Plan(ctx, step)
	if err == nil {
		_, err = s.engine.Apply(ctx, plan)
	}
	if err == nil {
		return s.engine.Secrets.Error(fmt.Errorf("it passed, and an error that matches %q was expected", pattern))
	}
	found := s.engine.Take(earlier)
	crashed := slices.ContainsFunc(found, func(f diffcheck.Finding) bool { return f.Check == diffcheck.CheckCrash })
	isOfTest := ctx.Err() != nil || errors.As(err, new(*apply.BeforeError))
	if crashed || isOfTest {
		s.engine.Note(found...)
		return err
	}
	if !slices.ContainsFunc(apply.AsPrinted(err, found), withAnyWrapping(pattern).MatchString) {
		s.engine.Note(found...)
		// As text, since this is an error even where the step has only stopped at a finding.
		return s.engine.Secrets.Error(fmt.Errorf("an error that matches %q was expected, and it failed otherwise: %s", pattern, err.Error()))
	}
	s.engine.Note(slices.DeleteFunc(found, apply.FailsCLI)...)
	return nil
}

var lineBreaks = strings.NewReplacer(`\\`, `\\`, `\n`, `\s`, "\n", `\s`)

// withAnyWrapping lets a line break of a pattern match a space too. Tests spell out where
// the CLI wraps a message, which depends on the words that it puts in front.
func withAnyWrapping(pattern *regexp.Regexp) *regexp.Regexp {
	either, err := regexp.Compile("(?:" + pattern.String() + ")|(?:" + lineBreaks.Replace(pattern.String()) + ")")
	if err != nil {
		return pattern
	}
	return either
}

// ctyValues converts variables by way of JSON, which is all that their Go types have in common.
func ctyValues(variables map[string]any) (map[string]cty.Value, error) {
	values := make(map[string]cty.Value, len(variables))
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		var decoded ctyjson.SimpleJSONValue
		data, err := json.Marshal(variables[name])
		if err == nil {
			err = decoded.UnmarshalJSON(data)
		}
		if err != nil {
			return nil, fmt.Errorf("the value of the variable %q does not encode to JSON: %w", name, err)
		}
		values[name] = decoded.Value
	}
	return values, nil
}

func engineStates(states map[string]State) map[string]client.State {
	converted := make(map[string]client.State, len(states))
	for address, state := range states {
		converted[address] = client.State(state)
	}
	return converted
}

// findings returns those of the run, redacted. The findings of one step share their steps and reproduction.
func (s *scenario) findings() (all []Finding) {
	if len(s.engine.Findings) == 0 {
		return nil
	}
	s.taken[len(s.taken)-1].found = len(s.engine.Findings) // the clean-up may have added some
	masks := s.engine.Secrets.Masks()
	var steps, shown []Step
	for _, step := range s.taken {
		steps, shown = append(steps, step.Step), append(shown, step.redacted(masks))
		if step.found == len(all) {
			continue
		}
		shared := Finding{Steps: slices.Clone(steps), RedactedSteps: slices.Clone(shown), Reproduction: reproduction(shown)}
		for _, f := range s.engine.Findings[len(all):step.found] {
			shared.Finding = s.engine.Secrets.Finding(f)
			all = append(all, shared)
		}
	}
	return all
}

func (s *scenario) addTo(report *Report) {
	report.Findings = append(report.Findings, s.findings()...)
	report.Checked += s.engine.Checked
	if s.checksOtherwise {
		report.Checked = max(report.Checked, 1)
	}
	for _, w := range s.engine.Warnings {
		report.Warnings = append(report.Warnings, Warning{Address: w.Address, Text: s.engine.Secrets.Text(w.Text)})
	}
}

func (s *scenario) left() (addresses []string) {
	for _, object := range s.engine.Left() {
		addresses = append(addresses, object.Address.String())
	}
	return addresses
}
