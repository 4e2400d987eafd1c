package sdktags

import (
	"errors"
	"fmt"

	hcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/convert"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags/internal/taghook"
)

const hooks = "sdktags"

var errNilData = errors.New("the ResourceData is nil")

// data is what ResourceData and ResourceDiff have in common.
type data interface {
	sdkvalue.Data

	Id() string
	Get(key string) any
	GetChange(key string) (old, new any)
	GetRawState() hcty.Value
}

// open returns the policy's core, after checking the resource's schema against it.
func open[D data](d D, policy tags.Policy) (*tagcore.Policy, error) {
	p := taghook.Unwrap(policy)
	if !p.StringSet {
		p.Storable = storable
	}
	attributes, err := sdkvalue.SchemaOf(d)
	if err != nil {
		return nil, err
	}
	err = p.CheckSchema(func(name string) cty.Type { return typeOf(name, attributes[name]) }, hooks)
	if err != nil {
		return nil, err
	}
	p.Sensitive = p.Sensitive || attributes[p.Attribute()].Sensitive
	p.CreateOnly = p.CreateOnly || attributes[p.AllAttribute()].ForceNew
	return p, nil
}

func typeOf(name string, attribute *schema.Schema) cty.Type {
	if attribute == nil {
		return cty.NilType
	}
	object := schema.InternalMap{name: attribute}.CoreConfigSchema().ImpliedType()
	return convert.FromSDK(hcty.NullVal(object.AttributeType(name))).Type()
}

func storable(key string) error {
	if key == "%" || key == "#" {
		return errors.New("the plugin SDK cannot store this key, which it uses for the size of a collection")
	}
	return nil
}

// lookup reads from raw, or through get if raw is null, as it is in unit tests.
func lookup(raw hcty.Value, get func(string) any) tagcore.Lookup {
	return func(name string) (cty.Value, error) {
		if raw.IsNull() {
			if v := get(name); v != nil {
				return fromGet(v), nil
			}
		} else if raw.Type().HasAttribute(name) {
			return convert.FromSDK(raw.GetAttr(name)), nil
		}
		return cty.NilVal, tagcore.ErrNoAttribute
	}
}

// priorState never sees what the provider's own flattening has set.
func priorState[D data](d D, p *tagcore.Policy) (*tagcore.State, error) {
	return p.ReadState(lookup(d.GetRawState(), func(name string) any {
		old, _ := d.GetChange(name)
		return old
	}))
}

func fromGet(v any) cty.Value {
	switch v := v.(type) {
	case nil:
		return cty.NullVal(cty.DynamicPseudoType)
	case *schema.Set:
		return fromGet(v.List())
	case []any:
		members := make([]cty.Value, len(v))
		for i, e := range v {
			members[i] = fromGet(e)
		}
		return cty.TupleVal(members)
	case map[string]any:
		members := make(map[string]cty.Value, len(v))
		for k, e := range v {
			members[k] = fromGet(e)
		}
		return cty.ObjectVal(members)
	}
	if v == sdkvalue.Unknown {
		return cty.UnknownVal(cty.String)
	}
	return cty.StringVal(fmt.Sprint(v))
}

// forSet gives tags the form that Set and SetNew take.
func forSet(p *tagcore.Policy, values map[string]string, order tagcore.Layer) any {
	if p.StringSet {
		return tagcore.Keys(values, order)
	}
	out := make(map[string]any, len(values))
	for k, v := range values {
		out[k] = v
	}
	return out
}
