package provider

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// An instance is resized in place within its family, and rebuilt otherwise.
func changesFamily(_ context.Context, d *schema.ResourceDiff, _ any) bool {
	before, after := d.GetChange("type")
	family, _, _ := strings.Cut(before.(string), ".")
	return after != "" && !strings.HasPrefix(after.(string), family+".")
}

// It can leave a dedicated host, but not move onto one.
func movesToHost(_ context.Context, d *schema.ResourceDiff, _ any) bool {
	return d.HasChange("host") && d.Get("host") != ""
}

// Its disk grows, and never shrinks.
func shrinks(_, old, new string, _ *schema.ResourceData) bool {
	before, _ := strconv.Atoi(old)
	after, _ := strconv.Atoi(new)
	return after < before
}

// naiveInstance takes an unknown value, which reads as "" or 0, for no change.
func naiveInstance() *schema.Resource {
	r := newInstance(shrinks)
	r.CustomizeDiff = customdiff.All(customdiff.ForceNewIf("type", changesFamily), customdiff.ForceNewIf("host", movesToHost))
	return r
}

func instance() *schema.Resource {
	r := newInstance(sdkguard.Suppress(shrinks))
	r.CustomizeDiff = customdiff.All(sdkguard.ForceNewIf("type", changesFamily), sdkguard.ForceNewIf("host", movesToHost))
	return r
}

func newInstance(suppress schema.SchemaDiffSuppressFunc) *schema.Resource {
	fields := func(d *schema.ResourceData) map[string]string {
		return map[string]string{"type": d.Get("type").(string), "host": d.Get("host").(string), "disk_gb": strconv.Itoa(d.Get("disk_gb").(int))}
	}
	return crud{
		create: func(d *schema.ResourceData, api *client) error {
			return createNamed(d, api, cloud.Object{Fields: fields(d)})
		},
		update: func(d *schema.ResourceData, api *client) error {
			return api.Update(d.Id(), func(o *cloud.Object) { o.Fields = fields(d) })
		},
		flatten: func(d *schema.ResourceData, _ *client, o *cloud.Object) error {
			disk, err := strconv.Atoi(o.Fields["disk_gb"])
			return errors.Join(err, d.Set("name", d.Id()), d.Set("arn", "arn:example:"+d.Id()),
				d.Set("type", o.Fields["type"]), d.Set("host", o.Fields["host"]), d.Set("disk_gb", disk))
		},
	}.resource(map[string]*schema.Schema{
		"name":    immutableString(),
		"arn":     {Type: schema.TypeString, Computed: true},
		"type":    {Type: schema.TypeString, Required: true},
		"host":    {Type: schema.TypeString, Optional: true},
		"disk_gb": {Type: schema.TypeInt, Optional: true, DiffSuppressFunc: suppress},
	})
}
