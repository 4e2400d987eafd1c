package tagcore

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// IgnoreAttributes are the members of the ignore block, each a set of strings.
var IgnoreAttributes = []string{"keys", "key_prefixes", "key_suffixes"}

// ErrNoAttribute is what a Lookup returns for a name that the schema lacks.
var ErrNoAttribute = errors.New("not in the schema")

// A Lookup returns one attribute or block of a configuration, plan or state.
type Lookup func(name string) (cty.Value, error)

// Configure adds what the provider's configuration says. hooks names the
// calling package, for errors.
func (p *Policy) Configure(get Lookup, hooks string) error {
	for _, name := range p.DefaultAttributes {
		v, err := get(name)
		if err == nil {
			err = p.addDefaults(v)
		}
		if err != nil {
			return fmt.Errorf("provider attribute %q, named by tags.DefaultsAttribute: %w", name, err)
		}
	}
	attributes := p.DefaultAttributes
	found := len(attributes) > 0
	p.DefaultAttributes, p.Configured = nil, true
	for _, b := range []struct {
		name string
		read func(cty.Value) error
	}{{p.DefaultsBlock(), p.readDefaults}, {p.IgnoreBlock(), p.readIgnore}} {
		if slices.Contains(attributes, b.name) {
			continue // the provider's own default_tags is no block
		}
		v, err := get(b.name)
		if errors.Is(err, ErrNoAttribute) {
			continue
		}
		found = true
		if err == nil {
			v, err = onlyBlock(v)
		}
		if err == nil && !v.IsNull() {
			err = b.read(v)
		}
		if err != nil {
			return fmt.Errorf("provider block %q: %w", b.name, err)
		}
	}
	if !found {
		return fmt.Errorf("the provider's schema has no %q block: add %s.DefaultsBlock() under that name, and %s.IgnoreBlock() as %q, with the options given to Configure",
			p.DefaultsBlock(), hooks, hooks, p.IgnoreBlock())
	}
	return p.Err
}

// onlyBlock unwraps a list of at most one block. An unknown list, which is what
// a dynamic block with an unknown for_each gives, becomes an unknown block.
func onlyBlock(v cty.Value) (cty.Value, error) {
	ty := v.Type()
	switch {
	case ty.IsMapType():
		return v, errors.New("expected a block, found a map: name an attribute that holds defaults with tags.DefaultsAttribute")
	case v.IsNull() || !v.IsKnown() || ty.IsObjectType():
		return v, nil
	case !ty.IsListType() && !ty.IsSetType() && !ty.IsTupleType():
		return v, fmt.Errorf("expected a block, found %s", ty.FriendlyName())
	case v.LengthInt() == 0:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case v.LengthInt() > 1:
		return v, fmt.Errorf("at most one is allowed, found %d", v.LengthInt())
	}
	v = v.AsValueSlice()[0]
	if v.IsKnown() && !v.IsNull() && !v.Type().IsObjectType() {
		return v, fmt.Errorf("expected a block, found a list of %s", v.Type().FriendlyName())
	}
	return v, nil
}

func (p *Policy) addDefaults(v cty.Value) error {
	layer, err := ReadLayer(v)
	Add(&p.Defaults, layer)
	return err
}

func (p *Policy) readDefaults(block cty.Value) error {
	if !block.IsKnown() {
		return p.addDefaults(cty.DynamicVal)
	}
	if !block.Type().HasAttribute(p.Attribute()) {
		return fmt.Errorf("it has no attribute %q: build it with DefaultsBlock and the options given to Configure", p.Attribute())
	}
	return p.addDefaults(block.GetAttr(p.Attribute()))
}

func (p *Policy) readIgnore(block cty.Value) error {
	if !block.IsKnown() {
		p.IgnoreUnknown = true
		return nil
	}
	for i, rules := range []*[]string{&p.IgnoreKeys, &p.IgnorePrefixes, &p.IgnoreSuffixes} {
		name := IgnoreAttributes[i]
		if !block.Type().HasAttribute(name) {
			continue // the provider's own block may offer fewer
		}
		layer, err := ReadLayer(block.GetAttr(name))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		keys, whole := layer.Known()
		p.IgnoreUnknown = p.IgnoreUnknown || !whole
		Add(rules, slices.Sorted(maps.Keys(keys))...)
	}
	return nil
}

// CheckSchema says what a resource's schema lacks for the hooks. typeOf gives
// an attribute's type, or cty.NilType.
func (p *Policy) CheckSchema(typeOf func(name string) cty.Type, hooks string) error {
	for _, a := range [][2]string{{p.Attribute(), "Attribute"}, {p.AllAttribute(), "AllAttribute"}} {
		ty := typeOf(a[0])
		isSet := ty.IsSetType() || (ty.IsListType() && a[0] == p.Attribute())
		switch {
		case ty == cty.NilType:
			return fmt.Errorf("the resource's schema has no attribute %q: add %s.%s() under that name", a[0], hooks, a[1])
		case (!isSet && !ty.IsMapType()) || ty.ElementType() != cty.String:
			return fmt.Errorf("attribute %q is a %s: use %s.%s(), or the methods of tags.Policy for tags of another shape", a[0], ty.FriendlyName(), hooks, a[1])
		case isSet != p.StringSet:
			return fmt.Errorf("attribute %q is a %s: give tags.StringSet() to both the policy and %s.%s(), or to neither", a[0], ty.FriendlyName(), hooks, a[1])
		}
	}
	return nil
}

// CheckSensitive refuses a schema in which the merged attribute would print what
// the resource's own hides. own and all say which of the two are sensitive.
func (p *Policy) CheckSensitive(own, all bool, hooks string) error {
	if !own || all {
		return nil
	}
	return fmt.Errorf("attribute %q is sensitive, and %q would print its values: declare that one with %s.AllAttribute(tags.Sensitive())",
		p.Attribute(), p.AllAttribute(), hooks)
}
