package sdkid_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/idnorm/sdkid"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

type identitySetter func(d *schema.ResourceData, key, remote string) error

// identified is a resource whose API answers in upper case, except in Create.
func identified(importer *schema.ResourceImporter, set identitySetter, identity ...string) story.Server {
	store := func(d *schema.ResourceData, spell func(string) string) diag.Diagnostics {
		var errs []error
		for _, key := range identity {
			value := d.Id()
			if key != "id" {
				value = d.Get(key).(string)
			}
			errs = append(errs, set(d, key, spell(value)))
		}
		return diag.FromErr(errors.Join(errs...))
	}
	name := &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}
	return story.SDK(&schema.Resource{
		Schema: map[string]*schema.Schema{"group": name, "name": name},
		Identity: &schema.ResourceIdentity{SchemaFunc: func() map[string]*schema.Schema {
			attributes := map[string]*schema.Schema{}
			for _, key := range identity {
				attributes[key] = &schema.Schema{Type: schema.TypeString, RequiredForImport: true}
			}
			return attributes
		}},
		Importer: importer,
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("g/n")
			return store(d, strings.ToLower)
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return store(d, strings.ToUpper)
		},
		DeleteContext: schema.NoopContext,
	})
}

const groupAndName = `group = "g"; name = "n"`

func TestARespelledIdentity(t *testing.T) {
	naive := func(d *schema.ResourceData, key, remote string) error {
		identity, err := d.Identity()
		if err != nil {
			return err
		}
		return identity.Set(key, remote)
	}
	// OpenTofu does not have identities.
	for fails, set := range map[string]identitySetter{"": sdkid.SetIdentity, "Unexpected Identity Change": naive} {
		told := story.Story{Server: identified(nil, set, "name"), Steps: []story.Step{{Body: groupAndName, Fails: fails}}}
		if err := errors.Join(told.InProcess(t.Context()), told.UnderCLI(t, cli.Terraform)); err != nil {
			t.Error(err)
		}
	}
}

func TestImportByIdentity(t *testing.T) {
	template, err := idnorm.NewTemplate("{group}/{name}")
	if err != nil {
		t.Fatal(err)
	}
	joined := sdkid.Importer("/", "group", "name")
	for _, c := range []struct {
		server          story.Server
		identity, fails string
	}{
		{identified(joined, sdkid.SetIdentity, "group", "name"), `{ group = "g", name = "n" }`, ""},
		{identified(sdkid.TemplateImporter(template), sdkid.SetIdentity, "group", "name"), `{ group = "g", name = "n" }`, ""},
		{identified(joined, sdkid.SetIdentity, "id"), `{ id = "g/n" }`, ""},
		{identified(joined, sdkid.SetIdentity, "name"), `{ name = "n" }`, "no attribute id, and none for part 1"},
	} {
		step := story.Step{Body: groupAndName, More: "import {; to = acme_thing.x; identity = " + c.identity + "; }", Fails: c.fails}
		if c.fails == "" {
			step.Plans, step.Holds = diffcheck.NoOp, `{"id": "g/n"}`
		}
		told := story.Story{Server: c.server, Steps: []story.Step{step}}
		if err := told.UnderCLI(t, cli.Terraform); err != nil {
			t.Error(err)
		}
	}
}
