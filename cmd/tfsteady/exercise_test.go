package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/testing/unruly"
)

// exercising returns the arguments for a provider whose update keeps an unset size, and its API's folder.
func exercising(t *testing.T) (args []string, api, journal string) {
	config := write(t, "thing.tf", "variable \"size\" {}\nresource \"acme_thing\" \"x\" {\n  name = var.unique\n  size = var.size\n}\n")
	api, journal = t.TempDir(), filepath.Join(t.TempDir(), "journal")
	args = []string{"exercise", os.Args[0], "-configs", filepath.Dir(config), "-var", "size=4", "-env", "WIDGET_DIR=" + api, "-journal", journal, "-wait", "1ms"}
	return slices.Clip(args), api, journal
}

func wantObjects(t *testing.T, api, journal string, count int) {
	t.Helper()
	objects, _ := os.ReadDir(api)
	_, noJournal := os.Stat(journal)
	if len(objects) != count || (noJournal == nil) != (count > 0) {
		t.Errorf("the API has %v, want %d; the journal: %v", objects, count, noJournal)
	}
}

func TestExercise(t *testing.T) {
	args, api, journal := exercising(t)
	invoke("", args...).want(t, exitNone, "acme_thing.x: unset .size", "Add -apply")
	invoke("", append(args, "-apply")...).want(t, exitFindings, "edit:   unset .size", "write-lost", "exercise 1/1 acme_thing")
	baseline := filepath.Join(t.TempDir(), "baseline")
	invoke("", append(args, "-apply", "-baseline", baseline, "-update-baseline")...).want(t, exitNone)
	invoke("", append(args, "-apply", "-baseline", baseline, "-json")...).want(t, exitNone, `"accepted": true`)
	invoke("", append(args, "-skip", "acme_thing.sise")...).want(t, exitError, `-skip acme_thing.sise: there is no attribute`)
	invoke("", append(args, "-env", "WIDGET_NOT_SET")...).want(t, exitError, "WIDGET_NOT_SET is not set")

	t.Setenv("WIDGET_TOKEN", "not-the-token")
	invoke("", append(args, "-apply", "-env", "WIDGET_TOKEN")...).want(t, exitError, "401 Unauthorized: (sensitive value)")
	wantObjects(t, api, journal, 0)
}

// during starts the command, and returns it once its provider has written the file signal.
func during(t *testing.T, signal string, args ...string) *exec.Cmd {
	if runtime.GOOS == "windows" {
		t.Skip("it sends signals")
	}
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	command.Env = append(os.Environ(), "RUN_AS_COMMAND=1")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for _, err := os.Stat(signal); err != nil; _, err = os.Stat(signal) {
		time.Sleep(10 * time.Millisecond)
	}
	return command
}

func TestExerciseCleansUpAfterASignal(t *testing.T) {
	for name, signals := range map[string][]os.Signal{"Ctrl-C": {os.Interrupt}, "twice": {os.Interrupt, os.Interrupt}, "kill -9": {os.Kill}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args, api, journal := exercising(t)
			updating := filepath.Join(t.TempDir(), "updating")
			args = slices.Clip(append(args, "-env", "WIDGET_HANG="+updating))
			command := during(t, updating, append(args, "-apply")...)
			for _, signal := range signals {
				if err := command.Process.Signal(signal); err != nil {
					t.Fatal(err)
				}
				time.Sleep(200 * time.Millisecond)
			}
			_ = command.Wait() // its status is looked at below
			if name == "Ctrl-C" {
				result{Status: command.ProcessState.ExitCode()}.want(t, exitError)
				wantObjects(t, api, journal, 0)
				return
			}
			wantObjects(t, api, journal, 1)
			invoke("", append(args, "-apply")...).want(t, exitError, "destroy what it holds with -clean")
			invoke("", append(args, "-clean")...).want(t, exitNone, "1 destroyed, 0 left")
			wantObjects(t, api, journal, 0)
		})
	}
}

func TestUpgrade(t *testing.T) {
	release := func(version string) string {
		name := filepath.Join(t.TempDir(), "terraform-provider-unruly_v"+version)
		if err := os.Symlink(os.Args[0], name); err != nil {
			t.Skip(err)
		}
		return name
	}
	args := []string{"upgrade", "-allow-network", "-env", unruly.Serve, "-resources", "unruly_sound"}
	invoke("", append(args, release("1.9.0"), release("1.10.0"))...).want(t, exitNone, "upgraded states for 1")
	invoke("", append(args, release("1.10.0"), release("1.9.0"))...).want(t, exitError, "wrong order")
	invoke("", append(args, os.Args[0])...).want(t, exitError, "two provider binaries")
}

func TestShardsUpdateOneBaselineAtOnce(t *testing.T) {
	flags := &searchFlags{baseline: filepath.Join(t.TempDir(), "baseline"), updateBaseline: true}
	var shards sync.WaitGroup
	for i := range 8 {
		shards.Add(1)
		go func() {
			defer shards.Done()
			name := fmt.Sprint("acme_", i)
			if err := flags.writeBaseline(t.Context(), &plantest.Report{Swept: []string{name}, Skipped: []plantest.Skip{{Resource: name}}}); err != nil {
				t.Error(err)
			}
		}()
	}
	shards.Wait()
	content, err := os.ReadFile(flags.baseline)
	if files, _ := os.ReadDir(filepath.Dir(flags.baseline)); err != nil || len(files) != 1 || bytes.Count(content, []byte("not_covered")) != 8 {
		t.Errorf("%v, %v\n%s", err, files, content)
	}
}

func TestEveryInputFeedsTheRedactor(t *testing.T) {
	// OpenTofu names the provider in each instance if that has for_each.
	state := write(t, "terraform.tfstate", `{"version": 4, "resources": [{"mode": "managed", "type": "unruly_echo", "name": "a", "instances": [{
		"provider": "provider[\"example.test/a/`+strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")+`\"].by[\"a\"]",
		"attributes": {"id": "1", "name": "hunter2", "size": 1, "echo": "-1"}, "sensitive_attributes": [[{"type": "get_attr", "value": "name"}]]}]}]}`)
	for _, format := range []string{"-json=true", "-json=false"} {
		r := sweepUnruly(format, "-resources", "unruly_echo,unruly_reports", "-state", state, "-env", "UNRULY_PARENTS=hunter2-hunter2")
		r.want(t, exitFindings, "(sensitive value)")
		if strings.Contains(r.Out+r.Err, "hunter2") {
			t.Error(r.Out)
		}
	}
}

func TestConfigsAreReadOrNamed(t *testing.T) {
	const loop = `[for a in range(100) : [for b in range(100) : [for c in range(100) : [for d in range(100) : d]]]]`
	for name, content := range map[string]string{
		"loop.tf": `resource "unruly_sound" "a" { name = ` + loop + ` }`,
		"long.tf": `resource "unruly_sound" "a" { name = [` + strings.Repeat("1,", 1<<20) + `] }`,
		"a.TF":    "resource {",
		"cr.tf":   "# a comment\rresource {\r",
	} {
		sweepUnruly("-resources", "unruly_sound", "-configs", filepath.Dir(write(t, name, content))).want(t, exitNone, "could not use "+name)
	}
}
