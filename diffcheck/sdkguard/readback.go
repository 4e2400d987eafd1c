package sdkguard

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/poll"
)

// ReadBack wraps a Read for an API that is slow to show a new object. It cures "Root
// object was present, but now absent". Call the result wherever Create and Update call Read.
//
// During an apply, a Read that clears the ID is tried again, with pauses that grow from
// 100 ms to 5 s. At the timeout, or when ctx ends, it is an error and the ID stays, so the
// object is not orphaned. A refresh passes through, and still sees a deletion.
func ReadBack(read schema.ReadContextFunc, timeout time.Duration) schema.ReadContextFunc {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		if read == nil || d == nil {
			return diag.Errorf("sdkguard.ReadBack: the Read function or its data is nil")
		}
		id := d.Id()
		isApplying := d.IsNewResource() || !d.GetRawPlan().IsNull()
		if !isApplying || id == "" {
			return read(ctx, d, meta)
		}

		var diags diag.Diagnostics
		isDone := false
		// Read gets the caller's own context: the timeout is for waiting, and must not cut a slow Read short.
		poll.Until(ctx, timeout, func(context.Context) bool {
			diags = read(ctx, d, meta)
			isDone = d.Id() != "" || diags.HasError()
			if d.Id() == "" {
				d.SetId(id)
			}
			return isDone
		})
		if isDone {
			return diags
		}
		why := fmt.Sprintf("Read did not find it within %s", timeout)
		if ctx.Err() != nil {
			why = fmt.Sprintf("the wait for it was cut short (%v)", ctx.Err())
		}
		return diag.Diagnostics{{
			Severity: diag.Error,
			Summary:  "The object could not be read back",
			Detail:   "The object was written, and is kept in the state, but it could not be read back: " + why + ".",
		}}
	}
}
