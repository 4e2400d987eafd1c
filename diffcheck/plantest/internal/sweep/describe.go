package sweep

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/faults"
)

// describe writes a failure out.
func (t *triage) describe(f failure) survey.Finding {
	configs := []*draft.Draft{f.probe.after}
	if f.probe.before != nil {
		configs = []*draft.Draft{f.probe.before, f.probe.after}
	}
	secrets := t.secrets.Clone()
	note := secrets.Note
	if t.invented {
		note = secrets.NoteInvented
	}
	for _, d := range configs {
		note(t.asker.Schema, d.AtApply().Value())
	}

	finding := survey.Finding{Finding: secrets.Finding(t.explained(f)), Trigger: t.trigger(f)}
	finding.Case, finding.Shown = t.cases(configs, t.state(f.probe), secrets.Masks())
	return finding
}

// explained adds to a finding what the sweep knows of it.
func (t *triage) explained(f failure) diffcheck.Finding {
	finding := f.finding
	finding.Address = t.address()
	if finding.Check == diffcheck.CheckFinalPlan || finding.Check == diffcheck.CheckSkippedUpdate {
		finding.Fault = f.blame()
	}
	// With every value known, only plan logic can depart from the configuration.
	if finding.Check == diffcheck.CheckInvalidPlan && !finding.Tolerated && len(f.probe.unknowns()) == 0 {
		finding.Fault = diffcheck.FaultProvider
	}
	if block := f.overlookedBlock(); block != "" {
		why := "SDKv2 reads an unknown as zero, and so sees no change in " + block + ". This holds for each of its attributes, and is reported once."
		finding.Detail = strings.TrimSpace(finding.Detail + "\n" + why)
	}
	return finding
}

func (t *triage) trigger(f failure) faults.Trigger {
	if names := f.probe.unknowns(); len(names) > 0 {
		return faults.Unknown(names...)
	}
	if f.finding.Check == diffcheck.CheckUnstablePlan || f.finding.Tolerated {
		return faults.Trigger{}
	}
	if f.finding.Check == diffcheck.CheckCrash && t.crashesWhenKnown(f) {
		// With no unknown, it is what shrinking has had to leave.
		var names []string
		for _, key := range f.probe.after.Keys() {
			if !f.probe.after.Parts[key].Shape.Required {
				names = append(names, "."+key)
			}
		}
		return faults.Set(names...)
	}
	if t.asker.Servers.HasUnknown() {
		return faults.Unknown(cmp.Or(t.asker.Servers.Block.Varied, config.DefaultProvider))
	}
	return faults.Trigger{}
}

// crashesWhenKnown reports whether a crash needs no unknown in the provider's block either.
func (t *triage) crashesWhenKnown(f failure) bool {
	if !t.asker.Servers.HasUnknown() {
		return true
	}
	t.asker.AllowAtLeast(0)
	applying, known := t.asker.Servers.Applying, f.probe.after.AtApply()
	err := t.asker.Validate(applying, known)
	if err == nil {
		from, _ := t.trials.priorOf(f.probe) // the trial has made it
		_, err = t.asker.Plan(applying, from, known)
	}
	var crash *client.Crash
	return errors.As(err, &crash)
}

func (t *triage) cases(configs []*draft.Draft, state *client.State, masks *redact.Masks) (real, shown survey.Case) {
	schemas := t.asker.Servers.Applying.Schemas
	redactResource := masks.HCL
	if t.invented {
		redactResource = masks.InventedHCL
	}
	provider, shownProvider := t.asker.Servers.Block.Preamble(masks, schemas)
	for _, d := range configs {
		resource := t.hcl(d)
		real.Steps = append(real.Steps, survey.Step{Config: provider + resource})
		shown.Steps = append(shown.Steps, survey.Step{Config: shownProvider + redactResource(resource, schemas) + "\n"})
	}
	if state == nil {
		return real, shown
	}

	shownState := masks.State(*state, t.asker.Schema)
	if len(configs) == 1 {
		real.Steps[0].State, shown.Steps[0].State = state, &shownState
	} else {
		real.Invented, shown.Invented = state, &shownState
	}
	return real, shown
}
