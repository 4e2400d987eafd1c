package tags_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-mux/tf5muxserver"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/testing/story"
	"github.com/tfsteady/tfsteady/tags"
)

// pairs reads "a=1,b=".
func pairs(s string) kv {
	m := kv{}
	for _, pair := range strings.FieldsFunc(s, func(r rune) bool { return r == ',' }) {
		k, v, _ := strings.Cut(pair, "=")
		m[k] = v
	}
	return m
}

// step is one apply. Unless it fails, its next plan must be empty.
type step struct {
	defaults, own  string // HCL; "" leaves it out
	provider, more string // further lines of each block
	outside        string // tags that appear in the cloud first
	removed        string // keys that vanish from it first
	state          string // JSON to start from
	imports        bool
	throttled      bool // the API sets tags, and then fails

	cloud string
	plans diffcheck.Action
	holds string // JSON
	fails string
}

func (s step) bodies(noun string) (provider, resource string) {
	if s.defaults != "" {
		s.provider += fmt.Sprintf("\ndefault_%s {\n%[1]s = %s\n}", noun, s.defaults)
	}
	if s.own != "" {
		s.more += fmt.Sprintf("\n%s = %s", noun, s.own)
	}
	return s.provider, s.more
}

func (s step) config(noun string) string {
	provider, resource := s.bodies(noun)
	return fmt.Sprintf("provider \"acme\" {\n%s\n}\nresource \"acme_thing\" \"x\" {\n%s\n}\n", provider, resource)
}

func playOn(t *testing.T, sdk string, a author, steps ...step) {
	t.Helper()
	w, done := &world{author: a, remote: kv{}}, 0
	server := map[string]func() (tfprotov5.ProviderServer, error){"sdk": w.sdkServer, "fw": w.fwServer}[sdk]
	var plays []plantest.Step
	for _, s := range steps {
		play := plantest.Step{
			Config: s.config(w.name()),
			Before: func() error { maps.Copy(w.remote, pairs(s.outside)); return nil },
			After: func(o plantest.Outcome) error {
				action, changes := o.Planned[story.Address]
				if !changes {
					action = diffcheck.NoOp
				}
				if !maps.Equal(w.remote, pairs(s.cloud)) || s.plans != "" && action != s.plans || len(o.Next) > 0 {
					return fmt.Errorf("planned %s and then %v, and the cloud has %v; want %+v", action, o.Next, w.remote, s)
				}
				done++
				return nil
			},
		}
		if s.state != "" {
			play.State = map[string]plantest.State{story.Address: {JSON: s.state}}
		}
		if s.imports {
			play.Import = map[string]string{story.Address: "1"}
		}
		plays = append(plays, play)
	}
	report, err := plantest.Run(t.Context(), plantest.Proto5(server, plantest.Replans(0)), plays...)
	if last := steps[len(steps)-1]; last.fails != "" {
		if done != len(steps)-1 || err == nil || !strings.Contains(err.Error(), last.fails) {
			t.Errorf("%s: after %d steps: got %v, want %q", sdk, done, err, last.fails)
		}
		return
	}
	if err == nil {
		err = report.Err()
	}
	if err != nil {
		t.Errorf("%s: after %d of the steps %+v: %v", sdk, done, steps[max(0, done-1):min(done+1, len(steps))], err)
	}
	for _, f := range report.Findings {
		// Terraform only logs these for SDKv2, but they can fail a resource downstream.
		// Only old state that was not refreshed plans a null.
		if f.Tolerated && f.Check == diffcheck.CheckApplyResult && strings.Contains(f.Path, "_all") && (!a.noRefresh || !strings.Contains(f.Message, "was null")) {
			t.Errorf("%s: %s", sdk, f)
		}
	}
}

func play(t *testing.T, a author, steps ...step) {
	t.Helper()
	playOn(t, "sdk", a, steps...)
	playOn(t, "fw", a, steps...)
}

// everyTransition creates the resource from each step, and updates it to each other.
func everyTransition(t *testing.T, a author, steps ...step) {
	t.Helper()
	for i, from := range steps {
		walk := []step{from}
		for _, to := range steps[i+1:] {
			walk = append(walk, to, from)
		}
		play(t, a, walk...)
	}
}

func sdkStrings(ty schema.ValueType, edit func(*schema.Schema)) *schema.Schema {
	s := &schema.Schema{Type: ty, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
	edit(s)
	return s
}

func computed(s *schema.Schema) { s.Computed = true }

// customMap stands for a provider's own type for tags.
type customMap struct{ types.MapType }

func (c customMap) Equal(o attr.Type) bool { _, ok := o.(customMap); return ok || c.MapType.Equal(o) }

func (c customMap) ValueFromTerraform(ctx context.Context, v tftypes.Value) (attr.Value, error) {
	m, err := c.MapType.ValueFromTerraform(ctx, v)
	if err != nil {
		return nil, err
	}
	return customValue{m.(types.Map)}, nil
}

type customValue struct{ types.Map }

func (v customValue) Type(context.Context) attr.Type {
	return customMap{types.MapType{ElemType: types.StringType}}
}

func (v customValue) Equal(o attr.Value) bool {
	other, ok := o.(customValue)
	return ok && v.Map.Equal(other.Map)
}

var (
	optionalComputed = author{
		sdk: sdkStrings(schema.TypeMap, computed),
		fw:  fwschema.MapAttribute{ElementType: types.StringType, Optional: true, Computed: true},
	}
	stringSet  = []tags.Option{tags.StringSet()}
	createOnly = author{opts: []tags.Option{tags.CreateOnly()}}
)

func bothWays(t *testing.T, authors map[string]author, f func(*testing.T, author)) {
	for name, a := range authors {
		for _, a.readsBack = range []bool{false, true} {
			variant := a
			t.Run(fmt.Sprint(name, "/readsBack=", a.readsBack), func(t *testing.T) {
				t.Parallel()
				f(t, variant)
			})
		}
	}
}

func TestMapTransitions(t *testing.T) {
	bothWays(t, map[string]author{
		"labels": {noun: "labels", opts: []tags.Option{tags.Named("labels")}},
		"default": {
			sdk: sdkStrings(schema.TypeMap, func(s *schema.Schema) { s.Default = map[string]any{} }),
			fw: fwschema.MapAttribute{ElementType: types.StringType, Optional: true, Computed: true,
				Default: mapdefault.StaticValue(types.MapValueMust(types.StringType, nil))},
		},
		"replaces": {
			sdk: sdkStrings(schema.TypeMap, func(s *schema.Schema) { s.ForceNew = true }),
			fw: fwschema.MapAttribute{ElementType: types.StringType, Optional: true,
				PlanModifiers: []planmodifier.Map{mapplanmodifier.RequiresReplace()}},
		},
		"custom type": {
			sdk: &schema.Schema{Type: schema.TypeMap, Optional: true},
			fw:  fwschema.MapAttribute{ElementType: types.StringType, Optional: true, CustomType: customMap{types.MapType{ElemType: types.StringType}}},
		},
	}, func(t *testing.T, a author) {
		everyTransition(t, a,
			step{},
			step{defaults: `{ a = 1 }`, own: `{}`, cloud: "a=1"},
			step{defaults: `{ a = 1 }`, own: `{ a = 1, b = 2 }`, cloud: "a=1,b=2"},
			step{defaults: `{ a = "" }`, own: `{ b = "" }`, cloud: "a=,b="},
			step{own: `{ c = "" }`, cloud: "c="},
			step{defaults: `{ a = unknown("1") }`, own: `{ a = null, b = 2 }`, cloud: "a=1,b=2"},
			step{defaults: `{ a = 1 }`, own: `{ a = unknown("3"), b = 2 }`, cloud: "a=3,b=2"},
			step{own: `unknown({ b = "2" })`, cloud: "b=2"},
		)
	})
}

func TestOptionalComputedMap(t *testing.T) {
	bothWays(t, map[string]author{"map": optionalComputed}, func(t *testing.T, a author) {
		everyTransition(t, a,
			step{defaults: `{ a = 1 }`, own: `{ a = 1, b = 2 }`, cloud: "a=1,b=2"},
			step{defaults: `{ a = "" }`, own: `{ c = 1 }`, cloud: "a=,c=1"},
			step{defaults: `{ a = 1 }`, own: `{ e = "", c = 1 }`, cloud: "a=1,c=1,e="},
			step{defaults: `{ a = 1 }`, own: `{ a = unknown("3"), b = 2 }`, cloud: "a=3,b=2"},
			step{own: `unknown({ b = "2" })`, cloud: "b=2"},
		)
		play(t, a,
			step{defaults: `{ a = 1 }`, cloud: "a=1"},
			step{defaults: `{ a = 2 }`, own: `{ b = 1 }`, cloud: "a=2,b=1"},
			step{defaults: `{ c = unknown("3") }`, cloud: "b=1,c=3"},
			step{cloud: "b=1"},
		)
		// SDKv2 drops this edit with or without the hooks, and tags_all must agree.
		playOn(t, "sdk", a, step{own: `{ b = 1 }`, cloud: "b=1"}, step{own: `{ b = "" }`, cloud: "b=1", plans: diffcheck.NoOp})
	})
}

func TestStringSetTransitions(t *testing.T) {
	steps := []step{
		{defaults: `["a"]`, own: `["c", "a", "b"]`, cloud: "a,b,c"},
		{defaults: `[unknown("a")]`, own: `["b"]`, cloud: "a,b"},
		{defaults: `["d"]`, own: `[unknown("c"), "b"]`, cloud: "b,c,d"},
		{own: `unknown(["b"])`, cloud: "b"},
	}
	bothWays(t, map[string]author{
		"set": {opts: stringSet},
		"list": {opts: stringSet,
			sdk: sdkStrings(schema.TypeList, func(*schema.Schema) {}),
			fw:  fwschema.ListAttribute{ElementType: types.StringType, Optional: true}},
	}, func(t *testing.T, a author) {
		everyTransition(t, a, append(steps, step{}, step{defaults: `["a"]`, own: `[]`, cloud: "a"})...)
	})
	bothWays(t, map[string]author{
		"computed set": {opts: stringSet,
			sdk: sdkStrings(schema.TypeSet, computed),
			fw:  fwschema.SetAttribute{ElementType: types.StringType, Optional: true, Computed: true}},
	}, func(t *testing.T, a author) {
		everyTransition(t, a, steps...)
		play(t, a, step{defaults: `["a"]`, cloud: "a"}, steps[1], step{defaults: `["e"]`, cloud: "b,e"})
	})
}

func TestSuppressedEditsStayOutOfThePlan(t *testing.T) {
	a := author{sdk: sdkStrings(schema.TypeMap, func(s *schema.Schema) {
		s.DiffSuppressFunc = func(k, before, after string, _ *schema.ResourceData) bool {
			return k == "tags.never" || k != "tags.%" && strings.EqualFold(before, after)
		}
	})}
	playOn(t, "sdk", a,
		step{own: `{ a = "x" }`, cloud: "a=x"},
		step{own: `{ a = "X" }`, cloud: "a=x", plans: diffcheck.NoOp},
		step{defaults: `{ d = 1 }`, own: `{ a = "X", b = 1 }`, cloud: "a=x,b=1,d=1"},
	)
	playOn(t, "sdk", a, step{own: `{ a = 1, never = 1 }`, cloud: "a=1"})
}

func TestImport(t *testing.T) {
	for a, plans := range map[*author]diffcheck.Action{{}: diffcheck.NoOp, &optionalComputed: diffcheck.NoOp, &createOnly: diffcheck.Update} {
		a := *a
		play(t, a, step{imports: true, outside: "a=1,b=2", defaults: `{ a = 1 }`, own: `{ b = 2 }`, cloud: "a=1,b=2", plans: plans})
		play(t, a, step{imports: true, outside: "a=1", defaults: `{ a = 1 }`, cloud: "a=1", plans: diffcheck.NoOp})
	}
}

func TestAForeignTagNeverReplacesACreateOnlyResource(t *testing.T) {
	bothWays(t, map[string]author{"map": createOnly, "set": {opts: []tags.Option{tags.CreateOnly(), tags.StringSet()}}}, func(t *testing.T, a author) {
		play(t, a, step{}, step{outside: "x", cloud: "x", plans: diffcheck.NoOp})
	})
}

func TestOldStateWithoutARefresh(t *testing.T) {
	old := step{state: `{"id": "1", "note": "n", "tags": {"a": "1", "e": ""}}`, outside: "a=1,e=", cloud: "a=1,e=", own: `{ a = 1, e = "" }`, more: `note = "n"`}
	for name, edit := range map[string]func(*step){
		"no change":           func(s *step) { s.plans = diffcheck.NoOp },
		"another attribute":   func(s *step) { s.more = `note = "edited"` },
		"unknown unchanged":   func(s *step) { s.more = `note = unknown("n")` },
		"unknown tag":         func(s *step) { s.defaults, s.own = `{ a = 0 }`, `{ a = unknown("1"), e = "" }` },
		"a new default":       func(s *step) { s.defaults, s.cloud = `{ d = 1 }`, "a=1,d=1,e=" },
		"the last tag is cut": func(s *step) { s.own, s.cloud = "", "" },
	} {
		t.Run(name, func(t *testing.T) {
			s := old
			edit(&s)
			play(t, author{noRefresh: true}, s)
		})
	}
}

func TestEmptyKey(t *testing.T) {
	everyTransition(t, author{}, step{}, step{own: `{ "" = 1 }`, cloud: "=1"}, step{defaults: `{ "" = 2, a = 1 }`, cloud: "=2,a=1"})
	everyTransition(t, author{opts: stringSet}, step{}, step{own: `[""]`, cloud: "="}, step{defaults: `["", "a"]`, cloud: "=,a"}, step{own: `["a", "b"]`, cloud: "a,b"})
}

func TestTwoDefaultsBlocks(t *testing.T) {
	two := step{provider: "default_tags {}", defaults: `{ a = 1 }`, fails: `provider block "default_tags": at most one is allowed, found 2`}
	playOn(t, "fw", author{}, two)
	two.fails = "default_tags" // the SDK's MaxItems refuses it first
	playOn(t, "sdk", author{}, two)
}

func TestProviderBlocksAreIdenticalUnderMux(t *testing.T) {
	defer func(kind schema.StringKind) { schema.DescriptionKind = kind }(schema.DescriptionKind)
	for _, schema.DescriptionKind = range []schema.StringKind{schema.StringPlain, schema.StringMarkdown} {
		for _, a := range []author{{}, {opts: stringSet}, {noun: "labels", opts: []tags.Option{tags.Named("labels")}}} {
			w := &world{author: a}
			sdk, err := w.sdkServer()
			if err != nil {
				t.Fatal(err)
			}
			mux, err := tf5muxserver.NewMuxServer(t.Context(), func() tfprotov5.ProviderServer { return sdk }, providerserver.NewProtocol5(noResources{&fwProvider{world: w}}))
			if err != nil {
				t.Fatal(err)
			}
			resp, err := mux.GetProviderSchema(t.Context(), &tfprotov5.GetProviderSchemaRequest{})
			if err != nil || len(resp.Provider.Block.BlockTypes) != 2 {
				t.Fatalf("got %v, %v", resp.Provider, err)
			}
			for _, d := range resp.Diagnostics {
				t.Errorf("description kind %d, %s: %s", schema.DescriptionKind, w.name(), d.Detail)
			}
		}
	}
}

func TestSweepWithoutConfigure(t *testing.T) {
	for name, a := range map[string]author{
		"labels":        {noun: "labels", opts: []tags.Option{tags.Named("labels")}},
		"set":           {opts: []tags.Option{tags.StringSet()}},
		"set of labels": {noun: "labels", opts: []tags.Option{tags.Named("labels"), tags.StringSet()}},
	} {
		w := &world{author: a}
		report, err := plantest.Sweep(t.Context(), plantest.Proto5(w.fwServer), plantest.SweepOptions{Budget: 200})
		if err != nil || report.Err() != nil || len(report.Skipped) > 0 {
			t.Errorf("%s: %v\n%v", name, err, report)
		}
	}
}
