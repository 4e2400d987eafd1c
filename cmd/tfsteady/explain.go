package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
)

// printer is one of the two output formats.
type printer interface {
	add(diffcheck.Finding)
	headingOnly(input string)
	// isEmpty reports that finish would say that there are no findings.
	isEmpty() bool
	finish()
}

func (t terminal) explain(args []string) int {
	flags := flag.NewFlagSet("explain", flag.ContinueOnError)
	asJSON := flags.Bool("json", false, "")
	files, err := parse(flags, args)
	if err != nil {
		return t.misused(err)
	}
	if len(files) == 0 {
		files = []string{"-"}
	}
	out := bufio.NewWriter(t.out)
	var p printer = newTextPrinter(out, t.colour)
	if *asJSON {
		p = &jsonPrinter{out: out, notes: t.err}
	}
	status := exitNone
	for _, name := range files {
		status = max(status, t.scan(name, p))
	}
	// "No findings" would mislead when nothing could be read.
	if status != exitError || !p.isEmpty() {
		p.finish()
	}
	if err := out.Flush(); err != nil {
		return t.fail(err)
	}
	return status
}

func (t terminal) scan(name string, p printer) (status int) {
	in := t.in
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return t.fail(err)
		}
		defer func() { _ = file.Close() }() // it was only read
		in = file
	}
	for f, err := range logscan.ScanReport(in) {
		switch {
		case errors.Is(err, logscan.ErrHeadingOnly):
			p.headingOnly(name)
		case err != nil:
			status = t.fail(fmt.Errorf("%s: %w", name, err))
		case f.Drift:
			p.add(f.Redacted())
		default:
			p.add(f.Redacted())
			status = max(status, exitFindings)
		}
	}
	return status
}
