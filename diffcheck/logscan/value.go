package logscan

import (
	"errors"
	"fmt"
	"strings"
)

var (
	errEnd    = errors.New("the text ends")
	errSyntax = errors.New("not Go syntax")
	errDeep   = fmt.Errorf("a value is nested more than %d levels deep, and its message is skipped", maxDepth)
)

// reader parses Go syntax, as %#v prints it. After an error it does nothing.
type reader struct {
	*text
	at     int
	err    error
	values int // read so far
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) accept(phrase string) bool {
	if r.err != nil || !r.has(r.at, phrase) {
		return false
	}
	r.at += len(phrase)
	return true
}

func (r *reader) expect(phrase string) {
	if r.accept(phrase) {
		return
	}
	if strings.HasPrefix(phrase, r.squeezed[r.at:]) {
		r.fail(errEnd)
	}
	r.fail(errSyntax)
}

// quoted reads a string, and returns its bounds, quotes included.
func (r *reader) quoted() (from, to int) {
	from = r.at
	if r.expect(`"`); r.err != nil {
		return from, from
	}
	to = r.endOfString(from)
	if to < 0 {
		r.fail(errEnd)
		return from, from
	}
	r.at = to
	return from, to
}

// stringUntil reads a string that next follows. Markdown drops the backslash of \"
// and reporters replace strings, so failing that it reads to the first closer, if
// that comes before the next of its kind begins.
func (r *reader) stringUntil(next, closer, begins string) (from, to int) {
	if r.err != nil {
		return r.at, r.at
	}
	strict := *r
	from, to = strict.quoted()
	if strict.err == nil && r.has(to, next) {
		r.at = to
		return from, to
	}
	limit := r.find(from, len(r.squeezed), begins)
	if end := r.find(from, limit, closer); end < limit && r.next(stops, from, end) == end {
		r.at = end + len(closer) - len(next)
	} else {
		*r = strict
	}
	return from, r.at
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func (r *reader) name() string {
	from := r.at
	for r.err == nil && r.at < len(r.squeezed) && isLetter(r.squeezed[r.at]) {
		r.at++
	}
	return r.squeezed[from:r.at]
}

// skip moves to the next comma or closing bracket that is not nested.
func (r *reader) skip() {
	for depth, plain := 0, 0; r.err == nil; plain++ {
		if r.at == len(r.squeezed) {
			r.fail(errEnd)
			return
		}
		switch c := r.squeezed[r.at]; {
		case c == '"':
			r.quoted()
			continue
		case r.next(starts, r.at, r.at+1) == r.at:
			r.fail(errSyntax)
			return
		case c == '(' || c == '{' || c == '[':
			depth, plain = depth+1, 0
			if depth > maxDepth {
				r.fail(errDeep)
			}
		case depth == 0 && strings.IndexByte(",)}]", c) >= 0:
			return
		case c == ')' || c == '}' || c == ']':
			depth, plain = depth-1, 0
		case c == ',':
			plain = 0
		case plain > 400: // no name or number is that long: this is other output
			r.fail(errSyntax)
		}
		r.at++
	}
}

// value is a cty value in its Go syntax.
type value struct {
	kind     string // such as "StringVal"
	from, to int
	keys     []string
	members  []*value
	partial  bool // it has more than maxValues, and lacks the rest
}

// maxValues bounds the memory that one value takes.
const maxValues = 20_000

var constants = []string{"True", "False", "NilVal", "DynamicVal", "EmptyObjectVal", "EmptyTupleVal", "Zero", "PositiveInfinity", "NegativeInfinity"}

func (r *reader) value(depth int) *value {
	v := &value{from: r.at}
	if depth > maxDepth {
		r.fail(errDeep)
	}
	r.expect("cty.")
	for _, c := range constants {
		if r.accept(c) {
			v.kind = c
			break
		}
	}
	if v.kind == "" {
		v.kind = r.name()
		r.expect("(")
		switch keyed := r.accept("map[string]cty.Value{"); {
		case keyed || r.accept("[]cty.Value{"):
			r.members(v, keyed, depth)
			r.expect(")")
		case v.kind == "StringVal":
			r.stringUntil(")", `")`, "cty.")
			r.expect(")")
		default:
			r.arguments()
		}
	}
	// Refinements and marks are chained calls.
	for r.err == nil && r.has(r.at, ".") {
		call := reader{text: r.text, at: r.at + 1}
		if name := call.name(); len(name) > 30 || !call.accept("(") || strings.Contains(r.between(r.at, call.at), " ") {
			break
		}
		r.at = call.at
		r.arguments()
	}
	v.to = r.at
	return v
}

func (r *reader) arguments() {
	for r.skip(); r.accept(","); {
		r.skip()
	}
	r.expect(")")
}

func (r *reader) members(v *value, keyed bool, depth int) {
	for first := true; r.err == nil && !r.accept("}"); first = false {
		if !first {
			r.expect(",")
		}
		var from, to int
		if keyed {
			from, to = r.quoted()
			r.expect(":")
		}
		r.values++
		if keep, member := r.values <= maxValues, r.value(depth+1); keep {
			v.members = append(v.members, member)
			if keyed {
				v.keys = append(v.keys, r.code(from, to))
			}
		}
	}
}
