package provider

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/idnorm/sdkid"
)

// naiveAggregator lower-cases its ID, and then asks a case-sensitive API for it.
func naiveAggregator() *schema.Resource { return newAggregator(createLowerCased) }

func createLowerCased(d *schema.ResourceData, api *client) error {
	err := createNamed(d, api, cloud.Object{})
	d.SetId(strings.ToLower(d.Id()))
	return err
}

func aggregator(old bool) *schema.Resource {
	r := newAggregator(func(d *schema.ResourceData, api *client) error { return createNamed(d, api, cloud.Object{}) })
	if old {
		r.CreateContext = inOrder(createLowerCased) // with no read-back, the ID reaches the state
		return r
	}
	r.SchemaVersion = 1
	r.StateUpgraders = []schema.StateUpgrader{{Version: 0, Type: r.CoreConfigSchema().ImpliedType(), Upgrade: sdkid.RestoreID("name")}}
	return r
}

func newAggregator(create func(*schema.ResourceData, *client) error) *schema.Resource {
	return crud{
		create:  create,
		flatten: func(d *schema.ResourceData, _ *client, _ *cloud.Object) error { return d.Set("name", d.Id()) },
	}.resource(map[string]*schema.Schema{"name": immutableString()})
}
