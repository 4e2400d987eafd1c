package sdktags

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
)

// After a failed Update the SDK stores the planned tags, or under d.Partial(true) the prior
// ones. Either lacks keys that may be in the cloud, which would then look foreign for good.

// unsettledKey holds, in the private state, the tags that the last Update has set out to add
// or to remove. It is a stored format: see docs/formats.md.
const unsettledKey = "tfsteady.sdktags"

// unsettled is empty where no failure could leave a tag behind.
func unsettled(d *schema.ResourceData, p *tagcore.Policy, change tagcore.Change) (map[string]string, error) {
	isUpdate := !d.GetRawState().IsNull() && !d.IsNewResource()
	if !isUpdate || !p.TracksKeys() {
		return nil, nil
	}
	prior, err := priorState(d, p)
	if err != nil {
		return nil, err
	}
	return tagcore.Unsettled(prior, change), nil
}

// beforeSending notes the unsettled tags, since no hook of ours need run after a failure.
func beforeSending(d *schema.ResourceData, p *tagcore.Policy, change tagcore.Change) error {
	tags, err := unsettled(d, p, change)
	if err != nil || len(tags) == 0 {
		return err
	}
	return sdkvalue.SetPrivate(d, unsettledKey, tags)
}

// afterReadingBack forgets each removed tag that is gone, since somebody else may add it later.
func afterReadingBack(d *schema.ResourceData, p *tagcore.Policy, change tagcore.Change, remote map[string]string) error {
	tags, err := unsettled(d, p, change)
	if err != nil {
		return err
	}
	present := p.Present(tags, remote)
	for _, key := range change.Remove {
		if _, isLeft := present[key]; !isLeft {
			delete(tags, key)
		}
	}
	return sdkvalue.SetPrivate(d, unsettledKey, tags)
}

// reclaim manages each unsettled tag that a refresh finds in the cloud, so that the plan can remove it.
func reclaim(d *schema.ResourceData, p *tagcore.Policy, next tagcore.State, remote map[string]string) error {
	noted, err := sdkvalue.Private(d, unsettledKey)
	if len(noted) > 0 && p.TracksKeys() {
		p.Manage(next, p.Present(noted, remote))
	}
	return err
}

// afterFailure stores the prior tags, and all keys in tags_all. The other attributes are stored as ever.
func (a attachment) afterFailure(d *schema.ResourceData, meta any) {
	if err := a.keepManaged(d, meta); err != nil && d != nil {
		d.Partial(true) // it keeps the whole prior state, and so the tags too
	}
}

func (a attachment) keepManaged(d *schema.ResourceData, meta any) (err error) {
	defer safe.Recover(&err, "sdktags.Attach")
	p, err := open(d, a.policy(meta))
	if err != nil {
		return err
	}
	prior, err := priorState(d, p)
	if err != nil {
		return err
	}
	own, change, err := plannedChange(d, p)
	if err != nil {
		return err
	}
	return store(d, p, tagcore.State{Tags: prior.Tags, All: tagcore.AfterFailure(prior, change.All)}, own)
}
