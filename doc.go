// Package tfsteady is the overview of a library that keeps Terraform and
// OpenTofu providers consistent between plan and apply. It exports nothing.
//
// These packages prevent the failures:
//
//   - [github.com/tfsteady/tfsteady/hashing]: set hashes that do not depend on map order.
//   - [github.com/tfsteady/tfsteady/tags]: default tags that respect unknown values.
//   - [github.com/tfsteady/tfsteady/idnorm]: IDs that keep their spelling.
//   - [github.com/tfsteady/tfsteady/diffcheck/sdkguard]: SDKv2 plan logic that tells unknown from unset.
//
// These find and explain them:
//
//   - [github.com/tfsteady/tfsteady/diffcheck]: Terraform's checks as functions.
//   - [github.com/tfsteady/tfsteady/diffcheck/plantest]: plan and apply in go test, and the sweep.
//   - [github.com/tfsteady/tfsteady/hashing/hashtest]: an audit of a provider's hash functions.
//   - [github.com/tfsteady/tfsteady/diffcheck/logscan]: findings out of pasted output.
package tfsteady
