package fwguard

import "github.com/tfsteady/tfsteady/internal/equivalent"

// SameJSON reports whether each text is one JSON value, and both are the same. Key
// order and white space do not count, and numbers compare by their exact value. The
// order of an array counts, and a null member is not a missing one.
func SameJSON(want, got string) bool { return equivalent.JSON(want, got) }

// ContainsJSON is [SameJSON] for an API that adds members: each object in got may have more
// than the one in want, at any depth. Arrays keep their length. It hides a member whose
// removal was lost.
func ContainsJSON(want, got string) bool { return equivalent.ContainsJSON(want, got) }

// SameTime reports whether both texts are the same instant in RFC 3339.
func SameTime(want, got string) bool { return equivalent.Time(want, got) }

// SameDuration reports whether both texts are the same duration in Go's syntax.
func SameDuration(want, got string) bool { return equivalent.Duration(want, got) }

// SameTrimmed reports whether the texts differ at most in trailing spaces, tabs and line breaks.
func SameTrimmed(want, got string) bool { return equivalent.Trimmed(want, got) }

// SameFloat32 reports whether both numbers round to the same finite float32, and
// neither underflows to zero.
func SameFloat32(want, got float64) bool { return equivalent.Float32(want, got) }
