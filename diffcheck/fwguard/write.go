package fwguard

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// write is a Create or an Update that has returned without an error.
type write struct {
	resource resource.Resource
	options  options
	root     *node

	config, plan tftypes.Value
	prior        tftypes.Value // the zero Value in Create
	read         resource.ReadRequest
	removed      removals

	state *tfsdk.State
	diags *diag.Diagnostics
}

// settle stores the reconciled state, and warns if Terraform is going to reject it.
func (w *write) settle(ctx context.Context) {
	w.removed = removalsOf(w.root, w.prior, w.plan)
	result := w.againstPlan(ctx, w.state.Raw)
	w.state.Raw = result.value
	var last reading
	switch {
	case w.options.readsBack:
		result, last = w.readBack(ctx, result.value)
	case !result.isWant && !result.value.IsFullyKnown():
		gaps := w.gapsOf(ctx, result.value)
		last = w.readAfter(ctx, gaps)
		result = w.againstPlan(ctx, w.fill(ctx, gaps, last))
	}
	w.state.Raw = result.value
	w.takeIdentity(ctx, last)
	if w.diags.HasError() || isSettled(result) {
		return
	}
	d := describer{emptyIsNull: w.options.emptyIsNull, whyUnknown: w.whyUnknown(last)}
	lines := d.describeAll(w.root, place{config: w.config, prior: w.prior, want: w.plan, got: result.value})
	if len(lines) > 0 {
		w.diags.AddWarning(tfmsg.GuardWarning, strings.Join(lines, "\n"))
	}
}

func isSettled(result outcome) bool {
	return result.isWant || (result.matches && result.value.IsFullyKnown())
}

func (w *write) isCreate() bool { return !exists(w.prior) }

func (w *write) matcher(ctx context.Context) *matcher {
	return &matcher{ctx: ctx, emptyIsNull: w.options.emptyIsNull, removed: w.removed}
}

func (w *write) againstPlan(ctx context.Context, got tftypes.Value) outcome {
	return w.matcher(ctx).reconcile(w.root, w.plan, got)
}

// whyUnknown ends the warning about a value that stays unknown, with the way out.
func (w *write) whyUnknown(last reading) string {
	switch {
	case last.err != nil:
		return "Read could not fill it in. Store it in Create and Update. If the API is slow to show an object, use fwguard.ReadBack."
	case last.stale:
		return "Read still showed the object from before the update. Store it in Update, or use fwguard.ReadBack."
	case w.isCreate():
		return "Read does not set it. Store it in Create, as null if the API never returns it. " +
			"If only Create gets it, keep it with UseStateForUnknown and fwguard.NotReturned."
	}
	return "Read does not set it. Store it in Update, as null if the API never returns it. " +
		"If it survives an update, use UseStateForUnknown or fwguard.DependsOn."
}

// reading is what one Read has shown.
type reading struct {
	err      error // why it has shown no object
	object   tftypes.Value
	identity *tfsdk.ResourceIdentity
	// stale says that it shows the prior value of something that the write has changed.
	stale bool
}

// readAfter calls Read as the next refresh would.
func (w *write) readAfter(ctx context.Context, gaps *gaps) reading {
	seen := w.callRead(ctx, gaps.withPriors(), resource.ReadResponse{Private: w.read.Private})
	if seen.err != nil {
		return seen
	}
	if lacksID(gaps.written, seen.object) {
		return reading{err: errors.New("it has no ID")}
	}
	m := w.matcher(ctx)
	seen.stale = m.showsPrior(w.root, w.prior, w.plan, seen.object) || m.showsPrior(w.root, w.prior, gaps.written, seen.object)
	return seen
}

// lacksID reports that Read has not found an ID that the write left unknown either. The
// state would then name no object.
func lacksID(written, seen tftypes.Value) bool {
	before, hasID := tfvalue.Members(written)["id"]
	if !hasID || before.IsKnown() {
		return false
	}
	after := tfvalue.Members(seen)["id"]
	return after.IsNull() || (tfvalue.IsString(after.Type()) && tfvalue.Text(after) == "")
}

// callRead gives Read this state. Of resp, only the private state need be set.
func (w *write) callRead(ctx context.Context, state tftypes.Value, resp resource.ReadResponse) reading {
	req := w.read
	req.State = tfsdk.State{Schema: w.state.Schema, Raw: state.Copy()}
	resp.State = tfsdk.State{Schema: w.state.Schema, Raw: state.Copy()}
	if req.Identity != nil {
		resp.Identity = &tfsdk.ResourceIdentity{Schema: req.Identity.Schema, Raw: req.Identity.Raw.Copy()}
	}
	err := safe.Do("Read", func() { w.resource.Read(ctx, req, &resp) })
	switch {
	case err != nil:
		return reading{err: err}
	case resp.Diagnostics.HasError():
		return reading{err: readError{resp.Diagnostics.Errors()[0]}}
	case resp.Deferred != nil:
		return reading{err: errors.New("the read was deferred")}
	case !tfvalue.Present(resp.State.Raw):
		return reading{err: errors.New("it was not found")}
	}
	return reading{object: resp.State.Raw, identity: resp.Identity}
}

// readError is the first error that a Read has reported.
type readError struct{ diag.Diagnostic }

func (e readError) Error() string { return strings.TrimSuffix(e.Summary()+": "+e.Detail(), ": ") }

// takeIdentity stores the identity that Read has set, for a resource that sets it only there.
func (w *write) takeIdentity(ctx context.Context, last reading) {
	own := w.read.Identity
	if own == nil || last.identity == nil {
		return
	}
	isMissing := own.Raw.IsFullyNull() || !own.Raw.IsFullyKnown()
	if isMissing || (!last.stale && w.identityMayChange(ctx)) {
		own.Raw = last.identity.Raw
	}
}

func (w *write) identityMayChange(ctx context.Context) bool {
	var described resource.MetadataResponse
	w.resource.Metadata(ctx, resource.MetadataRequest{}, &described)
	return described.ResourceBehavior.MutableIdentity
}
