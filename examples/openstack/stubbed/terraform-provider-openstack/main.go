// Command terraform-provider-openstack serves the stubbed provider to a CLI.
package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/tfsteady/tfsteady/examples/openstack/stubbed"
)

func main() { plugin.Serve(&plugin.ServeOpts{ProviderFunc: stubbed.Provider}) }
