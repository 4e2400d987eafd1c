package generate

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// structureKinds is how many kinds of value a dynamic attribute is offered after a string.
const structureKinds = 6

// structure returns one of those. Most such attributes take a document, and many a Kubernetes manifest.
func structure(kind, variant int) cty.Value {
	text := cty.StringVal(fmt.Sprint("value-", variant+1))
	named := cty.ObjectVal(map[string]cty.Value{"name": text})
	return [structureKinds]cty.Value{
		named,
		cty.ObjectVal(map[string]cty.Value{"apiVersion": cty.StringVal("v1"), "kind": cty.StringVal("ConfigMap"), "metadata": named}),
		cty.TupleVal([]cty.Value{text}),
		cty.TupleVal([]cty.Value{named}),
		cty.NumberIntVal(int64(variant + 1)),
		cty.BoolVal(variant%2 == 0),
	}[kind]
}

// nextStructure returns a dynamic leaf's next kind of value. After the last, strings get their turn again.
func (g *Generator) nextStructure(leaf *draft.Draft) *draft.Draft {
	tried, hasStarted := g.structures[leaf.Shape]
	if !leaf.Shape.TakesAnyType() || (hasStarted && tried == 0) {
		return nil
	}
	g.structures[leaf.Shape] = (tried + 1) % (structureKinds + 1)
	return g.Minimal(leaf.Shape, 0)
}

// AsDocument returns an object for a dynamic attribute that holds a primitive, and otherwise nil.
func AsDocument(leaf *draft.Draft) *draft.Draft {
	if !leaf.Shape.TakesAnyType() || !leaf.Leaf.Type().IsPrimitiveType() {
		return nil
	}
	return &draft.Draft{Shape: leaf.Shape, Leaf: structure(0, 0)}
}

// variedStructure changes the last string in a dynamic attribute's value, which is the least likely to say what it is.
func (g *Generator) variedStructure(leaf *draft.Draft) *draft.Draft {
	var last cty.Path
	for path, part := range cty.DeepValues(leaf.Leaf) {
		if part.Type() == cty.String && !part.IsNull() {
			last = path.Copy()
		}
	}
	varied, _ := cty.Transform(leaf.Leaf, func(path cty.Path, v cty.Value) (cty.Value, error) { // the function never fails
		if len(last) > 0 && path.Equals(last) {
			return cty.StringVal(v.AsString() + "2"), nil
		}
		return v, nil
	})
	return &draft.Draft{Shape: leaf.Shape, Leaf: varied}
}
