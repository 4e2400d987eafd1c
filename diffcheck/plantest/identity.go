package plantest

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/internal/convert"
)

// unlessNull drops a null identity, which Terraform never sends back.
func unlessNull(id *tfprotov6.ResourceIdentityData) *tfprotov6.ResourceIdentityData {
	if id == nil || id.IdentityData == nil {
		return nil
	}
	if isNull, _ := id.IdentityData.IsNull(); isNull { // what does not decode is the provider's to refuse
		return nil
	}
	return id
}

// identitySchema is nil for a resource type that has no identity.
func (in *instance) identitySchema(ctx context.Context, name string) (*tfprotov6.ResourceIdentitySchema, error) {
	resp, err := call(ctx, "GetResourceIdentitySchemas", in.identitySchemas, &tfprotov6.GetResourceIdentitySchemasRequest{})
	if err != nil {
		return nil, err
	}
	return resp.IdentitySchemas[name], nil
}

// adoptIdentity takes over the resource identity that another release of the provider wrote.
func (in *instance) adoptIdentity(ctx context.Context, name string, kept *stored) (*tfprotov6.ResourceIdentityData, error) {
	now, err := in.identitySchema(ctx, name)
	if err != nil || now == nil {
		return nil, err
	}
	writer, err := kept.writer.start(ctx)
	if err != nil {
		return nil, err
	}
	was, err := writer.identitySchema(ctx, name)
	switch {
	case err != nil || was == nil:
		return nil, err
	case was.Version == now.Version:
		return kept.identity, nil
	case was.Version > now.Version:
		return nil, errors.New("the state's identity has a newer schema version than the provider's")
	}
	old := &schema{ty: convert.TypeFromProto(was.ValueType())}
	v, err := old.decode(kept.identity.IdentityData)
	if err != nil || v.IsNull() {
		return nil, err
	}
	data, err := ctyjson.Marshal(v, old.ty)
	if err != nil {
		return nil, err
	}
	resp, err := call(ctx, "UpgradeResourceIdentity", in.upgradeIdentity, &tfprotov6.UpgradeResourceIdentityRequest{
		TypeName: name, Version: was.Version, RawIdentity: &tfprotov6.RawState{JSON: data},
	})
	if err != nil {
		return nil, err
	}
	return resp.UpgradedIdentity, nil
}
