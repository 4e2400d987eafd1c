package tags

import (
	"maps"
	"slices"

	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
)

// Change is what to send to the cloud. Set and Remove never name the same tag,
// so they may be sent in either order, and neither names an ignored one.
type Change struct {
	// All is every managed tag: the resource's and the defaults. It is for Create;
	// an API that replaces all tags needs [Change.Apply] in Update.
	// Set is those of them that are new or changed.
	All, Set map[string]string
	// Remove is the keys that are no longer managed, sorted.
	Remove []string
	// CaselessKeys tells the methods that keys match whatever their case.
	CaselessKeys bool
}

// Empty reports whether there is nothing to send. It replaces
// HasChange("tags"), which misses a change of defaults.
func (c Change) Empty() bool { return len(c.Set) == 0 && len(c.Remove) == 0 }

// Apply returns the tags to send to an API that replaces all of them at once:
// the managed ones, and those of remote that are not Terraform's to remove.
func (c Change) Apply(remote map[string]string) map[string]string {
	out := make(map[string]string, len(remote)+len(c.All))
	replaced := map[string]bool{}
	for _, k := range c.Remove {
		replaced[tagcore.Identity(k, c.CaselessKeys)] = true
	}
	for _, managed := range []map[string]string{c.All, c.Set} {
		for k, v := range managed {
			out[k], replaced[tagcore.Identity(k, c.CaselessKeys)] = v, true
		}
	}
	for k, v := range remote {
		if !replaced[tagcore.Identity(k, c.CaselessKeys)] {
			out[k] = v
		}
	}
	return out
}

// Respell returns c with the keys of Set and Remove spelled as remote spells
// them. Terraform stores keys in Unicode's composed form, so an API that compares
// bytes would otherwise miss a key that another tool wrote decomposed.
func (c Change) Respell(remote map[string]string) Change {
	spellings := map[string][]string{}
	for _, k := range slices.Sorted(maps.Keys(remote)) {
		id := tagcore.Identity(k, c.CaselessKeys)
		spellings[id] = append(spellings[id], k)
	}
	respell := func(key string) []string {
		if found := spellings[tagcore.Identity(key, c.CaselessKeys)]; len(found) > 0 {
			return found
		}
		return []string{key}
	}
	out := Change{All: c.All, Set: make(map[string]string, len(c.Set)), CaselessKeys: c.CaselessKeys}
	for key, v := range c.Set {
		for _, k := range respell(key) {
			// A new case is the user's edit; only the composition is the remote's.
			if tagcore.Identity(k, false) != key {
				k = key
			}
			out.Set[k] = v
		}
	}
	for _, key := range c.Remove {
		out.Remove = append(out.Remove, respell(key)...)
	}
	slices.Sort(out.Remove)
	return out
}
