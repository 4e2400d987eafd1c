package fwid_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/idnorm/fwid"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// rotation makes its attribute unknown, or forces a replacement, when the password
// is not the one in private state.
type rotation struct{ replaces bool }

func (rotation) Description(context.Context) string         { return "" }
func (rotation) MarkdownDescription(context.Context) string { return "" }

func (r rotation) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	var password string
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("password"), &password)...)
	sent, _ := req.Private.GetKey(ctx, "password")
	switch {
	case string(sent) == strconv.Quote(password):
	case r.replaces:
		resp.RequiresReplace = true
	default:
		resp.PlanValue = types.StringUnknown()
	}
}

// vault records each password that it sends.
func vault(sent *string, onPassword, onVersion []planmodifier.String) story.Server {
	return story.Framework(story.Thing{
		Attributes: map[string]schema.Attribute{
			"name":     schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{fwid.KeepSpelling()}},
			"password": schema.StringAttribute{Required: true, WriteOnly: true, PlanModifiers: onPassword},
			"version":  schema.StringAttribute{Computed: true, PlanModifiers: onVersion},
		},
		OnPlan: fwid.ModifyPlan,
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("password"), sent)...)
			resp.Diagnostics.Append(resp.Private.SetKey(ctx, "password", []byte(strconv.Quote(*sent)))...)
		},
		OnUpdate: func(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
			resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("password"), sent)...)
			resp.Diagnostics.Append(resp.Private.SetKey(ctx, "password", []byte(strconv.Quote(*sent)))...)
		},
	})
}

func TestARotationIsNeverDropped(t *testing.T) {
	for _, action := range []diffcheck.Action{diffcheck.Update, diffcheck.DeleteThenCreate} {
		t.Run(string(action), func(t *testing.T) {
			story.Everywhere(t, func() story.Story {
				var sent string
				server := vault(&sent, nil, []planmodifier.String{rotation{}})
				if action != diffcheck.Update {
					server = vault(&sent, []planmodifier.String{rotation{replaces: true}}, nil)
				}
				sends := func(want string) func(story.Outcome) error {
					return func(story.Outcome) error {
						if sent != want {
							return fmt.Errorf("the API has the password %q, want %q", sent, want)
						}
						return nil
					}
				}
				return story.Story{Server: server, Steps: []story.Step{
					{Body: `name = "a"; password = "1"`},
					{Body: `name = "a"; password = "2"`, Plans: action, Check: sends("2")},
					{Body: `name = "A"; password = "2"`, Plans: diffcheck.NoOp},
					{Body: `name = "A"; password = "3"`, Plans: action, Check: sends("3")},
				}}
			})
		})
	}
}

func TestARespellingBesideAnUnknown(t *testing.T) {
	readers := func(modifiers ...planmodifier.Set) story.Server {
		return story.Framework(story.Thing{Attributes: map[string]schema.Attribute{
			"readers": schema.SetAttribute{Optional: true, ElementType: fwid.Type{}, PlanModifiers: modifiers},
		}})
	}
	const imported = `{"readers": ["AL", "BO"]}`
	story.Everywhere(t, func() story.Story {
		return story.Story{Server: readers(fwid.KeepSpellings()), Steps: []story.Step{
			{State: imported, Body: `readers = ["al", unknown("bo")]`, Plans: diffcheck.Update},
			{Server: readers(fwid.KeepSpellings(), setplanmodifier.RequiresReplace()), Body: `readers = ["Al", "Bo"]`, Plans: diffcheck.NoOp},
		}}
	})
}

type identified struct{ story.Thing }

func (identified) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"name": identityschema.StringAttribute{RequiredForImport: true, CustomType: fwid.Type{}},
	}
}

func TestKeepIdentity(t *testing.T) {
	for _, c := range []struct {
		remote, fails string
		keeps         bool
	}{
		{remote: "A", keeps: true},
		{remote: "A", fails: "Unexpected Identity Change"},
		{remote: "b", keeps: true, fails: "Unexpected Identity Change"},
	} {
		thing := identified{story.Thing{
			Attributes: map[string]schema.Attribute{"id": schema.StringAttribute{Computed: true}},
			OnCreate: func(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
				resp.Diagnostics = resp.Identity.SetAttribute(ctx, path.Root("name"), "a")
			},
			OnRead: func(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
				resp.Diagnostics = resp.Identity.SetAttribute(ctx, path.Root("name"), c.remote)
				if c.keeps {
					resp.Diagnostics.Append(fwid.KeepIdentity(ctx, req.Identity, resp.Identity)...)
				}
			},
		}}
		told := story.Story{Server: story.Framework(thing), Steps: []story.Step{{Fails: c.fails}}}
		if err := errors.Join(told.InProcess(t.Context()), told.UnderCLI(t, cli.Terraform)); err != nil {
			t.Error(err)
		}
	}
}
