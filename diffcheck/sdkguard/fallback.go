package sdkguard

import (
	"errors"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

// withoutRaw is Lookup for unit tests and refreshes, which have no raw configuration.
func withoutRaw[D Data](d D, path string) (Presence, error) {
	steps := strings.Split(path, ".")
	for n := 1; n < len(steps); n++ {
		holder, rest := strings.Join(steps[:n], "."), strings.Join(steps[n:], ".")
		v := d.Get(holder)
		// After an even number of steps, a Go map is a block.
		if entries, ok := v.(map[string]any); ok && n%2 == 1 {
			p, err := exactly(d, holder)
			if _, has := entries[rest]; p == Known && !has && rest != "%" {
				p = Unset
			}
			return p, err
		}
		if steps[n] == "*" {
			return anyMember(d, holder, v, rest[1:])
		}
	}
	return exactly(d, path)
}

func anyMember[D Data](d D, key string, collection any, suffix string) (Presence, error) {
	result, err := withoutRaw(d, key+".0"+suffix) // checks the path even if there are no members
	if p, _ := exactly(d, key); p == Unknown {
		result = Unknown
	}
	var steps []string
	switch c := collection.(type) {
	case []any:
		for i := range c {
			steps = append(steps, strconv.Itoa(i))
		}
	case *schema.Set:
		for _, e := range c.List() {
			steps = append(steps, sdkvalue.Code(c, e))
		}
	}
	for _, step := range steps {
		p, _ := withoutRaw(d, key+"."+step+suffix)
		result = either(result, p)
	}
	return result, err
}

func exactly[D Data](d D, key string) (Presence, error) {
	v, exists := d.GetOkExists(key)
	if v == nil {
		return "", errors.New("the schema has no such attribute")
	}
	if diff, ok := any(d).(*schema.ResourceDiff); ok {
		for _, k := range []string{key, key + ".#", key + ".%"} {
			if !diff.NewValueKnown(k) {
				return Unknown, nil
			}
		}
	}
	switch {
	case v == sdkvalue.Unknown:
		return Unknown, nil
	case exists:
		return Known, nil
	}
	return Unset, nil
}
