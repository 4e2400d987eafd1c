package sdkguard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/sdkguard/internal/sdkplan"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// Server serves p, and mends the inconsistent plans that are SDKv2's own:
//
//	plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: sdkguard.Server(Provider())})
//
// Under terraform-plugin-mux it takes the place of p.GRPCProvider.
//
// It edits only a plan whose configuration holds an unknown. Terraform makes such a plan
// again before it applies, so no edit reaches Create or Update.
//
// It only turns values unknown, never replaces the resource that it plans, and leaves an
// empty plan empty. Where the SDK thereby skips an update, it warns that the change waits
// for the next apply.
func Server(p *schema.Provider, opts ...ServerOption) func() tfprotov5.ProviderServer {
	m := &mending{provider: p}
	if p == nil {
		m.provider = &schema.Provider{}
		m.mistakes = append(m.mistakes, "sdkguard.Server needs a provider, and got nil")
	}
	for _, opt := range opts {
		if opt != nil {
			opt(m)
		}
	}
	return func() tfprotov5.ProviderServer {
		return server{GRPCProviderServer: schema.NewGRPCProviderServer(m.provider), mending: m}
	}
}

// A ServerOption adjusts [Server].
type ServerOption func(*mending)

// Except leaves the plans of these resource types as the SDK makes them. A name that is
// no resource type of the provider is an error.
func Except(resourceTypes ...string) ServerOption {
	return func(m *mending) {
		for _, name := range resourceTypes {
			if m.provider.ResourcesMap[name] == nil {
				m.mistakes = append(m.mistakes, fmt.Sprintf("sdkguard.Except names %q, which is no resource type of the provider", name))
			}
			m.except = append(m.except, name)
		}
	}
}

// RefuseUnknownForceNew fails an update's plan where [Server] would warn that an unknown
// may force a replacement. The value is not known yet, so the plan also fails when it
// would have turned out unchanged.
func RefuseUnknownForceNew() ServerOption { return func(m *mending) { m.refuses = true } }

// WakeSkippedUpdates plans an update where the SDK plans nothing for an unknown value, and
// [Server] would only warn. The value may turn out unchanged. The update then still defers
// each data source that depends on the resource, which can replace what lies behind that,
// and it fails a count or for_each that reads the value.
func WakeSkippedUpdates() ServerOption { return func(m *mending) { m.wakes = true } }

// mending is what the servers of one provider share.
type mending struct {
	provider *schema.Provider
	except   []string
	refuses  bool
	wakes    bool
	mistakes []string // in the call of Server

	resources sync.Map // sdkplan.Resource by type name, read on first use
}

// server embeds the SDK's concrete type. The interface would hide the list and action
// servers, and whatever a later SDK adds.
type server struct {
	*schema.GRPCProviderServer
	mending *mending
}

func (s server) GetProviderSchema(ctx context.Context, req *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	resp, err := s.GRPCProviderServer.GetProviderSchema(ctx, req)
	if resp != nil {
		resp.Diagnostics = append(resp.Diagnostics, s.mending.errors()...)
	}
	return resp, err
}

func (s server) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	resp, err := s.GRPCProviderServer.PlanResourceChange(ctx, req)
	if err != nil || resp == nil {
		return resp, err
	}
	resp.Diagnostics = append(resp.Diagnostics, s.mending.errors()...)
	if !s.mending.concerns(req, resp) {
		return resp, nil
	}
	// If anything goes wrong here, the SDK's own answer is no worse than it was.
	if mended, err := s.mending.mend(req, *resp); err == nil {
		return mended, nil
	}
	return resp, nil
}

func (m *mending) errors() (diags []*tfprotov5.Diagnostic) {
	for _, mistake := range m.mistakes {
		diags = append(diags, &tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityError, Summary: "Invalid call of sdkguard.Server", Detail: mistake})
	}
	return diags
}

// concerns tells, without decoding anything, whether an answer may need mending.
func (m *mending) concerns(req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) bool {
	failed := slices.ContainsFunc(resp.Diagnostics, func(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError })
	// Without the legacy flag, Terraform forbids an unknown in place of a configured value.
	lenient := resp.UnsafeToUseLegacyTypeSystem //nolint:staticcheck // Terraform reads it too.
	return !failed && lenient && resp.Deferred == nil && req.Config != nil &&
		slices.ContainsFunc(req.Config.MsgPack, mayStartUnknown) && !slices.Contains(m.except, req.TypeName)
}

// mayStartUnknown reports the first byte of a MessagePack extension, which is how an unknown is sent.
func mayStartUnknown(b byte) bool { return (0xc7 <= b && b <= 0xc9) || (0xd4 <= b && b <= 0xd8) }

func (m *mending) resource(name string) sdkplan.Resource {
	cached, ok := m.resources.Load(name)
	if !ok {
		cached, _ = m.resources.LoadOrStore(name, sdkplan.NewResource(m.provider.ResourcesMap[name]))
	}
	return cached.(sdkplan.Resource)
}

// mend edits a copy of the SDK's answer.
func (m *mending) mend(req *tfprotov5.PlanResourceChangeRequest, resp tfprotov5.PlanResourceChangeResponse) (_ *tfprotov5.PlanResourceChangeResponse, err error) {
	defer safe.Recover(&err, "sdkguard.Server")
	r := m.resource(req.TypeName)
	config, err := req.Config.Unmarshal(r.Type())
	if err != nil || config.IsFullyKnown() {
		return &resp, err
	}
	prior, errPrior := req.PriorState.Unmarshal(r.Type())
	plan, errPlan := resp.PlannedState.Unmarshal(r.Type())
	if err := errors.Join(errPrior, errPlan); err != nil {
		return nil, err
	}

	updates := !prior.IsNull()
	var forcing []string
	if updates {
		if r.Replaces(resp.RequiresReplace, prior, plan) {
			return &resp, nil // Terraform asks again, with no prior state
		}
		forcing = r.MayForce(config)
	}
	isEmpty := updates && sdkplan.Unchanged(prior, plan)
	if len(forcing) > 0 {
		resp.Diagnostics = slices.Concat(resp.Diagnostics, m.mayReplace(forcing))
		// To wake this update would turn a silent skip into a failed apply.
		if m.refuses || isEmpty {
			return &resp, nil
		}
	}

	mended, edited := r.Mend(config, prior, plan)
	if !edited {
		return &resp, nil
	}
	if isEmpty && !m.wakes {
		// The next apply makes a skipped update, and nothing brings back what a woken one replaces.
		resp.Diagnostics = slices.Concat(resp.Diagnostics, waitsForNextApply(r.Unknown(config)))
		return &resp, nil
	}
	encoded, err := tfprotov5.NewDynamicValue(r.Type(), mended)
	resp.PlannedState = &encoded
	if updates {
		resp.RequiresReplace = nil // a new unknown would make Terraform heed one of these paths
	}
	return &resp, err
}

func (m *mending) mayReplace(attributes []string) (diags []*tfprotov5.Diagnostic) {
	severity := tfprotov5.DiagnosticSeverityWarning
	if m.refuses {
		severity = tfprotov5.DiagnosticSeverityError
	}
	for _, name := range attributes {
		diags = append(diags, &tfprotov5.Diagnostic{
			Severity:  severity,
			Attribute: tftypes.NewAttributePath().WithAttributeName(name),
			Summary:   "An unknown value may force replacement",
			Detail: fmt.Sprintf("Part of %q is not known until apply, and a change of it replaces the resource. This plan does not, "+
				"so the apply may fail or skip the change. Apply the source of the value first, with -target.", name),
		})
	}
	return diags
}

func waitsForNextApply(attributes []string) (diags []*tfprotov5.Diagnostic) {
	for _, name := range attributes {
		diags = append(diags, &tfprotov5.Diagnostic{
			Severity:  tfprotov5.DiagnosticSeverityWarning,
			Attribute: tftypes.NewAttributePath().WithAttributeName(name),
			Summary:   "A change may wait for the next apply",
			Detail: fmt.Sprintf("Part of %q is not known until apply, and this plan leaves the resource as it is. "+
				"If the value turns out to differ, the change waits for the next apply: run that after this one.", name),
		})
	}
	return diags
}
