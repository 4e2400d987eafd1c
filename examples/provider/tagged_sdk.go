package provider

import (
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/sdktags"
)

func (k taggedKind) sdkResource(old bool) *schema.Resource {
	own := sdktags.Attribute(k.opts...)
	own.Computed = k.own == computedAttribute
	if k.own == defaultedAttribute {
		own.Default = map[string]any{}
	}
	attrs := map[string]*schema.Schema{"name": immutableString(), "note": {Type: schema.TypeString, Optional: true}, k.attribute(): own}
	ownFlatten := func(d *schema.ResourceData, _ *client, o *cloud.Object) error {
		return errors.Join(d.Set("name", d.Id()), d.Set(k.attribute(), k.flat(o.Tags)))
	}
	if old {
		return crud{
			create: func(d *schema.ResourceData, api *client) error {
				return createNamed(d, api, cloud.Object{Tags: expandMap(d.Get("tags"))})
			},
			update: func(d *schema.ResourceData, api *client) error {
				return api.ReplaceTags(d.Id(), expandMap(d.Get("tags")))
			},
			flatten: ownFlatten,
		}.resource(attrs)
	}

	r := crud{
		create: func(d *schema.ResourceData, api *client) error {
			change, err := sdktags.Changes(d, k.policy(api))
			if err != nil {
				return err
			}
			return createNamed(d, api, cloud.Object{Tags: change.All, KeyCase: k.keyCase})
		},
		update: func(d *schema.ResourceData, api *client) error {
			change, err := sdktags.Changes(d, k.policy(api))
			if err != nil {
				return err
			}
			return k.retag(api, d.Id(), change)
		},
		flatten: func(d *schema.ResourceData, api *client, o *cloud.Object) error {
			return errors.Join(ownFlatten(d, api, o), sdktags.Set(d, k.policy(api), o.Tags))
		},
	}.resource(attrs)
	return sdktags.Attach(r, func(meta any) tags.Policy { return k.policy(meta.(*client)) }, k.opts...)
}
