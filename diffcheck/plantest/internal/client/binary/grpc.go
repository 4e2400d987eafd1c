package binary

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	// These register the protocols' messages. A generated copy of our own would clash with them.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/bridge"
)

// remote is the connection to one process.
type remote struct {
	conn    *grpc.ClientConn
	version int
	process *process
}

func newServer(r remote) *client.Server {
	var s client.Server
	bind(&s.Schema, r, "GetProviderSchema")
	bind(&s.ValidateProvider, r, "ValidateProviderConfig")
	bind(&s.Configure, r, "ConfigureProvider")
	bind(&s.Validate, r, "ValidateResourceConfig")
	bind(&s.Upgrade, r, "UpgradeResourceState")
	bind(&s.Import, r, "ImportResourceState")
	bind(&s.Read, r, "ReadResource")
	bind(&s.Plan, r, "PlanResourceChange")
	bind(&s.Apply, r, "ApplyResourceChange")
	bind(&s.ValidateData, r, "ValidateDataResourceConfig")
	bind(&s.ReadData, r, "ReadDataSource")
	bind(&s.IdentitySchemas, r, identitySchemas)
	bind(&s.UpgradeIdentity, r, "UpgradeResourceIdentity")
	bind(&s.CallFunction, r, "CallFunction")
	var stop client.RPC[tfprotov6.StopProviderRequest, tfprotov6.StopProviderResponse]
	bind(&stop, r, "StopProvider")
	s.Interrupt = client.Stopping(stop)
	return &s
}

const identitySchemas = "GetResourceIdentitySchemas"

// protocol5Names has the methods that protocol 6 has renamed.
var protocol5Names = map[string]string{
	"GetProviderSchema":          "GetSchema",
	"ValidateProviderConfig":     "PrepareProviderConfig",
	"StopProvider":               "Stop",
	"ConfigureProvider":          "Configure",
	"ValidateResourceConfig":     "ValidateResourceTypeConfig",
	"ValidateDataResourceConfig": "ValidateDataSourceConfig",
}

func bind[Req, Resp any](to *client.RPC[Req, Resp], r remote, name string) {
	if older, renamed := protocol5Names[name]; renamed && r.version == 5 {
		name = older
	}
	service := fmt.Sprintf("tfplugin%d.Provider", r.version)
	*to = func(ctx context.Context, req *Req) (*Resp, error) {
		in, out, err := messagesOf(service, name)
		if err != nil {
			return nil, err
		}
		bridge.Copy(in, req)
		err = r.conn.Invoke(ctx, "/"+service+"/"+name, in, out)
		// A provider from before identities has none.
		if status.Code(err) == codes.Unimplemented && name == identitySchemas {
			err = nil
		}
		if err != nil {
			return nil, r.process.explain(ctx, err)
		}
		resp := new(Resp)
		bridge.Copy(resp, out)
		return resp, nil
	}
}

// messagesOf returns an empty request and response of a method.
func messagesOf(service, name string) (in, out protoreflect.ProtoMessage, err error) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service + "." + name))
	if err != nil {
		return nil, nil, err
	}
	method := found.(protoreflect.MethodDescriptor)
	request, err := protoregistry.GlobalTypes.FindMessageByName(method.Input().FullName())
	if err != nil {
		return nil, nil, err
	}
	response, err := protoregistry.GlobalTypes.FindMessageByName(method.Output().FullName())
	if err != nil {
		return nil, nil, err
	}
	return request.New().Interface(), response.New().Interface(), nil
}

// lostConnection tells a dead connection from an error that the provider returned.
func lostConnection(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.Canceled || code == codes.Internal
}
