// Package corpus finds the optional test data that is kept outside the repository.
package corpus

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of name in the folder TFSTEADY_SHARED, or skips the test.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("TFSTEADY_SHARED")
	if dir == "" {
		t.Skip("TFSTEADY_SHARED is not set")
	}
	return filepath.Join(dir, name)
}
