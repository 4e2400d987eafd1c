package provider

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/tags/sdktags"
)

// naiveMerge takes what is unknown for what is absent.
func naiveMerge(api *client, own map[string]string) map[string]string {
	all := map[string]string{}
	defaults, _, _ := api.tags.Plan(nil, nil) // nil while one is unknown
	maps.Copy(all, defaults)
	maps.Copy(all, own)
	return all
}

// naiveBucket merges with Get, which shows a map that holds an unknown as empty.
func naiveBucket() *schema.Resource {
	r := crud{
		create: func(d *schema.ResourceData, api *client) error {
			return createNamed(d, api, cloud.Object{Tags: naiveMerge(api, expandMap(d.Get("tags")))})
		},
		update: func(d *schema.ResourceData, api *client) error {
			return api.ReplaceTags(d.Id(), naiveMerge(api, expandMap(d.Get("tags"))))
		},
		flatten: func(d *schema.ResourceData, api *client, o *cloud.Object) error {
			own, defaults := maps.Clone(o.Tags), naiveMerge(api, nil)
			maps.DeleteFunc(own, func(k, v string) bool { return defaults[k] == v })
			return errors.Join(d.Set("name", d.Id()), d.Set("tags", own), d.Set("tags_all", o.Tags))
		},
	}.resource(map[string]*schema.Schema{
		"name": immutableString(), "note": {Type: schema.TypeString, Optional: true},
		"tags": sdktags.Attribute(), "tags_all": sdktags.AllAttribute(),
	})
	r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, meta any) error {
		return d.SetNew("tags_all", naiveMerge(meta.(*client), expandMap(d.Get("tags"))))
	}
	return r
}

// fwNaiveBucket differs from the fixed bucket in its plan alone, which skips
// unknown elements.
type fwNaiveBucket struct{ fwTagged }

func (r *fwNaiveBucket) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !req.Plan.Raw.IsNull() {
		all := naiveMerge(&r.api, knownMap(ctx, req.Plan, "tags", &resp.Diagnostics))
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("tags_all"), all)...)
	}
}
