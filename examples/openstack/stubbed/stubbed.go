// Package stubbed is the OpenStack provider with its plan logic intact and every
// API call taken out, so that a finding can be replayed without a cloud.
package stubbed

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"
)

// Provider returns a provider whose Create makes up an ID, and whose other
// operations, Configure included, do nothing.
func Provider() *schema.Provider {
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{}}
	for name, r := range openstack.Provider().ResourcesMap {
		stub := &schema.Resource{
			Schema: r.SchemaMap(), SchemaVersion: r.SchemaVersion, CustomizeDiff: r.CustomizeDiff, Timeouts: r.Timeouts,
			ReadContext: nothing, DeleteContext: nothing,
			CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
				d.SetId("id-1")
				return nil
			},
		}
		if r.UpdateContext != nil {
			stub.UpdateContext = nothing
		}
		p.ResourcesMap[name] = stub
	}
	return p
}
