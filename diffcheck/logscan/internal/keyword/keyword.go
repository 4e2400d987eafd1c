// Package keyword tells quickly whether a line may belong to a consistency error.
// Most of a debug log does not, and is never cleaned or parsed.
package keyword

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// keywords are rare in logs, and each message has several, so that wrapping
// cannot break them all. None may be shorter than seven bytes. Some start within
// a word, since a common start would have to be checked often.
// Each takes a bit of a uint64.
var keywords = [...]string{
	"expanding", "learned so", "ned action", "ing changes", "produced", "unexpected new", "tolerating",
	"nned an", "an invalid", "invalid value", "indicated", "ly operation", "unknown value", "After applying", "null object",
	"diffs didn", "match during", "Mismatch", ": reason: ", "diff one", "rce ID:", "usually from", `{"@level":"error"`,
	"invalid result", "non-null", "write-only attribute \"", "an identity", "rent identity", "Identity Change", " Identity: ", "wholly known",
	"e After", "no errors in", "nsistent result", "lt differs",
}

// grams has a bit for each four bytes of a keyword's start. A keyword of seven
// bytes holds one of every fourth position of a line, so only those are looked up.
var grams = func() (table [1 << 16]uint64) {
	for i, k := range keywords {
		for at := range 4 {
			table[gram([]byte(k[at:]))] |= 1 << i
		}
	}
	return table
}()

func gram(b []byte) uint16 { return uint16(binary.LittleEndian.Uint32(b) * 0x9e3779b1 >> 16) }

// In reports whether the line holds a keyword.
func In(line []byte) bool {
	for i := 0; i+4 <= len(line); i += 4 {
		for hits := grams[gram(line[i:])]; hits != 0; hits &= hits - 1 {
			k := keywords[bits.TrailingZeros64(hits)]
			if bytes.Contains(line[max(0, i-3):min(len(line), i+len(k))], []byte(k)) {
				return true
			}
		}
	}
	return false
}
