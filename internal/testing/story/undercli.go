package story

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsteady/tfsteady/internal/testing/cli"
)

// UnderCLI tells the story through the CLI of this name.
func (s Story) UnderCLI(t *testing.T, name string) error {
	t.Helper()
	w := cli.NewWorkspace(t, cli.Find(t, name), cli.Provider{Name: "acme"})
	factory := s.Server
	for i, step := range s.Steps {
		if step.Server != nil {
			factory = step.Server
		}
		server, err := factory()
		if err != nil {
			return err
		}
		w.Attach(t, server)
		if err := prepare(w, step); err != nil {
			return err
		}
		if err := step.judge(i, apply(t, w, step)); err != nil {
			return err
		}
	}
	return nil
}

func prepare(w *cli.Workspace, step Step) error {
	if step.Before != nil {
		step.Before()
	}
	if step.Import != "" {
		if err := os.RemoveAll(filepath.Join(w.WorkingDir(), "terraform.tfstate")); err != nil {
			return err
		}
	}
	if step.State != "" {
		if err := w.Seed(Address, step.State, 0); err != nil {
			return err
		}
	}
	return w.Configure(step.config(), step.imports())
}

func apply(t *testing.T, w *cli.Workspace, step Step) (o Outcome) {
	var printed strings.Builder
	o.Planned, o.Err = w.Actions(t.Context())
	w.SetStdout(&printed)
	if o.Err == nil && step.ShowsPlan {
		var plan string
		plan, o.Err = w.ShowSaved(t.Context())
		printed.WriteString(plan)
	}
	if o.Err == nil {
		o.Err = w.ApplySaved(t.Context())
	}
	o.Printed = printed.String()
	if o.Err == nil {
		o.Next, o.Err = w.Actions(t.Context())
	}
	state, _ := w.State() // there is none if the first plan failed
	o.State = state[Address]
	return o
}
