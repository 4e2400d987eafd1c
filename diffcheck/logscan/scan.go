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
	maxMessage  = 4 << 20
	maxDepth    = 500
	maxProblems = 50_000 // in one warning

	lookBack  = 6   // lines kept from before a keyword, for the start of its sentence
	lookAhead = 300 // bytes read past a keyword before parsing
	batch     = 256 << 10
	maxLine   = 1 << 20 // a longer one is read as if it were wrapped
)

// Scan yields a finding for each problem that r reports, in order. r is UTF-8,
// or UTF-16 with a byte order mark. It is read as a stream, in bounded memory.
//
// A report that is cut off gives what it holds, marked Truncated. A message of
// more than 4 MiB, 500 levels of nesting or 50,000 problems yields an error with
// its line, and the scan goes on. An error from r is the last thing yielded.
//
// No finding holds a control character, or a value that a legacy dump flags as
// sensitive. Today's messages do not say which of their values are sensitive.
func Scan(r io.Reader) iter.Seq2[diffcheck.Finding, error] {
	return func(yield func(diffcheck.Finding, error) bool) {
		if r == nil {
			yield(diffcheck.Finding{}, errors.New("logscan: the reader is nil"))
			return
		}
		lines := bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(r, 64<<10), unicode.BOMOverride(transform.Nop)))
		lines.Buffer(make([]byte, 64<<10), 2*maxLine)
		lines.Split(boundedLines())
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

// boundedLines splits lines, and wraps long ones. Unlike bufio.ScanLines, it does
// not search a line anew after each read.
func boundedLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := len(data)
		if i := bytes.IndexByte(data[searched:], '\n'); i >= 0 {
			end = searched + i + 1
		} else if end >= maxLine {
			if space := bytes.LastIndexByte(data, ' '); space > end/2 {
				end = space + 1
			}
		} else if !atEOF || end == 0 {
			searched = end
			return 0, nil, nil
		}
		searched = 0
		return end, bytes.TrimRight(data[:end], "\r\n"), nil
	}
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
		// Most of a log's messages are warnings that start in this very line.
		_, entry, _ := bytes.Cut(line[:min(len(line), 64)], []byte("[WARN] "))
		whole := bytes.HasPrefix(bytes.TrimLeft(entry, " "), []byte(`Provider "`))
		for i := range lookBack {
			kept := &s.recent[(s.lines+i)%lookBack]
			if !whole {
				s.text = s.cleaner.appendLine(s.text, string(*kept))
			}
			*kept = (*kept)[:0]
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
