package fwguard

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
)

// input is an attribute that another one depends on. It lies at names below scope, the
// innermost object that holds both.
type input struct {
	scope, node *node
	names       []string
}

// dependOn checks and records the inputs of DependsOn.
func (n *node) dependOn(expressions []path.Expression) error {
	switch {
	case !n.computed:
		return errors.New("the attribute is not Computed")
	case n.member.HasDefault():
		return errors.New("the attribute has a Default")
	case n.optional && n.inSet():
		return errors.New("the attribute is Optional and lies in a set, where its configuration cannot be found")
	}
	for _, expression := range expressions {
		found, err := n.findInput(expression)
		if err != nil {
			return fmt.Errorf("its input %s %w", expression, err)
		}
		n.inputs = append(n.inputs, found)
	}
	n.pinned = true
	for outer := n; outer != nil; outer = outer.parent {
		outer.holdsPinned = true
	}
	return nil
}

func (n *node) inSet() bool {
	return n.parent != nil && (n.parent.kind == setKind || n.parent.inSet())
}

func (n *node) findInput(expression path.Expression) (input, error) {
	target := n.root()
	for _, step := range n.expression().Merge(expression).Resolve().Steps() {
		next, err := target.follow(step, n)
		if err != nil {
			return input{}, err
		}
		if next.writeOnly {
			return input{}, errors.New("is write-only, and so has no prior value: name its version attribute")
		}
		target = next
	}
	if n.within(target) {
		return input{}, errors.New("is the attribute itself, or holds it")
	}

	// Go up to the scope. A collection on the way stands for all that is in it.
	found := input{node: target}
	for ; !n.within(target); target = target.parent {
		if target == target.parent.elem {
			found.node, found.names = target.parent, nil
		} else {
			found.names = append([]string{target.name}, found.names...)
		}
	}
	found.scope = target
	return found, nil
}

// follow takes one step of a path that starts from the attribute dependent.
func (n *node) follow(step path.ExpressionStep, dependent *node) (*node, error) {
	switch step := step.(type) {
	case path.ExpressionStepAttributeNameExact:
		if member := n.named(string(step)); member != nil {
			return member, nil
		}
	case path.ExpressionStepElementKeyIntAny, path.ExpressionStepElementKeyStringAny, path.ExpressionStepElementKeyValueAny:
		if n.elem != nil {
			return n.elem, nil
		}
	default:
		if n.elem != nil && dependent.within(n) {
			return nil, errors.New("names one element of the collection that holds the attribute: use a relative path")
		}
		if n.elem != nil {
			return n.elem, nil
		}
	}
	return nil, errors.New("is not in the schema")
}

func (n *node) root() *node {
	if n.parent == nil {
		return n
	}
	return n.parent.root()
}

// expression matches every value of the node.
func (n *node) expression() path.Expression {
	switch {
	case n.parent.parent == nil:
		return path.MatchRoot(n.name)
	case n.parent.kind == listKind:
		return n.parent.expression().AtAnyListIndex()
	case n.parent.kind == setKind:
		return n.parent.expression().AtAnySetValue()
	case n.parent.kind == mapKind:
		return n.parent.expression().AtAnyMapKey()
	}
	return n.parent.expression().AtName(n.name)
}

// hasInputWithin reports whether one of the attribute's inputs lies in the same element.
func (n *node) hasInputWithin(element *node) bool {
	for _, in := range n.inputs {
		if in.scope.within(element) {
			return true
		}
	}
	return false
}
