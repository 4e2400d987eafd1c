package logscan

import (
	"errors"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// formats are Terraform's messages. %v is a cty value, %k an index or a quoted
// key, %d a number, %w a nesting mode and %r the name of the root, if any.
// A longer one comes before any that starts it.
var formats = compile(
	"%r was absent, but now present", "%r was present, but now absent", "was known, but now unknown",
	"was null, but now %v", "was %v, but now null", "was %v, but now %v",
	"inconsistent values for sensitive attribute", "block count changed from %d to %d", "block set length changed from %d to %d",
	"length changed from %d to %d", "block key %k has vanished", "new block key %k has appeared",
	"element %k has vanished", "new element %k has appeared",
	"final value %v does not conform to planning placeholder %v",
	"planned set element %v does not correlate with any element in actual",
	"actual set element %v does not correlate with any element in plan",
	"planned for absence but config wants existence", "planned for existence but config wants absence",
	"planned for absense but config wants existence", "planned for existence but config wants absense",
	"planned value %v for unknown dynamic block", "planned value %v for a non-computed attribute",
	"planned value %v does not match config value %v nor prior value %v", "planned value %v does not match config value %v",
	"attribute representing nested block must not be unknown itself; set nested attribute values to unknown instead",
	"element representing nested block must not be unknown itself; set nested attribute values to unknown instead",
	"attribute representing a %w of nested blocks must be empty to indicate no blocks, not null",
	"block count in plan (%d) disagrees with count in config (%d)",
	"count in plan (%d) disagrees with count in config (%d)", "count in plan (%v) disagrees with count in config (%v)",
	"block key %k from plan is not present in config", "block key %k from config is not present in plan",
	"map key %k from plan is not present in config", "map key %k from config is not present in plan",
	"sensitive planned value for a non-computed attribute",
	"sensitive planned value does not match config value nor prior value", "sensitive planned value does not match config value",
	"planned unknown for configured value", "planned value for write-only attribute is not null",
	"configuration present for computed attribute", "null block value after apply",
	"planned unknown value for non-computed block", "planned unknown value for configured block",
)

// format is literal text around holes.
type format struct {
	source             string
	literals, squeezed []string
	holes              []byte
}

func compile(sources ...string) (all []format) {
	for _, source := range sources {
		f := format{source: source}
		for i, part := range strings.Split(source, "%") {
			if i > 0 {
				f.holes, part = append(f.holes, part[0]), part[1:]
			}
			f.literals, f.squeezed = append(f.literals, part), append(f.squeezed, squeeze(part))
		}
		all = append(all, f)
	}
	return all
}

// match is a format read from the text, whole or as far as it went.
type match struct {
	format  *format
	message string
	values  []*value
	end     int
	err     error
}

// matchFormat remembers values in parsed, since several formats start alike.
func (t *text) matchFormat(f *format, at int, parsed map[int]*parsedValue) match {
	r, m := &reader{text: t, at: at}, match{format: f}
	var message []string
	for i, literal := range f.squeezed {
		if r.expect(literal); r.err != nil || i == len(f.holes) {
			message = append(message, f.literals[i])
			break
		}
		from, hole := r.at, ""
		switch f.holes[i] {
		case 'v':
			if parsed[from] == nil {
				inner := &reader{text: t, at: from}
				parsed[from] = &parsedValue{inner.value(0), inner.err}
			}
			m.values, r.at, r.err = append(m.values, parsed[from].value), parsed[from].to, parsed[from].err
		case 'r':
			hole = r.oneOf("Root object", "Root resource", "root object", "")
		case 'w':
			hole = r.oneOf("list", "map", "set", "group")
		case 'b':
			hole = r.oneOf("true", "false")
		default:
			if f.holes[i] == 'k' && r.has(r.at, `"`) {
				r.quoted()
			} else {
				r.number()
			}
		}
		if message = append(message, f.literals[i]); r.err == nil && hole == "" {
			hole = t.code(from, r.at)
		}
		message = append(message, hole)
	}
	m.end, m.err = r.at, r.err
	if r.err == nil {
		m.message = strings.TrimSpace(strings.Join(message, ""))
	}
	return m
}

type parsedValue struct {
	*value
	err error
}

func (r *reader) oneOf(words ...string) string {
	for _, w := range words {
		if r.accept(strings.ReplaceAll(w, " ", "")) {
			return w
		}
	}
	r.fail(errSyntax)
	return ""
}

// number ends at white space, since a log's next line may start with a digit.
func (r *reader) number() {
	from := r.at
	for r.at < len(r.squeezed) && isDigit(r.squeezed[r.at]) && (r.at == from || r.gapBefore(r.at) == "" || r.wrappedDigits()) {
		r.at++
	}
	if r.at == from {
		r.expect("0")
	}
}

// wrappedDigits reports that a terminal broke a number, whose sentence goes on.
func (r *reader) wrappedDigits() bool {
	rest := strings.TrimLeft(r.squeezed[r.at:min(r.at+40, len(r.squeezed))], "0123456789")
	return strings.HasPrefix(rest, ".This") || strings.HasPrefix(rest, "to") || strings.HasPrefix(rest, "has") || strings.HasPrefix(rest, ")")
}

// problem is one "PATH: MESSAGE".
type problem struct {
	diffcheck.Finding
	end         int
	known, open bool // it has one of the formats; the text ended within it
	err         error
}

// advice starts what follows a message.
var advice = []string{"Thisisabugin", "Theresultcannot", "Error:Provider", "Error:Terraform"}

// readProblem reads a path, if there is one, and a message. In a list, a message
// has no full stop.
func (t *text) readProblem(check diffcheck.Check, at int, inList bool) (p problem) {
	p.Check = check
	if t.has(at, ".") || t.has(at, "[") {
		end, closed := t.endOfPath(at, ":")
		if p.Path, at = t.code(at, end), end+1; !closed {
			p.end, p.Truncated, p.open = end, true, end == len(t.squeezed)
			return p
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

// readFreeText takes a message of no known format, or one that was cut or edited
// at the position reached.
func (t *text) readFreeText(p *problem, at, reached int, inList bool) {
	limit := t.nextStart(at, reached+4096)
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
	elided := strings.Count(p.Message, "(") != strings.Count(p.Message, ")")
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

// endOfPath returns where an address or path stops, and whether one of the ends follows it.
func (t *text) endOfPath(at int, ends ...string) (int, bool) {
	for i := at; i < len(t.squeezed) && i < at+4096; i++ {
		for _, end := range ends {
			if t.has(i, end) {
				return i, true
			}
		}
		if t.has(i, `["`) {
			if i = t.endOfString(i+1) - 1; i < 0 {
				break
			}
		} else if i > at && (strings.Count(t.gapBefore(i), "\n") > 1 || t.squeezed[i] == ',') {
			return i, false
		}
	}
	// It is cut off, so it reaches to the first space.
	end := at
	for end < min(len(t.squeezed), at+4096) && (end == at || !strings.ContainsAny(t.gapBefore(end), " \n")) {
		end++
	}
	return end, false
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
