package fwtags

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/fwplan"
	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags/internal/taghook"
)

// Configure returns the provider's policy: the options, and what its
// default_tags and ignore_tags blocks hold, known or not. Either block may be
// missing from the schema.
func Configure(_ context.Context, c tfsdk.Config, opts ...tags.Option) (tags.Policy, diag.Diagnostics) {
	p := taghook.New(opts)
	configure := func() (err error) {
		defer safe.Recover(&err, "fwtags.Configure")
		config, err := objectOf(c.Raw)
		if err != nil {
			return err
		}
		return p.Configure(config.get, hooks)
	}
	if err := configure(); err != nil {
		return tags.Policy{}, diag.Diagnostics{diag.NewErrorDiagnostic("Invalid default "+p.Attribute(), err.Error())}
	}
	return taghook.Wrap(p), nil
}

// Changes returns what Create or Update has to send to the cloud. prior is nil
// in Create. Both must then store tags and tags_all as planned: see [KeepPlanned].
//
// In Update, prior is &req.State, which is also what the framework stores after an error.
// Changes adds the new keys to its tags_all, so that a later apply can remove them.
func Changes(_ context.Context, p tags.Policy, plan tfsdk.Plan, prior *tfsdk.State) (change tags.Change, diags diag.Diagnostics) {
	diags = resourceHook(p, plan.Raw, func(p *tagcore.Policy, planned object) error {
		fitFlags(p, plan)
		own, err := planned.layer(p.Attribute())
		if err != nil {
			return err
		}
		var before *tagcore.State
		if prior != nil {
			before, _, err = priorState(p, prior.Raw)
		}
		if err != nil {
			return err
		}
		c, err := p.Change(before, own)
		change = tags.Change(c)
		if err == nil && before != nil && p.TracksKeys() {
			prepareForFailure(p, prior.Raw, before, c)
		}
		return err
	})
	return change, diags
}

// prepareForFailure notes the keys that are about to be set. After a failed Update they
// would look foreign, and stay for good if the user took the edit back.
//
// It edits the state's members in place. The framework starts resp.State as a shallow
// copy of req.State, so that reaches the response.
func prepareForFailure(p *tagcore.Policy, state tftypes.Value, before *tagcore.State, change tagcore.Change) {
	all := map[string]string{}
	addsKeys := false
	for key, value := range tagcore.AfterFailure(before, change.All) {
		isUnconfirmed := value == tagcore.Unconfirmed
		addsKeys = addsKeys || isUnconfirmed
		if isUnconfirmed && p.StringSet {
			key = tagcore.UnconfirmedMark + key
		}
		all[key] = value
	}
	if addsKeys {
		shared := object{ty: state.Type().(tftypes.Object), attrs: tfvalue.Members(state)}
		shared.put(p.AllAttribute(), all, tagcore.Layer{}, nil)
	}
}

// KeepPlanned puts the planned tags and tags_all back into next. Call it last in
// a Create or Update whose flattening writes the cloud's tags, which would fail
// the apply as soon as they include a default or a tag that the cloud added.
func KeepPlanned(_ context.Context, p tags.Policy, plan tfsdk.Plan, next *tfsdk.State) diag.Diagnostics {
	return editState(p, next, func(p *tagcore.Policy, state object) error {
		planned, err := objectOf(plan.Raw)
		for _, name := range []string{p.Attribute(), p.AllAttribute()} {
			if v, ok := planned.attrs[name]; ok && v.IsFullyKnown() {
				state.attrs[name] = v
			} else if err == nil {
				err = errors.New("the plan has no value for " + name + ": call fwtags.ModifyPlan from the resource's ModifyPlan")
			}
		}
		return err
	})
}

// Set stores tags and tags_all in next, given every tag that the cloud reports.
// Call it in Read only, after any flattening of your own; prior is the request's state.
//
// A tag that Terraform never set is not stored, except on import and under
// [tags.Exclusive]. A state with at most one attribute counts as an import, as does
// one that has been through [MarkImported].
func Set(_ context.Context, p tags.Policy, prior tfsdk.State, next *tfsdk.State, remote map[string]string) diag.Diagnostics {
	return editState(p, next, func(p *tagcore.Policy, state object) error {
		fitFlags(p, tfsdk.Plan(*next))
		old := object{ty: state.ty}
		if !prior.Raw.IsNull() {
			var err error
			old, err = objectOf(prior.Raw)
			if err != nil {
				return err
			}
		}
		after, imported, err := p.Read(old.get, old.holdsOnlyID(), remote)
		if err != nil {
			return err
		}
		own, err := old.layer(p.Attribute())
		if err != nil {
			return err
		}
		state.put(p.AllAttribute(), after.All, own, nil)

		computed := fwplan.Root(tfsdk.Plan(*next))[p.Attribute()].Computed()
		emptyForNull := computed
		if p.CreateOnly {
			// Only a prior value that is not null can stand for configured tags that
			// tags_all holds already. Later, a null stays, lest it show as drift.
			firstRead := imported || old.attrs[p.AllAttribute()].IsNull()
			emptyForNull = (computed && firstRead) || (imported && p.HasOthersThanDefaults(after.All))
		}
		putOwn(state, p.Attribute(), old, own, after.Tags, emptyForNull)
		return nil
	})
}

// putOwn stores the resource's own tags as much like the old ones as it can: null
// elements, and null against empty, are differences to Terraform.
func putOwn(state object, name string, old object, own tagcore.Layer, next map[string]string, emptyForNull bool) {
	was := old.attrs[name]
	before, _ := own.Known()
	switch {
	case !was.IsNull() && maps.Equal(next, before):
		state.attrs[name] = was
	case was.IsNull() && len(next) == 0 && !emptyForNull:
		state.attrs[name] = tfvalue.Null(state.ty.AttributeTypes[name])
	default:
		nulls := map[string]tftypes.Value{}
		for _, t := range own.Tags {
			if t.Value.IsNull() {
				nulls[t.Key] = tfvalue.Null(tftypes.String)
			}
		}
		state.put(name, next, own, nulls)
	}
}

// MarkImported tells the Read that follows that this is an import, so that it adopts
// the object's tags. Call it last in an ImportState that sets several attributes.
func MarkImported(_ context.Context, p tags.Policy, resp *resource.ImportStateResponse) {
	if resp == nil {
		return
	}
	diags := editState(p, &resp.State, func(p *tagcore.Policy, state object) error {
		state.put(p.AllAttribute(), map[string]string{tagcore.ImportMark: ""}, tagcore.Layer{}, nil)
		return nil
	})
	resp.Diagnostics.Append(diags...)
}

func editState(p tags.Policy, next *tfsdk.State, edit func(*tagcore.Policy, object) error) diag.Diagnostics {
	if next == nil {
		return diag.Diagnostics{diag.NewErrorDiagnostic("Missing state", "fwtags needs the response's state, &resp.State, and got nil.")}
	}
	if next.Raw.Type() != nil && next.Raw.IsNull() {
		return nil // the resource is gone, or was never created
	}
	return resourceHook(p, next.Raw, func(p *tagcore.Policy, state object) error {
		err := edit(p, state)
		if err == nil {
			next.Raw = state.raw()
		}
		return err
	})
}
