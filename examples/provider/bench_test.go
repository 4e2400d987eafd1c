package provider_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
	"github.com/tfsteady/tfsteady/internal/testing/scenario"
)

// oneResource is a provider that costs next to nothing to start, so that the time
// is that of the step itself.
func oneResource(provider.Provider) (tfprotov5.ProviderServer, error) {
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	return (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"example_aggregator": {
		Schema:      map[string]*schema.Schema{"name": {Type: schema.TypeString, Required: true, ForceNew: true}},
		ReadContext: nothing, DeleteContext: nothing,
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("a")
			return nil
		},
	}}}).GRPCProvider(), nil
}

// BenchmarkStep creates one small resource: plan, apply, and plan again.
func BenchmarkStep(b *testing.B) {
	const config = "resource \"example_aggregator\" \"x\" {\n name = unknown(\"a\")\n}\n"
	inProcess := func(name string, server func(provider.Provider) (tfprotov5.ProviderServer, error)) {
		b.Run(name, func(b *testing.B) {
			var c *cloud.Cloud
			p := plantest.Proto5(func() (tfprotov5.ProviderServer, error) { return server(provider.Provider{Cloud: c}) })
			for b.Loop() {
				c = &cloud.Cloud{}
				plantest.Test(b, p, plantest.Step{Config: config})
			}
		})
	}
	inProcess("plantest-one-resource", oneResource)
	inProcess("plantest-muxed", provider.Provider.Server)
	for _, name := range cli.Names {
		b.Run(name, func(b *testing.B) {
			binary, p := cli.FindForSample(b, name), buildProvider(b)
			for b.Loop() {
				c := &cloud.Cloud{Dir: b.TempDir()}
				if o := underCLI(b, cli.NewWorkspace(b, binary, p), c, scenario.Scenario{}, scenario.Step{Config: config}); o.Err != nil {
					b.Fatal(o.Err)
				}
			}
		})
	}
}

// BenchmarkInstances creates 1,000 resources, from one count and from as many blocks.
func BenchmarkInstances(b *testing.B) {
	var blocks strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&blocks, "resource \"example_aggregator\" \"x%d\" { name = \"a%d\" }\n", i, i)
	}
	p := plantest.Proto5(func() (tfprotov5.ProviderServer, error) { return oneResource(provider.Provider{}) })
	for name, config := range map[string]string{
		"blocks": blocks.String(),
		"count":  "resource \"example_aggregator\" \"x\" {\n count = 1000\n name = \"a${count.index}\"\n}\n",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				plantest.Test(b, p, plantest.Step{Config: config})
			}
		})
	}
}
