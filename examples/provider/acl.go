package provider

import (
	"errors"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// acl has no plan logic at all, and still fails on an unknown in one of its sets. The
// naive and the fixed resource are the same: only sdkguard.Server tells them apart.
func acl() *schema.Resource {
	grant := &schema.Resource{Schema: map[string]*schema.Schema{
		"id":       {Type: schema.TypeString, Required: true},
		"role":     {Type: schema.TypeString, Optional: true},
		"priority": {Type: schema.TypeInt, Optional: true},
	}}
	regions := optionalStrings(schema.TypeSet)
	regions.Computed = true
	return crud{
		create: func(d *schema.ResourceData, api *client) error { return createNamed(d, api, expandACL(d)) },
		update: func(d *schema.ResourceData, api *client) error {
			o := expandACL(d)
			return api.Put(d.Id(), &o)
		},
		flatten: func(d *schema.ResourceData, _ *client, o *cloud.Object) error {
			var grants []any
			for _, id := range o.Lists["grantees"] {
				priority, _ := strconv.Atoi(o.Fields[id]) // expandACL wrote it
				grants = append(grants, map[string]any{"id": id, "role": o.Fields[id+"/role"], "priority": priority})
			}
			return errors.Join(d.Set("name", d.Id()), d.Set("grant", grants), d.Set("regions", o.Lists["regions"]))
		},
	}.resource(map[string]*schema.Schema{
		"name":    immutableString(),
		"note":    {Type: schema.TypeString, Optional: true},
		"grant":   {Type: schema.TypeSet, Optional: true, Elem: grant},
		"regions": regions,
	})
}

func expandACL(d *schema.ResourceData) cloud.Object {
	o := cloud.Object{Fields: map[string]string{}, Lists: map[string][]string{"regions": expandSet(d.Get("regions"))}}
	for _, element := range d.Get("grant").(*schema.Set).List() {
		grant := element.(map[string]any)
		id := grant["id"].(string)
		o.Lists["grantees"] = append(o.Lists["grantees"], id)
		o.Fields[id+"/role"] = grant["role"].(string)
		o.Fields[id] = strconv.Itoa(grant["priority"].(int))
	}
	return o
}
