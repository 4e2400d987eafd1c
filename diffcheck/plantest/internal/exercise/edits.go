package exercise

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// A kind of edit. They are tried in this order, which has first those that find most.
type kind int

const (
	unset kind = iota
	blank
	createUnset
	createBlank
	set
	putBack
	createSet
	blankAgain
	other
	createOther
	reverse
	createReversed
	rename // of a name or a reference, each alone
)

// An edit is one difference from the configuration.
type edit struct {
	kind kind
	to   *choice
	// from is what an update starts from, if that is not the configuration.
	from *choice
	// within has the blocks that the configuration lacks, and that hold the place.
	within  []*choice
	creates bool
	// wasUnset says that the configuration leaves the place unset.
	wasUnset bool
	// onlyIfReplaces marks a create that is of use only if the update was a replacement.
	onlyIfReplaces bool

	// alone keeps the outcome of the edit by itself, on a fresh object.
	alone *outcome
}

// path is as a finding has it, without indexes.
func (e *edit) path() string { return "." + e.to.slot.Path() }

func (e *edit) choices() []*choice {
	all := append(slices.Clip(e.within), e.to)
	if e.from != nil {
		all = append(all, e.from)
	}
	return all
}

func (e *edit) isInvented() bool {
	return slices.ContainsFunc(e.choices(), func(c *choice) bool { return c.invented })
}

func (e *edit) isDoubtful() bool { return e.isInvented() || e.to.vague }

// isMoot reports an edit that needs a value which has turned out to be of no use.
func (e *edit) isMoot() bool {
	if slices.ContainsFunc(e.choices(), func(c *choice) bool { return c.refused }) {
		return true
	}
	if e.from != nil && e.from.isBadStart {
		return true
	}
	return e.onlyIfReplaces && !e.to.isBadStart
}

// asCreate is the edit's configuration, created afresh.
func (e *edit) asCreate() *edit {
	return &edit{kind: e.kind, to: e.to, within: e.within, creates: true}
}

func (e *edit) String() string {
	text := "unset " + e.path()
	if e.to.part != nil {
		text = "set " + e.path() + " to " + e.to.String()
	}
	if e.creates {
		return text + " on create"
	}
	if e.from != nil {
		return text + " after " + e.from.String()
	}
	return text
}

const maxShown = 60

func (c *choice) String() string {
	if holdsSecret(c.part) {
		return "(sensitive value)"
	}
	asAttribute := *c.slot
	asAttribute.Block = false
	part := &draft.Draft{Shape: &asAttribute, Leaf: c.part.Leaf, Parts: c.part.Parts, Expr: c.part.Expr}
	holder := &draft.Draft{Shape: c.slot.Parent, Parts: map[string]*draft.Draft{"v": part}}
	_, value, _ := strings.Cut(strings.Join(strings.Fields(holder.Body()), " "), "= ")
	if len(value) > maxShown {
		return "another value" // a cut could fall within a secret, which would then not be found
	}
	return value
}

func holdsSecret(part *draft.Draft) bool {
	if part.Shape.Kind == draft.Leaf && ctyutil.IsBlank(part.Leaf) {
		return false
	}
	for outer := part.Shape; outer != nil; outer = outer.Parent {
		if outer.Sensitive || outer.WriteOnly || (part.Shape.Type == cty.String && secretname.Is(outer.Name)) {
			return true
		}
	}
	for key, inner := range part.Parts {
		if holdsSecret(inner) || (part.Shape.Kind == draft.Map && secretname.Is(key)) {
			return true
		}
	}
	return false
}

// configurations returns where a batch starts and where it ends.
func configurations(base *draft.Draft, batch []*edit) (before, after *draft.Draft) {
	before = base
	for _, e := range batch {
		for _, holder := range e.within {
			if before.At(holder.at) == nil {
				before = before.With(holder.at, holder.part)
			}
		}
	}
	after = before
	for _, e := range batch {
		if e.from != nil {
			before = before.With(e.from.at, e.from.part)
		}
		after = after.With(e.to.at, e.to.part)
	}
	return before, after
}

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

// batches groups the edits that can be made in one apply.
func batches(edits []*edit) (all [][]*edit) {
	start := 0 // of the batches of the kind in hand
	for i, e := range edits {
		if i > 0 && edits[i-1].kind != e.kind {
			start = len(all)
		}
		fitting := slices.IndexFunc(all[start:], e.fitsInto)
		if fitting < 0 {
			all = append(all, []*edit{e})
		} else {
			all[start+fitting] = append(all[start+fitting], e)
		}
	}
	// A finding is firm only if no guess was beside it, so the guesses come second.
	slices.SortStableFunc(all, func(a, b []*edit) int { return cmp.Or(int(a[0].kind-b[0].kind), doubt(a)-doubt(b)) })
	return all
}

func doubt(batch []*edit) int {
	if batch[0].isDoubtful() {
		return 1
	}
	return 0
}

func (e *edit) fitsInto(batch []*edit) bool {
	if e.kind == rename || e.isDoubtful() != batch[0].isDoubtful() {
		return false
	}
	return !slices.ContainsFunc(batch, func(other *edit) bool {
		return e.to.slot.Within(other.to.slot) || other.to.slot.Within(e.to.slot)
	})
}
