package logscan

import (
	"iter"
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// message is one diagnostic or log entry.
type message struct {
	findings   []diffcheck.Finding
	start, end int
	open       bool // the text ended within it
	err        error
}

// The phrases by which a message is recognised. Some open a sentence; others
// stand within one, whose start may have been lost.
const (
	expanding   = "Whenexpandingtheplanfor"
	newValue    = "producedaninvalidnewvaluefor"
	changedBy   = "changedtheplannedactionfrom"
	changed     = "theplannedactionchangedfrom"
	applying    = "Whenapplyingchangesto"
	unexpected  = "producedanunexpectednewvalue"
	invalidPlan = "producedaninvalidplanfor"
	invalid     = "plannedaninvalidvaluefor"
	unfit       = "producedaninvalidvalueafterapplyfor"
	stillOpen   = "indicatedanunknownvaluefor"
	nullObject  = "theproviderreturnedanullobjectfor"
	liveObject  = "theproviderreturnedanon-nullobjectfor"
	mismatch    = "diffsdidn'tmatch"
	reason      = "Mismatchreason:"
	diffOne     = "DiffOne(usuallyfromplan)"
)

// phrases are indexed by their first byte.
type phrases [256][]string

func index(all ...string) *phrases {
	var table phrases
	for _, p := range all {
		table[p[0]] = append(table[p[0]], p)
	}
	return &table
}

var (
	startPhrases = []string{expanding, newValue, changedBy, changed, applying, unexpected, invalidPlan, invalid, unfit, stillOpen, nullObject, liveObject, mismatch, reason, diffOne}
	starts       = index(startPhrases...)
	// Text that is quoted as it stands ends at the next message, and at any piece of
	// a dump, whose values may be sensitive.
	stops = index(append([]string{dumpStart, attrStart, `{Old:"`, `,New:"`, `,NewExtra:`}, startPhrases...)...)
)

// next returns the first position of any phrase in [from, to), or to.
func (t *text) next(set *phrases, from, to int) int {
	for to = min(to, len(t.squeezed)); from < to; from++ {
		for _, p := range set[t.squeezed[from]] {
			if strings.HasPrefix(t.squeezed[from:], p) {
				return from
			}
		}
	}
	return to
}

func (t *text) messages() iter.Seq[message] {
	return func(yield func(message) bool) {
		for done := 0; ; {
			at := t.next(starts, done, len(t.squeezed))
			if at == len(t.squeezed) {
				return
			}
			m := t.readMessage(done, at)
			if m.end = min(max(m.end, at+1), len(t.squeezed)); !yield(m) {
				return
			}
			done = m.end
		}
	}
}

// readMessage reads the message whose phrase is at at. It may look back as far as done.
func (t *text) readMessage(done, at int) message {
	switch {
	case t.has(at, mismatch), t.has(at, reason), t.has(at, diffOne):
		return t.readLegacy(done, at)
	case t.has(at, expanding):
		return t.readSentence(at, expanding, diffcheck.CheckFinalPlan, "toincludenew", newValue, changedBy, changed)
	case t.has(at, applying):
		return t.readSentence(at, applying, diffcheck.CheckApplyResult, ",provider", unexpected)
	case t.has(at, invalidPlan):
		return t.readWarning(at, at+len(invalidPlan), diffcheck.CheckInvalidPlan)
	case t.has(at, unexpected+"for") && !t.has(at, unexpected+"for.") && !t.has(at, unexpected+"forwas"):
		return t.readWarning(at, at+len(unexpected+"for"), diffcheck.CheckApplyResult)
	case t.has(at, invalid):
		return t.readAddressed(at, at+len(invalid), diffcheck.CheckInvalidPlan)
	case t.has(at, unfit):
		return t.readAddressed(at, at+len(unfit), diffcheck.CheckApplyResult)
	case t.has(at, stillOpen):
		return t.readWholeObject(at, stillOpen, diffcheck.CheckUnknownAfterApply, "", ".Allvalues")
	case t.has(at, nullObject):
		return t.readWholeObject(at, nullObject, diffcheck.CheckApplyResult, "the provider returned a null object", ".Onlydestroying")
	case t.has(at, liveObject):
		return t.readWholeObject(at, liveObject, diffcheck.CheckApplyResult, "the provider returned a non-null object", ".Destroyingshould")
	}
	// The sentence has lost its first words, and perhaps its address.
	m, from := t.readOutcome(at), max(done, at-1024)
	m.start = from
	if found := lostStart.FindStringSubmatch(strings.ReplaceAll(t.between(from, at), "\n", " ")); found != nil {
		m.address(found[1])
	}
	for i := range m.findings {
		m.findings[i].Truncated = true
	}
	return m
}

var lostStart = regexp.MustCompile(`(` + addressPattern + `)(?:,.{0,120}?provider ?"|\s*to\s*include\s*new)`)

func (m *message) address(address string) {
	for i := range m.findings {
		m.findings[i].Address = lessItalics(address)
	}
}

// readSentence reads "OPENING ADDRESS AFTER … OUTCOME".
func (t *text) readSentence(start int, opening string, check diffcheck.Check, after string, outcomes ...string) message {
	from := start + len(opening)
	end, _ := t.endOfPath(from, after)
	next := t.next(starts, end, end+1024)
	m := message{end: end, open: next == len(t.squeezed)}
	if t.find(next, next+1, outcomes...) == next && next < len(t.squeezed) {
		m = t.readOutcome(next)
	} else if t.has(end, after) || strings.Contains(t.squeezed[from:end], ".") {
		m.findings = []diffcheck.Finding{{Check: check, Truncated: true}}
	}
	m.start = start
	m.address(t.reference(from, end))
	return m
}

var actions = []string{"NoOp", "CreateThenDelete", "DeleteThenCreate", "CreateThenForget", "ForgetThenCreate", "Create", "Read", "Update", "Delete", "Forget"}

func (t *text) readOutcome(at int) message {
	r := &reader{text: t, at: at}
	check, words := diffcheck.CheckApplyResult, "the planned action changed"
	switch {
	case r.accept(newValue):
		check = diffcheck.CheckFinalPlan
	case r.accept(unexpected):
		_ = r.accept(":") || r.accept("for")
	case r.accept(changedBy):
		words = "changed the planned action"
		fallthrough
	default:
		r.accept(changed)
		from := r.oneOf(actions...)
		r.expect("to")
		to := r.oneOf(actions...)
		f := diffcheck.Finding{Check: diffcheck.CheckFinalPlan}
		if known := diffcheck.Actions(diffcheck.Action(from), diffcheck.Action(to)); len(known) > 0 && r.err == nil {
			f = known[0]
		}
		f.Message, f.Truncated = strings.TrimSuffix(words+" from "+from+" to "+to, " to "), r.err != nil
		return message{findings: []diffcheck.Finding{f}, end: r.at}
	}
	p := t.readProblem(check, r.at, false)
	return message{findings: []diffcheck.Finding{p.Finding}, end: p.end, open: p.open, err: p.err}
}

// readAddressed reads "ADDRESS.PATH: MESSAGE".
func (t *text) readAddressed(start, at int, check diffcheck.Check) message {
	end, closed := t.endOfPath(at, ":", "duringrefresh")
	if t.has(end, "duringrefresh") {
		return message{start: start, end: end} // an error of another kind
	}
	p := problem{Finding: diffcheck.Finding{Check: check, Truncated: true}, end: end, open: len(t.squeezed)-at < 4096}
	if closed {
		p = t.readProblem(check, end+1, false)
	}
	var path string
	p.Address, path = splitAddress(t.reference(at, end))
	p.Path = path + p.Path
	return message{[]diffcheck.Finding{p.Finding}, start, p.end, p.open, p.err}
}

func (t *text) readWholeObject(start int, phrase string, check diffcheck.Check, words, next string) message {
	at := start + len(phrase)
	end, closed := t.endOfPath(at, next)
	both := t.reference(at, end)
	f := diffcheck.Finding{Check: check, Message: words, Fault: diffcheck.FaultProvider, Truncated: !closed && !strings.HasSuffix(both, ".")}
	f.Address, f.Path = splitAddress(strings.TrimSuffix(both, "."))
	return message{findings: []diffcheck.Finding{f}, start: start, end: end}
}
