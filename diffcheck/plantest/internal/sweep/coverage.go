package sweep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// reach is how far one search has got.
type reach struct {
	slots, reached int
	complete       bool // each slot has had all of its own probes
}

// coverage is what all passes together have covered of one resource.
type coverage struct {
	best    reach
	set     map[*draft.Shape]bool // the slots that were set validly, and those around them
	refused []*draft.Shape

	planned   bool
	noBase    error
	cutOff    error
	needsMeta string
	gaps      []string
}

func (c *coverage) add(r reach, subjects []*subject, refused []*draft.Shape) {
	if !c.best.complete && (r.complete || r.reached >= c.best.reached) {
		c.best = r
	}
	if c.set == nil {
		c.set = map[*draft.Shape]bool{}
	}
	for _, sub := range subjects {
		for shape := sub.slot; shape != nil; shape = shape.Parent {
			c.set[shape] = true
		}
	}
	c.refused = append(c.refused, refused...)
}

func (c *coverage) addGap(format string, args ...any) {
	c.gaps = append(c.gaps, fmt.Sprintf(format, args...))
}

// covered is false for a resource of which no attribute was tried, unless it has none that can be.
func (c *coverage) covered() bool { return c.planned && (c.best.reached > 0 || c.best.complete) }

// failure says why the resource was not covered at all, or was cut off. It is empty otherwise.
func (c *coverage) failure() string {
	switch {
	case c.cutOff != nil:
		return c.cutOff.Error()
	case c.covered():
		return ""
	case c.needsMeta != "":
		return c.needsMeta
	case !c.planned && c.noBase != nil:
		return c.noBase.Error()
	}
	return c.budgetGap()
}

// gap says what is missing of a resource that was covered.
func (c *coverage) gap() string {
	gaps := slices.Clone(c.gaps)
	if c.needsMeta != "" {
		gaps = append(gaps, c.needsMeta)
	} else if !c.best.complete {
		gaps = append(gaps, c.budgetGap())
	}
	if len(gaps) == 0 {
		return ""
	}
	return "covered in part: " + strings.Join(gaps, "; ")
}

func (c *coverage) budgetGap() string {
	if c.best.reached == c.best.slots && c.best.slots > 0 {
		return fmt.Sprintf("the budget was enough for only a first look at its %d attributes and blocks: raise SweepOptions.Budget", c.best.slots)
	}
	return fmt.Sprintf("the budget was enough for %d of %d attributes and blocks: raise SweepOptions.Budget", c.best.reached, c.best.slots)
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
