// Package logscan finds consistency errors in the output of Terraform 0.6 and
// later and of OpenTofu: errors, warnings in debug logs, and -json output.
//
// It reads text as people paste it: wrapped, quoted, coloured, prefixed by a CI
// system, or through Markdown.
package logscan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfsteady/tfsteady/diffcheck"
)

const (
	maxMessage = 8 << 20
	maxDepth   = 500

	lookBack  = 6   // lines kept from before a keyword, for the start of its sentence
	lookAhead = 300 // bytes read past a keyword before parsing
	batch     = 256 << 10
)

// Scan yields a finding for each problem that r reports, in order. r is UTF-8,
// or UTF-16 with a byte order mark. It is read as a stream, in bounded memory.
//
// A report that is cut off gives what it holds, marked Truncated. A message of
// more than 8 MiB, or nested more than 500 levels deep, yields an error with its
// line, and the scan goes on. An error from r is the last thing yielded.
//
// No finding holds a control character, or a value that a legacy dump flags as
// sensitive. Today's messages do not say which of their values are sensitive.
func Scan(r io.Reader) iter.Seq2[diffcheck.Finding, error] {
	return func(yield func(diffcheck.Finding, error) bool) {
		if r == nil {
			yield(diffcheck.Finding{}, errors.New("logscan: the reader is nil"))
			return
		}
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(make([]byte, 64<<10), 2*maxMessage)
		lines.Split(boundedLines)
		s := scanner{yield: yield}
		for !s.stopped && lines.Scan() {
			s.line(lines.Bytes())
		}
		s.flush(true)
		if err := lines.Err(); err != nil {
			s.emit(diffcheck.Finding{}, fmt.Errorf("logscan: after line %d: %w", s.lines, err))
		}
	}
}

// boundedLines hands over a line that is past the limit in pieces.
func boundedLines(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) > maxMessage && bytes.IndexByte(data, '\n') < 0 {
		return len(data), data, nil
	}
	return bufio.ScanLines(data, atEOF)
}

// scanner skims until a line has a keyword, and only then cleans and parses.
type scanner struct {
	yield   func(diffcheck.Finding, error) bool
	stopped bool
	lines   int

	recent [lookBack][]byte // a ring, while skimming

	reading      bool
	cleaner      cleaner
	text         []byte // cleaned, and not yet parsed to its end
	sinceKeyword int    // bytes
	wait, limit  int    // parse when sinceKeyword or len(text) reaches these
}

func (s *scanner) line(line []byte) {
	s.lines++
	keyword := hasKeyword(line)
	if !s.reading && !keyword {
		kept := &s.recent[s.lines%lookBack]
		*kept = append((*kept)[:0], line[max(0, len(line)-1024):]...)
		return
	}
	if !s.reading {
		s.reading, s.cleaner, s.wait, s.limit = true, cleaner{}, lookAhead, batch
		for i := range lookBack {
			kept := &s.recent[(s.lines+i)%lookBack]
			s.text, *kept = s.cleaner.appendLine(s.text, string(*kept)), (*kept)[:0]
		}
	}
	before := len(s.text)
	s.text = s.cleaner.appendLine(s.text, string(line))
	if s.sinceKeyword += len(s.text) - before; keyword {
		s.sinceKeyword = 0
	}
	if s.sinceKeyword >= s.wait || len(s.text) >= s.limit {
		s.flush(false)
	}
}

// flush emits the messages in the text, and keeps the last if more of it may follow.
func (s *scanner) flush(atEOF bool) {
	t, done := newText(string(s.text)), 0
	keep := -1
	for m := range t.messages() {
		if start := t.offset(m.start); t.offset(m.end)-start > maxMessage || m.open && len(s.text)-start > maxMessage {
			m.err = fmt.Errorf("a message is larger than %d MiB, and is skipped", maxMessage>>20)
		} else if !atEOF && m.err == nil && (m.open || len(t.squeezed)-m.end < lookAhead/2) {
			keep = max(done, t.lineStart(m.start))
			break
		}
		if m.err != nil {
			s.emit(diffcheck.Finding{}, fmt.Errorf("logscan: near line %d: %w", s.lineOf(t.offset(m.start)), m.err))
			m.findings = nil
		}
		for _, f := range m.findings {
			s.emit(f, nil)
		}
		done = t.offset(m.end)
	}
	if keep < 0 {
		// The end may hold the first words of a message.
		keep = max(done, len(s.text)-2048)
		if s.reading = s.sinceKeyword < s.wait && !atEOF; !s.reading {
			for i, line := range lastLines(s.text[keep:], lookBack) {
				kept := &s.recent[(s.lines+lookBack-i)%lookBack]
				*kept = append((*kept)[:0], line...)
			}
			keep = len(s.text)
		}
	} else if s.sinceKeyword >= s.wait {
		s.wait *= 4
	}
	s.text = s.text[:copy(s.text, s.text[keep:])]
	s.limit = min(max(batch, 4*len(s.text)), maxMessage+batch)
}

// lastLines returns up to n lines of text, the last first.
func lastLines(text []byte, n int) (lines [][]byte) {
	for text = bytes.TrimSuffix(text, []byte("\n")); len(text) > 0 && len(lines) < n; {
		i := bytes.LastIndexByte(text, '\n')
		lines, text = append(lines, text[i+1:]), text[:max(i, 0)]
	}
	return lines
}

func (s *scanner) lineOf(offset int) int {
	return max(1, s.lines+1-bytes.Count(s.text[offset:], []byte("\n")))
}

func (s *scanner) emit(f diffcheck.Finding, err error) {
	s.stopped = s.stopped || !s.yield(f, err)
}
