package plantest

import (
	"context"
	"reflect"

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
	identitySchemas  rpc[tfprotov6.GetResourceIdentitySchemasRequest, tfprotov6.GetResourceIdentitySchemasResponse]
	upgradeIdentity  rpc[tfprotov6.UpgradeResourceIdentityRequest, tfprotov6.UpgradeResourceIdentityResponse]
}

func fromV6(s tfprotov6.ProviderServer) *server {
	return &server{
		s.GetProviderSchema, s.ValidateProviderConfig, s.ConfigureProvider, s.ValidateResourceConfig,
		s.UpgradeResourceState, s.ImportResourceState, s.ReadResource, s.PlanResourceChange, s.ApplyResourceChange,
		s.GetResourceIdentitySchemas, s.UpgradeResourceIdentity,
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
	bridge(&out.identitySchemas, s.GetResourceIdentitySchemas)
	bridge(&out.upgradeIdentity, s.UpgradeResourceIdentity)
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
