package logscan

import (
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// formats are the messages that follow a path. Those with free text in them are read as such.
var formats = func() (all []format) {
	for _, m := range tfmsg.All() {
		if m.Sentence == "" && !slices.Contains(m.Holes, 's') {
			f := newFormat(m.Format)
			f.message = m
			all = append(all, f)
		}
	}
	return all
}()

// format is literal text around holes. Besides those of package tfmsg, %b is true or
// false, and %t a token: text without a space, such as an address.
type format struct {
	message            *tfmsg.Message // nil for a part of a sentence
	literals, squeezed []string
	holes              []byte
}

func newFormat(source string) format {
	var f format
	f.literals, f.holes = tfmsg.Split(source)
	for _, literal := range f.literals {
		f.squeezed = append(f.squeezed, squeeze(literal))
	}
	return f
}

// match is a format read from the text, whole or as far as it went.
type match struct {
	format  *format
	message string
	holes   []string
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
		case 't':
			r.token(f.squeezed[i+1])
		default:
			if f.holes[i] == 'k' && r.has(r.at, `"`) {
				r.quoted()
			} else if f.holes[i] == 'k' && r.at < len(r.squeezed) && !isDigit(r.squeezed[r.at]) {
				r.placeholder(f.squeezed[i+1])
			} else {
				r.number()
			}
		}
		message = append(message, f.literals[i])
		if r.err == nil && hole == "" {
			hole = t.code(from, r.at)
		}
		message = append(message, hole)
		m.holes = append(m.holes, hole)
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

// token reads up to the words after it. Only a quoted key may hold a space.
func (r *reader) token(after string) {
	for from := r.at; !r.has(r.at, after); r.at++ {
		switch {
		case strings.HasPrefix(after, r.squeezed[r.at:]):
			r.fail(errEnd)
			return
		case r.at > from && strings.Contains(r.gapBefore(r.at), " "):
			r.fail(errSyntax)
			return
		case r.has(r.at, `["`) && r.endOfString(r.at+1) > 0:
			r.at = r.endOfString(r.at+1) - 1
		}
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
