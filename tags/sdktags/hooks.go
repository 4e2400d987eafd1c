package sdktags

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags/internal/taghook"
)

// Configure returns the provider's policy: the options, and what its
// default_tags and ignore_tags blocks hold, known or not. Either block may be
// missing from the schema.
func Configure(d *schema.ResourceData, opts ...tags.Option) (policy tags.Policy, err error) {
	defer safe.Recover(&err, "sdktags.Configure")
	if d == nil {
		return policy, errNilData
	}
	p := taghook.New(opts)
	if err := p.Configure(lookup(d.GetRawConfig(), d.Get), hooks); err != nil {
		return policy, err
	}
	return taghook.Wrap(p), nil
}

// Changes returns what Create or Update has to send to the cloud. It also sets
// tags_all, which the plan may have left unknown.
//
// If Update then fails, with or without d.Partial(true), a later apply can still remove
// each tag that it was to add or to remove.
func Changes(d *schema.ResourceData, p tags.Policy) (change tags.Change, err error) {
	defer safe.Recover(&err, "sdktags.Changes")
	if d == nil {
		return change, errNilData
	}
	core, err := open(d, p)
	if err != nil {
		return change, err
	}
	_, c, err := plannedChange(d, core)
	if err != nil {
		return change, err
	}
	if err := beforeSending(d, core, c); err != nil {
		return change, err
	}
	return tags.Change(c), set(d, core.AllAttribute(), forSet(core, c.All, tagcore.Layer{}))
}

// Set stores tags and tags_all, given every tag that the cloud reports. Call it
// after any flattening of your own, in Read and wherever Create and Update read
// back. During apply it stores what was planned, as Terraform demands.
//
// A tag that Terraform never set is not stored, except on import and under
// [tags.Exclusive]. Without [Attach], only a state that holds nothing but the ID
// counts as an import.
func Set(d *schema.ResourceData, p tags.Policy, remote map[string]string) (err error) {
	defer safe.Recover(&err, "sdktags.Set")
	if d == nil {
		return errNilData
	}
	core, err := open(d, p)
	if err != nil {
		return err
	}
	if d.GetRawPlan().IsNull() {
		own, next, err := refreshed(d, core, remote)
		if err != nil {
			return err
		}
		return store(d, core, next, own)
	}
	own, change, err := plannedChange(d, core)
	if err != nil {
		return err
	}
	if err := afterReadingBack(d, core, change, remote); err != nil {
		return err
	}
	planned, _ := own.Known()
	return store(d, core, tagcore.State{Tags: planned, All: change.All}, own)
}

// store sets both attributes. Where they are lists, they follow the order given.
func store(d *schema.ResourceData, p *tagcore.Policy, next tagcore.State, order tagcore.Layer) error {
	return errors.Join(
		set(d, p.Attribute(), forSet(p, next.Tags, order)),
		set(d, p.AllAttribute(), forSet(p, next.All, order)),
	)
}

// plannedChange reads the raw plan: during apply the raw configuration does not
// honour ignore_changes, and Get shows an unknown tags_all as empty.
func plannedChange(d *schema.ResourceData, p *tagcore.Policy) (own tagcore.Layer, c tagcore.Change, err error) {
	own, err = lookup(d.GetRawPlan(), d.Get).Layer(p.Attribute())
	if _, whole := own.Known(); !whole && err == nil {
		// An Optional+Computed attribute that is unset, or holds an empty value.
		own, err = lookup(d.GetRawConfig(), d.Get).Layer(p.Attribute())
	}
	var prior *tagcore.State
	if err == nil && d.Id() != "" && !d.IsNewResource() {
		prior, err = priorState(d, p)
		if err == nil && d.GetRawState().IsNull() && len(prior.Tags)+len(prior.All) == 0 {
			prior = nil // a unit test's Create, after SetId
		}
	}
	if err == nil {
		c, err = p.Change(prior, own)
	}
	return own, c, err
}

func refreshed(d *schema.ResourceData, p *tagcore.Policy, remote map[string]string) (own tagcore.Layer, next tagcore.State, err error) {
	get := lookup(d.GetRawState(), nil)
	if d.GetRawState().IsNull() {
		get = stateWithoutRaw(d, p)
	}
	own, err = get.Layer(p.Attribute())
	if err != nil {
		return own, next, err
	}
	next, _, err = p.Read(get, holdsOnlyID(d), remote)
	if err != nil {
		return own, next, err
	}
	return own, next, reclaim(d, p, next, remote)
}

// stateWithoutRaw serves unit tests, whose configuration stands in for the state,
// and importers that call Read.
func stateWithoutRaw(d *schema.ResourceData, p *tagcore.Policy) tagcore.Lookup {
	return func(name string) (cty.Value, error) {
		if name != p.AllAttribute() {
			_, configured := d.GetChange(name)
			return fromGet(configured), nil
		}
		// Changes has recorded here which keys the defaults own.
		all := fromGet(d.Get(name))
		if all.LengthInt() == 0 {
			return cty.NullVal(cty.DynamicPseudoType), nil // Get shows a null as empty
		}
		return all, nil
	}
}

// holdsOnlyID reports whether the state is what the plainest importer leaves.
func holdsOnlyID(d *schema.ResourceData) bool {
	raw := d.GetRawState()
	for name, ty := range raw.Type().AttributeTypes() {
		if name == "id" {
			continue
		}
		if raw.IsNull() {
			if _, v := d.GetChange(name); !sdkvalue.Empty(v) {
				return false
			}
			continue
		}
		v := raw.GetAttr(name)
		isBlocks := ty.IsCollectionType() && ty.ElementType().IsObjectType()
		if !v.IsNull() && (!isBlocks || v.LengthInt() > 0) {
			return false
		}
	}
	return true
}

func set(d *schema.ResourceData, name string, value any) error {
	if err := d.Set(name, value); err != nil {
		return fmt.Errorf("attribute %q: %w", name, err)
	}
	return nil
}
