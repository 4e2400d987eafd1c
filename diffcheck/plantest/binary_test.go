package plantest_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/testing/unruly"
)

func TestMain(m *testing.M) {
	unruly.ServeIfAsked()
	os.Exit(m.Run())
}

// unrulyBinary may use the network, so that its tests run on any system. It never does by itself.
func unrulyBinary(env ...string) plantest.Provider {
	return plantest.Binary(os.Args[0], plantest.AllowNetwork(), plantest.Env(unruly.Serve), plantest.Env(env...))
}

func TestADeathCostsOneRequest(t *testing.T) {
	t.Parallel()
	// The faults of echo show only in a provider that has been configured again.
	report := sweep(t, unrulyBinary("UNRULY_NEEDS_CONFIGURING=1"), plantest.SweepOptions{
		Resources: []string{"unruly_e*", "unruly_goroutine", "unruly_panics"}, ProviderConfig: `provider "unruly" {}`,
	})
	const echo = `final_plan .echo: was cty.StringVal("-0"), but now cty.StringVal("-1")`
	equal(t, counted(report), []string{
		echo,
		"crash the provider died in PlanResourceChange: exit status 7", echo,
		"crash panic in PlanResourceChange: elsewhere", echo,
		"crash panic in PlanResourceChange: boom \x1b[2J", echo,
	})
	equal(t, skipped(report), nil)
	text := report.String()
	if !strings.Contains(text, "detail: github.com/tfsteady/tfsteady/internal/testing/unruly.provider.func") || strings.Contains(text, "\x1b") {
		t.Errorf("want the panic's site, and no control character:\n%s", text)
	}
}

// leftovers gives the providers a folder, and returns a check that they and their files are gone.
func leftovers(t *testing.T) (pidFile string, check func()) {
	t.Helper()
	pidFile = filepath.Join(t.TempDir(), "pid")
	dir, err := os.MkdirTemp("", "t") // t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)
	return pidFile, func() {
		t.Helper()
		files, _ := os.ReadDir(dir)
		pid, _ := os.ReadFile(pidFile)
		if _, err := os.Stat("/proc/" + string(pid) + "/status"); len(pid) == 0 || err == nil || len(files) > 0 {
			t.Errorf("process %q: %v; files: %v", pid, err, files)
		}
	}
}

func TestAHangIsKilled(t *testing.T) {
	pidFile, check := leftovers(t)
	report := sweep(t, unrulyBinary("UNRULY_PID="+pidFile), plantest.SweepOptions{
		Resources: []string{"unruly_hangs", "unruly_sound"}, Timeout: 18 * time.Second, Parallelism: 1,
	})
	check()
	if len(report.Skipped) != 1 || !strings.Contains(message(report.Err()), "unruly_hangs: the provider hangs") {
		t.Error(report)
	}
	equal(t, report.Swept, []string{"unruly_hangs", "unruly_sound"})
}

func TestCancellingKeepsWhatWasFinished(t *testing.T) {
	pidFile, check := leftovers(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for pid := []byte(nil); len(pid) == 0 && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			pid, _ = os.ReadFile(pidFile)
		}
		cancel()
	}()
	report, err := plantest.Sweep(ctx, unrulyBinary("UNRULY_PID="+pidFile), plantest.SweepOptions{
		Resources: []string{"unruly_echo", "unruly_hangs"}, Timeout: time.Hour, Parallelism: 1,
	})
	check()
	equal(t, fmt.Sprint(errors.Is(err, context.Canceled), report.Incomplete, report.Swept, len(counted(report))), "true true [unruly_echo] 1")
}

func TestWhatAProviderCanReach(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	t.Setenv("UNRULY_PARENTS", "leaked")
	env := plantest.Env(unruly.Serve, "UNRULY_LISTENER="+listener.Addr().String())
	opts := plantest.SweepOptions{Resources: []string{"unruly_reports"}}
	const rest = `, variable "", 0 files at home, 0 bytes of input`
	wantIn := func(text, want string) {
		t.Helper()
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}

	// Run needs its fake API.
	_, err = plantest.Run(t.Context(), plantest.Binary(os.Args[0], env), steps(`resource "unruly_reports" "a" { name = "a" }`)...)
	wantIn(message(err), "listener true"+rest)
	wantIn(sweep(t, plantest.Binary(os.Args[0], env, plantest.AllowNetwork()), opts).String(), "listener true"+rest)

	report, err := plantest.Sweep(t.Context(), plantest.Binary(os.Args[0], env), opts)
	if err != nil {
		wantIn(err.Error(), "plantest.AllowNetwork()")
		t.Skip("this system has no network namespaces")
	}
	wantIn(report.String(), "listener false"+rest)
}

func TestASweptProviderReachesNoUnixSocket(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux isolates a provider")
	}
	dir, err := os.MkdirTemp("", "t") // t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	env := plantest.Env(unruly.Serve, "UNRULY_NETWORK=unix", "UNRULY_LISTENER="+listener.Addr().String())
	opts := plantest.SweepOptions{Resources: []string{"unruly_reports"}}
	contains(t, sweep(t, plantest.Binary(os.Args[0], env, plantest.AllowNetwork()), opts).String(), "listener true")
	report, err := plantest.Sweep(t.Context(), plantest.Binary(os.Args[0], env), opts)
	if err != nil {
		t.Skip("this system has no network namespaces: ", err)
	}
	contains(t, report.String(), "listener false")
}

func TestAScenariosBinaryIsShutDownInTheCallersFolder(t *testing.T) {
	p := unrulyBinary("UNRULY_FAREWELL=farewell")
	t.Chdir(t.TempDir())
	plantest.Test(t, p, steps(`resource "unruly_sound" "a" { name = "a" }`)...)
	if _, err := os.Stat("farewell"); err != nil {
		t.Error(err)
	}
}

func TestBinariesThatDoNotStart(t *testing.T) {
	script := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(script, []byte("notes"), 0o600); err != nil {
		t.Fatal(err)
	}
	binary := func(path string, env ...string) plantest.Provider {
		return plantest.Binary(path, plantest.AllowNetwork(), plantest.Env(env...))
	}
	for want, p := range map[string]plantest.Provider{
		"the provider's binary: stat ": binary(script + ".missing"),
		"is a folder":                  binary(filepath.Dir(script)),
		"it is no Terraform provider":  binary(script),
		"it speaks plugin protocol 4":  binary(os.Args[0], unruly.OldProtocol),
		"it died at its start (exit status 3), or is no Terraform provider. Its last words: no licence": binary(os.Args[0], unruly.DieAtStart),
	} {
		if _, err := plantest.Sweep(t.Context(), p, plantest.SweepOptions{}); !strings.Contains(message(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestUpgradeFromABinary(t *testing.T) {
	t.Parallel()
	const config = `resource "unruly_sound" "a" { name = "a" }`
	next := sdkProvider(resources{"unruly_sound": sdkResource(fields{
		"name": text(required), "tier": text(forceNew, func(s *schema.Schema) { s.Default = "basic" }),
	}, nil)})
	var planned map[string]diffcheck.Action
	plantest.Test(t, unrulyBinary(), plantest.Step{Config: config}, plantest.Step{Config: config, Provider: &next, After: func(o plantest.Outcome) error {
		planned = o.Planned
		return nil
	}})
	equal(t, planned, map[string]diffcheck.Action{"unruly_sound.a": diffcheck.DeleteThenCreate})
}

func TestRunGoesOnAfterADeath(t *testing.T) {
	t.Parallel()
	config := "resource \"unruly_exits\" \"a\" { name = unknown(\"a\") }\nresource \"unruly_panics\" \"a\" { name = unknown(\"a\") }"
	report, err := plantest.Run(t.Context(), unrulyBinary(), steps(config)...)
	equal(t, message(err), "")
	equal(t, counted(report), []string{"crash the provider died in PlanResourceChange: exit status 7", "crash panic in PlanResourceChange: boom \x1b[2J"})
}
