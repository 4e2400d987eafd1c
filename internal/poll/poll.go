// Package poll waits for an API that is eventually consistent.
//
//	poll.Until(ctx, time.Minute, func(ctx context.Context) bool {
//		_, err := api.Get(ctx, id)
//		return err == nil
//	})
package poll

import (
	"context"
	"time"
)

const (
	firstPause = 100 * time.Millisecond
	maxPause   = 5 * time.Second
	// lastTryTime is how long a try may go on past the timeout.
	lastTryTime = 2 * time.Second
)

// Until calls try until it returns true, with pauses that grow from 100 ms to 5 s.
// The last try starts at the timeout. Cancellation ends a pause at once.
func Until(ctx context.Context, timeout time.Duration, try func(context.Context) bool) {
	deadline := time.Now().Add(timeout)
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(lastTryTime))
		defer cancel()
	}
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, maxPause) {
		if try(ctx) {
			return
		}
		left := time.Until(deadline)
		if left <= 0 {
			return
		}
		select {
		case <-time.After(min(pause, left)):
		case <-ctx.Done():
		}
	}
}
