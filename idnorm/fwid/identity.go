package fwid

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// KeepIdentity gives each attribute of [Type] in next the spelling that it has in
// prior. Call it last in Read and Update, with req.Identity and resp.Identity. The
// framework compares identities exactly, whatever their type, and fails a refresh
// in which one is respelled.
func KeepIdentity(_ context.Context, prior, next *tfsdk.ResourceIdentity) (diags diag.Diagnostics) {
	if prior == nil || next == nil || !tfvalue.Present(prior.Raw) || !tfvalue.Present(next.Raw) {
		return nil
	}
	err := safe.Do("fwid.KeepIdentity", func() {
		stored := tfvalue.Members(prior.Raw)
		members := maps.Clone(tfvalue.Members(next.Raw))
		for name, attribute := range next.Schema.GetAttributes() {
			t, isID := attribute.GetType().(Type)
			if isID && t.sameRaw(stored[name], members[name]) {
				members[name] = stored[name]
			}
		}
		next.Raw = tftypes.NewValue(next.Raw.Type(), members)
	})
	if err != nil {
		diags.AddError("Cannot keep the identity", err.Error())
	}
	return diags
}

func (t Type) sameRaw(a, b tftypes.Value) bool {
	return tfvalue.Present(a) && tfvalue.Present(b) && t.same(tfvalue.Text(a), tfvalue.Text(b))
}
