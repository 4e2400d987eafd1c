package client

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Guarded runs f. It turns a panic into a [Crash], and abandons f if ctx ends first.
func Guarded[T any](ctx context.Context, name string, f func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	var none T
	if err := ctx.Err(); err != nil {
		return none, &Broken{During: name, Cause: err}
	}
	done := make(chan result, 1)
	run := func() {
		r := result{err: &Broken{During: name, Cause: errGoexit}}
		defer func() {
			if p := recover(); p != nil {
				r.err = &Crash{During: name, Value: fmt.Sprint(p), Stack: ProviderFrames(string(debug.Stack()))}
			}
			done <- r
		}()
		r.value, r.err = f()
	}
	if ctx.Done() == nil {
		run()
	} else {
		go run()
	}
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return none, &Broken{During: name, Cause: ctx.Err()}
	}
}

var errGoexit = errors.New("it ended its goroutine")

// call makes one request. Beside a [Refusal] it returns the response too.
func call[Req, Resp any](ctx context.Context, c *Client, name string, method RPC[Req, Resp], req *Req) (*Resp, error) {
	resp, err := Guarded(ctx, name, func() (*Resp, error) {
		// As under gRPC, a request's context ends with the request.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		return method(ctx, req)
	})
	if err == nil && resp == nil {
		err = errors.New("it gave no response")
	}
	if err != nil {
		// gRPC passes the deadline on, and the provider's timer may fire just before ours.
		if deadline, ok := ctx.Deadline(); ok && time.Now().After(deadline) {
			<-ctx.Done()
		}
		if ctx.Err() != nil {
			err = &Broken{During: name, Cause: ctx.Err()} // gRPC has its own words for that
		}
		return nil, c.failure(name, err)
	}

	var errs []Diagnostic
	for _, d := range diagnosticsOf(resp) {
		if d == nil {
			continue
		}
		switch {
		case d.Severity == tfprotov6.DiagnosticSeverityError:
			errs = append(errs, newDiagnostic(d))
		case c.OnWarning != nil:
			c.OnWarning(newDiagnostic(d))
		}
	}
	if len(errs) == 0 {
		return resp, nil
	}
	slices.SortFunc(errs, func(a, b Diagnostic) int { return strings.Compare(a.String(), b.String()) })
	return resp, &Refusal{During: name, Diagnostics: errs}
}

// diagnosticsOf reads the field that every response has, but that of a function.
func diagnosticsOf[Resp any](resp *Resp) []*tfprotov6.Diagnostic {
	field := reflect.ValueOf(resp).Elem().FieldByName("Diagnostics")
	if !field.IsValid() {
		return nil
	}
	return field.Interface().([]*tfprotov6.Diagnostic)
}

// failure makes a [Crash] or a [Broken] of any error, and remembers that there was one.
func (c *Client) failure(name string, err error) error {
	c.spoiled = true
	var crash *Crash
	if errors.As(err, &crash) {
		crash.During = name
		return crash
	}
	c.abandoned = true
	var broken *Broken
	if errors.As(err, &broken) {
		return broken
	}
	return &Broken{During: name, Cause: err}
}
