package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/testing/unruly"
	"github.com/tfsteady/tfsteady/internal/testing/widget"
)

func TestMain(m *testing.M) {
	unruly.ServeIfAsked()
	widget.ServeIfAsked()
	if os.Getenv("RUN_AS_COMMAND") != "" {
		main()
	}
	os.Exit(m.Run())
}

// sweepArgs lets the provider keep the network, so that the tests run on any system. It never uses it.
func sweepArgs(args ...string) []string {
	return append([]string{"sweep", os.Args[0], "-allow-network", "-env", unruly.Serve}, args...)
}

func sweepUnruly(args ...string) result { return invoke("", sweepArgs(args...)...) }

func write(t *testing.T, name, content string) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func (r result) want(t *testing.T, status int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Out+r.Err, text) {
			t.Errorf("no %q in:\n%s%s", text, r.Out, r.Err)
		}
	}
	if r.Status != status || strings.Contains(r.Out+r.Err, "\x1b") {
		t.Errorf("status %d, want %d and no escape:\n%q\n%q", r.Status, status, r.Out, r.Err)
	}
}

func TestSweepStatus(t *testing.T) {
	sweepUnruly("-resources", "unruly_sound").want(t, exitNone, "1 checked, 0 skipped; 0 findings", "sweep 1/1 unruly_sound")
	sweepUnruly("-resources", "unruly_echo, *_panics", "-parallelism", "1").want(t, exitFindings, "final_plan: .echo", `boom \x1b[2J`, " left\n")
	sweepUnruly("-resources", "unruly_sound", "-budget", "3").want(t, exitFindings, "raise -budget")
}

func TestSweepAsJSON(t *testing.T) {
	config := write(t, "provider.tf", "\ufeffprovider \"unruly\" {\r\n  token = \"hunter2\"\r\n}\r\n")
	r := sweepUnruly("-json", "-resources", "unruly_echo", "-provider-config", config)
	var report plantest.Report
	if err := json.Unmarshal([]byte(r.Out), &report); err != nil || report.Err() == nil || strings.Contains(r.Out, "hunter2") {
		t.Fatal(err, r)
	}
	r.want(t, exitFindings, `"trigger": ".size"`, `"skipped": []`)
}

func TestSweepBaseline(t *testing.T) {
	baseline := filepath.Join(t.TempDir(), "sweep.baseline")
	args := func(more ...string) []string {
		return append(more, "-resources", "unruly_echo,unruly_exits", "-baseline", baseline)
	}
	sweepUnruly(args()...).want(t, exitError, "-update-baseline writes it")
	sweepUnruly(args("-shard", "1/2", "-update-baseline")...).want(t, exitNone)
	sweepUnruly(args()...).want(t, exitFindings, "exit status 7")
	sweepUnruly(args("-shard", "2/2", "-update-baseline")...).want(t, exitNone)
	sweepUnruly(args()...).want(t, exitNone, "2 checked, 0 skipped; 0 findings")
}

func TestSweepFromFiles(t *testing.T) {
	broken := write(t, "broken.tf", "{")
	state := write(t, "terraform.tfstate", `{"version": 4, "resources": [
		{"mode": "managed", "type": "other_thing", "provider": "provider[\"example.test/a/other\"]", "instances": [{"attributes": {}}]},
		{"mode": "managed", "type": "unruly_sound", "provider": "provider[\"example.test/a/`+filepath.Base(os.Args[0])+`\"]",
			"instances": [{"schema_version": 5, "attributes": {"id": "1"}}]}]}`)
	sweepUnruly("-resources", "unruly_sound", "-configs", filepath.Dir(broken), "-state", state, "-example", "name=n").
		want(t, exitNone, "could not use broken.tf:1,1", "it cannot be read: the state has schema version 5")
}

func TestSweepMisuse(t *testing.T) {
	for want, args := range map[string][]string{
		`no resource type "unruly_x"; the nearest are unruly_echo`: {"-resources", "unruly_x"},
		"expected N/M":                     {"-shard", "0/2"},
		"-shard: 9 of 9 is empty":          {"-shard", "9/9"},
		"takes one provider binary":        {"another"},
		"-update-baseline needs -baseline": {"-update-baseline"},
		"-configs: open nowhere":           {"-configs", "nowhere"},
		"bad.tf:1,":                        {"-provider-config", write(t, "bad.tf", "provider {{")},
		"is no state of version 4":         {"-state", write(t, "state", "{}")},
		`no licence \x1b[2Jkey`:            {"-env", unruly.DieAtStart},
	} {
		r := sweepUnruly(args...)
		r.want(t, exitError, want)
		if r.Out != "" {
			t.Errorf("%s: printed %s", args, r.Out)
		}
	}
}

func TestProgressIsOneLineOnATerminal(t *testing.T) {
	var out, err strings.Builder
	terminal{out: &out, err: &err, redraws: true}.run(sweepArgs("-resources", "unruly_sound,unruly_echo"))
	if shown := err.String(); strings.Contains(shown, "\n") || strings.Count(shown, clearLine) != 3 || !strings.HasSuffix(shown, clearLine) {
		t.Errorf("%q", shown)
	}
}

func TestInterrupt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it looks into /proc")
	}
	pidFile := filepath.Join(t.TempDir(), "pid")
	temp, err := os.MkdirTemp("", "t") // t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(temp) })
	var out, errOut strings.Builder
	args := sweepArgs("-resources", "unruly_echo,unruly_hangs", "-parallelism", "1", "-timeout", "1h", "-env", "UNRULY_PID="+pidFile)
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	command.Env, command.Stdout, command.Stderr = []string{"RUN_AS_COMMAND=1", "TMPDIR=" + temp}, &out, &errOut
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	var pid []byte
	for ; len(pid) == 0; time.Sleep(10 * time.Millisecond) {
		pid, _ = os.ReadFile(pidFile)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = command.Wait() // the status is checked below

	result{Status: command.ProcessState.ExitCode(), Out: out.String(), Err: errOut.String()}.want(t, exitError, "unruly_echo.test: final_plan", "interrupted")
	files, _ := os.ReadDir(temp)
	if _, err := os.Stat("/proc/" + string(pid)); err == nil || len(files) > 0 {
		t.Errorf("process %s or files %v are left", pid, files)
	}
}
