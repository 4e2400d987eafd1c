package tagcore

import (
	"fmt"
	"slices"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// Change has the fields of tags.Change, so that it converts to it.
type Change struct {
	All, Set     map[string]string
	Remove       []string
	CaselessKeys bool
}

// Change works out what to send to the cloud. prior is nil for a new resource.
func (p *Policy) Change(prior *State, resource Layer) (c Change, err error) {
	defer safe.Recover(&err, "changing "+p.Attribute())
	plan, err := p.Plan(prior, resource)
	if err != nil {
		return Change{}, err
	}
	if !plan.Whole() {
		return Change{}, fmt.Errorf("%s is not known yet, so there is nothing to send: ask for the change in Create or Update", p.AllAttribute())
	}
	c = Change{All: map[string]string{}, Set: map[string]string{}, CaselessKeys: p.IsCaseless()}
	kept := make(map[string]bool, len(plan.Known))
	for k, v := range plan.Known {
		c.All[k] = v
		kept[p.identity(k)] = true
		if old, ok := plan.Prior[k]; !ok || old != v {
			c.Set[k] = v
		}
	}
	for k := range plan.Prior {
		if !kept[p.identity(k)] && p.ignored(k) == nil {
			c.Remove = append(c.Remove, k)
		}
	}
	slices.Sort(c.Remove)
	return c, nil
}

// AfterFailure is the state to store when an update to the planned tags has failed
// at some point. Every key that may be in the cloud through Terraform stays managed,
// so that a later apply can remove it. The next refresh finds the real values.
func AfterFailure(prior State, planned map[string]string) State {
	all := make(map[string]string, len(planned))
	for k := range planned {
		all[k] = ""
	}
	for k, v := range prior.managed() {
		all[k] = v
	}
	return State{Tags: prior.Tags, All: all}
}
