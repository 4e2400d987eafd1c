package config

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// An Instance is a node under one key of its count or for_each, if it has either.
type Instance struct {
	Node    *Node
	Address Address

	eachKey   string
	variables map[string]cty.Value // count or each
}

// AnyInstance stands for all instances of n, as in terraform validate: its key is unknown.
func AnyInstance(n *Node) Instance {
	instance := Instance{Node: n, Address: n.Resource.Address}
	if n.Resource.count != nil {
		instance.variables = countVariables(cty.UnknownVal(cty.Number))
	}
	if n.Resource.forEach != nil {
		instance.variables = eachVariables(cty.UnknownVal(cty.String), cty.DynamicVal)
	}
	return instance
}

func countVariables(index cty.Value) map[string]cty.Value {
	return map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": index})}
}

func eachVariables(key, value cty.Value) map[string]cty.Value {
	return map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})}
}

// Instances expands a resource or a data source.
func (s *Scope) Instances(n *Node) ([]Instance, error) {
	switch {
	case n.Resource.count != nil:
		return s.counted(n)
	case n.Resource.forEach != nil:
		return s.keyed(n)
	}
	return []Instance{{Node: n, Address: n.Resource.Address}}, nil
}

func (s *Scope) counted(n *Node) ([]Instance, error) {
	at := n.Resource.count.Range()
	marked, err := s.Expression(Instance{Node: n}, n.Resource.count)
	if err != nil {
		return nil, err
	}
	v, _ := marked.UnmarkDeep()
	if !v.IsKnown() {
		return nil, ErrorAt(at, "the count of %s is unknown at plan", n.Name)
	}
	number, err := convert.Convert(v, cty.Number)
	if err == nil && !number.IsNull() && number.GreaterThan(cty.NumberIntVal(maxInstances)).True() {
		return nil, ErrorAt(at, "the count of %s is over the limit of %d", n.Name, maxInstances)
	}
	var count int
	if err != nil || gocty.FromCtyValue(number, &count) != nil || count < 0 {
		return nil, ErrorAt(at, "the count of %s must be a whole number, and not negative", n.Name)
	}

	instances := make([]Instance, count)
	for i := range instances {
		address := n.Resource.Address
		address.Key = "[" + strconv.Itoa(i) + "]"
		instances[i] = Instance{Node: n, Address: address, variables: countVariables(cty.NumberIntVal(int64(i)))}
	}
	return instances, nil
}

func (s *Scope) keyed(n *Node) (instances []Instance, _ error) {
	at := n.Resource.forEach.Range()
	v, err := s.Expression(Instance{Node: n}, n.Resource.forEach)
	if err != nil {
		return nil, err
	}
	ty := v.Type()
	hasKeys := ty.IsMapType() || ty.IsObjectType() || ty.IsSetType()
	switch {
	case v.IsMarked():
		return nil, ErrorAt(at, "the for_each of %s is sensitive, and its keys would show in addresses", n.Name)
	case !v.IsKnown(), ty.IsSetType() && !v.IsWhollyKnown():
		return nil, ErrorAt(at, "the for_each of %s is unknown at plan", n.Name)
	case v.IsNull(), !hasKeys:
		return nil, ErrorAt(at, "the for_each of %s must be a map, or a set of strings", n.Name)
	case v.LengthInt() > maxInstances:
		return nil, ErrorAt(at, "the for_each of %s is over the limit of %d", n.Name, maxInstances)
	}

	for key, value := range v.Elements() {
		if key.Type() != cty.String || key.IsNull() {
			return nil, ErrorAt(at, "the for_each of %s must be a map, or a set of strings", n.Name)
		}
		address := n.Resource.Address
		address.Key = ctyutil.FormatPath(cty.IndexPath(key))
		instances = append(instances, Instance{Node: n, Address: address, eachKey: key.AsString(), variables: eachVariables(key, value)})
	}
	return instances, nil
}

// Set gives n its value: that of each of its instances.
func (s *Scope) Set(n *Node, instances []Instance, values []cty.Value) {
	switch {
	case n.Resource.count != nil:
		s.resources[n] = cty.TupleVal(values)
	case n.Resource.forEach != nil:
		byKey := make(map[string]cty.Value, len(values))
		for i, instance := range instances {
			byKey[instance.eachKey] = values[i]
		}
		s.resources[n] = cty.ObjectVal(byKey)
	default:
		s.resources[n] = values[0]
	}
}

// A Trigger is one entry of replace_triggered_by. Without a key, it names every instance.
type Trigger struct {
	Address Address
	Path    cty.Path
	At      hcl.Range
}

// Triggers evaluates an instance's replace_triggered_by.
func (s *Scope) Triggers(instance Instance) (triggers []Trigger, _ error) {
	for _, expr := range instance.Node.Resource.triggers {
		traversal, err := s.traversalOf(instance, expr)
		if err != nil {
			return nil, err
		}
		address, path, ok := splitAddress(traversal)
		if root := traversal.RootName(); !ok || root == "var" || root == "local" || root == "data" {
			return nil, ErrorAt(expr.Range(), "replace_triggered_by takes only managed resources and their attributes")
		}
		triggers = append(triggers, Trigger{Address: address, Path: path, At: expr.Range()})
	}
	return triggers, nil
}

// traversalOf fills in the keys of a reference such as acme_thing.a[count.index].id.
func (s *Scope) traversalOf(instance Instance, expr hcl.Expression) (hcl.Traversal, error) {
	switch expr := expr.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		source, err := s.traversalOf(instance, expr.Source)
		return append(source, expr.Traversal...), err
	case *hclsyntax.IndexExpr:
		source, err := s.traversalOf(instance, expr.Collection)
		if err != nil {
			return nil, err
		}
		marked, err := s.Expression(instance, expr.Key)
		key, _ := marked.Unmark()
		return append(source, hcl.TraverseIndex{Key: key}), err
	}
	traversal, diags := hcl.AbsTraversalForExpr(expr)
	return append(hcl.Traversal(nil), traversal...), errorOf(diags) // a copy, since the callers append
}
