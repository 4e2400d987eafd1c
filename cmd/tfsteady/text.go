package main

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/text"
)

// textPrinter shows each fault once. Its writer keeps the first error for Flush.
type textPrinter struct {
	faults
	out    *bufio.Writer
	colour bool
	notes  []string
}

var titles = map[diffcheck.Check]string{
	diffcheck.CheckLegacyDiff:        "diffs didn't match during apply",
	diffcheck.CheckInvalidPlan:       "invalid plan",
	diffcheck.CheckFinalPlan:         "inconsistent final plan",
	diffcheck.CheckApplyResult:       "inconsistent result",
	diffcheck.CheckUnknownAfterApply: "unknown value after apply",
	diffcheck.CheckInvalidObject:     "invalid object",
	diffcheck.CheckInvalidIdentity:   "invalid identity",
}

var parties = map[diffcheck.Fault]string{
	diffcheck.FaultProvider:  "The provider's.",
	diffcheck.FaultSDK:       "The plugin SDK's.",
	diffcheck.FaultTerraform: "Terraform's own, not the provider's.",
	"":                       "The text does not say whether the provider's, the SDK's or Terraform's.",
}

func headingNote(input string) string {
	return text.Line(input) + " has only the heading of an error. The rest of the error is needed, up to \"This is a bug in the provider\".\n"
}

func (p *textPrinter) headingOnly(input string) { p.notes = append(p.notes, headingNote(input)) }

func (p *textPrinter) finish() {
	p.write(strings.Join(p.notes, ""))
	if p.total == 0 && len(p.notes) == 0 {
		p.write("No findings: the input holds no inconsistent plan or result.\n")
	}
	if p.total == 0 {
		return
	}
	for _, g := range p.groups {
		p.show(g)
	}
	if p.unseen > 0 {
		p.write(fmt.Sprintf("%d findings of further faults are not shown: -json prints them all.\n", p.unseen))
	}
	faults := 0
	for _, g := range p.groups {
		if !g.Drift {
			faults++
		}
	}
	p.write(fmt.Sprintf("%s, %s.\n", counted(p.total, "finding"), counted(faults, "fault")))
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (p *textPrinter) show(g *group) {
	title := cmp.Or(g.Address, "(no address)") + ": " + titles[g.Check]
	if g.Drift {
		title = cmp.Or(g.Address, "(no address)") + ": drift"
	} else if g.Tolerated {
		title += ", tolerated"
	}
	if g.count > 1 {
		title += fmt.Sprintf(" (%d times)", g.count)
	}
	p.write(p.styled("1;31", text.Line(title)) + "\n")
	p.field("Also", some(g.addresses, examples)[1:]...)
	p.field("Path", some(g.paths, examples)...)
	p.field("Message", some(g.messages, examples)...)
	p.field("Detail", some(g.detail, detailLines)...)
	p.field("Effects", some(g.effects, examples)...)
	advice := g.Advice()
	cause := "The content does not settle it. " + advice.Explanation
	if g.Cause != "" {
		cause = string(g.Cause) + ". " + advice.Explanation
	} else if g.Fault != "" || g.Drift {
		cause = advice.Explanation
	}
	p.prose("Cause", cause)
	if g.Drift {
		p.prose("Fault", "Nobody's.")
	} else {
		p.prose("Fault", parties[g.Fault])
	}
	if g.Tolerated && !g.Drift {
		advice.Workaround = "Nothing, unless a resource that refers to this one fails: Terraform only logged this, and went on."
	}
	p.prose("Users", advice.Workaround)
	p.prose("Authors", advice.Remedy)
	if g.Truncated {
		p.prose("Note", "The report is cut off; the whole content may say more.")
	}
	p.write("\n")
}

func some(items []string, n int) []string {
	if len(items) > n {
		return append(items[:n:n], "… (-json prints all)")
	}
	return items
}

func (p *textPrinter) prose(label, text string) {
	p.field(label, strings.Split(wordwrap.WrapString(text, 68), "\n")...)
}

func (p *textPrinter) field(label string, lines ...string) {
	for _, line := range lines {
		if line != "" {
			p.write("  " + p.styled("1", fmt.Sprintf("%-9s", label)) + text.Line(line) + "\n")
			label = ""
		}
	}
}

func (p *textPrinter) styled(code, text string) string {
	if !p.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p *textPrinter) write(text string) { _, _ = p.out.WriteString(text) }
