package plantest

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// takeMetaArguments removes from a resource's body what is Terraform's and not
// the provider's, and returns the references in depends_on.
func (n *node) takeMetaArguments(body *hclsyntax.Body) (dependsOn []hcl.Traversal, err error) {
	for _, name := range []string{"count", "for_each"} {
		if a := body.Attributes[name]; a != nil {
			return nil, errorAt(a.NameRange, "%q on a resource is not supported: write each instance as a block", name)
		}
	}
	at := n.at
	if a := takeAttribute(body, "provider"); a != nil {
		t, diags := hcl.AbsTraversalForExpr(a.Expr)
		var alias hcl.TraverseAttr
		if len(t) == 2 {
			alias, _ = t[1].(hcl.TraverseAttr)
		}
		if diags.HasErrors() || len(t) > 1 && alias.Name == "" {
			return nil, errorAt(a.NameRange, "provider must be written as NAME or NAME.ALIAS")
		}
		n.provider, n.providerRef, at = defaultProvider+alias.Name, t, a.Expr.Range()
	}
	n.needs = append(n.needs, reference{n.provider, at})
	if a := takeAttribute(body, "depends_on"); a != nil {
		if dependsOn, err = traversals(a.Expr, hcl.AbsTraversalForExpr); err != nil {
			return nil, err
		}
	}
	var own hclsyntax.Blocks
	for _, b := range body.Blocks {
		switch b.Type {
		case "lifecycle":
			if err := n.readLifecycle(b.Body); err != nil {
				return nil, err
			}
		case "provisioner", "connection":
			return nil, errorAt(b.TypeRange, "%q blocks are not supported", b.Type)
		default:
			own = append(own, b)
		}
	}
	body.Blocks = own
	return dependsOn, nil
}

func traversals(list hcl.Expression, each func(hcl.Expression) (hcl.Traversal, hcl.Diagnostics)) (all []hcl.Traversal, err error) {
	exprs, diags := hcl.ExprList(list)
	for _, e := range exprs {
		t, more := each(e)
		all, diags = append(all, t), append(diags, more...)
	}
	return all, errorOf(diags)
}

func (n *node) readLifecycle(body *hclsyntax.Body) error {
	if len(body.Blocks) > 0 {
		return errorAt(body.Blocks[0].TypeRange, "%q in lifecycle is not supported", body.Blocks[0].Type)
	}
	for _, a := range sortedAttributes(body) {
		switch {
		case a.Name == "create_before_destroy":
			v, diags := a.Expr.Value(nil)
			if diags.HasErrors() || v.Type() != cty.Bool || v.IsNull() {
				return errorAt(a.NameRange, "create_before_destroy must be true or false")
			}
			n.createFirst = v.True()
		case a.Name != "ignore_changes":
			return errorAt(a.NameRange, "%q in lifecycle is not supported", a.Name)
		case hcl.ExprAsKeyword(a.Expr) == "all":
			n.ignore.all = true
		default:
			if err := n.readIgnored(a.Expr); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *node) readIgnored(list hcl.Expression) error {
	all, err := traversals(list, hcl.RelTraversalForExpr)
	if err != nil {
		return err
	}
	for _, t := range all {
		if _, diags := t.TraverseRel(cty.UnknownVal(n.schema.ty)); diags.HasErrors() {
			return errorOf(diags)
		}
		var path cty.Path
		for _, step := range t {
			switch step := step.(type) {
			case hcl.TraverseAttr:
				path = path.GetAttr(step.Name)
			case hcl.TraverseIndex:
				path = path.Index(step.Key)
			}
		}
		n.ignore.paths = append(n.ignore.paths, path)
	}
	return nil
}
