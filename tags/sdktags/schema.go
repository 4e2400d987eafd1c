// Package sdktags hooks a [tags.Policy] into terraform-plugin-sdk/v2.
//
// The provider declares [DefaultsBlock] and [IgnoreBlock] and calls [Configure].
// Each resource that opts in goes through [Attach], and calls [Changes] and [Set].
// The hooks are safe for concurrent use and never panic.
package sdktags

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags/internal/taghook"
)

// DefaultsBlock returns the provider's default_tags block. It equals that of
// fwtags under terraform-plugin-mux, which is why it has no descriptions: the
// two SDKs label their format differently.
func DefaultsBlock(opts ...tags.Option) *schema.Schema {
	p := taghook.New(opts)
	return block(map[string]*schema.Schema{p.Attribute(): optionalStrings(p.StringSet)})
}

// IgnoreBlock returns the provider's ignore_tags block, with keys, key_prefixes
// and key_suffixes. It equals that of fwtags under terraform-plugin-mux.
func IgnoreBlock(_ ...tags.Option) *schema.Schema {
	attrs := map[string]*schema.Schema{}
	for _, name := range tagcore.IgnoreAttributes {
		attrs[name] = optionalStrings(true)
	}
	return block(attrs)
}

// Attribute returns a resource's tags attribute. A resource that already has
// one should keep it.
func Attribute(opts ...tags.Option) *schema.Schema {
	p := taghook.New(opts)
	s := optionalStrings(p.StringSet)
	s.ForceNew = p.CreateOnly
	s.Sensitive = p.Sensitive
	s.Description = p.Description()
	return s
}

// AllAttribute returns a resource's tags_all attribute.
func AllAttribute(opts ...tags.Option) *schema.Schema {
	p := taghook.New(opts)
	s := optionalStrings(p.StringSet)
	s.Optional = false
	s.Computed = true
	s.Sensitive = p.Sensitive
	s.Description = p.AllDescription()
	return s
}

func block(attrs map[string]*schema.Schema) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: attrs}}
}

func optionalStrings(set bool) *schema.Schema {
	elem := &schema.Schema{Type: schema.TypeString}
	if set {
		return &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: elem, Set: hashing.Schema(elem)}
	}
	return &schema.Schema{Type: schema.TypeMap, Optional: true, Elem: elem}
}
