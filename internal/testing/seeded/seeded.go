// Package seeded fixes rapid's seed for the test binary that imports it, so
// that a property passes or fails alike on every run. -rapid.seed overrides it.
package seeded

import (
	"flag"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	if f := flag.Lookup("rapid.seed"); f.Value.String() == "0" {
		if err := f.Value.Set("20190417"); err != nil {
			panic(err)
		}
	}
}

// Fuzz makes a property a fuzz target. rapid skips an input that is too short for
// its draws, so the corpus starts with long ones.
func Fuzz(f *testing.F, property func(*rapid.T)) {
	for seed := range byte(4) {
		input := make([]byte, 32<<10)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(input) // it cannot fail
		f.Add(input)
	}
	f.Fuzz(rapid.MakeFuzz(property))
}
