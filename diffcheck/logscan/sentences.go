package logscan

import (
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// sentence is a message that names a resource or a path, and holds nothing else that varies.
type sentence struct {
	*tfmsg.Message
	opening, closing string // squeezed
}

var sentences = func() (all []sentence) {
	for _, m := range tfmsg.All() {
		if m.Sentence != "" {
			literals, _ := tfmsg.Split(m.Sentence)
			all = append(all, sentence{Message: m, opening: squeeze(literals[0]), closing: squeeze(literals[1])})
		}
	}
	return all
}()

func sentenceOpenings() (openings []string) {
	for _, s := range sentences {
		openings = append(openings, s.opening)
	}
	return openings
}

// sentenceAt returns the sentence that starts at a position, or nil. Of several that
// start alike it takes the one whose end is there, or else the first.
func (t *text) sentenceAt(at int) (found *sentence) {
	for i := range sentences {
		s := &sentences[i]
		if !t.has(at, s.opening) {
			continue
		}
		if _, closed := t.endOfPath(at+len(s.opening), s.closing); closed {
			return s
		}
		if found == nil {
			found = s
		}
	}
	return found
}

func (t *text) readWholeSentence(start int, s *sentence) message {
	at := start + len(s.opening)
	end, closed := t.endOfPath(at, s.closing, ":")
	reference := t.reference(at, end)
	// People quote the sentence within one of their own, and leave its advice out.
	whole := strings.TrimRight(reference, `."'”’)`)
	quoted := whole != reference || t.has(end, `"`) || strings.Contains(t.gapBefore(end), "`")

	f := diffcheck.Finding{Check: diffcheck.Check(s.Check), Message: s.Format, Truncated: !closed && !quoted}
	if closed {
		whole = reference
	}
	f.Address, f.Path = splitAddress(whole)
	if f.Path == "" && !strings.Contains(f.Address, ".") && !closed {
		return message{start: start, end: end} // somebody's own words, such as "produced a value for it"
	}
	if s.Message == tfmsg.StillUnknown {
		f.Message = "" // Terraform prints nothing after this path
	}
	f.Cause = diffcheck.Cause(s.Cause(tfmsg.Evidence{}))
	f.Fault = diffcheck.FaultProvider
	return message{findings: []diffcheck.Finding{f}, start: start, end: end, exact: true}
}

// headings are the summaries of the errors, and the check of a problem that follows one directly.
var headings = map[string]diffcheck.Check{
	"roducedinconsistentresultafterapply":  diffcheck.CheckApplyResult,
	"roducedinconsistentfinalplan":         diffcheck.CheckFinalPlan,
	"roducedinvalidplan":                   diffcheck.CheckInvalidPlan,
	"roducedinvalidobject":                 diffcheck.CheckInvalidObject,
	"roducednullobject":                    diffcheck.CheckInvalidObject,
	"roducedinvalididentity":               diffcheck.CheckInvalidIdentity,
	noStateHeading:                         diffcheck.CheckApplyResult,
	"UnexpectedIdentityChange":             diffcheck.CheckInvalidIdentity,
	"eturnedinvalidresultobjectafterapply": diffcheck.CheckUnknownAfterApply,
}

// readHeading reads a report that keeps only the heading and "PATH: MESSAGE".
func (t *text) readHeading(start, end int, check diffcheck.Check) message {
	at := end
	for range 4 {
		switch {
		case t.has(at, "...."):
			at += len("...") // the fourth dot starts the path
		case t.elisionAt(at) > 0:
			at += t.elisionAt(at)
		case t.has(at, ":"), t.has(at, "-"), t.has(at, `"`):
			at++
		}
	}
	p := t.readProblem(check, at, false)
	if !p.exact && (!p.known || p.Path == "") {
		return message{start: start, end: end, heading: true, exact: true}
	}
	p.Truncated = true // the address is lost
	m := p.message()
	m.start = start
	return m
}

var (
	identities = regexp.MustCompile(`(?:Current|Prior|Planned)Identity:(.+?)(?:New|Planned)Identity:`)
)

// readIdentityChange reads the SDKs' "Unexpected Identity Change".
func (t *text) readIdentityChange(done, at int) message {
	f := diffcheck.Finding{Check: diffcheck.CheckInvalidIdentity, Message: tfmsg.IdentityChanged.Text(), Fault: diffcheck.FaultProvider}
	m := message{start: max(done, at-1024), end: at + len(newIdentity), exact: true}
	f.Address = t.addressIn(m.start, at)
	limit := t.next(startsAndHeadings, m.end, m.end+4096)
	span := identities.FindStringSubmatchIndex(t.squeezed[m.end:limit])
	if span == nil {
		m.open = limit == len(t.squeezed)
	} else {
		// A respelling keeps the length, so the new identity is read as far as the old one goes.
		before := t.squeezed[m.end+span[2] : m.end+span[3]]
		from := m.end + span[1]
		m.open = from+len(before) > len(t.squeezed)
		m.end = min(from+len(before), limit)
		if tfmsg.BetweenTexts(before, t.squeezed[from:m.end]) == tfmsg.LetterCase {
			f.Cause = diffcheck.CauseLetterCase
		}
	}
	m.findings = []diffcheck.Finding{f}
	return m
}
