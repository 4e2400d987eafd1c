// Command openstack sweeps the OpenStack provider, which it never configures, and
// prints the report.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

var provider = plantest.Proto5(func() (tfprotov5.ProviderServer, error) { return openstack.Provider().GRPCProvider(), nil })

func main() {
	seed := flag.Uint64("seed", 0, "varies the random part of the sweep")
	flag.Parse()
	report, err := plantest.Sweep(context.Background(), provider, plantest.SweepOptions{Resources: flag.Args(), Seed: *seed})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
}
