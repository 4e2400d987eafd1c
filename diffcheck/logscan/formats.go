package logscan

import (
	"slices"
	"strings"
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
				v := inner.value(0)
				v.partial = inner.values > maxValues
				parsed[from] = &parsedValue{v, inner.err}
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
			} else if f.holes[i] == 'k' && r.at < len(r.squeezed) && !isDigit(r.squeezed[r.at]) {
				r.placeholder(f.squeezed[i+1])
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

// placeholder reads what a reporter put in place of a key, up to the words after it.
func (r *reader) placeholder(after string) {
	limit := r.next(stops, r.at, r.at+60)
	if end := r.find(r.at, limit, after); end < limit {
		r.at = end
	} else {
		r.fail(errSyntax)
	}
}

// endsLikeFormat reports that an edited message still has its first and last words.
func endsLikeFormat(message string) bool {
	return slices.ContainsFunc(formats, func(f format) bool {
		n := len(f.holes)
		if !strings.HasPrefix(message, f.squeezed[0]) {
			return false
		}
		if f.squeezed[n] != "" {
			return strings.HasSuffix(message, f.squeezed[n])
		}
		return f.holes[n-1] == 'v' && strings.Contains(message, f.squeezed[n-1]) && strings.IndexByte(")>]", message[len(message)-1]) >= 0
	})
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
