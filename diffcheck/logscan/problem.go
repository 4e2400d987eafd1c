package logscan

import (
	"errors"
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// problem is one "PATH: MESSAGE".
type problem struct {
	diffcheck.Finding
	end   int
	known bool // it starts as one of the formats
	exact bool // it is one of them, from start to end
	open  bool // the text ended within it
	err   error
}

// advice starts what follows a message.
var advice = []string{"Thisisabugin", "Theresultcannot", "Error:Provider", "Error:Terraform"}

// pathEnds are the colon, and what follows a path that was retyped without it.
var pathEnds = []string{":", "wascty.", "wasnull,", "wasknown,", "wasabsent,", "waspresent,"}

// readProblem reads a path, if there is one, and a message. In a list, a message
// has no full stop.
func (t *text) readProblem(check diffcheck.Check, at int, inList bool) problem {
	return t.readRest(problem{Finding: diffcheck.Finding{Check: check}}, at, inList)
}

// readProblemAt is readProblem where the start of the path ran on from an address.
func (t *text) readProblemAt(check diffcheck.Check, path string, at int) problem {
	return t.readRest(problem{Finding: diffcheck.Finding{Check: check, Path: path}}, at, false)
}

func (t *text) readRest(p problem, at int, inList bool) problem {
	if t.has(at, ".") || t.has(at, "[") {
		end, closed := t.endOfPath(at, pathEnds...)
		p.Path += t.reference(at, end)
		at = end
		if !closed {
			p.end, p.Truncated, p.open = end, true, end == len(t.squeezed)
			return p
		}
		if t.has(at, ":") {
			at++
		}
	}
	best, open := t.bestFormat(at)
	switch {
	case errors.Is(best.err, errDeep):
		return problem{end: best.end, err: best.err}
	case best.err == nil:
		p.Message, p.end = best.message, best.end
		p.known, p.exact, p.open = true, true, open
		p.Truncated = t.has(best.end, "norprior")
		t.explain(&p.Finding, best)
	default:
		p.known, p.open = best.end > at, open
		t.readFreeText(&p, at, best.end, inList)
	}
	return p
}

// bestFormat returns the format that fits the text at a position, or else the one
// that fits longest. open says that the text ended within some format.
func (t *text) bestFormat(at int) (best match, open bool) {
	best = match{end: at, err: errSyntax}
	parsed := map[int]*parsedValue{}
	for i := range formats {
		f := &formats[i]
		if f.squeezed[0] != "" && at < len(t.squeezed) && t.squeezed[at] != f.squeezed[0][0] {
			continue
		}
		m := t.matchFormat(f, at, parsed)
		open = open || errors.Is(m.err, errEnd)
		// The table lists a longer format before one that starts it, so the first fit is the best.
		if m.err == nil || errors.Is(m.err, errDeep) {
			return m, open
		}
		if m.end > best.end {
			best = m
		}
	}
	return best, open
}

// omission is an ellipsis in place of a value's members.
var omission = regexp.MustCompile(`[({,] ?(\.\.\.|…)`)

// readFreeText takes a message of no known format, or one that was cut or edited
// at the position reached.
func (t *text) readFreeText(p *problem, at, reached int, inList bool) {
	limit := t.next(stops, at, reached+4096)
	p.end = t.find(at, limit, advice...)
	// Terraform's own advice after it shows that nothing is missing.
	finished := t.has(p.end, "Thisisabugin") || t.has(p.end, "Theresultcannot")
	if !finished {
		finished = t.endFreeText(p, max(at, min(reached, p.end)-1), inList)
	}
	p.Message = t.prose(at, p.end)
	edited := p.known && !p.open && endsLikeFormat(strings.TrimSuffix(t.squeezed[at:p.end], "."))
	finished = finished || edited
	unbalanced := strings.Count(p.Message, "(") != strings.Count(p.Message, ")")
	p.Truncated = !finished || unbalanced || (p.known && omission.MatchString(p.Message))
	if finished {
		p.Message = strings.TrimSuffix(p.Message, ".")
		p.open = false
	}
	p.open = p.open || (p.Truncated && p.end == len(t.squeezed))
}

// endFreeText moves p.end back to the first end of a line, after from, at which the
// message may stop. It reports whether the message is whole there.
func (t *text) endFreeText(p *problem, from int, inList bool) (finished bool) {
	for end := t.lineEnd(from); end <= p.end; end = t.lineEnd(end) {
		if inList && !p.known && end < p.end && t.continuesProse(end) {
			continue
		}
		fullStop := !inList && t.squeezed[end-1] == '.' && !strings.HasSuffix(t.squeezed[:end], "...")
		itemEnds := inList && !p.open
		blankLine := strings.Count(t.gapBefore(end), "\n") > 1
		if fullStop || itemEnds || blankLine || end == p.end {
			p.end = end
			return (fullStop || itemEnds) && !p.known
		}
	}
	return false
}

// continuesProse guesses whether the line at at is the wrapped rest of a list's
// item. Other output starts with a time, a bullet or an address.
func (t *text) continuesProse(at int) bool {
	line := t.squeezed[at:t.lineEnd(at)]
	return strings.Count(t.gapBefore(at), "\n") == 1 && !strings.ContainsAny(line, ".=[") && strings.IndexByte(`abcdefghijklmnopqrstuvwxyz":,`, line[0]) >= 0
}

// explain adds what the message alone settles.
func (t *text) explain(f *diffcheck.Finding, m match) {
	evidence := tfmsg.Evidence{Check: tfmsg.Check(f.Check), Path: f.Path, Holes: m.holes}
	null := tfmsg.Value{Shape: tfmsg.Null}
	switch m.format.message {
	case tfmsg.WasNull:
		evidence.Before, evidence.After = null, t.evidence(m.values[0])
	case tfmsg.NowNull:
		evidence.Before, evidence.After = t.evidence(m.values[0]), null
	case tfmsg.ValueChanged:
		evidence.Before, evidence.After = t.evidence(m.values[0]), t.evidence(m.values[1])
		f.Detail = t.difference(m.values[0], m.values[1])
	case tfmsg.NotConfig, tfmsg.NotConfigNorPrior:
		evidence.Before, evidence.After = t.evidence(m.values[1]), t.evidence(m.values[0])
		f.Detail = t.difference(m.values[1], m.values[0])
	}
	if len(m.values) == 1 {
		f.Detail = t.summary(m.values[0])
	}
	if secretname.InPath(f.Path) {
		f.Detail = ""
	}
	setCause(f, m.format.message.Cause(evidence))
}

// setCause also sets the fault that follows from the cause.
func setCause(f *diffcheck.Finding, cause tfmsg.Cause) {
	f.Cause, f.Fault = diffcheck.Cause(cause), ""
	if tfmsg.BlamesProvider(tfmsg.Check(f.Check), cause, f.Tolerated) {
		f.Fault = diffcheck.FaultProvider
	}
}
