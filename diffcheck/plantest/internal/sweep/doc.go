// Package sweep looks for inconsistent plans, from a provider's schema alone.
//
// Take a resource with a required name, an optional description and a computed host,
// whose plan logic sets host to name + ".test" even while name is unknown.
//
//  1. Package generate writes the smallest configuration, the base: { name = "name-1" }. If
//     validation refuses it, repair reads the message and edits the configuration.
//  2. The search takes each slot, which is an attribute or a block that can be set. A slot
//     with a valid configuration that sets it, and another valid value, is a subject.
//  3. For a subject it writes probes. A probe is a change with something unknown in it: here
//     the create { name = unknown("name-1") }, and an update to unknown("name-2"). An update
//     also gets a companion, a known change such as that of description: a plan that is
//     empty is never made again, and so could not be inconsistent.
//  4. An update needs a prior state. A sweep never applies, so ask.Priors invents one.
//  5. A trial plans the probe with its unknown, plans it again with the value, and compares.
//     Here host is ".test" and then "name-1.test". That is a failure, and the best one is kept
//     for each fault.
//  6. Triage shrinks each failure to the least that shows it, replays its HCL through
//     apply.Rehearse, decides whose fault it is, and writes it out as HCL.
//
// All requests go through ask.Asker, which keeps the budget and never asks twice.
//
// That is one pass. The author's examples and states get a second, and each of their
// configurations one more, so that they can only add findings. Last come the variations:
// the provider's own block gets a default tag, and the resources are tried under it.
//
// A new probe of one slot goes into furtherCreates or furtherUpdates in probes.go. One of
// several slots goes into pairs.go, and is called from search.combinations. A way in which
// SDKv2 fails by itself goes into blame.go.
package sweep
