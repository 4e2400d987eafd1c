package logscan

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

var (
	errLongList = fmt.Errorf("a warning lists more than %d problems, and is skipped", maxProblems)
	// elision stands for the items that a reporter left out.
	elision = regexp.MustCompile(`^-?[(\[<]?(\.{3,}|…)[)\]>]?`)
)

// elisionAt returns the length of the elision at a position, or 0.
func (t *text) elisionAt(at int) int {
	return len(elision.FindString(t.squeezed[at:min(at+24, len(t.squeezed))]))
}

// introSize is the most that lies between a warning's address and its list.
const introSize = 400

// readWarning reads a log entry with its list of problems, from its address on:
//
//	[WARN] Provider "acme" produced an invalid plan for acme_thing.a, but we are tolerating it because …
//	    The following problems may be the cause of any confusing errors from downstream operations:
//	      - .size: planned value cty.NumberIntVal(1) for a non-computed attribute
//
// After a refresh, the address is followed by "during refresh." and then by the list.
func (t *text) readWarning(start, at int, check diffcheck.Check) message {
	const tolerating, refresh = ",butweare", "duringrefresh"
	endOfAddress, _ := t.endOfPath(at, tolerating, refresh)
	isDrift := t.has(endOfAddress, refresh+".")
	list := endOfAddress + len(refresh+".")
	if !isDrift {
		list = t.afterIntro(endOfAddress)
	}

	m := t.readList(list, check)
	m.start = start
	if len(m.findings) == 0 {
		m.findings = []diffcheck.Finding{{Check: check, Truncated: true}}
		m.end, m.open = endOfAddress, len(t.squeezed)-endOfAddress < introSize
	}
	for i := range m.findings {
		f := &m.findings[i]
		f.Tolerated, f.Drift = true, isDrift
		if isDrift {
			f.Cause = ""
		}
		setCause(f, tfmsg.Cause(f.Cause))
	}
	m.address(t.reference(at, endOfAddress))
	return m
}

// afterIntro returns where the list starts. A reporter may have left its second sentence out.
func (t *text) afterIntro(from int) int {
	limit := t.next(starts, from, from+introSize)
	for _, lastWords := range []string{"downstreamoperations:", "legacypluginSDK."} {
		if at := t.find(from, limit, lastWords); at < limit {
			return at + len(lastWords)
		}
	}
	return limit
}

// readList reads problems for as long as they follow one another.
func (t *text) readList(at int, check diffcheck.Check) (m message) {
	isElided := false
	for at < len(t.squeezed) && m.err == nil {
		if length := t.elisionAt(at); length > 0 {
			at += length
			isElided = true
			continue
		}
		p, isItem := t.readItem(at, check)
		if !isItem {
			break
		}
		m.findings = append(m.findings, p.Finding)
		m.end, m.open, m.err = p.end, p.open, p.err
		if len(m.findings) > maxProblems {
			m.err = errLongList
		}
		if p.end <= at {
			break
		}
		at = p.end
	}
	if isElided && len(m.findings) > 0 {
		m.findings[len(m.findings)-1].Truncated = true
	}
	return m
}

// readItem reports false for text that is no part of the list.
func (t *text) readItem(at int, check diffcheck.Check) (p problem, isItem bool) {
	r := &reader{text: t, at: at}
	// A Markdown bullet, *, is not in the squeezed text.
	hasBullet := r.accept("-") || r.accept("•") || strings.Contains(t.gapBefore(at), "\n*")
	if !hasBullet && !t.has(at, ".") && !t.startsLine(at) {
		return p, false
	}
	p = t.readProblem(check, r.at, true)
	if p.err != nil || (p.known && !p.Truncated) {
		return p, true
	}
	// What is cut off, or of no known form, needs its bullet to tell it from other output.
	return p, hasBullet && (p.known || p.Path != "")
}
