package plantest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/internal/faults"
	"github.com/tfsteady/tfsteady/internal/text"
)

// Explain describes the finding for people, redacted: where and what, the cause,
// the remedy and the reproduction. The wording may change.
func (f Finding) Explain() string {
	var list faults.List
	list.Add(f.symptom())
	return list.Text(faults.Style{})
}

func (f Finding) symptom() faults.Symptom {
	s := faults.Symptom{
		Finding: f.Redacted(), Trigger: f.trigger(), Doubtful: f.Doubtful, Replaces: f.Replaces,
		Remedy: f.Remedy, Edit: f.Edit, Steps: f.Reproduction,
	}
	if f.Check == diffcheck.CheckCrash {
		s.Site = client.Site(f.Detail)
	}
	if f.InventedState {
		s.Note = "The prior state is invented: check that Read can write it."
	}
	return s
}

// String opens with a summary. It then explains each fault that counts, once, and lists
// what was left out. Replacements and the provider's own faults come first.
func (r *Report) String() string {
	if r == nil {
		return "nothing was checked"
	}
	if r.OnlyCleans {
		return paragraphs([]string{lines("destroyed ", r.Destroyed), r.leftOut(), fmt.Sprintf("%d destroyed, %d left", len(r.Destroyed), len(r.Left))})
	}
	if len(r.Edits) > 0 {
		return paragraphs([]string{lines("", r.Edits), r.leftOut(), fmt.Sprintf("Nothing was applied. These %s take about %d applies, and more to pin down what they find.",
			faults.Count(len(r.Edits), "edit", "edits"), r.Applies)})
	}
	list := r.faults()
	return paragraphs(slices.Concat([]string{r.summary(list), list.Text(faults.Style{})}, r.warningLines(), []string{r.leftOut(), meanings[r.Search]}))
}

// meanings say what a pass of each search does not show.
var meanings = map[string]string{
	sweepSearch:   "A sweep only plans. What shows only after an apply is for tfsteady exercise, which checks applies.",
	upgradeSearch: "An upgrade check only plans. It does not see what the new release's Read changes.",
}

func paragraphs(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(paragraph string) bool { return paragraph == "" }), "\n\n")
}

// faults groups the findings that are shown.
func (r *Report) faults() *faults.List {
	list := &faults.List{}
	for _, f := range r.Findings {
		if f.counts() || (f.Doubtful && r.ShowDoubtful) {
			list.Add(f.symptom())
		}
	}
	list.Rank()
	return list
}

func countIf[T any](all []T, is func(T) bool) (count int) {
	for _, item := range all {
		if is(item) {
			count++
		}
	}
	return count
}

func (r *Report) summary(list *faults.List) string {
	counted := countIf(r.Findings, Finding.counts)
	doubtful := countIf(r.Findings, func(f Finding) bool { return f.Doubtful })
	summary := []string{fmt.Sprintf("%d checked, %d skipped; %s, and %d more tolerated or accepted",
		r.Checked, len(r.Skipped), faults.Count(counted, "finding", "findings"), len(r.Findings)-counted-doubtful)}
	if firm := countIf(list.Faults(), func(f *faults.Fault) bool { return !f.Doubtful }); firm > 0 {
		own := countIf(list.Faults(), func(f *faults.Fault) bool { return !f.Doubtful && f.Blamed() == diffcheck.FaultProvider })
		summary = append(summary, fmt.Sprintf("%s, %d of them known to be the provider's own", faults.Count(firm, "fault", "faults"), own))
	}
	if doubtful > 0 {
		summary = append(summary, faults.Count(doubtful, "doubtful finding rests on a guess, and does", "doubtful findings rest on a guess, and do")+" not count")
	}
	if r.Coverage.Resources > 0 {
		summary = append(summary, r.coverage())
	}
	if partial := countIf(r.Skipped, func(s Skip) bool { return s.Partial }); partial > 0 {
		summary = append(summary, faults.Count(partial, "of the skipped was", "of the skipped were")+" covered in part")
	}
	if r.Incomplete {
		summary = append(summary, "The check was cut short, and this is what it had found by then.")
	}
	return strings.Join(summary, "\n")
}

func (r *Report) coverage() string {
	c := r.Coverage
	done := "planned"
	if r.Search == exerciseSearch {
		done = "applied"
	}
	line := fmt.Sprintf("creates %s for %d of %s, and updates for %d", done, c.Creates, faults.Count(c.Resources, "resource", "resources"), c.Updates)
	if r.Search == upgradeSearch {
		line = fmt.Sprintf("creates compared for %d of %s, and upgraded states for %d", c.Creates, faults.Count(c.Resources, "resource", "resources"), c.Updates)
	}
	if c.Attributes > 0 {
		line += fmt.Sprintf("; %d of %d attributes tried (%d%%)", c.Tried, c.Attributes, 100*c.Tried/c.Attributes)
	}
	if r.Applies > 0 {
		line += ", in " + faults.Count(r.Applies, "apply", "applies")
	}
	return line
}

func (r *Report) warningLines() (texts []string) {
	for _, w := range r.Warnings {
		texts = append(texts, text.Block(fmt.Sprintf("%s: warning: %s", w.Address, w.Text)))
	}
	return texts
}

func lines(prefix string, items []string) string {
	var all []string
	for _, item := range items {
		all = append(all, text.Line(prefix+item))
	}
	return strings.Join(all, "\n")
}

func (r *Report) leftOut() string {
	var skipped, accepted []string
	for _, s := range r.Skipped {
		if s.Accepted {
			accepted = append(accepted, s.Resource+": "+s.Reason)
		} else {
			skipped = append(skipped, s.Resource+": "+s.Reason)
		}
	}
	untried := "found no valid way to set "
	if r.Search == exerciseSearch {
		untried = "untried: "
	}
	sections := []string{
		lines("skipped ", skipped),
		lines("skipped, as the baseline accepts, ", accepted),
		lines(untried, r.Untried),
		lines("refused: ", r.Refused),
		lines("unverified: ", r.Unverified),
		lines("could not use ", r.Unread),
		lines("stale line of the baseline, which no longer matches: ", r.Stale),
		lines("left behind: ", r.Left),
	}
	return strings.Join(slices.DeleteFunc(sections, func(section string) bool { return section == "" }), "\n")
}
