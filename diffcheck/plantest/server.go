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

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

type rpc[Req, Resp any] func(context.Context, *Req) (*Resp, error)

// server is the calls that a resource's life takes, in protocol 6's types.
type server struct {
	schema           rpc[tfprotov6.GetProviderSchemaRequest, tfprotov6.GetProviderSchemaResponse]
	validateProvider rpc[tfprotov6.ValidateProviderConfigRequest, tfprotov6.ValidateProviderConfigResponse]
	configure        rpc[tfprotov6.ConfigureProviderRequest, tfprotov6.ConfigureProviderResponse]
	validate         rpc[tfprotov6.ValidateResourceConfigRequest, tfprotov6.ValidateResourceConfigResponse]
	upgrade          rpc[tfprotov6.UpgradeResourceStateRequest, tfprotov6.UpgradeResourceStateResponse]
	importState      rpc[tfprotov6.ImportResourceStateRequest, tfprotov6.ImportResourceStateResponse]
	read             rpc[tfprotov6.ReadResourceRequest, tfprotov6.ReadResourceResponse]
	plan             rpc[tfprotov6.PlanResourceChangeRequest, tfprotov6.PlanResourceChangeResponse]
	apply            rpc[tfprotov6.ApplyResourceChangeRequest, tfprotov6.ApplyResourceChangeResponse]
}

func fromV6(s tfprotov6.ProviderServer) *server {
	return &server{
		s.GetProviderSchema, s.ValidateProviderConfig, s.ConfigureProvider, s.ValidateResourceConfig,
		s.UpgradeResourceState, s.ImportResourceState, s.ReadResource, s.PlanResourceChange, s.ApplyResourceChange,
	}
}

func fromV5(s tfprotov5.ProviderServer) *server {
	var out server
	bridge(&out.schema, s.GetProviderSchema)
	bridge(&out.validateProvider, s.PrepareProviderConfig)
	bridge(&out.configure, s.ConfigureProvider)
	bridge(&out.validate, s.ValidateResourceTypeConfig)
	bridge(&out.upgrade, s.UpgradeResourceState)
	bridge(&out.importState, s.ImportResourceState)
	bridge(&out.read, s.ReadResource)
	bridge(&out.plan, s.PlanResourceChange)
	bridge(&out.apply, s.ApplyResourceChange)
	return &out
}

// bridge relies on the two protocols naming their fields and numbering their
// enumerations alike.
func bridge[Req6, Resp6, Req5, Resp5 any](to *rpc[Req6, Resp6], method func(context.Context, *Req5) (*Resp5, error)) {
	*to = func(ctx context.Context, req *Req6) (resp *Resp6, err error) {
		var req5 *Req5
		copyByName(reflect.ValueOf(&req5).Elem(), reflect.ValueOf(req))
		resp5, err := method(ctx, req5)
		copyByName(reflect.ValueOf(&resp).Elem(), reflect.ValueOf(resp5))
		return resp, err
	}
}

func copyByName(dst, src reflect.Value) {
	switch ty := dst.Type(); {
	case src.Kind() != dst.Kind() || src.IsZero():
	case src.CanConvert(ty):
		dst.Set(src.Convert(ty))
	case ty.Kind() == reflect.Pointer:
		dst.Set(reflect.New(ty.Elem()))
		copyByName(dst.Elem(), src.Elem())
	case ty.Kind() == reflect.Struct:
		for i := range ty.NumField() {
			if dst.Field(i).CanSet() {
				copyByName(dst.Field(i), src.FieldByName(ty.Field(i).Name))
			}
		}
	case ty.Kind() == reflect.Slice:
		dst.Set(reflect.MakeSlice(ty, src.Len(), src.Len()))
		for i := range src.Len() {
			copyByName(dst.Index(i), src.Index(i))
		}
	case ty.Kind() == reflect.Map:
		dst.Set(reflect.MakeMapWithSize(ty, src.Len()))
		for it := src.MapRange(); it.Next(); {
			e := reflect.New(ty.Elem()).Elem()
			copyByName(e, it.Value())
			dst.SetMapIndex(it.Key(), e)
		}
	}
}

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
	return strings.TrimSuffix(strings.TrimSpace(d.Summary+": "+d.Detail), ":")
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
