// Command terraform-provider-acme is the faulty SDKv2 provider of docs/walkthrough-sdkv2.md. Its API is a folder.
package main

import (
	"context"
	"errors"
	"os"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: provider})
}

func provider() *schema.Provider {
	return &schema.Provider{
		Schema:       map[string]*schema.Schema{"folder": {Type: schema.TypeString, Required: true}},
		ResourcesMap: map[string]*schema.Resource{"acme_site": site()},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			folder := d.Get("folder").(string)
			return &cloud.Cloud{Dir: folder}, diag.FromErr(os.MkdirAll(folder, 0o700))
		},
	}
}

func site() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":    {Type: schema.TypeString, Required: true, ForceNew: true},
			"note":    {Type: schema.TypeString, Optional: true},
			"aliases": {Type: schema.TypeSet, Optional: true, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}},
		},
		CreateContext: create,
		ReadContext:   read,
		UpdateContext: update,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, api any) diag.Diagnostics {
			return diag.FromErr(api.(*cloud.Cloud).Delete(d.Id()))
		},
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

func expand(d *schema.ResourceData, o *cloud.Object) {
	if note, isSet := d.GetOk("note"); isSet {
		o.Fields["note"] = note.(string)
	}
	o.Lists = map[string][]string{}
	for _, alias := range d.Get("aliases").(*schema.Set).List() {
		o.Lists["aliases"] = append(o.Lists["aliases"], alias.(string))
	}
}

func create(ctx context.Context, d *schema.ResourceData, api any) diag.Diagnostics {
	o := cloud.Object{Fields: map[string]string{}, Lag: 1} // the API takes a moment to show a new site
	expand(d, &o)
	if err := api.(*cloud.Cloud).Create(d.Get("name").(string), o); err != nil {
		return diag.FromErr(err)
	}
	d.SetId(d.Get("name").(string))
	return read(ctx, d, api)
}

func update(ctx context.Context, d *schema.ResourceData, api any) diag.Diagnostics {
	if err := api.(*cloud.Cloud).Update(d.Id(), func(o *cloud.Object) { expand(d, o) }); err != nil {
		return diag.FromErr(err)
	}
	return read(ctx, d, api)
}

func read(_ context.Context, d *schema.ResourceData, api any) diag.Diagnostics {
	o, err := api.(*cloud.Cloud).Get(d.Id())
	if errors.Is(err, cloud.ErrNotFound) {
		d.SetId("")
		return nil
	}
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(errors.Join(d.Set("name", d.Id()), d.Set("note", o.Fields["note"]), d.Set("aliases", o.Lists["aliases"])))
}
