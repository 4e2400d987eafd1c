package tagcore

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// Plan is the planned value of the merged attribute.
type Plan struct {
	Known   map[string]string
	Pending []string // keys that will exist, with a value not yet known
	Open    bool     // not even the keys are known
	Prior   map[string]string
}

// Whole reports whether Known is all there is.
func (p Plan) Whole() bool { return !p.Open && len(p.Pending) == 0 }

// Unchanged reports whether the resource keeps the tags it has.
func (p Plan) Unchanged() bool { return p.Whole() && maps.Equal(p.Known, p.Prior) }

// Plan merges and checks the tags. prior is nil for a new resource.
func (p *Policy) Plan(prior *State, resource Layer) (plan Plan, err error) {
	defer safe.Recover(&err, "planning "+p.AllAttribute())
	plan.Prior = prior.managed()
	if p.CreateOnly && prior != nil {
		plan.Known = maps.Clone(plan.Prior)
		return plan, p.Err
	}
	merged, open, err := p.merge(resource)
	if err != nil {
		return plan, err
	}
	plan.Open, plan.Known = open, make(map[string]string, len(merged))
	for _, t := range merged {
		switch {
		case t.Value.IsKnown():
			plan.Known[t.Key] = t.Value.AsString()
		case Sure(t.Value):
			plan.Pending = append(plan.Pending, t.Key)
		default:
			plan.Open = true
		}
	}
	return plan, p.check(merged, open, plan)
}

// merge returns the tags that are not null, by identity.
func (p *Policy) merge(resource Layer) (merged map[string]Tag, open bool, err error) {
	merged = make(map[string]Tag, len(resource.Tags))
	errs := []error{p.Err}
	for i, layer := range append(slices.Clip(p.Defaults), resource) {
		isDefault := i < len(p.Defaults)
		if layer.Open {
			open = true
			for id, t := range merged {
				t.Value = Over(t.Value, anyString)
				merged[id] = t
			}
		}
		spelled := map[string]string{}
		for _, t := range layer.Tags {
			if _, omit := p.matches(t.Key, p.Omitted, equal); (omit && isDefault) || t.Value.IsNull() {
				continue
			}
			t.Default = isDefault
			if p.StringSet && t.Value.IsKnown() && t.Value.AsString() != "" {
				errs = append(errs, p.blame(t, errors.New(`its value must be "", since the policy has tags.StringSet()`)))
			}
			id := t.Key
			if p.IsCaseless() {
				id = p.identity(t.Key)
				if other, ok := spelled[id]; ok && other != t.Key {
					errs = append(errs, p.blame(t, fmt.Errorf("it collides with %s, since keys ignore case", p.quote(other))))
				}
				spelled[id] = t.Key
			}
			// A default under another spelling does not make t's own key certain.
			if under, ok := merged[id]; ok && under.Key == t.Key {
				t.Value = Over(under.Value, t.Value)
			}
			merged[id] = t
		}
	}
	return merged, open, errors.Join(errs...)
}

func (p *Policy) blame(t Tag, rule error) error {
	source := "the resource's " + p.Attribute()
	if t.Default {
		source = "the provider's default " + p.Attribute()
	}
	return fmt.Errorf("key %s in %s: %w", p.quote(t.Key), source, rule)
}

// check reports only what is certain; the plan made during apply sees the rest.
// Messages never hold a value, which may be sensitive.
func (p *Policy) check(merged map[string]Tag, open bool, plan Plan) error {
	var errs []error
	for _, t := range merged {
		if err := p.checkTag(t, plan.Prior); err != nil {
			errs = append(errs, p.blame(t, err))
		}
	}
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	if n := len(plan.Known) + len(plan.Pending); p.Cloud.MaxTags > 0 && n > p.Cloud.MaxTags && n > len(plan.Prior) {
		defaults := 0
		for _, t := range merged {
			if t.Default && Sure(t.Value) {
				defaults++
			}
		}
		errs = append(errs, fmt.Errorf("%s allows at most %d %s, and there are %d: %d from the resource and %d from the provider's defaults",
			p.Cloud.Name, p.Cloud.MaxTags, p.Attribute(), n, n-defaults, defaults))
	}
	for _, key := range p.Required {
		if _, ok := merged[p.identity(key)]; !ok && !open {
			errs = append(errs, fmt.Errorf("key %q is required: add it to the resource's %s or the provider's defaults", key, p.Attribute()))
		}
	}
	if plan.Whole() {
		for _, validate := range p.Validators {
			errs = append(errs, validate(maps.Clone(plan.Known)))
		}
	}
	return errors.Join(errs...)
}

func (p *Policy) checkTag(t Tag, prior map[string]string) error {
	if err := p.ignored(t.Key); err != nil {
		return err
	}
	// What the cloud already holds has passed its real rules.
	old, held := prior[t.Key]
	if !held && p.Cloud.CheckKey != nil {
		if err := p.Cloud.CheckKey(t.Key); err != nil {
			return err
		}
	}
	if t.Value.IsKnown() && p.Cloud.CheckValue != nil && (!held || old != t.Value.AsString()) {
		return p.Cloud.CheckValue(t.Value.AsString())
	}
	return nil
}
