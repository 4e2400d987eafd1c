package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// Replay runs the steps of a search's finding in a fresh workspace, and returns nil
// if the last one fails in the same way.
func Replay(ctx context.Context, fresh func() *Workspace, f plantest.Finding) error {
	err := fresh().replay(ctx, f)
	// An unstable plan recurs by chance, and a create that went well leaves a state
	// whose plans are mostly empty, so start anew.
	for i := 0; err != nil && f.Check == diffcheck.CheckUnstablePlan && i < 15; i++ {
		err = fresh().replay(ctx, f)
	}
	return err
}

func (w *Workspace) replay(ctx context.Context, f plantest.Finding) error {
	var planned map[string]diffcheck.Action
	var err error
	for _, step := range f.Steps {
		if err != nil {
			return fmt.Errorf("an earlier step failed: %w", err)
		}
		if err := w.prepare(step); err != nil {
			return err
		}
		planned, err = w.Actions(ctx)
		if err == nil {
			err = w.ApplySaved(ctx)
		}
	}
	switch f.Check {
	case diffcheck.CheckUnstablePlan:
		return w.unstable(ctx, err)
	case diffcheck.CheckSkippedUpdate:
		return cmp.Or(err, w.skipped(ctx, planned, f.Address))
	case diffcheck.CheckPerpetualDiff:
		return cmp.Or(err, w.skipped(ctx, nil, f.Address))
	case diffcheck.CheckUpdateRefused:
		if err == nil {
			return errors.New("the update has passed")
		}
		return nil
	}
	// Values may differ, since the state is now the provider's own.
	words, _, _ := strings.Cut(f.Message, "cty.")
	want := diffcheck.Finding{Path: f.Path, Message: words}.String()
	switch f.Check {
	case diffcheck.CheckCrash:
		want = "Plugin did not respond"
	case diffcheck.CheckFailsWhenUnknown:
		want = f.Message
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	err = cmp.Or(err, errors.New("no error"))
	if got := squeeze(err.Error()); !strings.Contains(got, squeeze(want)) && (f.Check != diffcheck.CheckCrash || !strings.Contains(got, "Requestcancelled")) {
		return fmt.Errorf("want %q, got: %w", want, err)
	}
	return nil
}

func (w *Workspace) prepare(step plantest.Step) error {
	for address, state := range step.State {
		if err := w.Seed(address, state.JSON, state.Version); err != nil {
			return err
		}
	}
	return w.Configure(step.Config, nil)
}

// skipped checks that the last apply planned nothing for address, and that the next plan does.
func (w *Workspace) skipped(ctx context.Context, last map[string]diffcheck.Action, address string) error {
	next, err := w.Actions(ctx)
	if err == nil && (last[address] != "" || next[address] == "") {
		return fmt.Errorf("want no action and then one, got %q and then %q", last[address], next[address])
	}
	return err
}

// unstable plans what has just been applied until a plan is not empty.
func (w *Workspace) unstable(ctx context.Context, applyErr error) error {
	if applyErr != nil && strings.Contains(applyErr.Error(), "inconsistent final plan") {
		return nil
	}
	for range 3 {
		if planned, err := w.Actions(ctx); len(planned) > 0 || err != nil {
			return err
		}
	}
	return cmp.Or(applyErr, errors.New("every plan was empty"))
}
