package sweep

import (
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/baseline"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
)

// describe writes a failure out.
func (t *triage) describe(f failure) Finding {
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
		note(t.asker.schema, d.AtApply().Value())
	}

	finding := Finding{Finding: secrets.Finding(t.explained(f)), Trigger: t.trigger(f)}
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
	if block := f.overlookedBlock(); block != "" {
		why := "SDKv2 reads an unknown as zero, and so sees no change in " + block + ". This holds for each of its attributes, and is reported once."
		finding.Detail = strings.TrimSpace(finding.Detail + "\n" + why)
	}
	return finding
}

func (t *triage) trigger(f failure) string {
	names := f.probe.unknowns()
	switch {
	case len(names) > 0, f.finding.Check == diffcheck.CheckUnstablePlan, f.finding.Tolerated:
	case t.asker.servers.hasUnknown():
		names = []string{t.asker.servers.block.trigger()}
	case f.finding.Check == diffcheck.CheckCrash:
		// With no unknown, it is what shrinking has had to leave.
		for _, key := range f.probe.after.Keys() {
			if !f.probe.after.Parts[key].Shape.Required {
				names = append(names, "."+key)
			}
		}
	}
	return strings.Join(names, baseline.And)
}

func (t *triage) cases(configs []*draft.Draft, state *client.State, masks *redact.Masks) (real, shown Case) {
	schemas := t.asker.servers.applying.Schemas
	redactResource := masks.HCL
	if t.invented {
		redactResource = masks.InventedHCL
	}
	var provider, shownProvider string
	if text := t.asker.servers.block.text; text != "" {
		provider = text + "\n\n"
		shownProvider = masks.HCL(text, schemas) + "\n\n"
	}
	for _, d := range configs {
		resource := t.hcl(d)
		real.Configs = append(real.Configs, provider+resource)
		shown.Configs = append(shown.Configs, shownProvider+redactResource(resource, schemas)+"\n")
	}
	if state == nil {
		return real, shown
	}

	shownState := &client.State{JSON: masks.State(state.JSON, t.asker.schema), Version: state.Version}
	if len(configs) == 1 {
		real.Given, shown.Given = state, shownState
	} else {
		real.Invented, shown.Invented = state, shownState
	}
	return real, shown
}
