package sdkguard_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

func withPasswords(plan schema.CustomizeDiffFunc) story.Server {
	password := &schema.Schema{Type: schema.TypeString, Optional: true, WriteOnly: true}
	text := &schema.Schema{Type: schema.TypeString, Optional: true}
	write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("x")
		return diag.FromErr(d.Set("hash", "h"))
	}
	return story.SDK(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"password": password,
			"version":  text,
			"hash":     {Type: schema.TypeString, Computed: true},
			"auth": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{
				Schema: map[string]*schema.Schema{"user": text, "password": password},
			}},
		},
		CustomizeDiff: plan,
		CreateContext: write, UpdateContext: write, ReadContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	})
}

func TestAWriteOnlyValueIsNoChange(t *testing.T) {
	always := func(context.Context, *schema.ResourceDiff, any) bool { return true }
	t.Run("ForceNewIf", func(t *testing.T) {
		story.Everywhere(t, func() story.Story {
			return story.Story{Server: withPasswords(sdkguard.ForceNewIf("auth", always)), Steps: []story.Step{
				{Body: `auth {; user = "u"; password = "a"; }`},
				{Body: `auth {; user = "u"; password = "a"; }`, Plans: diffcheck.NoOp},
				{Body: `auth {; user = "u"; password = unknown("b"); }`, Plans: diffcheck.NoOp},
				{Body: `version = "2"; auth {; user = "u"; password = unknown("b"); }`, Plans: diffcheck.Update},
				{Body: `auth {; user = "v"; password = "a"; }`, Plans: diffcheck.DeleteThenCreate},
				{Body: `auth {; user = unknown("w"); password = "a"; }`, Plans: diffcheck.DeleteThenCreate},
			}}
		})
	})
	t.Run("DependsOn", func(t *testing.T) {
		story.Everywhere(t, func() story.Story {
			return story.Story{Server: withPasswords(sdkguard.DependsOn("hash", "password", "auth", "version")), Steps: []story.Step{
				{Body: `password = "a"; auth {; user = "u"; password = "a"; }`},
				{Body: `password = unknown("b"); auth {; user = "u"; password = "b"; }`, Plans: diffcheck.NoOp},
				{Body: `password = "b"; version = "2"`, Plans: diffcheck.Update},
			}}
		})
	})
}
