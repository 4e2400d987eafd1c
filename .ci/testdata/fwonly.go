// A provider that has only the framework, and uses every package meant for one.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/idnorm/fwid"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/fwtags"
)

type acme struct{ policy tags.Policy }

func (*acme) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {}

func (*acme) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Blocks = map[string]providerschema.Block{"default_tags": fwtags.DefaultsBlock()}
}

func (p *acme) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	p.policy, resp.Diagnostics = fwtags.Configure(ctx, req.Config)
}

func (*acme) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p *acme) Resources(context.Context) []func() resource.Resource {
	return fwguard.Reconcile([]func() resource.Resource{func() resource.Resource { return thing{p} }})
}

type thing struct{ provider *acme }

func (thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_thing"
}

func (thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true, CustomType: fwid.Type{}}, "tags": fwtags.Attribute(), "tags_all": fwtags.AllAttribute(),
	}
}

func (t thing) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	fwtags.ModifyPlan(ctx, t.provider.policy, req, resp)
}

func (thing) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (thing) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (thing) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (thing) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func main() {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" {
		log.Fatal(providerserver.Serve(context.Background(), func() provider.Provider { return &acme{tags.UnknownPolicy()} }, providerserver.ServeOpts{Address: "example.test/a/acme"}))
	}
	p := plantest.Proto6(func() (tfprotov6.ProviderServer, error) { return providerserver.NewProtocol6(&acme{})(), nil })
	report, runErr := plantest.Run(context.Background(), p, plantest.Step{Config: `
provider "acme" {
  default_tags {
    tags = { Team = unknown("data") }
  }
}
resource "acme_thing" "a" {
  name = "A"
}`})
	id, joinErr := idnorm.Join(",", idnorm.Preserve("CORP", "corp"), "x")
	if err := errors.Join(runErr, report.Err(), joinErr); err != nil {
		log.Fatal(err)
	}
	found := 0
	for range logscan.Scan(strings.NewReader("a.b: diffs didn't match during apply.")) {
		found++
	}
	fmt.Printf("the plan holds; %s; %d finding\n", id, found)
}
