// Package sdkdiff converts the diffs of terraform-plugin-sdk/v2 for [diffcheck.Legacy].
package sdkdiff

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// From returns a copy of d, or nil if d is nil. Nil attributes are left out.
func From(d *terraform.InstanceDiff) *diffcheck.Diff {
	if d == nil {
		return nil
	}
	out := &diffcheck.Diff{
		Attributes:     make(map[string]diffcheck.AttrDiff, len(d.Attributes)),
		Destroy:        d.Destroy,
		DestroyTainted: d.DestroyTainted,
	}
	for k, a := range d.Attributes {
		if a != nil {
			out.Attributes[k] = diffcheck.AttrDiff{
				Old: a.Old, New: a.New,
				NewComputed: a.NewComputed, NewRemoved: a.NewRemoved, RequiresNew: a.RequiresNew, Sensitive: a.Sensitive,
			}
		}
	}
	return out
}
