package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyconvert "github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/convert"
)

// Identity is a resource identity as the protocol carries it, or nil.
type Identity = *tfprotov6.ResourceIdentityData

// unlessNull drops a null identity, which Terraform never sends back.
func unlessNull(id Identity) Identity {
	if id == nil || id.IdentityData == nil {
		return nil
	}
	if isNull, _ := id.IdentityData.IsNull(); isNull { // what does not decode is the provider's to refuse
		return nil
	}
	return id
}

// identitySchema is nil for a resource type that has no identity.
func (c *Client) identitySchema(ctx context.Context, name string) (*tfprotov6.ResourceIdentitySchema, error) {
	identities := c.source.identities.Load()
	if identities == nil {
		var err error
		identities, err = call(ctx, c, "GetResourceIdentitySchemas", c.server.IdentitySchemas, &tfprotov6.GetResourceIdentitySchemasRequest{})
		if err != nil {
			return nil, err
		}
		c.source.identities.Store(identities)
	}
	return identities.IdentitySchemas[name], nil
}

// IdentityKnown reports whether an identity holds no unknown.
func (c *Client) IdentityKnown(ctx context.Context, name string, id Identity) (bool, error) {
	if id == nil {
		return true, nil
	}
	s, err := c.identitySchema(ctx, name)
	if err != nil || s == nil {
		return true, err
	}
	v, err := tfschema.Decode(id.IdentityData, convert.TypeFromProto(s.ValueType()))
	return v.IsWhollyKnown(), err
}

// NewIdentity encodes the identity that an import block gives.
func (c *Client) NewIdentity(ctx context.Context, name string, v cty.Value) (Identity, error) {
	s, err := c.identitySchema(ctx, name)
	if err != nil {
		return nil, err
	}
	if s == nil {
		return nil, errors.New("the resource type has no identity to import by")
	}
	ty := convert.TypeFromProto(s.ValueType())
	var optional []string
	for _, a := range s.IdentityAttributes {
		if !a.RequiredForImport {
			optional = append(optional, a.Name)
		}
	}
	v, err = ctyconvert.Convert(v, cty.ObjectWithOptionalAttrs(ty.AttributeTypes(), optional))
	if err != nil {
		return nil, fmt.Errorf("the identity to import by: %w", err)
	}
	enc := tfschema.Encoder{Type: ty}
	id := &tfprotov6.ResourceIdentityData{IdentityData: enc.Value(v)}
	return id, enc.Err
}

// Store writes a wholly known object as a state file would.
func (c *Client) Store(ctx context.Context, s *tfschema.Schema, object Object) (State, error) {
	state, err := NewState(s, object.Value)
	state.Private = string(object.Private)
	if err != nil || object.Identity == nil {
		return state, err
	}
	// An object is worth keeping without its identity, and the checks report what is wrong with that.
	identity, _ := c.identitySchema(ctx, s.Name)
	if identity == nil {
		return state, nil
	}
	ty := convert.TypeFromProto(identity.ValueType())
	if v, err := tfschema.Decode(object.Identity.IdentityData, ty); err == nil {
		data, _ := ctyjson.Marshal(cty.UnknownAsNull(v), ty) // it is wholly known
		state.Identity, state.IdentityVersion = string(data), identity.Version
	}
	return state, nil
}

// UpgradeIdentity reads a stored identity, which an earlier release may have written.
func (c *Client) UpgradeIdentity(ctx context.Context, name string, stored State) (Identity, error) {
	if stored.Identity == "" {
		return nil, nil
	}
	now, err := c.identitySchema(ctx, name)
	switch {
	case err != nil || now == nil:
		return nil, err
	case stored.IdentityVersion > now.Version:
		return nil, errors.New("the state's identity has a newer schema version than the provider's")
	case stored.IdentityVersion == now.Version:
		return decodeIdentity(stored.Identity, convert.TypeFromProto(now.ValueType()))
	}
	req := &tfprotov6.UpgradeResourceIdentityRequest{TypeName: name, Version: stored.IdentityVersion, RawIdentity: &tfprotov6.RawState{JSON: []byte(stored.Identity)}}
	resp, err := call(ctx, c, "UpgradeResourceIdentity", c.server.UpgradeIdentity, req)
	if err != nil {
		return nil, err
	}
	return resp.UpgradedIdentity, nil
}

func decodeIdentity(stored string, ty cty.Type) (Identity, error) {
	v, err := ctyjson.Unmarshal([]byte(stored), ty)
	if err != nil {
		return nil, fmt.Errorf("the state's identity: %w", err)
	}
	enc := tfschema.Encoder{Type: ty}
	id := &tfprotov6.ResourceIdentityData{IdentityData: enc.Value(v)}
	return unlessNull(id), enc.Err
}
