package idnorm

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/idnorm/internal/paste"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// Parse returns the parts of id in order, spelled as id spells them. The error
// shows the expected shape and the first segment that differs.
func (t *Template) Parse(id string) ([]string, error) {
	if t == nil || len(t.parts) == 0 {
		return nil, fmt.Errorf("idnorm: cannot parse %q: expected a template from NewTemplate", id)
	}
	values, err := t.parse(id)
	if err != nil {
		return nil, fmt.Errorf("idnorm: ID %q is not of the form %s: %w", id, t.pattern, err)
	}
	return values, nil
}

func (t *Template) parse(id string) ([]string, error) {
	if len(paste.Trim(id)) != len(id) {
		return nil, errors.New("it starts or ends with white space")
	}
	values, rest := make([]string, len(t.parts)), id
	var err error
	for i := range t.parts {
		p := &t.parts[i]
		rest, err = skip(rest, p.keyword)
		if err != nil {
			return nil, err
		}
		value := rest
		if n := strings.Index(value, p.end); n >= 0 && p.end != "" {
			value = value[:n]
		}
		for _, b := range p.banned {
			if n := strings.Index(value, b); n >= 0 {
				value = value[:n]
			}
		}
		if value == "" && !p.optional {
			return nil, fmt.Errorf("expected a value for {%s}, found %s", p.name, segment(rest))
		}
		values[i], rest = value, rest[len(value):]
	}
	rest, err = skip(rest, t.tail)
	if err == nil && rest != "" {
		err = fmt.Errorf("expected the end, found %q", rest)
	}
	return values, err
}

func skip(s, keyword string) (string, error) {
	if len(s) >= len(keyword) && Equal(s[:len(keyword)], keyword) {
		return s[len(keyword):], nil
	}
	// Show both from the start of the word in which they part.
	from := 0
	for i, r := range keyword {
		if size := len(string(r)); i+size > len(s) || !Equal(s[i:i+size], string(r)) {
			if i > 0 && !isWord(r) && i < len(s) && from < i {
				return "", fmt.Errorf("expected %q, found %s", keyword[from:i], segment(s[from:]))
			}
			break
		} else if !isWord(r) {
			from = i + size
		}
	}
	return "", fmt.Errorf("expected %s, found %s", segment(keyword[from:]), segment(s[from:]))
}

// segment quotes s up to its next delimiter.
func segment(s string) string {
	if s == "" {
		return "the end"
	}
	if i := strings.IndexAny(s[1:], "/:,|"); i >= 0 {
		s = s[:i+1]
	}
	return strconv.Quote(s)
}

// Format builds an ID from its parts, in order. It refuses parts that [Template.Parse]
// would not give back.
func (t *Template) Format(parts ...string) (string, error) {
	if t == nil || len(parts) != len(t.parts) {
		return "", fmt.Errorf("idnorm: template %q: expected %d parts, got %d: %q", t, len(t.Names()), len(parts), parts)
	}
	var b strings.Builder
	for i, p := range t.parts {
		b.WriteString(p.keyword + parts[i])
		for _, banned := range append([]string{p.end}, p.banned...) {
			if banned != "" && strings.Contains(parts[i], banned) {
				return "", fmt.Errorf("idnorm: template %q: {%s} is %q: expected a value without %q", t, p.name, parts[i], banned)
			}
		}
	}
	id := b.String() + t.tail
	back, err := t.Parse(id)
	if err != nil {
		return "", err
	}
	if !slices.Equal(back, parts) {
		return "", fmt.Errorf("idnorm: template %q: %q would be read back as %q: expected parts that do not run into the punctuation", t, parts, back)
	}
	return id, nil
}

// Equal reports whether two IDs name the same object: both have this shape, and
// their parts match, each by its own rule. Any other ID equals only itself.
func (t *Template) Equal(a, b string) bool {
	if a == b || t == nil || len(t.parts) == 0 {
		return a == b
	}
	x, errA := t.parse(a)
	y, errB := t.parse(b)
	if errA != nil || errB != nil {
		return false
	}
	for i, p := range t.parts {
		equal := x[i] == y[i]
		if !equal && p.equal != nil {
			// A comparison that panics finds a difference.
			_ = safe.Do("Compare", func() { equal = p.equal(x[i], y[i]) })
		}
		if !equal {
			return false
		}
	}
	return true
}

// Preserve is the package's [Preserve], by [Template.Equal].
func (t *Template) Preserve(prior, remote string) string {
	if t.Equal(prior, remote) {
		return prior
	}
	return remote
}
