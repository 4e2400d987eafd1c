package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/text"
)

func (t terminal) sweep(args []string) int {
	flags, err := parseSweep(args)
	if err != nil {
		return t.misused(err)
	}
	opts, err := flags.options()
	if err != nil {
		return t.fail(err)
	}

	// The sweep must get to stop its providers, and to remove their folders.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Ignore(syscall.SIGPIPE)
	progress := &progressLine{out: t.err, redraws: t.redraws}
	opts.Progress = progress
	report, sweepErr := plantest.Sweep(ctx, plantest.Binary(flags.binary, flags.binaryOptions()...), opts)
	progress.clear()

	if sweepErr == nil || len(report.Swept) > 0 || ctx.Err() != nil {
		if status := t.printReport(report, flags); status != exitNone {
			return status
		}
	}
	switch {
	case ctx.Err() != nil:
		return t.fail(errors.New("interrupted: the report has the resources that were finished"))
	case sweepErr != nil:
		return t.failSweep(sweepErr)
	case flags.updateBaseline:
		return t.updateBaseline(flags, report)
	case report.Err() != nil:
		return exitFindings
	}
	return exitNone
}

func (t terminal) printReport(report *plantest.Report, flags *sweepFlags) int {
	if !flags.json {
		return t.print(withFlags(report.String()) + "\n")
	}
	// A script should not have to tell null from an empty list.
	shown := *report
	shown.Findings = append([]plantest.Finding{}, report.Findings...)
	shown.Skipped = append([]plantest.Skip{}, report.Skipped...)
	data, err := json.MarshalIndent(shown, "", "  ")
	if err != nil {
		return t.fail(err)
	}
	return t.print(text.JSON(string(data)) + "\n")
}

func (t terminal) failSweep(err error) int {
	// A provider's last words may have several lines.
	content := withFlags(strings.TrimPrefix(err.Error(), "plantest: "))
	_, _ = fmt.Fprintln(t.err, "tfsteady:", text.Block(content)) // there is nowhere left to report to
	return exitError
}

func (t terminal) updateBaseline(flags *sweepFlags, report *plantest.Report) int {
	// Another shard may have written it in the meantime.
	current, err := flags.readBaseline()
	if err != nil {
		return t.fail(err)
	}
	if err := os.WriteFile(flags.baseline, []byte(current.Updated(report).String()), 0o666); err != nil {
		return t.fail(err)
	}
	_, _ = fmt.Fprintln(t.err, text.Line(flags.baseline), "now accepts what was found") // only a courtesy
	return exitNone
}

var (
	optionName = regexp.MustCompile(`SweepOptions\.\w+(\["[^"]*"\])?|ProviderConfig|a plantest\.Baseline`)
	flagNames  = map[string]string{
		"SweepOptions.Budget": "-budget", "SweepOptions.Timeout": "-timeout", "SweepOptions.Examples": "-example",
		"SweepOptions.States": "-state", "SweepOptions.Configs": "-configs", "SweepOptions.Resources": "-resources",
		"SweepOptions.Shard": "-shard", "ProviderConfig": "ProviderConfig (-provider-config)", "a plantest.Baseline": "a baseline (-baseline)",
	}
)

// withFlags words the library's remedies for the command line.
func withFlags(text string) string {
	return optionName.ReplaceAllStringFunc(text, func(found string) string {
		option, key, hasKey := strings.Cut(strings.TrimSuffix(found, `"]`), `["`)
		name, isFlag := flagNames[option]
		switch {
		case !isFlag:
			return found
		case hasKey:
			return name + " " + key
		}
		return name
	})
}

// progressLine shows each line in place of the last, on a terminal.
type progressLine struct {
	out     io.Writer
	redraws bool
	shown   bool
}

const (
	clearLine = "\r\x1b[K"
	// A line that wraps could not be drawn over.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

func (p *progressLine) Write(line []byte) (int, error) {
	if !p.redraws {
		return p.out.Write(line)
	}
	p.shown = true
	_, err := io.WriteString(p.out, clearLine+wrapOff+strings.TrimSuffix(string(line), "\n")+wrapOn)
	return len(line), err
}

func (p *progressLine) clear() {
	if p.shown {
		_, _ = io.WriteString(p.out, clearLine) // progress is a courtesy
	}
}
