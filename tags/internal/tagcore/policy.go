package tagcore

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/idnorm"
)

// Policy is copied by value. Its slices are shared, so they grow only through Add.
type Policy struct {
	Noun       string
	StringSet  bool
	Caseless   bool
	CreateOnly bool
	Exclusive  bool
	Sensitive  bool
	Configured bool // it has been through Configure
	Unknown    bool // it stands in for one that Configure has yet to build

	Defaults          []Layer // later ones win
	DefaultAttributes []string
	Omitted           []string

	IgnoreKeys, IgnorePrefixes, IgnoreSuffixes []string
	IgnoreFuncs                                []func(key string) bool
	IgnoreUnknown                              bool

	Cloud      Cloud
	Required   []string
	Validators []func(map[string]string) error

	// Storable says why the SDK in use cannot keep a key in state, if it cannot.
	Storable func(key string) error

	// Given lists the options that have been applied, but for those that concern the schema.
	Given []Given
	Err   error // from an option, which cannot return it
}

// Given is one option. Arguments is only for telling it from others of its name.
type Given struct{ Name, Arguments string }

// Cloud is what the policy needs of a cloud's rules.
type Cloud struct {
	Name                 string
	MaxTags              int
	Reserved             []string
	Adds                 func(key string) bool // the cloud adds this key by itself
	Caseless             bool
	CheckKey, CheckValue func(string) error
}

// Add appends without writing to an array that another policy may share.
func Add[T any](s *[]T, more ...T) { *s = slices.Concat(*s, more) }

// Attribute is the name of the resource's own tags.
func (p *Policy) Attribute() string {
	if p.Noun == "" {
		return "tags"
	}
	return p.Noun
}

// AllAttribute is the name of the merged tags.
func (p *Policy) AllAttribute() string { return p.Attribute() + "_all" }

// DefaultsBlock is the name of the provider block with the defaults.
func (p *Policy) DefaultsBlock() string { return "default_" + p.Attribute() }

// IgnoreBlock is the name of the provider block with the ignore rules.
func (p *Policy) IgnoreBlock() string { return "ignore_" + p.Attribute() }

// Description and AllDescription document the two attributes on both SDKs.
func (p *Policy) Description() string {
	return fmt.Sprintf("The %s of this resource. They override the provider's %s.", p.Attribute(), p.DefaultsBlock())
}

// AllDescription is described at [Policy.Description].
func (p *Policy) AllDescription() string {
	return fmt.Sprintf("All %s of this resource, including the provider's %s.", p.Attribute(), p.DefaultsBlock())
}

// IsCaseless reports whether keys that differ only in case are one key.
func (p *Policy) IsCaseless() bool { return p.Caseless || p.Cloud.Caseless }

// Identity gives keys that are the same tag the same string. Terraform
// normalises every string to NFC, and clouds do not.
func Identity(key string, caseless bool) string {
	if caseless {
		return idnorm.Key(key)
	}
	return cty.NormalizeString(key)
}

func (p *Policy) identity(key string) string { return Identity(key, p.IsCaseless()) }

func (p *Policy) matches(key string, patterns []string, match func(key, pattern string) bool) (string, bool) {
	for _, pattern := range patterns {
		if pattern != "" && match(p.identity(key), p.identity(pattern)) {
			return pattern, true
		}
	}
	return "", false
}

func (p *Policy) addedByCloud(key string) bool {
	return p.Cloud.Adds != nil && p.Cloud.Adds(key)
}

// quote names a key in an error, unless the tags are sensitive.
func (p *Policy) quote(key string) string {
	if p.Sensitive {
		return "(sensitive)"
	}
	return strconv.Quote(key)
}

func equal(a, b string) bool { return a == b }

// ignored says why a key is neither shown nor removed, if it is not.
func (p *Policy) ignored(key string) error {
	const conflict = "it is both configured and ignored"
	if prefix, ok := p.matches(key, p.Cloud.Reserved, strings.HasPrefix); ok {
		return fmt.Errorf("%s reserves the prefix %q", p.Cloud.Name, prefix)
	}
	if _, ok := p.matches(key, p.IgnoreKeys, equal); ok {
		return fmt.Errorf("%s, as one of the keys of %s", conflict, p.IgnoreBlock())
	}
	if prefix, ok := p.matches(key, p.IgnorePrefixes, strings.HasPrefix); ok {
		return fmt.Errorf("%s, by the prefix %q of %s", conflict, prefix, p.IgnoreBlock())
	}
	if suffix, ok := p.matches(key, p.IgnoreSuffixes, strings.HasSuffix); ok {
		return fmt.Errorf("%s, by the suffix %q of %s", conflict, suffix, p.IgnoreBlock())
	}
	for _, f := range p.IgnoreFuncs {
		if f(key) {
			return errors.New(conflict + ", by a rule of the provider")
		}
	}
	if p.Storable != nil {
		return p.Storable(key)
	}
	return nil
}
