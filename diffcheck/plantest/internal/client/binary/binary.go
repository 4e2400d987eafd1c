// Package binary runs a provider's executable, and presents it as a client.Server.
//
//	source := &client.Source{Start: binary.Provider{Path: "./terraform-provider-acme"}.Start}
package binary

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
)

// Provider is an executable, and how to run it.
type Provider struct {
	Path string
	// Env is all that the provider gets of an environment, as KEY=VALUE.
	Env []string
}

// ProviderName is "acme" for …/terraform-provider-acme_v1.2.3.
func ProviderName(path string) string {
	name := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(path), ".exe"), "terraform-provider-")
	name, _, _ = strings.Cut(name, "_")
	return name
}

// ErrNeedsNetwork says that a provider cannot be run without the network.
var ErrNeedsNetwork = errors.New("the provider cannot be cut off from the network")

var errNoNamespace = fmt.Errorf("%w, and could reach real APIs while it validates and plans: this system gives no network namespace", ErrNeedsNetwork)

// shutdownTimeout is a little more than go-plugin itself waits.
const shutdownTimeout = 3 * time.Second

const startTimeout = time.Minute

// handshake is what Terraform and its providers recognise each other by.
var handshake = plugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// Start runs the provider.
func (p Provider) Start(ctx context.Context, access client.Access) (*client.Server, error) {
	path, err := p.executable()
	if err != nil {
		return nil, err
	}
	proc, err := newProcess(path, access)
	if err != nil {
		return nil, err
	}
	settings := &plugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]plugin.PluginSet{5: {"provider": connector{}}, 6: {"provider": connector{}}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		AutoMTLS:         true, // as under the CLIs, on which a provider may rely
		Logger:           hclog.NewNullLogger(),
		StartTimeout:     startTimeout,
		SkipHostEnv:      true,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: proc.dir},
		// go-plugin's own runner would hand the provider our standard input.
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, _ string) (runner.Runner, error) {
			proc.setEnv(spec.Env, p.Env)
			return proc, nil
		},
	}
	host := plugin.NewClient(settings)
	closeAll := func() {
		// Asking first lets the provider's code after Serve run, such as a logout.
		impatient := time.AfterFunc(shutdownTimeout, proc.stop)
		defer impatient.Stop()
		host.Kill()
		proc.stop()
		proc.removeFiles()
	}

	conn, err := connect(ctx, host, settings, proc)
	if err != nil {
		proc.stop()
		closeAll()
		return nil, fmt.Errorf("%s: %w", p.Path, explainStart(ctx, proc, err))
	}
	server := newServer(remote{conn: conn, version: host.NegotiatedVersion(), process: proc})
	server.Close = closeAll
	server.Exited = proc.hasExited
	return server, nil
}

func (p Provider) executable() (string, error) {
	path, err := filepath.Abs(p.Path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", fmt.Errorf("the provider's binary: %w", err)
	}
	if info.IsDir() {
		return "", fmt.Errorf("%s is a folder: name the terraform-provider-… file in it", p.Path)
	}
	return path, nil
}

func connect(ctx context.Context, host *plugin.Client, settings *plugin.ClientConfig, proc *process) (*grpc.ClientConn, error) {
	// go-plugin takes no context, but gives up once the process is gone.
	defer context.AfterFunc(ctx, proc.stop)()
	if _, err := host.Start(); err != nil {
		return nil, err
	}
	if settings.TLSConfig.RootCAs == nil {
		settings.TLSConfig = nil // it has announced no certificate, and so speaks no TLS
	}
	protocol, err := host.Client()
	if err != nil {
		return nil, err
	}
	conn, err := protocol.Dispense("provider")
	if err != nil {
		return nil, err
	}
	return conn.(*grpc.ClientConn), nil
}

// explainStart says which way a start has failed, since go-plugin's own errors do not.
func explainStart(ctx context.Context, proc *process, err error) error {
	// A plugin's first line is "1|PROTOCOL|unix|ADDRESS|grpc".
	greeting := strings.Split(proc.stdout.String(), "|")
	greeted := len(greeting) >= 4 && greeting[0] == "1"
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case proc.startErr != nil:
		return proc.startErr
	case errors.Is(err, ErrNeedsNetwork):
		return err
	case greeted && greeting[1] != "5" && greeting[1] != "6":
		return fmt.Errorf("it speaks plugin protocol %.20s, and only 5 and 6 are supported: those of providers for Terraform 0.12 and later", greeting[1])
	case greeted:
		return fmt.Errorf("cannot connect to it: %w%s", err, proc.lastWords())
	case proc.failed():
		return fmt.Errorf("it died at its start (%s), or is no Terraform provider%s", proc.cmd.ProcessState, proc.lastWords())
	}
	return fmt.Errorf("it is no Terraform provider: it did not answer the plugin handshake%s", proc.lastWords())
}

// connector hands go-plugin's connection over as it is.
type connector struct{ plugin.NetRPCUnsupportedPlugin }

func (connector) GRPCServer(*plugin.GRPCBroker, *grpc.Server) error {
	return errors.New("this is a client")
}

func (connector) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}
