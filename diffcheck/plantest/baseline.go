package plantest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/baseline"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/internal/text"
)

// A Baseline is a set of accepted findings, so that a provider with old bugs can
// fail CI on new ones only. It knows a finding by resource type, check, path and
// kind of message, and one without a path by its trigger too. It holds no values.
type Baseline struct {
	file baseline.File
}

const maxBaseline = 64 << 20

// NewBaseline accepts every finding of the reports that is not tolerated or doubtful, and every
// resource that they did not cover.
func NewBaseline(reports ...*Report) *Baseline {
	b := &Baseline{}
	for _, r := range reports {
		for _, line := range r.baselineLines() {
			b.file.Add(line, baseline.Comments{})
		}
	}
	return b
}

// ReadBaseline reads a file that [Baseline.String] wrote. It may have blank lines,
// and comments that start with #. The error names the file and the damaged line.
func ReadBaseline(name string) (*Baseline, error) {
	content, err := text.ReadFile(name, maxBaseline)
	if err != nil {
		return nil, fmt.Errorf("plantest: baseline: %w", err)
	}
	file, line, err := baseline.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("plantest: baseline %s:%d: %w", name, line, err)
	}
	return &Baseline{file: *file}, nil
}

// Updated returns a baseline that accepts all that the sweep has found, less its stale
// lines. The lines of other resources stay, so one shard can update it. So do comments.
// b may be nil.
func (b *Baseline) Updated(r *Report) *Baseline {
	old := cmp.Or(b, &Baseline{}).file
	updated := &Baseline{file: baseline.File{Header: old.Header, End: old.End}}
	for _, line := range r.baselineLines() {
		// A line without a trigger gives way to those with one, and hands its comments on.
		anyTrigger := line
		anyTrigger.Trigger = ""
		if old.Has(line) {
			updated.file.Add(line, old.Lines[line])
		} else {
			updated.file.Add(line, old.Lines[anyTrigger])
		}
	}
	judged := r.judged()
	stale := cmp.Or(r, &Report{}).Stale
	for line, comments := range old.Lines {
		isGone := (judged[line.Resource] && r.couldFind(line)) || slices.Contains(stale, line.String())
		if !isGone {
			updated.file.Add(line, comments)
		}
	}
	return updated
}

// String returns the baseline's file: a header, a sorted line for each finding, and the comments.
func (b *Baseline) String() string { return cmp.Or(b, &Baseline{}).file.String() }

func (f Finding) resourceType() string {
	resourceType, _, _ := strings.Cut(strings.TrimPrefix(f.Address, "data."), ".")
	return resourceType
}

func (r *Report) baselineLines() (lines []baseline.Line) {
	if r == nil {
		return nil
	}
	for _, f := range r.Findings {
		if !f.Tolerated && !f.Doubtful {
			lines = append(lines, baseline.LinesOf(f.resourceType(), f.Finding, f.trigger().Any)...)
		}
	}
	for _, s := range r.Skipped {
		if !s.Partial {
			lines = append(lines, baseline.NotCovered(s.Resource))
		}
	}
	return lines
}

// judged has the resources of which a sweep has seen enough to say that a fault is gone.
func (r *Report) judged() map[string]bool {
	judged := map[string]bool{}
	if r == nil || r.Incomplete {
		return judged
	}
	for _, name := range r.Swept {
		judged[name] = true
		judged[config.DefaultProvider] = true // its own findings come with any resource
	}
	for _, s := range r.Skipped {
		judged[s.Resource] = false
	}
	return judged
}

// accept marks what b holds, and lists its stale lines. types are all that the provider has.
func (b *Baseline) accept(r *Report, types []string) {
	if b == nil {
		return
	}
	used := map[baseline.Line]bool{}
	for i, f := range r.Findings {
		accepted, lines := b.file.Accepts(f.resourceType(), f.Finding, f.trigger().Any)
		r.Findings[i].Accepted = accepted
		for _, line := range lines {
			used[line] = true
		}
	}
	for i, s := range r.Skipped {
		if line := baseline.NotCovered(s.Resource); !s.Partial {
			r.Skipped[i].Accepted = b.file.Has(line)
			used[line] = true
		}
	}

	judged := r.judged()
	for _, line := range b.file.Sorted() {
		_, exists := slices.BinarySearch(types, line.Resource)
		isCoveredNow := line == baseline.NotCovered(line.Resource) && slices.Contains(r.Swept, line.Resource)
		isRemoved := !exists && !r.Incomplete
		if !used[line] && r.couldFind(line) && (judged[line.Resource] || isCoveredNow || isRemoved) {
			r.Stale = append(r.Stale, line.String())
		}
	}
}

// checksOf has the checks that only one search makes. The others share theirs.
var checksOf = map[diffcheck.Check]string{
	diffcheck.CheckFinalPlan: sweepSearch, diffcheck.CheckSkippedUpdate: sweepSearch, diffcheck.CheckFailsWhenUnknown: sweepSearch,
	diffcheck.CheckUnstablePlan: sweepSearch, diffcheck.CheckInvalidPlan: sweepSearch,

	diffcheck.CheckApplyResult: exerciseSearch, diffcheck.CheckUnknownAfterApply: exerciseSearch, diffcheck.CheckPerpetualDiff: exerciseSearch,
	diffcheck.CheckUpdateRefused: exerciseSearch, diffcheck.CheckLostWrite: exerciseSearch, diffcheck.CheckImportDiff: exerciseSearch,

	diffcheck.CheckSchemaBreak: upgradeSearch, diffcheck.CheckUpgradeRefused: upgradeSearch, diffcheck.CheckUpgradeDiff: upgradeSearch,
}

// couldFind is false for another search's line, so that all three can share one file.
func (r *Report) couldFind(line baseline.Line) bool {
	owner := checksOf[line.Check]
	// Only an exercise knows the attribute that a crash comes from.
	if line.Check == diffcheck.CheckCrash && line.Path != "." {
		owner = exerciseSearch
	}
	return owner == "" || r.Search == "" || owner == r.Search
}
