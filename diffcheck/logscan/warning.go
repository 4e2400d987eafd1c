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

// readWarning reads a log entry with its list of problems.
func (t *text) readWarning(start, at int, check diffcheck.Check) message {
	const tolerating, refresh, list = ",butweare", "duringrefresh", "downstreamoperations:"
	end, _ := t.endOfPath(at, tolerating, refresh)
	m := message{start: start, end: end}
	r := &reader{text: t, at: end}
	drift := r.accept(refresh + ".")
	if !drift {
		limit := t.next(starts, end, end+400)
		r.at = t.find(end, limit, list)
		if !r.accept(list) {
			r.at = t.find(end, limit, "legacypluginSDK.")
			r.accept("legacypluginSDK.")
		}
	}
	elided := false
	for r.at < len(t.squeezed) {
		if n := t.elisionAt(r.at); n > 0 {
			r.at, elided = r.at+n, true
			continue
		}
		from := r.at
		// A Markdown bullet, *, is not in the squeezed text.
		bullet := r.accept("-") || r.accept("•") || strings.Contains(t.gapBefore(r.at), "\n*")
		if !bullet && !t.has(from, ".") && !t.startsLine(from) {
			break
		}
		p := t.readProblem(check, r.at, true)
		if p.err == nil && (!p.known || p.Truncated) && (!bullet || !p.known && p.Path == "") {
			break
		}
		m.findings, m.end, m.open, m.err = append(m.findings, p.Finding), p.end, p.open, p.err
		if len(m.findings) > maxProblems {
			m.err = errLongList
		}
		r.at = p.end
		if p.end <= from || m.err != nil {
			break
		}
	}
	if len(m.findings) == 0 {
		m.findings, m.open = []diffcheck.Finding{{Check: check, Truncated: true}}, len(t.squeezed)-end < 400
	}
	if elided {
		m.findings[len(m.findings)-1].Truncated = true
	}
	for i := range m.findings {
		f := &m.findings[i]
		f.Tolerated, f.Drift = true, drift
		if drift {
			f.Cause = ""
		}
		setCause(f, tfmsg.Cause(f.Cause))
	}
	m.address(t.reference(at, end))
	return m
}
