package fwguard

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// A respeller keeps a null that the wrapper has stored from counting as a change.
//
// An import finds note = "", and stores null, since Read does not see the configuration.
// If that says note = "", Terraform insists on an update. It only respells the state:
// without the wrapper nothing would be planned, so it must replace and write nothing.
type respeller struct {
	matcher matcher
	noted   record
}

func newRespeller(ctx context.Context, chosen options, noted record) *respeller {
	return &respeller{matcher: matcher{ctx: ctx, emptyIsNull: chosen.emptyIsNull}, noted: noted}
}

// apiHas reports whether the API has the planned value already, where null is stored.
func (r *respeller) apiHas(n *node, planned tftypes.Value) bool {
	if n.rules.serverChooses && r.noted.answers[chosenKey(n, planned)] != 0 {
		return true
	}
	how := r.noted.answers[n.path]
	if how == answeredEmpty {
		return r.matcher.standsForNull(n, planned)
	}
	// The API has answered null. Where that is the configuration's own null, this is an edit.
	if how == 0 || r.noted.written {
		return false
	}
	return r.matcher.mayComeBackNull(n, planned)
}

// respell returns the prior value with the planned spelling for each such null, and
// whether there is one.
func (r *respeller) respell(n *node, prior, planned tftypes.Value) (tftypes.Value, bool) {
	if len(r.noted.answers) == 0 || !exists(prior) || !tfvalue.Present(planned) {
		return prior, false
	}
	if prior.IsNull() && r.apiHas(n, planned) {
		return planned, true
	}
	switch n.kind {
	case objectKind, mapKind:
		return r.respellMembers(n, prior, planned)
	case listKind, setKind:
		return r.respellElements(n, prior, planned)
	}
	return prior, false
}

func (r *respeller) respellMembers(n *node, prior, planned tftypes.Value) (tftypes.Value, bool) {
	before, after := tfvalue.Members(prior), tfvalue.Members(planned)
	var members map[string]tftypes.Value // made only if something changes
	for key, member := range before {
		respelled, changed := r.respell(n.child(key), member, after[key])
		if !changed {
			continue
		}
		if members == nil {
			members = maps.Clone(before)
		}
		members[key] = respelled
	}
	if members == nil {
		return prior, false
	}
	return tftypes.NewValue(n.tfType, members), true
}

func (r *respeller) respellElements(n *node, prior, planned tftypes.Value) (tftypes.Value, bool) {
	before, after := tfvalue.Elements(prior), tfvalue.Elements(planned)
	var pairs *pairing
	if n.kind == setKind {
		loose := matcher{ctx: r.matcher.ctx, emptyIsNull: true}
		pairs = loose.pair(n.elem, after, before)
	}
	var elements []tftypes.Value // made only if something changes
	for i, element := range before {
		partner := i
		if pairs != nil {
			partner = pairs.wantOf[i]
		}
		if partner == none || partner >= len(after) {
			continue
		}
		respelled, changed := r.respell(n.elem, element, after[partner])
		if !changed {
			continue
		}
		if elements == nil {
			elements = slices.Clone(before)
		}
		elements[i] = respelled
	}
	if elements == nil {
		return prior, false
	}
	return tftypes.NewValue(n.tfType, elements), true
}

// onlyRespells reports whether the plan, which is whole.want, changes the value at a path
// in its spelling alone. It is false for a value that stays: that forces no replacement
// anyway, unless it is write-only.
func (r *respeller) onlyRespells(root *node, whole place, at path.Path) bool {
	n, found := follow(root, whole, at)
	respelled, changed := r.respell(n, found.prior, found.want)
	if !changed || !found.config.IsFullyKnown() {
		return false
	}
	// Any unknown is then a computed value, which the framework has marked for this very update.
	literal := matcher{literal: true}
	return literal.reconcile(n, found.want, respelled).matches
}

// follow goes along a path. It stops at a set, since Terraform compares that as a whole.
func follow(n *node, at place, along path.Path) (*node, place) {
	for _, step := range along.Steps() {
		next, inner := n.elem, at
		switch step := step.(type) {
		case path.PathStepAttributeName:
			next, inner = n.named(string(step)), at.member("", string(step))
		case path.PathStepElementKeyString:
			inner = at.member("", string(step))
		case path.PathStepElementKeyInt:
			inner = at.element(int(step))
		}
		// The null that was respelled may be that of a whole object.
		if next == nil || n.kind == setKind || at.prior.IsNull() {
			break
		}
		n, at = next, inner
	}
	return n, at
}
