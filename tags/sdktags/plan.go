package sdktags

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags"
)

// CustomizeDiff plans tags_all and checks the merged tags against the policy,
// which the callback takes from the provider's meta. If the callback panics
// because the provider is not configured, nothing is planned.
//
// SDKv2 cannot plan one unknown element or a changed empty value, so in those
// cases all of tags_all is unknown until apply.
func CustomizeDiff(policy func(meta any) tags.Policy) schema.CustomizeDiffFunc {
	return func(_ context.Context, d *schema.ResourceDiff, meta any) (err error) {
		defer safe.Recover(&err, "sdktags.CustomizeDiff")
		if policy == nil || d == nil {
			return errors.New("sdktags.CustomizeDiff needs a ResourceDiff and a function that returns the policy")
		}
		var p tags.Policy
		if err := safe.Do("the policy callback of sdktags.CustomizeDiff", func() { p = policy(meta) }); err != nil {
			if v := reflect.ValueOf(meta); meta == nil || v.Kind() == reflect.Pointer && v.IsNil() {
				return nil
			}
			return err
		}
		core, err := open(d, p)
		if err != nil {
			return err
		}
		return planAll(d, core)
	}
}

func planAll(d *schema.ResourceDiff, p *tagcore.Policy) error {
	var prior *tagcore.State
	var stored tagcore.State
	own, err := proposedTags(d, p)
	if err != nil {
		return err
	}
	if d.Id() != "" {
		if prior, err = priorState(d, p); err != nil {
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
	switch all := p.AllAttribute(); {
	case err != nil:
		return err
	case prior != nil && plan.Unchanged():
		err = d.Clear(all)
	case !plan.Whole() || !p.StringSet && touchesEmptyValue(stored.All, plan.Known):
		err = d.SetNewComputed(all)
	default:
		err = d.SetNew(all, forSet(p, plan.Known, tagcore.Layer{}))
	}
	if err != nil {
		return fmt.Errorf("attribute %q must be Computed, as sdktags.AllAttribute() is: %w", p.AllAttribute(), err)
	}
	return nil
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
