// Package idnorm compares IDs loosely without ever rewriting them, and builds
// and parses composite IDs.
//
// Many APIs answer in another letter case than they were asked in, while other
// systems need the exact spelling. So compare with [Equal], and store what
// [Preserve] returns. Packages sdkid and fwid do this for each SDK.
package idnorm

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Equal reports whether a and b differ at most in letter case and Unicode
// composition: it decomposes both, then applies simple case folding. So "é"
// equals "E" with a combining accent, but "ß" does not equal "SS". Bytes that
// are not valid UTF-8 equal only themselves.
func Equal(a, b string) bool {
	if a == b {
		return true
	}
	for i := 0; i < len(a) && i < len(b); i++ {
		x, y := a[i], b[i]
		if x|y >= utf8.RuneSelf {
			return Key(a[i:]) == Key(b[i:])
		}
		if x != y && (x^y != 0x20 || x|0x20 < 'a' || x|0x20 > 'z') {
			return false
		}
	}
	return len(a) == len(b)
}

// Key returns a string that is the same for exactly the IDs that are [Equal],
// for use in maps and hashes. It follows Go's Unicode tables, which may change:
// never store it or send it to an API.
func Key(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	var key strings.Builder
	key.Grow(len(s))
	for s != "" {
		n := validPrefix(s)
		for _, r := range norm.NFD.String(s[:n]) {
			key.WriteRune(fold(r))
		}
		if n < len(s) {
			key.WriteByte(s[n])
			n++
		}
		s = s[n:]
	}
	return key.String()
}

// Preserve returns prior if it is [Equal] to remote, and remote otherwise. It
// is what Read should store.
func Preserve(prior, remote string) string {
	if Equal(prior, remote) {
		return prior
	}
	return remote
}

func validPrefix(s string) int {
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return len(s)
}

// fold picks one rune of those that fold together: the first lower-case letter,
// or the first of all. Preferring a letter keeps iota from becoming a combining mark.
func fold(r rune) rune {
	best := r
	for c := unicode.SimpleFold(r); c != r; c = unicode.SimpleFold(c) {
		if lower := unicode.IsLower(c); (lower == unicode.IsLower(best) && c < best) || (lower && !unicode.IsLower(best)) {
			best = c
		}
	}
	return best
}
