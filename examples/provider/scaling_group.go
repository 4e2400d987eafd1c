package provider

import (
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// Where a group has subnets, they decide its zones.
func hasSubnets(_, _, _ string, d *schema.ResourceData) bool {
	_, ok := d.GetOk("subnets")
	return ok
}

// naiveScalingGroup takes unknown subnets for none, and plans the configured zones.
func naiveScalingGroup() *schema.Resource { return newScalingGroup(hasSubnets) }

func scalingGroup() *schema.Resource {
	r := newScalingGroup(sdkguard.Suppress(func(k, old, new string, d *schema.ResourceData) bool {
		// GetOk alone would find the stored subnets after the user has removed them.
		subnets, _ := sdkguard.Lookup(d, "subnets")
		return subnets == sdkguard.Known && hasSubnets(k, old, new, d)
	}))
	r.CustomizeDiff = sdkguard.DependsOn("availability_zones", "subnets")
	return r
}

func newScalingGroup(suppress schema.SchemaDiffSuppressFunc) *schema.Resource {
	zones := optionalStrings(schema.TypeSet)
	zones.Computed, zones.DiffSuppressFunc = true, suppress
	lists := func(d *schema.ResourceData) map[string][]string {
		subnets, zones := expandSet(d.Get("subnets")), expandSet(d.Get("availability_zones"))
		if len(subnets) > 0 {
			zones = nil
		}
		for _, subnet := range subnets {
			zones = append(zones, "zone-"+strings.TrimPrefix(subnet, "subnet-"))
		}
		return map[string][]string{"subnets": subnets, "zones": zones}
	}
	return crud{
		create: func(d *schema.ResourceData, api *client) error {
			return createNamed(d, api, cloud.Object{Lists: lists(d)})
		},
		update: func(d *schema.ResourceData, api *client) error {
			return api.Update(d.Id(), func(o *cloud.Object) { o.Lists = lists(d) })
		},
		flatten: func(d *schema.ResourceData, _ *client, o *cloud.Object) error {
			return errors.Join(d.Set("name", d.Id()), d.Set("subnets", o.Lists["subnets"]), d.Set("availability_zones", o.Lists["zones"]))
		},
	}.resource(map[string]*schema.Schema{"name": immutableString(), "subnets": optionalStrings(schema.TypeSet), "availability_zones": zones})
}
