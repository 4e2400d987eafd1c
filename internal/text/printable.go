// Package text reads users' files as editors and shells save them, and keeps their text
// from acting on a terminal or a CI runner.
//
//	text.Line("a\x1b[2J") // `a\x1b[2J`, with a backslash in place of the escape
package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Line escapes every control character, including those that reorder text.
func Line(s string) string { return escape(s, "") }

// Block is Line, but keeps line feeds and tabs.
func Block(s string) string { return escape(s, "\n\t") }

// JSON is Block for encoded JSON, which means the same afterwards.
func JSON(encoded string) string {
	var b strings.Builder
	for _, r := range encoded {
		if r > ' ' && acts(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return strings.ReplaceAll(b.String(), "##[", `#\u0023[`)
}

// workflowCommand is what a GitHub runner obeys in a job's log: ##[group] anywhere, and ::error:: first in a line.
var workflowCommand = regexp.MustCompile(`(?m)##\[|^\s*::`)

// inert escapes one character of a command, as HCL and JSON would.
var inert = strings.NewReplacer("##[", `#\u0023[`, "::", `\u003a:`)

func acts(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func escape(s, keep string) string {
	var b strings.Builder
	for _, r := range s {
		if acts(r) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return workflowCommand.ReplaceAllStringFunc(b.String(), inert.Replace)
}
