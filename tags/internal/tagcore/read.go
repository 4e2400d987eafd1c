package tagcore

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// Visible returns the remote tags that are not ignored, as Terraform spells them.
func (p *Policy) Visible(remote map[string]string) (visible map[string]string, err error) {
	defer safe.Recover(&err, "reading "+p.Attribute())
	visible = make(map[string]string, len(remote))
	// Sorted, so that the same one wins whenever two keys normalise alike.
	for _, k := range slices.Sorted(maps.Keys(remote)) {
		key := cty.NormalizeString(k)
		if _, taken := visible[key]; (taken && key != k) || p.ignored(key) != nil {
			continue
		}
		visible[key] = ""
		if !p.StringSet {
			visible[key] = cty.NormalizeString(remote[k])
		}
	}
	return visible, p.Err
}

// Refresh shares the remote tags out between the two attributes. The prior state
// says who owns a key: the defaults may be unknown by now, or already changed.
func (p *Policy) Refresh(prior State, remote map[string]string) (_ State, err error) {
	defer safe.Recover(&err, "reading "+p.Attribute())
	visible, err := p.Visible(remote)
	if err != nil {
		return State{}, err
	}
	if p.CreateOnly {
		return p.refreshCreateOnly(prior, visible), nil
	}
	next, strangers := p.keepOwners(prior, visible)
	if p.Exclusive {
		p.adopt(next, strangers, len(prior.managed()) == 0)
	} else {
		p.adoptDefaults(next, strangers)
	}
	return next, nil
}

// Import is Refresh for an object that Terraform takes over, with all its tags.
func (p *Policy) Import(prior State, remote map[string]string) (_ State, err error) {
	defer safe.Recover(&err, "reading "+p.Attribute())
	visible, err := p.Visible(remote)
	if err != nil {
		return State{}, err
	}
	next, strangers := p.keepOwners(prior, visible)
	p.adopt(next, strangers, true)
	return next, nil
}

// keepOwners gives each key of prior its remote value, under the spelling that
// prior has. The other remote tags are the strangers.
func (p *Policy) keepOwners(prior State, visible map[string]string) (next State, strangers map[string]string) {
	own := p.spellings(prior.Tags)
	managed := p.spellings(prior.managed())
	next = State{Tags: map[string]string{}, All: make(map[string]string, len(managed))}
	strangers = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(visible)) {
		id, value := p.identity(key), visible[key]
		ownKey, isOwn := own[id]
		managedKey, isManaged := managed[id]
		if isOwn {
			next.Tags[ownKey] = value
		}
		switch {
		case isManaged:
			next.All[managedKey] = value
		case isOwn:
			next.All[ownKey] = value
		default:
			strangers[key] = value
		}
	}
	return next, strangers
}

// adopt makes the strangers the resource's own, so that the plan shows the removal
// of those not configured. With spotDefaults, one that may be a default counts as one.
func (p *Policy) adopt(next State, strangers map[string]string, spotDefaults bool) {
	var defaults map[string]Tag
	if spotDefaults {
		defaults = p.defaults()
	}
	for key, value := range strangers {
		d, isDefault := defaults[p.identity(key)]
		switch {
		case isDefault && (!d.Value.IsKnown() || d.Value.AsString() == value):
			next.All[d.Key] = value
		case p.IgnoreUnknown, p.addedByCloud(key):
			// Not ours to remove, or not surely.
		default:
			next.Tags[key] = value
			next.All[key] = value
		}
	}
}

// adoptDefaults records the strangers that the plan would set anyway. An unknown
// default may turn out null, and would then remove somebody else's tag.
func (p *Policy) adoptDefaults(next State, strangers map[string]string) {
	if len(strangers) == 0 {
		return
	}
	defaults := p.defaults()
	for key, value := range strangers {
		d, isDefault := defaults[p.identity(key)]
		if isDefault && d.Value.IsKnown() && d.Value.AsString() == value {
			next.All[d.Key] = value
		}
	}
}

// defaults returns the default tags by identity.
func (p *Policy) defaults() map[string]Tag {
	merged, _, _ := p.merge(Layer{}) // the plan reports what is wrong with them
	return merged
}

// spellings returns the keys of tags by identity.
func (p *Policy) spellings(tags map[string]string) map[string]string {
	byIdentity := make(map[string]string, len(tags))
	for k := range tags {
		id := p.identity(k)
		if other, ok := byIdentity[id]; !ok || k < other {
			byIdentity[id] = k
		}
	}
	return byIdentity
}

// Keys lists the keys of tags, those of order first, since a provider's own
// attribute may be a list.
func Keys(tags map[string]string, order Layer) []string {
	rest := maps.Clone(tags)
	keys := make([]string, 0, len(tags))
	for _, t := range order.Tags {
		if _, ok := tags[t.Key]; ok {
			keys = append(keys, t.Key)
			delete(rest, t.Key)
		}
	}
	return append(keys, slices.Sorted(maps.Keys(rest))...)
}
