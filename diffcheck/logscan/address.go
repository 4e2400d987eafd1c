package logscan

import (
	"regexp"
	"strings"
)

// A step of an address may be a reporter's placeholder.
const (
	stepPattern    = `(?:[\w<>{}$…-]|\*{3,})+(?:\[(?:"[^"]*"|[^\]\s]*)\])?`
	addressPattern = `(?:` + stepPattern + `\.+)+` + stepPattern
)

var resourceAddress = regexp.MustCompile(`^(?:module\.[^.\[]+(?:\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\])?\.)*(?:(?:data|ephemeral)\.)?[^.\[]+\.[^.\[]+(?:\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\])?`)

// splitAddress parts an address from the path that runs on from it.
func splitAddress(both string) (address, path string) {
	address = resourceAddress.FindString(both)
	if address == "" {
		return both, ""
	}
	return address, both[len(address):]
}

// reference is the address or path in [from, to).
func (t *text) reference(from, to int) string {
	s := strings.ReplaceAll(t.code(from, to), "(notyetknown)", "(not yet known)")
	if strings.HasSuffix(s, ".") && strings.HasPrefix(t.gapBefore(to), "_") {
		s += "_"
	}
	return s
}

// withoutItalics takes underscores off an address, unless one is the whole name.
func withoutItalics(address string) string {
	s := strings.Trim(address, "_")
	if strings.HasSuffix(s, ".") && strings.HasSuffix(address, "_") {
		s += "_"
	}
	return s
}

// endOfPath returns where an address or path stops, and whether one of the ends follows it.
func (t *text) endOfPath(at int, ends ...string) (int, bool) {
	i := at
	for ; i < len(t.squeezed) && i < at+4096; i++ {
		for _, end := range ends {
			if t.has(i, end) {
				return i, true
			}
		}
		if t.next(stops, i, i+1) == i {
			break
		}
		if t.has(i, `["`) {
			end := t.endOfString(i + 1)
			limit := min(at+4096, len(t.squeezed))
			if end >= 0 {
				limit = min(limit, end)
			}
			i = t.next(stops, i, limit)
			if i != end {
				break
			}
			i--
		} else if i > at && (t.squeezed[i] == ',' || t.closesQuotation(i) || strings.Count(t.gapBefore(i), "\n") > 1) {
			return i, false
		}
	}
	// It is cut off, so it reaches to the first space.
	end := at
	for end < i && (end == at || !strings.ContainsAny(t.gapBefore(end), " \n")) {
		end++
	}
	return end, false
}

// closesQuotation reports a quote that ends somebody's quotation of a message, as in:
// it stops at "… an unknown value for a.b.c". One that lost its bracket is followed by a key.
func (t *text) closesQuotation(at int) bool {
	next := at + 1
	return t.has(at, `"`) && t.gapBefore(at) == "" && (next == len(t.squeezed) || t.has(next, ".") || t.has(next, ",") || t.gapBefore(next) != "")
}

// trailingEllipsis follows a whole address. One that follows a dot stands for a step, and stays.
var trailingEllipsis = regexp.MustCompile(`^(.*\..*[^.…(\[])[(\[]?(\.{3,}|…)[)\]]?$`)

func withoutEllipsis(address string) string {
	if !strings.Contains(address, "...") && !strings.Contains(address, "…") {
		return address
	}
	return trailingEllipsis.ReplaceAllString(address, "$1")
}

// beforeEllipsis cuts an address short where a reporter has left out the words after it.
func (t *text) beforeEllipsis(from, to int) int {
	for at := from + 1; at < to; at++ {
		if t.squeezed[at] != '.' && !t.has(at, "…") {
			continue
		}
		after := at + t.elisionAt(at)
		isWhole := strings.Contains(t.squeezed[from:at], ".") && t.squeezed[at-1] != '.' && strings.Count(t.squeezed[from:at], `"`)%2 == 0
		if after > at && isWhole && (after >= to || t.gapBefore(after) != "" || t.has(after, "provider")) {
			return at
		}
	}
	return to
}
