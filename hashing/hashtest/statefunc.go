package hashtest

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/guess"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// stateFuncs returns a problem for each StateFunc that moves an element to another hash.
func (t *tester) stateFuncs() (problems []Problem) {
	elem := t.set.elem()
	for _, e := range elem.storings() {
		configured, problemA := t.hash(e.a)
		stored, problemB := t.hash(e.b)
		if configured != stored && problemA == nil && problemB == nil && !covers(t.accepted, e.path) && t.try(e.a, repeats) == nil {
			problems = append(problems, *t.problem(StateFunc, "%s is stored as %s, which has another hash", elem.show(e.a), elem.show(e.b)))
		}
	}
	return problems
}

// storings has a value as configured and as stored, for each StateFunc in s.
func (s *shape) storings() []edit {
	switch {
	case s.readOnly || s.depth >= maxDepth:
	case s.block != nil:
		rest, _ := s.smallest().(map[string]any)
		return s.inAttributes(rest, (*shape).storings)
	case s.Type == schema.TypeList || s.Type == schema.TypeSet: // the SDK calls no StateFunc in a map
		return s.inElement(s.elem().storings())
	case s.Type == schema.TypeString && s.StateFunc != nil:
		for _, configured := range s.spellings() {
			var stored string
			if s.refusal(configured) == "" && safe.Do("StateFunc", func() { stored = s.StateFunc(configured) }) == nil && stored != configured && stored != "" {
				return []edit{{"", configured, stored}}
			}
		}
	}
	return nil
}

// spellings are strings in the forms that StateFuncs tend to tidy.
func (s *shape) spellings() []string {
	var plain, cased, padded []string
	for _, v := range s.samples() {
		text, _ := v.(string)
		plain = append(plain, text)
	}
	plain = append(plain, guess.Strings(s.name)...)
	for _, text := range plain {
		cased = append(cased, strings.ToUpper(text), strings.ToLower(text))
		padded = append(padded, " "+text+"\n", text+"/")
	}
	return slices.Concat(plain[:1], cased[:2], plain, cased, padded)
}
