package story

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// A Server starts the provider acme.
type Server func() (tfprotov6.ProviderServer, error)

// Protocol5 serves a provider of the older protocol.
func Protocol5(factory func() (tfprotov5.ProviderServer, error)) Server {
	return func() (tfprotov6.ProviderServer, error) {
		server, err := factory()
		if err != nil {
			return nil, err
		}
		return tf5to6server.UpgradeServer(context.Background(), func() tfprotov5.ProviderServer { return server })
	}
}

// SDK serves an SDKv2 resource as acme_thing.
func SDK(r *schema.Resource) Server {
	return Protocol5(func() (tfprotov5.ProviderServer, error) {
		p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_thing": r}}
		return p.GRPCProvider(), p.InternalValidate()
	})
}

// InProcess is the server as plantest takes it.
func (s Server) InProcess(opts ...plantest.Option) plantest.Provider {
	return plantest.Proto6(s, opts...)
}

// Framework serves a framework resource, which must call itself acme_thing.
func Framework(r resource.Resource) Server {
	return FrameworkOf(func() resource.Resource { return r })
}

// FrameworkOf is [Framework] for constructors.
func FrameworkOf(resources ...func() resource.Resource) Server {
	return func() (tfprotov6.ProviderServer, error) {
		return providerserver.NewProtocol6WithError(host(resources))()
	}
}

type host []func() resource.Resource

func (host) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "acme"
}

func (host) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (host) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (host) DataSources(context.Context) []func() datasource.DataSource                        { return nil }
func (h host) Resources(context.Context) []func() resource.Resource                            { return h }
