package sweep

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/baseline"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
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
		key.line.Trigger = baseline.TriggerOf(f.probe.unknowns())
	}
	return key
}

// sameFault keeps a shrinking from sliding over to another of the provider's errors.
func sameFault(a, b diffcheck.Finding) bool {
	if a.Check == diffcheck.CheckFailsWhenUnknown && a.Path == "" {
		return keyOf(a) == keyOf(b) && generate.FirstWords(a.Message) == generate.FirstWords(b.Message)
	}
	return keyOf(a) == keyOf(b)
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
	for _, name := range append(f.probe.unknowns(), "") {
		key.line.Trigger = baseline.TriggerOf([]string{name})
		if known, has := best[key]; has && key.line.Trigger != whole && sameFault(known.finding, f.finding) {
			return true
		}
	}
	return false
}

// consider keeps f if it is the first of its fault, or more convincing than the one before.
// The rules that take requests come last.
func (best bestFailures) consider(f failure, t trials) {
	known, isKnown := best[f.key()]
	if isKnown && !f.mayImproveOn(known) {
		return
	}
	// One of its unknowns is enough for the fault, and that has a failure of its own.
	if best.covers(f) {
		return
	}
	// Terraform would have refused the configuration before it came to this.
	if !t.valid(f) {
		return
	}
	if t.needsDynamicSingleton(f) {
		return
	}
	f.independentOfRead = !f.finding.Tolerated && t.showsWithoutRead(f)
	if !isKnown || f.independentOfRead {
		best[f.key()] = f
	}
}

// mayImproveOn reports whether f is worth a closer look, given an earlier failure of its fault.
func (f failure) mayImproveOn(known failure) bool {
	// It fails no apply, so any example will do.
	if f.finding.Tolerated {
		return false
	}
	// The earlier one rests on a guess at what Read writes.
	if !known.independentOfRead {
		return true
	}
	// A real state is better than an invented one, even one that needs no Read.
	return f.probe.given != nil && known.probe.before != nil
}
