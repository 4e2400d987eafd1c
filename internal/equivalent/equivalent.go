// Package equivalent tells whether two spellings mean the same. fwguard offers these
// comparisons to providers, and the causes of findings use them too.
package equivalent

import (
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
)

// JSON reports whether each text is one JSON value, and both are the same.
func JSON(a, b string) bool {
	first, ok := decode(a)
	second, alsoOK := decode(b)
	return ok && alsoOK && sameJSON(first, second)
}

// ContainsJSON is JSON, but the objects in got may have more members than those in want.
func ContainsJSON(want, got string) bool {
	first, ok := decode(want)
	second, alsoOK := decode(got)
	return ok && alsoOK && containsJSON(first, second)
}

func containsJSON(want, got any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for name, member := range want {
			other, isThere := got[name]
			ok = ok && isThere && containsJSON(member, other)
		}
		return ok
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(want, got, containsJSON)
	}
	return sameJSON(want, got)
}

func decode(text string) (v any, ok bool) {
	if !json.Valid([]byte(text)) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // a float64 would take two large IDs for one
	return v, decoder.Decode(&v) == nil
}

func sameJSON(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameJSON)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameJSON)
	case json.Number:
		b, ok := b.(json.Number)
		return ok && (a == b || canonical(a) == canonical(b))
	}
	return a == b
}

// canonical writes a number as its digits and a power of ten, so that 1.50e1 and 15
// are alike. It does no arithmetic on the value, which 1e999999999 would make endless.
func canonical(n json.Number) string {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(n.String()), "e")
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	power := big.NewInt(int64(len(whole) - len(digits)))
	if written, ok := new(big.Int).SetString(exponent, 10); ok {
		power.Add(power, written)
	}
	digits = strings.TrimLeft(digits, "0")
	switch {
	case digits == "":
		return "0"
	case negative:
		return "-" + digits + "e" + power.String()
	}
	return digits + "e" + power.String()
}

// Time reports whether both texts are the same instant in RFC 3339.
func Time(a, b string) bool {
	first, errA := time.Parse(time.RFC3339Nano, a)
	second, errB := time.Parse(time.RFC3339Nano, b)
	return errA == nil && errB == nil && first.Equal(second)
}

// Duration reports whether both texts are the same duration in Go's syntax.
func Duration(a, b string) bool {
	first, errA := time.ParseDuration(a)
	second, errB := time.ParseDuration(b)
	return errA == nil && errB == nil && first == second
}

// Trimmed reports whether the texts differ at most in trailing white space.
func Trimmed(a, b string) bool {
	const space = " \t\r\n"
	return strings.TrimRight(a, space) == strings.TrimRight(b, space)
}

// Float32 reports whether both numbers round to the same finite float32, and neither
// underflows to zero.
func Float32(a, b float64) bool {
	fits := func(n float64) bool { return math.Abs(n) <= math.MaxFloat32 && (n == 0 || float32(n) != 0) }
	return fits(a) && fits(b) && float32(a) == float32(b)
}
