package main

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/faults"
	"github.com/tfsteady/tfsteady/internal/text"
)

// textPrinter shows each fault once. Its writer keeps the first error for Flush.
type textPrinter struct {
	list   faults.List
	out    *bufio.Writer
	colour bool
	notes  []string
}

func newTextPrinter(out *bufio.Writer, colour bool) *textPrinter {
	// A debug log may hold millions of findings.
	return &textPrinter{list: faults.List{MaxFaults: 1000, MaxExamples: 5}, out: out, colour: colour}
}

func (p *textPrinter) add(f diffcheck.Finding) {
	p.list.Add(faults.Symptom{Finding: f, Scope: resourceType(f.Address)})
}

var moduleOrKey = regexp.MustCompile(`module\.[\w-]+(\[[^\]]*\])?\.|\[.*`)

// resourceType keeps two providers' faults apart, which a log may mix.
func resourceType(address string) string {
	if strings.HasPrefix(address, "module.") {
		address = moduleOrKey.ReplaceAllString(address, "")
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(address, "data."), ".")
	return name
}

func headingNote(input string) string {
	return text.Line(input) + " has only the heading of an error. The rest of the error is needed, up to \"This is a bug in the provider\".\n"
}

func (p *textPrinter) headingOnly(input string) { p.notes = append(p.notes, headingNote(input)) }

func (p *textPrinter) isEmpty() bool { return p.list.Total == 0 && len(p.notes) == 0 }

func (p *textPrinter) finish() {
	if p.isEmpty() {
		p.write("No findings: the input holds no inconsistent plan or result.\n")
	}
	p.write(strings.Join(p.notes, ""))
	if p.list.Total == 0 {
		return
	}
	p.write(p.list.Text(faults.Style{Colour: p.colour, Width: 80, ForUsers: true}) + "\n\n")
	if p.list.Unseen > 0 {
		p.write(fmt.Sprintf("%d findings of further faults are not shown: -json prints them all.\n", p.list.Unseen))
	}
	count := 0
	for _, f := range p.list.Faults() {
		if !f.Drift {
			count++
		}
	}
	p.write(faults.Count(p.list.Total, "finding", "findings") + ", " + faults.Count(count, "fault", "faults") + ".\n")
}

func (p *textPrinter) write(content string) { _, _ = p.out.WriteString(content) }
