// Package safe turns panics into errors, since a panic inside a provider takes
// the user's apply down.
package safe

import "fmt"

// Recover is deferred to store a panic in *err as a failure of what.
func Recover(err *error, what string) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%s: recovered from a panic: %v", what, r)
	}
}

// Do calls f and returns its panic, if any, as a failure of what.
func Do(what string, f func()) (err error) {
	defer Recover(&err, what)
	f()
	return nil
}
