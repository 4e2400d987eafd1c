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

// shortened cuts the long values in a finding's message down to what differs between them.
func shortened(f diffcheck.Finding) diffcheck.Finding {
	if f.Check == diffcheck.CheckFailsWhenUnknown {
		f.Message = strings.Join(strings.Fields(frameworksPreamble.ReplaceAllString(f.Message, "")), " ")
		return f
	}
	if len(f.Message) <= longValue {
		return f
	}
	prefix, text := tfmsg.CutPlan(f.Message)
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

// abbreviated cuts the middle out of a line that is still too long.
func abbreviated(line string) string {
	if len(line) <= 500 {
		return line
	}
	return strings.ToValidUTF8(line[:400], "") + " … " + strings.ToValidUTF8(line[len(line)-80:], "")
}

// shortDetail keeps the top of a detail. In a stack, each frame has two lines.
func shortDetail(f diffcheck.Finding) string {
	most := 200
	if f.Check == diffcheck.CheckCrash {
		most = 2 * 6
	}
	var lines []string
	for line := range strings.SplitSeq(f.Detail, "\n") {
		if len(lines) == most {
			lines = append(lines, "…")
			break
		}
		lines = append(lines, abbreviated(line))
	}
	return strings.Clone(strings.Join(lines, "\n"))
}
