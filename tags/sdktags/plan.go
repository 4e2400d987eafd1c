package sdktags

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags/internal/taghook"
)

// CustomizeDiff plans tags_all and checks the merged tags against the policy,
// which the callback takes from the provider's meta. [Attach] adds it for you. If
// the callback panics because the provider is not configured, the defaults count
// as unknown.
//
// SDKv2 cannot plan one unknown element or a changed empty value, so in those
// cases all of tags_all is unknown until apply.
func CustomizeDiff(policy func(meta any) tags.Policy) schema.CustomizeDiffFunc {
	return planner(policy, &tagcore.Policy{})
}

// planner is CustomizeDiff for a resource that was attached with these options.
func planner(policy func(meta any) tags.Policy, attached *tagcore.Policy) schema.CustomizeDiffFunc {
	return func(_ context.Context, d *schema.ResourceDiff, meta any) (err error) {
		defer safe.Recover(&err, "sdktags.CustomizeDiff")
		if policy == nil || d == nil {
			return errors.New("sdktags.CustomizeDiff needs a ResourceDiff and a function that returns the policy")
		}
		var p tags.Policy
		err = safe.Do("the policy callback of sdktags.CustomizeDiff", func() { p = policy(meta) })
		if err != nil && isNil(meta) {
			return planUnconfigured(d, attached)
		}
		if err != nil {
			return err
		}
		core, err := open(d, p)
		if err != nil {
			return err
		}
		if err := checkOptions(attached, core); err != nil {
			return err
		}
		if err := checkSensitive(d, core); err != nil {
			return err
		}
		return planAll(d, core)
	}
}

// checkOptions refuses an option that only Attach was given. Changes and Set get the policy
// from their caller, and would never hear of it.
func checkOptions(attached, policy *tagcore.Policy) error {
	if policy.Unknown {
		return nil
	}
	for _, option := range attached.Given {
		if !slices.Contains(policy.Given, option) {
			return fmt.Errorf("tags.%s() was given to sdktags.Attach, where it does nothing: give it to sdktags.Configure, or to the resource's Policy.With", option.Name)
		}
	}
	return nil
}

func isNil(meta any) bool {
	v := reflect.ValueOf(meta)
	return meta == nil || (v.Kind() == reflect.Pointer && v.IsNil())
}

// planUnconfigured leaves tags_all open if the resource changes anyway, since the
// provider may have a policy by the time of the apply.
func planUnconfigured(d *schema.ResourceDiff, attached *tagcore.Policy) error {
	attributes, err := sdkvalue.SchemaOf(d)
	if err != nil {
		return err
	}
	all := attributes[attached.AllAttribute()]
	if all == nil || !all.Computed || d.GetRawPlan().IsNull() {
		return nil
	}
	if all.ForceNew && d.Id() == "" {
		return nil
	}
	if all.ForceNew {
		// No default counts for a create-only resource that exists.
		p, err := open(d, taghook.Wrap(attached))
		if err != nil {
			return err
		}
		return planAll(d, p)
	}
	isChange := func(key string) bool { return !attributes.WriteOnly(key) }
	if !slices.ContainsFunc(d.GetChangedKeysPrefix(""), isChange) {
		return nil
	}
	return d.SetNewComputed(attached.AllAttribute())
}

func checkSensitive(d *schema.ResourceDiff, p *tagcore.Policy) error {
	attributes, err := sdkvalue.SchemaOf(d)
	if err != nil {
		return err
	}
	return p.CheckSensitive(attributes[p.Attribute()].Sensitive, attributes[p.AllAttribute()].Sensitive, hooks)
}

func planAll(d *schema.ResourceDiff, p *tagcore.Policy) error {
	own, err := proposedTags(d, p)
	if err != nil {
		return err
	}
	var prior *tagcore.State
	var stored tagcore.State
	if d.Id() != "" {
		prior, err = priorState(d, p)
		if err != nil {
			return err
		}
		stored = *prior
	}
	own = lessSuppressed(d, p, own, stored.Tags)
	if own.Open && p.StringSet {
		// The SDK plans no change for an unknown Optional+Computed set. For any
		// other attribute this call fails, and is not needed.
		_ = d.SetNewComputed(p.Attribute())
	}
	plan, err := p.Plan(prior, own)
	if err != nil {
		return err
	}

	all := p.AllAttribute()
	createdAlready := p.CreateOnly && prior != nil
	switch {
	case createdAlready && p.Edits(stored, own):
		err = replace(d, p)
	case createdAlready:
		err = errors.Join(keepOrRecord(d, p, stored, own), d.Clear(all))
	case prior != nil && plan.Unchanged():
		err = d.Clear(all)
	case !plan.Whole() || cannotBePlanned(p, stored, plan):
		err = d.SetNewComputed(all)
	default:
		err = d.SetNew(all, forSet(p, plan.Known, tagcore.Layer{}))
	}
	if err != nil {
		return fmt.Errorf("attribute %q must be Computed, as sdktags.AllAttribute() is: %w", all, err)
	}
	return nil
}

// keepOrRecord plans create-only tags that are not edited: no change, or the one
// update that records them.
func keepOrRecord(d *schema.ResourceDiff, p *tagcore.Policy, stored tagcore.State, own tagcore.Layer) error {
	attributes, err := sdkvalue.SchemaOf(d)
	if err != nil {
		return err
	}
	if !p.Unrecorded(stored, own) {
		return sdkvalue.Clear(d, p.Attribute())
	}
	if !attributes[p.Attribute()].ForceNew {
		return nil // the SDK has planned that update
	}
	if !attributes.Updatable() {
		return sdkvalue.Clear(d, p.Attribute()) // only Attach can add the Update that it takes
	}
	configured, _ := own.Known()
	return sdkvalue.SetInPlace(d, p.Attribute(), forSet(p, configured, own))
}

// replace forces a replacement through tags_all. ForceNew on tags is not enough:
// it overlooks an edit that involves only empty values.
func replace(d *schema.ResourceDiff, p *tagcore.Policy) error {
	all := p.AllAttribute()
	// ForceNew needs to see a change.
	other := forSet(p, map[string]string{"\x00replaced": "yes"}, tagcore.Layer{})
	return errors.Join(d.SetNew(all, other), d.ForceNew(all), d.SetNewComputed(all))
}

// cannotBePlanned reports an edit that the SDK would lose if it were planned as known.
func cannotBePlanned(p *tagcore.Policy, stored tagcore.State, plan tagcore.Plan) bool {
	if !p.StringSet {
		return touchesEmptyValue(stored.All, plan.Known)
	}
	// After a failed update the SDK stores a known set as planned, whatever Update
	// does. The keys that were to be removed would then look foreign.
	for key := range plan.Prior {
		if _, kept := plan.Known[key]; !kept && !p.Exclusive {
			return true
		}
	}
	return false
}

// proposedTags reads the raw plan, since Get shows a map with one unknown value
// as empty, and the raw configuration lacks an Optional+Computed attribute's value.
func proposedTags(d *schema.ResourceDiff, p *tagcore.Policy) (tagcore.Layer, error) {
	name := p.Attribute()
	own, err := lookup(d.GetRawPlan(), d.Get).Layer(name)
	if d.GetRawPlan().IsNull() && (!d.NewValueKnown(name+".%") || !d.NewValueKnown(name+".#")) {
		own.Open = true
	}
	return own, err
}

// lessSuppressed undoes the edits that the attribute's own diff has dropped, as
// a DiffSuppressFunc does: Update will not see them either.
func lessSuppressed(d *schema.ResourceDiff, p *tagcore.Policy, own tagcore.Layer, prior map[string]string) tagcore.Layer {
	proposed, whole := own.Known()
	if !whole || maps.Equal(proposed, prior) {
		return own
	}
	changed := d.GetChangedKeysPrefix(p.Attribute())
	if p.StringSet && len(changed) > 0 {
		return own
	}
	planned := make(map[string]string, len(prior))
	maps.Copy(planned, prior)
	for _, k := range changed {
		key := strings.TrimPrefix(k, p.Attribute()+".")
		if v, ok := proposed[key]; ok {
			planned[key] = v
		} else {
			delete(planned, key)
		}
	}
	for k, v := range proposed {
		if storable(k) != nil {
			planned[k] = v // it never has a diff, and must still be refused
		}
	}
	if maps.Equal(planned, proposed) {
		return own
	}
	return tagcore.GoLayer(planned)
}

// touchesEmptyValue reports an edit that SetNew would lose: to the SDK, an empty
// value is the same as none.
func touchesEmptyValue(before, after map[string]string) bool {
	for k, v := range after {
		if old, ok := before[k]; v == "" && (!ok || old != "") {
			return true
		}
	}
	for k, old := range before {
		if _, ok := after[k]; old == "" && !ok {
			return true
		}
	}
	return false
}
