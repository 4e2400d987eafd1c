package sdkguard_test

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-mux/tf5muxserver"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/idnorm/sdkid"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
	"github.com/tfsteady/tfsteady/internal/testing/story"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/sdktags"
)

func optionalOf(ty schema.ValueType) *schema.Schema { return &schema.Schema{Type: ty, Optional: true} }

func blocksOf(ty schema.ValueType, members attributes) *schema.Schema {
	return &schema.Schema{Type: ty, Optional: true, Elem: &schema.Resource{Schema: members}}
}

func grants() attributes {
	password := optionalOf(schema.TypeString)
	password.WriteOnly = true
	grant := attributes{"id": optionalOf(schema.TypeString), "uri": optionalOf(schema.TypeString), "port": optionalOf(schema.TypeInt)}
	computedGrants := blocksOf(schema.TypeSet, grant)
	computedGrants.Computed = true
	return attributes{
		"note":     optionalOf(schema.TypeString),
		"grant":    blocksOf(schema.TypeSet, grant),
		"default":  computedGrants,
		"settings": blocksOf(schema.TypeList, attributes{"on": optionalOf(schema.TypeBool), "name": optionalOf(schema.TypeString), "password": password}),
		"zones":    {Type: schema.TypeSet, Optional: true, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}},
		"disk":     blocksOf(schema.TypeSet, attributes{"size": {Type: schema.TypeInt, Optional: true, ForceNew: true}}),
	}
}

// logged is echoing, and notes what each Create and Update was given.
func logged(all attributes, calls *[]string) *schema.Provider {
	p := echoing(all)
	thing := p.ResourcesMap["acme_thing"]
	store := thing.CreateContext
	write := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		call := fmt.Sprint("new=", d.IsNewResource(), " ", d.GetRawPlan().GoString())
		for _, name := range slices.Sorted(maps.Keys(all)) {
			call += fmt.Sprint(" ", name, "=", d.HasChange(name))
		}
		*calls = append(*calls, call)
		return store(ctx, d, meta)
	}
	thing.CreateContext, thing.UpdateContext = write, write
	return p
}

func serving(server func() tfprotov5.ProviderServer) story.Server {
	return story.Protocol5(func() (tfprotov5.ProviderServer, error) {
		mux, err := tf5muxserver.NewMuxServer(context.Background(), server)
		if err != nil {
			return nil, err
		}
		return mux.ProviderServer(), nil
	})
}

var unknownCall = regexp.MustCompile(`unknown\(`)

func TestServerMendsTheSDKsPlans(t *testing.T) {
	const dynamic = `dynamic "default" {; for_each = unknown(["b"]); content {; id = default.value; }; }`
	for name, c := range map[string]struct{ before, after, bare string }{
		"an unknown in a set turns out unchanged": {`grant {; id = "a"; }`, `note = "n"; grant {; id = unknown("a"); }`, "does not correlate"},
		"unknown IDs that change": {
			`grant {; id = "a"; }; grant {; id = "b"; }; grant {; uri = "all"; }`,
			`grant {; id = unknown("a"); }; grant {; id = unknown("c"); }; grant {; uri = "all"; }`, "inconsistent final plan",
		},
		"an unknown computed set":      {`zones = ["a"]`, `note = "n"; zones = unknown(["b"])`, "inconsistent final plan"},
		"unknown computed blocks":      {`default {; id = "a"; }`, `note = "n"; ` + dynamic, "inconsistent final plan"},
		"an unknown in place of false": {`settings {; name = "s"; }`, `note = "n"; settings {; name = "s"; on = unknown(true); }`, "was cty.False, but now cty.True"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Run("bare", func(t *testing.T) {
				story.Everywhere(t, func() story.Story {
					return story.Story{Server: serving(echoing(grants()).GRPCProvider), Steps: []story.Step{{Body: c.before}, {Body: c.after, Fails: c.bare, Drifts: true}}}
				})
			})
			for _, binary := range cli.Names {
				t.Run(binary, func(t *testing.T) {
					var got, control []string
					mended := story.Story{Server: serving(sdkguard.Server(logged(grants(), &got))), Steps: []story.Step{{Body: c.before}, {Body: c.after}}}
					known := story.Story{Server: serving(logged(grants(), &control).GRPCProvider), Steps: []story.Step{{Body: c.before}, {Body: unknownCall.ReplaceAllString(c.after, "(")}}}
					for _, told := range []story.Story{mended, known} {
						if err := told.UnderCLI(t, binary); err != nil {
							t.Error(err)
						}
					}
					if len(got) != 2 || !slices.Equal(got, control) {
						t.Errorf("the calls were\n%s\nand with the values known\n%s", strings.Join(got, "\n"), strings.Join(control, "\n"))
					}
				})
			}
		})
	}
}

func inProcess(t *testing.T, server func() tfprotov5.ProviderServer, steps ...story.Step) {
	t.Helper()
	if err := (story.Story{Server: serving(server), Steps: steps}).InProcess(t.Context()); err != nil {
		t.Error(err)
	}
}

var unchangedGrant = []story.Step{{Body: `grant {; id = "a"; }`}, {Body: `note = "n"; grant {; id = unknown("a"); }`}}

func TestServerLeavesSomePlansAlone(t *testing.T) {
	failing := slices.Clone(unchangedGrant)
	failing[1].Fails = "does not correlate"
	inProcess(t, sdkguard.Server(echoing(grants()), sdkguard.Except("acme_thing")), failing...)
	inProcess(t, sdkguard.Server(echoing(grants()), sdkguard.Except("acme_thnig")), story.Step{Fails: `sdkguard.Except names "acme_thnig"`})

	// An unknown write-only value is nothing to plan.
	inProcess(t, sdkguard.Server(echoing(grants())),
		story.Step{Body: `settings {; name = "s"; password = "p"; }`},
		story.Step{Body: `settings {; name = "s"; password = unknown("q"); }`, Plans: diffcheck.NoOp},
		story.Step{Body: `zones = unknown(["b"]); settings {; name = unknown("t"); password = unknown("q"); }`, Plans: diffcheck.Update})
}

func TestAnUnknownThatMayForceReplacement(t *testing.T) {
	all := attributes{"note": optionalOf(schema.TypeString), "zones": {Type: schema.TypeSet, Optional: true, Computed: true, ForceNew: true, Elem: &schema.Schema{Type: schema.TypeString}}}
	first, second := story.Step{Body: `zones = ["a"]`}, story.Step{Body: `note = "n"; zones = unknown(["a"])`, Plans: diffcheck.Update, ShowsPlan: true}
	inProcess(t, sdkguard.Server(echoing(all)), first, second)
	second.Fails = `Part of "zones" is not known until apply`
	inProcess(t, sdkguard.Server(echoing(all), sdkguard.RefuseUnknownForceNew()), first, second)
}

func TestServerWithTheOtherHooks(t *testing.T) {
	tell := func() story.Story {
		all := grants()
		all["grant"].Set = hashing.Resource(all["grant"].Elem.(*schema.Resource))
		all["name"] = sdkid.Caseless(&schema.Schema{Type: schema.TypeString, Optional: true, ForceNew: true})
		p := echoing(all)
		thing := p.ResourcesMap["acme_thing"]
		policy := tags.Policy{}.With(tags.Defaults(map[string]string{"d": "1"}))
		store := thing.CreateContext
		thing.CreateContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			change, err := sdktags.Changes(d, policy)
			identity := sdkid.SetIdentity(d, "name", "x")
			if err != nil || identity != nil {
				return diag.Errorf("%v, %v", err, identity)
			}
			return append(store(ctx, d, meta), diag.FromErr(sdktags.Set(d, policy, change.All))...)
		}
		thing.UpdateContext = schema.UpdateContextFunc(thing.CreateContext)
		thing.CustomizeDiff = sdkguard.DependsOn("zones", "note")
		thing.Identity = &schema.ResourceIdentity{SchemaFunc: func() attributes { return attributes{"name": {Type: schema.TypeString, RequiredForImport: true}} }}
		sdktags.Attach(thing, func(any) tags.Policy { return policy })
		return story.Story{Server: serving(sdkguard.Server(p)), Steps: []story.Step{
			{Body: `name = "a"; grant {; id = "a"; }`},
			{Body: `name = "A"; note = "n"; tags = { t = unknown("1") }; grant {; id = unknown("a"); }`, Plans: diffcheck.Update, Holds: `{"name": "a", "tags_all": {"d": "1", "t": "1"}}`},
		}}
	}
	if err := tell().InProcess(t.Context()); err != nil {
		t.Error(err)
	}
	if err := tell().UnderCLI(t, cli.Terraform); err != nil { // OpenTofu has no identities
		t.Error(err)
	}
}

// This is the example in docs/server.md.
func TestWhatADownstreamResourcePays(t *testing.T) {
	for name, want := range map[string]diffcheck.Action{"bare": "", "mended": diffcheck.DeleteThenCreate} {
		t.Run(name, func(t *testing.T) {
			story.Everywhere(t, func() story.Story {
				p := echoing(attributes{"grant": grants()["grant"], "port": {Type: schema.TypeInt, Optional: true, ForceNew: true}})
				server := p.GRPCProvider
				if name == "mended" {
					server = sdkguard.Server(p)
				}
				const reader = `resource "acme_thing" "reader" {; port = one(acme_thing.x.grant).port; }`
				planned := func(o story.Outcome) error {
					if got := o.Planned["acme_thing.reader"]; got != want {
						return fmt.Errorf("the reader's action is %q, want %q", got, want)
					}
					return nil
				}
				return story.Story{Server: serving(server), Steps: []story.Step{
					{Body: `grant {; id = "a"; }`, More: reader},
					{Body: `grant {; id = unknown("b"); }`, More: reader, Check: planned},
				}}
			})
		})
	}
}

func TestServerKeepsEveryMethodOfTheSDK(t *testing.T) {
	bare, guarded := reflect.TypeOf(echoing(nil).GRPCProvider()), reflect.TypeOf(sdkguard.Server(echoing(nil))())
	for i := range bare.NumMethod() {
		if _, kept := guarded.MethodByName(bare.Method(i).Name); !kept {
			t.Errorf("%s is lost", bare.Method(i).Name)
		}
	}
}

// planRequest asks to update a set of this many grants. The first one's ID is the one given.
func planRequest(t testing.TB, size int, firstID any) (*tfprotov5.PlanResourceChangeRequest, tftypes.Type) {
	grant := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"id": tftypes.String, "uri": tftypes.String, "port": tftypes.Number}}
	ty := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"id": tftypes.String, "grant": tftypes.Set{ElementType: grant}}}
	encode := func(id, first, uri, port any) *tfprotov5.DynamicValue {
		elements := make([]tftypes.Value, size)
		for i := range elements {
			own, port := first, port
			if i > 0 {
				own, port = fmt.Sprint(i), i
			}
			elements[i] = tftypes.NewValue(grant, map[string]tftypes.Value{
				"id": tftypes.NewValue(tftypes.String, own), "uri": tftypes.NewValue(tftypes.String, uri), "port": tftypes.NewValue(tftypes.Number, port),
			})
		}
		v, err := tfprotov5.NewDynamicValue(ty, tftypes.NewValue(ty, map[string]tftypes.Value{
			"id": tftypes.NewValue(tftypes.String, id), "grant": tftypes.NewValue(ty.AttributeTypes["grant"], elements),
		}))
		if err != nil {
			t.Fatal(err)
		}
		return &v
	}
	return &tfprotov5.PlanResourceChangeRequest{
		TypeName: "acme_thing", PriorState: encode("x", "0", "", 0), Config: encode(nil, firstID, nil, nil), ProposedNewState: encode("x", firstID, nil, nil),
	}, ty
}

func onlyGrants() *schema.Provider { return echoing(attributes{"grant": grants()["grant"]}) }

func plannedGrants(t *testing.T, server tfprotov5.ProviderServer, req *tfprotov5.PlanResourceChangeRequest, ty tftypes.Type) string {
	resp, err := server.PlanResourceChange(t.Context(), req)
	if err != nil {
		t.Error(err)
		return ""
	}
	planned, err := resp.PlannedState.Unmarshal(ty)
	if err != nil {
		t.Error(err)
	}
	return planned.String()
}

func TestNoMoreUnknownsThanNeeded(t *testing.T) {
	req, ty := planRequest(t, 2, tftypes.UnknownValue)
	// The first grant is new or the set is unchanged, and either way its uri is "".
	const foreseen = `"id":tftypes.String<unknown>, "port":tftypes.Number<unknown>, "uri":tftypes.String<"">`
	if got := plannedGrants(t, sdkguard.Server(onlyGrants())(), req, ty); !strings.Contains(got, foreseen) || !strings.Contains(got, `"id":tftypes.String<"1">`) {
		t.Errorf("got %s", got)
	}
}

func TestTheSDKsAnswerStands(t *testing.T) {
	req, ty := planRequest(t, 1, tftypes.UnknownValue)
	strict := onlyGrants()
	strict.ResourcesMap["acme_thing"].EnableLegacyTypeSystemPlanErrors = true
	if got, want := plannedGrants(t, sdkguard.Server(strict)(), req, ty), plannedGrants(t, strict.GRPCProvider(), req, ty); got != want {
		t.Errorf("with EnableLegacyTypeSystemPlanErrors: got %s, want %s", got, want)
	}

	// The server has read the schema once, so the rules cannot decode a request after this edit.
	p := onlyGrants()
	server := sdkguard.Server(p)()
	plannedGrants(t, server, req, ty)
	p.ResourcesMap["acme_thing"].Schema = attributes{"other": optionalOf(schema.TypeString)}
	ty = tftypes.Object{AttributeTypes: map[string]tftypes.Type{"id": tftypes.String, "other": tftypes.String}}
	req.PriorState = &tfprotov5.DynamicValue{MsgPack: []byte{0xc0}}
	req.Config = &tfprotov5.DynamicValue{MsgPack: []byte("\x82\xa2id\xc0\xa5other\xd4\x00\x00")}
	req.ProposedNewState = req.Config
	if got, want := plannedGrants(t, server, req, ty), plannedGrants(t, p.GRPCProvider(), req, ty); got != want {
		t.Errorf("on a decoding error: got %s, want %s", got, want)
	}
}

func TestServerUnderConcurrentUse(t *testing.T) {
	req, ty := planRequest(t, 3, tftypes.UnknownValue)
	server := sdkguard.Server(onlyGrants())()
	var group sync.WaitGroup
	for range 10 {
		group.Add(1)
		go func() {
			defer group.Done()
			if got := plannedGrants(t, server, req, ty); !strings.Contains(got, `"port":tftypes.Number<unknown>`) {
				t.Errorf("got %s", got)
			}
		}()
	}
	group.Wait()
}

func BenchmarkServer(b *testing.B) {
	for _, size := range []int{2, 1000} {
		for _, first := range []any{"known", tftypes.UnknownValue} {
			req, _ := planRequest(b, size, first)
			for i, server := range []tfprotov5.ProviderServer{onlyGrants().GRPCProvider(), sdkguard.Server(onlyGrants())()} {
				b.Run(fmt.Sprintf("%d/known=%t/%s", size, first == "known", []string{"bare", "guarded"}[i]), func(b *testing.B) {
					for b.Loop() {
						if _, err := server.PlanResourceChange(b.Context(), req); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
