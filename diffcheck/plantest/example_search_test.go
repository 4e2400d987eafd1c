package plantest_test

import (
	"context"
	"fmt"
	"testing/fstest"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

func ExampleExercise() {
	// This resource sends its budget only while there is one.
	const config = `
resource "example_naive_key" "it" {
  name       = "key-${var.unique}"
  max_budget = 5
}`
	example := plantest.Proto5(provider.Provider{Cloud: &cloud.Cloud{}}.Server)
	report, err := plantest.Exercise(context.Background(), example, plantest.ExerciseOptions{
		Configs: fstest.MapFS{"key.tf": {Data: []byte(config)}}, // or os.DirFS("testdata")
		Apply:   true,
		Wait:    time.Millisecond, // this API is never stale
	})
	for _, f := range report.Findings {
		fmt.Println(f.Edit, "gives", f.Check, f.Cause)
	}
	fmt.Println(err, report.Left)
	// Output:
	// unset .max_budget gives perpetual_diff write-lost
	// <nil> []
}

func ExampleUpgrade() {
	release := func(kind string) plantest.Provider {
		disk := &schema.Resource{Schema: map[string]*schema.Schema{
			"kind": {Type: schema.TypeString, Optional: true, ForceNew: true, Default: kind},
		}}
		p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_disk": disk}}
		return plantest.Proto5(func() (tfprotov5.ProviderServer, error) { return p.GRPCProvider(), nil })
	}
	// The old one is more often a plantest.Binary.
	report, err := plantest.Upgrade(context.Background(), release("hdd"), release("ssd"), plantest.SweepOptions{})
	for _, f := range report.Findings {
		fmt.Println(f.Check, f.Path, "replaces:", f.Replaces)
	}
	fmt.Println(err)
	// Output:
	// upgrade_diff .kind replaces: true
	// <nil>
}
