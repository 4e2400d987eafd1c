package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/option"
)

// reach is how far one search has got.
type reach struct {
	slots, reached int
	complete       bool // each slot has had all of its own probes
}

// coverage is what all passes together have covered of one resource.
type coverage struct {
	slots   []*draft.Shape
	best    reach
	set     map[*draft.Shape]bool // the slots that were set validly, and those around them
	refused []*draft.Shape
	planned ask.Planned

	noBase, cutOff, needsMeta error
	// noState is the provider's refusal of the state that was invented for it.
	noState error
	gaps    []error
}

func (c *coverage) add(r reach, s *search) {
	if !c.best.complete && (r.complete || r.reached >= c.best.reached) {
		c.best = r
	}
	for slot := range s.reached {
		if !slices.Contains(s.refused, slot) {
			c.noteSet(slot)
		}
	}
	for _, sub := range s.subjects {
		if sub != nil {
			c.noteSet(sub.Slot)
		}
	}
	c.refused = append(c.refused, s.refused...)
}

// addAccepted takes in a whole configuration that the provider has accepted.
func (c *coverage) addAccepted(d *draft.Draft) {
	for _, part := range d.All() {
		c.noteSet(part.Shape)
	}
}

func (c *coverage) noteSet(slot *draft.Shape) {
	if c.set == nil {
		c.set = map[*draft.Shape]bool{}
	}
	for ; slot != nil; slot = slot.Parent {
		c.set[slot] = true
	}
}

func (c *coverage) tried() (count int) {
	for _, slot := range c.slots {
		if c.set[slot] {
			count++
		}
	}
	return count
}

// covered is false for a resource of which no attribute was tried, unless it has none that can be.
func (c *coverage) covered() bool { return c.planned.Any && (c.best.reached > 0 || c.best.complete) }

func (c *coverage) gap() survey.Gap {
	if failure := c.failure(); failure != nil {
		gap := survey.GapOf(failure)
		gap.Failed = true
		return gap
	}
	var whys []string
	var first option.Need
	for _, missing := range c.missing() {
		gap := survey.GapOf(missing)
		whys = append(whys, gap.Why)
		first = cmp.Or(first, gap.Needs)
	}
	if len(whys) == 0 {
		return survey.Gap{}
	}
	return survey.Gap{Why: "covered in part: " + strings.Join(slices.Compact(whys), "; "), Needs: first}
}

// failure says why the resource was not covered at all, or was cut off. It is nil otherwise.
func (c *coverage) failure() error {
	switch {
	case c.cutOff != nil:
		return c.cutOff
	case c.covered():
		return nil
	case c.needsMeta != nil:
		return c.needsMeta
	case !c.planned.Any && c.noBase != nil:
		return c.noBase
	}
	return c.budgetGap()
}

// missing says what is missing of a resource that was covered.
func (c *coverage) missing() []error {
	gaps := slices.Clone(c.gaps)
	if c.needsMeta != nil {
		gaps = append(gaps, c.needsMeta)
	} else if !c.best.complete {
		gaps = append(gaps, c.budgetGap())
	}
	if c.lacksUpdate() {
		gaps = append(gaps, c.updateGap())
	}
	return gaps
}

// lacksUpdate is false for a resource that has answered each change with a replacement, and so has no update.
func (c *coverage) lacksUpdate() bool {
	if c.planned.Update || len(c.slots) == 0 {
		return false
	}
	return c.noState != nil || !c.planned.FromState
}

func (c *coverage) updateGap() error {
	if c.noState == nil {
		return errors.New("no update was planned")
	}
	return option.Needs(option.States, "", fmt.Errorf("no update was planned, since it refuses each invented state (%w)", c.noState))
}

func (c *coverage) budgetGap() error {
	if c.best.reached == c.best.slots && c.best.slots > 0 {
		return option.Needs(option.Budget, "", fmt.Errorf("the budget was enough for only a first look at its %d attributes and blocks", c.best.slots))
	}
	return option.Needs(option.Budget, "", fmt.Errorf("the budget was enough for %d of %d attributes and blocks", c.best.reached, c.best.slots))
}

// untried names the refused slots in which nothing could be set, without their parts.
func (c *coverage) untried() (paths []string) {
	var named []*draft.Shape
	for _, slot := range c.refused {
		if !c.set[slot] && !slices.ContainsFunc(named, slot.Within) {
			named = append(named, slot)
			paths = append(paths, slot.Path())
		}
	}
	slices.Sort(paths)
	return paths
}
