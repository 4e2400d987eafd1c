package fwtags_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/fwtags"
)

var remote map[string]string // the cloud

type acme struct{}

func (acme) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "acme"
}

func (acme) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Blocks = map[string]providerschema.Block{"default_tags": fwtags.DefaultsBlock(), "ignore_tags": fwtags.IgnoreBlock()}
}

func (acme) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData, resp.Diagnostics = fwtags.Configure(ctx, req.Config)
}

func (acme) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (acme) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return &bucket{} }}
}

type bucket struct{ policy tags.Policy }

func (*bucket) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_bucket"
}

func (*bucket) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"tags": fwtags.Attribute(), "tags_all": fwtags.AllAttribute()}
}

func (b *bucket) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	b.policy, _ = req.ProviderData.(tags.Policy)
}

func (b *bucket) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	fwtags.ModifyPlan(ctx, b.policy, req, resp)
}

func (b *bucket) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	change, diags := fwtags.Changes(ctx, b.policy, req.Plan, nil)
	if resp.Diagnostics.Append(diags...); !diags.HasError() {
		remote, resp.State.Raw = change.All, req.Plan.Raw
	}
}

func (b *bucket) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics.Append(fwtags.Set(ctx, b.policy, req.State, &resp.State, remote)...)
}

func (b *bucket) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	change, diags := fwtags.Changes(ctx, b.policy, req.Plan, &req.State)
	if resp.Diagnostics.Append(diags...); !diags.HasError() {
		remote, resp.State.Raw = change.Apply(remote), req.Plan.Raw
	}
}

func (*bucket) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func Example() {
	server := func() (tfprotov6.ProviderServer, error) { return providerserver.NewProtocol6WithError(acme{})() }
	report, err := plantest.Run(context.Background(), plantest.Proto6(server), plantest.Step{Config: `
		provider "acme" {
			default_tags { tags = { Team = unknown("data") } }
		}
		resource "acme_bucket" "b" { tags = { Name = "logs" } }
	`})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(remote, report.Err())
	// Output: map[Name:logs Team:data] <nil>
}
