package apply

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/internal/poll"
)

// stays reports an object that Read still finds after its deletion.
func stays(ctx context.Context, provider *provider, r change.Request, wait time.Duration) bool {
	finds := func(object client.Object) bool {
		if err := provider.Revive(ctx); err != nil {
			return false
		}
		read, err := provider.Read(ctx, r.Schema, object)
		return err == nil && !read.Value.IsNull() && !isEmptied(r, read.Value)
	}
	if !finds(r.Prior) {
		return false
	}
	// A setting that always exists, or a resource with no API, is found under any name.
	if finds(client.Object{Value: renamed(r.Prior.Value), Private: r.Prior.Private}) {
		return false
	}
	isThere := true
	poll.Until(ctx, wait, func(context.Context) bool {
		isThere = finds(r.Prior)
		return !isThere
	})
	return isThere
}

// isEmptied reports a grant or a membership that is gone: its Read finds the two sides, and nothing between them.
func isEmptied(r change.Request, read cty.Value) bool {
	for name, attribute := range r.Schema.Block.Attributes {
		before, now := r.Prior.Value.GetAttr(name), read.GetAttr(name)
		isContent := attribute.Required && !attribute.Sensitive && before.Type().IsCollectionType()
		if isContent && !ctyutil.IsBlank(before) && ctyutil.IsBlank(now) {
			return true
		}
	}
	return false
}

// renamed returns the state of an object that does not exist. Only a few of its texts may
// be what Read looks it up by, so all of them change.
func renamed(object cty.Value) cty.Value { return ctyutil.MapTexts(object, otherText) }

var uuid = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// otherText keeps the forms that a custom type checks. A Read that refuses the state would tell nothing.
func otherText(text string) string {
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment.Add(907153 * time.Second).Format(time.RFC3339)
	}
	if uuid.MatchString(text) {
		return "90715390" + text[8:]
	}
	isDocument := json.Valid([]byte(text)) && strings.ContainsAny(text[:1], "{[")
	if isDocument {
		return text
	}
	return text + "907153"
}
