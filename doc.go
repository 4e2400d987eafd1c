// Package tfsteady is the overview of a library that keeps Terraform and
// OpenTofu providers consistent between plan and apply. It exports nothing.
//
// These packages prevent the failures:
//
//   - [github.com/tfsteady/tfsteady/diffcheck/fwguard]: one line that keeps a framework provider's results consistent.
//   - [github.com/tfsteady/tfsteady/diffcheck/sdkguard]: one line that mends SDKv2's own plans, and guards for your plan logic.
//   - [github.com/tfsteady/tfsteady/hashing]: set hashes that do not depend on map order.
//   - [github.com/tfsteady/tfsteady/tags]: default tags that respect unknown values.
//   - [github.com/tfsteady/tfsteady/idnorm]: IDs that keep their spelling.
//
// These find and explain them:
//
//   - [github.com/tfsteady/tfsteady/diffcheck]: Terraform's checks as functions.
//   - [github.com/tfsteady/tfsteady/diffcheck/plantest]: plan and apply in go test, and the searches: Sweep, Exercise and Upgrade.
//   - [github.com/tfsteady/tfsteady/hashing/hashtest]: an audit of a provider's hash functions.
//   - [github.com/tfsteady/tfsteady/diffcheck/logscan]: findings out of pasted output.
//   - [github.com/tfsteady/tfsteady/cmd/tfsteady]: the searches of a binary, and explanations, on the command line.
package tfsteady
