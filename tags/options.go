package tags

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
)

// An Option adjusts a [Policy]. The schema functions of sdktags and fwtags take
// the same options, and heed those that concern the schema.
type Option func(*tagcore.Policy)

// forPolicy makes an option that does nothing in a schema. The policy notes it, so that
// sdktags.Attach can refuse one that only it was given.
func forPolicy(name, arguments string, apply func(*tagcore.Policy)) Option {
	return func(p *tagcore.Policy) {
		tagcore.Add(&p.Given, tagcore.Given{Name: name, Arguments: arguments})
		apply(p)
	}
}

// Named replaces the noun "tags". With "labels", the attributes are labels and
// labels_all, and the provider blocks default_labels { labels } and ignore_labels.
func Named(noun string) Option { return func(p *tagcore.Policy) { p.Noun = noun } }

// StringSet is for tags that are a set of strings. In Go maps they are keys
// whose value is "".
func StringSet() Option { return func(p *tagcore.Policy) { p.StringSet = true } }

// CaselessKeys is for a cloud to which "Env" and "env" are one key. The state
// keeps the user's spelling, and using both in one place is an error.
func CaselessKeys() Option {
	return forPolicy("CaselessKeys", "", func(p *tagcore.Policy) { p.Caseless = true })
}

// CreateOnly is for a resource whose tags can be set only at creation. An edit of
// its own tags replaces it, and nothing else about tags does: neither a change of
// defaults, nor drift, nor an import.
func CreateOnly() Option { return func(p *tagcore.Policy) { p.CreateOnly = true } }

// Exclusive makes Terraform the owner of every tag: one that somebody else adds
// shows as drift, and the next apply removes it. Without it, such a tag is left
// alone. Pass it if the resource's Read has always stored every tag.
func Exclusive() Option {
	return forPolicy("Exclusive", "", func(p *tagcore.Policy) { p.Exclusive = true })
}

// Sensitive marks both attributes as sensitive, and keeps their keys out of errors.
func Sensitive() Option { return func(p *tagcore.Policy) { p.Sensitive = true } }

// Defaults adds default tags from the author's own source, such as the
// environment. Later defaults win; the provider block wins over those given to Configure.
func Defaults(tags map[string]string) Option {
	layer := tagcore.GoLayer(tags)
	return forPolicy("Defaults", fmt.Sprint(tags), func(p *tagcore.Policy) { tagcore.Add(&p.Defaults, layer) })
}

// DefaultsValue is [Defaults] for a value that may be unknown, wholly or in part.
// If it holds anything but strings, whatever uses the policy returns an error.
func DefaultsValue(tags cty.Value) Option {
	tags, _ = tags.UnmarkDeep()
	layer, err := tagcore.ReadLayer(tags)
	return forPolicy("DefaultsValue", "", func(p *tagcore.Policy) {
		if err != nil {
			p.Err = errors.Join(p.Err, fmt.Errorf("tags.DefaultsValue: %w", err))
			return
		}
		tagcore.Add(&p.Defaults, layer)
	})
}

// DefaultsAttribute makes Configure take default tags, which may be unknown,
// from a top-level attribute of the provider.
func DefaultsAttribute(name string) Option {
	return forPolicy("DefaultsAttribute", name, func(p *tagcore.Policy) { tagcore.Add(&p.DefaultAttributes, name) })
}

// NoDefaults drops the defaults added so far, for a resource that takes none.
func NoDefaults() Option {
	return forPolicy("NoDefaults", "", func(p *tagcore.Policy) { p.Defaults = nil })
}

// OmitDefaults leaves out the defaults with these keys.
func OmitDefaults(keys ...string) Option {
	return adding("OmitDefaults", keys, func(p *tagcore.Policy) *[]string { return &p.Omitted })
}

// IgnoreKeys ignores the tags with these keys. An ignored tag is never shown and
// never removed, and configuring one is an error.
func IgnoreKeys(keys ...string) Option {
	return adding("IgnoreKeys", keys, func(p *tagcore.Policy) *[]string { return &p.IgnoreKeys })
}

// IgnorePrefixes ignores the keys that start with one of these. An empty prefix
// matches nothing.
func IgnorePrefixes(prefixes ...string) Option {
	return adding("IgnorePrefixes", prefixes, func(p *tagcore.Policy) *[]string { return &p.IgnorePrefixes })
}

// IgnoreSuffixes ignores the keys that end with one of these. An empty suffix
// matches nothing.
func IgnoreSuffixes(suffixes ...string) Option {
	return adding("IgnoreSuffixes", suffixes, func(p *tagcore.Policy) *[]string { return &p.IgnoreSuffixes })
}

// IgnoreFunc ignores the keys for which f, which may be called concurrently, is true.
func IgnoreFunc(f func(key string) bool) Option {
	return forPolicy("IgnoreFunc", fmt.Sprintf("%p", f), func(p *tagcore.Policy) {
		if f != nil {
			tagcore.Add(&p.IgnoreFuncs, f)
		}
	})
}

// RequireKeys fails a plan whose merged tags lack one of these keys.
func RequireKeys(keys ...string) Option {
	return adding("RequireKeys", keys, func(p *tagcore.Policy) *[]string { return &p.Required })
}

// Validate fails a plan with f's error. f gets a copy of the merged tags once
// they are all known, which may be only in the plan made during apply.
func Validate(f func(all map[string]string) error) Option {
	return forPolicy("Validate", fmt.Sprintf("%p", f), func(p *tagcore.Policy) {
		if f != nil {
			tagcore.Add(&p.Validators, f)
		}
	})
}

func adding(name string, values []string, to func(*tagcore.Policy) *[]string) Option {
	values = slices.Clone(values)
	given := make([]tagcore.Given, len(values))
	for i, value := range values {
		given[i] = tagcore.Given{Name: name, Arguments: value}
	}
	return func(p *tagcore.Policy) {
		tagcore.Add(&p.Given, given...)
		tagcore.Add(to(p), values...)
	}
}
