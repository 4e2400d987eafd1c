package logscan

import (
	"sort"
	"strings"
)

// text is cleaned output. Parsing works on its squeezed form, which lacks the
// white space and emphasis that pasting adds and loses. Positions are in that form.
type text struct {
	full, squeezed string
	offsets        []int32 // into full, of every stride-th position

	// The last searches for the end of a line and of a string. Many messages may
	// lie within one, and would each search it again.
	line, str struct{ from, to int }
}

const stride = 8

// mask is what CI systems print for a secret. It is text, and not emphasis.
const mask = "***"

func ignorable(s string, i int) bool {
	c := s[i]
	return c == ' ' || c == '\n' || c == '`' || c == '_' || (c == '*' && !inMask(s, i))
}

func inMask(s string, i int) bool { return strings.Contains(s[max(0, i-2):min(len(s), i+3)], mask) }

func newText(full string) *text {
	var squeezed strings.Builder
	squeezed.Grow(len(full))
	offsets := make([]int32, 0, len(full)/stride+1)
	for i := range len(full) {
		if !ignorable(full, i) {
			if squeezed.Len()%stride == 0 {
				offsets = append(offsets, int32(i))
			}
			squeezed.WriteByte(full[i])
		}
	}
	return &text{full: full, squeezed: squeezed.String(), offsets: offsets}
}

func squeeze(s string) string { return newText(s).squeezed }

func (t *text) offset(at int) int {
	if at >= len(t.squeezed) {
		return len(t.full)
	}
	i := int(t.offsets[at/stride])
	for left := at % stride; left > 0; {
		i++
		if !ignorable(t.full, i) {
			left--
		}
	}
	return i
}

func (t *text) position(offset int) int {
	at := stride * max(0, sort.Search(len(t.offsets), func(i int) bool { return int(t.offsets[i]) >= offset })-1)
	for i := t.offset(at); i < offset; i++ {
		if !ignorable(t.full, i) {
			at++
		}
	}
	return at
}

// lineStart is an offset, at most a little before the position at.
func (t *text) lineStart(at int) int {
	from := max(0, t.offset(at)-1024)
	return from + strings.LastIndexByte(t.full[from:t.offset(at)], '\n') + 1
}

// lineEnd is the position after the line that holds at.
func (t *text) lineEnd(at int) int {
	if at < t.line.from || at >= t.line.to {
		t.line.from, t.line.to = at, len(t.squeezed)
		if n := strings.IndexByte(t.full[t.offset(at):], '\n'); n >= 0 {
			t.line.to = t.position(t.offset(at) + n)
		}
	}
	return t.line.to
}

// gapBefore is what was squeezed out before a position.
func (t *text) gapBefore(at int) string {
	if at == 0 {
		return "\n"
	}
	return t.full[t.offset(at-1)+1 : t.offset(at)]
}

func (t *text) startsLine(at int) bool { return strings.Contains(t.gapBefore(at), "\n") }

func (t *text) has(at int, phrase string) bool {
	return at <= len(t.squeezed) && strings.HasPrefix(t.squeezed[at:], phrase)
}

// find returns the first position of any phrase in [from, to), or to.
func (t *text) find(from, to int, phrases ...string) int {
	to = min(to, len(t.squeezed))
	for _, p := range phrases {
		if i := strings.Index(t.squeezed[min(from, to):min(to+len(p)-1, len(t.squeezed))], p); i >= 0 && from+i < to {
			to = from + i
		}
	}
	return to
}

// between is the full text of [from, to).
func (t *text) between(from, to int) string {
	to = min(to, len(t.squeezed))
	if from >= to {
		return ""
	}
	return t.full[t.offset(from) : t.offset(to-1)+1]
}

// prose is [from, to) on one line.
func (t *text) prose(from, to int) string {
	return strings.Join(strings.Fields(unemphasise.Replace(t.between(from, to))), " ")
}

var unemphasise = strings.NewReplacer(mask, mask, "**", "", "`", "")

// code is [from, to) as Terraform prints an address, a path or a value: outside
// strings, a space follows each comma and nothing else.
func (t *text) code(from, to int) string {
	s := t.between(from, to)
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '"':
			i = copyString(&b, s, i)
		case s[i] == ',':
			b.WriteString(", ")
		case s[i] == '_' || !ignorable(s, i):
			b.WriteByte(s[i])
		}
	}
	return b.String()
}

// copyString copies the string that opens at start, without its line breaks. It returns
// the index of the closing quote, or of the end.
func copyString(b *strings.Builder, s string, start int) int {
	b.WriteByte('"')
	isEscaped := false
	for i := start + 1; i < len(s); i++ {
		c := s[i]
		if c == '\n' {
			// Terraform wraps at spaces. A break next to a quote or within an escape is a terminal's.
			isNextToQuote := s[i-1] == '"' || strings.HasPrefix(s[i+1:], `"`)
			if !isNextToQuote && s[i-1] != '\\' {
				b.WriteByte(' ')
			}
			continue
		}
		b.WriteByte(c)
		if c == '"' && !isEscaped {
			return i
		}
		isEscaped = c == '\\' && !isEscaped
	}
	return len(s)
}

// endOfString returns the position after the string that starts at, or -1.
func (t *text) endOfString(at int) int {
	if at < t.str.from || at >= t.str.to {
		i := at + 1
		for ; i < len(t.squeezed) && t.squeezed[i] != '"'; i++ {
			if t.squeezed[i] == '\\' {
				i++
			}
		}
		t.str.from, t.str.to = at, i
	}
	if t.str.to >= len(t.squeezed) {
		return -1
	}
	return t.str.to + 1
}
