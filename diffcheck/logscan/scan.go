package logscan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan/internal/clean"
	"github.com/tfsteady/tfsteady/diffcheck/logscan/internal/keyword"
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
// its line, and the scan goes on. An error from r, or one for input that is not
// text, is the last thing yielded.
//
// No finding holds a control character, or a value that a legacy dump flags as
// sensitive. Today's messages do not say which of their values are, so print
// [diffcheck.Finding.Redacted], which goes by the names of attributes.
func Scan(r io.Reader) iter.Seq2[diffcheck.Finding, error] {
	return func(yield func(diffcheck.Finding, error) bool) {
		s := scanner{out: output{yield: yield}}
		s.scan(r)
	}
}

// ErrHeadingOnly says that a report names a consistency error, and lacks its text.
var ErrHeadingOnly = errors.New("logscan: the input has only the heading of an error: the rest of it is needed, up to \"This is a bug in the provider\"")

// ScanReport is [Scan] for what somebody pasted as a bug report. If that holds the
// heading of a consistency error and no finding, it yields [ErrHeadingOnly].
func ScanReport(r io.Reader) iter.Seq2[diffcheck.Finding, error] {
	return func(yield func(diffcheck.Finding, error) bool) {
		s := scanner{out: output{yield: yield}}
		s.scan(r)
		if s.sawHeading && s.out.count == 0 {
			s.out.fail(ErrHeadingOnly)
		}
	}
}

func (s *scanner) scan(r io.Reader) {
	if r == nil {
		s.out.fail(errors.New("logscan: the reader is nil"))
		return
	}
	lines := bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(r, 64<<10), unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), 2*maxLine)
	lines.Split(boundedLines())
	for !s.out.stopped && lines.Scan() {
		if s.startsAsBinary(lines.Bytes()) {
			s.out.fail(errors.New("logscan: the input is not text: if it is a gzip or zip file, unpack it first"))
			return
		}
		s.line(lines.Bytes())
	}
	s.flush(true)
	s.out.finish()
	if err := lines.Err(); err != nil {
		s.out.fail(fmt.Errorf("logscan: after line %d: %w", s.lines, err))
	}
}

// startsAsBinary looks at the first bytes of the input. A NUL alone is not enough,
// since a rotated log may start with some, and nor is a byte of another code page.
func (s *scanner) startsAsBinary(line []byte) bool {
	const sample = 512
	if len(s.head) >= sample {
		return false
	}
	s.head = append(s.head, line[:min(len(line), sample)]...)
	isZip := bytes.HasPrefix(s.head, []byte("PK\x03\x04"))
	whole := s.head[:max(0, len(s.head)-utf8.UTFMax)] // the sample may end within a character
	isNoUTF8 := len(bytes.ToValidUTF8(whole, nil)) < len(whole)-utf8.UTFMax
	return isZip || (bytes.IndexByte(s.head, 0) >= 0 && isNoUTF8)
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
	out        output
	lines      int
	head       []byte // the first bytes of the input
	sawHeading bool

	recent [lookBack][]byte // a ring, while skimming

	reading      bool
	cleaner      clean.Cleaner
	text         []byte // cleaned, and not yet parsed to its end
	sinceKeyword int    // bytes
	wait, limit  int    // parse when sinceKeyword or len(text) reaches these
}

func (s *scanner) line(line []byte) {
	s.lines++
	s.out.advance(s.lines)
	hasKeyword := keyword.In(line)
	if !s.reading && !hasKeyword {
		kept := &s.recent[s.lines%lookBack]
		*kept = append((*kept)[:0], line[max(0, len(line)-1024):]...)
		return
	}
	if !s.reading {
		s.startReading(line)
	}
	before := len(s.text)
	s.text = s.cleaner.AppendLine(s.text, string(line))
	s.sinceKeyword += len(s.text) - before
	if hasKeyword {
		s.sinceKeyword = 0
	}
	if s.sinceKeyword >= s.wait || len(s.text) >= s.limit {
		s.flush(false)
	}
}

// startReading takes in the lines before this one, where its sentence may have begun.
func (s *scanner) startReading(line []byte) {
	s.reading = true
	s.cleaner = clean.Cleaner{}
	s.wait, s.limit = lookAhead, batch
	// Most of a log's messages are warnings that start in this very line.
	_, entry, _ := bytes.Cut(line[:min(len(line), 64)], []byte("[WARN] "))
	startsHere := bytes.HasPrefix(bytes.TrimLeft(entry, " "), []byte(`Provider "`))
	for i := range lookBack {
		kept := &s.recent[(s.lines+i)%lookBack]
		if !startsHere {
			s.text = s.cleaner.AppendLine(s.text, string(*kept))
		}
		*kept = (*kept)[:0]
	}
}

// flush emits the messages in the text, and keeps the last if more of it may follow.
func (s *scanner) flush(atEOF bool) {
	t, done := newText(string(s.text)), 0
	keep := -1
	for m := range t.messages() {
		end := t.offset(m.end)
		if m.open {
			end = len(s.text)
		}
		if end-t.offset(m.start) > maxMessage {
			m.err = fmt.Errorf("a message is larger than %d MiB, and is skipped", maxMessage>>20)
		} else if !atEOF && m.err == nil && (m.open || len(t.squeezed)-m.end < lookAhead/2) {
			keep = max(done, t.lineStart(m.start))
			break
		}
		if m.err != nil {
			s.out.fail(fmt.Errorf("logscan: near line %d: %w", s.lineOf(t.offset(m.start)), m.err))
			m.findings = nil
		}
		for _, f := range m.findings {
			s.out.add(f)
		}
		if len(m.hints) > 0 {
			s.out.hinter.take(m.hints, s.lines)
		}
		s.sawHeading = s.sawHeading || m.heading
		done = t.offset(m.end)
	}
	if keep < 0 {
		// The end may hold the first words of a message.
		keep = max(done, len(s.text)-2048)
		s.reading = s.sinceKeyword < s.wait && !atEOF
		if !s.reading {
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
