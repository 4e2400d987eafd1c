// Package plantest plays Terraform's part, so that go test can plan and apply with
// unknown values, and needs no CLI.
//
// [Run] and [Test] take a provider through scenarios written in HCL. Three searches need
// none: [Sweep] plans configurations that it generates, [Exercise] applies edits of
// working ones against a test API, and [Upgrade] compares the plans of two releases. The
// provider runs in process, from [Proto5] or [Proto6], or as a [Binary].
//
// While they run, lines of the standard logger that carry a level such as
// [DEBUG] are dropped, unless TF_LOG is set. A panic in a provider's request is
// recovered; one in a goroutine that the provider starts is survived only by a Binary.
package plantest

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/binary"
)

// Provider is a provider under test. It may be shared by parallel tests.
type Provider struct{ *source }

type source struct {
	starter     *client.Source
	replans     int
	eachUnknown bool
	block       string
	network     bool
	binary      binary.Provider
}

// An Option adjusts how a [Provider] is driven.
type Option func(*source)

// Replans sets how often each input is planned again, to find plans that vary.
// The default is 1, and 0 turns that check off.
func Replans(n int) Option { return func(s *source) { s.replans = n } }

// EachUnknown makes [Run] and [Test] run a scenario once more for each argument of its
// resources, with that one unknown at plan. A finding's Trigger names the argument.
//
// It multiplies the calls of the API. Before each further run, what the last one has
// created is destroyed. Those runs call each step's Before, and not its After.
func EachUnknown() Option { return func(s *source) { s.eachUnknown = true } }

// Env gives a [Binary] environment variables, each as KEY=VALUE. It gets none of the test's
// own. For a provider in process it is an error: use t.Setenv.
func Env(variables ...string) Option {
	return func(s *source) { s.binary.Env = append(s.binary.Env, variables...) }
}

// ProviderConfig gives every step this provider block, unless the step has its own. It
// may come with variables and locals. [Exercise] uses it too.
func ProviderConfig(block string) Option { return func(s *source) { s.block = block } }

// AllowNetwork lets a [Binary] keep the network during [Sweep] and [Upgrade], where
// validation and planning may call real APIs. Without it, they need Linux's network namespaces.
func AllowNetwork() Option { return func(s *source) { s.network = true } }

// Proto5 wraps a factory for protocol 5. Each call of it must yield a fresh server.
func Proto5(factory func() (tfprotov5.ProviderServer, error), opts ...Option) Provider {
	return inProcess(factory, client.FromV5, opts)
}

// Proto6 wraps a factory for protocol 6. Each call of it must yield a fresh server.
func Proto6(factory func() (tfprotov6.ProviderServer, error), opts ...Option) Provider {
	return inProcess(factory, client.FromV6, opts)
}

// Binary is a provider's executable, for protocol 5 or 6. It runs with an empty home, no
// standard input and no environment but that of [Env]. [Sweep] also takes its network
// away. If it dies, that is a crash of the request in hand, and it is started again.
func Binary(path string, opts ...Option) Provider {
	s := newSource(opts)
	s.binary.Path = path
	s.starter = &client.Source{Start: s.binary.Start, Env: s.binary.Env, Version: binary.Version(path)}
	return Provider{s}
}

func newSource(opts []Option) *source {
	s := &source{replans: 1}
	for _, opt := range opts {
		if opt != nil {
			opt(s)
		}
	}
	return s
}

func inProcess[S comparable](factory func() (S, error), adapt func(S) *client.Server, opts []Option) Provider {
	build := func() (*client.Server, error) {
		if factory == nil {
			return nil, errors.New("it is nil")
		}
		server, err := factory()
		if err != nil {
			return nil, err
		}
		var none S
		if server == none {
			return nil, errors.New("it returned no server")
		}
		return adapt(server), nil
	}
	s := newSource(opts)
	s.starter = &client.Source{Start: func(ctx context.Context, _ client.Access) (*client.Server, error) {
		// It would use its default endpoint, which may be the real one.
		if len(s.binary.Env) > 0 {
			return nil, errors.New("plantest.Env is only for a Binary: a provider in process has the test's own environment, so use t.Setenv")
		}
		server, err := client.Guarded(ctx, "the provider's factory", build)
		if err != nil {
			return nil, fmt.Errorf("the provider's factory: %w", err)
		}
		return server, nil
	}}
	return Provider{s}
}

// settings are those of the zero Provider too, whose nil starter gives the error.
func (p Provider) settings() source {
	if p.source == nil {
		return source{}
	}
	return *p.source
}
