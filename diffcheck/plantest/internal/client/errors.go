package client

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// A request can fail in three ways: the provider refuses it, it crashes, or the connection breaks.

// A Diagnostic is one error or warning of a provider.
type Diagnostic struct {
	Path            cty.Path
	Summary, Detail string
}

func newDiagnostic(d *tfprotov6.Diagnostic) Diagnostic {
	return Diagnostic{Path: pathOf(d.Attribute), Summary: strings.TrimSpace(d.Summary), Detail: d.Detail}
}

// Text is "SUMMARY: DETAIL".
func (d Diagnostic) Text() string {
	return strings.TrimSuffix(strings.TrimSpace(d.Summary+": "+d.Detail), ":")
}

func (d Diagnostic) String() string {
	if len(d.Path) == 0 {
		return d.Text()
	}
	return ctyutil.FormatPath(d.Path) + ": " + d.Text()
}

// pathOf stops at a set, as the protocol does on the wire.
func pathOf(p *tftypes.AttributePath) (path cty.Path) {
	for _, step := range p.Steps() {
		switch step := step.(type) {
		case tftypes.AttributeName:
			path = path.GetAttr(string(step))
		case tftypes.ElementKeyString:
			path = path.IndexString(string(step))
		case tftypes.ElementKeyInt:
			path = path.IndexInt(int(step))
		default:
			return path
		}
	}
	return path
}

// A Refusal is a provider's own error diagnostics.
type Refusal struct {
	During      string       // the method
	Diagnostics []Diagnostic // sorted, since SDKv2 lists them in map order
}

func (r *Refusal) Error() string {
	texts := make([]string, len(r.Diagnostics))
	for i, d := range r.Diagnostics {
		texts[i] = d.String()
	}
	return r.During + ": " + strings.Join(texts, "; ")
}

// InValidation reports whether validation refused, and not planning or Configure.
func (r *Refusal) InValidation() bool { return strings.HasPrefix(r.During, "Validate") }

// A Crash is a panic, or the death of a provider's process.
type Crash struct {
	During string // the method
	Value  string // of the panic, or how the process ended
	Stack  string // from the panic to the plugin server
	Died   bool   // without a panic
}

func (c *Crash) Error() string {
	if c.Died {
		return "the provider died in " + c.During + ": " + c.Value
	}
	return "panic in " + c.During + ": " + c.Value
}

// topFrame is how Go starts a stack: a function, and its file and line.
var topFrame = regexp.MustCompile(`^\S+( \S+)*\n\t.*:\d+(\n|$)`)

// IsStack tells a crash's stack from the last words of a process that died without a panic.
func IsStack(text string) bool { return topFrame.MatchString(text) }

// libraryFrame is code that panics for its caller's mistake, as cty does when asked for an unknown's value.
var libraryFrame = regexp.MustCompile(`^(runtime|reflect|strings|regexp)\.|/go-cty/|/terraform-plugin-(sdk|framework|go)/`)

// Site returns the function and line of a crash: the provider's own that is nearest the top of the stack.
func Site(stack string) string {
	if !IsStack(stack) {
		return ""
	}
	lines := strings.Split(stack, "\n")
	for i := 0; i+1 < len(lines); i += 2 {
		if !libraryFrame.MatchString(lines[i]) {
			return lines[i] + "\n" + lines[i+1]
		}
	}
	return strings.Join(lines[:min(len(lines), 2)], "\n")
}

var (
	addresses = regexp.MustCompile(`(?m)\([^()]*\)$| \+0x[0-9a-f]+.*$`)
	// outerFrames mark where the provider's own part of a stack ends.
	outerFrames = []string{reflect.TypeFor[Crash]().PkgPath() + ".", "/tf5server.", "/tf6server.", "google.golang.org/grpc."}
)

// ProviderFrames cuts one goroutine's stack down to the provider's frames below the
// panic, without what differs from run to run.
func ProviderFrames(stack string) string {
	lines := strings.Split(strings.TrimSpace(addresses.ReplaceAllString(stack, "")), "\n")
	// A panic that was recovered and raised again is there twice, the first one last.
	for i := slices.Index(lines, "panic"); i >= 0; i = slices.Index(lines, "panic") {
		lines = lines[min(i+2, len(lines)):]
	}
	end := slices.IndexFunc(lines, func(line string) bool {
		return slices.ContainsFunc(outerFrames, func(frame string) bool { return strings.Contains(line, frame) })
	})
	if end > 0 {
		lines = lines[:end]
	}
	return strings.Join(lines, "\n")
}

// Broken says that a request got no answer: it timed out, or the connection failed.
type Broken struct {
	During string // the method
	Cause  error
}

func (b *Broken) Error() string { return b.During + " did not return: " + b.Cause.Error() }

func (b *Broken) Unwrap() error { return b.Cause }
