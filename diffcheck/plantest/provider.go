// Package plantest plays Terraform's part in process, so that go test can plan
// and apply with unknown values, and needs no CLI.
//
// [Run] and [Test] take a provider through scenarios written in HCL. [Sweep]
// needs no scenarios and no cloud account: it generates configurations from the
// schema and only plans.
//
// While they run, lines of the standard logger that carry a level such as
// [DEBUG] are dropped, unless TF_LOG is set. A panic in a provider's request is
// recovered; one in a goroutine that the provider starts cannot be.
package plantest

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Provider is a provider under test. It may be shared by parallel tests.
type Provider struct{ *source }

type source struct {
	factory func() (*server, error)
	replans int

	mu      sync.Mutex
	schemas *schemas
}

// An Option adjusts how a [Provider] is driven.
type Option func(*source)

// Replans sets how often each input is planned again, to find plans that vary.
// The default is 1, and 0 turns that check off.
func Replans(n int) Option { return func(s *source) { s.replans = n } }

// Proto5 wraps a factory for protocol 5. Each call of it must yield a fresh server.
func Proto5(factory func() (tfprotov5.ProviderServer, error), opts ...Option) Provider {
	return newProvider(factory, fromV5, opts)
}

// Proto6 wraps a factory for protocol 6. Each call of it must yield a fresh server.
func Proto6(factory func() (tfprotov6.ProviderServer, error), opts ...Option) Provider {
	return newProvider(factory, fromV6, opts)
}

func newProvider[S comparable](factory func() (S, error), adapt func(S) *server, opts []Option) Provider {
	s := &source{replans: 1, factory: func() (*server, error) {
		if factory == nil {
			return nil, errors.New("it is nil")
		}
		var none S
		raw, err := factory()
		if err != nil {
			return nil, err
		} else if raw == none {
			return nil, errors.New("it returned no server")
		}
		return adapt(raw), nil
	}}
	for _, opt := range opts {
		if opt != nil {
			opt(s)
		}
	}
	return Provider{s}
}

// start returns a fresh, unconfigured instance of the provider.
func (s *source) start(ctx context.Context) (*instance, error) {
	if s == nil {
		return nil, errors.New("the Provider is the zero value: make one with Proto5 or Proto6")
	}
	srv, err := guarded(ctx, "the provider's factory", s.factory)
	if err != nil {
		return nil, fmt.Errorf("the provider's factory: %w", err)
	}
	s.mu.Lock()
	known := s.schemas
	s.mu.Unlock()
	// As in Terraform, a server is asked for its schema unless it says that it need not be.
	if known == nil || !known.optional {
		resp, err := call(ctx, "GetProviderSchema", srv.schema, &tfprotov6.GetProviderSchemaRequest{})
		if err != nil {
			return nil, err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.schemas == nil {
			s.schemas = newSchemas(resp)
		}
		known = s.schemas
	}
	return &instance{srv, known}, nil
}
