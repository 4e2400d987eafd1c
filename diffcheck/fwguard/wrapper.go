package fwguard

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/tfsteady/tfsteady/internal/fwplan"
	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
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
	// ModifyPlan cannot take back the replacement that a plan modifier asks for.
	w.guard(ctx, tfsdk.Plan{}, &resp.Diagnostics, func(root *node) {
		resp.Schema = fwplan.WrapReplacing(resp.Schema, func(modifier planmodifier.Describer) fwplan.Wrapper {
			return sparing{Describer: modifier, root: root, options: w.options}
		})
	})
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
	noted := loadRecord(ctx, req.Private)
	onlyRespells := false
	w.guard(ctx, req.Plan, &resp.Diagnostics, func(root *node) {
		var changed bool
		req.State.Raw, changed = newRespeller(ctx, w.options, noted).respell(root, req.State.Raw, req.Plan.Raw)
		onlyRespells = changed && identical(root, req.Plan.Raw, req.State.Raw)
		resp.State.Raw = req.State.Raw // as the framework hands them over
	})
	if resp.Diagnostics.HasError() {
		return
	}
	if onlyRespells {
		// The API has what is planned, and without the wrapper there would be no update.
		resp.State.Raw = req.Plan.Raw
		noted.written = true
		resp.Diagnostics.Append(noted.store(ctx, req.Private)...)
		return
	}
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
	if done.read.Private != nil {
		// A write may change how the API answers, so what was noted no longer holds.
		done.diags.Append(record{written: true}.store(ctx, done.read.Private)...)
	}
}

func (w *wrapper) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	w.inner.Read(ctx, req, resp)
	if resp.Diagnostics.HasError() || resp.Deferred != nil || !tfvalue.Present(resp.State.Raw) || !tfvalue.Present(req.State.Raw) {
		return
	}
	w.guard(ctx, tfsdk.Plan(resp.State), &resp.Diagnostics, func(root *node) {
		noted := loadRecord(ctx, req.Private)
		m := matcher{ctx: ctx, emptyIsNull: w.options.emptyIsNull, reading: true, adopted: !noted.written}
		resp.State.Raw, noted.answers = m.refresh(root, req.State.Raw, resp.State.Raw, noted.answers)
		if resp.Private != nil {
			resp.Diagnostics.Append(noted.store(ctx, resp.Private)...)
		}
	})
}

func (w *wrapper) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	own, hasOwn := w.inner.(resource.ResourceWithModifyPlan)
	updates := tfvalue.Present(req.State.Raw) && tfvalue.Present(req.Plan.Raw)
	if !updates {
		if hasOwn {
			own.ModifyPlan(ctx, req, resp)
		}
		return
	}
	stored := req.State.Raw
	spelling := newRespeller(ctx, w.options, loadRecord(ctx, req.Private))
	w.guard(ctx, req.Plan, &resp.Diagnostics, func(root *node) {
		var changed bool
		req.State.Raw, changed = spelling.respell(root, stored, req.Plan.Raw)
		if changed {
			// If the spelling is all that changes, the computed values stay as they are.
			req.Plan.Raw = fwplan.Settle(ctx, req, req.Plan.Raw)
		}
		req.Plan.Raw = planDependents(root, req.Config.Raw, req.State.Raw, req.Plan.Raw)
		resp.Plan = req.Plan
	})
	if !hasOwn || resp.Diagnostics.HasError() {
		return
	}
	own.ModifyPlan(ctx, req, resp)
	if resp.Diagnostics.HasError() || !tfvalue.Present(resp.Plan.Raw) {
		return
	}
	w.guard(ctx, req.Plan, &resp.Diagnostics, func(root *node) {
		resp.Plan.Raw = releaseDependents(root, req.Config.Raw, req.State.Raw, resp.Plan.Raw)
		whole := place{config: req.Config.Raw, prior: stored, want: resp.Plan.Raw}
		resp.RequiresReplace = slices.DeleteFunc(resp.RequiresReplace, func(at path.Path) bool {
			return spelling.onlyRespells(root, whole, at)
		})
	})
}
