package clean

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/logscan/internal/keyword"
)

var stamp = regexp.MustCompile(`^[\[(]?(\d{1,4}[-/](\d\d?|[A-Z][a-z]{2})[-/]\d{1,4}[T ]|[A-Z][a-z]{2} +\d\d? )?\d\d:\d\d:\d\d([.,]\d+)?( ?[AP]M)?(Z|[+-]\d\d:?\d\d)?[\])]?:?(\s|$)`)

// openings are the first words of lines, by which a prefix is recognised.
var openings = []string{
	"Error: Provider", "Error: Terraform", "When expanding", "When applying", "After the apply", "After applying", `Provider "`,
	"The following problems", "Please include", "Terraform Version:", "Error: Unexpected Identity", `provider "provider[`, "[ERROR] ",
}

func (c *Cleaner) learnPrefix(line string) {
	for _, opening := range openings {
		if i := strings.Index(line, opening); i >= 0 && i < 200 {
			if before := strings.TrimRight(withoutLevel(line[:i]), " *_`"); before != "" && !strings.HasSuffix(before, ",") {
				c.prefix = before
			}
			break
		}
	}
}

var logHead = regexp.MustCompile(`(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d\S* +)?(\[WARN\] +)?$`)

// withoutLevel takes Terraform's own time and level off a prefix: only the first
// line of a log entry has them.
func withoutLevel(prefix string) string {
	if prefix == "" {
		return ""
	}
	return logHead.ReplaceAllString(prefix, "")
}

// gutters are the bar that Terraform draws, also as read in Windows code pages.
var gutters = []string{"│", "â”‚", "â\"‚", "Γöé", "Ôöé"}

var marks = []string{
	">", "|", "│", "╷", "╵", "# ", "// ", "##[error]", "::error::", "[TRACE]", "[DEBUG]", "[INFO]", "[WARN]", "[ERROR]",
}

// plainLine takes off emphasis that spans the line.
func plainLine(line string) string {
	for _, mark := range []string{"**", "__", "`", "*", "_"} {
		if trimmed := strings.Trim(line, " "); len(trimmed) > 2*len(mark) && strings.HasPrefix(trimmed, mark) && strings.HasSuffix(trimmed, mark) {
			line = trimmed[len(mark) : len(trimmed)-len(mark)]
		}
	}
	return line
}

func (c *Cleaner) stripPrefix(line string) string {
	line = plainLine(line)
	// Whatever stands before a gutter is a prefix, unless the bar is part of a value.
	for _, g := range gutters {
		if i := strings.Index(line, g); i >= 0 && i < 200 && !strings.Contains(line[:i], "cty.") && !keyword.In([]byte(line[:i])) {
			line = line[i+len(g):]
		}
	}
	for before, prefix := "", c.prefix; before != line; {
		before, line = line, strings.TrimLeft(line, " ")
		for _, mark := range marks {
			if line != "" && line[0] == mark[0] {
				line = strings.TrimPrefix(line, mark)
			}
		}
		line = line[c.stampLength(line):]
		if n := sameShape(line, prefix); n > 0 {
			line, prefix = line[n:], ""
		}
		line = plainLine(line)
	}
	return strings.TrimRight(strings.TrimSuffix(strings.TrimRight(line, " "), " |"), " ")
}

// stampLength spares the pattern where it can: it is the dearest step of a scan.
func (c *Cleaner) stampLength(line string) int {
	i := 0
	for i < min(len(line), len(c.stamp)) && (line[i] == c.stamp[i] || (isDigit(line[i]) && isDigit(c.stamp[i]))) {
		i++
	}
	if i == len(c.stamp) && strings.HasSuffix(c.stamp, " ") {
		return i
	}
	if colon := strings.IndexByte(line[:min(len(line), 24)], ':'); colon < 1 || !isDigit(line[colon-1]) {
		return 0
	}
	c.stamp = stamp.FindString(line[:min(len(line), 48)])
	return len(c.stamp)
}

// sameShape returns how much of line is prefix, but for numbers and spacing.
func sameShape(line, prefix string) int {
	varies := func(r rune) bool { return r == ' ' || ('0' <= r && r <= '9') }
	rest := line
	for prefix != "" {
		if trimmed := strings.TrimLeftFunc(prefix, varies); trimmed != prefix {
			after := strings.TrimLeftFunc(rest, varies)
			if trimmed == "" { // a number at the end must not take the text's own
				after = strings.TrimLeft(strings.TrimLeft(rest, " "), "0123456789")
			}
			if after == rest {
				return 0
			}
			prefix, rest = trimmed, after
		} else if rest != "" && rest[0] == prefix[0] {
			prefix, rest = prefix[1:], rest[1:]
		} else {
			return 0
		}
	}
	return len(line) - len(rest)
}

// isLineNumber recognises the numbers that CI pages put on lines of their own when
// they are copied. One alone may be the wrapped end of a value.
func (c *Cleaner) isLineNumber(line string) bool {
	line = strings.TrimSpace(line)
	if line == "" || len(line) > 7 || !isDigit(line[0]) {
		return false
	}
	last := c.number
	c.number, _ = strconv.Atoi(line)
	return last > 0 && c.number == last+1
}

// unjoin breaks a line at the gutters that were left in it when its line breaks were lost.
func unjoin(line string) string {
	if strings.Contains(line, " | | ") {
		line = strings.ReplaceAll(line, " |", " │")
	}
	if !strings.Contains(line, "│ ") && !strings.HasSuffix(line, "│") {
		return line
	}
	line = strings.ReplaceAll(strings.ReplaceAll(line, " │", "│"), "│ ", "│")
	return strings.ReplaceAll(strings.TrimRight(line, "│"), "│", "\n")
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
