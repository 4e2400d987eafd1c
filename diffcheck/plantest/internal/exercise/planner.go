package exercise

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// A planner derives the edits of one configuration.
type planner struct {
	*configuration
	opts          Options
	providerBlock cty.Type
	all           []*edit
}

// edits returns them in the order in which they are tried.
func (c *configuration) edits(opts Options) []*edit {
	p := &planner{configuration: c, opts: opts, providerBlock: c.parsed.Node("provider").Schema.Type}
	p.inObject(c.block.base, nil, nil)
	slices.SortStableFunc(p.all, func(a, b *edit) int { return int(a.kind - b.kind) })
	return p.all
}

func (p *planner) inObject(object *draft.Draft, at draft.Place, within []*choice) {
	for _, slot := range object.Shape.Members {
		if !slot.Settable || p.isLeftAlone(slot) {
			continue
		}
		here := place{planner: p, slot: slot, at: at.To(slot.Name), within: within}
		if part := object.Parts[slot.Name]; part != nil {
			here.configured(part)
		} else {
			here.isUnset = true
			here.absent()
		}
	}
}

// inside goes on into a block, or into the fullest of several.
func (p *planner) inside(part *draft.Draft, at draft.Place, within []*choice) {
	if part.Null || part.Leaf.Type() == cty.DynamicPseudoType {
		return // it is an expression as a whole
	}
	if part.Shape.Kind == draft.Object {
		p.inObject(part, at, within)
	}
	if keys := part.Keys(); part.Shape.Elem != nil && len(keys) > 0 {
		fullest := slices.MaxFunc(keys, func(a, b string) int { return len(part.Parts[a].Parts) - len(part.Parts[b].Parts) })
		p.inside(part.Parts[fullest], at.To(fullest), within)
	}
}

// A place is one slot of the configuration.
type place struct {
	*planner
	slot    *draft.Shape
	at      draft.Place
	within  []*choice
	isUnset bool
}

func (p place) choose(part *draft.Draft) *choice { return &choice{slot: p.slot, at: p.at, part: part} }

func (p place) update(k kind, from, to *choice) {
	p.all = append(p.all, &edit{kind: k, from: from, to: to, within: p.within, wasUnset: p.isUnset})
}

func (p place) create(k kind, to *choice) {
	p.all = append(p.all, &edit{kind: k, to: to, within: p.within, creates: true, onlyIfReplaces: k == createOther})
}

func (p place) blanks() (choices []*choice) {
	for _, part := range blanks(p.slot) {
		c := p.choose(part)
		c.vague = p.slot.Computed || (p.slot.Kind == draft.Leaf && len(enumeration(p.slot)) > 0)
		choices = append(choices, c)
	}
	return choices
}

// configured adds the edits of a slot that the configuration sets.
func (p place) configured(part *draft.Draft) {
	p.inside(part, p.at, p.within)
	if list := reversed(part); list != nil {
		to := p.choose(list)
		p.update(reverse, nil, to)
		p.create(createReversed, to)
	}
	if p.slot.Kind == draft.Leaf && p.isPinned(part) {
		p.names(part)
		return
	}
	if !p.isPinned(part) {
		p.removals(part)
	}
	for _, value := range p.otherValues(part) {
		// false has had its turn as a blank.
		if value.Shape.Type != cty.Bool || value.Leaf.True() {
			to := p.choose(value)
			to.tried = []string{textOf(part)}
			p.update(other, nil, to)
			p.create(createOther, to)
		}
	}
}

func (p place) removals(part *draft.Draft) {
	if !p.slot.Required {
		to := p.choose(nil)
		p.update(unset, nil, to)
		p.create(createUnset, to)
	}
	isBlank := len(part.Parts) == 0 && (p.slot.Kind != draft.Leaf || ctyutil.IsBlank(part.Leaf))
	if isBlank && part.Leaf.Type() != cty.DynamicPseudoType {
		return
	}
	for _, to := range p.blanks() {
		p.update(blank, nil, to)
		p.create(createBlank, to)
	}
}

// names adds the edits of a name, or of a reference to a resource of the run.
func (p place) names(part *draft.Draft) {
	from := p.block.origins[part]
	isOwnReference := len(from.resources) > 0 && !from.isOutside
	if !p.isName(part) && !isOwnReference {
		return
	}
	if name := p.renamed(part); name != nil {
		to := p.choose(name)
		p.update(rename, nil, to)
	}
	if upper := p.inUpperCase(part); upper != nil {
		to := p.choose(upper)
		p.update(rename, nil, to)
		p.create(rename, to)
	}
}

// absent adds the edits of a slot that the configuration leaves unset.
func (p place) absent() {
	if p.isOwnName() {
		p.setToToken()
		return
	}
	// A blank name may stand for the default object, and a blank parent for all.
	if p.slot.Name == "name" || namesAnother.MatchString(p.slot.Name) {
		p.setAndPutBack(nil)
		return
	}
	empties := p.blanks()
	for _, to := range empties {
		p.update(blank, nil, to)
		p.create(createBlank, to)
	}
	p.setAndPutBack(empties)
}

func (p place) isOwnName() bool {
	isHere := func(at draft.Place) bool { return slices.Equal(at, p.at) }
	return p.slot.Type == cty.String && slices.ContainsFunc(p.block.namePlaces(), isHere)
}

// setToToken gives a name that the configuration leaves out. An example, or a word of a refusal, could be somebody's.
func (p place) setToToken() {
	value := p.choose(leafOf(p.slot, p.token))
	value.invented, value.isFixed = true, true
	p.update(set, nil, value)
	p.update(putBack, value, p.choose(nil))
	p.create(createSet, value)
}

func (p place) setAndPutBack(empties []*choice) {
	part, invented := p.newValue(p.slot)
	if part == nil {
		return
	}
	value := p.choose(part)
	value.invented = invented
	p.update(set, nil, value)
	p.update(putBack, value, p.choose(nil))
	p.create(createSet, value)
	for _, to := range empties {
		p.update(blankAgain, value, to)
	}
	if p.slot.Kind == draft.Leaf {
		for _, further := range p.examples(p.slot) {
			if textOf(further) != textOf(part) {
				p.update(other, value, p.choose(further))
			}
		}
	}
	p.inside(part, p.at, append(slices.Clip(p.within), value))
}
