// Command tfsteady explains Terraform's and OpenTofu's consistency errors: what
// changed, why, whose fault it is, and how to fix it.
//
//	tfsteady explain [-json] [FILE...]
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/mattn/go-isatty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
	"github.com/tfsteady/tfsteady/internal/printable"
)

const usage = `Usage:
  tfsteady explain [-json] [FILE...]
  tfsteady version

explain reads Terraform or OpenTofu output, as it was pasted, and explains each
"inconsistent final plan", "inconsistent result after apply", "invalid plan" or
"diffs didn't match during apply" in it. With no FILE, or -, it reads standard input.

  -json  print {"findings":[...]} with every finding, in input order

Exit status: 0 for no findings, 1 for findings, 2 for an error.
`

const (
	exitNone = iota
	exitFindings
	exitError
)

// terminal is the command's surroundings.
type terminal struct {
	in       io.Reader
	out, err io.Writer
	colour   bool
}

func main() {
	os.Exit(terminal{os.Stdin, os.Stdout, os.Stderr, takesColour(os.Stdout)}.run(os.Args[1:]))
}

func takesColour(out *os.File) bool {
	return isatty.IsTerminal(out.Fd()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func (t terminal) fail(err error) int {
	_, _ = fmt.Fprintln(t.err, "tfsteady:", printable.Line(err.Error())) // there is nowhere left to report to
	return exitError
}

func (t terminal) print(text string) int {
	if _, err := io.WriteString(t.out, text); err != nil {
		return t.fail(err)
	}
	return exitNone
}

func (t terminal) run(args []string) int {
	if len(args) == 0 {
		_, _ = io.WriteString(t.err, usage)
		return exitError
	}
	switch args[0] {
	case "explain":
		return t.explain(args[1:])
	case "-h", "-help", "--help", "help":
		return t.print(usage)
	case "version", "-version", "--version":
		version := "(devel)"
		if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
			version = info.Main.Version
		}
		return t.print("tfsteady " + version + "\n")
	}
	return t.fail(fmt.Errorf("unknown command %q: see tfsteady -h", args[0]))
}

// printer is one of the two output formats.
type printer interface {
	add(diffcheck.Finding)
	headingOnly(input string)
	finish()
}

func (t terminal) explain(args []string) int {
	flags := flag.NewFlagSet("explain", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	asJSON := flags.Bool("json", false, "")
	var files []string
	for len(args) > 0 {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return t.print(usage)
		} else if err != nil {
			return t.fail(fmt.Errorf("%w: see tfsteady -h", err))
		}
		// Flags may follow a file name, up to a "--".
		n := min(1, flags.NArg())
		if read := len(args) - flags.NArg(); read > 0 && args[read-1] == "--" {
			n = flags.NArg()
		}
		files, args = append(files, flags.Args()[:n]...), flags.Args()[n:]
	}
	if len(files) == 0 {
		files = []string{"-"}
	}
	out := bufio.NewWriter(t.out)
	var p printer = &textPrinter{out: out, colour: t.colour}
	if *asJSON {
		p = &jsonPrinter{out: out, notes: t.err}
	}
	status := exitNone
	for _, name := range files {
		status = max(status, t.scan(name, p))
	}
	// "No findings" would mislead when nothing could be read.
	if text, ok := p.(*textPrinter); !ok || status != exitError || len(text.groups)+len(text.notes) > 0 {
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
