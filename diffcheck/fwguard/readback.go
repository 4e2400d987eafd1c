package fwguard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/poll"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// computedTries bounds the wait when only a computed value is as before, at about three
// seconds. A status may rightly go from "ready" through "updating" back to "ready".
const computedTries = 6

// readBack calls Read until it shows what was planned. It also returns the last Read that showed an object.
func (w *write) readBack(ctx context.Context, written tftypes.Value) (outcome, reading) {
	gaps := w.gapsOf(ctx, written)
	var last reading
	var shown outcome
	var failure error
	staleTries := 0
	poll.Until(ctx, w.options.timeout, func(ctx context.Context) bool {
		seen := w.readAfter(ctx, gaps)
		if seen.err != nil {
			failure = seen.err
			return false
		}
		// What only the write returns, such as a password under NotReturned, outlives a refresh.
		refresh := matcher{ctx: ctx, emptyIsNull: w.options.emptyIsNull, reading: true, removed: w.removed}
		last = seen
		shown = w.againstPlan(ctx, refresh.reconcile(w.root, gaps.withPriors(), seen.object).value)
		if !isSettled(shown) {
			return false
		}
		if !seen.stale {
			return true
		}
		staleTries++
		return len(gaps.nodes) == 0 && staleTries >= computedTries
	})
	if !exists(last.object) {
		w.diags.AddError("The object could not be read back",
			fmt.Sprintf("The object was written, and is kept in the state, but it could not be read back: %v.", cmp.Or(failure, ctx.Err())))
		return differs(gaps.withOnlyID(tfvalue.Null)), last
	}
	filled := w.fill(ctx, gaps, last)
	both := blend{matcher: w.matcher(ctx), fresh: isSettled(shown) && !last.stale}
	blended := both.of(w.root, w.plan, filled, shown.value)
	if blended.IsFullyKnown() && !filled.IsFullyKnown() {
		blended = filled // Read's prior value for a gap has come in with a whole collection
	}
	return w.againstPlan(ctx, blended), last
}

// A blend takes the configured values from Read, so that a lost write fails, and the
// computed ones from whichever knows better.
type blend struct {
	matcher *matcher
	// fresh says that Read has shown the write.
	fresh bool
}

// of blends two states that were both reconciled with the plan, and so have its order.
func (b blend) of(n *node, plan, written, read tftypes.Value) tftypes.Value {
	if !exists(written) || !exists(plan) {
		return read
	}
	isComputed := !plan.IsKnown() || (n.computed && !n.optional)
	if isComputed {
		return b.computed(n, written, read)
	}
	if !tfvalue.Present(read) {
		return read
	}
	switch n.kind {
	case objectKind, mapKind:
		members := maps.Clone(tfvalue.Members(read))
		for key, member := range members {
			members[key] = b.of(n.child(key), tfvalue.Members(plan)[key], tfvalue.Members(written)[key], member)
		}
		return tftypes.NewValue(n.tfType, members)
	case listKind, setKind:
		return b.elements(n, plan, written, read)
	}
	return read
}

func (b blend) computed(n *node, written, read tftypes.Value) tftypes.Value {
	if !b.fresh || !written.IsFullyKnown() {
		return written
	}
	// Only the write may get to see a value, such as a new key's secret.
	blanked := isBlank(b.matcher, n, read) || lacksSecret(b.matcher, n, read)
	if blanked && !isBlank(b.matcher, n, written) {
		return written
	}
	return read
}

func (b blend) elements(n *node, plan, written, read tftypes.Value) tftypes.Value {
	elements := slices.Clone(tfvalue.Elements(read))
	if len(elements) != len(tfvalue.Elements(plan)) || len(elements) != len(tfvalue.Elements(written)) {
		return read
	}
	matchesPlan := func(v tftypes.Value) bool { return b.matcher.reconcile(n, plan, v).matches }
	if !n.isOrdered() && (!matchesPlan(read) || !matchesPlan(written)) {
		return read // the elements are in no common order
	}
	for i, element := range elements {
		elements[i] = b.of(n.elem, tfvalue.ElementAt(plan, i), tfvalue.ElementAt(written, i), element)
	}
	return tftypes.NewValue(n.tfType, elements)
}
