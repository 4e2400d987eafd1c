package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// reference is the use of one node in another.
type reference struct {
	name string
	at   hcl.Range
}

// traversalsIn lists what a body's expressions name, but for the iterators of dynamic blocks.
func traversalsIn(body *hclsyntax.Body, iterators []string) (all []hcl.Traversal) {
	add := func(expr hclsyntax.Expression) {
		for _, traversal := range expr.Variables() {
			if !slices.Contains(iterators, traversal.RootName()) {
				all = append(all, traversal)
			}
		}
	}
	for _, a := range Attributes(body) {
		add(a.Expr)
	}
	for _, block := range body.Blocks {
		nested := NestedOf(block)
		if nested.ForEach != nil {
			add(nested.ForEach)
		}
		all = append(all, traversalsIn(nested.Content, append(slices.Clip(iterators), nested.Iterator))...)
	}
	return all
}

// use notes the nodes that the traversals name.
func (n *Node) use(traversals []hcl.Traversal) error {
	for _, traversal := range traversals {
		root, at := traversal.RootName(), traversal.SourceRange()
		switch root {
		case "count", "each", "path", "terraform":
			continue // the scope supplies these
		case "module", "self", "ephemeral", "provider", "output":
			return ErrorAt(at, "references to %q are not supported", root)
		}
		name, ok := nameAt(traversal, 1)
		if ok && root == "data" {
			root += "." + name
			name, ok = nameAt(traversal, 2)
		}
		if !ok {
			return ErrorAt(at, "%q must be followed by the name of a resource, a variable or a local value", root)
		}
		n.uses = append(n.uses, reference{name: root + "." + name, at: at})
	}
	return nil
}

func (c *Config) inWrittenOrder() []*Node {
	return slices.SortedFunc(maps.Values(c.nodes), func(a, b *Node) int {
		return cmp.Or(a.At.Start.Byte-b.At.Start.Byte, strings.Compare(a.Name, b.Name))
	})
}

// sort fills in Order, and each node's Needs.
func (c *Config) sort() error {
	s := sorter{config: c, position: map[*Node]int{}, depth: map[*Node]int{}}
	for _, n := range c.inWrittenOrder() {
		if err := s.visit(n); err != nil {
			return err
		}
	}
	// Terraform passes create_before_destroy on to whatever such a resource needs.
	createFirst := map[*Node]bool{}
	for _, n := range slices.Backward(c.Order) {
		if n.Resource != nil {
			n.Resource.CreateFirst = n.Resource.CreateFirst || createFirst[n]
			createFirst[n] = n.Resource.CreateFirst
		}
		for _, needed := range n.Needs {
			createFirst[needed] = createFirst[needed] || createFirst[n]
		}
	}
	return nil
}

type sorter struct {
	config   *Config
	chain    []string      // the names that lead to the node in hand
	position map[*Node]int // in chain, for the nodes that are in it
	depth    map[*Node]int // the longest chain from each node that is done
}

func (s *sorter) visit(n *Node) error {
	if s.depth[n] > 0 {
		return nil
	}
	s.position[n] = len(s.chain)
	s.chain = append(s.chain, n.Name)

	depth := 1
	needed := map[*Node]bool{}
	for _, use := range n.uses {
		target := s.config.nodes[use.name]
		if target == nil {
			return ErrorAt(use.at, "%s is not declared", use.name)
		}
		if i, inChain := s.position[target]; inChain {
			return ErrorAt(use.at, "reference cycle: %s -> %s", strings.Join(s.chain[i:], " -> "), use.name)
		}
		if len(s.chain)+s.depth[target] > maxChain {
			return ErrorAt(use.at, "references lead more than %d levels deep", maxChain)
		}
		if err := s.visit(target); err != nil {
			return err
		}
		depth = max(depth, 1+s.depth[target])
		if !needed[target] {
			needed[target] = true
			n.Needs = append(n.Needs, target)
		}
	}

	s.chain = s.chain[:len(s.chain)-1]
	delete(s.position, n)
	s.depth[n] = depth
	s.config.Order = append(s.config.Order, n)
	return nil
}

// Resources names the resources that n refers to, directly or through anything but another resource.
func (n *Node) Resources() []string {
	var names []string
	seen := map[*Node]bool{}
	for queue := slices.Clone(n.Needs); len(queue) > 0; queue = queue[1:] {
		needed := queue[0]
		if seen[needed] {
			continue
		}
		seen[needed] = true
		if needed.Kind == Managed {
			names = append(names, needed.Name)
		} else {
			queue = append(queue, needed.Needs...)
		}
	}
	return names
}
