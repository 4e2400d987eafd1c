package diffcheck

import (
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

type comparison func(c *checker, planned, actual *value)

// correlate checks that each element of two sets fits one of the other. o is the
// elements' schema if they are blocks.
func (c *checker) correlate(planned, actual *value, o *object, compare comparison) {
	// The step keeps a null element from being called the root object.
	trial := checker{quiet: true, at: append(slices.Clip(c.at), step{literal: "[...]"})}
	fits := func(p, a *value) bool {
		trial.failed = false
		compare(&trial, p, a)
		return !trial.failed
	}
	x := newIndex(actual.members, func(fs *features, e *value) { fs.addElement(0, o, e) })
	taken := newBitset(len(actual.members))
	var lost, unplanned []*value
	for _, p := range planned.members {
		candidates, found := x.candidates(x.features(p).list), false
		for i := range candidates.where(taken, false) {
			if fits(p, actual.members[i]) {
				taken.add(i)
				found = true
			}
		}
		for i := range candidates.where(taken, true) {
			found = found || fits(p, actual.members[i])
			if found {
				break
			}
		}
		if !found {
			lost = append(lost, p)
		}
	}
	if c.err == nil {
		c.err = trial.err
	}
	for i, a := range actual.members {
		if !taken.has(i) {
			unplanned = append(unplanned, a)
		}
	}
	switch {
	case len(lost)+len(unplanned) == 0:
	case c.quiet:
		c.failed = true
	case len(lost) > 0:
		// An element that no other has claimed is the likelier counterpart.
		if len(unplanned) == 0 {
			unplanned = actual.members
		}
		c.uncorrelated(tfmsg.PlannedElement, lost, unplanned, o, compare)
	default:
		c.uncorrelated(tfmsg.ActualElement, unplanned, planned.members, o,
			func(c *checker, a, p *value) { compare(c, p, a) })
	}
}

// uncorrelated reports each element, with how the nearest of the others differs.
func (c *checker) uncorrelated(message *tfmsg.Message, elements, others []*value, o *object, compare comparison) {
	x := newIndex(others, func(fs *features, e *value) {
		fs.loose = true
		fs.addElement(0, o, e)
	})
	for _, e := range elements {
		f := c.show(message, e)
		if len(others) > 0 && others[0].marked {
			// cty moves the marks of a set's elements to the set, so any part may be the secret.
			f.RedactedMessage = message.Text(secretname.Mask)
		}
		i := x.nearest(e)
		if i < 0 {
			continue
		}
		inner := checker{check: c.check, at: path{{literal: "element"}}}
		compare(&inner, e, others[i])
		var lines []string
		for _, d := range inner.found {
			d = d.Redacted()
			if d.Detail == "" {
				lines = append(lines, d.String())
			}
			for line := range strings.Lines(d.Detail) {
				lines = append(lines, d.Path+"[...]"+strings.TrimSuffix(strings.TrimPrefix(line, "element"), "\n"))
			}
		}
		f.Detail = strings.Join(lines, "\n")
		f.because(sharedCause(inner.found))
	}
}
