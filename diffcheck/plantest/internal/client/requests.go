package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// Object is a resource as a provider returned it. Its value is null if there is none.
type Object struct {
	Value    cty.Value
	Private  []byte
	Identity Identity
}

// Answer is a response to a plan or apply request.
type Answer struct {
	Object
	// Legacy says that the resource is SDKv2's, of which Terraform tolerates more.
	Legacy          bool
	RequiresReplace []cty.Path
	// Lost says that an apply was sent and never answered, so nobody knows what it has done.
	Lost bool
}

var errDeferred = errors.New("the provider deferred the request, which this client has not allowed")

// Validate checks a resource's configuration.
func (c *Client) Validate(ctx context.Context, s *tfschema.Schema, config cty.Value) error {
	enc := tfschema.Encoder{Type: s.Type}
	req := &tfprotov6.ValidateResourceConfigRequest{
		TypeName:           s.Name,
		Config:             enc.Value(config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	}
	if enc.Err != nil {
		return enc.Err
	}
	_, err := call(ctx, c, "ValidateResourceConfig", c.server.Validate, req)
	return err
}

// ValidateData checks a data source's configuration.
func (c *Client) ValidateData(ctx context.Context, s *tfschema.Schema, config cty.Value) error {
	enc := tfschema.Encoder{Type: s.Type}
	req := &tfprotov6.ValidateDataResourceConfigRequest{TypeName: s.Name, Config: enc.Value(config)}
	if enc.Err != nil {
		return enc.Err
	}
	_, err := call(ctx, c, "ValidateDataResourceConfig", c.server.ValidateData, req)
	return err
}

// ReadData reads a data source.
func (c *Client) ReadData(ctx context.Context, s *tfschema.Schema, config cty.Value) (cty.Value, error) {
	enc := tfschema.Encoder{Type: s.Type}
	req := &tfprotov6.ReadDataSourceRequest{TypeName: s.Name, Config: enc.Value(config), ProviderMeta: c.noMeta()}
	if enc.Err != nil {
		return s.Null(), enc.Err
	}
	resp, err := call(ctx, c, "ReadDataSource", c.server.ReadData, req)
	if err != nil {
		return s.Null(), err
	}
	if resp.Deferred != nil {
		return s.Null(), errDeferred
	}
	return tfschema.Decode(resp.State, s.Type)
}

// Import takes an object over by its ID, or else by its identity.
func (c *Client) Import(ctx context.Context, s *tfschema.Schema, id string, identity Identity) (Object, error) {
	resp, err := call(ctx, c, "ImportResourceState", c.server.Import, &tfprotov6.ImportResourceStateRequest{TypeName: s.Name, ID: id, Identity: identity})
	switch {
	case err != nil:
		return Object{}, err
	case resp.Deferred != nil:
		return Object{}, errDeferred
	case len(resp.ImportedResources) == 0 || resp.ImportedResources[0] == nil:
		return Object{}, fmt.Errorf("importing %q returned no object", id)
	case len(resp.ImportedResources) > 1:
		return Object{}, fmt.Errorf("importing %q returned %d objects: Multiple import states not supported", id, len(resp.ImportedResources))
	}
	imported := resp.ImportedResources[0]
	v, err := tfschema.Decode(imported.State, s.Type)
	return Object{Value: v, Private: imported.Private, Identity: unlessNull(imported.Identity)}, err
}

// Read refreshes an object.
func (c *Client) Read(ctx context.Context, s *tfschema.Schema, current Object) (Object, error) {
	enc := tfschema.Encoder{Type: s.Type}
	req := &tfprotov6.ReadResourceRequest{
		TypeName:        s.Name,
		CurrentState:    enc.Value(current.Value),
		Private:         current.Private,
		CurrentIdentity: current.Identity,
		ProviderMeta:    c.noMeta(),
	}
	if enc.Err != nil {
		return current, enc.Err
	}
	resp, err := call(ctx, c, "ReadResource", c.server.Read, req)
	if err != nil {
		return current, err
	}
	if resp.Deferred != nil {
		return current, errDeferred
	}
	v, err := tfschema.Decode(resp.NewState, s.Type)
	if err == nil && !v.IsWhollyKnown() {
		err = errors.New("ReadResource returned an unknown value")
	}
	return Object{Value: s.Normalize(v), Private: resp.Private, Identity: unlessNull(resp.NewIdentity)}, err
}

// Plan plans a deletion if config is null.
func (c *Client) Plan(ctx context.Context, s *tfschema.Schema, prior Object, config cty.Value) (Answer, error) {
	proposed := config
	if !config.IsNull() {
		var err error
		proposed, err = s.Checks.Propose(prior.Value, config)
		if err != nil {
			return Answer{}, err
		}
	}
	enc := tfschema.Encoder{Type: s.Type}
	req := &tfprotov6.PlanResourceChangeRequest{
		TypeName:         s.Name,
		PriorState:       enc.Value(prior.Value),
		ProposedNewState: enc.Value(proposed),
		Config:           enc.Value(config),
		PriorPrivate:     prior.Private,
		PriorIdentity:    prior.Identity,
		ProviderMeta:     c.noMeta(),
	}
	if enc.Err != nil {
		return Answer{}, enc.Err
	}
	resp, err := call(ctx, c, "PlanResourceChange", c.server.Plan, req)
	if err != nil {
		// SDKv2 says which it is even beside an error.
		return Answer{Legacy: resp != nil && resp.UnsafeToUseLegacyTypeSystem}, err //nolint:staticcheck // Terraform reads it too.
	}
	if resp.Deferred != nil {
		return Answer{}, errDeferred
	}
	answer := Answer{
		Object: Object{Private: resp.PlannedPrivate, Identity: unlessNull(resp.PlannedIdentity)},
		Legacy: resp.UnsafeToUseLegacyTypeSystem, //nolint:staticcheck // Terraform reads it too.
	}
	for _, path := range resp.RequiresReplace {
		answer.RequiresReplace = append(answer.RequiresReplace, pathOf(path))
	}
	answer.Value, err = tfschema.Decode(resp.PlannedState, s.Type)
	return answer, err
}

// Apply makes a planned change. Beside a [Refusal], the answer holds what was done so far.
func (c *Client) Apply(ctx context.Context, s *tfschema.Schema, prior cty.Value, planned Object, config cty.Value) (Answer, error) {
	failed := Answer{Object: Object{Value: s.Null()}, Lost: ctx.Err() == nil}
	enc := tfschema.Encoder{Type: s.Type}
	req := &tfprotov6.ApplyResourceChangeRequest{
		TypeName:        s.Name,
		PriorState:      enc.Value(prior),
		PlannedState:    enc.Value(planned.Value),
		Config:          enc.Value(config),
		PlannedPrivate:  planned.Private,
		PlannedIdentity: planned.Identity,
		ProviderMeta:    c.noMeta(),
	}
	if enc.Err != nil {
		return failed, enc.Err
	}
	resp, err := c.applyToTheEnd(ctx, req)
	if resp == nil {
		return failed, err
	}
	v, errDecode := tfschema.Decode(resp.NewState, s.Type)
	return Answer{
		Object: Object{Value: v, Private: resp.Private, Identity: unlessNull(resp.NewIdentity)},
		Legacy: resp.UnsafeToUseLegacyTypeSystem, //nolint:staticcheck // Terraform reads it too.
	}, errors.Join(err, errDecode)
}

// applyToTheEnd passes a cancellation on, and then waits for the answer: that names the
// object, which would otherwise be lost.
func (c *Client) applyToTheEnd(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	const name = "ApplyResourceChange"
	server := c.server
	if ctx.Done() == nil || ctx.Err() != nil {
		return call(ctx, c, name, server.Apply, req)
	}
	waiting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	grace := cmp.Or(c.Grace, time.Second)
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, giveUp)
		if server.Interrupt != nil {
			server.Interrupt()
		}
	})()
	resp, err := call(waiting, c, name, func(own context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
		if server.Interrupt != nil {
			return server.Apply(own, req)
		}
		// In process, the request's context is the only way to say it.
		cancellable, cancel := context.WithCancel(ctx)
		defer cancel()
		return server.Apply(cancellable, req)
	}, req)
	if err != nil && ctx.Err() != nil {
		c.abandoned = true // it has been told to stop
		return resp, &Broken{During: name, Cause: ctx.Err()}
	}
	return resp, err
}
