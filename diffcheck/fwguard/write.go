package fwguard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/safe"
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

	state *tfsdk.State
	diags *diag.Diagnostics
}

// settle stores the reconciled state, and warns if Terraform is going to reject it.
func (w *write) settle(ctx context.Context) {
	result := w.againstPlan(ctx, w.state.Raw)
	w.state.Raw = result.value
	switch {
	case w.options.readsBack:
		result = w.readBack(ctx, result)
	case !result.isWant && !result.value.IsFullyKnown():
		result = w.fillUnknowns(ctx, result)
	}
	w.state.Raw = result.value
	if w.diags.HasError() || isSettled(result) {
		return
	}
	lines := describeDifferences(w.root, place{config: w.config, prior: w.prior, want: w.plan, got: result.value}, w.options.emptyIsNull)
	if len(lines) > 0 {
		w.diags.AddWarning("The result differs from the plan", strings.Join(lines, "\n"))
	}
}

func isSettled(result outcome) bool {
	return result.isWant || result.matches && result.value.IsFullyKnown()
}

func (w *write) againstPlan(ctx context.Context, got tftypes.Value) outcome {
	m := matcher{ctx: ctx, emptyIsNull: w.options.emptyIsNull}
	return m.reconcile(w.root, w.plan, got)
}

// fillUnknowns asks Read for what the write left unknown. Null would lose a token, and
// the prior value may be stale. If Read cannot tell, the unknowns stay, and so does
// Terraform's error.
func (w *write) fillUnknowns(ctx context.Context, written outcome) outcome {
	seen, err := w.callRead(ctx, withoutUnknowns(w.root, written.value, w.prior))
	if err != nil || lacksID(written.value, seen) {
		return written
	}
	merged := maps.Clone(tfvalue.Members(written.value))
	for name, v := range merged {
		if !v.IsFullyKnown() {
			merged[name] = tfvalue.Members(seen)[name]
		}
	}
	return w.againstPlan(ctx, tftypes.NewValue(w.root.tfType, merged))
}

// lacksID reports that Read has not found an ID that the write left unknown either. The
// state would then name no object.
func lacksID(written, seen tftypes.Value) bool {
	before, hasID := tfvalue.Members(written)["id"]
	after := tfvalue.Members(seen)["id"]
	return hasID && !before.IsKnown() && (after.IsNull() || tfvalue.IsString(after.Type()) && tfvalue.Text(after) == "")
}

const (
	firstPause = 100 * time.Millisecond
	maxPause   = 5 * time.Second
	// lastReadTime is how long a Read may go on past the timeout.
	lastReadTime = 2 * time.Second
)

// readBack calls Read until it shows what was planned.
func (w *write) readBack(ctx context.Context, written outcome) outcome {
	start := withoutUnknowns(w.root, written.value, w.prior)
	deadline := time.Now().Add(w.options.timeout)
	if w.options.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(lastReadTime))
		defer cancel()
	}
	var last *outcome
	var failure error
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, maxPause) {
		var seen tftypes.Value
		seen, failure = w.callRead(ctx, start)
		if failure == nil && lacksID(written.value, seen) {
			failure = errors.New("it has no ID")
		}
		if failure == nil {
			result := w.againstPlan(ctx, seen)
			last = &result
		}
		if last != nil && isSettled(*last) || !time.Now().Before(deadline) {
			break
		}
		select {
		case <-time.After(min(pause, time.Until(deadline))):
		case <-ctx.Done():
		}
	}
	if last != nil {
		return *last
	}
	w.diags.AddError("The object could not be read back",
		fmt.Sprintf("The object was written, and is kept in the state, but it could not be read back: %v.", cmp.Or(failure, ctx.Err())))
	return differs(start)
}

// callRead returns what a refresh of this state would store.
func (w *write) callRead(ctx context.Context, state tftypes.Value) (tftypes.Value, error) {
	req := w.read
	req.State = tfsdk.State{Schema: w.state.Schema, Raw: state.Copy()}
	resp := resource.ReadResponse{State: tfsdk.State{Schema: w.state.Schema, Raw: state.Copy()}, Private: req.Private}
	if req.Identity != nil {
		resp.Identity = &tfsdk.ResourceIdentity{Schema: req.Identity.Schema, Raw: req.Identity.Raw.Copy()}
	}
	if err := safe.Do("Read", func() { w.resource.Read(ctx, req, &resp) }); err != nil {
		return state, err
	}
	switch {
	case resp.Diagnostics.HasError():
		first := resp.Diagnostics.Errors()[0]
		return state, errors.New(strings.TrimSuffix(first.Summary()+": "+first.Detail(), ": "))
	case resp.Deferred != nil:
		return state, errors.New("the read was deferred")
	case !tfvalue.Present(resp.State.Raw):
		return state, errors.New("it was not found")
	}
	// What only the write returns, such as a token under NotReturned, must outlive this read.
	m := matcher{ctx: ctx, emptyIsNull: w.options.emptyIsNull, reading: true}
	return m.reconcile(w.root, state, resp.State.Raw).value, nil
}

// withoutUnknowns puts the prior value, or else null, in the place of each unknown.
func withoutUnknowns(n *node, v, prior tftypes.Value) tftypes.Value {
	switch {
	case v.IsFullyKnown():
		return v
	case !v.IsKnown() && tfvalue.Present(prior):
		return prior
	case !v.IsKnown() || n.kind == opaqueKind:
		return tfvalue.Null(n.tfType)
	case n.kind == objectKind || n.kind == mapKind:
		members := maps.Clone(tfvalue.Members(v))
		for key, member := range members {
			members[key] = withoutUnknowns(cmp.Or(n.elem, n.named(key)), member, tfvalue.Members(prior)[key])
		}
		return tftypes.NewValue(n.tfType, members)
	}
	elements, before := tfvalue.Elements(v), tfvalue.Elements(prior)
	literal := matcher{literal: true}
	filled := make([]tftypes.Value, len(elements))
	for i, j := range literal.pair(n.elem, elements, before).gotOf {
		var partner tftypes.Value
		if j != none {
			partner = before[j]
		}
		filled[i] = withoutUnknowns(n.elem, elements[i], partner)
	}
	return tftypes.NewValue(n.tfType, filled)
}
