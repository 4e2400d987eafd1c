// Package taghook opens a tags.Policy for the two sets of hooks.
package taghook

import (
	"github.com/tfsteady/tfsteady/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags"
)

// Open returns a copy of what p holds.
func Open(p tags.Policy) (core *tagcore.Policy) {
	p.With(func(c *tagcore.Policy) { core = c })
	return core
}

// New returns what a policy with these options holds.
func New(opts []tags.Option) *tagcore.Policy { return Open(tags.Policy{}.With(opts...)) }

// Close is the inverse of Open.
func Close(core *tagcore.Policy) tags.Policy {
	return tags.Policy{}.With(func(c *tagcore.Policy) { *c = *core })
}
