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
	if c.identities == nil {
		resp, err := call(ctx, c, "GetResourceIdentitySchemas", c.server.IdentitySchemas, &tfprotov6.GetResourceIdentitySchemasRequest{})
		if err != nil {
			return nil, err
		}
		c.identities = resp
	}
	return c.identities.IdentitySchemas[name], nil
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

// AdoptIdentity takes over an identity that another release of the provider wrote.
func (c *Client) AdoptIdentity(ctx context.Context, name string, id Identity, writer *Source) (Identity, error) {
	now, err := c.identitySchema(ctx, name)
	if err != nil || now == nil {
		return nil, err
	}
	earlier, err := writer.Open(ctx, c.purpose)
	if err != nil {
		return nil, err
	}
	defer earlier.Close()
	was, err := earlier.identitySchema(ctx, name)
	switch {
	case err != nil || was == nil:
		return nil, err
	case was.Version == now.Version:
		return id, nil
	case was.Version > now.Version:
		return nil, errors.New("the state's identity has a newer schema version than the provider's")
	}

	ty := convert.TypeFromProto(was.ValueType())
	v, err := tfschema.Decode(id.IdentityData, ty)
	if err != nil || v.IsNull() {
		return nil, err
	}
	data, err := ctyjson.Marshal(v, ty)
	if err != nil {
		return nil, err
	}
	req := &tfprotov6.UpgradeResourceIdentityRequest{TypeName: name, Version: was.Version, RawIdentity: &tfprotov6.RawState{JSON: data}}
	resp, err := call(ctx, c, "UpgradeResourceIdentity", c.server.UpgradeIdentity, req)
	if err != nil {
		return nil, err
	}
	return resp.UpgradedIdentity, nil
}
