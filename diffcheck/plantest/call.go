package plantest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// crashError is a recovered panic.
type crashError struct {
	during, stack string
	value         any
}

func (c *crashError) Error() string { return fmt.Sprintf("panic in %s: %v", c.during, c.value) }

// guarded runs f, recovers its panic, and abandons it if ctx ends first.
func guarded[T any](ctx context.Context, name string, f func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	var none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	done := make(chan result, 1)
	run := func() {
		r := result{err: fmt.Errorf("%s ended its goroutine", name)}
		defer func() {
			if p := recover(); p != nil {
				r.err = &crashError{name, providerFrames(string(debug.Stack())), p}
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
		return none, fmt.Errorf("%s did not return: %w", name, ctx.Err())
	}
}

var addresses = regexp.MustCompile(`(?m)\([^()]*\)$| \+0x[0-9a-f]+$`)

// providerFrames keeps the part of a stack between the panic and this package,
// without what differs from run to run.
func providerFrames(stack string) string {
	lines := strings.Split(addresses.ReplaceAllString(stack, ""), "\n")
	if i := slices.Index(lines, "panic"); i >= 0 {
		lines = lines[i+2:]
	}
	if i := slices.IndexFunc(lines, func(l string) bool { return strings.Contains(l, "/diffcheck/plantest.") }); i > 0 {
		lines = lines[:i]
	}
	return strings.Join(lines, "\n")
}

// diagnosticsError is a provider's own refusal.
type diagnosticsError struct {
	during string
	list   []*tfprotov6.Diagnostic
}

func (e *diagnosticsError) Error() string {
	texts := make([]string, len(e.list))
	for i, d := range e.list {
		texts[i] = diagnosticText(d)
		if at := formatPath(fromAttributePath(d.Attribute)); at != "" {
			texts[i] = at + ": " + texts[i]
		}
	}
	slices.Sort(texts)
	return e.during + ": " + strings.Join(texts, "; ")
}

func diagnosticText(d *tfprotov6.Diagnostic) string {
	return strings.TrimSuffix(strings.TrimSpace(strings.TrimSpace(d.Summary)+": "+d.Detail), ":")
}

// call makes one request. With error diagnostics it returns the response too.
func call[Req, Resp any](ctx context.Context, name string, method rpc[Req, Resp], req *Req) (*Resp, error) {
	resp, err := guarded(ctx, name, func() (*Resp, error) { return method(ctx, req) })
	if err != nil {
		return nil, err
	}
	if resp == nil {
		return nil, errors.New(name + " returned no response")
	}
	all, _ := reflect.ValueOf(resp).Elem().FieldByName("Diagnostics").Interface().([]*tfprotov6.Diagnostic)
	var failed []*tfprotov6.Diagnostic
	for _, d := range all {
		if d != nil && d.Severity == tfprotov6.DiagnosticSeverityError {
			failed = append(failed, d)
		}
	}
	if len(failed) > 0 {
		return resp, &diagnosticsError{name, failed}
	}
	return resp, nil
}
