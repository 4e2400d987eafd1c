package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/option"
	"github.com/tfsteady/tfsteady/internal/text"
)

// search runs sweep, exercise or upgrade.
func (t terminal) search(name string, args []string) int {
	flags, err := parseSearch(name, args)
	if err != nil {
		return t.misused(err)
	}
	providers, err := flags.providers()
	if err == nil {
		err = flags.readFiles()
	}
	if err != nil {
		return t.fail(err)
	}

	ctx, stop := t.untilInterrupted(flags)
	defer stop()
	progress := &progressLine{out: t.err, redraws: t.redraws}
	flags.shared.Progress = progress
	report, err := flags.run(ctx, providers)
	progress.clear()

	hasResults := len(report.Swept)+len(report.Left)+len(report.Destroyed) > 0
	if err == nil || hasResults || ctx.Err() != nil {
		if status := t.printReport(report, flags); status != exitNone {
			return status
		}
	}
	if ctx.Err() != nil {
		return t.fail(errors.New("interrupted: the report has what was finished"))
	}
	if err != nil {
		return t.failSearch(err, flags)
	}
	return t.conclude(ctx, report, flags)
}

// untilInterrupted lets a search stop its providers and clean up. A second signal ends the process.
func (t terminal) untilInterrupted(flags *searchFlags) (context.Context, func()) {
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	forget := context.AfterFunc(ctx, func() {
		stop()
		if flags.own.Apply {
			_, _ = fmt.Fprintln(t.err, "\nDestroying what the run has made. Press Ctrl-C again to leave that to -clean.") // only a courtesy
		}
	})
	return ctx, func() {
		forget()
		stop()
	}
}

func (f *searchFlags) run(ctx context.Context, providers []plantest.Provider) (*plantest.Report, error) {
	switch f.search {
	case exercise:
		return plantest.Exercise(ctx, providers[0], f.exerciseOptions())
	case upgrade:
		return plantest.Upgrade(ctx, providers[0], providers[1], f.shared)
	}
	return plantest.Sweep(ctx, providers[0], f.shared)
}

// conclude gives the exit status of a search that has run to its end.
func (t terminal) conclude(ctx context.Context, report *plantest.Report, flags *searchFlags) int {
	if flags.updateBaseline {
		if err := flags.writeBaseline(ctx, report); err != nil {
			return t.fail(err)
		}
		_, _ = fmt.Fprintln(t.err, text.Line(flags.baseline), "now accepts what was found") // only a courtesy
	}
	if len(report.Left) > 0 {
		return t.fail(errors.New("objects are left behind, and the report names them: -clean destroys those that are in the journal; once you have seen that they are gone, you may delete that file"))
	}
	onlyLists := flags.search == exercise && !flags.own.Apply
	if flags.updateBaseline || onlyLists || report.Err() == nil {
		return exitNone
	}
	return exitFindings
}

func (t terminal) printReport(report *plantest.Report, flags *searchFlags) int {
	shown := *report
	shown.ShowDoubtful = flags.doubtful
	// A script should not have to tell null from an empty list.
	shown.Findings = append([]plantest.Finding{}, report.Findings...)
	shown.Skipped = append([]plantest.Skip{}, report.Skipped...)
	for i, skip := range shown.Skipped {
		shown.Skipped[i].Reason = option.Need{Option: skip.Needs, Key: skip.Key}.After(skip.Why, option.Flags)
	}
	if !flags.json {
		return t.print(shown.String() + "\n" + flags.nextStep(report))
	}
	data, err := json.MarshalIndent(shown, "", "  ")
	if err != nil {
		return t.fail(err)
	}
	return t.print(text.JSON(string(data)) + "\n")
}

// nextStep names the flag that a reader of the report may want now.
func (f *searchFlags) nextStep(report *plantest.Report) string {
	if len(report.Edits) > 0 && len(report.Refused) > 0 {
		return "-apply would be refused: put ${var.unique} into those names, or pass -throwaway for a server that is thrown away.\n"
	}
	if len(report.Edits) > 0 {
		return "Add -apply to make them, and -skip TYPE.PATH for each that must not be made.\n"
	}
	if !f.doubtful && slices.ContainsFunc(report.Findings, func(f plantest.Finding) bool { return f.Doubtful }) {
		return "-doubtful explains the doubtful findings.\n"
	}
	return ""
}

func (t terminal) failSearch(err error, flags *searchFlags) int {
	for _, part := range option.Split(errors.Unwrap(err)) { // the library's own prefix is of no use here
		content := part.Error()
		var about *option.Error
		if errors.As(part, &about) {
			content = about.Text(flags.spell(about))
		}
		// A provider's last words may have several lines.
		_, _ = fmt.Fprintln(t.err, "tfsteady:", text.Block(content)) // there is nowhere left to report to
	}
	return exitError
}

// spell names the file in which an error has its position.
func (f *searchFlags) spell(about *option.Error) option.Spelling {
	if about.Option == option.ProviderConfig && about.Line > 0 {
		return func(string, string) string { return cmp.Or(f.providerConfig, f.configs) }
	}
	return option.Flags
}
