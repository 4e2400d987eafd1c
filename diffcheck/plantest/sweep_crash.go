package plantest

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// site is the function and line that panicked.
func site(stack string) string {
	lines := strings.SplitN(stack, "\n", 3)
	return strings.Join(lines[:min(len(lines), 2)], "\n")
}

var (
	nilUse = regexp.MustCompile(`nil pointer dereference|interface conversion`)
	// An empty block fails an assertion too, but to one of the SDK's types.
	notMeta = regexp.MustCompile(`interface conversion: .* not (\*schema\.|map\[|\[\]|\w+$)`)
)

func (c *crashError) usedNil() bool {
	err, ok := c.value.(runtime.Error)
	return ok && nilUse.MatchString(err.Error())
}

// needsMeta reports that every plan died as one does on a nil meta.
func (s *sweeper) needsMeta() bool {
	return s.opts.ProviderConfig == "" && !s.planned && len(s.crashes) > 0 &&
		!slices.ContainsFunc(s.crashes, func(c *crashError) bool { return !c.usedNil() })
}

// noteUpdateCrash records a panic in an update whose values are all known.
func (s *sweeper) noteUpdateCrash(c *crashError) {
	if s.opts.ProviderConfig == "" && c.usedNil() && !notMeta.MatchString(c.Error()) {
		s.metaSites[site(c.stack)] = true
	}
}

// lacksMeta reports a crash that spares creates, and strikes a plain update too.
// Plan logic often asks the API only about an object that exists.
func (s *sweeper) lacksMeta(id faultKey, e *example) bool {
	return s.metaSites[id.site] && (e.before != nil || e.given != nil)
}
