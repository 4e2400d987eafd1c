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
		if _, taken := visible[key]; taken && key != k || p.hidden(key) != nil {
			continue
		}
		visible[key] = ""
		if !p.StringSet {
			visible[key] = cty.NormalizeString(remote[k])
		}
	}
	return visible, p.Err
}

// Read shares the remote tags out between the two attributes. The prior state
// says who owns a key: the defaults may be unknown by now, or already changed.
func (p *Policy) Read(prior State, remote map[string]string) (State, error) {
	visible, err := p.Visible(remote)
	if err != nil {
		return State{}, err
	}
	own, managed := p.spellings(prior.Tags), p.spellings(prior.managed())
	// A resource that merely has no tags has an empty merged attribute.
	imported := len(own) == 0 && prior.All == nil
	var defaults map[string]Tag
	if len(own) == 0 && len(managed) == 0 {
		defaults, _, _ = p.merge(Layer{}) // the plan reports what is wrong with them
	}
	next := State{Tags: map[string]string{}, All: make(map[string]string, len(visible))}
	for _, key := range slices.Sorted(maps.Keys(visible)) {
		id, value := p.identity(key), visible[key]
		ownKey, isOwn := own[id]
		managedKey, isManaged := managed[id]
		d, isDefault := defaults[id]
		switch {
		case isOwn && isManaged:
			next.Tags[ownKey], next.All[managedKey] = value, value
		case isOwn:
			next.Tags[ownKey], next.All[ownKey] = value, value
		case isManaged:
			next.All[managedKey] = value
		case isDefault && (!d.Value.IsKnown() || d.Value.AsString() == value):
			next.All[d.Key] = value
		case p.IgnoreUnknown:
		case p.CreateOnly && !imported:
			next.All[key] = value // in Tags it would replace the resource
		default:
			next.Tags[key], next.All[key] = value, value
		}
	}
	return next, nil
}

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
