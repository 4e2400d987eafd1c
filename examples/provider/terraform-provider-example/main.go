// Command terraform-provider-example serves the example provider to a CLI. Its
// cloud is the folder EXAMPLE_CLOUD; EXAMPLE_RELEASE=old serves the earlier release.
package main

import (
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"

	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

func main() {
	p := provider.Provider{Cloud: &cloud.Cloud{Dir: os.Getenv("EXAMPLE_CLOUD")}, Old: os.Getenv("EXAMPLE_RELEASE") == "old"}
	server, err := p.Server()
	if err == nil {
		err = tf5server.Serve("tfsteady.test/examples/example", func() tfprotov5.ProviderServer { return server })
	}
	if err != nil {
		log.Fatal(err)
	}
}
