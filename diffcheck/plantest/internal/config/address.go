package config

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// An Address names one instance of a resource or a data source.
type Address struct {
	Data       bool
	Type, Name string
	// Key is as Terraform prints it: `[0]`, `["a"]`, or "" without count and for_each.
	Key string
}

// FirstKey is that of the first instance under count.
const FirstKey = "[0]"

// Block is the name of the block that declares the instance.
func (a Address) Block() string {
	if a.Data {
		return "data." + a.Type + "." + a.Name
	}
	return a.Type + "." + a.Name
}

func (a Address) String() string { return a.Block() + a.Key }

// Compare orders addresses by their text.
func (a Address) Compare(other Address) int { return strings.Compare(a.String(), other.String()) }

// ParseAddress reads the address of a managed resource, such as acme_thing.a["x"].
func ParseAddress(text string) (Address, error) {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if !diags.HasErrors() {
		address, rest, ok := splitAddress(traversal)
		if ok && len(rest) == 0 {
			return address, nil
		}
	}
	return Address{}, fmt.Errorf("%q is no address of a resource", text)
}

// splitAddress cuts a traversal into a managed resource's address and a path within it.
func splitAddress(traversal hcl.Traversal) (Address, cty.Path, bool) {
	name, ok := nameAt(traversal, 1)
	if !ok {
		return Address{}, nil, false
	}
	address := Address{Type: traversal.RootName(), Name: name}
	rest := pathOf(traversal[2:])
	if len(rest) > 0 {
		if _, isKey := rest[0].(cty.IndexStep); isKey {
			address.Key = ctyutil.FormatPath(rest[:1])
			rest = rest[1:]
		}
	}
	return address, rest, true
}

// nameAt returns the i-th step of a traversal, if that is a name.
func nameAt(traversal hcl.Traversal, i int) (string, bool) {
	if i >= len(traversal) {
		return "", false
	}
	step, ok := traversal[i].(hcl.TraverseAttr)
	return step.Name, ok
}

func pathOf(traversal hcl.Traversal) (path cty.Path) {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			path = path.GetAttr(step.Name)
		case hcl.TraverseIndex:
			path = path.Index(step.Key)
		}
	}
	return path
}
