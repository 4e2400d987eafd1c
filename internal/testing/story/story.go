// Package story takes one resource, acme_thing.x, through a few applies, and judges
// them alike in process and under each CLI. The provider runs in the test's own
// process, so a test can hold its fake API in a variable.
package story

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
)

// Address is that of the resource which a story is about.
const Address = "acme_thing.x"

// A Story is a provider and the steps to take with it.
type Story struct {
	Server Server
	Steps  []Step
}

// A Step is one plan and apply, and what must come of it. In its HCL, "; " ends a
// line, and unknown(v) is unknown at plan and v at apply.
type Step struct {
	Body     string // of the resource
	Provider string // the body of the provider block
	More     string // further blocks

	Server Server // the provider from this step on, as after an upgrade
	State  string // the resource's attributes as JSON, to start from
	Import string // the ID to import the resource from, into an empty state
	Before func()
	// ShowsPlan adds the plan, as a CLI shows it, to Outcome.Printed.
	ShowsPlan bool

	Plans  diffcheck.Action // if set
	Fails  string           // part of the error
	Drifts bool             // the next plan is not empty
	Holds  string           // some attributes of the new state, as JSON
	Check  func(Outcome) error
	// Any leaves the judgement to Check alone.
	Any bool
}

// Outcome is what came of a step.
type Outcome struct {
	Err           error
	Planned, Next map[string]diffcheck.Action
	State         json.RawMessage
	// Printed is what a CLI showed while it applied. In process, it is the provider's
	// warnings from the last apply.
	Printed string
}

// Everywhere judges a story in process and under each CLI. Each call of tell must
// start with a fresh API.
func Everywhere(t *testing.T, tell func() Story) {
	t.Helper()
	t.Run("in process", func(t *testing.T) {
		if err := tell().InProcess(t.Context()); err != nil {
			t.Error(err)
		}
	})
	UnderEachCLI(t, tell)
}

// UnderEachCLI is [Everywhere] for what only a real CLI can do.
func UnderEachCLI(t *testing.T, tell func() Story) {
	t.Helper()
	for _, name := range cli.Names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if err := tell().UnderCLI(t, name); err != nil {
				t.Error(err)
			}
		})
	}
}

func (s Step) config() string {
	config := fmt.Sprintf("provider \"acme\" {\n%s\n}\nresource \"acme_thing\" \"x\" {\n%s\n}\n%s\n", s.Provider, s.Body, s.More)
	return strings.ReplaceAll(config, "; ", "\n")
}

func (s Step) imports() map[string]string {
	if s.Import == "" {
		return nil
	}
	return map[string]string{Address: s.Import}
}

// judge returns what is wrong with the outcome of the step with this index.
func (s Step) judge(index int, o Outcome) error {
	err := errors.Join(s.judgeFailure(o), s.judgePlans(o), s.judgeState(o))
	if s.Any {
		err = nil
	}
	if err == nil && s.Check != nil {
		err = s.Check(o)
	}
	if err != nil {
		return fmt.Errorf("step %d: %w\n%s", index+1, err, s.config())
	}
	return nil
}

func (s Step) judgeFailure(o Outcome) error {
	switch {
	case s.Fails == "":
		return o.Err
	case o.Err == nil:
		return fmt.Errorf("it passed; want a failure with %q", s.Fails)
	case !strings.Contains(Unwrapped(o.Err.Error()), s.Fails):
		return fmt.Errorf("want a failure with %q, got: %w", s.Fails, o.Err)
	}
	return nil
}

func (s Step) judgePlans(o Outcome) error {
	if o.Err != nil {
		return nil
	}
	if s.Drifts != (len(o.Next) > 0) {
		return fmt.Errorf("the next plan is %v", o.Next)
	}
	if s.Plans != "" && o.Action() != s.Plans {
		return fmt.Errorf("planned %s, want %s", o.Action(), s.Plans)
	}
	return nil
}

func (s Step) judgeState(o Outcome) error {
	if s.Holds == "" {
		return nil
	}
	var got, want map[string]any
	if err := errors.Join(json.Unmarshal(o.State, &got), json.Unmarshal([]byte(s.Holds), &want)); err != nil {
		return fmt.Errorf("state: %w", err)
	}
	for name := range got {
		if _, wanted := want[name]; !wanted {
			delete(got, name)
		}
	}
	if difference := cmp.Diff(want, got); difference != "" {
		return fmt.Errorf("state (-want +got):\n%s", difference)
	}
	return nil
}

// Action is what the step planned for the resource.
func (o Outcome) Action() diffcheck.Action {
	if action, changes := o.Planned[Address]; changes {
		return action
	}
	return diffcheck.NoOp
}

// Unwrapped undoes a CLI's wrapping of lines.
func Unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }
