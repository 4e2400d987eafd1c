package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the output in docs/walkthrough.md")

var (
	fenced = regexp.MustCompile("(?s)```(diff|console)\n(.*?)```")
	sign   = regexp.MustCompile(`(?m)^[ +-]`)
)

// The walk-through's edits are made, its commands are run, and its output must be theirs.
func TestWalkthrough(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the provider")
	}
	root, _ := filepath.Abs("../..")
	name := filepath.Join(root, "docs", "walkthrough.md")
	w := walkthrough{t: t, root: root, original: filepath.Join(root, "examples", "terraform-provider-acme", "main.go"), dir: t.TempDir()}
	page := w.read(name)
	w.source = w.read(w.original)
	t.Chdir(w.dir)

	rewritten := fenced.ReplaceAllStringFunc(page, func(block string) string {
		parts := fenced.FindStringSubmatch(block)
		if parts[1] == "diff" {
			w.edit(parts[2])
			return block
		}
		return "```console\n" + w.run(parts[2]) + "```"
	})
	if *update {
		w.write(name, rewritten)
	} else if rewritten != page || !w.passed {
		t.Errorf("the last sweep passed: %t; run with -update for this page:\n%s", w.passed, rewritten)
	}
}

type walkthrough struct {
	t                   *testing.T
	root, original, dir string
	source              string
	passed              bool
}

func (w *walkthrough) read(name string) string {
	data, err := os.ReadFile(name)
	if err != nil {
		w.t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func (w *walkthrough) write(name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

func (w *walkthrough) edit(diff string) {
	for hunk := range strings.SplitSeq(diff, "@@\n") {
		without := func(prefix string) string {
			return sign.ReplaceAllString(regexp.MustCompile(`(?m)^\`+prefix+`.*\n`).ReplaceAllString(hunk, ""), "")
		}
		if !strings.Contains(w.source, without("+")) {
			w.t.Fatalf("the source lacks:\n%s", without("+"))
		}
		w.source = strings.Replace(w.source, without("+"), without("-"), 1)
	}
}

func (w *walkthrough) run(session string) (transcript string) {
	for line := range strings.Lines(session) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		if !isCommand {
			continue
		}
		transcript += line
		switch args := strings.Fields(command); args[0] {
		case "go":
			w.build()
		case "cat":
			transcript += w.read(args[1])
		case "tfsteady":
			// The provider never uses the network. Allowing it lets the test run on any system.
			command, discards := strings.CutSuffix(command, ">/dev/null\n")
			r := invoke("", append(strings.Fields(command)[1:], "-allow-network")...)
			if !discards {
				transcript += r.Out
			}
			w.passed = r.Status == exitNone
		}
	}
	return transcript
}

func (w *walkthrough) build() {
	edited, overlay := filepath.Join(w.dir, "main.go"), filepath.Join(w.dir, "overlay.json")
	w.write(edited, w.source)
	w.write(overlay, fmt.Sprintf(`{"Replace": {%q: %q}}`, w.original, edited))
	build := exec.CommandContext(w.t.Context(), "go", "build", "-ldflags=-w", "-overlay", overlay, "-o", w.dir, "./examples/terraform-provider-acme")
	build.Dir = w.root
	if out, err := build.CombinedOutput(); err != nil {
		w.t.Fatalf("%v\n%s", err, out)
	}
}
