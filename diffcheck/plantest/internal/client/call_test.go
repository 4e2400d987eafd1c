package client

import (
	"context"
	"errors"
	"testing"
	"time"
)

// overdue is a context whose deadline has passed, and whose timer has not fired yet.
type overdue struct{ context.Context }

func (overdue) Deadline() (time.Time, bool) { return time.Unix(0, 0), true }

func TestAResetAtTheDeadlineIsATimeout(t *testing.T) {
	timer, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	reset := func(context.Context, *struct{}) (*struct{}, error) { return nil, errors.New("stream terminated") }

	_, err := call(overdue{timer}, &Client{}, "Plan", reset, nil)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("at the deadline: got %v", err)
	}

	early, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	_, err = call(early, &Client{}, "Plan", reset, nil)
	if err == nil || errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("before the deadline: got %v", err)
	}
}
