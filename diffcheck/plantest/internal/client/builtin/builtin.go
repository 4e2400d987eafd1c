// Package builtin is the provider that Terraform has built in, as far as terraform_data goes.
package builtin

import (
	"context"
	"sync"

	"github.com/hashicorp/go-cty-funcs/uuid"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// DataType is the resource type whose output is its input, once it is applied.
const DataType = "terraform_data"

var schemaResponse = &tfprotov6.GetProviderSchemaResponse{
	ServerCapabilities: &tfprotov6.ServerCapabilities{GetProviderSchemaOptional: true},
	ResourceSchemas: map[string]*tfprotov6.Schema{DataType: {Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{
		{Name: "id", Type: tftypes.String, Computed: true},
		{Name: "input", Type: tftypes.DynamicPseudoType, Optional: true},
		{Name: "output", Type: tftypes.DynamicPseudoType, Computed: true},
		{Name: "triggers_replace", Type: tftypes.DynamicPseudoType, Optional: true},
	}}}},
}

var objectType = cty.Object(map[string]cty.Type{
	"id": cty.String, "input": cty.DynamicPseudoType, "output": cty.DynamicPseudoType, "triggers_replace": cty.DynamicPseudoType,
})

// Schemas are those of Source.
var Schemas = sync.OnceValue(func() *tfschema.Provider { return tfschema.NewProvider(schemaResponse) })

// Source starts the provider, which needs no configuration.
var Source = &client.Source{Start: func(context.Context, client.Access) (*client.Server, error) { return server, nil }}

var server = &client.Server{
	Schema: func(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
		return schemaResponse, nil
	},
	Validate: func(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
		return &tfprotov6.ValidateResourceConfigResponse{}, nil
	},
	Upgrade: func(_ context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
		return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
	},
	Read: func(_ context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
		return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState}, nil
	},
	Import: importState,
	Plan:   plan,
	Apply:  apply,
}

var untypedNull = cty.NullVal(cty.DynamicPseudoType)

func encode(members map[string]cty.Value) (*tfprotov6.DynamicValue, error) {
	enc := tfschema.Encoder{Type: objectType}
	encoded := enc.Value(cty.ObjectVal(members))
	return encoded, enc.Err
}

func importState(_ context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	state, err := encode(map[string]cty.Value{"id": cty.StringVal(req.ID), "input": untypedNull, "output": untypedNull, "triggers_replace": untypedNull})
	return &tfprotov6.ImportResourceStateResponse{ImportedResources: []*tfprotov6.ImportedResource{{State: state}}}, err
}

func plan(_ context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	prior, err := tfschema.Decode(req.PriorState, objectType)
	if err != nil {
		return nil, err
	}
	proposed, err := tfschema.Decode(req.ProposedNewState, objectType)
	if err != nil {
		return nil, err
	}
	resp := &tfprotov6.PlanResourceChangeResponse{}
	planned := proposed.AsValueMap()
	changes := func(name string) bool { return !prior.GetAttr(name).RawEquals(planned[name]) }

	switch {
	case prior.IsNull():
		planned["id"] = cty.UnknownVal(cty.String).RefineNotNull()
		if !planned["input"].IsNull() {
			planned["output"] = cty.UnknownVal(planned["input"].Type())
		}
	case changes("triggers_replace"):
		resp.RequiresReplace = append(resp.RequiresReplace, tftypes.NewAttributePath().WithAttributeName("triggers_replace"))
	case changes("input"):
		planned["output"] = cty.UnknownVal(planned["input"].Type())
	}
	resp.PlannedState, err = encode(planned)
	return resp, err
}

func apply(_ context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	planned, err := tfschema.Decode(req.PlannedState, objectType)
	if err != nil || planned.IsNull() {
		return &tfprotov6.ApplyResourceChangeResponse{}, err
	}
	result := planned.AsValueMap()
	if !result["output"].IsKnown() {
		result["output"] = result["input"]
	}
	if !result["id"].IsKnown() {
		result["id"], err = uuid.V4()
		if err != nil {
			return nil, err
		}
	}
	state, err := encode(result)
	return &tfprotov6.ApplyResourceChangeResponse{NewState: state}, err
}
