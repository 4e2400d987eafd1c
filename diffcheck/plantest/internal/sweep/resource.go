package sweep

import (
	"context"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ask"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// resource is the work on one resource type, over all passes and rounds.
type resource struct {
	name    string
	opts    survey.Options
	configs *survey.Configs
	unused  []string // why some of its own blocks there could not be used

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

func newResource(name string, opts survey.Options, configs *survey.Configs) *resource {
	return &resource{name: name, opts: opts, configs: configs, reported: reported{keys: map[faultKey]bool{}, blocks: map[overlooked]bool{}}}
}

// sweep is the first round: the sweep's own guesses, and then what the author has given.
func (r *resource) sweep(ctx context.Context, running *survey.Servers) {
	r.secrets = running.Block.Secrets.Clone()
	r.work(ctx, running, func(a *ask.Asker) {
		// What a state marks as sensitive is so in every pass.
		for _, state := range r.opts.States[r.name] {
			r.secrets.NoteState(r.schema, state)
		}
		r.fromGuesses(a)
		r.fromExamples(a)
		r.fromConfigs(a)
		r.coverage.planned, r.coverage.needsMeta = a.Planned, a.Meta.Need()
	})
	r.swept = ctx.Err() == nil
}

// work runs passes with one asker. Whatever goes wrong costs this resource alone.
func (r *resource) work(ctx context.Context, running *survey.Servers, passes func(*ask.Asker)) {
	err := func() (err error) {
		defer safe.Recover(&err, "the sweep")
		// The last resource may have left a lock held, or a process hanging.
		if err := running.Restart(ctx, r.opts, (*client.Client).Renew); err != nil {
			return err
		}
		if r.schema == nil {
			r.schema, err = running.Applying.Schemas.Resources[r.name]()
			if err != nil {
				return err
			}
			r.root, r.size = draft.Root(r.schema.Block)
			r.coverage.slots = r.slots()
		}
		a := ask.New(ctx, running, r.schema, r.size, r.opts)
		passes(a)
		if a.CutOff() {
			return a.Stopped()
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

func (r *resource) result() survey.Result {
	c := &r.coverage
	result := survey.Result{
		Resource:   r.name,
		Findings:   r.reported.findings,
		Covered:    c.covered(),
		Gap:        c.gap(),
		Creates:    c.planned.Create,
		Updates:    c.planned.Update,
		Attributes: len(c.slots),
		Tried:      c.tried(),
	}
	result.Gap.Why = r.secrets.Text(result.Gap.Why)
	if result.Covered {
		result.Untried = c.untried()
	}
	return result
}
