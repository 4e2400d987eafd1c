package exercise_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	_ "github.com/tfsteady/tfsteady/internal/testing/seeded"
	"github.com/tfsteady/tfsteady/internal/testing/widget"
)

func TestANameWithoutTheTokenIsRefusedBeforeAnyWrite(t *testing.T) {
	for body, want := range map[string]string{
		`name = "prod"`:                      "acme_thing.y does not have the run's token in its name",
		"name = \"prod\"\nnote = var.unique": "in its name",
		`name = substr(var.unique, 0, 2)`:    "in its name",
		"name = var.unique\n}\nimport {\nto = acme_thing.y\nid = \"prod\"": "an import block is refused",
	} {
		api := &widget.API{Faults: []widget.Fault{widget.Adopts}}
		_, err := plantest.Exercise(t.Context(), serve("sdk", api).InProcess(), options(t, working, "resource \"acme_thing\" \"y\" {\n"+body+"\n}"))
		contains(t, fmt.Sprint(err), want)
		equal(t, api.Writes, 0)
	}
	opts := options(t, `resource "acme_thing" "y" { name = "fixed" }`)
	opts.Throwaway = true
	equal(t, exercise(t, "sdk", &widget.API{}, opts).Checked, 1)
}

func TestBadOptions(t *testing.T) {
	for want, edit := range map[string]func(*plantest.ExerciseOptions){
		`ExerciseOptions.Skip["acme_thing.siz"]: there is no attribute "siz"`: func(o *plantest.ExerciseOptions) { o.Skip = []string{"acme_thing.siz"} },
		`ExerciseOptions.Variables["nme"]: no file declares`:                  func(o *plantest.ExerciseOptions) { o.Variables = map[string]any{"nme": 1} },
		`ExerciseOptions.Variables["unique"]: it gets a fresh token`:          func(o *plantest.ExerciseOptions) { o.Variables = map[string]any{"unique": "a"} },
		`ExerciseOptions.ImportIDs["acme_thing"]`:                             func(o *plantest.ExerciseOptions) { o.ImportIDs = map[string]string{"acme_thing": "${self.nme}"} },
		"it has no .tf file with a resource":                                  func(o *plantest.ExerciseOptions) { o.Configs = nil },
		"b.tf:1,":                                                             func(o *plantest.ExerciseOptions) { o.Configs = folder(working, `provider "acme" {`) },
	} {
		api, opts := &widget.API{}, options(t, working)
		edit(&opts)
		_, err := plantest.Exercise(t.Context(), serve("sdk", api).InProcess(), opts)
		contains(t, fmt.Sprint(err), want)
		equal(t, api.Writes, 0)
	}
}

func TestWrongCredentialsAreTriedOnce(t *testing.T) {
	calls := 0
	api := &widget.API{OnCall: func(string, string, bool) error { calls++; return errors.New("401 Unauthorized") }}
	opts := options(t, working, working, working)
	opts.Parallelism = 3
	_, err := plantest.Exercise(t.Context(), serve("sdk", api).InProcess(), opts)
	contains(t, fmt.Sprint(err), "401 Unauthorized")
	equal(t, calls, 1)
}

func TestWhatStaysIsNamedAndCleanedLater(t *testing.T) {
	api, opts := &widget.API{Faults: []widget.Fault{widget.IgnoresDelete}}, options(t, working)
	opts.ProviderConfig = `provider "acme" { endpoint = "test" }`
	run := func() (*plantest.Report, error) {
		return plantest.Exercise(t.Context(), serve("sdk", api).InProcess(), opts)
	}
	report, err := run()
	equal(t, []int{len(report.Left), len(api.All())}, []int{2, 2})
	contains(t, fmt.Sprint(err, report.Err()), `acme_thing.x, id "x-t`, "its Delete has passed, and Read still finds it", opts.Journal)
	if info, err := os.Stat(opts.Journal); err != nil || (info.Mode().Perm() != 0o600 && runtime.GOOS != "windows") {
		t.Fatal(info, err)
	}

	_, err = run()
	contains(t, fmt.Sprint(err), "exists", "destroy what it holds with ExerciseOptions.Clean")
	api.Faults, opts.Apply, opts.Clean, opts.ProviderConfig = nil, false, true, `provider "acme" { endpoint = "prod" }`
	_, err = run()
	contains(t, fmt.Sprint(err), "another provider block")
	equal(t, len(api.All()), 2)

	opts.ProviderConfig, opts.Configs = "provider acme {\n  # the same\n  endpoint = \"test\"\n}", nil
	report = exercise(t, "sdk", api, opts)
	equal(t, fmt.Sprint(len(report.Destroyed), report.Err()), "2 <nil>")
}

// A later release must clean up after this one: docs/formats.md specifies this file.
func TestJournalFormatIsFrozen(t *testing.T) {
	api, opts := &widget.API{}, options(t)
	fingerprint := sha256.Sum256([]byte("tabc\nprovider.endpoint=\"test\""))
	journal := fmt.Sprintf(`{"version": 4, "serial": 3, "lineage": "tfsteady-journal-1",
		"outputs": {"tabc": {"value": {"file": "a.tf", "token": "tabc", "providers": "%x"}}},
		"resources": [{"module": "module.tabc", "mode": "managed", "type": "acme_thing", "name": "x", "provider": "provider[\"hashicorp/acme\"]",
			"instances": [{"index_key": 0, "schema_version": 0, "attributes": {"id": "x-tabc", "name": "x-tabc"}}]}]}`, fingerprint)
	if err := errors.Join(os.WriteFile(opts.Journal, []byte(journal), 0o600), api.Put(widget.Widget{Name: "x-tabc"})); err != nil {
		t.Fatal(err)
	}
	opts.Clean, opts.Configs, opts.ProviderConfig = true, nil, `provider "acme" { endpoint = "test" }`
	equal(t, exercise(t, "sdk", api, opts).Destroyed, []string{`acme_thing.x[0], id "x-tabc", name "x-tabc"`})
}

func TestADamagedJournalIsKept(t *testing.T) {
	const foreign = `{"version": 4, "lineage": "1234", "resources": [{"mode": "managed", "type": "acme_thing", "name": "x", "instances": [{"attributes": {"id": "prod"}}]}]}`
	for _, content := range []string{"", `{"version": 4, "resou`, foreign} {
		for _, cleans := range []bool{false, true} {
			api, opts := &widget.API{}, options(t, working)
			opts.Clean = cleans
			if err := os.WriteFile(opts.Journal, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := plantest.Exercise(t.Context(), serve("sdk", api).InProcess(), opts)
			contains(t, fmt.Sprint(err), opts.Journal+" is damaged")
			kept, _ := os.ReadFile(opts.Journal)
			equal(t, fmt.Sprint(string(kept), api.Writes), fmt.Sprint(content, 0))
		}
	}
}

func TestNothingIsLeftUnnamedWhateverFails(t *testing.T) {
	const somebodys = "prod"
	rapid.Check(t, func(r *rapid.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		sdk, what := rapid.SampledFrom(sdks).Draw(r, "sdk"), rapid.SampledFrom([]string{"error", "crash", "cancel"}).Draw(r, "what")
		method := rapid.SampledFrom([]string{"create", "update", "delete", "read"}).Draw(r, "method")
		first := rapid.IntRange(1, 24).Draw(r, "the call, counted before and after its work")
		last := first + rapid.SampledFrom([]int{0, 0, 3, 1000}).Draw(r, "further calls")

		api := &widget.API{Faults: []widget.Fault{widget.Adopts}}
		if err := api.Put(widget.Widget{Name: somebodys}); err != nil {
			r.Fatal(err)
		}
		var calls int
		var touched []string
		api.OnCall = func(called, id string, _ bool) error {
			if !regexp.MustCompile(`t[a-z0-9]{9}`).MatchString(id) {
				touched = append(touched, called+" "+id)
			}
			if called != method {
				return nil
			}
			calls++
			switch {
			case calls < first || calls > last:
			case what == "cancel":
				cancel()
			case what == "crash":
				panic("injected")
			default:
				return errors.New("503")
			}
			return nil
		}
		opts := options(t, working)
		opts.Budget = 24
		report, _ := plantest.Exercise(ctx, serve(sdk, api).InProcess(), opts) // an error is one way to end
		if len(touched) > 0 {
			r.Fatalf("it has touched %v", touched)
		}
		for id := range api.All() {
			token := regexp.MustCompile(`t[a-z0-9]{9}`).FindString(id)
			isNamed := func(line string) bool {
				return strings.Contains(line, `"`+id+`"`) || strings.Contains(line, "token "+token)
			}
			if id != somebodys && (!slices.ContainsFunc(report.Left, isNamed) || what == "cancel") {
				r.Fatalf("%s is left:\n%s", id, report)
			}
		}
	})
}

// The Read of a grant never clears the ID: it finds the role, with no rights.
func TestAnEmptiedGrantIsGone(t *testing.T) {
	for _, revokes := range []bool{true, false} {
		rights := map[string][]any{}
		grant := &schema.Resource{
			Schema: map[string]*schema.Schema{
				"role":   {Type: schema.TypeString, Required: true, ForceNew: true},
				"rights": {Type: schema.TypeList, Required: true, ForceNew: true, MinItems: 1, Elem: &schema.Schema{Type: schema.TypeString}},
			},
			CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
				d.SetId(d.Get("role").(string))
				rights[d.Id()] = d.Get("rights").([]any)
				return nil
			},
			ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
				if _, isRole := rights[d.Id()]; !isRole {
					return diag.Errorf("no such role")
				}
				return diag.FromErr(d.Set("rights", rights[d.Id()]))
			},
			DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
				if revokes {
					rights[d.Id()] = nil
				}
				return nil
			},
		}
		provider := plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
			return (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_grant": grant}}).GRPCProvider(), nil
		})
		report, err := plantest.Exercise(t.Context(), provider, options(t, "resource \"acme_grant\" \"x\" {\nrole = var.unique\nrights = [\"read\"]\n}"))
		if isClean := err == nil && len(report.Left) == 0; isClean != revokes {
			t.Errorf("Delete revokes: %t; got %v\n%s", revokes, err, report)
		}
	}
}

// Read finds such a resource for ever, and may refuse a state that is not well formed.
func TestAResourceThatIsOnlyStateLeavesNothing(t *testing.T) {
	var paths []string
	moment := &schema.Resource{
		Schema: map[string]*schema.Schema{"name": {Type: schema.TypeString, Required: true, ForceNew: true}},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("2030-01-02T03:04:05Z")
			paths = append(paths, d.Get("name").(string))
			return nil
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			_, err := time.Parse(time.RFC3339, d.Id())
			return diag.FromErr(err)
		},
		DeleteContext: schema.NoopContext,
	}
	provider := plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
		return (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_moment": moment}}).GRPCProvider(), nil
	})
	report, err := plantest.Exercise(t.Context(), provider, options(t, `resource "acme_moment" "x" { name = "mine/a-${var.unique}" }`))
	if err != nil || report.Err() != nil {
		t.Fatal(err, report)
	}
	// A name in upper case stays in its folder.
	contains(t, strings.Join(paths, " "), "mine/A-")
}

// byName is a provider whose API has PUT /keys/NAME, and no way to rename. Its Create adopts.
func byName(keys map[string]bool, movesID, imports bool) plantest.Provider {
	put := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		name := d.Get("name").(string)
		if name == "" {
			name = d.Get("name_prefix").(string)
		}
		keys[name] = true
		if movesID || d.Id() == "" {
			d.SetId(name)
		}
		return nil
	}
	key := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":        {Type: schema.TypeString, Optional: true, Computed: true},
			"name_prefix": {Type: schema.TypeString, Optional: true, ForceNew: true},
		},
		CreateContext: put,
		UpdateContext: put,
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			if !keys[d.Id()] {
				d.SetId("")
				return nil
			}
			return diag.FromErr(d.Set("name", d.Id()))
		},
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			delete(keys, d.Id())
			return nil
		},
	}
	if imports {
		key.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	}
	return plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
		return (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_key": key}}).GRPCProvider(), nil
	})
}

func TestARenameLeavesNoSecondObject(t *testing.T) {
	for _, movesID := range []bool{true, false} {
		keys := map[string]bool{}
		report, err := plantest.Exercise(t.Context(), byName(keys, movesID, true), options(t, `resource "acme_key" "x" { name = "a-${var.unique}" }`))
		if err != nil || len(keys)+len(report.Left) > 0 || report.Coverage.Updates != 1 {
			t.Errorf("%v; the API has %v\n%s", err, keys, report)
		}
	}
}

func TestAnExampleIsNeverTheName(t *testing.T) {
	keys := map[string]bool{"admin": true}
	opts := options(t, `resource "acme_key" "x" { name_prefix = "a-${var.unique}" }`)
	opts.Examples = map[string][]string{"name": {"admin"}}
	report, err := plantest.Exercise(t.Context(), byName(keys, true, true), opts)
	if !keys["admin"] || report.Applies == 0 {
		t.Errorf("%v; the API has %v\n%s", err, keys, report)
	}
}

func TestWithoutAnImportNoRenameLeavesAnObject(t *testing.T) {
	keys := map[string]bool{}
	report, err := plantest.Exercise(t.Context(), byName(keys, true, false), options(t, `resource "acme_key" "x" { name = "a-${var.unique}" }`))
	if err != nil || len(keys) > 0 || report.Applies == 0 {
		t.Errorf("%v; the API has %v\n%s", err, keys, report)
	}
}
