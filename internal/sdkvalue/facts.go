package sdkvalue

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// facts describe an element in terms that Get's values and raw values share: for
// each non-zero leaf, that it is there and what it holds. The first survives a
// StateFunc. A map's entry is there even if it is zero, as in { gpu = "" }.
type facts []string

func isValue(fact string) bool { return strings.HasSuffix(fact, `"`) }

func (f *facts) addLeaf(path string, v any) {
	if n, isInt := v.(int); isInt {
		v = float64(n)
	}
	if v != nil && v != "" && v != 0.0 && v != false {
		*f = append(*f, path, path+"="+strconv.Quote(fmt.Sprint(v)))
	}
}

func (f *facts) addEntry(path, key string) (entry string) {
	entry = path + "[" + strconv.Quote(key) + "]"
	*f = append(*f, entry+"?")
	return entry
}

// addGo takes a value from Get, to which a block and a map are both a Go map. ty
// tells them apart. If it is not known, a Go map is a block unless it lies in one.
func (f *facts) addGo(path string, v any, ty hcty.Type) {
	switch v := v.(type) {
	case map[string]any:
		for name, member := range v {
			if ty.IsMapType() {
				f.addLeaf(f.addEntry(path, name), member)
			} else {
				f.addGo(path+"."+name, member, attributeType(ty, name, member))
			}
		}
	case *schema.Set:
		f.addGo(path, v.List(), ty)
	case []any:
		elementType := hcty.DynamicPseudoType
		if ty.IsCollectionType() {
			elementType = ty.ElementType()
		}
		for _, element := range v {
			*f = append(*f, path+"[]")
			f.addGo(path+"[]", element, elementType)
		}
	default:
		f.addLeaf(path, v)
	}
}

func attributeType(block hcty.Type, name string, v any) hcty.Type {
	if block.IsObjectType() && block.HasAttribute(name) {
		return block.AttributeType(name)
	}
	if _, isMap := v.(map[string]any); isMap {
		return hcty.Map(hcty.String)
	}
	return hcty.DynamicPseudoType
}

// addRaw takes a raw value, and the text that stands for an unknown string.
func (f *facts) addRaw(path string, v hcty.Value, unknown string) {
	ty := v.Type()
	switch {
	case !v.IsKnown() && ty == hcty.String:
		f.addLeaf(path, unknown)
	case v.IsNull() || !v.IsKnown():
	case ty == hcty.String:
		f.addLeaf(path, v.AsString())
	case ty == hcty.Bool:
		f.addLeaf(path, v.True())
	case ty == hcty.Number:
		n, _ := v.AsBigFloat().Float64()
		f.addLeaf(path, n)
	case ty.IsObjectType():
		for name, member := range v.AsValueMap() {
			f.addRaw(path+"."+name, member, unknown)
		}
	case ty.IsMapType():
		for key, member := range v.AsValueMap() {
			if !member.IsNull() && (member.IsKnown() || unknown != "") {
				f.addRaw(f.addEntry(path, key), member, unknown)
			}
		}
	default:
		for _, element := range v.AsValueSlice() {
			*f = append(*f, path+"[]")
			f.addRaw(path+"[]", element, unknown)
		}
	}
}

// shared counts the facts that two sorted lists have in common.
func shared(a, b facts) (n int) {
	for len(a) > 0 && len(b) > 0 {
		switch c := strings.Compare(a[0], b[0]); {
		case c < 0:
			a = a[1:]
		case c > 0:
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
			n++
		}
	}
	return n
}

// goFacts describes v as an element of the same set as these raw ones.
func goFacts(v any, siblings []hcty.Value) facts {
	ty := hcty.DynamicPseudoType
	if len(siblings) > 0 {
		ty = siblings[0].Type()
	}
	var f facts
	f.addGo("", v, ty)
	slices.Sort(f)
	return f
}

func rawFacts(v hcty.Value, unknown string) facts {
	var f facts
	f.addRaw("", v, unknown)
	slices.Sort(f)
	return f
}

// Empty reports whether v has only zero values, and no nested block or map entry.
func Empty(v any) bool { return len(goFacts(v, nil)) == 0 }

// Same reports whether two values from Get hold the same, whatever their order.
func Same(a, b any) bool { return slices.Equal(goFacts(a, nil), goFacts(b, nil)) }
