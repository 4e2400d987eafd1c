// Package scenario is the one table of scenarios for the example provider. Tests
// run it under each CLI and through plantest, and judge both by [Step.Verify].
package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// A Scenario is a life story. Its resource of interest is named x.
type Scenario struct {
	Name  string
	Type  string
	Steps []Step
}

// Address is that of the resource of interest.
func (s Scenario) Address() string { return s.Type + ".x" }

// A Step is one plan and apply, and what must come of it.
type Step struct {
	// Config is HCL in which unknown(v) is unknown at plan and v at apply.
	Config string
	Old    bool   // run the provider's earlier release
	Import string // the ID to import x from
	Before func(*cloud.Cloud) error

	Plans  diffcheck.Action // for x, if set
	Fails  string           // part of the error
	Drifts bool             // the next plan is not empty
	// State holds attributes of x as JSON, and Cloud checks the cloud.
	State string
	Cloud func(*cloud.Cloud) error
}

// Outcome is what came of a step.
type Outcome struct {
	Err           error
	Planned, Next map[string]diffcheck.Action // without NoOp
	State         map[string]json.RawMessage
}

// All returns the table.
func All() []Scenario { return slices.Concat(sets(), guards(), ids(), tagging()) }

// Imports is what step imports, by address.
func (s Scenario) Imports(step Step) map[string]string {
	if step.Import == "" {
		return nil
	}
	return map[string]string{s.Address(): step.Import}
}

// Verify judges the outcome of a step for the resource at address.
func (s Step) Verify(address string, o Outcome, c *cloud.Cloud) error {
	var errs []error
	switch {
	case s.Fails == "" && o.Err != nil:
		return o.Err
	case s.Fails != "" && o.Err == nil:
		return fmt.Errorf("it passed; want a failure with %q", s.Fails)
	case s.Fails != "" && !strings.Contains(strings.Join(strings.Fields(o.Err.Error()), " "), s.Fails):
		return fmt.Errorf("want a failure with %q, got: %w", s.Fails, o.Err)
	case s.Fails == "" && s.Drifts != (len(o.Next) > 0):
		errs = append(errs, fmt.Errorf("the next plan is %v", o.Next))
	}
	got, changes := o.Planned[address]
	if !changes {
		got = diffcheck.NoOp
	}
	if s.Plans != "" && got != s.Plans {
		errs = append(errs, fmt.Errorf("planned %s, want %s", got, s.Plans))
	}
	if s.State != "" {
		errs = append(errs, holds(o.State[address], s.State))
	}
	if s.Cloud != nil {
		errs = append(errs, s.Cloud(c))
	}
	return errors.Join(errs...)
}

func holds(state json.RawMessage, want string) error {
	var got, wanted map[string]any
	if err := errors.Join(json.Unmarshal(state, &got), json.Unmarshal([]byte(want), &wanted)); err != nil {
		return fmt.Errorf("state: %w", err)
	}
	for name := range got {
		if _, ok := wanted[name]; !ok {
			delete(got, name)
		}
	}
	if d := cmp.Diff(wanted, got); d != "" {
		return fmt.Errorf("state (-want +got):\n%s", d)
	}
	return nil
}

// object checks one aspect of an object in the cloud.
func object[T any](id string, aspect func(*cloud.Object) T, want T) func(*cloud.Cloud) error {
	return func(c *cloud.Cloud) error {
		o, err := c.Get(id)
		if err != nil {
			return err
		}
		if d := cmp.Diff(want, aspect(o), cmpopts.EquateEmpty(), cmpopts.SortSlices(func(a, b string) bool { return a < b })); d != "" {
			return fmt.Errorf("cloud (-want +got):\n%s", d)
		}
		return nil
	}
}

func absent(id string) func(*cloud.Cloud) error {
	return func(c *cloud.Cloud) error {
		if _, err := c.Get(id); !errors.Is(err, cloud.ErrNotFound) {
			return fmt.Errorf("%q exists", id)
		}
		return nil
	}
}

func both(a, b func(*cloud.Cloud) error) func(*cloud.Cloud) error {
	return func(c *cloud.Cloud) error { return errors.Join(a(c), b(c)) }
}

// story builds a scenario from steps whose Config is written short, with "; " for
// a line break: [PROVIDER BODY ||] BODY OF X [&& FURTHER BLOCKS]. A body of "-"
// removes x, and TYPE in the further blocks is its type.
func story(name, resourceType string, steps ...Step) Scenario {
	steps = slices.Clone(steps)
	for i := range steps {
		provider, body, hasProvider := strings.Cut(strings.ReplaceAll(steps[i].Config, "; ", "\n"), "||")
		if !hasProvider {
			provider, body = "", provider
		}
		body, rest, _ := strings.Cut(body, "&&")
		config := "provider \"example\" {\n" + provider + "\n}\n"
		if strings.TrimSpace(body) != "-" {
			config += fmt.Sprintf("resource %q \"x\" {\n%s\n}\n", resourceType, body)
		}
		steps[i].Config = config + strings.ReplaceAll(rest, "TYPE", resourceType) + "\n"
	}
	return Scenario{Name: strings.TrimPrefix(resourceType, "example_") + "/" + name, Type: resourceType, Steps: steps}
}
