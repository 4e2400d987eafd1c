package plantest

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// terraformVersion is the release whose checks diffcheck follows.
const terraformVersion = "1.15.0"

// instance is one running provider. Its methods are single requests.
type instance struct {
	*server
	*schemas
}

// object is a resource as a provider returned it. Its value is null if there is none.
type object struct {
	value    cty.Value
	private  []byte
	identity *tfprotov6.ResourceIdentityData
}

func (in *instance) setUp(ctx context.Context, config cty.Value) error {
	s, err := in.provider()
	if err != nil {
		return err
	}
	enc := encoder{ty: s.ty}
	raw := enc.value(config)
	if enc.err != nil {
		return enc.err
	}
	// Terraform configures with what the user wrote, not with the prepared configuration.
	if _, err := call(ctx, "ValidateProviderConfig", in.validateProvider, &tfprotov6.ValidateProviderConfigRequest{Config: raw}); err != nil {
		return err
	}
	_, err = call(ctx, "ConfigureProvider", in.configure, &tfprotov6.ConfigureProviderRequest{TerraformVersion: terraformVersion, Config: raw})
	return err
}

// noMeta is what Terraform sends for a module without a provider_meta block.
func (in *instance) noMeta() *tfprotov6.DynamicValue {
	if in.meta == nil {
		return nil
	}
	return (&encoder{ty: cty.EmptyObject}).value(cty.NullVal(cty.EmptyObject))
}

func (in *instance) validateConfig(ctx context.Context, s *schema, config cty.Value) error {
	enc := encoder{ty: s.ty}
	req := &tfprotov6.ValidateResourceConfigRequest{
		TypeName: s.name, Config: enc.value(config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	}
	if enc.err != nil {
		return enc.err
	}
	_, err := call(ctx, "ValidateResourceConfig", in.validate, req)
	return err
}

func (in *instance) upgradeState(ctx context.Context, s *schema, stored State) (cty.Value, error) {
	if stored.Version > s.version {
		return s.null(), fmt.Errorf("the state has schema version %d, newer than the provider's %d", stored.Version, s.version)
	}
	resp, err := call(ctx, "UpgradeResourceState", in.upgrade, &tfprotov6.UpgradeResourceStateRequest{
		TypeName: s.name, Version: stored.Version, RawState: &tfprotov6.RawState{JSON: []byte(stored.JSON)},
	})
	if err != nil {
		return s.null(), err
	}
	return s.decode(resp.UpgradedState)
}

func (in *instance) importObject(ctx context.Context, s *schema, id string) (object, error) {
	resp, err := call(ctx, "ImportResourceState", in.importState, &tfprotov6.ImportResourceStateRequest{TypeName: s.name, ID: id})
	if err != nil {
		return object{}, err
	}
	if len(resp.ImportedResources) == 0 || resp.ImportedResources[0] == nil {
		return object{}, fmt.Errorf("importing %q returned no object", id)
	}
	r := resp.ImportedResources[0]
	v, err := s.decode(r.State)
	return object{v, r.Private, unlessNull(r.Identity)}, err
}

func (in *instance) refresh(ctx context.Context, s *schema, o object) (object, error) {
	enc := encoder{ty: s.ty}
	req := &tfprotov6.ReadResourceRequest{
		TypeName: s.name, CurrentState: enc.value(o.value), Private: o.private, CurrentIdentity: o.identity, ProviderMeta: in.noMeta(),
	}
	if enc.err != nil {
		return o, enc.err
	}
	resp, err := call(ctx, "ReadResource", in.read, req)
	if err != nil {
		return o, err
	}
	v, err := s.decode(resp.NewState)
	if err == nil && !v.IsWhollyKnown() {
		err = errors.New("ReadResource returned an unknown value")
	}
	return object{normalize(s.block, v), resp.Private, unlessNull(resp.NewIdentity)}, err
}

// answer is a response to a plan or apply request.
type answer struct {
	object
	legacy          bool
	requiresReplace []cty.Path
}

// askPlan plans a deletion if config is null.
func (in *instance) askPlan(ctx context.Context, s *schema, prior object, config cty.Value) (a answer, err error) {
	proposed := config
	if !config.IsNull() {
		if proposed, err = diffcheck.Propose(s.block, prior.value, config); err != nil {
			return a, err
		}
	}
	enc := encoder{ty: s.ty}
	req := &tfprotov6.PlanResourceChangeRequest{
		TypeName: s.name, PriorState: enc.value(prior.value), ProposedNewState: enc.value(proposed), Config: enc.value(config),
		PriorPrivate: prior.private, PriorIdentity: prior.identity, ProviderMeta: in.noMeta(),
	}
	if enc.err != nil {
		return a, enc.err
	}
	resp, err := call(ctx, "PlanResourceChange", in.plan, req)
	if err != nil {
		return a, err
	}
	if resp.Deferred != nil {
		return a, errors.New("the provider deferred the change, which this client has not allowed")
	}
	a = answer{object: object{private: resp.PlannedPrivate, identity: unlessNull(resp.PlannedIdentity)}, legacy: resp.UnsafeToUseLegacyTypeSystem} //nolint:staticcheck // Terraform reads it too.
	for _, p := range resp.RequiresReplace {
		a.requiresReplace = append(a.requiresReplace, fromAttributePath(p))
	}
	a.value, err = s.decode(resp.PlannedState)
	return a, err
}

func (in *instance) askApply(ctx context.Context, s *schema, prior cty.Value, planned object, config cty.Value) (a answer, err error) {
	enc := encoder{ty: s.ty}
	req := &tfprotov6.ApplyResourceChangeRequest{
		TypeName: s.name, PriorState: enc.value(prior), PlannedState: enc.value(planned.value), Config: enc.value(config),
		PlannedPrivate: planned.private, PlannedIdentity: planned.identity, ProviderMeta: in.noMeta(),
	}
	if enc.err != nil {
		return a, enc.err
	}
	resp, err := call(ctx, "ApplyResourceChange", in.apply, req)
	if err != nil {
		return a, err
	}
	a = answer{object: object{private: resp.Private, identity: unlessNull(resp.NewIdentity)}, legacy: resp.UnsafeToUseLegacyTypeSystem} //nolint:staticcheck // Terraform reads it too.
	a.value, err = s.decode(resp.NewState)
	return a, err
}
