// Command terraform-provider-acme is the faulty provider of docs/walkthrough.md. It has no API.
package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: provider})
}

func provider() *schema.Provider {
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_site": site()}}
}

func site() *schema.Resource {
	text := &schema.Schema{Type: schema.TypeString}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":    {Type: schema.TypeString, Required: true},
			"host":    {Type: schema.TypeString, Computed: true},
			"aliases": {Type: schema.TypeSet, Optional: true, Computed: true, Elem: text},
			"zones":   {Type: schema.TypeSet, Optional: true, Computed: true, ForceNew: true, Elem: text},
		},
		CustomizeDiff: planHost,
		CreateContext: store,
		ReadContext:   schema.NoopContext,
		UpdateContext: store,
		DeleteContext: schema.NoopContext,
	}
}

func planHost(_ context.Context, d *schema.ResourceDiff, _ any) error {
	return d.SetNew("host", d.Get("name").(string)+".test")
}

func store(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	d.SetId("site-1")
	return diag.FromErr(d.Set("host", d.Get("name").(string)+".test"))
}
