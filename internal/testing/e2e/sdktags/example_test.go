package sdktags_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/sdktags"
)

func Example() {
	var remote map[string]string // the cloud
	policy := func(meta any) tags.Policy { return meta.(tags.Policy) }
	write := func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		change, err := sdktags.Changes(d, policy(meta))
		if err != nil {
			return diag.FromErr(err)
		}
		remote = change.Apply(remote)
		d.SetId("b")
		return nil
	}
	server := func() (tfprotov5.ProviderServer, error) {
		return schema.NewGRPCProviderServer(&schema.Provider{
			Schema: map[string]*schema.Schema{"default_tags": sdktags.DefaultsBlock(), "ignore_tags": sdktags.IgnoreBlock()},
			ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
				p, err := sdktags.Configure(d)
				return p, diag.FromErr(err)
			},
			ResourcesMap: map[string]*schema.Resource{"acme_bucket": {
				Schema:        map[string]*schema.Schema{"tags": sdktags.Attribute(), "tags_all": sdktags.AllAttribute()},
				CustomizeDiff: sdktags.CustomizeDiff(policy),
				CreateContext: write,
				UpdateContext: write,
				ReadContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
					return diag.FromErr(sdktags.Set(d, policy(meta), remote))
				},
				DeleteContext: schema.NoopContext,
			}},
		}), nil
	}

	report, err := plantest.Run(context.Background(), plantest.Proto5(server), plantest.Step{Config: `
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
