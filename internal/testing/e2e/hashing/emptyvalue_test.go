package hashing_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// labelled is a resource with a set of rules. Its Update runs prepare, and then
// records the labels of each element.
func labelled(got *[]any, prepare func(*schema.ResourceData) error) *schema.Resource {
	rule := block(map[string]*schema.Schema{"name": str(), "labels": optional(schema.TypeMap, nil)})
	rules := optional(schema.TypeSet, rule)
	rules.Set = hashing.Resource(rule)
	write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("x")
		elements, err := hashing.Elements(d, "rule")
		if err == nil && prepare != nil && !d.IsNewResource() {
			if err = prepare(d); err == nil {
				elements, err = hashing.Elements(d, "rule")
			}
		}
		*got = nil
		for _, e := range elements {
			*got = append(*got, e.(obj)["labels"])
		}
		if err != nil {
			return diag.FromErr(err)
		}
		return diag.FromErr(d.Set("rule", elements))
	}
	return &schema.Resource{
		Schema:        map[string]*schema.Schema{"rule": rules},
		CreateContext: write, UpdateContext: write, ReadContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}
}

func removalBeside(key string, prepare func(*schema.ResourceData) error) story.Story {
	var got []any
	kept := fmt.Sprintf(`rule {; labels = { %s = "" }; }; `, key)
	return story.Story{Server: story.SDK(labelled(&got, prepare)), Steps: []story.Step{
		{Body: kept + `rule {; name = "other"; labels = { a = "1" }; }`},
		{Body: kept, Check: func(story.Outcome) error {
			if want := "[map[" + key + ":]]"; fmt.Sprint(got) != want {
				return fmt.Errorf("Update read %v, want %s", got, want)
			}
			return nil
		}},
	}}
}

// Whether the phantom or the real element comes first depends on the hash of the key.
func TestAnEmptyMapValueIsNoPhantom(t *testing.T) {
	for _, key := range strings.Fields("gpu cpu ssd arm spot edge a b c d") {
		if err := removalBeside(key, nil).InProcess(t.Context()); err != nil {
			t.Error(err)
		}
	}
	story.UnderEachCLI(t, func() story.Story { return removalBeside("gpu", nil) })
}

func TestElementsAfterSet(t *testing.T) {
	overwrite := func(d *schema.ResourceData) error {
		return d.Set("rule", []any{obj{"name": "p"}, obj{"name": "q"}})
	}
	story.Everywhere(t, func() story.Story { return removalBeside("gpu", overwrite) })

	r := labelled(nil, nil)
	d := schema.TestResourceDataRaw(t, r.Schema, obj{"rule": []any{obj{"name": "a"}}})
	if err := overwrite(d); err != nil {
		t.Fatal(err)
	}
	if _, err := hashing.Elements(d, "rule"); err == nil || !strings.Contains(err.Error(), `"rule" has been changed by d.Set`) {
		t.Errorf("without a raw plan: got %v", err)
	}

	d = r.TestResourceData()
	if err := overwrite(d); err != nil {
		t.Fatal(err)
	}
	if got, err := hashing.Elements(d, "rule"); err != nil || len(got) != 2 {
		t.Errorf("on data built with d.Set: got %v, %v", got, err)
	}
}
