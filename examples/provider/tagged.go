package provider

import (
	"maps"
	"slices"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/tags"
)

// taggedKind is one of the ways in which real APIs and providers treat tags.
// Each is a resource on both SDKs.
type taggedKind struct {
	name        string
	opts        []tags.Option
	keyCase     cloud.KeyCase
	replacesAll bool // the API has no call to set or remove single tags
	labels      bool
	own         ownAttribute
}

// ownAttribute is how a provider declared tags before it had default tags.
type ownAttribute int

const (
	plainAttribute ownAttribute = iota
	computedAttribute
	defaultedAttribute
)

var taggedKinds = []taggedKind{
	{name: "bucket", opts: []tags.Option{tags.Enforce(tags.AWS()), tags.Exclusive()}},
	{name: "table", opts: []tags.Option{tags.Enforce(tags.AWS())}, replacesAll: true},
	{name: "group", opts: []tags.Option{tags.Enforce(tags.Azure())}, keyCase: cloud.Lowered, replacesAll: true},
	{name: "role", opts: []tags.Option{tags.CaselessKeys()}, keyCase: cloud.Preserved},
	{name: "object", opts: []tags.Option{tags.Enforce(objectRules()), tags.OmitDefaults("Backup")}},
	{name: "snapshot", opts: []tags.Option{tags.CreateOnly()}},
	{name: "queue", own: computedAttribute},
	{name: "topic", own: defaultedAttribute},
	{name: "droplet", opts: labels, labels: true},
}

func objectRules() tags.Rules {
	rules := tags.AWS()
	rules.MaxTags, rules.UTF16Lengths = 10, true
	return rules
}

func (k taggedKind) attribute() string {
	if k.labels {
		return "labels"
	}
	return "tags"
}

// policy derives the resource's own from the provider's.
func (k taggedKind) policy(api *client) tags.Policy {
	if k.labels {
		return api.labels
	}
	return api.tags.With(k.opts...)
}

// flat is what a provider's own flattening stores: every remote tag.
func (k taggedKind) flat(remote map[string]string) any {
	if k.labels {
		return append([]string{}, slices.Sorted(maps.Keys(remote))...)
	}
	return remote
}

func (k taggedKind) retag(api *client, id string, change tags.Change) error {
	if change.Empty() {
		return nil
	}
	o, err := api.Get(id)
	if err != nil {
		return err
	}
	if k.replacesAll {
		return api.ReplaceTags(id, change.Apply(o.Tags))
	}
	change = change.Respell(o.Tags)
	return api.Tag(id, change.Set, change.Remove)
}
