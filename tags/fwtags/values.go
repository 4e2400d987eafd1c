package fwtags

import (
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/convert"
	"github.com/tfsteady/tfsteady/internal/fwplan"
	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags/internal/taghook"
)

const hooks = "fwtags"

// object is a raw configuration, plan or state. The hooks work on raw values,
// so they fit any model and any custom type.
type object struct {
	ty    tftypes.Object
	attrs map[string]tftypes.Value // empty if it is null
}

func objectOf(raw tftypes.Value) (object, error) {
	ty, ok := raw.Type().(tftypes.Object)
	if !ok {
		return object{}, errors.New("the request holds no object: pass its Config, Plan or State as the framework gave it")
	}
	if !raw.IsKnown() {
		return object{}, errors.New("the request's object is unknown")
	}
	return object{ty: ty, attrs: maps.Clone(tfvalue.Members(raw))}, nil
}

func (o object) raw() tftypes.Value { return tftypes.NewValue(o.ty, o.attrs) }

func (o object) get(name string) (cty.Value, error) {
	if _, ok := o.ty.AttributeTypes[name]; !ok {
		return cty.NilVal, tagcore.ErrNoAttribute
	}
	if v, ok := o.attrs[name]; ok {
		return convert.FromFramework(v)
	}
	return cty.NullVal(cty.DynamicPseudoType), nil
}

// holdsOnlyID reports whether a state is what the plainest importer leaves. The
// ID may be in an attribute of any name.
func (o object) holdsOnlyID() bool {
	set := 0
	for _, v := range o.attrs {
		if !v.IsNull() && !isEmptyBlocks(v) {
			set++
		}
	}
	return set <= 1
}

// isEmptyBlocks reports what Terraform makes of blocks that an importer leaves null.
func isEmptyBlocks(v tftypes.Value) bool {
	return tfvalue.IsSequence(v.Type()) && len(tfvalue.Elements(v)) == 0
}

func (o object) layer(name string) (tagcore.Layer, error) { return tagcore.Lookup(o.get).Layer(name) }

// put stores known tags, and the keys of others with the value given for them.
func (o object) put(name string, known map[string]string, order tagcore.Layer, others map[string]tftypes.Value) {
	ty := o.ty.AttributeTypes[name]
	if _, isMap := ty.(tftypes.Map); isMap {
		members := make(map[string]tftypes.Value, len(known)+len(others))
		maps.Copy(members, others)
		for k, v := range known {
			members[k] = tftypes.NewValue(tftypes.String, v)
		}
		o.attrs[name] = tftypes.NewValue(ty, members)
		return
	}
	members := make([]tftypes.Value, 0, len(known)+len(others))
	for _, k := range tagcore.Keys(known, order) {
		members = append(members, tftypes.NewValue(tftypes.String, k))
	}
	o.attrs[name] = tftypes.NewValue(ty, members)
}

// resourceHook checks raw's schema against the policy, runs f, and turns each
// error and any panic into a diagnostic at the tags attribute.
func resourceHook(policy tags.Policy, raw tftypes.Value, f func(*tagcore.Policy, object) error) (diags diag.Diagnostics) {
	p := taghook.Unwrap(policy)
	if p.Unknown {
		p = taghook.Unwrap(fitted(policy, raw))
	}
	run := func() (err error) {
		defer safe.Recover(&err, hooks)
		o, err := objectOf(raw)
		if err != nil {
			return err
		}
		if err := p.CheckSchema(func(name string) cty.Type {
			if ty, ok := o.ty.AttributeTypes[name]; ok {
				return convert.TypeFromProto(ty)
			}
			return cty.NilType
		}, hooks); err != nil {
			return err
		}
		return f(p, o)
	}
	if err := run(); err != nil {
		diags.AddAttributeError(path.Root(p.Attribute()), "Invalid "+p.Attribute(), err.Error())
	}
	return diags
}

// fitFlags gives p the options that the tags attribute was declared with.
func fitFlags(p *tagcore.Policy, plan tfsdk.Plan) {
	own := fwplan.Root(plan)[p.Attribute()]
	if own.Attribute == nil {
		return
	}
	p.Sensitive = p.Sensitive || own.Attribute.IsSensitive()
	p.CreateOnly = p.CreateOnly || isCreateOnly(own)
}

// priorState is nil for a resource that does not exist yet.
func priorState(p *tagcore.Policy, raw tftypes.Value) (*tagcore.State, object, error) {
	if raw.IsNull() {
		return nil, object{}, nil
	}
	o, err := objectOf(raw)
	if err != nil {
		return nil, o, err
	}
	s, err := p.ReadState(o.get)
	return s, o, err
}
