package provider

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// naiveStream reads a new stream at once, though the cloud takes a moment to show it.
func naiveStream() *schema.Resource { return newStream(readStream) }

func stream() *schema.Resource { return newStream(sdkguard.ReadBack(readStream, time.Minute)) }

func newStream(read schema.ReadContextFunc) *schema.Resource {
	r := crud{}.resource(map[string]*schema.Schema{"name": immutableString(), "note": {Type: schema.TypeString, Optional: true, ForceNew: true}})
	r.ReadContext = read
	r.CreateContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		o := cloud.Object{Fields: map[string]string{"note": d.Get("note").(string)}, Lag: 1}
		if err := createNamed(d, meta.(*client), o); err != nil {
			return diag.FromErr(err)
		}
		return read(ctx, d, meta)
	}
	return r
}

func readStream(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	o, err := meta.(*client).Get(d.Id())
	if errors.Is(err, cloud.ErrNotFound) {
		d.SetId("")
		return nil
	}
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(errors.Join(d.Set("name", d.Id()), d.Set("note", o.Fields["note"])))
}
