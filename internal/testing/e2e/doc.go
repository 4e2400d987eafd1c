// Package e2e holds, in a folder for each shipped package, the tests that drive it through
// plantest and the CLIs. Beside the package they would put the whole harness into the
// go.sum of every provider that imports it.
package e2e
