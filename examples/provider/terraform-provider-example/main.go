// Command terraform-provider-example serves the example provider to a CLI. Its cloud
// is the folder EXAMPLE_CLOUD. EXAMPLE_RELEASE=old serves the earlier release, and
// EXAMPLE_PROTOCOL=6 speaks that protocol.
package main

import (
	"context"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"

	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

const address = "tfsteady.test/examples/example"

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	p := provider.Provider{Cloud: &cloud.Cloud{Dir: os.Getenv("EXAMPLE_CLOUD")}, Old: os.Getenv("EXAMPLE_RELEASE") == "old"}
	server, err := p.Server()
	if err != nil {
		return err
	}
	factory := func() tfprotov5.ProviderServer { return server }
	if os.Getenv("EXAMPLE_PROTOCOL") != "6" {
		return tf5server.Serve(address, factory)
	}
	upgraded, err := tf5to6server.UpgradeServer(context.Background(), factory)
	if err != nil {
		return err
	}
	return tf6server.Serve(address, func() tfprotov6.ProviderServer { return upgraded })
}
