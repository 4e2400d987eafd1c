package ask

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/option"
)

// A MetaWatch tells the panics that come only from a provider's not being configured:
// its meta, or its client, is nil then. Terraform never plans like that, so they are no findings.
type MetaWatch struct {
	configured bool
	first      *client.Crash
	sites      map[string]bool
	Count      int
}

var (
	nilPointer   = regexp.MustCompile(`nil pointer dereference`)
	nilAssertion = regexp.MustCompile(`^interface conversion: .*is nil, not `)
	// An empty block is nil too, but is asserted to one of SDKv2's own types.
	toSDKType = regexp.MustCompile(`, not (\*schema\.|map\[|\[\]|\w+$)`)
)

// see takes in the answer to a plan.
func (m *MetaWatch) see(err error, config draft.Config) {
	var crash *client.Crash
	if m.configured || !errors.As(err, &crash) {
		return
	}
	assertsMeta := nilAssertion.MatchString(crash.Value) && !toSDKType.MatchString(crash.Value)
	// A nil pointer that strikes only while a value is unknown comes from that value.
	usesClient := nilPointer.MatchString(crash.Value) && config.Known()
	if !assertsMeta && !usesClient {
		return
	}
	if m.first == nil {
		m.first, m.sites = crash, map[string]bool{}
	}
	m.sites[client.Site(crash.Stack)] = true
	m.Count++
}

// Suspects reports a crash that is worth one more request, with the values known.
func (m *MetaWatch) Suspects(crash *client.Crash) bool {
	return !m.configured && nilPointer.MatchString(crash.Value)
}

// Explains reports whether the crash with this stack is for want of meta.
func (m *MetaWatch) Explains(stack string) bool { return m.sites[client.Site(stack)] }

// ExplainsError is Explains for the error of a request.
func (m *MetaWatch) ExplainsError(err error) bool {
	var crash *client.Crash
	return errors.As(err, &crash) && m.Explains(crash.Stack)
}

// SeeBase takes in the crash of a resource that plans nothing at all. There, an assertion to any type is meta's.
func (m *MetaWatch) SeeBase(crash *client.Crash) {
	if !m.configured && m.first == nil && nilAssertion.MatchString(crash.Value) {
		m.first, m.sites = crash, map[string]bool{client.Site(crash.Stack): true}
	}
}

// Need says that the resource needs a configured provider, if it does.
func (m *MetaWatch) Need() error {
	if m.first == nil {
		return nil
	}
	function, _, _ := strings.Cut(client.Site(m.first.Stack), "\n")
	return option.Needs(option.ProviderConfig, "", fmt.Errorf("it needs a configured provider (nil meta): %w, in %s", m.first, function))
}
