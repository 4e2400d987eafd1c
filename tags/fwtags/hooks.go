package fwtags

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tagcore"
	"github.com/tfsteady/tfsteady/internal/taghook"
	"github.com/tfsteady/tfsteady/tags"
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
	return taghook.Close(p), nil
}

// Changes returns what Create or Update has to send to the cloud. prior is nil
// in Create. Both must then store tags and tags_all as planned: see [KeepPlanned].
func Changes(_ context.Context, p tags.Policy, plan tfsdk.Plan, prior *tfsdk.State) (change tags.Change, diags diag.Diagnostics) {
	diags = resourceHook(p, plan.Raw, func(p *tagcore.Policy, planned object) error {
		own, err := planned.layer(p.Attribute())
		var before *tagcore.State
		if err == nil && prior != nil {
			before, _, err = priorState(p, prior.Raw)
		}
		if err != nil {
			return err
		}
		c, err := p.Change(before, own)
		change = tags.Change(c)
		return err
	})
	return change, diags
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
func Set(_ context.Context, p tags.Policy, prior tfsdk.State, next *tfsdk.State, remote map[string]string) diag.Diagnostics {
	return editState(p, next, func(p *tagcore.Policy, state object) error {
		before, old, err := priorState(p, prior.Raw)
		if err != nil {
			return err
		}
		if before == nil {
			before, old = &tagcore.State{}, object{ty: state.ty}
		}
		name := p.Attribute()
		own, err := old.layer(name)
		if err != nil {
			return err
		}
		after, err := p.Read(*before, remote)
		if err != nil {
			return err
		}
		state.put(p.AllAttribute(), after.All, own, nil)

		// Null elements, and null against empty, are differences to Terraform.
		was, existed := old.attrs[name]
		if existed && !was.IsNull() && maps.Equal(after.Tags, before.Tags) {
			state.attrs[name] = was
			return nil
		}
		nulls := map[string]tftypes.Value{}
		for _, t := range own.Tags {
			if t.Value.IsNull() {
				nulls[t.Key] = tftypes.NewValue(tftypes.String, nil)
			}
		}
		state.put(name, after.Tags, own, nulls)
		computed := next.Schema != nil && next.Schema.GetAttributes()[name].IsComputed()
		if len(after.Tags) == 0 && was.IsNull() && !computed {
			state.attrs[name] = tftypes.NewValue(state.ty.AttributeTypes[name], nil)
		}
		return nil
	})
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
