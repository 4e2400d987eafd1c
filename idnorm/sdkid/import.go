package sdkid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/idnorm/internal/paste"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// Importer imports by an ID that [idnorm.Join] built from these attributes, and
// sets each as the user spelled it. A name of "" skips that part. White space
// around the ID is dropped.
//
// It also imports by identity, if that has an attribute id or one for each part.
func Importer(sep string, attributes ...string) *schema.ResourceImporter {
	attributes = slices.Clone(attributes)
	return importer(idFormat{
		names: attributes,
		join:  func(parts []string) (string, error) { return idnorm.Join(sep, parts...) },
		split: func(id string) ([]string, error) {
			parts, err := idnorm.Split(id, sep, len(attributes))
			if err != nil {
				return nil, fmt.Errorf("%w; the parts are %q", err, attributes)
			}
			return parts, nil
		},
	})
}

// TemplateImporter imports by an ID of the shape t, and sets each attribute that
// is named like a part. White space around the ID is dropped. It imports by identity
// as [Importer] does.
func TemplateImporter(t *idnorm.Template) *schema.ResourceImporter {
	return importer(idFormat{
		names:     t.Names(),
		join:      func(parts []string) (string, error) { return t.Format(parts...) },
		split:     t.Parse,
		namesFree: true,
	})
}

// idFormat is how an ID and its parts turn into each other.
type idFormat struct {
	names []string
	join  func(parts []string) (string, error)
	split func(id string) ([]string, error)
	// namesFree says that a part need not be an attribute of the resource.
	namesFree bool
}

func importer(format idFormat) *schema.ResourceImporter {
	return &schema.ResourceImporter{
		StateContext: func(_ context.Context, d *schema.ResourceData, _ any) (_ []*schema.ResourceData, err error) {
			defer safe.Recover(&err, "sdkid: importing")
			if d == nil {
				return nil, errors.New("sdkid: cannot import into a nil ResourceData")
			}
			if err := format.importInto(d); err != nil {
				return nil, err
			}
			return []*schema.ResourceData{d}, nil
		},
	}
}

func (f idFormat) importInto(d *schema.ResourceData) (err error) {
	id := paste.Trim(d.Id())
	if d.Id() == "" {
		id, err = f.fromIdentity(d)
		if err != nil {
			return err
		}
	}
	if id == "" {
		return fmt.Errorf("sdkid: cannot import %q: expected an ID", d.Id())
	}
	d.SetId(id)
	parts, err := f.split(id)
	if err != nil {
		return err
	}
	for i, name := range f.names {
		if name == "" || (f.namesFree && (name == "id" || d.Get(name) == nil)) {
			continue
		}
		if err := setPart(d, name, parts[i]); err != nil {
			return err
		}
	}
	return nil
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
