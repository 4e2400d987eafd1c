package exercise

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
	"github.com/tfsteady/tfsteady/internal/guess"
)

// A choice is a value for one place. The edits that need it share it, and so what is learnt of it.
type choice struct {
	slot *draft.Shape
	at   draft.Place
	part *draft.Draft // nil leaves it unset
	// invented marks a text or a number that is made up, and vague a blank that may mean "let the server choose".
	invented, vague bool

	// isFixed says that no other value may take its place.
	isFixed bool

	refused bool
	// isBadStart says that no update can start from it: it replaces the object, or has a fault of its own.
	isBadStart bool
	// tried has the texts that validation has refused before this one.
	tried []string
}

var (
	listsValues = regexp.MustCompile(`(?i)one of|(valid|possible|allowed|supported|accepted|available) (values|options|types|choices)|can be|must be|either`)
	aboutOthers = regexp.MustCompile(`(?i)conflicts with|(must|can|cannot) be (specified|configured)|attribute combination`)
	isWord      = regexp.MustCompile(`^[\w-]+$`)
	duration    = regexp.MustCompile(`^(\d{1,9})(ms|s|m|h|d)?$`)
	timeSpan    = regexp.MustCompile(`(^|_)(ttl|duration|timeout|interval|period|seconds)$`)
)

// enumeration returns the values that a text's description offers.
func enumeration(leaf *draft.Shape) []string {
	description := leaf.Named().Description
	start := listsValues.FindStringIndex(description)
	if leaf.Type != cty.String || start == nil {
		return nil
	}
	holder := leaf.Named().Parent
	return slices.DeleteFunc(guess.Quoted(description[start[0]:]), func(text string) bool {
		return !isWord.MatchString(text) || holder.Member(text) != nil
	})
}

// leafOf is nil for a text that is not of the shape's type.
func leafOf(shape *draft.Shape, text string) *draft.Draft {
	value, err := convert.Convert(cty.StringVal(text), shape.Type)
	if err != nil {
		return nil
	}
	return &draft.Draft{Shape: shape, Leaf: value}
}

func (p *planner) examples(leaf *draft.Shape) (parts []*draft.Draft) {
	for _, text := range p.opts.ExamplesFor(p.target.Type, leaf) {
		if part := leafOf(leaf, text); part != nil {
			parts = append(parts, part)
		}
	}
	return parts
}

// blanks returns the empty, zero or false values of a slot.
func blanks(slot *draft.Shape) (parts []*draft.Draft) {
	isRequired := func(m *draft.Shape) bool { return m.Required }
	object := cmp.Or(slot.Elem, slot)
	empty := &draft.Draft{Shape: object}
	switch {
	case slot.TakesAnyType():
		return nil
	case slot.Kind == draft.Leaf && slot.Type.IsPrimitiveType():
		return []*draft.Draft{{Shape: slot, Leaf: ctyutil.Zero(slot.Type)}}
	case slot.Elem != nil && !slot.Block:
		parts = append(parts, &draft.Draft{Shape: slot})
	}
	if object.Kind != draft.Object || slices.ContainsFunc(object.Members, isRequired) {
		return parts
	}
	if slot.Elem == nil {
		return append(parts, empty)
	}
	return append(parts, &draft.Draft{Shape: slot, Parts: map[string]*draft.Draft{draft.ElementKey(0): empty}})
}

// newValue returns one for a shape that the configuration leaves unset, or nil if none is safe.
func (p *planner) newValue(shape *draft.Shape) (part *draft.Draft, invented bool) {
	if shape.Kind == draft.Leaf {
		return p.newLeaf(shape)
	}
	d := &draft.Draft{Shape: shape, Parts: map[string]*draft.Draft{}}
	if shape.Elem != nil {
		d.Parts[draft.ElementKey(0)], invented = p.newValue(shape.Elem)
		if d.Parts[draft.ElementKey(0)] == nil || shape.Min > 1 {
			return nil, false
		}
		return d, invented
	}
	for _, m := range shape.Members {
		if !m.Required {
			continue
		}
		member, guessed := p.newValue(m)
		if member == nil || p.isLeftAlone(m) {
			return nil, false
		}
		d.Parts[m.Name], invented = member, invented || guessed
	}
	if len(d.Parts) > 0 {
		return d, invented
	}
	return p.withOneMember(d)
}

// withOneMember fills an object that requires nothing, with a value that is no guess if there is one.
func (p *planner) withOneMember(empty *draft.Draft) (best *draft.Draft, invented bool) {
	for _, m := range empty.Shape.Members {
		if !m.Settable || p.isLeftAlone(m) {
			continue
		}
		member, guessed := p.newValue(m)
		if member != nil && !guessed {
			return empty.With(draft.Place{m.Name}, member), false
		}
		if member != nil && best == nil {
			best = empty.With(draft.Place{m.Name}, member)
		}
	}
	return best, true
}

func (p *planner) newLeaf(leaf *draft.Shape) (part *draft.Draft, invented bool) {
	if given := p.examples(leaf); len(given) > 0 {
		return given[0], false
	}
	if leaf.Type == cty.Bool {
		return leafOf(leaf, "true"), false
	}
	if !mayInvent(leaf) {
		return nil, false
	}
	if values := enumeration(leaf); len(values) > 0 {
		return leafOf(leaf, values[len(values)-1]), false // the first is most often the default
	}
	isSpan := timeSpan.MatchString(leaf.Named().Name)
	switch {
	case leaf.Type == cty.Number && isSpan:
		return leafOf(leaf, "3600"), true
	case leaf.Type == cty.Number:
		return leafOf(leaf, "1"), true
	case isSpan:
		return leafOf(leaf, "1h"), true
	}
	// Should it be taken for a name, it is that of nothing.
	part = leafOf(leaf, p.token)
	if part != nil && holdsSecret(part) {
		// As a secret, the token would be masked in every name that the report gives.
		part = leafOf(leaf, newToken())
	}
	return part, true
}

// otherValues returns values that follow from a configured one, and the author's examples.
func (p *planner) otherValues(part *draft.Draft) (others []*draft.Draft) {
	shape := part.Shape
	if shape.Kind == draft.Leaf {
		others = p.examples(shape)
		if derived := p.otherLeaf(part); derived != nil && len(others) == 0 {
			others = append(others, derived)
		}
		return slices.DeleteFunc(others, func(other *draft.Draft) bool { return textOf(other) == textOf(part) })
	}
	keys := part.Keys()
	if shape.Elem == nil || len(keys) == 0 {
		return nil
	}
	last := draft.Place{keys[len(keys)-1]}
	if p.isPinned(part.At(last)) {
		return nil
	}
	if len(keys) > max(shape.Min, 1) {
		others = append(others, part.With(last, nil))
	}
	if shape.Elem.Kind == draft.Leaf {
		for _, element := range p.otherValues(part.At(last)) {
			others = append(others, part.With(last, element))
		}
	}
	return others
}

// otherLeaf is nil if no other value is safe, or likely to be valid.
func (p *planner) otherLeaf(leaf *draft.Draft) *draft.Draft {
	shape, text := leaf.Shape, textOf(leaf)
	if text == "" || !mayInvent(shape) || p.block.origins[leaf].isSecret || shape.TakesAnyType() {
		return nil
	}
	if shape.Type == cty.Bool {
		return &draft.Draft{Shape: shape, Leaf: leaf.Leaf.Not()}
	}
	if shape.Type == cty.Number {
		return &draft.Draft{Shape: shape, Leaf: leaf.Leaf.Add(cty.NumberIntVal(1))}
	}
	if values := enumeration(shape); slices.Contains(values, text) {
		return leafOf(shape, values[(slices.Index(values, text)+1)%len(values)])
	}
	if found := duration.FindStringSubmatch(text); found != nil {
		amount, _ := strconv.Atoi(found[1]) // it has at most nine digits
		return leafOf(shape, strconv.Itoa(amount+1)+found[2])
	}
	isDocument := strings.ContainsAny(text, "\n{[<")
	isAddress := looksLikeAddress.MatchString(text) && !strings.Contains(text, " ")
	if isDocument || isAddress {
		return nil
	}
	return leafOf(shape, text+p.suffix())
}

// suffix makes a text another, and nobody's name.
func (p *planner) suffix() string { return p.token[:4] }

// reversed is nil for what is no list of several elements.
func reversed(list *draft.Draft) *draft.Draft {
	keys := list.Keys()
	if list.Shape.Kind != draft.List || len(keys) < 2 {
		return nil
	}
	d := &draft.Draft{Shape: list.Shape, Parts: map[string]*draft.Draft{}}
	for i, key := range keys {
		d.Parts[draft.ElementKey(len(keys)-1-i)] = list.Parts[key]
	}
	return d
}

// inUpperCase leaves the token as it is. It is nil for a text that would stay the same.
func (p *planner) inUpperCase(leaf *draft.Draft) *draft.Draft {
	text, from := textOf(leaf), p.block.origins[leaf]
	if from.isSecret || leaf.Shape.Type != cty.String {
		return nil
	}
	if len(from.resources) > 0 || text == "" {
		expr := fmt.Sprintf("replace(upper(%s), upper(var.%[2]s), var.%[2]s)", leaf.Expr, tokenVariable)
		return &draft.Draft{Shape: leaf.Shape, Leaf: cty.DynamicVal, Expr: expr}
	}
	// What comes before a slash says where the object lies, and another folder is not the run's.
	folder, name := path.Split(text)
	upper := folder + strings.ReplaceAll(strings.ToUpper(name), strings.ToUpper(p.token), p.token)
	if upper == text {
		upper += "X"
	}
	return leafOf(leaf.Shape, upper)
}

// renamed derives a name from the configuration's. It is nil if that is a secret or a reference.
func (p *planner) renamed(name *draft.Draft) *draft.Draft {
	text, from := textOf(name), p.block.origins[name]
	if text == "" || from.isSecret || len(from.resources) > 0 {
		return nil
	}
	// Next to the token it leaves the name's form as it is, such as the end of a domain.
	if strings.Contains(text, p.token) {
		return leafOf(name.Shape, strings.Replace(text, p.token, p.token+"b", 1))
	}
	if looksLikeAddress.MatchString(text) {
		return nil
	}
	return leafOf(name.Shape, text+"b")
}

// maxTries is how many values a choice gets while only validation refuses them, which costs no apply.
const maxTries = 5

// retry moves a choice on to a value that the refusal suggests, and reports whether there is one.
func (c *choice) retry(message string) bool {
	if c.part == nil || c.isFixed || len(c.tried) == maxTries {
		return false
	}
	at, leaf := draft.Place{}, c.part
	if keys := c.part.Keys(); c.slot.Elem != nil && len(keys) > 0 {
		at, leaf = draft.Place{keys[len(keys)-1]}, c.part.Parts[keys[len(keys)-1]]
	}
	if textOf(leaf) == "" || leaf.Shape.Type == cty.Bool || !mayInvent(leaf.Shape) {
		return false
	}
	if aboutOthers.MatchString(message) {
		return false // no other value would do, and its words are none
	}
	if holdsSecret(leaf) {
		return false // a word of the message would be masked from then on
	}
	c.tried = append(c.tried, textOf(leaf))
	for _, hint := range generate.HintsIn(message, leaf.Shape) {
		next := leafOf(leaf.Shape, hint)
		if next != nil && isWord.MatchString(hint) && !slices.Contains(c.tried, hint) {
			c.part = c.part.With(at, next)
			// A validator that lists a text has vouched for it.
			c.invented = leaf.Shape.Type != cty.String || !listsValues.MatchString(message) || !strings.Contains(message, hint)
			return true
		}
	}
	return false
}
