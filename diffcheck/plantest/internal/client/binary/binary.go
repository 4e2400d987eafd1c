// Package binary runs a provider's executable, and presents it as a client.Server.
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
	// AllowNetwork lets it keep the network even for a sweep.
	AllowNetwork bool
}

// ProviderName is "acme" for …/terraform-provider-acme_v1.2.3.
func ProviderName(path string) string {
	name := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(path), ".exe"), "terraform-provider-")
	name, _, _ = strings.Cut(name, "_")
	return name
}

// ErrNoNamespace says that a sweep was refused, since the provider could reach the network.
var ErrNoNamespace = errors.New("this system gives no network namespace, so the provider could reach real APIs while it validates and plans. " +
	"To sweep it all the same, pass -allow-network to the command, or plantest.AllowNetwork() to plantest.Binary")

const startTimeout = time.Minute

// handshake is what Terraform and its providers recognise each other by.
var handshake = plugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// Start runs the provider. For a sweep it has no network, and cannot be sent Read, Import or Apply.
func (p Provider) Start(ctx context.Context, purpose client.Purpose) (*client.Server, error) {
	path, err := p.executable()
	if err != nil {
		return nil, err
	}
	proc, err := newProcess(path, purpose == client.Sweeping && !p.AllowNetwork)
	if err != nil {
		return nil, err
	}
	host := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]plugin.PluginSet{5: {"provider": connector{}}, 6: {"provider": connector{}}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Logger:           hclog.NewNullLogger(),
		StartTimeout:     startTimeout,
		SkipHostEnv:      true,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: proc.dir},
		// go-plugin's own runner would hand the provider our standard input.
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, _ string) (runner.Runner, error) {
			proc.setEnv(spec.Env, p.Env)
			return proc, nil
		},
	})
	closeAll := func() {
		proc.stop()
		host.Kill()
		proc.removeFiles()
	}

	conn, err := connect(ctx, host, proc)
	if err != nil {
		closeAll()
		return nil, fmt.Errorf("%s: %w", p.Path, explainStart(ctx, proc, err))
	}
	server := newServer(remote{conn: conn, version: host.NegotiatedVersion(), process: proc})
	server.Close = closeAll
	server.Exited = proc.hasExited
	if purpose == client.Sweeping {
		forbid(&server.Read)
		forbid(&server.ReadData)
		forbid(&server.Import)
		forbid(&server.Apply)
	}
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

func connect(ctx context.Context, host *plugin.Client, proc *process) (*grpc.ClientConn, error) {
	// go-plugin takes no context, but gives up once the process is gone.
	defer context.AfterFunc(ctx, proc.stop)()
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

func forbid[Req, Resp any](method *client.RPC[Req, Resp]) {
	*method = func(context.Context, *Req) (*Resp, error) { return nil, errors.New("a sweep only validates and plans") }
}
