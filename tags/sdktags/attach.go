package sdktags

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
	"github.com/tfsteady/tfsteady/tags/internal/taghook"
)

// Attach hooks a finished resource up, and returns it. Create and Update then call
// [Changes], and Read calls [Set]. policy takes the resource's policy from the
// provider's meta, and opts are those that concern the schema. Any other option
// that the policy lacks fails the plan.
//
//   - It adds [Attribute] and [AllAttribute] where they are missing. If tags is
//     sensitive, so is tags_all.
//   - It runs [CustomizeDiff] after the resource's own.
//   - When Update fails, it keeps track of the tags that were to be removed, so
//     that the next apply removes them.
//   - Under [tags.CreateOnly] it makes the update that records the configured tags
//     after an import, without calling Update, which the resource need not have.
//   - It tells [Set] about an import, whatever the importer stores.
func Attach(r *schema.Resource, policy func(meta any) tags.Policy, opts ...tags.Option) *schema.Resource {
	if r == nil {
		return nil
	}
	a := attachment{policy: policy, opts: opts, shape: taghook.New(opts)}
	a.addAttributes(r)
	r.CustomizeDiff = a.planAfter(r.CustomizeDiff)
	a.wrapUpdate(r)
	a.wrapImporter(r)
	return r
}

// attachment is one call of Attach.
type attachment struct {
	policy func(meta any) tags.Policy
	opts   []tags.Option
	shape  *tagcore.Policy // what opts alone say
}

func (a attachment) addAttributes(r *schema.Resource) {
	updates := r.Update != nil || r.UpdateContext != nil || r.UpdateWithoutTimeout != nil //nolint:staticcheck // Providers still use Update.
	if !updates && a.withAttributes(r.SchemaMap(), updates)[a.shape.AllAttribute()].ForceNew {
		r.UpdateContext = schema.NoopContext // it only ever records the configured tags
	}
	if build := r.SchemaFunc; build != nil {
		r.SchemaFunc = func() map[string]*schema.Schema { return a.withAttributes(build(), updates) }
		return
	}
	r.Schema = a.withAttributes(r.Schema, updates)
}

// withAttributes edits only copies, since resources share schemas and attributes.
func (a attachment) withAttributes(original map[string]*schema.Schema, updates bool) map[string]*schema.Schema {
	own := *Attribute(a.opts...)
	if existing := original[a.shape.Attribute()]; existing != nil {
		own = *existing
	}
	all := *AllAttribute(a.opts...)
	if existing := original[a.shape.AllAttribute()]; existing != nil {
		all = *existing
	}
	own.Sensitive = own.Sensitive || a.shape.Sensitive
	all.Sensitive = all.Sensitive || own.Sensitive
	// Every hook takes this to mean CreateOnly, even if the policy does not say so.
	all.ForceNew = a.shape.CreateOnly || (own.ForceNew && !updates)
	// The plan then forces a replacement through tags_all, and the SDK takes an Update
	// only where some attribute can be updated.
	own.ForceNew = own.ForceNew && !all.ForceNew

	attributes := make(map[string]*schema.Schema, len(original)+2)
	maps.Copy(attributes, original)
	attributes[a.shape.Attribute()] = &own
	attributes[a.shape.AllAttribute()] = &all
	return attributes
}

func (a attachment) planAfter(own schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	plan := planner(a.policy, a.shape)
	if own == nil {
		return plan
	}
	return func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		if err := own(ctx, d, meta); err != nil {
			return err
		}
		return plan(ctx, d, meta)
	}
}

//nolint:staticcheck // Providers still use Update.
func (a attachment) wrapUpdate(r *schema.Resource) {
	if update := r.Update; update != nil {
		r.Update = func(d *schema.ResourceData, meta any) (err error) {
			a.update(d, meta, func() (failed bool) {
				err = update(d, meta)
				return err != nil
			})
			return err
		}
	}
	r.UpdateContext = a.guarded(r.UpdateContext)
	r.UpdateWithoutTimeout = a.guarded(r.UpdateWithoutTimeout)
}

func (a attachment) guarded(update schema.UpdateContextFunc) schema.UpdateContextFunc {
	if update == nil {
		return nil
	}
	return func(ctx context.Context, d *schema.ResourceData, meta any) (diags diag.Diagnostics) {
		a.update(d, meta, func() (failed bool) {
			diags = update(ctx, d, meta)
			return diags.HasError()
		})
		return diags
	}
}

// update runs the resource's own, whichever of the SDK's forms it has.
func (a attachment) update(d *schema.ResourceData, meta any, own func() (failed bool)) {
	if a.onlyRecords(d, meta) {
		return
	}
	if own() {
		a.afterFailure(d, meta)
		return
	}
	if d != nil {
		_ = sdkvalue.SetPrivate(d, unsettledKey, nil) // where that fails, Changes has failed first
	}
}

// onlyRecords reports an update of nothing but create-only tags, which the cloud has already.
func (a attachment) onlyRecords(d *schema.ResourceData, meta any) (only bool) {
	// After a panic the resource's own Update runs, and its hooks report the cause.
	_ = safe.Do("sdktags.Attach", func() {
		p, err := open(d, a.policy(meta))
		if err != nil || !p.CreateOnly {
			return
		}
		only = d.HasChange(p.Attribute()) && !d.HasChangesExcept(p.Attribute(), p.AllAttribute())
	})
	return only
}

//nolint:staticcheck // Providers still use State.
func (a attachment) wrapImporter(r *schema.Resource) {
	if r.Importer == nil {
		return
	}
	importer := *r.Importer // resources share these too
	r.Importer = &importer
	if state := importer.State; state != nil {
		importer.State = func(d *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
			results, err := state(d, meta)
			return results, errors.Join(err, a.markImported(d))
		}
	}
	if state := importer.StateContext; state != nil {
		importer.StateContext = func(ctx context.Context, d *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
			results, err := state(ctx, d, meta)
			return results, errors.Join(err, a.markImported(d))
		}
	}
}

func (a attachment) markImported(d *schema.ResourceData) (err error) {
	defer safe.Recover(&err, "sdktags.Attach")
	name := a.shape.AllAttribute()
	all, err := tagcore.ReadLayer(fromGet(d.Get(name)))
	if err != nil || len(all.Tags) > 0 {
		return err // the importer has read the tags itself
	}
	return set(d, name, forSet(a.shape, map[string]string{tagcore.ImportMark: ""}, tagcore.Layer{}))
}
