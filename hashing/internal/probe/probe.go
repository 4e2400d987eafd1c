// Package probe lets hashtest ask a function made by package hashing about
// its options. A SchemaSetFunc has no other channel than its argument.
package probe

// Probe is filled in by a hash function that receives a pointer to it.
type Probe struct {
	Omitted    []string // paths left out on purpose
	Normalized []string
	Rewrites   bool     // what counts may depend on the element
	Unused     []string // options that have no effect, as the author wrote them
}
