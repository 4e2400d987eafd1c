package logscan

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// cleaner undoes what terminals, CI systems and editors do to a line.
type cleaner struct {
	prefix string // what stood before the last sentence's first words
	// A JSON string that was wrapped goes on in the next line, maybe within an escape.
	inJSON  bool
	pending string
}

var (
	// The escape character itself is often lost or spelled out.
	ansi = regexp.MustCompile(`\x1b\[[0-9;:?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)?|\x1b[()][A-Z0-9]|(\^\[|[␛←\x{fffd}])\[[0-9;]*m`)
	bare = regexp.MustCompile(`\[[0-9;]{1,11}m`)

	stamp = regexp.MustCompile(`^[\[(]?(\d{1,4}[-/](\d\d?|[A-Z][a-z]{2})[-/]\d{1,4}[T ]|[A-Z][a-z]{2} +\d\d? )?\d\d:\d\d:\d\d([.,]\d+)?( ?[AP]M)?(Z|[+-]\d\d:?\d\d)?[\])]?:?(\s|$)`)

	entity     = regexp.MustCompile(`&(quot|lt|gt|#\d+);`)
	curlyPair  = regexp.MustCompile(`(Val\(|\w\[|Value\{|\), |element |key )[“”]([^“”"]*)[“”]`)
	straighten = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'")
	typography = strings.NewReplacer("didn’t", "didn't", "[…]", "[...]")
	markdown   = func() *strings.Replacer {
		pairs := []string{`\\`, `\\`}
		for _, r := range "[]_*(){}#+.!<>~|`-" {
			pairs = append(pairs, `\`+string(r), string(r))
		}
		return strings.NewReplacer(pairs...)
	}()
)

// openings are the first words of lines, by which a prefix is recognised.
var openings = []string{
	"Error: Provider", "Error: Terraform", "When expanding", "When applying", "After the apply", "After applying", `Provider "`,
	"The following problems", "Please include", "Terraform Version:", `provider "provider[`, "[ERROR] ",
}

func (c *cleaner) appendLine(text []byte, line string) []byte {
	if line == "" {
		return append(text, '\n')
	}
	if c.inJSON || isEscaped(line) {
		// A tool's JSON may hold Terraform's.
		if line = c.unescape(line); strings.Contains(line, `rovider \"`) {
			line = new(cleaner).unescape(line)
		}
	}
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '\n' || r == '\r' }) {
		text = append(append(text, c.clean(part)...), '\n')
	}
	return text
}

// escapes betray output that stands inside a JSON string.
var escapes = []string{`rovider \"`, `rovider \“`, `rovider \”`, `\n\nThis is a bug`, `\n\nPlease include`, `\n│`, `\n\u2502`, `\u001b[`, `"detail":`}

func isEscaped(line string) bool {
	return strings.Contains(line, "@level") ||
		strings.Contains(line, `\`) && slices.ContainsFunc(escapes, func(e string) bool { return strings.Contains(line, e) })
}

// stringEnd keeps what follows a JSON string from running on from its text.
var stringEnd = strings.NewReplacer(`"}`, "\n\n", `","`, "\n\n")

// unescape undoes one level of JSON quoting. It is lenient, since the JSON may be
// cut off, wrapped or prefixed.
func (c *cleaner) unescape(line string) string {
	if c.inJSON {
		line = c.pending + c.stripPrefix(line)
	}
	end := strings.TrimRight(line, " \t*_`|")
	c.inJSON = (c.inJSON || strings.Contains(line, "@level")) && !strings.HasSuffix(end, `"}`) && !strings.HasSuffix(end, "”}") && !strings.HasSuffix(end, "}}")
	c.pending = ""
	var b strings.Builder
	for {
		before, after, found := strings.Cut(line, `\`)
		if b.WriteString(stringEnd.Replace(before)); !found {
			return b.String()
		}
		if after == "" || after[0] == 'u' && len(after) < 5 {
			c.pending = `\` + after
			return b.String()
		}
		line = after[1:]
		switch after[0] {
		case 'n', 'r':
			b.WriteByte('\n')
		case 't':
			b.WriteByte(' ')
		case 'u':
			if n, err := strconv.ParseUint(after[1:5], 16, 16); err == nil && !utf16.IsSurrogate(rune(n)) {
				b.WriteRune(rune(n))
				line = after[5:]
			} else {
				b.WriteString(`\u`)
			}
		default:
			b.WriteByte(after[0])
		}
	}
}

func (c *cleaner) clean(line string) string {
	if strings.Contains(line, `\`) {
		line = markdown.Replace(line)
	}
	plain := !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' })
	if !plain || strings.Contains(line, "^[") {
		line = ansi.ReplaceAllString(line, "")
	}
	if strings.Contains(line, "[0m") {
		line = bare.ReplaceAllString(line, "")
	}
	if strings.Contains(line, "&") && !strings.Contains(line, `"`) && entity.MatchString(line) {
		line, plain = html.UnescapeString(line), false
	}
	if !plain {
		line = strings.Map(printable, line)
		if !strings.Contains(line, `"`) {
			line = straighten.Replace(line)
		}
		line = typography.Replace(curlyPair.ReplaceAllString(line, `$1"$2"`))
	}
	line = c.stripPrefix(line)
	for _, opening := range openings {
		if i := strings.Index(line, opening); i >= 0 && i < 200 {
			if before := strings.TrimRight(lessLevel(line[:i]), " *_`"); before != "" && !strings.HasSuffix(before, ",") {
				c.prefix = before
			}
			break
		}
	}
	return line
}

var logHead = regexp.MustCompile(`(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d\S* +)?(\[WARN\] +)?$`)

// lessLevel takes Terraform's own time and level off a prefix: only the first
// line of a log entry has them.
func lessLevel(prefix string) string {
	if prefix == "" {
		return ""
	}
	return logHead.ReplaceAllString(prefix, "")
}

func printable(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.In(r, unicode.Cc, unicode.Bidi_Control), r == '\ufeff', r == '\u200b':
		return -1
	}
	return r
}

// gutters are the bar that Terraform draws, also as read in Windows code pages.
var gutters = []string{"│", "â”‚", "â\"‚", "Γöé", "Ôöé"}

var marks = []string{
	">", "|", "╷", "╵", "# ", "// ", "##[error]", "::error::", "[TRACE]", "[DEBUG]", "[INFO]", "[WARN]", "[ERROR]",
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

func (c *cleaner) stripPrefix(line string) string {
	line = plainLine(line)
	// Whatever stands before a gutter is a prefix, unless the bar is part of a value.
	for _, g := range gutters {
		if i := strings.Index(line, g); i >= 0 && !strings.Contains(line[:i], "cty.") && !strings.Contains(line[:i], "produced") && i < 200 {
			line = line[i+len(g):]
		}
	}
	for before, prefix := "", c.prefix; before != line; {
		before, line = line, strings.TrimLeft(line, " ")
		for _, mark := range marks {
			line = strings.TrimPrefix(line, mark)
		}
		if strings.Contains(line[:min(len(line), 24)], ":") {
			line = line[len(stamp.FindString(line[:min(len(line), 48)])):]
		}
		if n := sameShape(line, prefix); n > 0 {
			line, prefix = line[n:], ""
		}
		line = plainLine(line)
	}
	return strings.TrimRight(strings.TrimSuffix(strings.TrimRight(line, " "), " |"), " ")
}

// sameShape returns how much of line is prefix, but for numbers and spacing.
func sameShape(line, prefix string) int {
	varies := func(r rune) bool { return r == ' ' || '0' <= r && r <= '9' }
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
