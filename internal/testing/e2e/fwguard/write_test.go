package fwguard_test

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// forgetful stores its plan as it is, apart from the ID and a token that only Create returns.
func forgetful(read func(context.Context, resource.ReadRequest, *resource.ReadResponse)) story.Thing {
	return story.Thing{
		Attributes: attributes{"id": stableID(), "v": text(), "etag": computed(), "token": computed()},
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			resp.State.Raw = req.Plan.Raw
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), "1")...)
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("token"), "once")...)
		},
		OnUpdate: func(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
			resp.State.Raw = req.Plan.Raw
		},
		OnRead: read,
	}
}

func readsETag(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var v types.String
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("v"), &v)...)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("etag"), "of "+v.ValueString())...)
}

func vanishes(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	resp.State.RemoveResource(ctx)
}

func each(t *testing.T, stories map[string]func() story.Story) {
	for name, tell := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story.Everywhere(t, tell)
		})
	}
}

func TestAnUnknownIsFilledInFromRead(t *testing.T) {
	each(t, map[string]func() story.Story{
		"naive": func() story.Story {
			return story.Story{Server: story.Framework(forgetful(readsETag)), Steps: []story.Step{{Fails: leftUnknown}}}
		},
		"wrapped": func() story.Story {
			return story.Story{Server: wrapped(forgetful(readsETag)), Steps: []story.Step{
				{Body: `v = "a"`, Holds: `{"etag": "of a", "token": "once"}`},
				{Body: `v = "b"`, Fails: leftUnknown, Check: warns(".token: was left unknown, and Read does not set it")},
			}}
		},
		"Read finds nothing": func() story.Story {
			return story.Story{Server: wrapped(forgetful(vanishes)), Steps: []story.Step{{Fails: leftUnknown, Check: warns(".etag: was left unknown")}}}
		},
		"no ID": func() story.Story {
			thing := forgetful(readsETag)
			thing.OnCreate = func(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
				resp.State.Raw = req.Plan.Raw
			}
			return story.Story{Server: wrapped(thing), Steps: []story.Step{{Fails: leftUnknown}}}
		},
	})
}

// lagging shows a write only from its third read on, and before that what it had.
type lagging struct {
	api
	pending string
	reads   int
}

func (l *lagging) thing() story.Thing {
	thing := l.api.thing(text())
	thing.OnRead = func(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
		l.reads++
		if l.reads > 2 && l.pending != "" {
			l.answer = l.pending
		}
		if l.answer == "" {
			vanishes(ctx, req, resp)
			return
		}
		l.flatten(ctx, &resp.State, &resp.Diagnostics)
	}
	thing.OnCreate = nil
	return thing
}

func TestReadBack(t *testing.T) {
	each(t, map[string]func() story.Story{
		"naive": func() story.Story {
			remote := &lagging{api: api{answer: `"a"`}}
			return story.Story{Server: story.Framework(remote.thing()), Steps: []story.Step{{State: `{"id": "1", "v": "a"}`, Body: `v = "b"`, Fails: inconsistent}}}
		},
		"catches up": func() story.Story {
			remote := &lagging{pending: `"a"`}
			edit := func() { remote.pending, remote.reads = `"b"`, -1 }
			return story.Story{Server: wrapped(remote.thing(), fwguard.ReadBack(time.Minute)), Steps: []story.Step{
				{Body: `v = "a"`},
				{Body: `v = "b"`, Before: edit, Holds: `{"v": "b"}`},
			}}
		},
		"a lost write behind a copied plan": func() story.Story {
			thing := (&lagging{api: api{answer: `"a"`}}).thing()
			thing.OnUpdate = nil
			return story.Story{Server: wrapped(thing, fwguard.ReadBack(time.Millisecond)), Steps: []story.Step{
				{State: `{"id": "1", "v": "a"}`, Body: `v = "b"`, Fails: inconsistent, Check: warns(".v: still has its value from before the update")},
			}}
		},
		"never appears": func() story.Story {
			return story.Story{Server: wrapped(forgetful(vanishes), fwguard.ReadBack(time.Millisecond)), Steps: []story.Step{
				{Fails: "could not be read back", Holds: `{"id": "1", "token": "once"}`},
			}}
		},
	})
}

// create calls Create as the framework would, for a resource with only string attributes.
func create(ctx context.Context, r resource.Resource, planned map[string]any) resource.CreateResponse {
	var schema resource.SchemaResponse
	r.Schema(ctx, resource.SchemaRequest{}, &schema)
	members := map[string]tftypes.Value{}
	for name := range schema.Schema.Attributes {
		members[name] = tftypes.NewValue(tftypes.String, planned[name])
	}
	plan := tfsdk.Plan{Schema: schema.Schema, Raw: tftypes.NewValue(schema.Schema.Type().TerraformType(ctx), members)}
	resp := resource.CreateResponse{State: tfsdk.State{Schema: schema.Schema}}
	r.Create(ctx, resource.CreateRequest{Plan: plan}, &resp)
	return resp
}

func stored(t *testing.T, state tfsdk.State, name string) string {
	var v types.String
	if diags := state.GetAttribute(t.Context(), path.Root(name), &v); diags.HasError() {
		t.Fatal(diags)
	}
	return v.String()
}

func TestCancellationEndsReadBack(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	thing := forgetful(func(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
		cancel()
		vanishes(ctx, req, resp)
	})
	resp := create(ctx, wrap(thing, fwguard.ReadBack(time.Hour))(), nil)
	if !resp.Diagnostics.HasError() || stored(t, resp.State, "id") != `"1"` {
		t.Errorf("got %v and %s", resp.Diagnostics, resp.State.Raw)
	}
}

func TestAResponseWithAnErrorIsLeftAlone(t *testing.T) {
	thing := (&api{answer: `""`}).thing(text())
	flatten := thing.OnCreate
	thing.OnCreate = func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
		flatten(ctx, req, resp)
		resp.Diagnostics.AddError("half done", "")
	}
	if got := stored(t, create(t.Context(), wrap(thing)(), nil).State, "v"); got != `""` {
		t.Errorf("got %s", got)
	}
}

func TestADeferredReadIsLeftAlone(t *testing.T) {
	thing := (&api{answer: `""`}).thing(text())
	prior := create(t.Context(), wrap(thing)(), map[string]any{"id": "1"}).State
	for _, deferred := range []*resource.Deferred{nil, {Reason: resource.DeferredReasonAbsentPrereq}} {
		resp := resource.ReadResponse{State: prior, Deferred: deferred}
		wrap(thing)().Read(t.Context(), resource.ReadRequest{State: prior}, &resp)
		if got := stored(t, resp.State, "v"); (got == `""`) != (deferred != nil) {
			t.Errorf("deferred %v: got %s", deferred, got)
		}
	}
}

func TestAPanicIsADiagnostic(t *testing.T) {
	thing := (&api{answer: `"b"`}).thing(text(fwguard.Equivalent(func(_, _ string) bool { panic("boom") })))
	resp := create(t.Context(), wrap(thing)(), map[string]any{"id": "1", "v": "a"})
	if !resp.Diagnostics.HasError() || !strings.Contains(resp.Diagnostics[0].Detail(), "boom") || stored(t, resp.State, "v") != `"b"` {
		t.Errorf("got %v and %s", resp.Diagnostics, resp.State.Raw)
	}
}

// TestPrivateStateFormat freezes what docs/formats.md specifies.
func TestPrivateStateFormat(t *testing.T) {
	private := func(value string) string {
		return `{"tfsteady.fwguard":"` + base64.StdEncoding.EncodeToString([]byte(value)) + `"}`
	}
	const written = `{"version":2,"written":true}`
	for _, c := range []struct{ stored, before, answer, after, holds string }{
		// Only a state that the wrapper has written keeps its "". Version 1 says just that.
		{stored: `""`, before: `1`, answer: `null`, after: written, holds: `""`},
		{stored: `""`, before: written, answer: `null`, after: written, holds: `""`},
		{stored: `""`, before: `{"version":3}`, answer: `null`, after: written, holds: `""`},
		{stored: `""`, answer: `null`, after: `{"version":2,"null":[".v"]}`, holds: `null`},
		{stored: `null`, before: `1`, answer: `""`, after: `{"version":2,"written":true,"empty":[".v"]}`, holds: `null`},
		{stored: `null`, before: `{"version":2,"written":true,"null":[".v"]}`, answer: `""`, after: written, holds: `""`},
	} {
		server, err := wrapped((&api{answer: c.answer}).thing(text()), fwguard.EmptyIsNull())()
		if err != nil {
			t.Fatal(err)
		}
		stateOf := func(v string) *tfprotov6.DynamicValue {
			return &tfprotov6.DynamicValue{JSON: []byte(`{"id": "1", "v": ` + v + `}`)}
		}
		refresh := &tfprotov6.ReadResourceRequest{TypeName: "acme_thing", CurrentState: stateOf(c.stored)}
		if c.before != "" {
			refresh.Private = []byte(private(c.before))
		}
		read, errRead := server.ReadResource(t.Context(), refresh)
		applied, errApply := server.ApplyResourceChange(t.Context(), &tfprotov6.ApplyResourceChangeRequest{
			TypeName: "acme_thing", PriorState: &tfprotov6.DynamicValue{JSON: []byte("null")}, PlannedState: stateOf(c.holds), Config: stateOf(c.holds),
		})
		if err := errors.Join(errApply, errRead); err != nil {
			t.Fatal(err)
		}
		if string(applied.Private) != private(written) || string(read.Private) != private(c.after) {
			t.Errorf("%+v: Create wrote %s, and Read %s", c, applied.Private, read.Private)
		}
		if string(read.NewState.MsgPack) != string(applied.NewState.MsgPack) {
			t.Errorf("%+v: read %q, want %q", c, read.NewState.MsgPack, applied.NewState.MsgPack)
		}
	}
}
