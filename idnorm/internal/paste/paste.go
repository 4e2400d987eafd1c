// Package paste cleans up what users paste.
package paste

import (
	"strings"
	"unicode"
)

// Trim removes surrounding white space, including the invisible kinds that a
// copy from a web page or a file brings along.
func Trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}
