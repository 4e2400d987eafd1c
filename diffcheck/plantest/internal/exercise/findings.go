package exercise

import (
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// A symptom is the same for two findings that are one, whatever their values.
type symptom struct {
	check      diffcheck.Check
	path, site string
}

func symptomOf(f diffcheck.Finding) symptom {
	if f.Check == diffcheck.CheckCrash {
		return symptom{check: f.Check, site: client.Site(f.Detail)}
	}
	return symptom{check: f.Check, path: tfmsg.WithoutIndexes(f.Path)}
}

// overlap reports whether one of two paths lies within the other.
func overlap(a, b string) bool {
	return strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+".")
}

// isNear reports a finding at, around or inside what an edit changes.
func isNear(f diffcheck.Finding, e *edit) bool { return overlap(symptomOf(f).path, e.path()) }

// attributeOf is what a finding counts for. Terraform names only the set, and a crash names nothing.
func attributeOf(f diffcheck.Finding, e *edit) string {
	if isNear(f, e) {
		return e.path()
	}
	return symptomOf(f).path
}

// An attribute is reported once, under the first of these checks that it fails. Any other comes second.
var ranks = map[diffcheck.Check]int{
	diffcheck.CheckCrash:         -1,
	diffcheck.CheckApplyResult:   1,
	diffcheck.CheckUpdateRefused: 2,
	diffcheck.CheckPerpetualDiff: 3,
	diffcheck.CheckLostWrite:     4,
	diffcheck.CheckImportDiff:    5,
}

func rank(f diffcheck.Finding) int { return ranks[f.Check] }

type reported struct {
	survey.Finding
	// blankText is the slot, if the edit has set it to "".
	blankText *draft.Shape
}

// findings are those of one session.
type findings struct {
	byAttribute map[string]reported
	order       []string
	// plain has the symptoms of the configuration itself, pinned those that have been traced
	// to their edits, and lasting those that have outlasted a wait.
	plain, pinned, lasting map[symptom]bool
	// takesOnlySome has the slots for which a text was refused, and which may be enumerations.
	takesOnlySome map[*draft.Shape]bool
	target        string
}

func newFindings(target config.Address) findings {
	return findings{
		byAttribute:   map[string]reported{},
		plain:         map[symptom]bool{},
		pinned:        map[symptom]bool{},
		lasting:       map[symptom]bool{},
		takesOnlySome: map[*draft.Shape]bool{},
		target:        target.String(),
	}
}

// isNews reports whether a finding of this edit would change the report.
func (fs *findings) isNews(f diffcheck.Finding, e *edit) bool {
	earlier, isKnown := fs.byAttribute[fs.target+attributeOf(f, e)]
	isDoubtful := e.isDoubtful() && (f.Check != diffcheck.CheckCrash || e.isInvented())
	return !isKnown || outranks(survey.Finding{Finding: f, Doubtful: isDoubtful}, earlier.Finding)
}

func outranks(a, b survey.Finding) bool {
	if a.Doubtful != b.Doubtful {
		return b.Doubtful
	}
	// A remedy that fits another symptom could hide a lost write.
	if rank(a.Finding) == rank(b.Finding) {
		return a.Cause == diffcheck.CauseWriteLost && b.Cause != diffcheck.CauseWriteLost && b.Cause != diffcheck.CauseDefaultFilled
	}
	return rank(a.Finding) < rank(b.Finding)
}

func (fs *findings) add(attribute string, r reported) {
	earlier, isKnown := fs.byAttribute[attribute]
	if !isKnown {
		fs.order = append(fs.order, attribute)
	}
	if !isKnown || outranks(r.Finding, earlier.Finding) {
		fs.byAttribute[attribute] = r
	}
}

func (fs *findings) list() (all []survey.Finding) {
	for _, attribute := range fs.order {
		r := fs.byAttribute[attribute]
		r.Doubtful = r.Doubtful || fs.takesOnlySome[r.blankText]
		all = append(all, r.Finding)
	}
	return all
}

func (fs *findings) withoutPlain(found []diffcheck.Finding) []diffcheck.Finding {
	return slices.DeleteFunc(found, func(f diffcheck.Finding) bool { return f.Tolerated || fs.plain[symptomOf(f)] })
}

// take returns what an engine has found since it was last asked, as far as that counts.
func (s *session) take(engine *apply.Run) []diffcheck.Finding {
	return s.findings.withoutPlain(engine.Take(0))
}

// cases writes out a route, in steps that stand alone. A nil draft is a step without resources.
func (s *session) cases(route []*draft.Draft) (real, shown survey.Case) {
	masks := s.engine.Secrets.Masks()
	for i, d := range route {
		text := s.providerText()
		if d != nil {
			text = s.block.fileWith(d)
		}
		step := survey.Step{Config: config.Standalone(text, s.inputs), Files: s.inputs.Files}
		step.ExpectChanges = i < len(route)-1 && len(s.findings.plain) > 0
		real.Steps = append(real.Steps, step)
		step.Config = masks.HCL(step.Config, s.shared.schemas)
		shown.Steps = append(shown.Steps, step)
	}
	return real, shown
}

// providerText is the file with only the blocks that its providers can need.
func (c *configuration) providerText() string {
	var kept []string
	for _, block := range blocksOf(c.File) {
		source := string(block.Range().SliceBytes([]byte(c.Text)))
		isNeeded := block.Type == "provider" || block.Type == "variable"
		if isNeeded || (block.Type == "locals" && providerBlock.MatchString(c.Text)) {
			kept = append(kept, source+"\n")
		}
	}
	return strings.Join(kept, "")
}
