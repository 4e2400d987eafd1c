package fwguard_test

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// Each story here is told to a resource with the wrapper, and to the same one without it.

const (
	noOp     = diffcheck.NoOp
	update   = diffcheck.Update
	replaced = diffcheck.DeleteThenCreate
)

func forcing(rules ...fwguard.Rule) schema.Attribute {
	modifiers := append(as[planmodifier.String](rules), stringplanmodifier.RequiresReplace())
	return schema.StringAttribute{Optional: true, PlanModifiers: modifiers}
}

// neverWrites fails an update that reaches the resource.
func neverWrites(thing story.Thing) story.Thing {
	thing.OnUpdate = func(_ context.Context, _ resource.UpdateRequest, resp *resource.UpdateResponse) {
		resp.Diagnostics.AddError("Update was called", "")
	}
	return thing
}

func TestAnUnchangedObjectIsNeverReplaced(t *testing.T) {
	answering := func(answer string) story.Thing { return neverWrites((&api{answer: answer}).thing(forcing())) }
	each(t, map[string]func() story.Story{
		"control: the resource maps empty to null itself": func() story.Story {
			return story.Story{Server: story.Framework(answering(`null`)), Steps: []story.Step{{Import: "1", Plans: noOp}}}
		},
		"the wrapper takes that mapping over": func() story.Story {
			return story.Story{Server: story.Framework(answering(`null`)), Steps: []story.Step{{}, {Server: wrapped(answering(`""`)), Plans: noOp}}}
		},
		"the attribute is new": func() story.Story {
			return story.Story{Server: wrapped(answering(`""`)), Steps: []story.Step{{State: `{"id": "1"}`, Plans: noOp}}}
		},
		"import": func() story.Story {
			return story.Story{Server: wrapped(answering(`""`)), Steps: []story.Step{{Import: "1", Plans: noOp}}}
		},
		"control: import of what is configured as empty": func() story.Story {
			return story.Story{Server: story.Framework(answering(`""`)), Steps: []story.Step{{Import: "1", Body: `v = ""`, Plans: noOp}}}
		},
		"import of what is configured as empty": func() story.Story {
			return story.Story{Server: wrapped(answering(`""`)), Steps: []story.Step{{Import: "1", Body: `v = ""`, Plans: update, Holds: `{"v": ""}`}}}
		},
		"the API answers null for it": func() story.Story {
			return story.Story{Server: wrapped(answering(`null`), fwguard.EmptyIsNull()), Steps: []story.Step{{Import: "1", Body: `v = ""`, Plans: update}}}
		},
		"a real change still replaces": func() story.Story {
			remote := &api{answer: `""`, afterWrite: `"a"`}
			return story.Story{Server: wrapped(remote.thing(forcing())), Steps: []story.Step{{Import: "1", Body: `v = "a"`, Plans: replaced}}}
		},
	})
}

func TestAMovedObjectIsNeverReplaced(t *testing.T) {
	story.UnderEachCLI(t, func() story.Story {
		remote := &api{answer: `""`}
		const old = `resource "acme_old" "x" {}`
		both := story.FrameworkOf(wrap(movable{neverWrites(remote.thing(forcing()))}), func() resource.Resource { return former{(&api{answer: `null`}).thing(text())} })
		return story.Story{Server: both, Steps: []story.Step{
			{Body: `count = 0`, More: old},
			{More: `moved {; from = acme_old.x; to = acme_thing.x; }`, Plans: noOp},
		}}
	})
}

type former struct{ story.Thing }

func (former) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "acme_old"
}

type movable struct{ story.Thing }

func (movable) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, _ resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		resp.Diagnostics.Append(resp.TargetState.SetAttribute(ctx, path.Root("id"), "1")...)
	}}}
}

// besideControl tells one story with and without the wrapper.
func besideControl(t *testing.T, tell func(serve func(resource.Resource) story.Server) story.Story) {
	each(t, map[string]func() story.Story{
		"control": func() story.Story { return tell(story.Framework) },
		"wrapped": func() story.Story { return tell(func(r resource.Resource) story.Server { return wrapped(r) }) },
	})
}

func TestAnEmptyListIsAWrite(t *testing.T) {
	besideControl(t, func(serve func(resource.Resource) story.Server) story.Story {
		remote := &api{answer: `null`, afterWrite: `[]`}
		firewall := remote.thing(list())
		firewall.OnPlan = func(_ context.Context, _ resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
			resp.RequiresReplace.Append(path.Root("v"))
		}
		return story.Story{Server: serve(firewall), Steps: []story.Step{{State: `{"id": "1"}`, Body: `v = []`, Plans: replaced, Holds: `{"v": []}`}}}
	})
}

func TestAnEmptyListFromOutsideIsDrift(t *testing.T) {
	besideControl(t, func(serve func(resource.Resource) story.Server) story.Story {
		remote := &api{answer: `null`}
		closeIt := func() { remote.answer, remote.afterWrite = `[]`, `null` }
		return story.Story{Server: serve(remote.thing(list())), Steps: []story.Step{{}, {Plans: noOp}, {Before: closeIt, Plans: update}}}
	})
}

func TestARespellingKeepsComputedValues(t *testing.T) {
	besideControl(t, func(serve func(resource.Resource) story.Server) story.Story {
		key := neverWrites(story.Thing{Attributes: attributes{"id": computed(), "v": text()}})
		key.OnRead = func(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("v"), "")...)
		}
		// A count can be planned only from a value that is known.
		const disk = `resource "terraform_data" "disk" {; count = acme_thing.x.id == "1" ? 1 : 0; }`
		return story.Story{Server: serve(key), Steps: []story.Step{{Import: "1", Body: `v = ""`, More: disk, Holds: `{"id": "1", "v": ""}`}}}
	})
}

const leftUnknown = "still indicated an unknown value"

func TestASecretThatOnlyTheWriteSawIsNeverGuessed(t *testing.T) {
	t.Run("rotated by Update", func(t *testing.T) {
		besideControl(t, func(serve func(resource.Resource) story.Server) story.Story {
			return story.Story{Server: serve(forgetful(readsETag)), Steps: []story.Step{
				{State: `{"id": "1", "v": "a", "token": "revoked"}`, Body: `v = "b"`, Fails: leftUnknown, Holds: `{"token": null}`},
			}}
		})
	})
	t.Run("left by Create", func(t *testing.T) {
		besideControl(t, func(serve func(resource.Resource) story.Server) story.Story {
			key := story.Thing{Attributes: attributes{"id": stableID(), "token": schema.StringAttribute{Computed: true, Sensitive: true}}}
			key.OnCreate = func(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
				resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("token"), types.StringUnknown())...)
			}
			return story.Story{Server: serve(key), Steps: []story.Step{{Fails: leftUnknown}}}
		})
	})
}

// renamed has a URL that follows its name. The first read after a write shows what it had before.
type renamed struct {
	name, stale string
	storesURL   bool
}

func (r *renamed) thing() story.Thing {
	thing := story.Thing{Attributes: attributes{"id": stableID(), "v": text(), "url": computed()}}
	thing.OnUpdate = func(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
		r.stale = r.name
		resp.State.Raw = req.Plan.Raw
		resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("v"), &r.name)...)
		if r.storesURL {
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("url"), "https://"+r.name)...)
		}
	}
	thing.OnRead = func(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
		name := cmp.Or(r.stale, r.name)
		r.stale = ""
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("v"), name)...)
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("url"), "https://"+name)...)
	}
	return thing
}

func TestAStaleReadIsNoEvidence(t *testing.T) {
	const old, fresh = `{"id": "1", "v": "old"}`, `{"url": "https://new"}`
	besideControl(t, func(serve func(resource.Resource) story.Server) story.Story {
		return story.Story{Server: serve((&renamed{name: "old"}).thing()), Steps: []story.Step{{State: old, Body: `v = "new"`, Fails: leftUnknown, Holds: `{"url": null}`}}}
	})
	for _, storesURL := range []bool{false, true} {
		t.Run(fmt.Sprint("ReadBack/storesURL=", storesURL), func(t *testing.T) {
			story.Everywhere(t, func() story.Story {
				server := wrapped((&renamed{name: "old", storesURL: storesURL}).thing(), fwguard.ReadBack(time.Minute))
				return story.Story{Server: server, Steps: []story.Step{{State: old, Body: `v = "new"`, Holds: fresh}}}
			})
		})
	}
}

// identified sets its identity only in Read.
type identified struct{ story.Thing }

func (identified) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{"id": identityschema.StringAttribute{RequiredForImport: true}}
}

func TestReadBackTakesTheIdentityFromRead(t *testing.T) {
	thing := identified{story.Thing{Attributes: attributes{"id": stableID()}}}
	thing.OnRead = func(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
		resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, path.Root("id"), "1")...)
	}
	each(t, map[string]func() story.Story{
		"control": func() story.Story {
			return story.Story{Server: story.Framework(thing), Steps: []story.Step{{Fails: "Missing Resource Identity After Create"}}}
		},
		"wrapped": func() story.Story {
			return story.Story{Server: wrapped(thing, fwguard.ReadBack(time.Minute)), Steps: []story.Step{{}}}
		},
	})
}
