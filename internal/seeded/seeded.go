// Package seeded fixes rapid's seed for the test binary that imports it, so
// that a property passes or fails alike on every run. -rapid.seed overrides it.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // registers the flag
)

func init() {
	if f := flag.Lookup("rapid.seed"); f.Value.String() == "0" {
		if err := f.Value.Set("20190417"); err != nil {
			panic(err)
		}
	}
}
