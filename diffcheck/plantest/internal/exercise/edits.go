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
