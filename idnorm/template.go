package idnorm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Template is the shape of an ID, such as
// "/subscriptions/{subscription}/resourceGroups/{group}". It is immutable and
// safe for concurrent use.
//
// The text outside braces is keywords, which match in any case. Parts are found
// by position, so one may be spelled like a keyword. A part is not empty, and
// does not hold the punctuation that ends it or the part before it, nor any of
// / : , | that the keywords next to it hold. Two suffixes relax that:
//
//	{region?}      may be empty
//	{resource...}  takes the rest of the ID, and must come last
type Template struct {
	pattern string
	parts   []part
	tail    string // the keyword after the last part
}

type part struct {
	keyword, name  string // the keyword precedes the part
	end            string // the punctuation that follows it
	banned         []string
	optional, rest bool
	equal          func(a, b string) bool
}

// A TemplateOption says how parts compare. Without one, a part compares exactly.
type TemplateOption func(*unfinished) error

// unfinished keeps an option from being applied to a Template that is in use.
type unfinished struct{ *Template }

// Caseless compares the named parts with [Equal], or all parts if none is named.
func Caseless(names ...string) TemplateOption {
	return func(t *unfinished) error {
		which := names
		if len(which) == 0 {
			which = t.Names()
		}
		for _, name := range which {
			if err := Compare(name, Equal)(t); err != nil {
				return err
			}
		}
		return nil
	}
}

// Compare compares the named part with equal: to overlook an API version, say,
// or to match a project's ID with its number.
func Compare(name string, equal func(a, b string) bool) TemplateOption {
	return func(t *unfinished) error {
		i := slices.Index(t.Names(), name)
		if i < 0 {
			return fmt.Errorf("an option names the part %q: expected one of %q", name, t.Names())
		}
		t.parts[i].equal = equal
		return nil
	}
}

// NewTemplate compiles a pattern.
func NewTemplate(pattern string, opts ...TemplateOption) (*Template, error) {
	t := &Template{pattern: pattern}
	err := t.compile()
	for _, opt := range opts {
		if err == nil && opt != nil {
			err = opt(&unfinished{t})
		}
	}
	if err != nil {
		return nil, fmt.Errorf("idnorm: template %q: %w", pattern, err)
	}
	return t, nil
}

func (t *Template) compile() error {
	rest := t.pattern
	for {
		keyword, inside, opened := strings.Cut(rest, "{")
		at := len(t.pattern) - len(rest)
		if i := strings.Index(keyword, "}"); i >= 0 {
			return fmt.Errorf("offset %d: expected { before }", at+i)
		}
		if n := len(t.parts); n > 0 && (opened || keyword != "") {
			if err := t.parts[n-1].endWith(keyword); err != nil {
				return fmt.Errorf("offset %d: %w", at, err)
			}
		}
		if !opened {
			t.tail = keyword
			if len(t.parts) == 0 {
				return errors.New("expected at least one part, such as {name}")
			}
			return nil
		}
		p := part{keyword: keyword, banned: delimiters(keyword)}
		var closed bool
		p.name, rest, closed = strings.Cut(inside, "}")
		p.name, p.rest = strings.CutSuffix(p.name, "...")
		if !p.rest {
			p.name, p.optional = strings.CutSuffix(p.name, "?")
		}
		switch n := len(t.parts); {
		case !closed || p.name == "" || strings.ContainsFunc(p.name, func(r rune) bool { return !isWord(r) && r != '_' && r != '-' }):
			return fmt.Errorf("offset %d: expected {name}, {name?} or {name...}", at+len(keyword))
		case slices.Contains(t.Names(), p.name):
			return fmt.Errorf("offset %d: expected a new name, found %q again", at+len(keyword), p.name)
		case p.rest:
			p.banned = nil
		case n > 0:
			p.ban(t.parts[n-1].end)
		}
		t.parts = append(t.parts, p)
	}
}

func (p *part) endWith(keyword string) error {
	p.end = keyword[:len(keyword)-len(strings.TrimLeftFunc(keyword, func(r rune) bool { return !isWord(r) }))]
	switch {
	case p.rest:
		return fmt.Errorf("expected the end of the template after {%s...}", p.name)
	case p.end == "":
		return fmt.Errorf("expected punctuation after {%s}", p.name)
	}
	for _, d := range delimiters(keyword) {
		p.ban(d)
	}
	return nil
}

func (p *part) ban(s string) {
	if !slices.Contains(p.banned, s) {
		p.banned = append(p.banned, s)
	}
}

func delimiters(keyword string) (found []string) {
	for _, d := range []string{"/", ":", ",", "|"} {
		if strings.Contains(keyword, d) {
			found = append(found, d)
		}
	}
	return found
}

// String returns the pattern.
func (t *Template) String() string {
	if t == nil {
		return ""
	}
	return t.pattern
}

// Names returns the names of the parts, in order.
func (t *Template) Names() []string {
	if t == nil {
		return nil
	}
	names := make([]string, len(t.parts))
	for i, p := range t.parts {
		names[i] = p.name
	}
	return names
}
