package logscan

import (
	"sort"
	"strings"
)

// text is cleaned output. Parsing works on its squeezed form, which lacks the
// white space and emphasis that pasting adds and loses. Positions are in that form.
type text struct {
	full, squeezed string
	offsets        []int32 // into full
}

func ignorable(b byte) bool { return b == ' ' || b == '\n' || b == '*' || b == '`' || b == '_' }

func newText(full string) *text {
	squeezed, offsets := make([]byte, 0, len(full)), make([]int32, 0, len(full))
	for i := range len(full) {
		if !ignorable(full[i]) {
			squeezed, offsets = append(squeezed, full[i]), append(offsets, int32(i))
		}
	}
	return &text{full, string(squeezed), offsets}
}

func squeeze(s string) string { return newText(s).squeezed }

func (t *text) offset(at int) int {
	if at >= len(t.offsets) {
		return len(t.full)
	}
	return int(t.offsets[at])
}

func (t *text) position(offset int) int {
	return sort.Search(len(t.offsets), func(i int) bool { return int(t.offsets[i]) >= offset })
}

// lineStart is an offset, at most a little before the position at.
func (t *text) lineStart(at int) int {
	from := max(0, t.offset(at)-1024)
	return from + strings.LastIndexByte(t.full[from:t.offset(at)], '\n') + 1
}

// lineEnd is the position after the line that holds at.
func (t *text) lineEnd(at int) int {
	if n := strings.IndexByte(t.full[t.offset(at):], '\n'); n >= 0 {
		return t.position(t.offset(at) + n)
	}
	return len(t.squeezed)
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
	if to = min(to, len(t.squeezed)); from >= to {
		return ""
	}
	return t.full[t.offset(from) : t.offset(to-1)+1]
}

// prose is [from, to) on one line.
func (t *text) prose(from, to int) string {
	return strings.Join(strings.Fields(strings.NewReplacer("**", "", "`", "").Replace(t.between(from, to))), " ")
}

// code is [from, to) as Terraform prints an address, a path or a value: outside
// strings, a space follows each comma and nothing else.
func (t *text) code(from, to int) string {
	s := t.between(from, to)
	var b strings.Builder
	for i, quoted := 0, false; i < len(s); i++ {
		switch c := s[i]; {
		case quoted && c == '\\' && i+1 < len(s) && s[i+1] != '\n':
			b.WriteString(s[i : i+2])
			i++
		case quoted && c == '\n':
			if s[i-1] != '"' && s[i-1] != '\\' && (i+1 == len(s) || s[i+1] != '"') {
				b.WriteByte(' ') // Terraform wraps at spaces
			} else if s[i-1] == '\\' && i+1 < len(s) {
				i++
				b.WriteByte(s[i])
			}
		case quoted || c != ' ' && c != '\n' && c != '*' && c != '`':
			quoted = quoted != (c == '"')
			if b.WriteByte(c); c == ',' && !quoted {
				b.WriteByte(' ')
			}
		}
	}
	return b.String()
}

// endOfString returns the position after the string that starts at, or -1.
func (t *text) endOfString(at int) int {
	for i := at + 1; i < len(t.squeezed); i++ {
		switch t.squeezed[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return -1
}
