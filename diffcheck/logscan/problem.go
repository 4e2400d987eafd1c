package logscan

import (
	"errors"
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// problem is one "PATH: MESSAGE".
type problem struct {
	diffcheck.Finding
	end         int
	known, open bool // it has one of the formats; the text ended within it
	err         error
}

// advice starts what follows a message.
var advice = []string{"Thisisabugin", "Theresultcannot", "Error:Provider", "Error:Terraform"}

// pathEnds are the colon, and what follows a path that was retyped without it.
var pathEnds = []string{":", "wascty.", "wasnull,", "wasknown,", "wasabsent,", "waspresent,"}

// readProblem reads a path, if there is one, and a message. In a list, a message
// has no full stop.
func (t *text) readProblem(check diffcheck.Check, at int, inList bool) (p problem) {
	p.Check = check
	if t.has(at, ".") || t.has(at, "[") {
		end, closed := t.endOfPath(at, pathEnds...)
		if p.Path, at = t.reference(at, end), end; !closed {
			p.end, p.Truncated, p.open = end, true, end == len(t.squeezed)
			return p
		}
		if t.has(at, ":") {
			at++
		}
	}
	best, parsed := match{end: at, err: errSyntax}, map[int]*parsedValue{}
	for i := range formats {
		if f := &formats[i]; f.squeezed[0] == "" || at == len(t.squeezed) || t.squeezed[at] == f.squeezed[0][0] {
			m := t.matchFormat(f, at, parsed)
			if p.open = p.open || errors.Is(m.err, errEnd); errors.Is(m.err, errDeep) {
				return problem{end: m.end, err: m.err}
			}
			// Only the format with a prior value goes on where another is complete.
			if m.err == nil && (best.err != nil || m.end > best.end) || best.err != nil && m.end > best.end {
				best = m
			}
			if m.err == nil && !strings.HasPrefix(f.source, "planned value %v does") {
				break
			}
		}
	}
	if best.err == nil {
		p.Message, p.end, p.known, p.Truncated = best.message, best.end, true, t.has(best.end, "norprior")
		t.explain(&p.Finding, best)
		return p
	}
	p.known = best.end > at
	t.readFreeText(&p, at, best.end, inList)
	return p
}

// omission is an ellipsis in place of a value's members.
var omission = regexp.MustCompile(`[({,] ?(\.\.\.|…)`)

// readFreeText takes a message of no known format, or one that was cut or edited
// at the position reached.
func (t *text) readFreeText(p *problem, at, reached int, inList bool) {
	limit := t.next(stops, at, reached+4096)
	p.end = t.find(at, limit, advice...)
	finished := t.has(p.end, "Thisisabugin") || t.has(p.end, "Theresultcannot")
	for end := t.lineEnd(max(at, min(reached, p.end)-1)); !finished && end <= p.end; end = t.lineEnd(end) {
		if inList && !p.known && end < p.end && t.continuesProse(end) {
			continue
		}
		stop := !inList && t.squeezed[end-1] == '.' && !strings.HasSuffix(t.squeezed[:end], "...")
		if finished = (stop || inList && !p.open) && !p.known; stop || inList && !p.open || end == p.end || strings.Count(t.gapBefore(end), "\n") > 1 {
			p.end = end
			break
		}
	}
	p.Message = t.prose(at, p.end)
	finished = finished || p.known && !p.open && endsLikeFormat(strings.TrimSuffix(t.squeezed[at:p.end], "."))
	elided := strings.Count(p.Message, "(") != strings.Count(p.Message, ")") || p.known && omission.MatchString(p.Message)
	if p.Truncated = !finished || elided; finished {
		p.Message, p.open = strings.TrimSuffix(p.Message, "."), false
	}
	p.open = p.open || p.Truncated && p.end == len(t.squeezed)
}

// continuesProse guesses whether the line at at is the wrapped rest of a list's
// item. Other output starts with a time, a bullet or an address.
func (t *text) continuesProse(at int) bool {
	line := t.squeezed[at:t.lineEnd(at)]
	return strings.Count(t.gapBefore(at), "\n") == 1 && !strings.ContainsAny(line, ".=[") && strings.IndexByte(`abcdefghijklmnopqrstuvwxyz":,`, line[0]) >= 0
}

// explain adds what the message alone settles.
func (t *text) explain(f *diffcheck.Finding, m match) {
	switch source := m.format.source; {
	case source == "was known, but now unknown":
		f.Cause = diffcheck.CauseKnownBecameUnknown
	case source == "%r was present, but now absent":
		f.Cause = diffcheck.CauseObjectAbsent
	case source == "new element %k has appeared" && f.Check == diffcheck.CheckFinalPlan && (f.Path == ".tags_all" || f.Path == ".labels_all"):
		f.Cause = diffcheck.CauseUnknownTags
	case len(m.values) == 1:
		if f.Detail = t.summary(m.values[0]); strings.HasPrefix(source, "was") || strings.HasSuffix(source, "non-computed attribute") {
			f.Cause = t.causeOf(nil, m.values[0])
		}
	case len(m.values) > 1 && strings.HasPrefix(source, "planned value"):
		f.Cause, f.Detail = t.causeOf(m.values[0], m.values[1]), t.difference(m.values[1], m.values[0])
	case len(m.values) > 1 && strings.HasPrefix(source, "was"):
		f.Cause, f.Detail = t.causeOf(m.values[0], m.values[1]), t.difference(m.values[0], m.values[1])
	}
	if f.Cause != "" && f.Cause != diffcheck.CauseNullVsEmpty {
		f.Fault = diffcheck.FaultProvider
	}
}
