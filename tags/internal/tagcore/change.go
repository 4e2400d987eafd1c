package tagcore

import (
	"fmt"
	"maps"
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

// Unconfirmed is the value of a key that an update was about to set, and that the cloud may or may not have.
const Unconfirmed = "(unconfirmed)"

// AfterFailure is the merged attribute to store when an update to the planned tags has
// failed at some point. Every key that may be in the cloud through Terraform stays
// managed, so that a later apply can remove it. The next refresh finds the real values.
func AfterFailure(prior *State, planned map[string]string) map[string]string {
	all := make(map[string]string, len(planned))
	for key := range planned {
		all[key] = Unconfirmed
	}
	maps.Copy(all, prior.managed())
	return all
}

// TracksKeys reports whether a key that the state forgets would stay in the cloud for good.
func (p *Policy) TracksKeys() bool { return !p.Exclusive && !p.CreateOnly }

// Unsettled returns the tags that a change adds, and those that it removes with their prior values.
func Unsettled(prior *State, change Change) map[string]string {
	before := prior.managed()
	unsettled := map[string]string{}
	for key, value := range change.Set {
		if _, existed := before[key]; !existed {
			unsettled[key] = value
		}
	}
	for _, key := range change.Remove {
		unsettled[key] = before[key]
	}
	return unsettled
}

// Present returns those of the tags that the cloud has, with the same value.
func (p *Policy) Present(tags, remote map[string]string) map[string]string {
	if len(tags) == 0 {
		return nil
	}
	visible, _ := p.Visible(remote) // Read reports what is wrong with the policy
	spelled := p.spellings(visible)
	present := map[string]string{}
	for key, value := range tags {
		if remoteKey, found := spelled[p.identity(key)]; found && visible[remoteKey] == value {
			present[key] = value
		}
	}
	return present
}

// Manage adds to a refreshed state each of the tags that it does not manage yet.
func (p *Policy) Manage(next State, tags map[string]string) {
	managed := p.spellings(next.All)
	for key, value := range tags {
		if _, isManaged := managed[p.identity(key)]; !isManaged {
			next.All[key] = value
		}
	}
}
