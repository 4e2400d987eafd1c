package provider

import (
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/idnorm/sdkid"
)

// The vault API takes names in any case and answers in upper case. For the key,
// it answers with its own API version and the project's number.
var (
	vaultID = must(idnorm.NewTemplate("/vaults/{name}", idnorm.Caseless()))
	keyLink = must(idnorm.NewTemplate("https://kms/{version}/projects/{project}/keys/{key}",
		idnorm.Compare("version", func(_, _ string) bool { return true }),
		idnorm.Compare("project", func(a, b string) bool { return projectNumber.Replace(a) == projectNumber.Replace(b) })))
	projectNumber = strings.NewReplacer("shop", "1001")
)

func must(t *idnorm.Template, err error) *idnorm.Template {
	if err != nil {
		panic(err)
	}
	return t
}

func storedVault(name, key string, readers []string) *cloud.Object {
	for i, reader := range readers {
		readers[i] = strings.ToUpper(reader)
	}
	key = projectNumber.Replace(strings.Replace(key, "/beta/", "/v1/", 1))
	return &cloud.Object{
		Fields: map[string]string{"id": strings.ToUpper("/vaults/" + name), "name": strings.ToUpper(name), "key": key},
		Lists:  map[string][]string{"readers": readers},
	}
}

// naiveVault stores the API's spelling, and so plans to replace itself for ever.
func naiveVault() *schema.Resource {
	return newVault(func(d *schema.ResourceData, o *cloud.Object) error {
		return errors.Join(d.Set("name", o.Fields["name"]), d.Set("key", o.Fields["key"]), d.Set("readers", o.Lists["readers"]))
	})
}

func vault() *schema.Resource {
	r := newVault(func(d *schema.ResourceData, o *cloud.Object) error {
		return errors.Join(
			sdkid.Set(d, "id", o.Fields["id"]),
			sdkid.Set(d, "name", o.Fields["name"]),
			sdkid.SetAll(d, "readers", o.Lists["readers"]),
			d.Set("key", keyLink.Preserve(d.Get("key").(string), o.Fields["key"])),
		)
	})
	r.Schema["name"] = sdkid.Caseless(r.Schema["name"])
	r.Schema["readers"] = sdkid.Caseless(r.Schema["readers"])
	r.Schema["key"] = sdkid.Equivalent(r.Schema["key"], keyLink)
	r.Importer = sdkid.TemplateImporter(vaultID)
	return r
}

func newVault(flatten func(*schema.ResourceData, *cloud.Object) error) *schema.Resource {
	put := func(d *schema.ResourceData, api *client) error {
		name := d.Get("name").(string)
		if d.Id() == "" {
			d.SetId("/vaults/" + name)
		}
		return api.Put(strings.ToUpper(d.Id()), storedVault(name, d.Get("key").(string), expandSet(d.Get("readers"))))
	}
	read := func(d *schema.ResourceData, api *client) error {
		o, err := api.Get(strings.ToUpper(d.Id()))
		if err != nil {
			return err
		}
		return flatten(d, o)
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":    immutableString(),
			"key":     {Type: schema.TypeString, Optional: true, ForceNew: true},
			"readers": optionalStrings(schema.TypeSet),
		},
		CreateContext: inOrder(put, read),
		ReadContext:   inOrder(read),
		UpdateContext: inOrder(put, read),
		DeleteContext: inOrder(func(d *schema.ResourceData, api *client) error { return api.Delete(strings.ToUpper(d.Id())) }),
	}
}
