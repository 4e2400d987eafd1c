package sdkid_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/idnorm/sdkid"
)

var vault = &schema.Resource{Schema: map[string]*schema.Schema{
	"group":   {Type: schema.TypeString, Optional: true},
	"name":    sdkid.Caseless(&schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}),
	"readers": sdkid.Caseless(&schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}),
}}

func ExampleCaseless() {
	state := &terraform.InstanceState{ID: "1", Attributes: map[string]string{"name": "my-Vault"}}
	for _, name := range []string{"MY-VAULT", "other"} {
		diff, _ := vault.Diff(context.Background(), state, terraform.NewResourceConfigRaw(map[string]any{"name": name}), nil)
		fmt.Println(name, "replaces:", diff.RequiresNew())
	}
	// Output:
	// MY-VAULT replaces: false
	// other replaces: true
}

func ExampleEquivalent() {
	key, _ := idnorm.NewTemplate("/vaults/{vault}/keys/{key}", idnorm.Caseless("vault"))
	s := sdkid.Equivalent(&schema.Schema{Type: schema.TypeString, Required: true}, key)
	fmt.Println(s.DiffSuppressFunc("key", "/vaults/v/keys/k", "/Vaults/V/keys/k", nil))
	fmt.Println(s.DiffSuppressFunc("key", "/vaults/v/keys/k", "/vaults/v/keys/K", nil))
	// Output:
	// true
	// false
}

func ExampleSet() {
	d := vault.Data(&terraform.InstanceState{ID: "1", Attributes: map[string]string{"name": "my-Vault"}})
	err := sdkid.Set(d, "name", "MY-VAULT")
	fmt.Println(d.Get("name"), err)
	// Output: my-Vault <nil>
}

func ExampleSetAll() {
	d := vault.Data(&terraform.InstanceState{ID: "1", Attributes: map[string]string{"readers.#": "1", "readers.0": "Al"}})
	err := sdkid.SetAll(d, "readers", []string{"AL", "BO"})
	fmt.Println(d.Get("readers"), err)
	// Output: [Al BO] <nil>
}

func ExampleImporter() {
	d := vault.Data(&terraform.InstanceState{ID: "shop,my-Vault\n"})
	_, err := sdkid.Importer(",", "group", "name").StateContext(context.Background(), d, nil)
	fmt.Println(d.Id(), d.Get("group"), d.Get("name"), err)
	// Output: shop,my-Vault shop my-Vault <nil>
}

func ExampleTemplateImporter() {
	shape, _ := idnorm.NewTemplate("/groups/{group}/vaults/{name}")
	d := vault.Data(&terraform.InstanceState{ID: "/Groups/shop/Vaults/my-Vault"})
	_, err := sdkid.TemplateImporter(shape).StateContext(context.Background(), d, nil)
	fmt.Println(d.Get("group"), d.Get("name"), err)
	// Output: shop my-Vault <nil>
}

func ExampleRestoreID() {
	fmt.Println(sdkid.RestoreID("name")(context.Background(), map[string]any{"id": "my-vault", "name": "my-Vault"}, nil))
	// Output: map[id:my-Vault name:my-Vault] <nil>
}
