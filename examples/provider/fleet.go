package provider

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/sdktags"
)

// fleet has tags as key/value blocks with a flag each, so it calls the policy's
// methods itself.
func fleet() *schema.Resource {
	tag := &schema.Resource{Schema: map[string]*schema.Schema{
		"key":       {Type: schema.TypeString, Required: true},
		"value":     {Type: schema.TypeString, Required: true},
		"propagate": {Type: schema.TypeBool, Optional: true},
	}}
	r := crud{
		create: func(d *schema.ResourceData, api *client) error {
			if err := createNamed(d, api, cloud.Object{}); err != nil {
				return err
			}
			return retagFleet(d, api)
		},
		update: retagFleet,
		flatten: func(d *schema.ResourceData, api *client, o *cloud.Object) error {
			own, _ := expandTagBlocks(d.Get("tag"))
			prior := tags.State{Tags: own, All: expandMap(d.Get("tags_all"))}
			if d.Get("name") == "" {
				prior = tags.State{} // only an import lacks the name
			}
			state, err := api.tags.Read(prior, o.Tags)
			var blocks []any
			for k, v := range state.Tags {
				blocks = append(blocks, map[string]any{"key": k, "value": v, "propagate": slices.Contains(o.Lists["propagate"], k)})
			}
			return errors.Join(err, d.Set("name", d.Id()), d.Set("tag", blocks), d.Set("tags_all", state.All))
		},
	}.resource(map[string]*schema.Schema{
		"name":     immutableString(),
		"tag":      {Type: schema.TypeSet, Optional: true, Elem: tag, Set: hashing.Resource(tag)},
		"tags_all": sdktags.AllAttribute(),
	})
	r.CustomizeDiff = planFleet
	return r
}

func expandTagBlocks(v any) (own map[string]string, propagated []string) {
	own = map[string]string{}
	for _, e := range v.(*schema.Set).List() {
		block := e.(map[string]any)
		own[block["key"].(string)] = block["value"].(string)
		if block["propagate"].(bool) {
			propagated = append(propagated, block["key"].(string))
		}
	}
	return own, propagated
}

func planFleet(_ context.Context, d *schema.ResourceDiff, meta any) error {
	if presence, err := sdkguard.Lookup(d, "tag"); err != nil || presence == sdkguard.Unknown {
		return errors.Join(err, d.SetNewComputed("tags_all"))
	}
	own, _ := expandTagBlocks(d.Get("tag"))
	all, known, err := meta.(*client).tags.Plan(nil, own)
	if err != nil || (known && maps.Equal(all, expandMap(d.Get("tags_all")))) {
		return err
	}
	return d.SetNewComputed("tags_all") // SetNew would lose an empty value
}

func retagFleet(d *schema.ResourceData, api *client) error {
	before, _ := d.GetChange("tags_all")
	own, propagated := expandTagBlocks(d.Get("tag"))
	change, err := api.tags.Change(&tags.State{All: expandMap(before)}, own)
	if err != nil {
		return err
	}
	return errors.Join(
		api.Tag(d.Id(), change.Set, change.Remove),
		api.Update(d.Id(), func(o *cloud.Object) { o.Lists = map[string][]string{"propagate": propagated} }),
		d.Set("tags_all", change.All),
	)
}
