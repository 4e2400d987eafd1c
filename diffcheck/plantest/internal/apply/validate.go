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

// validate is terraform validate: the provider is unconfigured, and every variable and
// resource is unknown.
func (w *walk) validate(ctx context.Context) error {
	blind := w.config.NewScope(config.Validating)
	for _, n := range w.config.Order {
		if err := w.validateOther(blind, n); err != nil {
			return w.run.Secrets.Error(err)
		}
	}
	if err := w.validateProviders(ctx, blind); err != nil {
		return err
	}
	return w.eachResource(ctx, func(n *config.Node) error {
		instance := config.AnyInstance(n)
		return w.at(instance.Address, func() error {
			if n.Resource.Provider == config.BuiltinProvider {
				_, _, err := w.evaluate(blind, instance)
				return err
			}
			return w.validateBlock(ctx, blind, instance)
		})
	})
}

// validateProviders leaves out a block that is empty, or that no resource uses, as Terraform does.
func (w *walk) validateProviders(ctx context.Context, blind *config.Scope) error {
	used := map[string]bool{}
	for _, n := range w.config.Order {
		if n.Resource != nil {
			used[n.Resource.Provider] = true
		}
	}
	for _, n := range w.config.Order {
		if n.Kind != config.Provider || n.IsEmpty || !used[n.Name] {
			continue
		}
		w.address = n.Name
		if err := w.validateBlock(ctx, blind, config.Instance{Node: n}); err != nil {
			return w.run.blame(n.Name, &ConfigureError{err})
		}
	}
	return nil
}

func (w *walk) validateBlock(ctx context.Context, blind *config.Scope, instance config.Instance) error {
	block, _, err := w.evaluate(blind, instance)
	if err != nil {
		return err
	}
	validator, err := w.providers.unconfigured(ctx)
	if err != nil {
		return err
	}
	w.listen(validator)
	check := func(v cty.Value) (diffcheck.SDK, error) { return "", validateAny(ctx, validator, instance.Node, v) }
	_, err = check(block)
	return w.findingIfOnlyUnknown(instance, block, err, check)
}

// validateOther evaluates what is no resource, and so might otherwise never be read.
func (w *walk) validateOther(blind *config.Scope, n *config.Node) error {
	if n.Resource != nil || n.Implied || n.Kind == config.Validation {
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
	switch n.Kind {
	case config.Provider:
		return c.ValidateProvider(ctx, block)
	case config.Data:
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
