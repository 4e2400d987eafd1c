package sdkvalue

import (
	"strconv"
	"strings"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Code is the step of a key that names the element e of set.
func Code(set *schema.Set, e any) string {
	return strings.TrimPrefix(strconv.Itoa(set.F(e)), "-")
}

// At returns the part of a raw value that key names, which is null if it is not
// there. It fails if root is null, or if key leads through an unknown or a set.
func At(root hcty.Value, key string) (hcty.Value, bool) {
	v, steps := root, strings.Split(key, ".")
	for at, step := range steps {
		if root.IsNull() || !v.IsKnown() {
			return v, false
		}
		switch i, err := strconv.Atoi(step); {
		case v.Type().IsObjectType() && v.Type().HasAttribute(step):
			if v.IsNull() {
				v = hcty.NullVal(v.Type().AttributeType(step))
			} else {
				v = v.GetAttr(step)
			}
		case v.Type().IsListType() && err == nil && i >= 0:
			v = member(v, hcty.NumberIntVal(int64(i)))
		case v.Type().IsMapType(): // its values are primitives, so the rest is one key
			return member(v, hcty.StringVal(strings.Join(steps[at:], "."))), true
		default:
			return v, false
		}
	}
	return v, true
}

func member(collection, index hcty.Value) hcty.Value {
	if collection.IsNull() || collection.HasIndex(index).False() {
		return hcty.NullVal(collection.Type().ElementType())
	}
	return collection.Index(index)
}
