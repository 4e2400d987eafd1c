package plantest

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/dynblock"
	"github.com/hashicorp/hcl/v2/hcldec"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// scope evaluates nodes, given the values of the resources.
type scope struct {
	config    *config
	phase     phase
	resources map[string]cty.Value // unknown where missing
	locals    map[*node]cty.Value
}

func (c *config) scope(p phase, resources map[string]cty.Value) *scope {
	return &scope{c, p, resources, map[*node]cty.Value{}}
}

func (s *scope) eval(n *node) (v cty.Value, err error) {
	defer safe.Recover(&err, errorAt(n.at, "evaluating %s", display(n.address)).Error())
	if v, ok := s.locals[n]; ok {
		return v, nil
	}
	byRoot := map[string]map[string]cty.Value{}
	for _, ref := range n.needs {
		target := s.config.nodes[ref.address]
		value, ok := s.resources[ref.address]
		if target.expr != nil {
			if value, err = s.eval(target); err != nil {
				return value, err
			}
		} else if !ok {
			value = cty.UnknownVal(target.schema.ty)
		}
		root, name, _ := strings.Cut(ref.address, ".")
		if byRoot[root] == nil {
			byRoot[root] = map[string]cty.Value{}
		}
		byRoot[root][name] = value
	}
	ctx := &hcl.EvalContext{Functions: functions[s.phase], Variables: map[string]cty.Value{}}
	for root, values := range byRoot {
		ctx.Variables[root] = cty.ObjectVal(values)
	}
	var diags hcl.Diagnostics
	if n.expr == nil {
		v, diags = hcldec.Decode(dynblock.Expand(n.body, ctx), n.schema.spec, ctx)
	} else if v, diags = n.expr.Value(ctx); !diags.HasErrors() {
		s.locals[n] = v
	}
	return v, errorOf(diags)
}
