package sweep

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/baseline"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
)

// A faultKey is the same for the failures of one fault.
type faultKey struct {
	line baseline.Line
	site string // of a crash
}

// keyOf leaves the trigger out.
func keyOf(f diffcheck.Finding) faultKey {
	key := faultKey{line: baseline.LineOf("", f)}
	if f.Check == diffcheck.CheckCrash {
		key.site = client.Site(f.Detail)
	}
	return key
}

// key adds the trigger where a finding has neither a path nor a site.
func (f failure) key() faultKey {
	key := keyOf(f.finding)
	if key.line.Path == baseline.Root && f.finding.Check != diffcheck.CheckCrash {
		key.line.Trigger = strings.Join(f.probe.unknowns(), baseline.And)
	}
	return key
}

// sameFault keeps a shrinking from sliding over to another of the provider's errors.
func sameFault(a, b diffcheck.Finding) bool {
	if a.Check == diffcheck.CheckFailsWhenUnknown && a.Path == "" {
		return keyOf(a) == keyOf(b) && firstWords(a.Message) == firstWords(b.Message)
	}
	return keyOf(a) == keyOf(b)
}

// firstWords cuts a provider's message before any value that it may quote.
func firstWords(message string) string {
	if end := strings.IndexAny(message, "\"'`[0123456789"); end >= 0 {
		return message[:end]
	}
	return message
}

// bestFailures holds the best failure so far of each fault.
type bestFailures map[faultKey]failure

func (best bestFailures) sorted() []faultKey {
	return slices.SortedFunc(maps.Keys(best), func(a, b faultKey) int { return cmp.Or(a.line.Compare(b.line), strings.Compare(a.site, b.site)) })
}

// covers reports whether f fails for one of its several unknowns that is known to fail alone, or for none.
func (best bestFailures) covers(f failure) bool {
	key := f.key()
	if key.line.Trigger == "" {
		return false
	}
	whole := key.line.Trigger
	for _, trigger := range append(f.probe.unknowns(), "") {
		key.line.Trigger = trigger
		if known, has := best[key]; has && trigger != whole && sameFault(known.finding, f.finding) {
			return true
		}
	}
	return false
}

// consider keeps f if it is the first of its fault, or more convincing than the one before.
func (best bestFailures) consider(f failure, t trials) {
	known, isKnown := best[f.key()]
	// A real state is better than an invented one, even one that needs no Read.
	isSettled := known.independentOfRead && (f.probe.given == nil || known.probe.before == nil)
	if isKnown && (isSettled || f.finding.Tolerated) || best.covers(f) || !t.valid(f) {
		return
	}
	f.independentOfRead = !f.finding.Tolerated && t.showsWithoutRead(f)
	if !isKnown || f.independentOfRead {
		best[f.key()] = f
	}
}
