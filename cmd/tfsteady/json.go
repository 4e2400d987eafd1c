package main

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// jsonPrinter streams, since a debug log may hold millions of findings. Its
// writer keeps the first error for Flush.
type jsonPrinter struct {
	out     *bufio.Writer
	notes   io.Writer
	started bool
}

func (p *jsonPrinter) add(f diffcheck.Finding) {
	separator := ","
	if !p.started {
		p.started, separator = true, "{\"findings\":[\n"
	}
	_, _ = p.out.WriteString(separator)
	encoder := json.NewEncoder(p.out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct {
		diffcheck.Finding
		Advice diffcheck.Advice `json:"advice"`
	}{f, f.Advice()})
}

func (p *jsonPrinter) headingOnly(input string) {
	_, _ = io.WriteString(p.notes, headingNote(input)) // there is nowhere left to report to
}

func (p *jsonPrinter) finish() {
	if !p.started {
		_, _ = p.out.WriteString(`{"findings":[`)
	}
	_, _ = p.out.WriteString("]}\n")
}
