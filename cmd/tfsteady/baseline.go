package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/poll"
	"github.com/tfsteady/tfsteady/internal/text"
)

// readBaseline returns nil if there is none, or none yet.
func (f *searchFlags) readBaseline() (*plantest.Baseline, error) {
	if f.baseline == "" {
		return nil, nil
	}
	baseline, err := plantest.ReadBaseline(f.baseline)
	if !errors.Is(err, fs.ErrNotExist) {
		return baseline, err
	}
	if f.updateBaseline {
		return nil, nil
	}
	return nil, fmt.Errorf("-baseline: there is no %s: -update-baseline writes it", f.baseline)
}

// writeBaseline replaces the file in one step. Another shard may have written it since it was first read.
func (f *searchFlags) writeBaseline(ctx context.Context, report *plantest.Report) error {
	unlock, err := lock(ctx, f.baseline+".lock")
	if err != nil {
		return fmt.Errorf("-update-baseline: %w", err)
	}
	defer unlock()
	current, err := f.readBaseline()
	if err != nil {
		return err
	}
	return text.WriteFile(f.baseline, current.Updated(report).String(), 0o644)
}

// lockTime is far more than any update takes.
const lockTime = 30 * time.Second

func lock(ctx context.Context, name string) (unlock func(), err error) {
	err = ctx.Err()
	poll.Until(ctx, lockTime, func(context.Context) bool {
		err = os.Mkdir(name, 0o700)
		return !errors.Is(err, fs.ErrExist)
	})
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s has stayed for %s: remove it if no other run is at work", name, lockTime)
	}
	return func() { _ = os.Remove(name) }, err // if it stays, the next update says so
}
