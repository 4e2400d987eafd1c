// Package tags gives any provider default tags that survive unknown values.
//
// A resource has two attributes: tags, which its user writes, and tags_all,
// which adds the provider's defaults. A [Policy] decides what to plan, what to
// send to the cloud and how to read the answer back. Packages sdktags and fwtags
// hook it into each SDK; for tags of another shape, call its methods yourself.
package tags

import "github.com/tfsteady/tfsteady/tags/internal/tagcore"

// Policy holds defaults, ignore rules, cloud rules and attribute names. It is
// immutable and safe for concurrent use. The zero value has no defaults or rules
// and uses the names tags and tags_all.
//
// A resource derives its own from the provider's with [Policy.With], and gives
// that one to every hook.
type Policy struct{ core tagcore.Policy }

// UnknownPolicy stands in for the provider's policy until Configure can build it,
// as when Configure returns early on an unknown token. Its defaults and ignore
// rules are unknown, so tags_all is planned as unknown. The zero Policy would plan
// it without the defaults, and the apply would fail.
func UnknownPolicy() Policy {
	return Policy{core: tagcore.Policy{
		Unknown:       true,
		Defaults:      []tagcore.Layer{{Open: true}},
		IgnoreUnknown: true,
	}}
}

// With returns a copy of p with the options applied in order.
func (p Policy) With(opts ...Option) Policy {
	for _, opt := range opts {
		if opt != nil {
			opt(&p.core)
		}
	}
	return p
}

// State is what a resource stores about its tags.
type State struct {
	// Tags are the resource's own tags.
	Tags map[string]string
	// All adds the defaults. If it is empty, as in state from before tags_all
	// existed, it counts as equal to Tags.
	All map[string]string
}

// Plan merges the resource's tags with the defaults and checks the result
// against the policy's rules. prior is nil for a resource that is to be created.
// If known is false, a default is unknown, and the merged tags must be planned
// as unknown.
func (p Policy) Plan(prior *State, resource map[string]string) (all map[string]string, known bool, err error) {
	plan, err := p.core.Plan((*tagcore.State)(prior), tagcore.GoLayer(resource))
	if err != nil || !plan.Whole() {
		return nil, false, err
	}
	return plan.Known, true, nil
}

// Change returns what Create or Update has to send to give a resource the
// planned tags and the defaults. prior is nil in Create.
func (p Policy) Change(prior *State, resource map[string]string) (Change, error) {
	c, err := p.core.Change((*tagcore.State)(prior), tagcore.GoLayer(resource))
	return Change(c), err
}

// Read returns the state to store for the tags that the cloud reports.
//
// A key keeps the owner and spelling that it has in prior. A key that is in neither
// prior nor the defaults is left out, unless the policy is [Exclusive].
//
// Pass the zero State on import, and only then: it adopts every visible tag. Those
// that equal a default go into All alone. For a resource that merely has no tags,
// pass an empty map.
func (p Policy) Read(prior State, remote map[string]string) (State, error) {
	read := p.core.Refresh
	if prior.Tags == nil && prior.All == nil {
		read = p.core.Import
	}
	s, err := read(tagcore.State(prior), remote)
	return State(s), err
}

// Visible returns the remote tags that are neither ignored nor reserved, which
// is what a data source shows.
func (p Policy) Visible(remote map[string]string) (map[string]string, error) {
	return p.core.Visible(remote)
}
