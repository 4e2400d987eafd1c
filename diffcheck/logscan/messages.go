package logscan

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// message is one diagnostic or log entry.
type message struct {
	findings   []diffcheck.Finding
	start, end int
	open       bool // the text ended within it
	exact      bool // its problem is one of the formats, from start to end
	heading    bool // it is a heading with nothing under it
	err        error
	hints      []hint // of fwguard's warning
}

// The phrases by which a message is recognised. Some open a sentence; others
// stand within one, whose start may have been lost.
const (
	expanding    = "Whenexpandingtheplanfor"
	newValue     = "producedaninvalidnewvaluefor"
	changedBy    = "changedtheplannedactionfrom"
	changed      = "theplannedactionchangedfrom"
	applying     = "Whenapplyingchangesto"
	unexpected   = "producedanunexpectednewvalue"
	invalidPlan  = "producedaninvalidplanfor"
	invalid      = "plannedaninvalidvaluefor"
	unfit        = "producedaninvalidvalueafterapplyfor"
	newIdentity  = "unexpectedlyreturnedadifferentidentity"
	noState      = "returnednoresourcestateafter"
	ephemeral    = "producedaninconsistentresult:"
	impure       = "functionreturnedaninconsistentresult"
	guardWarning = "Theresultdiffersfromtheplan"
	mismatch     = "diffsdidn'tmatch"
	reason       = "Mismatchreason:"
	diffOne      = "DiffOne(usuallyfromplan)"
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
	startPhrases = append([]string{
		expanding, newValue, changedBy, changed, applying, unexpected, invalidPlan, invalid, unfit, newIdentity, mismatch, reason, diffOne,
		noState, ephemeral, impure, guardWarning,
	}, sentenceOpenings()...)
	starts = index(startPhrases...)
	// A heading matters only where nothing else follows it.
	startsAndHeadings = index(append(slices.Collect(maps.Keys(headings)), startPhrases...)...)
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
			at := t.next(startsAndHeadings, done, len(t.squeezed))
			if at == len(t.squeezed) {
				return
			}
			m := t.readMessage(done, at)
			if !m.exact && m.err == nil {
				m = t.withoutIntruders(at, m)
			}
			m.end = min(max(m.end, at+1), len(t.squeezed))
			if !yield(m) {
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
	case t.has(at, newIdentity):
		return t.readIdentityChange(done, at)
	case t.has(at, noState):
		return t.readNoState(done, at)
	case t.has(at, noStateHeading):
		return t.readNoStateHeading(at)
	case t.has(at, ephemeral):
		return t.readEphemeral(done, at)
	case t.has(at, impure):
		return t.readImpure(done, at)
	case t.has(at, guardWarning):
		return t.readHints(at)
	}
	if s := t.sentenceAt(at); s != nil {
		return t.readWholeSentence(at, s)
	}
	for heading, check := range headings {
		if t.has(at, heading) {
			return t.readHeading(at, at+len(heading), check)
		}
	}
	return t.readLostStart(done, at)
}

var (
	lostStart = regexp.MustCompile(`(` + addressPattern + `)(?:,.{0,120}?provider,? ?"|\s*to\s*include\s*new|,\s*provider\b|(?:\.{3}|…)\s*provider\b)`)
	// Somebody has typed the first words anew, as in "When applying the changes to".
	retypedStart = regexp.MustCompile(`(?i)(when|while|on) (applying|expanding)[a-z ]{0,30} (to|for|of) $`)
)

// readLostStart reads a sentence that lacks its first words, and perhaps its address.
func (t *text) readLostStart(done, at int) message {
	m := t.readOutcome(at)
	m.start = max(done, at-1024)
	before := strings.ReplaceAll(t.between(m.start, at), "\n", " ")
	if found := lostStart.FindStringSubmatchIndex(before); found != nil {
		m.address(before[found[2]:found[3]])
		lead := unemphasise.Replace(before[:found[2]])
		// Under its heading, a sentence has not been cut off, but shortened.
		isUnderHeading := m.start == done && squeeze(lead) == "" && t.endsHeading(done)
		if isUnderHeading || retypedStart.MatchString(lead) {
			return m
		}
	}
	for i := range m.findings {
		m.findings[i].Truncated = true
	}
	return m
}

func (t *text) endsHeading(at int) bool {
	for heading := range headings {
		if strings.HasSuffix(t.squeezed[:at], heading) {
			return true
		}
	}
	return false
}

func (m *message) address(address string) {
	for i := range m.findings {
		m.findings[i].Address = withoutItalics(withoutEllipsis(address))
	}
}

// readSentence reads "OPENING ADDRESS AFTER … OUTCOME".
func (t *text) readSentence(start int, opening string, check diffcheck.Check, after string, outcomes ...string) message {
	from := start + len(opening)
	end, _ := t.endOfPath(from, after)
	end = t.beforeEllipsis(from, end)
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

// readOutcome reads the part of a sentence that says what the provider did.
func (t *text) readOutcome(at int) message {
	r := &reader{text: t, at: at}
	switch {
	case r.accept(newValue):
		return t.readProblem(diffcheck.CheckFinalPlan, r.at, false).message()
	case r.accept(unexpected):
		_ = r.accept(":") || r.accept("for")
		return t.readProblem(diffcheck.CheckApplyResult, r.at, false).message()
	case r.accept(changedBy):
		return r.readActions(tfmsg.ProviderChangedAction)
	}
	r.accept(changed)
	return r.readActions(tfmsg.ActionChanged)
}

func (r *reader) readActions(m *tfmsg.Message) message {
	from := r.oneOf(actions...)
	r.expect("to")
	to := r.oneOf(actions...)
	f := diffcheck.Finding{Check: diffcheck.CheckFinalPlan}
	if known := diffcheck.Actions(diffcheck.Action(from), diffcheck.Action(to)); len(known) > 0 && r.err == nil {
		f = known[0]
	}
	f.Message = strings.TrimSuffix(m.Text(from, to), " to ")
	f.Truncated = r.err != nil
	return message{findings: []diffcheck.Finding{f}, end: r.at, exact: r.err == nil}
}

func (p problem) message() message {
	return message{findings: []diffcheck.Finding{p.Finding}, end: p.end, open: p.open, exact: p.exact, err: p.err}
}

// readAddressed reads "ADDRESS.PATH: MESSAGE".
func (t *text) readAddressed(start, at int, check diffcheck.Check) message {
	const refresh = "duringrefresh"
	end, closed := t.endOfPath(at, ":", refresh)
	address, path := splitAddress(t.reference(at, end))
	if t.has(end, refresh) {
		check, end = diffcheck.CheckInvalidObject, end+len(refresh)
	}
	p := problem{Finding: diffcheck.Finding{Check: check, Truncated: true}, end: end, open: len(t.squeezed)-at < 4096}
	if closed && t.has(end, ":") {
		p = t.readProblemAt(check, path, end+1)
	} else {
		p.Path = path
	}
	p.Address = address
	m := p.message()
	m.start = start
	return m
}
