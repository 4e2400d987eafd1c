package diffcheck

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// A Schema is one that has been read and checked once, for a caller that makes many
// checks against it. Its methods are the functions of the same names. It is safe for
// concurrent use.
type Schema struct{ root *object }

// NewSchema reads s. The error names the path at which it is malformed.
func NewSchema(s *tfjson.SchemaBlock) (_ *Schema, err error) {
	defer safe.Recover(&err, "diffcheck")
	root, err := compile(s)
	if err != nil {
		return nil, err
	}
	return &Schema{root: root}, nil
}

// ImpliedType returns the type of the values that fit the schema.
func (s *Schema) ImpliedType() cty.Type { return s.root.ty }

// load takes the values apart. Each role names one of them in an error.
func (s *Schema) load(roles []string, values ...cty.Value) ([]*value, error) {
	loaded := make([]*value, len(values))
	for i, v := range values {
		var err error
		loaded[i], err = load(s.root, "the "+roles[i]+" value", v)
		if err != nil {
			return nil, err
		}
	}
	return loaded, nil
}
