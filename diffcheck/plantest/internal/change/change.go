// Package change makes Terraform's decision for one resource: what to do with it, and
// whether the provider's plans are consistent.
//
//	first, err := change.Plan(ctx, provider, request)               // with its unknowns
//	final, found, err := change.Final(ctx, provider, revealed, first) // during apply
package change

import (
	"context"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// Request is all that goes into planning one resource.
type Request struct {
	Schema *tfschema.Schema
	Prior  client.Object
	Config cty.Value
	// Marks say where the configuration holds what sensitive() has marked.
	Marks []cty.PathValueMarks

	Ignore      Ignored
	CreateFirst bool // create_before_destroy
	Triggered   bool // by replace_triggered_by
	Tainted     bool // its Create has failed, so it is replaced
}

// Marked returns a plan or a result with the configuration's marks.
func (r Request) Marked(v cty.Value) cty.Value {
	if len(r.Marks) == 0 {
		return v
	}
	return v.MarkWithPaths(r.Marks)
}

func (r Request) replacement() diffcheck.Action {
	if r.CreateFirst {
		return diffcheck.CreateThenDelete
	}
	return diffcheck.DeleteThenCreate
}

// Change is the plan for one resource.
type Change struct {
	Action  diffcheck.Action
	Planned client.Object
	// InPlace is what was planned before a replacement was decided.
	InPlace cty.Value
	// Forcing names the attributes that force the replacement.
	Forcing []string
	SDK     diffcheck.SDK
	// Invalid is where the plan breaks Terraform's rules.
	Invalid []diffcheck.Finding
}

// Replaces reports whether the action is one of the two replacements.
func (c Change) Replaces() bool {
	return c.Action == diffcheck.DeleteThenCreate || c.Action == diffcheck.CreateThenDelete
}

// IsLegacy reports whether the resource is SDKv2's.
func (c Change) IsLegacy() bool { return c.SDK == diffcheck.SDKv2 }

// Plan makes one of Terraform's two plans, after validation.
func Plan(ctx context.Context, provider *client.Client, r Request) (Change, error) {
	if r.Tainted && !r.Prior.Value.IsNull() {
		r.Prior = client.Object{Value: r.Schema.Null()}
		c, err := Decide(ctx, provider, r)
		c.Action = r.replacement()
		return c, err
	}
	c, err := Decide(ctx, provider, r)
	if err != nil || !c.Replaces() {
		return c, err
	}
	// The new object is planned from nothing, and without ignore_changes.
	nothing := client.Object{Value: r.Schema.Null(), Private: c.Planned.Private, Identity: c.Planned.Identity}
	answer, err := provider.Plan(ctx, r.Schema, nothing, r.Config)
	c.Planned = answer.Object
	return c, err
}

// Decide is Plan up to the action, in one request. For a replacement, Planned is not
// yet the new object.
func Decide(ctx context.Context, provider *client.Client, r Request) (Change, error) {
	prior := r.Prior.Value
	config := r.Ignore.InConfig(r.Schema, prior, r.Config)
	answer, err := provider.Plan(ctx, r.Schema, r.Prior, config)
	c := Change{SDK: SDKOf(answer)}
	if err != nil {
		return c, err
	}
	c.Invalid, err = r.Schema.Checks.Plan(prior, r.Marked(config), r.Marked(answer.Value))
	if err != nil {
		return c, err
	}
	c.Invalid = Judged(asUsersSeeThem(c.Invalid), c.SDK)
	if answer.Legacy {
		// SDKv2 may have changed what it was told to leave alone.
		answer.Value = r.Ignore.inPlan(prior, answer.Value)
	}
	c.Planned, c.InPlace = answer.Object, answer.Value
	if prior.IsNull() {
		c.Action = diffcheck.Create
		return c, nil
	}

	c.findForcing(r.Schema, prior, answer)
	replaces := (len(c.Forcing) > 0 || r.Triggered) && !Fatal(c.Invalid)
	switch {
	case replaces:
		c.Action = r.replacement()
	case ctyutil.SurelyEqual(prior, answer.Value):
		c.Action = diffcheck.NoOp
	default:
		c.Action = diffcheck.Update
	}
	return c, nil
}

// findForcing keeps the paths whose value does or may change. A write-only one has no
// value to compare, and always counts.
func (c *Change) findForcing(s *tfschema.Schema, prior cty.Value, answer client.Answer) {
	for _, path := range answer.RequiresReplace {
		before, hadIt := ctyutil.At(prior, path)
		after, hasIt := ctyutil.At(answer.Value, path)
		name := strings.TrimPrefix(tfmsg.WithoutIndexes(ctyutil.FormatPath(path)), ".")
		wasNull, isNull := !hadIt || before.IsNull(), !hasIt || after.IsNull()
		changes := wasNull != isNull || (!wasNull && !ctyutil.SurelyEqual(before, after))
		switch {
		case !hadIt && !hasIt:
			c.Invalid = append(c.Invalid, diffcheck.Finding{
				Check: diffcheck.CheckInvalidPlan, Message: tfmsg.NoSuchPath.Text(), Detail: "the path is " + name, Fault: diffcheck.FaultProvider, SDK: c.SDK,
			})
		case changes, s.Along(path, func(a *tfjson.SchemaAttribute) bool { return a.WriteOnly }):
			c.Forcing = append(c.Forcing, name)
		}
	}
	slices.Sort(c.Forcing)
	c.Forcing = slices.Compact(c.Forcing)
}

// Final makes the plan during apply, and returns what Terraform says of it.
func Final(ctx context.Context, provider *client.Client, r Request, first Change) (Change, []diffcheck.Finding, error) {
	// The prior object is deleted or set aside by now. One that has vanished was never
	// stored, and neither was its private state.
	if first.Replaces() || r.Prior.Value.IsNull() {
		r.Prior = client.Object{Value: r.Schema.Null()}
	}
	final, err := Plan(ctx, provider, r)
	if err != nil {
		return final, nil, err
	}
	found, err := Compare(r, first, final)
	return final, found, err
}

// Compare returns what Terraform says of the plan made during apply.
func Compare(r Request, first, final Change) ([]diffcheck.Finding, error) {
	if Fatal(final.Invalid) {
		return final.Invalid, nil
	}
	values, err := r.Schema.Checks.FinalPlan(r.Marked(first.Planned.Value), r.Marked(final.Planned.Value))
	actions := diffcheck.Actions(first.Action, final.Action)
	if len(actions) > 0 && final.Replaces() {
		actions[0].Detail = "replacement is forced by " + strings.Join(final.Forcing, ", ")
		// The ID of the new object is unknown for that reason alone.
		for i, f := range values {
			if f.Cause == diffcheck.CauseKnownBecameUnknown {
				values[i].Cause = diffcheck.CauseReplacementChanged
			}
		}
	}
	return slices.Concat(final.Invalid, Judged(actions, final.SDK), Judged(values, final.SDK)), err
}

// Unstable plans r again, up to times, and reports the first answer that is not first's.
func Unstable(ctx context.Context, provider *client.Client, r Request, first Change, times int) ([]diffcheck.Finding, error) {
	if r.Tainted {
		return nil, nil
	}
	for range times {
		again, err := Decide(ctx, provider, r)
		if err != nil {
			return nil, err
		}
		if again.Action == first.Action && again.InPlace.RawEquals(first.InPlace) {
			continue
		}
		found := Differences(r, first.InPlace, again.InPlace)
		for i, f := range found {
			// The values differ from run to run, so they stay out of the message.
			found[i] = diffcheck.Finding{
				Check: diffcheck.CheckUnstablePlan, Path: f.Redacted().Path, Message: "the same input was planned in two ways",
				Fault: diffcheck.FaultProvider, SDK: first.SDK, Detail: f.Redacted().Message,
			}
		}
		return slices.CompactFunc(found, func(a, b diffcheck.Finding) bool { return a.Path == b.Path }), nil
	}
	return nil, nil
}
