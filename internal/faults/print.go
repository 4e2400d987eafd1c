package faults

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/text"
)

// Style is how entries are printed. The zero value suits a test's log.
type Style struct {
	Colour bool
	// Width wraps prose, if it is set.
	Width uint
	// ForUsers adds what a user of the provider can do.
	ForUsers bool
}

var parties = map[diffcheck.Fault]string{
	diffcheck.FaultProvider:  "the provider's",
	diffcheck.FaultSDK:       "the plugin SDK's",
	diffcheck.FaultTerraform: "Terraform's own, not the provider's",
}

// Headline is a redacted finding on one line.
func Headline(f diffcheck.Finding) string {
	check := string(f.Check)
	if f.Drift {
		check = "drift"
	} else if f.Tolerated {
		check += " (tolerated)"
	}
	line := cmp.Or(f.Address, "(no address)") + ": " + check
	if what := f.String(); what != "" {
		line += ": " + what
	}
	return text.Line(line)
}

func (s Symptom) headline() string {
	f := shortened(s.Finding)
	f.Message = abbreviated(f.Message)
	if s.Doubtful {
		f.Check += " (doubtful)"
	}
	return Headline(f)
}

// Count is such as "1 fault" and "2 faults".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// Text has an entry for each fault. It prints a reproduction only the first time: a
// step's findings all have the same.
func (l *List) Text(style Style) string {
	var entries []string
	printedAt := map[string]string{}
	for _, f := range l.faults {
		steps := f.Steps
		if address, printed := printedAt[steps]; printed && steps != "" {
			steps = "as above, for " + address
		} else {
			printedAt[steps] = f.Address
		}
		entries = append(entries, f.entry(style, steps))
	}
	return strings.Join(entries, "\n\n")
}

func (f *Fault) entry(style Style, steps string) string {
	e := entry{style: style}
	e.WriteString(style.styled("1;31", f.also.texts[0]))
	if f.count > len(f.also.texts) && len(f.addresses.texts) == 1 && len(f.triggers.texts) == 0 {
		fmt.Fprintf(&e.Builder, " (%d times)", f.count)
	}
	advice := f.advice
	e.field("also", f.also.lines(1))
	e.field("in", f.sharers())
	e.field("when", f.conditions())
	e.field("edit", f.Edit)
	e.field("detail", f.Detail)
	e.field("effect", f.effects.lines(0))
	e.prose("cause", f.cause(advice))
	e.field("fault", parties[f.Blamed()])
	if style.ForUsers {
		e.prose("users", advice.Workaround)
	}
	e.prose("remedy", cmp.Or(f.Remedy, advice.Remedy))
	e.field("manual", advice.Manual)
	if f.Truncated {
		e.prose("note", "The report is cut off; the whole text may say more.")
	}
	e.prose("note", f.Note)
	e.field("steps", steps)
	return e.String()
}

func (e examples) lines(from int) string {
	lines := e.texts[from:]
	if e.more {
		lines = append(slices.Clip(lines), "… (-json prints all)")
	}
	return strings.Join(lines, "\n")
}

func (f *Fault) cause(advice diffcheck.Advice) string {
	if f.Cause != "" {
		return string(f.Cause) + ": " + advice.Explanation
	}
	if f.Blamed() == "" && !f.Drift {
		return "not settled: " + advice.Explanation
	}
	return advice.Explanation
}

// sharers lists the resources that have the fault, if there are several.
func (f *Fault) sharers() string {
	addresses := f.addresses.texts
	if len(addresses) < 2 {
		return ""
	}
	var lines []string
	for line := range slices.Chunk(addresses, 3) {
		lines = append(lines, text.Line(strings.Join(line, ", ")))
	}
	if f.addresses.more {
		return strings.Join(lines, ",\n") + ", … (-json prints all)"
	}
	return fmt.Sprintf("%d resources:\n%s", len(addresses), strings.Join(lines, ",\n"))
}

func (f *Fault) conditions() string {
	if len(f.triggers.texts) == 0 {
		return ""
	}
	names := strings.Join(f.triggers.texts, " or ")
	if f.Trigger.IsSet {
		return names + " is set"
	}
	return names + " is unknown at plan"
}

type entry struct {
	strings.Builder
	style Style
}

const indent = "          "

func (e *entry) field(name, content string) {
	if content == "" {
		return
	}
	indented := strings.ReplaceAll(text.Block(content), "\n", "\n"+indent)
	label := e.style.styled("1", fmt.Sprintf("%-7s", name+":"))
	fmt.Fprintf(&e.Builder, "\n  %s %s", label, strings.ReplaceAll(indented, indent+"\n", "\n"))
}

func (e *entry) prose(name, content string) {
	if e.style.Width > 0 {
		content = wordwrap.WrapString(content, e.style.Width-uint(len(indent)))
	}
	e.field(name, content)
}

func (s Style) styled(code, content string) string {
	if !s.Colour {
		return content
	}
	return "\x1b[" + code + "m" + content + "\x1b[0m"
}
