package binary

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
)

// process is one run of the executable. It is go-plugin's runner.Runner.
type process struct {
	cmd     *exec.Cmd
	dir     string // holds its home, its temporary files and its socket
	offline bool

	greeting       *io.PipeReader // standard output, for go-plugin
	stdout, stderr tail

	// go-plugin gets an empty standard error, since we read the real one.
	silence    *io.PipeReader
	endSilence *io.PipeWriter

	mu       sync.Mutex // orders starting and stopping
	stopped  bool
	startErr error
	exited   chan struct{}
}

// maxSocketDir leaves room for go-plugin's names within the 104 bytes of a socket's path.
const maxSocketDir = 40

func newProcess(path string, access client.Access) (*process, error) {
	parent := os.TempDir()
	if len(parent) > maxSocketDir && runtime.GOOS != "windows" {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "tfsteady")
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(path), dir: dir, offline: !access.Network, exited: make(chan struct{})}
	p.silence, p.endSilence = io.Pipe()
	if err := os.Mkdir(p.home(), 0o700); err != nil {
		p.removeFiles()
		return nil, err
	}
	// One that applies runs in the configuration's folder, as under the CLIs, and that is ours.
	if !access.Apply {
		p.cmd.Dir = p.home()
	}
	return p, nil
}

func (p *process) home() string { return filepath.Join(p.dir, "home") }

// The SDKs log at trace level by default, which more than doubles a request's cost.
var quietLogs = []string{
	"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_FRAMEWORK=off", "TF_LOG_SDK_HELPER_SCHEMA=off", "TF_LOG_SDK_MUX=off",
	"TF_LOG_PROVIDER=off",
}

func (p *process) setEnv(forPlugin, named []string) {
	// Providers spend much of a request collecting garbage.
	own := []string{"HOME=" + p.home(), "TMPDIR=" + p.dir, "GOGC=200"}
	if runtime.GOOS == "windows" {
		own = append(own, "USERPROFILE="+p.home(), "TEMP="+p.dir, "TMP="+p.dir)
	}
	// The provider's own logger listens to a variable with its name in it.
	name := ProviderName(p.cmd.Path)
	own = append(own, "TF_LOG_PROVIDER_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"=off")
	p.cmd.Env = slices.Concat(quietLogs, own, named, forPlugin)
}

// Start runs the executable, with no standard input.
func (p *process) Start(context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cmd.SysProcAttr, p.startErr = isolation(p.cmd.Path, p.offline)
	if p.stopped {
		p.startErr = context.Canceled
	}
	if p.startErr != nil {
		return p.startErr
	}
	var toPlugin *io.PipeWriter
	p.greeting, toPlugin = io.Pipe()
	p.cmd.Stdout = io.MultiWriter(&p.stdout, toPlugin)
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = time.Second // a child of the provider may keep the pipes open

	started := make(chan error)
	go func() {
		// Linux kills the process when the thread that started it ends, so that must last.
		// It also hands its filter on to the process, and must never run anything else.
		runtime.LockOSThread()
		defer close(p.exited)
		var err error
		if p.offline {
			err = forbidConnecting()
		}
		if err == nil {
			err = p.cmd.Start()
		}
		started <- err
		if err == nil {
			_ = p.cmd.Wait() // ProcessState says how it ended
			kill(p.cmd.Process)
		}
		_ = toPlugin.Close() // it cannot fail
	}()
	p.startErr = p.explainExec(<-started)
	return p.startErr
}

func (p *process) explainExec(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrNeedsNetwork):
		return err
	case p.offline && lacksNamespace(err, p.cmd.Path):
		return fmt.Errorf("%w (%w)", errNoNamespace, errors.Unwrap(err))
	}
	return fmt.Errorf("it is no Terraform provider that this system can run: %w", err)
}

// stop kills the process and its children, and waits until it is gone.
func (p *process) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	if p.cmd.Process == nil || p.hasExited() {
		return
	}
	kill(p.cmd.Process)
	_ = p.greeting.Close() // so that nothing waits to pass its output on
	<-p.exited
}

func (p *process) removeFiles() { _ = os.RemoveAll(p.dir) } // nothing is left to do if that fails

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// failed reports whether the process has ended by itself, and with an error.
func (p *process) failed() bool {
	return p.hasExited() && p.cmd.ProcessState != nil && p.cmd.ProcessState.ExitCode() > 0
}

// The rest of runner.Runner.

func (p *process) Kill(context.Context) error {
	// A program that has closed its output is most likely ending, and its exit status says more than ours.
	select {
	case <-p.exited:
	case <-time.After(200 * time.Millisecond):
	}
	p.stop()
	return nil
}

func (p *process) Wait(context.Context) error {
	<-p.exited
	return nil
}

func (p *process) ID() string {
	if p.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(p.cmd.Process.Pid)
}

// Stdout also ends standard error. If that ended first, go-plugin would wait for its
// readers while it is still adding this one, which is a data race.
func (p *process) Stdout() io.ReadCloser {
	_ = p.endSilence.Close() // it cannot fail
	return p.greeting
}

func (p *process) Name() string                    { return p.cmd.Path }
func (p *process) Diagnose(context.Context) string { return "" }
func (p *process) Stderr() io.ReadCloser           { return p.silence }

func (p *process) PluginToHost(network, address string) (string, string, error) {
	// Outside its namespace, that port is somebody else's.
	if p.offline && network != "unix" {
		return "", "", fmt.Errorf("%w: it listens on %s, and not on a Unix socket", ErrNeedsNetwork, network)
	}
	return network, address, nil
}

func (p *process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
