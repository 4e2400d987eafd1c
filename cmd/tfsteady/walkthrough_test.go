package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the output in the walk-throughs, and the .out files")

var (
	fenced = regexp.MustCompile("(?s)```(diff|console)\n(.*?)```")
	sign   = regexp.MustCompile(`(?m)^[ +-]`)
	// The token differs from run to run.
	token = regexp.MustCompile(`default = "t[a-z2-7]{9}"`)
	// inJob matches the searches of the CI job.
	inJob = regexp.MustCompile(`- run: (tfsteady .*)`)
)

// Each walk-through's edits are made, its commands are run as they are printed, and its output must be theirs.
func TestWalkthroughs(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it builds the providers, and needs sh")
	}
	for name, example := range map[string]string{"framework": "terraform-provider-acme-framework", "sdkv2": "terraform-provider-acme"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWalkthrough(t, example)
			file := "../../docs/walkthrough-" + name + ".md"
			page := w.read(file)
			rewritten := fenced.ReplaceAllStringFunc(page, w.follow)
			if *update {
				w.write(file, rewritten)
			} else if rewritten != page {
				t.Errorf("run with -update for this page:\n%s", rewritten)
			}
			job := inJob.FindAllStringSubmatch(w.read("../../docs/command.md"), -1)
			for _, step := range job {
				if out, err := w.shell(step[1]); err != nil {
					t.Errorf("the CI job is red at %s: %v\n%s", step[1], err, out)
				}
			}
			if len(job) == 0 {
				t.Error("the CI job runs nothing")
			}
		})
	}
}

type walkthrough struct {
	t *testing.T
	// dir is a copy of the example, in a copy of the module. bin has the command.
	dir, bin string
}

func newWalkthrough(t *testing.T, example string) walkthrough {
	root := t.TempDir()
	w := walkthrough{t: t, dir: filepath.Join(root, "examples", example), bin: t.TempDir()}
	w.check(os.CopyFS(w.dir, os.DirFS("../../examples/"+example)))
	for _, part := range []string{"go.mod", "go.sum", "diffcheck", "idnorm", "internal", "examples/provider"} {
		original, err := filepath.Abs("../../" + part)
		w.check(errors.Join(err, os.Symlink(original, filepath.Join(root, part))))
	}
	// The provider never uses the network. Allowing it lets the test run on any system.
	script := `case $1 in sweep | upgrade) set -- "$@" -allow-network ;; esac; RUN_AS_COMMAND=1 exec "$TEST_BINARY" "$@"`
	w.check(os.WriteFile(filepath.Join(w.bin, "tfsteady"), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	return w
}

func (w walkthrough) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w walkthrough) read(name string) string {
	data, err := os.ReadFile(name)
	w.check(err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func (w walkthrough) write(name, text string) { w.check(os.WriteFile(name, []byte(text), 0o600)) }

// follow returns a block of the page as it should be.
func (w walkthrough) follow(block string) string {
	parts := fenced.FindStringSubmatch(block)
	if parts[1] == "diff" {
		w.edit(parts[2])
		return block
	}
	var transcript string
	for line := range strings.Lines(parts[2]) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		if !isCommand {
			continue
		}
		out, err := w.shell(command)
		var exit *exec.ExitError
		if errors.As(err, &exit) && (exit.ExitCode() != exitFindings || strings.HasPrefix(command, "go ")) {
			w.t.Fatalf("%s%v\n%s", line, err, exit.Stderr)
		}
		transcript += line + token.ReplaceAllString(out, `default = "tk3vq7xw2a"`)
	}
	return "```console\n" + transcript + "```"
}

func (w walkthrough) edit(diff string) {
	name := filepath.Join(w.dir, "main.go")
	source := w.read(name)
	for hunk := range strings.SplitSeq(diff, "@@\n") {
		without := func(prefix string) string {
			return sign.ReplaceAllString(regexp.MustCompile(`(?m)^\`+prefix+`.*\n`).ReplaceAllString(hunk, ""), "")
		}
		if !strings.Contains(source, without("+")) {
			w.t.Fatalf("the source lacks:\n%s", without("+"))
		}
		source = strings.Replace(source, without("+"), without("-"), 1)
	}
	w.write(name, source)
}

func (w walkthrough) shell(line string) (string, error) {
	command := exec.CommandContext(w.t.Context(), "sh", "-c", line)
	command.Dir = w.dir
	command.Env = append(os.Environ(), "TEST_BINARY="+os.Args[0], "PATH="+w.bin+":"+os.Getenv("PATH"), "GOFLAGS=-ldflags=-w -buildvcs=false")
	out, err := command.Output()
	return string(out), err
}
