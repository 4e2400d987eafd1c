// Package clean undoes what terminals, CI systems, editors and other tools' logs do
// to Terraform's output, one line at a time.
package clean

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Cleaner remembers what earlier lines have shown. The zero value is ready.
type Cleaner struct {
	prefix string // what stood before the last sentence's first words
	// A JSON string that was wrapped goes on in the next line, maybe within an escape.
	inJSON  bool
	pending string
	stamp   string // the last time that started a line
	number  int    // of the last line that held nothing else
}

var (
	// The escape character itself is often lost or spelled out.
	ansi = regexp.MustCompile(`\x1b\[[0-9;:?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)?|\x1b[()][A-Z0-9]|(\^\[|[␛←\x{fffd}])\[[0-9;]*m`)
	bare = regexp.MustCompile(`\[[0-9;]{1,11}m`)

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

// AppendLine appends the cleaned line to text. It may come out as no line, or as several.
func (c *Cleaner) AppendLine(text []byte, line string) []byte {
	if c.isLineNumber(line) {
		return text
	}
	line = c.unquote(line)
	if line == "" {
		return append(text, '\n')
	}
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '\n' || r == '\r' }) {
		text = append(append(text, c.clean(part)...), '\n')
	}
	return text
}

func (c *Cleaner) clean(line string) string {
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
	if strings.Contains(line, "http://") {
		line = autolink.ReplaceAllStringFunc(line, unlink)
	}
	line = c.stripPrefix(line)
	c.learnPrefix(line)
	return unjoin(line)
}

// autolink is what Markdown editors, Slack and Jira make of a name such as x.id,
// which they take for a host.
var autolink = regexp.MustCompile(`\[([\w./-]+)\]\(http://([\w./-]+)\)|<http://([\w./-]+)\|([\w./-]+)>|\[([\w./-]+)\|http://([\w./-]+)\]`)

// unlink leaves a link alone if someone chose its text.
func unlink(link string) string {
	parts := slices.DeleteFunc(autolink.FindStringSubmatch(link)[1:], func(s string) bool { return s == "" })
	if a, b := strings.TrimSuffix(parts[0], "/"), strings.TrimSuffix(parts[1], "/"); a == b {
		return a
	}
	return link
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
