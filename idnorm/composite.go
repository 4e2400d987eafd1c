package idnorm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Join builds a composite ID from which [Split] returns the same parts.
//
// The result is that of [strings.Join] whenever that splits back, so IDs that
// are already in state keep their form. Otherwise "~" becomes "~0" and the
// separator's first character "~1" in every part, and "~~" joins them.
//
// A separator must not be empty or start with "~", a letter or a digit.
func Join(sep string, parts ...string) (string, error) {
	if err := checkSeparator(sep); err != nil {
		return "", err
	}
	if len(parts) == 0 {
		return "", errors.New("idnorm: nothing to join: expected at least one part")
	}
	if id := strings.Join(parts, sep); slices.Equal(strings.SplitN(id, sep, len(parts)), parts) {
		return id, nil
	}
	escape := strings.NewReplacer("~", "~0", firstChar(sep), "~1")
	escaped := make([]string, len(parts))
	for i, p := range parts {
		escaped[i] = escape.Replace(p)
	}
	return strings.Join(escaped, "~~"), nil
}

// Split returns the n parts of a composite ID.
//
// The result is that of [strings.SplitN] whenever that has n parts: parts may
// be empty, and the last takes any further separators. Otherwise id must be the
// escaped form exactly as [Join] writes it. A [Template] is stricter.
func Split(id, sep string, n int) ([]string, error) {
	if err := checkSeparator(sep); err != nil {
		return nil, err
	}
	if n < 1 {
		return nil, fmt.Errorf("idnorm: cannot split %q into %d parts: expected at least 1", id, n)
	}
	plain := strings.SplitN(id, sep, n)
	if len(plain) == n {
		return plain, nil
	}
	// Every "~" in a part is followed by a digit, so the first "~~" is a joint.
	if parts := strings.Split(id, "~~"); len(parts) == n {
		unescape := strings.NewReplacer("~0", "~", "~1", firstChar(sep))
		for i, p := range parts {
			parts[i] = unescape.Replace(p)
		}
		if again, err := Join(sep, parts...); err == nil && again == id {
			return parts, nil
		}
	}
	return nil, fmt.Errorf("idnorm: ID %q: expected %d parts separated by %q, found %d", id, n, sep, len(plain))
}

func firstChar(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size]
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func checkSeparator(sep string) error {
	if r, size := utf8.DecodeRuneInString(sep); r == '~' || isWord(r) || (r == utf8.RuneError && size < 2) {
		return fmt.Errorf(`idnorm: unusable separator %q: expected text that starts with something other than "~", a letter or a digit`, sep)
	}
	return nil
}
