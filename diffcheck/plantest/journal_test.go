package plantest_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// journal is what a provider was asked, in words that do not depend on who asked.
type journal struct {
	mu      sync.Mutex
	plans   []string // sorted and without repeats: each client plans as often as it likes
	applies []string // in order
}

// journaled notes the plan and apply requests for acme_thing.
type journaled struct {
	tfprotov6.ProviderServer
	*journal
}

func (j journaled) describe(ctx context.Context, private []byte, identity *tfprotov6.ResourceIdentityData, values ...*tfprotov6.DynamicValue) (string, error) {
	schemas, err := j.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return "", err
	}
	var text string
	for _, raw := range values {
		v, err := raw.Unmarshal(schemas.ResourceSchemas["acme_thing"].ValueType())
		if err != nil {
			return "", err
		}
		text += strings.ReplaceAll(strings.TrimPrefix(v.String(), v.Type().String()), "tftypes.", "") + "\n"
	}
	if identity != nil && identity.IdentityData != nil {
		text += fmt.Sprintf("identity %q\n", identity.IdentityData.MsgPack)
	}
	return fmt.Sprintf("%sprivate %s", text, private), nil
}

func (j journaled) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	text, err := j.describe(ctx, req.PriorPrivate, req.PriorIdentity, req.PriorState, req.Config, req.ProposedNewState)
	if err != nil {
		return nil, err
	}
	j.mu.Lock()
	if i, seen := slices.BinarySearch(j.plans, text); !seen {
		j.plans = slices.Insert(j.plans, i, text)
	}
	j.mu.Unlock()
	return j.ProviderServer.PlanResourceChange(ctx, req)
}

func (j journaled) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	text, err := j.describe(ctx, req.PlannedPrivate, req.PlannedIdentity, req.PriorState, req.Config, req.PlannedState)
	if err != nil {
		return nil, err
	}
	j.mu.Lock()
	j.applies = append(j.applies, text)
	j.mu.Unlock()
	return j.ProviderServer.ApplyResourceChange(ctx, req)
}

// ReadDataSource is noted among the applies, since its place in their order matters.
func (j journaled) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	j.mu.Lock()
	j.applies = append(j.applies, fmt.Sprintf("read %q", req.Config.MsgPack))
	j.mu.Unlock()
	return j.ProviderServer.ReadDataSource(ctx, req)
}

func (j journaled) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	text, err := j.describe(ctx, nil, req.Identity)
	if err != nil {
		return nil, err
	}
	j.mu.Lock()
	j.applies = append(j.applies, fmt.Sprintf("import %q %s", req.ID, text))
	j.mu.Unlock()
	return j.ProviderServer.ImportResourceState(ctx, req)
}
