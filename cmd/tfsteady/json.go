package main

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/text"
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
		separator = "{\"findings\":[\n"
	}
	p.started = true
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // it has only strings and booleans
		diffcheck.Finding
		Advice diffcheck.Advice `json:"advice"`
	}{Finding: f, Advice: f.Advice()})
	_, _ = p.out.WriteString(separator + text.JSON(line.String()))
}

func (p *jsonPrinter) headingOnly(input string) {
	_, _ = io.WriteString(p.notes, headingNote(input)) // there is nowhere left to report to
}

// isEmpty is false, since a script needs a document in any case.
func (p *jsonPrinter) isEmpty() bool { return false }

func (p *jsonPrinter) finish() {
	if !p.started {
		_, _ = p.out.WriteString(`{"findings":[`)
	}
	_, _ = p.out.WriteString("]}\n")
}
