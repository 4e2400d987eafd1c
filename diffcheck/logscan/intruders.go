package logscan

import (
	"errors"
	"strings"
)

// leadIns are the sentences up to their "PATH: MESSAGE", word for word.
var leadIns = []format{
	newFormat("When applying changes to %t, provider %t produced an unexpected new value:"),
	newFormat("When expanding the plan for %t to include new values learned so far during apply, provider %t produced an invalid new value for"),
	newFormat("planned an invalid value for %t:"),
}

var pathAndColon = newFormat(".%t:")

// These bound the search, which is quadratic.
const (
	maxSentenceLines = 40
	maxSentenceBytes = 8 << 10
)

// withoutIntruders reads the sentence at a position once more, without the lines that
// do not continue it. Terraform writes errors to one stream and warnings to another,
// and a CI system may interleave the two. It returns first if that does not help.
func (t *text) withoutIntruders(at int, first message) message {
	leadIn := t.leadInAt(at)
	if leadIn == nil {
		return first
	}
	// The start of another sentence is no intruder, but the end of this one.
	limit := t.find(at+1, at+maxSentenceBytes, applying, expanding, invalid, "Thisisabugin")
	kept, dropped := "", 0
	for from, lines := at, 0; from < limit && lines < maxSentenceLines; lines++ {
		to := min(t.lineEnd(from), limit)
		candidate := newText(kept + t.between(from, to) + "\n")
		from = to
		err := candidate.fitsSentence(leadIn)
		switch {
		case errors.Is(err, errEnd):
			kept = candidate.full
		case err != nil && kept == "":
			return first
		case err != nil:
			dropped++
		case dropped == 0:
			return first
		default:
			m := candidate.readMessage(0, 0)
			m.start, m.end, m.open = first.start, to, false
			return m
		}
		if to == len(t.squeezed) {
			first.open = true // the rest may follow
		}
	}
	return first
}

func (t *text) leadInAt(at int) *format {
	for i := range leadIns {
		if t.has(at, leadIns[i].squeezed[0]) {
			return &leadIns[i]
		}
	}
	return nil
}

// fitsSentence returns nil if the text is a whole sentence, errEnd if it is the start
// of one, and another error if it is neither.
func (t *text) fitsSentence(leadIn *format) error {
	m := t.matchFormat(leadIn, 0, nil)
	if m.err == nil && strings.HasPrefix(t.squeezed[m.end:], ".") {
		m = t.matchFormat(&pathAndColon, m.end, nil)
	}
	if m.err != nil {
		return m.err
	}
	best, open := t.bestFormat(m.end)
	if best.err != nil && open {
		return errEnd
	}
	return best.err
}
