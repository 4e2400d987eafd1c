package provider

import (
	"errors"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// naiveKey sends a budget only while there is one, so a removal never reaches the cloud.
func naiveKey() *schema.Resource {
	return newKey(func(d *schema.ResourceData, o *cloud.Object) {
		if budget, isSet := d.GetOk("max_budget"); isSet {
			o.Fields["max_budget"] = strconv.Itoa(budget.(int))
		}
	})
}

// key needs no helper: a lost write has one remedy, which is to send the value.
func key() *schema.Resource { return newKey(sendBudget) }

func sendBudget(d *schema.ResourceData, o *cloud.Object) {
	o.Fields["max_budget"] = strconv.Itoa(d.Get("max_budget").(int))
}

func newKey(update func(*schema.ResourceData, *cloud.Object)) *schema.Resource {
	return crud{
		create: func(d *schema.ResourceData, api *client) error {
			o := cloud.Object{Fields: map[string]string{}}
			sendBudget(d, &o)
			return createNamed(d, api, o)
		},
		update: func(d *schema.ResourceData, api *client) error {
			return api.Update(d.Id(), func(o *cloud.Object) { update(d, o) })
		},
		flatten: func(d *schema.ResourceData, _ *client, o *cloud.Object) error {
			budget, err := strconv.Atoi(o.Fields["max_budget"])
			return errors.Join(err, d.Set("name", d.Id()), d.Set("max_budget", budget))
		},
	}.resource(map[string]*schema.Schema{"name": immutableString(), "max_budget": {Type: schema.TypeInt, Optional: true}})
}
