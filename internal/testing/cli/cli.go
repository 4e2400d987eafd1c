// Package cli drives OpenTofu and Terraform for this module's tests. Nothing in
// it needs a network: the provider comes from a dev_overrides folder, or from
// the test's own process.
package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// Names are the CLIs. Each is found on PATH, or in the variable TFSTEADY_TOFU or
// TFSTEADY_TERRAFORM.
var Names = []string{"tofu", Terraform}

// Terraform is the name of the CLI that has resource identities.
const Terraform = "terraform"

// Find returns the path of a CLI, for one of the many tests that need one. Together they
// take minutes, so they are skipped unless TFSTEADY_REQUIRE_CLI is set.
func Find(t testing.TB, name string) string {
	t.Helper()
	if !IsSampled(t, name) {
		t.Skipf("skipping the test under %s: it is not in the sample", name)
	}
	return FindForMany(t, name)
}

// FindForMany is Find for a test whose subtests each ask [IsSampled].
func FindForMany(t testing.TB, name string) string {
	t.Helper()
	if !Required() {
		t.Skipf("skipping the test under %s: set TFSTEADY_REQUIRE_CLI=1 to run it", name)
	}
	return FindForSample(t, name)
}

// IsSampled is false for seven in eight tests under OpenTofu if TFSTEADY_SAMPLE_TOFU is set.
// The two CLIs rarely differ, and OpenTofu takes longer to start.
func IsSampled(t testing.TB, name string) bool {
	if name == Terraform || os.Getenv("TFSTEADY_SAMPLE_TOFU") == "" {
		return true
	}
	return crc32.ChecksumIEEE([]byte(t.Name()))%8 == 0
}

// Required reports whether every test under a CLI is to run, and to fail without one.
func Required() bool { return os.Getenv("TFSTEADY_REQUIRE_CLI") != "" }

// FindForSample is Find for the few tests that run whenever a CLI is there, but for -short.
func FindForSample(t testing.TB, name string) string {
	t.Helper()
	variable := "TFSTEADY_" + strings.ToUpper(name)
	given := os.Getenv(variable)
	path, err := exec.LookPath(cmp.Or(given, name))
	switch {
	case err != nil && (given != "" || Required()):
		t.Fatalf("cannot run %s (put it on PATH or in %s): %v", name, variable, err)
	case err != nil:
		t.Skipf("skipping the test under %s (put it on PATH or in %s): %v", name, variable, err)
	case testing.Short() && !Required():
		t.Skipf("skipping the test under %s: -short is set", name)
	}
	return path
}

// Provider is a provider binary.
type Provider struct{ Name, Dir string }

func (p Provider) source() string { return "tfsteady.test/examples/" + p.Name }

// Path is that of the binary.
func (p Provider) Path() string {
	file := filepath.Join(p.Dir, "terraform-provider-"+p.Name)
	if runtime.GOOS == "windows" {
		return file + ".exe"
	}
	return file
}

// Build compiles the main package pkg as the provider called name.
func Build(t testing.TB, name, pkg string) Provider {
	t.Helper()
	p := Provider{Name: name, Dir: t.TempDir()}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", p.Path(), pkg).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", pkg, err, out)
	}
	return p
}

// Workspace is a working directory with its state.
type Workspace struct {
	// Env is added to the environment of the CLI and the provider.
	Env map[string]string
	// The embedded client is for what the methods do not cover.
	*tfexec.Terraform

	provider Provider
	attached tfexec.ReattachInfo
	steps    int
}

// NewWorkspace makes an empty workspace.
func NewWorkspace(t testing.TB, binary string, p Provider) *Workspace {
	t.Helper()
	tf, err := tfexec.NewTerraform(t.TempDir(), binary)
	if err != nil {
		t.Fatal(err)
	}
	return &Workspace{Env: map[string]string{}, Terraform: tf, provider: p}
}

// Configure writes the next step's configuration, with an import block for each
// address in imports. Each unknown(v) in it becomes the output of a new terraform_data.
func (w *Workspace) Configure(config string, imports map[string]string) error {
	w.steps++
	config, err := rewrite(config, fmt.Sprint("step", w.steps), imports)
	if err != nil {
		return err
	}
	source := w.provider.source()
	for name, text := range map[string]string{
		"main.tf":      config,
		"providers.tf": fmt.Sprintf("terraform {\n required_providers {\n  %s = { source = %q }\n }\n}\n", w.provider.Name, source),
		"cli.tfrc":     fmt.Sprintf("provider_installation {\n dev_overrides {\n  %q = %q\n }\n}\n", source, cmp.Or(w.provider.Dir, w.WorkingDir())),
	} {
		if err := os.WriteFile(filepath.Join(w.WorkingDir(), name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	// Only this environment is passed on, so no cloud's credentials reach a provider.
	env := map[string]string{
		"CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": filepath.Join(w.WorkingDir(), "cli.tfrc"), "HOME": w.WorkingDir(),
		"TF_DISABLE_PLUGIN_TLS": "1", "GOGC": "800", "PATH": os.Getenv("PATH"), "SYSTEMROOT": os.Getenv("SYSTEMROOT"),
	}
	maps.Copy(env, w.Env)
	return w.SetEnv(tfexec.CleanEnv(env))
}

// PlanFile is where [Workspace.Actions] saves the plan.
const PlanFile = "saved.tfplan"

var actions = map[string]diffcheck.Action{
	"noop": diffcheck.NoOp, "import": diffcheck.NoOp, "create": diffcheck.Create, "update": diffcheck.Update,
	"replace": diffcheck.DeleteThenCreate, "delete": diffcheck.Delete, "read": diffcheck.Read, "move": diffcheck.NoOp,
}

// Actions plans, and returns the actions other than NoOp by address.
func (w *Workspace) Actions(ctx context.Context) (map[string]diffcheck.Action, error) {
	var out bytes.Buffer
	_, err := w.PlanJSON(ctx, &out, tfexec.Out(PlanFile), tfexec.Reattach(w.attached))
	planned := map[string]diffcheck.Action{}
	for dec := json.NewDecoder(&out); dec.More(); {
		var event struct {
			Type       string
			Diagnostic struct{ Severity, Summary, Detail string }
			Change     struct {
				Action   string
				Resource struct{ Addr string }
			}
		}
		if decodeErr := dec.Decode(&event); decodeErr != nil {
			return nil, errors.Join(err, decodeErr)
		}
		if d := event.Diagnostic; d.Severity == "error" {
			err = errors.Join(err, fmt.Errorf("%s: %s", d.Summary, d.Detail))
		}
		address, action := event.Change.Resource.Addr, actions[event.Change.Action]
		if event.Type == "planned_change" && action != diffcheck.NoOp && !strings.HasPrefix(address, "terraform_data.") {
			planned[address] = action
		}
	}
	return planned, err
}

// ShowSaved returns the plan of the last [Workspace.Actions] as users see it.
func (w *Workspace) ShowSaved(ctx context.Context) (string, error) {
	return w.ShowPlanFileRaw(ctx, PlanFile, tfexec.Reattach(w.attached))
}

// ApplySaved applies the plan of the last [Workspace.Actions]. The error holds the CLI's text.
func (w *Workspace) ApplySaved(ctx context.Context) error {
	return w.Apply(ctx, tfexec.DirOrPlan(PlanFile), tfexec.Reattach(w.attached))
}

// State returns each resource's attributes as JSON, by address.
func (w *Workspace) State() (map[string]json.RawMessage, error) {
	data, err := os.ReadFile(filepath.Join(w.WorkingDir(), "terraform.tfstate"))
	if err != nil {
		return nil, err
	}
	var file struct {
		Resources []struct {
			Type, Name string
			Instances  []struct{ Attributes json.RawMessage }
		}
	}
	err = json.Unmarshal(data, &file)
	state := map[string]json.RawMessage{}
	for _, r := range file.Resources {
		for _, instance := range r.Instances {
			state[r.Type+"."+r.Name] = instance.Attributes
		}
	}
	return state, err
}

// Seed replaces the state by one resource, whose attributes are JSON of this schema version.
func (w *Workspace) Seed(address, attributes string, version int64) error {
	resourceType, name, _ := strings.Cut(address, ".")
	const file = `{"version": 4, "serial": 1, "resources": [{"mode": "managed", "type": %q, "name": %q, "provider": %q,
		"instances": [{"schema_version": %d, "attributes": %s}]}]}`
	text := fmt.Sprintf(file, resourceType, name, fmt.Sprintf("provider[%q]", w.provider.source()), version, attributes)
	return os.WriteFile(filepath.Join(w.WorkingDir(), "terraform.tfstate"), []byte(text), 0o600)
}
