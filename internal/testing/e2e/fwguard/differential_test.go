package fwguard_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// habits are those of one API and of its resource. The resource has no rules, so no trade is named.
type habits struct {
	// answersEmpty says that the API has only "" and [] for unset. Otherwise it tells them from null.
	answersEmpty bool
	// keepsPrior is the usual mapping by hand: an empty answer is null unless the state has it empty.
	keepsPrior bool
	replaces   bool
	// What Update may get wrong, and how the API may be slow.
	dropsEmpty, leavesURL, leavesToken, isSlow bool
	readsBack                                  bool
}

type remote struct {
	Name  string
	Note  *string
	IPs   []string
	Token string
}

type world struct {
	habits
	now, stale *remote
	creates    int
	tokens     int
	failing    bool
}

type model struct {
	ID    types.String `tfsdk:"id"`
	Name  string       `tfsdk:"name"`
	Note  *string      `tfsdk:"note"`
	IPs   []string     `tfsdk:"ips"`
	URL   types.String `tfsdk:"url"`
	Token types.String `tfsdk:"token"`
}

func (w *world) store(o remote) {
	if w.answersEmpty {
		o.Note, o.IPs = cmp.Or(o.Note, new(string)), append([]string{}, o.IPs...)
	}
	w.now = &o
}

func (w *world) write(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, isUpdate bool) diag.Diagnostics {
	var m model
	diags := plan.Get(ctx, &m)
	if isUpdate && w.failing {
		diags.AddError("throttled", "")
		return diags
	}
	w.tokens++
	sent := remote{Name: m.Name, Note: m.Note, IPs: m.IPs, Token: fmt.Sprint("token", w.tokens)}
	// An Update that leaves [] for unset looks just like one that clears a list, so that is not among the habits.
	if isUpdate && w.dropsEmpty && len(m.IPs) == 0 && (m.IPs != nil || len(w.now.IPs) > 0) {
		sent.IPs = w.now.IPs
	}
	if isUpdate && w.isSlow {
		w.stale = w.now
	}
	w.store(sent)
	w.flatten(w.now, &m)
	m.ID = types.StringValue("1")
	if isUpdate && w.leavesURL {
		m.URL = types.StringUnknown()
	}
	if !isUpdate || !w.leavesToken {
		m.Token = types.StringValue(sent.Token)
	}
	return append(diags, state.Set(ctx, m)...)
}

func (w *world) flatten(o *remote, m *model) {
	m.Name, m.URL = o.Name, types.StringValue("https://"+o.Name)
	if !w.keepsPrior || !w.answersEmpty || m.Note != nil || *o.Note != "" {
		m.Note = o.Note
	}
	if !w.keepsPrior || !w.answersEmpty || m.IPs != nil || len(o.IPs) > 0 {
		m.IPs = o.IPs
	}
}

func (w *world) resource() resource.Resource {
	note := text()
	if w.replaces {
		note = forcing()
	}
	return story.Thing{
		Attributes: attributes{
			"id": stableID(), "name": schema.StringAttribute{Required: true}, "note": note, "ips": list(),
			"url": computed(), "token": schema.StringAttribute{Computed: true, Sensitive: true},
		},
		OnCreate: func(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
			w.creates++
			resp.Diagnostics = w.write(ctx, req.Plan, &resp.State, false)
		},
		OnUpdate: func(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
			resp.State.Raw = req.State.Raw
			resp.Diagnostics = w.write(ctx, req.Plan, &resp.State, true)
		},
		OnRead: func(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
			var m model
			resp.State.SetAttribute(ctx, path.Root("name"), "") // an import has none
			resp.Diagnostics = resp.State.Get(ctx, &m)
			w.flatten(cmp.Or(w.stale, w.now), &m)
			w.stale = nil
			resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
		},
	}
}

// An event is one apply, and what comes before it.
type event struct {
	wanted                             remote
	drift                              *remote
	imports, fails, unknown, isGuarded bool
}

func drawObject(t *rapid.T) remote {
	empty, some := "", "a"
	return remote{
		Name: rapid.SampledFrom([]string{"x", "y"}).Draw(t, "name"),
		Note: rapid.SampledFrom([]*string{nil, &empty, &some}).Draw(t, "note"),
		IPs:  rapid.SampledFrom([][]string{nil, {}, {"a"}}).Draw(t, "ips"),
	}
}

func drawEvents(t *rapid.T) (events []event) {
	upgradeAt := rapid.IntRange(0, 3).Draw(t, "the step that adds the wrapper")
	wanted := drawObject(t)
	for i := range 7 {
		e := event{wanted: wanted, isGuarded: i >= upgradeAt}
		switch what := rapid.SampledFrom([]string{"edit", "edit", "nothing", "drift", "import", "fail", "unknown"}).Draw(t, "event"); {
		case i == 0:
		case what == "drift":
			events = append(events, e) // for a refresh
			drifted := drawObject(t)
			e.drift = &drifted
		case what == "import":
			e.imports = true
		case what != "nothing":
			wanted = drawObject(t)
			e.wanted, e.fails, e.unknown = wanted, what == "fail", what == "unknown"
		}
		events = append(events, e)
	}
	return events
}

// seen is what one apply has led to.
type seen struct {
	failed, drifts, onlyRefreshed bool
	creates                       int
	// wrong says what the API or the state has that it should not, after an apply that passed.
	wrong string
}

func (w *world) tell(ctx context.Context, events []event, guards bool) (all []seen, _ error) {
	var opts []fwguard.Option
	if w.readsBack {
		opts = append(opts, fwguard.ReadBack(0))
	}
	var told story.Story
	for _, e := range events {
		step := story.Step{Any: true, Server: story.Framework(w.resource()), Body: e.body()}
		if guards && e.isGuarded {
			step.Server = wrapped(w.resource(), opts...)
		}
		if e.imports {
			step.Import = "1"
		}
		step.Before = func() {
			w.failing, w.stale = e.fails, nil
			if e.drift != nil {
				drifted := *e.drift
				drifted.Token = w.now.Token
				w.store(drifted)
			}
		}
		step.Check = func(o story.Outcome) error {
			all = append(all, seen{
				failed: o.Err != nil, drifts: len(o.Next) > 0, onlyRefreshed: o.Err == nil && o.Action() == noOp,
				creates: w.creates, wrong: w.wrong(e, o),
			})
			return nil
		}
		told.Steps = append(told.Steps, step)
	}
	err := told.InProcess(ctx)
	return all, err
}

func (e event) body() string {
	note, _ := json.Marshal(e.wanted.Note) // both are HCL too
	ips, _ := json.Marshal(e.wanted.IPs)
	if e.unknown {
		return fmt.Sprintf("name = %q; note = %s; ips = unknown(%s)", e.wanted.Name, note, ips)
	}
	return fmt.Sprintf("name = %q; note = %s; ips = %s", e.wanted.Name, note, ips)
}

func (w *world) wrong(e event, o story.Outcome) string {
	var state struct{ URL, Token string }
	if o.Err != nil || json.Unmarshal(o.State, &state) != nil {
		return ""
	}
	// The API's own reading of the configuration.
	expected := world{habits: w.habits}
	e.wanted.Token = w.now.Token
	expected.store(e.wanted)
	switch {
	case !reflect.DeepEqual(expected.now, w.now):
		return "a write is lost"
	case state.URL != "https://"+w.now.Name:
		return "the URL is stale"
	case state.Token != "" && state.Token != w.now.Token:
		return "the token is stale"
	}
	return ""
}

func TestTheWrapperAddsNoHarm(t *testing.T) {
	mended := 0
	rapid.Check(t, func(r *rapid.T) {
		often := func(what string) bool { return rapid.Bool().Draw(r, what) }
		rarely := func(what string) bool { return rapid.IntRange(0, 4).Draw(r, what) == 4 }
		h := habits{
			answersEmpty: often("answersEmpty"), keepsPrior: often("keepsPrior"), replaces: often("replaces"),
			dropsEmpty: rarely("dropsEmpty"), leavesURL: rarely("leavesURL"), leavesToken: rarely("leavesToken"), isSlow: rarely("isSlow"),
		}
		h.readsBack = !h.isSlow && rarely("readsBack") // a slow API needs a timeout, which is too slow here
		events := drawEvents(r)
		control, errControl := (&world{habits: h}).tell(t.Context(), events, false)
		guarded, errGuarded := (&world{habits: h}).tell(t.Context(), events, true)
		if err := errors.Join(errControl, errGuarded); err != nil {
			r.Fatal(err)
		}
		works := true // so far, without the wrapper
		for i, e := range events {
			if e.drift != nil && (!guarded[i-1].onlyRefreshed || !events[i-1].isGuarded) {
				return // how the API answers is known only once a refresh has seen it
			}
			with, without := guarded[i], control[i]
			if with.wrong != "" && e.isGuarded {
				r.Fatalf("step %d: %s", i+1, with.wrong)
			}
			works = works && !without.drifts && (!without.failed || e.fails)
			isWorse := with.creates > without.creates || (with.failed && !without.failed) || (with.drifts && !without.failed)
			if works && isWorse {
				r.Fatalf("step %d: %+v with the wrapper, and %+v without", i+1, with, without)
			}
			if without.failed && !with.failed {
				mended++
			}
		}
	})
	if mended == 0 {
		t.Error("the stories have nothing that the wrapper mends")
	}
}
