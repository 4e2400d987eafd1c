package redact

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// place is what the schema and the names say of one part of a configuration or a state.
type place struct {
	ty    cty.Type            // dynamic where it is not known
	block *tfjson.SchemaBlock // of the object here, or of each object in the collection here
	path  string
	// names is path without the keys of maps, and isMarked says whether a state lists that as sensitive.
	names    string
	isMarked func(names string) bool

	sensitive bool // by the schema or by sensitive(), here or further out
	named     bool // by its name
	invented  bool // no name counts
}

func objectPlace(block *tfjson.SchemaBlock) place {
	return place{ty: cty.DynamicPseudoType, block: block}
}

func (p place) hidesText() bool { return p.sensitive || p.named }
func (p place) hidesKeys() bool { return p.sensitive && p.ty.IsMapType() }
func (p place) isDynamic() bool { return p.ty == cty.DynamicPseudoType && p.block == nil }

// holdsSecret reports whether anything at or under p is sensitive.
func (p place) holdsSecret() bool {
	return p.hidesText() || (p.block != nil && tfschema.Has(p.block, isSensitive))
}

// element goes into a list, a set or a map.
func (p place) element() place {
	if p.ty.IsCollectionType() {
		p.ty = p.ty.ElementType()
	} else {
		p.ty = cty.DynamicPseudoType
	}
	return p
}

// member goes into an object or a map.
func (p place) member(name string) place {
	inner := place{ty: cty.DynamicPseudoType, path: p.path + "." + name, sensitive: p.sensitive, invented: p.invented}
	inner.names, inner.isMarked = p.names, p.isMarked
	inner.named = !p.invented && namedSecret(inner.path, name)
	switch {
	case p.ty.IsMapType():
		inner.ty, inner.block = p.ty.ElementType(), p.block
		inner.named = inner.named || p.named
		return inner
	case p.ty.IsObjectType() && p.ty.HasAttribute(name):
		inner.ty = p.ty.AttributeType(name)
	}
	inner.names += "." + name
	inner.sensitive = inner.sensitive || (p.isMarked != nil && p.isMarked(inner.names))
	if p.block != nil {
		if a := p.block.Attributes[name]; a != nil && a.AttributeType == cty.Number {
			inner.sensitive = inner.sensitive || (!p.invented && secretname.IsPlainly(name))
		}
		inner.block, _ = tfschema.Nested(p.block, name)
		inner.sensitive = inner.sensitive || isSensitive(p.block.Attributes[name])
	}
	return inner
}

// loosened is for an expression that p's value is only made from, and whose shape is not known.
func (p place) loosened() place {
	return place{ty: cty.DynamicPseudoType, path: p.path, sensitive: p.holdsSecret(), invented: p.invented}
}
