package plantest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/binary"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/option"
)

// The values of Report.Search.
const (
	sweepSearch    = "sweep"
	exerciseSearch = "exercise"
	upgradeSearch  = "upgrade"
)

// search turns what any of the three has found into a report.
type search struct {
	name string
	// releases has the provider, or the old and the new one.
	releases   []Provider
	baseline   *Baseline
	onlyCleans bool
}

func (s search) optionsType() string {
	if s.name == exerciseSearch {
		return "ExerciseOptions"
	}
	return "SweepOptions"
}

func (s search) report(found survey.Report, err error) (*Report, error) {
	report := &Report{
		Search: s.name, Unread: found.Unread, Incomplete: err != nil, OnlyCleans: s.onlyCleans,
		Edits: found.Edits, Applies: found.Applies, Refused: found.Refused, Unverified: found.Unverified, Left: found.Left, Destroyed: found.Destroyed,
	}
	for _, f := range found.Others {
		report.Findings = append(report.Findings, s.finding(f))
	}
	for _, result := range found.Results {
		s.add(report, result)
	}
	s.nameSDK(report.Findings)
	slices.SortStableFunc(report.Findings, func(a, b Finding) int { return b.urgency() - a.urgency() })
	s.baseline.accept(report, found.Types)
	if err == nil {
		return report, nil
	}
	for _, part := range option.Split(err) {
		var about *option.Error
		if errors.As(part, &about) {
			about.Struct = s.optionsType()
		}
	}
	return report, fmt.Errorf("plantest: %w", err)
}

func (f Finding) urgency() int {
	if f.Replaces && !f.Doubtful {
		return 1
	}
	return 0
}

// nameSDK keeps the advice from naming helpers that a provider on the first SDK cannot use.
func (s search) nameSDK(findings []Finding) {
	path := s.releases[len(s.releases)-1].settings().binary.Path
	isLegacy := func(f Finding) bool { return f.SDK == diffcheck.SDKv2 }
	if path == "" || !slices.ContainsFunc(findings, isLegacy) || !binary.PredatesSDKv2(path) {
		return
	}
	for i := range findings {
		findings[i].SDK = diffcheck.SDKv1
	}
}

func (s search) add(r *Report, result survey.Result) {
	if !slices.Contains(r.Swept, result.Resource) {
		r.Swept = append(r.Swept, result.Resource)
	}
	for _, f := range result.Findings {
		r.Findings = append(r.Findings, s.finding(f))
	}
	if gap := result.Gap; gap.Why != "" {
		r.Skipped = append(r.Skipped, Skip{
			Resource: result.Resource, Reason: gap.Needs.After(gap.Why, option.Fields(s.optionsType())),
			Why: gap.Why, Needs: gap.Needs.Option, Key: gap.Needs.Key, Partial: !gap.Failed,
		})
	}
	for _, path := range result.Untried {
		r.Untried = append(r.Untried, result.Resource+"."+path)
	}
	if result.Covered {
		r.Checked++
	}
	r.Coverage.add(result)
}

func (c *Coverage) add(result survey.Result) {
	c.Resources++
	if result.Creates {
		c.Creates++
	}
	if result.Updates {
		c.Updates++
	}
	c.Attributes += result.Attributes
	c.Tried += result.Tried
}

func (s search) finding(f survey.Finding) Finding {
	shown := s.steps(f.Shown, f.Address)
	converted := Finding{
		Finding: f.Finding, Edit: f.Edit, Remedy: f.Remedy, Doubtful: f.Doubtful, Replaces: f.Replaces,
		Steps: s.steps(f.Case, f.Address), RedactedSteps: shown, Reproduction: reproduction(shown),
		InventedState: f.Case.Invented != nil, PriorState: (*State)(f.Case.Invented), RedactedPriorState: (*State)(f.Shown.Invented),
	}
	converted.setTrigger(f.Trigger)
	return converted
}

func (s search) steps(c survey.Case, address string) (steps []Step) {
	for _, found := range c.Steps {
		step := Step{Config: found.Config, Files: found.Files, ExpectNonEmptyPlan: found.ExpectChanges}
		if found.State != nil {
			step.State = map[string]State{address: State(*found.State)}
		}
		if found.Release > 0 {
			step.Provider = &s.releases[found.Release-1]
		}
		steps = append(steps, step)
	}
	return steps
}
