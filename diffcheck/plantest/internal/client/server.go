package client

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/bridge"
)

const stopTimeout = 2 * time.Second

// RPC is one method of a provider.
type RPC[Req, Resp any] func(context.Context, *Req) (*Resp, error)

// Server is the calls that a resource's life takes, in protocol 6's types. It is no
// tfprotov6.ProviderServer, since that interface gains methods in minor releases.
type Server struct {
	Schema           RPC[tfprotov6.GetProviderSchemaRequest, tfprotov6.GetProviderSchemaResponse]
	ValidateProvider RPC[tfprotov6.ValidateProviderConfigRequest, tfprotov6.ValidateProviderConfigResponse]
	Configure        RPC[tfprotov6.ConfigureProviderRequest, tfprotov6.ConfigureProviderResponse]
	Validate         RPC[tfprotov6.ValidateResourceConfigRequest, tfprotov6.ValidateResourceConfigResponse]
	Upgrade          RPC[tfprotov6.UpgradeResourceStateRequest, tfprotov6.UpgradeResourceStateResponse]
	Import           RPC[tfprotov6.ImportResourceStateRequest, tfprotov6.ImportResourceStateResponse]
	Read             RPC[tfprotov6.ReadResourceRequest, tfprotov6.ReadResourceResponse]
	Plan             RPC[tfprotov6.PlanResourceChangeRequest, tfprotov6.PlanResourceChangeResponse]
	Apply            RPC[tfprotov6.ApplyResourceChangeRequest, tfprotov6.ApplyResourceChangeResponse]
	ValidateData     RPC[tfprotov6.ValidateDataResourceConfigRequest, tfprotov6.ValidateDataResourceConfigResponse]
	ReadData         RPC[tfprotov6.ReadDataSourceRequest, tfprotov6.ReadDataSourceResponse]
	IdentitySchemas  RPC[tfprotov6.GetResourceIdentitySchemasRequest, tfprotov6.GetResourceIdentitySchemasResponse]
	UpgradeIdentity  RPC[tfprotov6.UpgradeResourceIdentityRequest, tfprotov6.UpgradeResourceIdentityResponse]
	CallFunction     RPC[tfprotov6.CallFunctionRequest, tfprotov6.CallFunctionResponse]

	// Close frees all that the server holds.
	Close func()
	// Exited reports whether the server's process has ended. It is nil in process.
	Exited func() bool
	// Interrupt asks the process to end its requests early, as Ctrl-C does under a CLI. It is nil in process.
	Interrupt func()
}

var errOnlyPlans = errors.New("this provider was started only to validate and plan")

func (s *Server) forbidApplying() {
	forbid(&s.Read)
	forbid(&s.ReadData)
	forbid(&s.Import)
	forbid(&s.Apply)
}

func forbid[Req, Resp any](method *RPC[Req, Resp]) {
	*method = func(context.Context, *Req) (*Resp, error) { return nil, errOnlyPlans }
}

// FromV6 wraps a server in this process.
func FromV6(s tfprotov6.ProviderServer) *Server {
	return &Server{
		Schema:           s.GetProviderSchema,
		ValidateProvider: s.ValidateProviderConfig,
		Configure:        s.ConfigureProvider,
		Validate:         s.ValidateResourceConfig,
		Upgrade:          s.UpgradeResourceState,
		Import:           s.ImportResourceState,
		Read:             s.ReadResource,
		Plan:             s.PlanResourceChange,
		Apply:            s.ApplyResourceChange,
		ValidateData:     s.ValidateDataResourceConfig,
		ReadData:         s.ReadDataSource,
		IdentitySchemas:  s.GetResourceIdentitySchemas,
		UpgradeIdentity:  s.UpgradeResourceIdentity,
		CallFunction:     s.CallFunction,
		Close:            Stopping(s.StopProvider),
	}
}

// FromV5 wraps a server in this process. terraform-plugin-mux's tf5to6server would do
// the same, but each of its releases compiles against only a few of plugin-go's.
func FromV5(s tfprotov5.ProviderServer) *Server {
	out := &Server{Close: Stopping(s.StopProvider)}
	adapt(&out.Schema, s.GetProviderSchema)
	adapt(&out.ValidateProvider, s.PrepareProviderConfig)
	adapt(&out.Configure, s.ConfigureProvider)
	adapt(&out.Validate, s.ValidateResourceTypeConfig)
	adapt(&out.Upgrade, s.UpgradeResourceState)
	adapt(&out.Import, s.ImportResourceState)
	adapt(&out.Read, s.ReadResource)
	adapt(&out.Plan, s.PlanResourceChange)
	adapt(&out.Apply, s.ApplyResourceChange)
	adapt(&out.ValidateData, s.ValidateDataSourceConfig)
	adapt(&out.ReadData, s.ReadDataSource)
	adapt(&out.IdentitySchemas, s.GetResourceIdentitySchemas)
	adapt(&out.UpgradeIdentity, s.UpgradeResourceIdentity)
	adapt(&out.CallFunction, s.CallFunction)
	return out
}

func adapt[Req6, Resp6, Req5, Resp5 any](to *RPC[Req6, Resp6], method func(context.Context, *Req5) (*Resp5, error)) {
	*to = func(ctx context.Context, req *Req6) (*Resp6, error) {
		req5 := new(Req5)
		bridge.Copy(req5, req)
		resp5, err := method(ctx, req5)
		if resp5 == nil {
			return nil, err
		}
		resp := new(Resp6)
		bridge.Copy(resp, resp5)
		return resp, err
	}
}

// Stopping makes a call of StopProvider. In process, that ends the goroutine which SDKv2 keeps for each Configure.
func Stopping[Req, Resp any](stop func(context.Context, *Req) (*Resp, error)) func() {
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		// Nothing is left to do about a provider that fails to stop.
		_, _ = Guarded(ctx, "StopProvider", func() (*Resp, error) { return stop(ctx, new(Req)) })
	}
}
