package cli

import (
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-exec/tfexec"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// Attach makes the CLI use a server in this process, for a [Provider] without a
// Dir. Every alias of the provider gets that one server.
func (w *Workspace) Attach(t *testing.T, server tfprotov6.ProviderServer) {
	t.Helper()
	ready, stopped, failed := make(chan *plugin.ReattachConfig), make(chan struct{}), make(chan error, 1)
	go func() {
		failed <- tf6server.Serve(w.provider.source(), func() tfprotov6.ProviderServer { return server },
			tf6server.WithDebug(t.Context(), ready, stopped), tf6server.WithGoPluginLogger(hclog.NewNullLogger()),
			tf6server.WithLoggingSink(t), tf6server.WithoutLogStderrOverride())
	}()
	select {
	case err := <-failed:
		t.Fatalf("the provider did not start: %v", err)
	case c := <-ready:
		t.Cleanup(func() { <-stopped })
		w.attached = tfexec.ReattachInfo{w.provider.source(): {
			Protocol: string(c.Protocol), ProtocolVersion: c.ProtocolVersion, Pid: c.Pid, Test: c.Test,
			Addr: tfexec.ReattachConfigAddr{Network: c.Addr.Network(), String: c.Addr.String()},
		}}
	}
}
