package config

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/dynblock"
	"github.com/hashicorp/hcl/v2/hcldec"
	"github.com/zclconf/go-cty/cty"
)

// Phase decides what variables, unknown() and timestamp() are.
type Phase int

// The phases of a step.
const (
	Validating Phase = iota // every variable is unknown
	Planning
	Applying
	PlanningAgain // unknown(v) is in the state by now; timestamp() never is
)

type mark string

// Sensitive is the cty mark of what sensitive() returns.
const Sensitive = mark("sensitive")

// A Scope evaluates nodes in one phase. It remembers what a node has seen, so the nodes
// must be taken in order.
type Scope struct {
	config    *Config
	phase     Phase
	base      *hcl.EvalContext    // the functions, and the meter
	resources map[*Node]cty.Value // unknown where missing
	locals    map[*Node]cty.Value
	contexts  map[*Node]*hcl.EvalContext
}

// NewScope returns a scope in which every resource is unknown.
func (c *Config) NewScope(phase Phase) *Scope {
	base := c.newContext(phase)
	return &Scope{
		config: c, phase: phase, base: base,
		resources: map[*Node]cty.Value{}, locals: map[*Node]cty.Value{}, contexts: map[*Node]*hcl.EvalContext{},
	}
}

// Fork returns a scope with the same resources, which has evaluated nothing yet.
func (s *Scope) Fork(phase Phase) *Scope {
	fork := s.config.NewScope(phase)
	fork.resources = maps.Clone(s.resources)
	return fork
}

// Eval returns the configuration of an instance or a provider block. It may hold marks.
func (s *Scope) Eval(instance Instance) (_ cty.Value, err error) {
	n := instance.Node
	defer recoverIn(n, &err)
	ctx, err := s.contextOf(instance)
	if err != nil {
		return cty.NilVal, err
	}
	v, diags := hcldec.Decode(dynblock.Expand(n.body, ctx), n.spec, ctx)
	return v, s.errorIn(n, diags)
}

// errorIn also reports a spent meter that try() or a function has taken for an error of its own.
func (s *Scope) errorIn(n *Node, diags hcl.Diagnostics) error {
	if meterOf(s.base).isSpent() {
		return ErrorAt(n.At, "evaluating %s: %v", n.Name, errTooMuchWork)
	}
	return errorOf(diags)
}

// Value returns what a reference to n gives. It may hold marks.
func (s *Scope) Value(n *Node) (cty.Value, error) {
	switch n.Kind {
	case Variable:
		if s.phase == Validating {
			return cty.UnknownVal(n.declared.WithoutOptionalAttributesDeep()).WithSameMarks(n.value), nil
		}
		return n.value, nil
	case Local, Output:
		if v, done := s.locals[n]; done {
			return v, nil
		}
		v, err := s.Expression(Instance{Node: n}, n.expr)
		if err == nil {
			s.locals[n] = v
		}
		return v, err
	}
	if v, known := s.resources[n]; known {
		return v, nil
	}
	if n.Resource.Repeats() {
		return cty.DynamicVal, nil
	}
	return cty.UnknownVal(n.Schema.Type), nil
}

// Expression evaluates a part of an instance's block. It may hold marks.
func (s *Scope) Expression(instance Instance, expr hcl.Expression) (_ cty.Value, err error) {
	defer recoverIn(instance.Node, &err)
	ctx, err := s.contextOf(instance)
	if err != nil {
		return cty.NilVal, err
	}
	v, diags := expr.Value(ctx)
	return v, s.errorIn(instance.Node, diags)
}

// recoverIn is deferred: cty panics on some values that HCL lets through.
func recoverIn(n *Node, err *error) {
	if r := recover(); r != nil {
		*err = ErrorAt(n.At, "evaluating %s: %v", n.Name, r)
	}
}

// surroundings are those of a root module in the default workspace.
func surroundings() map[string]cty.Value {
	here := cty.StringVal(".")
	return map[string]cty.Value{
		"path":      cty.ObjectVal(map[string]cty.Value{"module": here, "root": here, "cwd": cty.StringVal(workingDir())}),
		"terraform": cty.ObjectVal(map[string]cty.Value{"workspace": cty.StringVal("default")}),
	}
}

// contextOf builds a node's variables once, for all of its instances.
func (s *Scope) contextOf(instance Instance) (*hcl.EvalContext, error) {
	n := instance.Node
	if s.contexts[n] == nil {
		named := names{}
		for _, needed := range n.Needs {
			if needed.Kind == Provider {
				continue
			}
			v, err := s.Value(needed)
			if err != nil {
				return nil, err
			}
			named[needed.Name] = v
		}
		ctx := s.base.NewChild()
		ctx.Variables = named.nest()
		maps.Copy(ctx.Variables, s.config.surroundings)
		s.contexts[n] = ctx
	}
	if instance.variables == nil {
		return s.contexts[n], nil
	}
	child := s.contexts[n].NewChild()
	child.Variables = instance.variables
	return child, nil
}

// names has values by dotted name.
type names map[string]cty.Value

// nest turns {"a.b": v} into {"a": {"b": v}}.
func (flat names) nest() map[string]cty.Value {
	nested := map[string]cty.Value{}
	groups := map[string]names{}
	for name, v := range flat {
		root, rest, hasMore := strings.Cut(name, ".")
		if !hasMore {
			nested[root] = v
			continue
		}
		if groups[root] == nil {
			groups[root] = names{}
		}
		groups[root][rest] = v
	}
	for root, group := range groups {
		nested[root] = cty.ObjectVal(group.nest())
	}
	return nested
}
