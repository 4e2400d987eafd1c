package fwguard

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// privateKey marks a state that a wrapped Create or Update wrote. It is a stored
// format: see docs/formats.md.
const (
	privateKey   = "tfsteady.fwguard"
	privateValue = "1"
)

// wrapper stands in for one instance of a resource.
type wrapper struct {
	inner   resource.Resource
	options options
	tree    *atomic.Pointer[node] // shared by the instances of one constructor
}

func wrap(inner resource.Resource, chosen options, tree *atomic.Pointer[node]) resource.Resource {
	switch inner.(type) {
	case nil, *wrapper, wrapperWithIdentity:
		return inner
	}
	w := &wrapper{inner: inner, options: chosen, tree: tree}
	if identified, ok := inner.(resource.ResourceWithIdentity); ok {
		return wrapperWithIdentity{wrapper: w, identified: identified}
	}
	return w
}

func (w *wrapper) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	w.inner.Schema(ctx, req, resp)
	if resp.Diagnostics.HasError() {
		return
	}
	if err := checkMethods(w.inner); err != nil {
		resp.Diagnostics.AddError("fwguard.Reconcile cannot wrap this resource", err.Error())
	}
	// Each call makes new rules, and the framework may plan with any of them.
	root, err := compile(ctx, tfsdk.Plan{Schema: resp.Schema})
	if err != nil {
		resp.Diagnostics.AddError("Misplaced fwguard rule", err.Error())
		return
	}
	w.tree.Store(root)
}

// guard runs f on the compiled schema, and turns a panic into a diagnostic.
func (w *wrapper) guard(ctx context.Context, schema tfsdk.Plan, diags *diag.Diagnostics, f func(root *node)) {
	var err error
	root := w.tree.Load()
	if root == nil {
		root, err = compile(ctx, schema) // a unit test has not asked for the schema
	}
	if err == nil {
		err = safe.Do("fwguard", func() { f(root) })
	}
	if err != nil {
		diags.AddError("fwguard failed", err.Error())
	}
}

func (w *wrapper) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	w.inner.Create(ctx, req, resp)
	w.afterWrite(ctx, &write{
		config: req.Config.Raw, plan: req.Plan.Raw, state: &resp.State, diags: &resp.Diagnostics,
		read: resource.ReadRequest{Identity: resp.Identity, Private: resp.Private, ProviderMeta: req.ProviderMeta},
	})
}

func (w *wrapper) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	w.inner.Update(ctx, req, resp)
	w.afterWrite(ctx, &write{
		config: req.Config.Raw, plan: req.Plan.Raw, prior: req.State.Raw, state: &resp.State, diags: &resp.Diagnostics,
		read: resource.ReadRequest{Identity: resp.Identity, Private: resp.Private, ProviderMeta: req.ProviderMeta},
	})
}

func (w *wrapper) afterWrite(ctx context.Context, done *write) {
	// The partial state beside an error must not claim what was planned.
	if done.diags.HasError() || !tfvalue.Present(done.state.Raw) || !tfvalue.Present(done.plan) {
		return
	}
	w.guard(ctx, tfsdk.Plan(*done.state), done.diags, func(root *node) {
		done.resource, done.options, done.root = w.inner, w.options, root
		done.settle(ctx)
	})
	if done.read.Private != nil && !done.diags.HasError() {
		done.diags.Append(done.read.Private.SetKey(ctx, privateKey, []byte(privateValue))...)
	}
}

func (w *wrapper) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	w.inner.Read(ctx, req, resp)
	if resp.Diagnostics.HasError() || resp.Deferred != nil || !tfvalue.Present(resp.State.Raw) || !tfvalue.Present(req.State.Raw) {
		return
	}
	w.guard(ctx, tfsdk.Plan(resp.State), &resp.Diagnostics, func(root *node) {
		written, _ := req.Private.GetKey(ctx, privateKey) // it fails only for a malformed key
		m := matcher{ctx: ctx, emptyIsNull: w.options.emptyIsNull, reading: true, adopted: len(written) == 0}
		resp.State.Raw = m.reconcile(root, req.State.Raw, resp.State.Raw).value
	})
}

func (w *wrapper) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	updates := tfvalue.Present(req.State.Raw) && tfvalue.Present(req.Plan.Raw)
	if updates {
		w.guard(ctx, req.Plan, &resp.Diagnostics, func(root *node) {
			req.Plan.Raw = planDependents(root, req.Config.Raw, req.State.Raw, req.Plan.Raw)
			resp.Plan = req.Plan
		})
	}
	own, ok := w.inner.(resource.ResourceWithModifyPlan)
	if !ok || resp.Diagnostics.HasError() {
		return
	}
	own.ModifyPlan(ctx, req, resp)
	if !updates || resp.Diagnostics.HasError() || !tfvalue.Present(resp.Plan.Raw) {
		return
	}
	w.guard(ctx, req.Plan, &resp.Diagnostics, func(root *node) {
		resp.Plan.Raw = releaseDependents(root, req.Config.Raw, req.State.Raw, resp.Plan.Raw)
		if written, _ := req.Private.GetKey(ctx, privateKey); len(written) == 0 {
			resp.RequiresReplace = withoutImportedEmpties(root, req.State.Raw, resp.Plan.Raw, resp.RequiresReplace)
		}
	})
}
