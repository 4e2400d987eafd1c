// Package fwguard ends "Provider produced inconsistent result after apply" in
// terraform-plugin-framework providers, and hides no write that was lost.
//
//	func (p *acme) Resources(context.Context) []func() resource.Resource {
//		return fwguard.Reconcile([]func() resource.Resource{newBucket, newPolicy})
//	}
//
// After Create, Update and Read, [Reconcile] keeps the planned or prior value wherever
// the new one is equivalent, and nowhere else. A [Rule] among an attribute's plan
// modifiers says what else is equivalent there. docs/results.md lists the rules,
// and what each hides.
//
// Throughout, "want" is the plan after Create and Update and the prior state in Read,
// and "got" is the state that the resource returned.
package fwguard

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// Reconcile wraps each resource. Apply it outermost, after any wrapper of your own.
// A resource that is wrapped already keeps its own options.
//
// With no option and no rule:
//   - an attribute that is not set stays null when the API answers "" or an empty collection;
//   - a computed value that Create or Update left unknown is filled in, if Read sets it;
//   - any other difference still fails, with a warning that says where and of what kind it is.
func Reconcile(resources []func() resource.Resource, opts ...Option) []func() resource.Resource {
	var chosen options
	for _, opt := range opts {
		if opt != nil {
			opt(&chosen)
		}
	}
	wrapped := slices.Clone(resources)
	for i, build := range resources {
		if build == nil {
			continue // the framework reports it
		}
		tree := new(atomic.Pointer[node])
		wrapped[i] = func() resource.Resource { return wrap(build(), chosen, tree) }
	}
	return wrapped
}

// An Option adjusts [Reconcile].
type Option func(*options)

type options struct {
	emptyIsNull bool
	readsBack   bool
	timeout     time.Duration
}

// EmptyIsNull is for an API that leaves out empty values: a planned "" or empty
// collection stays when null comes back. It hides a dropped [] that means "deny all",
// so give such an attribute [Exact].
func EmptyIsNull() Option { return func(o *options) { o.emptyIsNull = true } }

// ReadBack is for an API that is eventually consistent. After each Create and Update
// it calls the resource's Read until the result matches the plan, with pauses from
// 100 ms to 5 s. An error or a missing object counts as "not yet".
//
// At the timeout, or on cancellation, it stores the configured attributes as it last saw
// them, which Terraform rejects, beside the computed ones of the write. If it saw no
// object, it keeps the write's state and reports an error.
func ReadBack(timeout time.Duration) Option {
	return func(o *options) {
		o.readsBack = true
		o.timeout = timeout
	}
}
