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
	at  int
	err error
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
	if to = r.endOfString(from); to < 0 {
		r.fail(errEnd)
		return from, from
	}
	r.at = to
	return from, to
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
		case c == '(' || c == '{' || c == '[':
			if depth, plain = depth+1, 0; depth > maxDepth {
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
}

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
			r.quoted()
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
	for r.err == nil && !r.accept("}") {
		if len(v.members) > 0 {
			r.expect(",")
		}
		if keyed {
			v.keys = append(v.keys, r.code(r.quoted()))
			r.expect(":")
		}
		v.members = append(v.members, r.value(depth+1))
	}
}
