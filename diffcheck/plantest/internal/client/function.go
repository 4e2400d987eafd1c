package client

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/convert"
)

// CallFunction calls one of the provider's functions, with arguments that fit its parameters.
func (c *Client) CallFunction(ctx context.Context, name string, args []cty.Value) (cty.Value, error) {
	signature := c.Schemas.Functions[name]
	req := &tfprotov6.CallFunctionRequest{Name: name}
	for i, arg := range args {
		parameter := tfschema.Parameter(signature, i)
		enc := tfschema.Encoder{Type: convert.TypeFromProto(parameter.Type)}
		req.Arguments = append(req.Arguments, enc.Value(arg))
		if enc.Err != nil {
			return cty.NilVal, enc.Err
		}
	}
	resp, err := call(ctx, c, "CallFunction", c.server.CallFunction, req)
	if err != nil {
		return cty.NilVal, err
	}
	if resp.Error != nil {
		return cty.NilVal, errors.New(resp.Error.Text)
	}
	return tfschema.Decode(resp.Result, convert.TypeFromProto(signature.Return.Type))
}
