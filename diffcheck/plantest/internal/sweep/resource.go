package sweep

import (
	"cmp"
	"context"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// resource is the work on one resource type, over all passes and rounds.
type resource struct {
	name    string
	opts    Options
	configs []*hclsyntax.Body
	unused  []string // why some of those could not be used

	schema  *tfschema.Schema
	root    *draft.Shape
	size    int
	secrets *redact.Secrets

	swept    bool // its first round is over
	reported reported
	coverage coverage
	// base is a configuration that the provider accepts, and basePlan its create.
	base     *draft.Draft
	basePlan cty.Value
	// baseIsGiven says that base may hold values of the author's.
	baseIsGiven bool
}

func newResource(name string, opts Options, configs []*hclsyntax.Body) *resource {
	return &resource{name: name, opts: opts, configs: configs, reported: reported{keys: map[faultKey]bool{}, blocks: map[overlooked]bool{}}}
}

// sweep is the first round: the sweep's own guesses, and then what the author has given.
func (r *resource) sweep(ctx context.Context, running *servers) {
	r.secrets = running.block.secrets.Clone()
	r.work(ctx, running, func(a *asker) {
		r.fromGuesses(a)
		r.fromExamples(a)
		r.fromConfigs(a)
		r.coverage.planned = a.planned
		if a.meta.first != nil {
			r.coverage.needsMeta = a.meta.remedy()
		}
	})
	r.swept = ctx.Err() == nil
}

// work runs passes with one asker. Whatever goes wrong costs this resource alone.
func (r *resource) work(ctx context.Context, running *servers, passes func(*asker)) {
	err := func() (err error) {
		defer safe.Recover(&err, "the sweep")
		// The last resource may have left a lock held, or a process hanging.
		if err := running.each(ctx, (*client.Client).Renew); err != nil {
			return err
		}
		if r.schema == nil {
			r.schema, err = running.applying.Schemas.Resources[r.name]()
			if err != nil {
				return err
			}
			r.root, r.size = draft.Root(r.schema.Block)
		}
		a := newAsker(ctx, running, r.schema, r.size, r.opts)
		passes(a)
		if a.cutOff() {
			return a.stop
		}
		return nil
	}()
	if err != nil && ctx.Err() == nil {
		r.coverage.cutOff = err
	}
}

// slots leaves timeouts out: SDKv2 fails on any unknown one, in every resource alike.
func (r *resource) slots() []*draft.Shape {
	return slices.DeleteFunc(r.root.Slots(), (*draft.Shape).InTimeouts)
}

func (r *resource) random() *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(r.name)) // it cannot fail
	return rand.New(rand.NewPCG(r.opts.Seed, hash.Sum64()))
}

func (r *resource) result() Result {
	failure := r.coverage.failure()
	result := Result{
		Resource: r.name,
		Findings: r.reported.findings,
		Covered:  r.coverage.covered(),
		Gap:      r.secrets.Text(cmp.Or(failure, r.coverage.gap())),
		Failed:   failure != "",
	}
	if result.Covered {
		result.Untried = r.coverage.untried()
	}
	return result
}
