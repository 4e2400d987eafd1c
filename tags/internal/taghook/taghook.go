// Package taghook lets the two sets of hooks see inside a tags.Policy.
package taghook

import (
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
)

// Unwrap returns a copy of what p holds.
func Unwrap(p tags.Policy) (core *tagcore.Policy) {
	p.With(func(c *tagcore.Policy) { core = c })
	return core
}

// New returns what a policy with these options holds.
func New(opts []tags.Option) *tagcore.Policy { return Unwrap(tags.Policy{}.With(opts...)) }

// Wrap is the inverse of Unwrap.
func Wrap(core *tagcore.Policy) tags.Policy {
	return tags.Policy{}.With(func(c *tagcore.Policy) { *c = *core })
}
