package clean

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

var (
	logfmt = regexp.MustCompile(`^level=\w+(?: msg="((?:[^"\\]|\\.)*)"(?: \w+=.*)?)? *$`)
	// GitHub Actions' commands percent-encode the output that they carry.
	workflowCommand = regexp.MustCompile(`^.{0,80}(::|##\[)(debug|error|set-output)\b`)
	percent         = strings.NewReplacer("%0A", "\n", "%0D", "", "%25", "%")
	// A table's cell holds all lines in one. A tag elsewhere may be part of a value.
	htmlLines = regexp.MustCompile(`<br ?/?>[ │*]*(When (expanding|applying)|After (the apply|applying)|Provider |This is a bug|Please include|- \.)`)
	htmlBreak = regexp.MustCompile(`<br ?/?>`)
)

// unquote takes output out of the string in which another tool carries it.
func (c *Cleaner) unquote(line string) string {
	if i := strings.Index(line[:min(len(line), 100)], "level="); i >= 0 && !c.inJSON {
		if found := logfmt.FindStringSubmatch(line[i:]); found != nil {
			line = new(Cleaner).unescape(found[1])
		}
	}
	if strings.Contains(line, "%0A") && workflowCommand.MatchString(line) {
		line = percent.Replace(line)
	}
	if strings.Contains(line, "<br") && htmlLines.MatchString(line) {
		line = htmlBreak.ReplaceAllString(line, "\n")
	}
	if line != "" && (c.inJSON || isEscaped(line)) {
		// A tool's JSON may hold Terraform's.
		line = c.unescape(line)
		if strings.Contains(line, `rovider \"`) {
			line = new(Cleaner).unescape(line)
		}
	}
	return line
}

// escapes betray output that stands inside a JSON string.
var escapes = []string{
	`rovider \"`, `rovider \“`, `rovider \”`, `\n\nThis is a bug`, `\n\nPlease include`, `\n│`, `\n\u2502`, `\u001b[`, `"detail":`,
	`\n\nWhen expanding`, `\n\nWhen applying`, `\n\nAfter the apply`, `unknown value for\n`, `\n    The following problems`,
}

func isEscaped(line string) bool {
	return strings.Contains(line, "@level") ||
		(strings.Contains(line, `\`) && slices.ContainsFunc(escapes, func(e string) bool { return strings.Contains(line, e) }))
}

// stringEnd keeps what follows a JSON string from running on from its text.
var stringEnd = strings.NewReplacer(`"}`, "\n\n", `","`, "\n\n")

// unescape undoes one level of JSON quoting. It is lenient, since the JSON may be
// cut off, wrapped or prefixed.
func (c *Cleaner) unescape(line string) string {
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
		if after == "" || (after[0] == 'u' && len(after) < 5) {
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
