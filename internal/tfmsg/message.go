package tfmsg

import (
	"slices"
	"strings"
)

// Check is diffcheck.Check, which this package cannot import.
type Check string

// The checks that a message or its cause depends on.
const (
	InvalidPlan       Check = "invalid_plan"
	FinalPlan         Check = "final_plan"
	ApplyResult       Check = "apply_result"
	UnknownAfterApply Check = "unknown_after_apply"
	InvalidObject     Check = "invalid_object"
	InvalidIdentity   Check = "invalid_identity"
)

// A Message is one row of the table.
type Message struct {
	Format string
	Kind   Kind
	// Sentence is how Terraform words a message that follows no path, and Check is
	// the only check that gives it. Both are empty for the others.
	Sentence string
	Check    Check

	// Literals are the text around the Holes, and one more than those.
	Literals []string
	Holes    []byte

	cause causeRule
}

var table []*Message

// All returns the table.
func All() []*Message { return slices.Clone(table) }

func add(format string, kind Kind, cause causeRule) *Message {
	m := &Message{Format: format, Kind: kind, cause: cause}
	m.Literals, m.Holes = Split(format)
	table = append(table, m)
	return m
}

func addSentence(check Check, text, sentence string, cause causeRule) *Message {
	m := add(text, KindOther, cause)
	m.Check = check
	m.Sentence = sentence
	return m
}

// Split cuts a format at its holes.
func Split(format string) (literals []string, holes []byte) {
	for i, part := range strings.Split(format, "%") {
		if i > 0 {
			holes = append(holes, part[0])
			part = part[1:]
		}
		literals = append(literals, part)
	}
	return literals, holes
}

// Text fills the holes in.
func (m *Message) Text(holes ...string) string {
	var b strings.Builder
	for i, literal := range m.Literals {
		b.WriteString(literal)
		if i < len(holes) {
			b.WriteString(holes[i])
		}
	}
	return strings.TrimLeft(b.String(), " ")
}

// unlisted stands for text that is none of Terraform's messages.
var unlisted = &Message{Kind: KindOther}

// Parse is the inverse of Text. For any other text it returns a message of KindOther
// that is not in the table.
//
// A finding keeps only the text, since it may come from a file or from a user's code.
func Parse(text string) (*Message, []string) {
	for _, m := range table {
		if holes, ok := m.match(text); ok {
			return m, holes
		}
	}
	return unlisted, nil
}

// Of is Parse without the holes.
func Of(text string) *Message {
	m, _ := Parse(text)
	return m
}

func (m *Message) match(text string) (holes []string, ok bool) {
	if len(m.Holes) == 0 {
		return nil, text == m.Format
	}
	first, last := m.Literals[0], m.Literals[len(m.Holes)]
	if m.Holes[0] == 'r' {
		root, fits := strings.CutSuffix(" "+text, last)
		root = strings.TrimSpace(root)
		return []string{root}, fits && (root == "" || strings.EqualFold(root, Root) || root == "Root resource")
	}
	rest, hasFirst := strings.CutPrefix(text, first)
	rest, hasLast := strings.CutSuffix(rest, last)
	if !hasFirst || !hasLast {
		return nil, false
	}
	for _, literal := range m.Literals[1:len(m.Holes)] {
		hole, after, found := cutOutsideStrings(rest, literal)
		if !found {
			return nil, false
		}
		holes = append(holes, hole)
		rest = after
	}
	return append(holes, rest), true
}

// Root fills the hole %r for a whole resource.
const Root = "Root object"

// cutOutsideStrings is strings.Cut, but a value's own text may hold the separator.
func cutOutsideStrings(text, separator string) (before, after string, found bool) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case quoted && text[i] == '\\':
			i++
		case text[i] == '"':
			quoted = !quoted
		case !quoted && strings.HasPrefix(text[i:], separator):
			return text[:i], text[i+len(separator):], true
		}
	}
	return strings.Cut(text, separator) // pasting has lost a backslash or a quote
}
