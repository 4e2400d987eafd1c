package exercise

import (
	"crypto/rand"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// Create may adopt an object of the same name that was there before, and the run would
// then delete it. So each resource is tied to a token that nothing else can have.

const tokenVariable = "unique"

// newToken starts with a letter, as most names must. It has 45 random bits.
func newToken() string { return "t" + strings.ToLower(rand.Text()[:9]) }

// prose names what is said about an object, and does not tell it from another.
var prose = regexp.MustCompile(`(^|_)(description|desc|comments?|notes?|summary|tags?|labels?|annotations?)$`)

// namePlaces returns where a block may have its own name.
func (b *block) namePlaces() []draft.Place {
	places := []draft.Place{{"name"}, {"name_prefix"}, {"metadata", draft.ElementKey(0), "name"}, {"metadata", "name"}}
	// An acme_token_role may call it role_name.
	words := strings.Split(b.instance.Address.Type, "_")
	for i := 1; i < len(words); i++ {
		places = append(places, draft.Place{strings.Join(words[i:], "_") + "_name"})
	}
	return places
}

// nameOf returns the place of a block's own name, or nil if it sets none.
func (b *block) nameOf() draft.Place {
	for _, at := range b.namePlaces() {
		if part := b.base.At(at); part != nil && part.Shape.Type == cty.String {
			return at
		}
	}
	return nil
}

func textOf(leaf *draft.Draft) string {
	if leaf == nil || leaf.Shape.Kind != draft.Leaf || leaf.Null {
		return ""
	}
	return ctyutil.Text(leaf.Leaf)
}

// holdsToken reports a text with the token in it. tied has the resources that have passed so far.
func (b *block) holdsToken(part *draft.Draft, token string, tied map[string]bool) bool {
	if text := textOf(part); text != "" {
		return strings.Contains(strings.ToLower(text), token)
	}
	from := b.origins[part]
	return from.hasToken || slices.ContainsFunc(from.ids, func(name string) bool { return tied[name] })
}

// isTied applies the rule to one instance.
func (b *block) isTied(token string, tied map[string]bool) bool {
	if at := b.nameOf(); at != nil {
		return b.holdsToken(b.base.At(at), token, tied)
	}
	for _, part := range b.base.All() {
		if isProse(part.Shape) {
			continue
		}
		if isRequiredText(part.Shape) && b.holdsToken(part, token, tied) {
			return true
		}
		if slices.ContainsFunc(b.origins[part].resources, func(name string) bool { return tied[name] }) {
			return true
		}
	}
	return false
}

func isProse(shape *draft.Shape) bool {
	return shape.Parent != nil && (prose.MatchString(shape.Name) || isProse(shape.Parent))
}

func isRequiredText(shape *draft.Shape) bool {
	for outer := shape; outer != nil; outer = outer.Parent {
		if outer.Name != "" && !outer.Required {
			return false
		}
	}
	return shape.Type == cty.String
}

// checkToken names the first resource that the token does not tie to this run. blocks has each after those that it needs.
func checkToken(blocks []*block, token string) error {
	tied := map[string]bool{}
	for _, b := range blocks {
		if b.isTied(token, tied) {
			tied[b.instance.Node.Name] = true
			continue
		}
		where := "a required text, or in a resource that it refers to"
		if at := b.nameOf(); at != nil {
			where = "its " + b.base.At(at).Shape.Path()
		}
		return config.ErrorAt(b.syntax.TypeRange, "%s does not have the run's token in %s, so it could adopt and then delete somebody's object", b.instance.Address, where)
	}
	return nil
}
