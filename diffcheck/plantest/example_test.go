package plantest_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// newServer has a fault: it reads an unknown name as empty.
func newServer() (tfprotov5.ProviderServer, error) {
	site := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true},
			"host": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			return d.SetNew("host", d.Get("name").(string)+".test")
		},
	}
	return (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_site": site}}).GRPCProvider(), nil
}

func ExampleRun() {
	report, err := plantest.Run(context.Background(), plantest.Proto5(newServer), plantest.Step{
		Config: `resource "acme_site" "a" { name = unknown("web") }`,
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Err())
	// Output:
	// acme_site.a: final_plan: .host: was cty.StringVal(".test"), but now cty.StringVal("web.test")
}

func ExampleSweep() {
	report, err := plantest.Sweep(context.Background(), plantest.Proto5(newServer), plantest.SweepOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Err())
	fmt.Println(report.Findings[0].Reproduction)
	// Output:
	// acme_site.test: final_plan: .host: was cty.StringVal(".test"), but now cty.StringVal("name-1.test")
	// # step 1
	// resource "acme_site" "test" {
	//   name = unknown("name-1")
	// }
}

func ExampleNewBaseline() {
	p := plantest.Proto5(newServer)
	report, err := plantest.Sweep(context.Background(), p, plantest.SweepOptions{})
	if err != nil {
		panic(err)
	}
	baseline := plantest.NewBaseline(report) // store its String, and load it with ReadBaseline
	fmt.Print(baseline)

	report, err = plantest.Sweep(context.Background(), p, plantest.SweepOptions{Baseline: baseline})
	fmt.Println(err, report.Err())
	// Output:
	// tfsteady-baseline 2
	// acme_site final_plan .host value-changed
	// <nil> <nil>
}
