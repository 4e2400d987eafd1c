package logscan

import (
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// fwguard warns beside Terraform's error, and knows more than that can show:
//
//	Warning: The result differs from the plan
//	  with acme_key.a,
//	.budget: still has its value from before the update. …

// A hint is one line of that warning.
type hint struct {
	address, path string
	cause         tfmsg.Cause
}

var (
	hintPath = regexp.MustCompile(`(?:^| )(\.[^ :]+): ?`)
	// The warning prints no key of a map, and no place in a set.
	anyElement = regexp.MustCompile(`\[("([^"\\]|\\.)*"|[^\]0-9][^\]]*|)\]`)
)

// maxWarning is far more than its ten lines take.
const maxWarning = 4096

func (t *text) readHints(at int) message {
	from := at + len(guardWarning)
	end := t.find(from, t.next(startsAndHeadings, from, from+maxWarning), "Error:", "Warning:")
	m := message{start: at, end: end, exact: true, open: end == len(t.squeezed)}
	lines := t.prose(from, end)
	address := t.addressIn(from, end)
	for _, span := range hintPath.FindAllStringSubmatchIndex(lines, -1) {
		rest := squeeze(lines[span[1]:min(span[1]+100, len(lines))])
		for words, cause := range tfmsg.Hints {
			if strings.HasPrefix(rest, squeeze(words)) {
				m.hints = append(m.hints, hint{address: address, path: lines[span[2]:span[3]], cause: cause})
			}
		}
	}
	return m
}

// explain gives a finding the hint's cause, if they are about one place.
func (h hint) explain(f *diffcheck.Finding) {
	isSameResource := h.address == "" || f.Address == "" || squeeze(h.address) == squeeze(f.Address)
	if !takesHint(*f) || !isSameResource || f.Cause == diffcheck.CauseWriteLost {
		return
	}
	own, other := steps(h.path), steps(f.Path)
	isNear := strings.HasPrefix(own, other) || strings.HasPrefix(other, own)
	// Only a lost write overrules what the values themselves show.
	isOpen := f.Cause == "" || f.Cause == diffcheck.CauseSensitiveHidden || h.cause == tfmsg.WriteLost
	if isNear && isOpen {
		setCause(f, h.cause)
	}
}

// steps ends each step of a path in a dot, so that a prefix is a whole step.
func steps(path string) string {
	return strings.ReplaceAll(squeeze(anyElement.ReplaceAllString(path, "")), "[", ".[") + "."
}

func takesHint(f diffcheck.Finding) bool {
	return f.Check == diffcheck.CheckApplyResult && !f.Tolerated && f.Path != ""
}

// A hinter lets errors and warnings meet. The CLIs print warnings first, and on another
// stream, so in a log either may come first.
type hinter struct {
	hints   []hint
	waiting []diffcheck.Finding
	bytes   int
	// since is the line of the latest hint, or of the first finding that waits.
	since int
}

// These bound its memory, and how long a finding is held back.
const (
	maxHints = 1000
	// hintLines is how many lines may lie between an error and its warning.
	hintLines = 400
)

func (h *hinter) take(hints []hint, line int) {
	for _, later := range hints {
		for i := range h.waiting {
			later.explain(&h.waiting[i])
		}
	}
	h.hints = append(h.hints, hints...)
	h.hints = h.hints[max(0, len(h.hints)-maxHints):]
	h.since = line
}

// hold reports whether f has to wait, since it or an earlier one may still get a hint.
func (h *hinter) hold(f diffcheck.Finding, line int) bool {
	if len(h.waiting) == 0 && !takesHint(f) {
		return false
	}
	if len(h.waiting) == 0 {
		h.since = line
	}
	for _, earlier := range h.hints {
		earlier.explain(&f)
	}
	h.waiting = append(h.waiting, f)
	h.bytes += len(f.Message) + len(f.Detail) + 256
	return true
}

func (h *hinter) isDue(line int) bool {
	const maxBytes = 256 << 10
	return len(h.waiting)+len(h.hints) > 0 && (line-h.since > hintLines || h.bytes > maxBytes)
}

// release returns what has waited. Hints that are far behind belong to an earlier apply.
func (h *hinter) release(line int) []diffcheck.Finding {
	released := h.waiting
	h.waiting, h.bytes = nil, 0
	if line-h.since > hintLines {
		h.hints = nil
	}
	return released
}
