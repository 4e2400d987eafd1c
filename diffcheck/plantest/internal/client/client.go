// Package client is one running provider, in this process or in another. Its methods
// are single requests, on cty values.
//
//	c, err := source.Open(ctx, client.Access{}) // it may only validate and plan
//	defer c.Close()
//	answer, err := c.Plan(ctx, schema, prior, config)
package client

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// terraformVersion is the release whose checks diffcheck follows.
const terraformVersion = "1.15.0"

// Access is what a provider is started with. The zero value only validates and plans.
type Access struct {
	// Apply lets it be sent Read, Import and Apply.
	Apply bool
	// Network lets it make connections. Only a process of its own can be denied that.
	Network bool
}

// Full is the access that the CLIs give.
var Full = Access{Apply: true, Network: true}

// A Source starts one release of a provider. It may be shared by parallel tests.
type Source struct {
	Start func(context.Context, Access) (*Server, error)
	// Env is the provider's environment, as KEY=VALUE. It may hold secrets.
	Env []string
	// Version is the release's, if it is known.
	Version string

	mu      sync.Mutex
	schemas *tfschema.Provider

	identities atomic.Pointer[tfprotov6.GetResourceIdentitySchemasResponse] // asked for on first use
}

// Client is not safe for concurrent use.
type Client struct {
	Schemas *tfschema.Provider
	// OnWarning, if set, gets the provider's warnings.
	OnWarning func(Diagnostic)
	// Grace is how long an Apply that is cancelled may take to say what it has made.
	Grace time.Duration

	source *Source
	access Access
	server *Server
	config cty.Value // NilVal until Configure has passed

	spoiled   bool // a request has panicked or hung, and may still hold a lock
	abandoned bool // a request may still be running
}

// Open starts a fresh, unconfigured provider. The caller must close it.
func (s *Source) Open(ctx context.Context, access Access) (*Client, error) {
	if s == nil {
		return nil, errors.New("the Provider is the zero value: make one with Proto5 or Proto6")
	}
	c := &Client{source: s, access: access}
	if err := c.start(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) start(ctx context.Context) (err error) {
	c.server, err = c.source.Start(ctx, c.access)
	if err != nil {
		return err
	}
	if !c.access.Apply {
		c.server.forbidApplying()
	}
	c.spoiled, c.abandoned = false, false
	c.Schemas = c.source.keep(nil)
	// As in Terraform, a server is asked for its schema unless it says that it need not be.
	if c.Schemas != nil && c.Schemas.Optional {
		return nil
	}
	resp, err := call(ctx, c, "GetProviderSchema", c.server.Schema, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return err
	}
	c.Schemas = c.source.keep(resp)
	return nil
}

// keep returns the schemas, from the first response that any server gave.
func (s *Source) keep(resp *tfprotov6.GetProviderSchemaResponse) *tfschema.Provider {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.schemas == nil && resp != nil {
		s.schemas = tfschema.NewProvider(resp)
	}
	return s.schemas
}

// Close stops the provider. It may be called again, and on nil.
func (c *Client) Close() {
	if c == nil || c.server == nil {
		return
	}
	if c.server.Close != nil {
		c.server.Close()
	}
	c.server = nil
}

// Revive restarts the provider if its process has died or hangs, and configures it as before.
func (c *Client) Revive(ctx context.Context) error {
	if c.server == nil {
		return c.restart(ctx)
	}
	isProcess := c.server.Exited != nil
	if isProcess && (c.abandoned || c.server.Exited()) {
		return c.restart(ctx)
	}
	return nil
}

// Renew is Revive, and also replaces a provider in this process that has panicked or hung.
func (c *Client) Renew(ctx context.Context) error {
	if c.spoiled {
		return c.restart(ctx)
	}
	return c.Revive(ctx)
}

func (c *Client) restart(ctx context.Context) error {
	c.Close()
	err := c.start(ctx)
	if err == nil && c.config.Type() != cty.NilType {
		err = c.Configure(ctx, c.config)
	}
	if err != nil {
		c.Close()
		// The cause is given as text, lest a crash here pass for one of the next request.
		return &Broken{During: "the provider's restart", Cause: errors.New(err.Error())}
	}
	return nil
}

// ValidateProvider checks the provider's block.
func (c *Client) ValidateProvider(ctx context.Context, config cty.Value) error {
	raw, err := c.encodeBlock(config)
	if err != nil {
		return err
	}
	_, err = call(ctx, c, "ValidateProviderConfig", c.server.ValidateProvider, &tfprotov6.ValidateProviderConfigRequest{Config: raw})
	return err
}

// Configure validates the provider's block, and configures it.
func (c *Client) Configure(ctx context.Context, config cty.Value) error {
	if err := c.ValidateProvider(ctx, config); err != nil {
		return err
	}
	// Terraform configures with what the user wrote, not with the prepared configuration.
	raw, _ := c.encodeBlock(config) // it has just been encoded
	_, err := call(ctx, c, "ConfigureProvider", c.server.Configure, &tfprotov6.ConfigureProviderRequest{TerraformVersion: terraformVersion, Config: raw})
	if err == nil {
		c.config = config
	}
	return err
}

func (c *Client) encodeBlock(config cty.Value) (*tfprotov6.DynamicValue, error) {
	s, err := c.Schemas.Own()
	if err != nil {
		return nil, err
	}
	enc := tfschema.Encoder{Type: s.Type}
	raw := enc.Value(config)
	if enc.Err != nil {
		return nil, fmt.Errorf("the provider's block: %w", enc.Err)
	}
	return raw, nil
}

// noMeta is what Terraform sends for a module without a provider_meta block.
func (c *Client) noMeta() *tfprotov6.DynamicValue {
	if !c.Schemas.HasMeta {
		return nil
	}
	enc := tfschema.Encoder{Type: cty.EmptyObject}
	return enc.Value(cty.NullVal(cty.EmptyObject))
}

// Environment is Env, also of a nil Source.
func (s *Source) Environment() []string {
	if s == nil {
		return nil
	}
	return s.Env
}
