package apply

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
)

// validate is terraform validate: the provider is unconfigured, and every resource is
// unknown to the others.
func (w *walk) validate(ctx context.Context) error {
	blind := config.NewScope(config.Planning)
	for _, n := range w.config.Order {
		if err := w.validateOther(blind, n); err != nil {
			return w.run.Secrets.Error(err)
		}
	}
	validator := w.providers.spare
	w.listen(validator)
	return w.eachResource(func(n *config.Node) error {
		instance := config.AnyInstance(n)
		return w.at(instance.Address, func() error {
			block, _, err := w.evaluate(blind, instance)
			if err != nil || n.Resource.Provider == config.BuiltinProvider {
				return err
			}
			if err := validator.Revive(ctx); err != nil {
				return err
			}
			check := func(v cty.Value) (diffcheck.SDK, error) { return "", validateAny(ctx, validator, n, v) }
			_, err = check(block)
			return w.findingIfOnlyUnknown(instance, block, err, check)
		})
	})
}

// validateOther evaluates what is no resource, and so might otherwise never be read.
func (w *walk) validateOther(blind *config.Scope, n *config.Node) error {
	if n.Resource != nil || n.Implied {
		return nil
	}
	if n.Kind == config.Provider {
		_, _, err := w.evaluate(blind, config.Instance{Node: n})
		return err
	}
	v, err := blind.Value(n)
	if err == nil {
		w.run.Secrets.Note(nil, v)
	}
	return err
}

func validateAny(ctx context.Context, c *client.Client, n *config.Node, block cty.Value) error {
	if n.Kind == config.Data {
		return c.ValidateData(ctx, n.Schema, block)
	}
	return c.Validate(ctx, n.Schema, block)
}

// findingIfOnlyUnknown makes a finding of a refusal that goes away once the block is known.
func (w *walk) findingIfOnlyUnknown(instance config.Instance, block cty.Value, err error, retry func(known cty.Value) (diffcheck.SDK, error)) error {
	var refusal *client.Refusal
	if !errors.As(err, &refusal) || block.IsWhollyKnown() {
		return err
	}
	revealed, _, evalErr := w.evaluate(w.scope.Fork(config.Applying), instance)
	if evalErr != nil {
		return err
	}
	sdk, retryErr := retry(withStandIns(revealed))
	if retryErr != nil {
		return err
	}
	address := w.address
	if instance.Node.Kind == config.Provider {
		address = instance.Node.Name
	}
	return w.run.record(address, change.Refused(refusal, sdk)...)
}

// withStandIns fills in what only another resource's apply could reveal.
func withStandIns(block cty.Value) cty.Value {
	filled, _ := cty.Transform(block, func(_ cty.Path, v cty.Value) (cty.Value, error) { // the function never fails
		switch ty := v.Type(); {
		case v.IsKnown():
			return v, nil
		case ty == cty.String:
			return cty.StringVal("example"), nil
		case ty == cty.Number:
			return cty.NumberIntVal(1), nil
		case ty == cty.Bool:
			return cty.True, nil
		}
		return ctyutil.Zero(v.Type()), nil
	})
	return filled
}
