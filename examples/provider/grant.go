package provider

import (
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/idnorm/sdkid"
)

// grant has a composite ID, any part of which may hold the separator.
func grant() *schema.Resource {
	r := crud{
		create: func(d *schema.ResourceData, api *client) error {
			id, err := idnorm.Join(",", d.Get("principal").(string), d.Get("action").(string), d.Get("target").(string))
			if err != nil {
				return err
			}
			d.SetId(id)
			return api.Create(id, cloud.Object{})
		},
		flatten: func(d *schema.ResourceData, _ *client, _ *cloud.Object) error {
			parts, err := idnorm.Split(d.Id(), ",", 3)
			if err != nil {
				return err
			}
			return errors.Join(d.Set("principal", parts[0]), d.Set("action", parts[1]), d.Set("target", parts[2]))
		},
	}.resource(map[string]*schema.Schema{"principal": immutableString(), "action": immutableString(), "target": immutableString()})
	r.Importer = sdkid.Importer(",", "principal", "action", "target")
	return r
}
