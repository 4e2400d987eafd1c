// Package sdkid keeps the spelling of IDs in terraform-plugin-sdk/v2 providers.
//
// Declare the attribute with [Caseless] and write it with [Set] or [SetAll]. Both
// are needed: the first keeps a case-only edit out of the plan, and the second
// keeps the API's spelling out of the state. The hooks never panic and never
// change the case of an ID.
package sdkid

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// Caseless returns a copy of s, a string or a list or set of strings, for which
// an edit of letter case alone plans no change. It keeps any DiffSuppressFunc
// that s has, and replaces a set's hash function.
//
// Inside the block of a set, the set's hash must overlook case too: give it
// [hashing.Normalize] with [idnorm.Key].
func Caseless(s *schema.Schema) *schema.Schema {
	out := suppress(s, idnorm.Equal)
	if out != nil && out.Type == schema.TypeSet {
		if elem, ok := out.Elem.(*schema.Schema); ok {
			out.Set = hashing.Schema(elem, hashing.Normalize("", idnorm.Key))
		}
	}
	return out
}

// Equivalent is [Caseless] for a string, or a list of them, whose values compare
// by t. In Read, store what [idnorm.Template.Preserve] returns.
func Equivalent(s *schema.Schema, t *idnorm.Template) *schema.Schema { return suppress(s, t.Equal) }

func suppress(s *schema.Schema, equal func(a, b string) bool) *schema.Schema {
	if s == nil {
		return nil
	}
	out := *s
	if s.Computed && !s.Optional {
		return &out // it has no diff to suppress, and the SDK refuses the function
	}
	own := s.DiffSuppressFunc
	out.DiffSuppressFunc = func(k, old, new string, d *schema.ResourceData) bool {
		// An unknown value and a count can arrive as two equal strings.
		if old != new && !strings.HasSuffix(k, ".#") && equal(old, new) {
			return true
		}
		suppressed := false
		if own != nil {
			// If it panics, the diff stays.
			_ = safe.Do("DiffSuppressFunc", func() { suppressed = own(k, old, new, d) })
		}
		return suppressed
	}
	// The flag does nothing on a collection, and the author's own function may not want it.
	out.DiffSuppressOnRefresh = s.DiffSuppressOnRefresh || (s.Type == schema.TypeString && own == nil)
	return &out
}

// Set stores remote in a top-level string attribute, or as the resource's ID if
// key is "id", unless what is there already differs from it only in case. An
// empty ID is an error.
func Set(d *schema.ResourceData, key, remote string) (err error) {
	defer safe.Recover(&err, fmt.Sprintf("sdkid: setting %q", key))
	if d == nil {
		return fmt.Errorf("sdkid: cannot set %q in a nil ResourceData", key)
	}
	if key == "id" {
		if remote == "" {
			return fmt.Errorf("sdkid: refusing to replace the ID %q with an empty one, which would drop the object from the state", d.Id())
		}
		d.SetId(idnorm.Preserve(d.Id(), remote))
		return nil
	}
	prior, ok := usersValue(d, key).(string)
	if !ok {
		return fmt.Errorf("sdkid: the schema has no string attribute %q", key)
	}
	return set(d, key, idnorm.Preserve(prior, remote))
}

// SetAll is [Set] for a list or set of strings. Each ID keeps the spelling that
// the attribute has for it.
func SetAll(d *schema.ResourceData, key string, remote []string) (err error) {
	defer safe.Recover(&err, fmt.Sprintf("sdkid: setting %q", key))
	if d == nil {
		return fmt.Errorf("sdkid: cannot set %q in a nil ResourceData", key)
	}
	value := usersValue(d, key)
	if s, ok := value.(*schema.Set); ok {
		value = s.List()
	}
	prior, ok := value.([]any)
	if !ok {
		return fmt.Errorf("sdkid: the schema has no list or set %q", key)
	}
	spellings := make(map[string][]string, len(prior))
	for _, e := range prior {
		if id, ok := e.(string); ok {
			spellings[idnorm.Key(id)] = append(spellings[idnorm.Key(id)], id)
		}
	}
	ids := slices.Clone(remote)
	for i, id := range ids {
		if known := spellings[idnorm.Key(id)]; len(known) > 0 {
			ids[i], spellings[idnorm.Key(id)] = known[0], known[1:]
		}
	}
	return set(d, key, ids)
}

// usersValue is the planned value during apply and the stored one in a refresh,
// whatever the provider's own flattening has set since.
func usersValue(d *schema.ResourceData, key string) any {
	_, v := d.GetChange(key)
	list, isList := v.([]any)
	if s, isSet := v.(*schema.Set); v == "" || (isList && len(list) == 0) || (isSet && s.Len() == 0) {
		return d.Get(key) // an importer may have set it
	}
	return v
}

func set(d *schema.ResourceData, key string, value any) error {
	if err := d.Set(key, value); err != nil {
		return fmt.Errorf("sdkid: attribute %q: %w", key, err)
	}
	return nil
}
