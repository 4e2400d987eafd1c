package provider

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/hashing"
)

// naiveBackupPlan hashes a rule by ranging over its tags, so the hash changes
// from call to call, and it sends the empty rule that d.Get invents.
func naiveBackupPlan() *schema.Resource {
	r := newBackupPlan(func(d *schema.ResourceData) ([]any, error) { return d.Get("rule").(*schema.Set).List(), nil })
	r.Schema["rule"].Set = func(v any) int {
		rule := v.(map[string]any)
		text := fmt.Sprint(rule["name"], "-", rule["schedule"], "-")
		for key, value := range rule["tags"].(map[string]any) {
			text += fmt.Sprint(key, "=", value, "-")
		}
		return schema.HashString(text)
	}
	return r
}

func backupPlan() *schema.Resource {
	r := newBackupPlan(func(d *schema.ResourceData) ([]any, error) { return hashing.Elements(d, "rule") })
	r.Schema["rule"].Set = hashing.Resource(r.Schema["rule"].Elem.(*schema.Resource))
	return r
}

func newBackupPlan(elements func(*schema.ResourceData) ([]any, error)) *schema.Resource {
	expand := func(d *schema.ResourceData) (rules []cloud.Rule, err error) {
		blocks, err := elements(d)
		for _, e := range blocks {
			b := e.(map[string]any)
			rules = append(rules, cloud.Rule{Name: b["name"].(string), Schedule: b["schedule"].(string), Tags: expandMap(b["tags"])})
		}
		return rules, err
	}
	return crud{
		create: func(d *schema.ResourceData, api *client) error {
			rules, err := expand(d)
			if err != nil {
				return err
			}
			return createNamed(d, api, cloud.Object{Rules: rules})
		},
		update: func(d *schema.ResourceData, api *client) error {
			rules, err := expand(d)
			if err != nil {
				return err
			}
			return api.Update(d.Id(), func(o *cloud.Object) { o.Rules = rules })
		},
		flatten: func(d *schema.ResourceData, _ *client, o *cloud.Object) error {
			var blocks []any
			for _, r := range o.Rules {
				blocks = append(blocks, map[string]any{"name": r.Name, "schedule": r.Schedule, "tags": r.Tags})
			}
			return errors.Join(d.Set("name", d.Id()), d.Set("rule", blocks))
		},
	}.resource(map[string]*schema.Schema{
		"name": immutableString(),
		"rule": {Type: schema.TypeSet, Required: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name":     {Type: schema.TypeString, Required: true},
			"schedule": {Type: schema.TypeString, Optional: true},
			"tags":     optionalStrings(schema.TypeMap),
		}}},
	})
}
