package apply

import (
	"context"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// walk is one pass over a configuration.
type walk struct {
	run       *Run
	config    *config.Config
	phase     config.Phase
	scope     *config.Scope
	state     *state
	providers *providers
	functions *functionHost
	address   string // of the instance in hand, for a warning

	imports   map[config.Address]config.Import // from the step; import blocks add theirs
	replans   int
	only      string
	noRefresh bool

	storedByBlock map[string][]*Object // as a plan finds the state
	plans         *plans
	results       map[string]cty.Value // of an apply
	// kept names the resource blocks that an object needs which could not be deleted.
	kept map[string]bool
}

func (r *Run) newWalk(parsed *config.Config, phase config.Phase, started *providers, functions *functionHost) *walk {
	r.last = &walk{
		run:       r,
		config:    parsed,
		phase:     phase,
		scope:     parsed.NewScope(phase),
		state:     r.state.clone(),
		providers: started,
		functions: functions,
		plans:     newPlans(),
		results:   map[string]cty.Value{},
		kept:      map[string]bool{},
	}
	return r.last
}

// next returns another walk over the same configuration, with fresh providers.
func (w *walk) next(phase config.Phase) *walk {
	next := w.run.newWalk(w.config, phase, newProviders(w.providers.source, w.run.Pool), w.functions)
	next.only = w.only
	return next
}

// with runs the stages in turn, and then stops the walk's providers.
func (w *walk) with(ctx context.Context, stages ...func(context.Context) error) error {
	w.functions.ctx = ctx
	defer w.functions.close()
	defer w.providers.close()
	for _, stage := range stages {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// eachResource visits the resources and data sources in order. After a failure it goes on
// with those that do not depend on the one that failed, as Terraform does.
func (w *walk) eachResource(ctx context.Context, visit func(*config.Node) error) error {
	var all failures
	failed := map[*config.Node]bool{}
	for _, n := range w.config.Order {
		if slices.ContainsFunc(n.Needs, func(needed *config.Node) bool { return failed[needed] }) {
			failed[n] = true
			continue
		}
		if n.Resource == nil {
			continue
		}
		failed[n] = all.add(visit(n))
		if failed[n] && ctx.Err() != nil {
			break
		}
	}
	return all.err()
}

// eachInstance visits the instances of n, and gives n their values. A failure of one does not keep the others back.
func (w *walk) eachInstance(ctx context.Context, n *config.Node, instances []config.Instance, visit func(config.Instance) (cty.Value, error)) error {
	var all failures
	values := make([]cty.Value, len(instances))
	for i, instance := range instances {
		err := w.at(instance.Address, func() (err error) {
			values[i], err = visit(instance)
			return err
		})
		if all.add(err) && ctx.Err() != nil {
			break
		}
	}
	if all.err() == nil {
		w.scope.Set(n, instances, values)
	}
	return all.err()
}

// checkVariables makes each validation whose condition is known by now.
func (w *walk) checkVariables(context.Context) error {
	return w.run.Secrets.Error(w.scope.Fork(w.phase).CheckVariables())
}

// at does some work on one address, which its warnings, crashes and errors are given.
func (w *walk) at(address config.Address, work func() error) error {
	w.address = address.String()
	return w.run.blame(w.address, work())
}

// record is Run.record for the address in hand.
func (w *walk) record(found ...diffcheck.Finding) error { return w.run.record(w.address, found...) }

// evaluate returns a configuration as the provider gets it, and where it had marks.
func (w *walk) evaluate(scope *config.Scope, instance config.Instance) (cty.Value, []cty.PathValueMarks, error) {
	marked, err := scope.Eval(instance)
	if err != nil {
		return cty.NilVal, nil, err
	}
	w.run.Secrets.Note(instance.Node.Schema, marked)
	v, marks := marked.UnmarkDeepWithPaths()
	return v, marks, nil
}

// referenced returns a value as other blocks see it: what is sensitive stays so in them.
func referenced(r change.Request, v cty.Value) cty.Value {
	if r.Schema.HasSensitive {
		v = r.Schema.MapAttributes(v, func(at tfschema.Visit) cty.Value { return markIfSensitive(at.Attribute, at.Value) })
	}
	return r.Marked(v)
}

func markIfSensitive(a *tfjson.SchemaAttribute, v cty.Value) cty.Value {
	if a.Sensitive {
		return v.Mark(config.Sensitive)
	}
	return v
}

func (w *walk) outputs() (map[string]cty.Value, error) {
	outputs := map[string]cty.Value{}
	for _, n := range w.config.Order {
		if n.Kind != config.Output {
			continue
		}
		marked, err := w.scope.Value(n)
		if err != nil {
			return nil, w.run.Secrets.Error(err)
		}
		outputs[strings.TrimPrefix(n.Name, "output.")], _ = marked.UnmarkDeep()
	}
	return outputs, nil
}
