// Package fwtags hooks a [tags.Policy] into terraform-plugin-framework.
//
// The provider declares [DefaultsBlock] and [IgnoreBlock] and calls [Configure].
// Each resource that opts in declares [AllAttribute] beside [Attribute] or its
// own tags attribute, and uses [ModifyPlan], [Changes] and [Set]. The hooks are
// safe for concurrent use and never panic.
package fwtags

import (
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags/internal/taghook"
)

// DefaultsBlock returns the provider's default_tags block. It equals that of
// sdktags under terraform-plugin-mux, which is why it has no descriptions: the
// two SDKs label their format differently.
func DefaultsBlock(opts ...tags.Option) providerschema.Block {
	p := taghook.New(opts)
	return block(p.StringSet, p.Attribute())
}

// IgnoreBlock returns the provider's ignore_tags block, with keys, key_prefixes
// and key_suffixes. It equals that of sdktags under terraform-plugin-mux.
func IgnoreBlock(_ ...tags.Option) providerschema.Block {
	return block(true, tagcore.IgnoreAttributes...)
}

// Attribute returns a resource's tags attribute. A resource that already has one
// may keep it. Under [tags.CreateOnly] it should not: this one is also Computed,
// so that it can plan no change between unset and empty.
func Attribute(opts ...tags.Option) schema.Attribute {
	p := taghook.New(opts)
	if p.StringSet {
		a := schema.SetAttribute{ElementType: types.StringType, Optional: true, Sensitive: p.Sensitive, Description: p.Description()}
		if p.CreateOnly {
			a.Computed = true
			a.PlanModifiers = []planmodifier.Set{replaceOnEdit{p}}
		}
		return a
	}
	a := schema.MapAttribute{ElementType: types.StringType, Optional: true, Sensitive: p.Sensitive, Description: p.Description()}
	if p.CreateOnly {
		a.Computed = true
		a.PlanModifiers = []planmodifier.Map{replaceOnEdit{p}}
	}
	return a
}

// AllAttribute returns a resource's tags_all attribute.
func AllAttribute(opts ...tags.Option) schema.Attribute {
	p := taghook.New(opts)
	if p.StringSet {
		return schema.SetAttribute{ElementType: types.StringType, Computed: true, Sensitive: p.Sensitive, Description: p.AllDescription()}
	}
	return schema.MapAttribute{ElementType: types.StringType, Computed: true, Sensitive: p.Sensitive, Description: p.AllDescription()}
}

func block(sets bool, names ...string) providerschema.Block {
	attrs := map[string]providerschema.Attribute{}
	for _, name := range names {
		attrs[name] = providerschema.MapAttribute{ElementType: types.StringType, Optional: true}
		if sets {
			attrs[name] = providerschema.SetAttribute{ElementType: types.StringType, Optional: true}
		}
	}
	return providerschema.ListNestedBlock{NestedObject: providerschema.NestedBlockObject{Attributes: attrs}}
}
