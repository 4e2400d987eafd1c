package plantest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/baseline"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/faults"
	"github.com/tfsteady/tfsteady/internal/text"
)

// Explain describes the finding for people, redacted: where and what, the cause,
// the remedy and the reproduction. The wording may change.
func (f Finding) Explain() string { return entry([]Finding{f}, f.Reproduction) }

// String opens with a summary. It then explains each fault that counts, once, and lists
// what was left out. The provider's own faults come first.
func (r *Report) String() string {
	if r == nil {
		return "nothing was checked"
	}
	groups := r.faults()
	return paragraphs(slices.Concat([]string{r.summary(groups)}, entriesOf(groups), r.warningLines(), []string{r.leftOut()}))
}

func paragraphs(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// faults groups the findings that count.
func (r *Report) faults() (all [][]Finding) {
	counted := slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return !f.counts() })
	symptoms := make([]faults.Symptom, len(counted))
	for i, f := range counted {
		symptoms[i] = faults.Symptom{Finding: f.Redacted(), Trigger: f.Trigger}
	}
	for _, indexes := range faults.Group(symptoms) {
		var group []Finding
		for _, i := range indexes {
			group = append(group, counted[i])
		}
		all = append(all, group)
	}
	return all
}

func (r *Report) summary(groups [][]Finding) string {
	counted, own := 0, 0
	for _, group := range groups {
		counted += len(group)
		if faults.IsProviders(group[0].Finding) {
			own++
		}
	}
	text := fmt.Sprintf("%d checked, %d skipped; %s, and %d more tolerated or accepted",
		r.Checked, len(r.Skipped), count(counted, "finding", "findings"), len(r.Findings)-counted)
	if len(groups) > 0 {
		text += fmt.Sprintf("\n%s, %d of them known to be the provider's own", count(len(groups), "fault", "faults"), own)
	}
	if partial := slices.DeleteFunc(slices.Clone(r.Skipped), func(s Skip) bool { return !s.Partial }); len(partial) > 0 {
		text += "\n" + count(len(partial), "of the skipped was", "of the skipped were") + " covered in part"
	}
	if r.Incomplete {
		text += "\nThe check was cut short, and this is what it had found by then."
	}
	return text
}

// entriesOf prints a reproduction only the first time: a step's findings all have the same.
func entriesOf(groups [][]Finding) (texts []string) {
	printedAt := map[string]string{}
	for _, group := range groups {
		first := group[0]
		steps := first.Reproduction
		if address, printed := printedAt[steps]; printed && steps != "" {
			steps = "as above, for " + address
		} else {
			printedAt[steps] = first.Address
		}
		texts = append(texts, entry(group, steps))
	}
	return texts
}

func headline(f diffcheck.Finding) string {
	return text.Line(fmt.Sprintf("%s: %s: %s", f.Address, f.Check, f))
}

const indent = "          "

// entry explains one fault by the first of its findings.
func entry(group []Finding, steps string) string {
	f := group[0]
	var b strings.Builder
	field := func(name, content string) {
		if content != "" {
			indented := strings.ReplaceAll(text.Block(content), "\n", "\n"+indent)
			fmt.Fprintf(&b, "\n  %-7s %s", name+":", strings.ReplaceAll(indented, indent+"\n", "\n"))
		}
	}
	b.WriteString(headline(faults.Shortened(f.Redacted())))
	field("also", otherSymptoms(group))
	field("in", sharers(group))
	field("when", conditions(group))
	field("detail", f.shortDetail())
	field("cause", f.cause())
	field("fault", string(f.Fault))
	field("remedy", f.Advice().Remedy)
	if f.InventedState {
		field("note", "The prior state is invented: check that Read can write it.")
	}
	field("steps", steps)
	return b.String()
}

// shortDetail keeps the top of a stack, where each frame has two lines.
func (f Finding) shortDetail() string {
	const most = 2 * 6
	lines := strings.Split(f.Detail, "\n")
	if f.Check != diffcheck.CheckCrash || len(lines) <= most {
		return f.Detail
	}
	return strings.Join(lines[:most], "\n") + "\n…"
}

func (f Finding) cause() string {
	why := f.Advice().Explanation
	switch {
	case f.Cause != "":
		return string(f.Cause) + ": " + why
	case f.Fault == "" && !faults.IsProviders(f.Finding):
		return "not settled: " + why
	}
	return why
}

// distinct returns the first text for each key, in order.
func distinct(group []Finding, keyAndText func(Finding) (key, text string)) (texts []string) {
	seen := map[string]bool{"": true}
	for _, f := range group {
		if key, text := keyAndText(f); !seen[key] {
			seen[key] = true
			texts = append(texts, text)
		}
	}
	return texts
}

func otherSymptoms(group []Finding) string {
	symptoms := distinct(group, func(f Finding) (string, string) {
		return faults.Form(f.Redacted()), headline(faults.Shortened(f.Redacted()))
	})
	return strings.Join(symptoms[1:], "\n")
}

// sharers lists the resources that have the fault, if there are several.
func sharers(group []Finding) string {
	addresses := distinct(group, func(f Finding) (string, string) { return f.Address, f.Address })
	if len(addresses) < 2 {
		return ""
	}
	var lines []string
	for line := range slices.Chunk(addresses, 3) {
		lines = append(lines, strings.Join(line, ", "))
	}
	return fmt.Sprintf("%d resources:\n%s", len(addresses), strings.Join(lines, ",\n"))
}

func conditions(group []Finding) string {
	triggers := distinct(group, func(f Finding) (string, string) { return f.Trigger, f.Trigger })
	switch {
	case len(triggers) == 0:
		return ""
	case group[0].Check == diffcheck.CheckCrash && !strings.Contains(group[0].Reproduction, "unknown("):
		return strings.Join(triggers, baseline.Or) + " is set"
	}
	return strings.Join(triggers, baseline.Or) + " is unknown at plan"
}

func (r *Report) warningLines() (texts []string) {
	for _, w := range r.Warnings {
		texts = append(texts, text.Block(fmt.Sprintf("%s: warning: %s", w.Address, w.Text)))
	}
	return texts
}

func (r *Report) leftOut() string {
	var lines []string
	add := func(prefix string, items ...string) {
		for _, item := range items {
			lines = append(lines, text.Line(prefix+item))
		}
	}
	for _, s := range r.Skipped {
		if s.Accepted {
			add("skipped, as the baseline accepts, ", s.Resource+": "+s.Reason)
		} else {
			add("skipped ", s.Resource+": "+s.Reason)
		}
	}
	add("found no valid way to set ", r.Untried...)
	add("could not use ", r.Unread...)
	add("stale line of the baseline, which no longer matches: ", r.Stale...)
	return strings.Join(lines, "\n")
}
