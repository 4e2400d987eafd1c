// Package unruly is a provider that misbehaves in the ways that only a process can. A test
// binary serves it when started with the variable UNRULY, so nothing has to be built.
package unruly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

// The values of UNRULY, as KEY=VALUE.
const (
	Serve       = "UNRULY=serve"
	DieAtStart  = "UNRULY=die"
	OldProtocol = "UNRULY=old"
)

// ServeIfAsked is called by TestMain, and returns only in the test itself.
func ServeIfAsked() {
	switch "UNRULY=" + os.Getenv("UNRULY") {
	case Serve:
		plugin.Serve(&plugin.ServeOpts{ProviderFunc: provider})
		if name := os.Getenv("UNRULY_FAREWELL"); name != "" {
			_ = os.WriteFile(name, nil, 0o600) // the test fails without it
		}
		os.Exit(0)
	case DieAtStart:
		fmt.Fprintln(os.Stderr, "no licence \x1b[2Jkey")
		os.Exit(3)
	case OldProtocol:
		fmt.Println("1|4|unix|/nowhere|netrpc")
		time.Sleep(time.Hour)
	}
}

type planFunc func(d *schema.ResourceDiff, meta any) error

// whenUnknown misbehaves only while the name is unknown.
func whenUnknown(misbehave func()) planFunc {
	return func(d *schema.ResourceDiff, meta any) error {
		if meta == nil && os.Getenv("UNRULY_NEEDS_CONFIGURING") != "" {
			return errors.New("it was not configured")
		}
		if !d.NewValueKnown("name") {
			misbehave()
		}
		return d.SetNew("echo", fmt.Sprint("-", d.Get("size")))
	}
}

func provider() *schema.Provider {
	plans := map[string]planFunc{
		"unruly_sound":  func(*schema.ResourceDiff, any) error { return nil },
		"unruly_echo":   whenUnknown(func() {}),
		"unruly_panics": whenUnknown(func() { panic("boom \x1b[2J") }),
		"unruly_exits":  whenUnknown(func() { os.Exit(7) }),
		"unruly_hangs":  whenUnknown(hang),
		"unruly_goroutine": whenUnknown(func() {
			go panic("elsewhere")
			time.Sleep(time.Hour)
		}),
		"unruly_reports": func(*schema.ResourceDiff, any) error { return errors.New(surroundings()) },
	}
	p := &schema.Provider{
		Schema:               map[string]*schema.Schema{"token": {Type: schema.TypeString, Optional: true, Sensitive: true}},
		ResourcesMap:         map[string]*schema.Resource{},
		ConfigureContextFunc: func(context.Context, *schema.ResourceData) (any, diag.Diagnostics) { return "configured", nil },
	}
	for name, plan := range plans {
		p.ResourcesMap[name] = resource(plan)
	}
	return p
}

// hang first writes its process ID to the file UNRULY_PID, if that is named.
func hang() {
	if name := os.Getenv("UNRULY_PID"); name != "" {
		_ = os.WriteFile(name, fmt.Append(nil, os.Getpid()), 0o600) // the test fails without it
	}
	time.Sleep(time.Hour)
}

// surroundings says what the provider has of its parent's. UNRULY_LISTENER is the test's own loopback listener.
func surroundings() string {
	conn, err := net.Dial(cmp.Or(os.Getenv("UNRULY_NETWORK"), "tcp"), os.Getenv("UNRULY_LISTENER"))
	if err == nil {
		_ = conn.Close() // it was never used
	}
	home, _ := os.ReadDir(os.Getenv("HOME"))
	input, _ := io.ReadAll(os.Stdin)
	return fmt.Sprintf("listener %t, variable %q, %d files at home, %d bytes of input", err == nil, os.Getenv("UNRULY_PARENTS"), len(home), len(input))
}

func resource(plan planFunc) *schema.Resource {
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true},
			"size": {Type: schema.TypeInt, Optional: true},
			"echo": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, meta any) error { return plan(d, meta) },
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("id-1")
			return nil
		},
		ReadContext:   nothing,
		UpdateContext: nothing,
		DeleteContext: nothing,
	}
}
