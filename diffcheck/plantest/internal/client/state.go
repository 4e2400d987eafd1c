package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// State is one object as a state file holds it. It is plantest.State, which explains it.
type State struct {
	JSON            string
	Version         int64
	Private         string
	Identity        string
	IdentityVersion int64
	Sensitive       string
	Address         string
}

// NewState writes a wholly known value as a state file would.
func NewState(s *tfschema.Schema, v cty.Value) (State, error) {
	data, err := ctyjson.Marshal(v, s.Type)
	return State{JSON: string(data), Version: s.Version}, err
}

// Check says why a state that a user gave is none.
func (s State) Check() error {
	var attributes map[string]json.RawMessage
	if err := json.Unmarshal([]byte(s.JSON), &attributes); err != nil {
		return fmt.Errorf("not a JSON object: %w", err)
	}
	if attributes == nil {
		return errors.New("not a JSON object: it is null")
	}
	var paths [][]struct{ Type string }
	if s.Sensitive != "" && json.Unmarshal([]byte(s.Sensitive), &paths) != nil {
		return errors.New("its sensitive_attributes are no list of paths")
	}
	return nil
}

// Upgrade has the provider read a stored state.
func (c *Client) Upgrade(ctx context.Context, s *tfschema.Schema, stored State) (cty.Value, error) {
	if stored.Version > s.Version {
		return s.Null(), fmt.Errorf("the state has schema version %d, newer than the provider's %d", stored.Version, s.Version)
	}
	data := []byte(stored.JSON)
	if stored.Version == s.Version {
		data = withoutRemoved(data, s.Type)
	}
	req := &tfprotov6.UpgradeResourceStateRequest{TypeName: s.Name, Version: stored.Version, RawState: &tfprotov6.RawState{JSON: data}}
	resp, err := call(ctx, c, "UpgradeResourceState", c.server.Upgrade, req)
	if err != nil {
		return s.Null(), err
	}
	return tfschema.Decode(resp.UpgradedState, s.Type)
}

// withoutRemoved drops the attributes that the schema no longer has, as Terraform does
// before it asks. What does not fit the type is left for the provider to refuse.
func withoutRemoved(data json.RawMessage, ty cty.Type) json.RawMessage {
	holdsObjects := ty.IsObjectType() || (ty.IsCollectionType() && !ty.ElementType().IsPrimitiveType())
	if !holdsObjects || string(data) == "null" {
		return data
	}
	var edited any
	if ty.IsListType() || ty.IsSetType() {
		var elements []json.RawMessage
		if json.Unmarshal(data, &elements) != nil {
			return data
		}
		for i, element := range elements {
			elements[i] = withoutRemoved(element, ty.ElementType())
		}
		edited = elements
	} else {
		var members map[string]json.RawMessage
		if json.Unmarshal(data, &members) != nil {
			return data
		}
		for name, member := range members {
			switch {
			case ty.IsMapType():
				members[name] = withoutRemoved(member, ty.ElementType())
			case ty.HasAttribute(name):
				members[name] = withoutRemoved(member, ty.AttributeType(name))
			default:
				delete(members, name)
			}
		}
		edited = members
	}
	out, _ := json.Marshal(edited) // its parts have just been decoded
	return out
}
