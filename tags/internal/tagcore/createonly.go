package tagcore

import "maps"

// refreshCreateOnly never lets the cloud change the resource's own tags, since a
// difference there would replace it. Their drift shows in the merged attribute.
func (p *Policy) refreshCreateOnly(prior State, visible map[string]string) State {
	if prior.All == nil && len(prior.Tags) == 0 {
		// An import, or old state that cannot be told from one. Which of these tags
		// are configured is not known here, so Edits looks for them in All.
		return State{Tags: map[string]string{}, All: visible}
	}
	next, strangers := p.keepOwners(prior, visible)
	next.Tags = p.withoutIgnored(prior.Tags)

	// After an import, a key that is only in All may be configured, so it must not drift.
	own := p.spellings(prior.Tags)
	for key, value := range p.withoutIgnored(prior.All) {
		if _, isOwn := own[p.identity(key)]; !isOwn {
			next.All[key] = value
		}
	}
	if !p.Exclusive {
		p.adoptDefaults(next, strangers)
		return next
	}
	for key, value := range strangers {
		if !p.IgnoreUnknown && !p.addedByCloud(key) {
			next.All[key] = value
		}
	}
	return next
}

func (p *Policy) withoutIgnored(tags map[string]string) map[string]string {
	kept := make(map[string]string, len(tags))
	maps.Copy(kept, tags)
	maps.DeleteFunc(kept, func(key, _ string) bool { return p.ignored(key) != nil })
	return kept
}

// Edits reports whether the configured tags ask for something that a create-only
// resource does not have, or drop a key that it was created with. An unknown counts
// as an edit: an update could not turn into a replacement during apply.
func (p *Policy) Edits(prior State, resource Layer) bool {
	configured, whole := resource.Known()
	if !whole {
		return true
	}
	if !p.holds(configured, prior.Tags, prior.All) {
		return true
	}
	kept := p.spellings(configured)
	for key := range p.withoutIgnored(prior.Tags) {
		if _, ok := kept[p.identity(key)]; !ok {
			return true
		}
	}
	return false
}

// Unrecorded reports configured tags that a create-only resource has in its merged
// attribute alone, as after an import. An update that sends nothing must record them.
// Otherwise references would not see them, and dropping one would be no edit.
func (p *Policy) Unrecorded(prior State, resource Layer) bool {
	configured, _ := resource.Known()
	return !p.holds(configured, prior.Tags)
}

// holds reports whether each wanted tag is in one of the maps, with its value.
func (p *Policy) holds(wanted map[string]string, in ...map[string]string) bool {
	type tag struct{ identity, value string }
	held := map[tag]bool{}
	for _, tags := range in {
		for key, value := range tags {
			held[tag{identity: p.identity(key), value: value}] = true
		}
	}
	for key, value := range wanted {
		if !held[tag{identity: p.identity(key), value: value}] {
			return false
		}
	}
	return true
}

// HasOthersThanDefaults reports whether the defaults do not account for all of these tags.
func (p *Policy) HasOthersThanDefaults(tags map[string]string) bool {
	defaults := p.defaults()
	for key := range tags {
		if _, isDefault := defaults[p.identity(key)]; !isDefault && !p.addedByCloud(key) {
			return true
		}
	}
	return false
}
