package sdkid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/internal/paste"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// Importer imports by an ID that [idnorm.Join] built from these attributes, and
// sets each as the user spelled it. A name of "" skips that part. White space
// around the ID is dropped.
func Importer(sep string, attributes ...string) *schema.ResourceImporter {
	attributes = slices.Clone(attributes)
	return importer(func(d *schema.ResourceData) ([]string, []string, error) {
		parts, err := idnorm.Split(d.Id(), sep, len(attributes))
		if err != nil {
			err = fmt.Errorf("%w; the parts are %q", err, attributes)
		}
		return attributes, parts, err
	})
}

// TemplateImporter imports by an ID of the shape t, and sets each attribute that
// is named like a part. White space around the ID is dropped.
func TemplateImporter(t *idnorm.Template) *schema.ResourceImporter {
	return importer(func(d *schema.ResourceData) ([]string, []string, error) {
		parts, err := t.Parse(d.Id())
		names := t.Names()
		for i, name := range names {
			if name == "id" || d.Get(name) == nil {
				names[i] = ""
			}
		}
		return names, parts, err
	})
}

func importer(parse func(*schema.ResourceData) (names, parts []string, err error)) *schema.ResourceImporter {
	return &schema.ResourceImporter{
		StateContext: func(_ context.Context, d *schema.ResourceData, _ any) (_ []*schema.ResourceData, err error) {
			defer safe.Recover(&err, "sdkid: importing")
			if d == nil {
				return nil, errors.New("sdkid: cannot import into a nil ResourceData")
			}
			id := paste.Trim(d.Id())
			if id == "" {
				return nil, fmt.Errorf("sdkid: cannot import %q: expected an ID", d.Id())
			}
			d.SetId(id)
			names, parts, err := parse(d)
			for i := 0; err == nil && i < len(names); i++ {
				if names[i] != "" {
					err = setPart(d, names[i], parts[i])
				}
			}
			if err != nil {
				return nil, err
			}
			return []*schema.ResourceData{d}, nil
		},
	}
}

func setPart(d *schema.ResourceData, name, part string) error {
	switch d.Get(name).(type) {
	case string:
		return set(d, name, part)
	case int:
		if part == "" {
			return nil // an empty part is an attribute left unset
		}
		n, err := strconv.Atoi(part)
		if err != nil {
			return fmt.Errorf("sdkid: ID %q: expected a whole number for %q, found %q", d.Id(), name, part)
		}
		return set(d, name, n)
	}
	return fmt.Errorf("sdkid: the importer names %q, which is no string or integer attribute of the resource", name)
}

// RestoreID returns a state upgrader for an ID that an earlier version of the
// provider lower-cased. It copies the attribute into the ID if the two differ
// only in case, and otherwise passes the state on unchanged.
func RestoreID(attribute string) schema.StateUpgradeFunc {
	return func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
		id, hasID := state["id"].(string)
		if name, ok := state[attribute].(string); ok && hasID && idnorm.Equal(id, name) {
			state["id"] = name
		}
		return state, nil
	}
}
