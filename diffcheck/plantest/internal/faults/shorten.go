package faults

import (
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// Both are in characters.
const (
	longValue = 160
	context   = 30 // kept on each side of what differs
)

// frameworksPreamble is what the framework puts before the cause of a conversion error.
var frameworksPreamble = regexp.MustCompile(`An unexpected error was encountered[^\n]*provider developer:`)

// Shortened cuts the long values in a finding's message down to what differs between them.
func Shortened(f diffcheck.Finding) diffcheck.Finding {
	if f.Check == diffcheck.CheckFailsWhenUnknown {
		f.Message = strings.Join(strings.Fields(frameworksPreamble.ReplaceAllString(f.Message, "")), " ")
		return f
	}
	prefix, text := "", f.Message
	if before, after, found := strings.Cut(text, ": "); found && f.Check == diffcheck.CheckPerpetualDiff {
		prefix, text = before+": ", after
	}
	message, holes := tfmsg.Parse(text)
	if len(text) <= longValue || len(holes) == 0 {
		return f
	}
	values := make([][]rune, len(holes))
	for i, hole := range holes {
		values[i] = []rune(hole)
	}
	head, tail := 0, 0
	if len(values) > 1 {
		head, tail = sharedEnds(values[0], values[1])
	}
	for i, value := range values {
		if len(value) > longValue {
			holes[i] = excerpt(value, head, tail)
		}
	}
	f.Message = prefix + message.Text(holes...)
	return f
}

// sharedEnds counts the characters that a and b have in common at their start and at their end.
func sharedEnds(a, b []rune) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for tail < shorter-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

func excerpt(value []rune, head, tail int) string {
	start := min(max(head-context, 0), len(value))
	end := min(len(value), max(len(value)-tail+context, start), start+longValue)
	text := string(value[start:end])
	if start > 0 {
		text = "…" + text
	}
	if end < len(value) {
		text += "…"
	}
	return text
}
