package sdkid

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// SetIdentity stores remote in a string attribute of the resource's identity, unless
// that holds the same ID already. The SDK compares identities exactly, and fails a
// refresh in which one is respelled.
func SetIdentity(d *schema.ResourceData, key, remote string) (err error) {
	defer safe.Recover(&err, fmt.Sprintf("sdkid: setting %q in the identity", key))
	if d == nil {
		return errors.New("sdkid: cannot set the identity of a nil ResourceData")
	}
	identity, err := d.Identity()
	if err != nil {
		return fmt.Errorf("sdkid: %w", err)
	}
	prior, isString := identity.Get(key).(string)
	if !isString {
		return fmt.Errorf("sdkid: the identity has no string attribute %q", key)
	}
	return identity.Set(key, idnorm.Preserve(prior, remote))
}

// fromIdentity builds the ID of an import by identity. It is "" if the resource has none.
func (f idFormat) fromIdentity(d *schema.ResourceData) (string, error) {
	identity, err := d.Identity()
	if err != nil {
		return "", nil // the SDK's way to say that there is no identity
	}
	parts := make([]string, len(f.names))
	for i, name := range f.names {
		v, isSet := identity.GetOk(name)
		if name == "" || v == nil {
			return wholeID(identity, i)
		}
		if isSet {
			parts[i] = fmt.Sprint(v)
		}
	}
	return f.join(parts)
}

func wholeID(identity *schema.IdentityData, missing int) (string, error) {
	if id, _ := identity.Get("id").(string); id != "" {
		return id, nil
	}
	return "", fmt.Errorf("sdkid: cannot import by identity: it has no attribute id, and none for part %d of the ID", missing+1)
}
