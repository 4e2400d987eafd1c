package exercise_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
	"github.com/tfsteady/tfsteady/internal/testing/story"
	"github.com/tfsteady/tfsteady/internal/testing/widget"
)

const working = `
resource "acme_thing" "parent" {
  name = "parent-${var.unique}"
}

resource "acme_thing" "x" {
  name   = "x-${var.unique}"
  parent = acme_thing.parent.id
  note   = "first"
  tier   = "gold"
  zone   = "north"
  size   = 4
  labels = ["a", "b"]
}
`

var sdks = []string{"sdk", "fw"}

func serve(sdk string, api *widget.API) story.Server {
	if sdk == "fw" {
		return story.Framework(api.Framework())
	}
	return story.Protocol5(func() (tfprotov5.ProviderServer, error) { return api.SDK().GRPCProvider(), nil })
}

func folder(texts ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, text := range texts {
		files[fmt.Sprintf("%c.tf", 'a'+i)] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func options(t testing.TB, texts ...string) plantest.ExerciseOptions {
	return plantest.ExerciseOptions{Configs: folder(texts...), Apply: true, Journal: filepath.Join(t.TempDir(), "journal"), Wait: time.Millisecond, Progress: io.Discard}
}

// exercise wants a run without an error, after which nothing is left.
func exercise(t *testing.T, sdk string, api *widget.API, opts plantest.ExerciseOptions) *plantest.Report {
	t.Helper()
	report, err := plantest.Exercise(t.Context(), serve(sdk, api).InProcess(), opts)
	_, noJournal := os.Stat(opts.Journal)
	if err != nil || len(report.Left)+len(api.All()) > 0 || noJournal == nil {
		t.Fatalf("%v; the API has %v\n%s", err, api.All(), report)
	}
	return report
}

func summaries(report *plantest.Report) (lines []string) {
	for _, f := range report.Findings {
		line := strings.TrimSpace(fmt.Sprint(f.Check, " ", strings.TrimSuffix(f.Path, "[0]"), " ", f.Cause))
		if f.Doubtful {
			line += "?"
		}
		lines = append(lines, line)
	}
	return lines
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if d := cmp.Diff(want, got, cmpopts.EquateEmpty()); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

var planted = map[string]struct {
	fault   widget.Fault
	sdk, fw string
	// remedy is part of it, on the framework.
	remedy string
}{
	"a removal is lost":  {widget.KeepsSize, "perpetual_diff .size write-lost", "apply_result .size write-lost", "Send the value"},
	"Read hides that":    {widget.HidesLostNote, "lost_write .note write-lost", "lost_write .note write-lost", "Send the value"},
	"a list is sorted":   {widget.SortsLabels, "perpetual_diff .labels order-changed", "apply_result .labels order-changed", "fwguard.Unordered"},
	"Create drops it":    {widget.CreateDropsLabels, "perpetual_diff .labels write-lost", "apply_result .labels write-lost", "send it in Create"},
	"no replacement":     {widget.UpdatesZone, "update_refused .zone", "update_refused .zone", "force a replacement"},
	"an import replaces": {widget.ImportLacksZone, "import_diff .zone", "import_diff .zone", "Set the attribute in Read"},
	"a crash":            {widget.CrashesOnEmptyNote, "crash .note", "crash .note", "top of the stack"},
	"a default":          {widget.FillsTier, "perpetual_diff .tier default-filled", "apply_result .tier default-filled", "fwguard.ServerDefault"},
}

func TestPlantedFaultsAreFound(t *testing.T) {
	for name, p := range planted {
		for sdk, want := range map[string]string{"sdk": p.sdk, "fw": p.fw} {
			t.Run(name+"/"+sdk, func(t *testing.T) {
				t.Parallel()
				text := working
				if p.fault == widget.FillsTier {
					text = strings.Replace(text, `"parent-${var.unique}"`, `"parent-${var.unique}"`+"\n  tier = \"gold\"", 1)
				}
				fresh := func() *widget.API { return &widget.API{Faults: []widget.Fault{p.fault}} }
				report := exercise(t, sdk, fresh(), options(t, text))
				equal(t, summaries(report), []string{want})
				if t.Failed() {
					t.Fatal(report)
				}
				f := report.Findings[0]
				if sdk == "fw" {
					contains(t, f.Advice().Remedy, p.remedy)
				}
				if f.Check != diffcheck.CheckLostWrite && f.Check != diffcheck.CheckImportDiff {
					replay(t, f, func() story.Server { return serve(sdk, fresh()) })
				}
			})
		}
	}
}

// replay wants a finding's steps to fail, in process and under each CLI.
func replay(t *testing.T, f plantest.Finding, fresh func() story.Server) {
	report, err := plantest.Run(t.Context(), fresh().InProcess(), f.Steps...)
	isSame := func(again plantest.Finding) bool { return again.Check == f.Check && !again.Tolerated }
	if !slices.ContainsFunc(report.Findings, isSame) && (f.Check != diffcheck.CheckUpdateRefused || err == nil) {
		t.Errorf("%s\nis not replayed: %v\n%s", f.Explain(), err, report)
	}
	if f.Check == diffcheck.CheckCrash {
		return // it would end the test's own process
	}
	for _, name := range cli.Names {
		t.Run(name, func(t *testing.T) {
			w := cli.NewWorkspace(t, cli.Find(t, name), cli.Provider{Name: "acme"})
			server, err := fresh()()
			if err != nil {
				t.Fatal(err)
			}
			w.Attach(t, server)
			if err := cli.Replay(t.Context(), func() *cli.Workspace { return w }, f); err != nil {
				t.Errorf("%v\n%s", err, f.Explain())
			}
		})
	}
}

func TestARightProviderHasNoFinding(t *testing.T) {
	for name, habits := range map[string][]widget.Fault{"plain": nil, "refusals": {widget.RefusesValues}, "stale reads": {widget.StaleOnce}} {
		for _, sdk := range sdks {
			t.Run(name+"/"+sdk, func(t *testing.T) {
				t.Parallel()
				opts := options(t, working)
				opts.Wait = time.Minute
				report := exercise(t, sdk, &widget.API{Faults: habits}, opts)
				equal(t, summaries(report), nil)
				equal(t, fmt.Sprint(report.Err(), report.Coverage), "<nil> {1 1 1 8 7}")
				if name == "refusals" {
					contains(t, strings.Join(report.Refused, "\n"), "set .size to 5", "set .tier to")
				}
			})
		}
	}
}

func TestAppliesGrowNoFasterThanAttributes(t *testing.T) {
	applies := func(extras int) int {
		return exercise(t, "sdk", &widget.API{Extras: extras}, options(t, working)).Applies
	}
	if few, many := applies(10), applies(100); many > few {
		t.Errorf("%d applies for 10 attributes, and %d for 100", few, many)
	}
}

func TestWithoutApplyItOnlyLists(t *testing.T) {
	api := &widget.API{OnCall: func(method, _ string, _ bool) error { panic(method) }}
	opts := options(t, working)
	opts.Apply, opts.Skip, opts.Examples = false, []string{"acme_thing.note"}, map[string][]string{"acme_thing.tier": {"${silver}"}}
	report := exercise(t, "sdk", api, opts)
	text := report.String()
	contains(t, text, "acme_thing.x: unset .size", "set .pinned to true", `set .tier to "$${silver}"`, `set .labels to ["b", "a"]`, "Nothing was applied")
	if strings.Contains(text, ".note") || strings.Contains(text, "unset .parent") || len(report.Findings) > 0 || report.Applies == 0 {
		t.Error(text)
	}
}

func TestTheBudgetIsKept(t *testing.T) {
	api, opts := &widget.API{}, options(t, working)
	opts.Budget = 4
	report := exercise(t, "sdk", api, opts)
	contains(t, report.String(), "the budget of 4 applies is spent; raise ExerciseOptions.Budget", "untried: acme_thing.zone")
	equal(t, api.Writes <= 4+4, true) // the parent, and the clean-up
}

func TestWhatGoesWrongInOneConfigurationStaysThere(t *testing.T) {
	const refused = `resource "acme_thing" "y" { name = var.unique; size = 3 }`
	texts := []string{strings.NewReplacer("{ ", "{\n", "; ", "\n", " }", "\n}").Replace(refused), "resource {", working}
	report := exercise(t, "fw", &widget.API{Faults: []widget.Fault{widget.RefusesValues, widget.NoImport}}, options(t, texts...))
	equal(t, []int{report.Checked, len(report.Skipped)}, []int{1, 2})
	contains(t, report.String(), "a.tf does not apply as it is", "size must be even", "skipped b_tf: b.tf:1,", "unverified: acme_thing: each write that Read does not show")
	equal(t, report.Err() != nil, true)
}

func TestTheConfigurationsOwnFaultIsReportedOnce(t *testing.T) {
	api := &widget.API{Faults: []widget.Fault{widget.SortsLabels, widget.KeepsSize}}
	report := exercise(t, "sdk", api, options(t, strings.Replace(working, `["a", "b"]`, `["b", "a"]`, 1)))
	equal(t, summaries(report), []string{"perpetual_diff .labels order-changed", "perpetual_diff .size write-lost"})
	equal(t, []string{report.Findings[0].Edit, report.Findings[1].Edit}, []string{"none", "unset .size"})

	opts := options(t, working)
	opts.Baseline = plantest.NewBaseline(report)
	equal(t, fmt.Sprint(exercise(t, "sdk", api, opts).Err()), "<nil>")
}

func TestVariablesFilesAndSecrets(t *testing.T) {
	const secret = "hunter2-hunter2"
	opts := options(t, `
variable "note" { sensitive = true }
variable "labels" { type = list(string) }
resource "acme_thing" "x" {
  name   = var.unique
  note   = var.note
  labels = var.labels
  size   = file("size.txt")
}`, "variable \"token\" {}\nprovider \"acme\" { token = var.token }")
	opts.Configs.(fstest.MapFS)["size.txt"] = &fstest.MapFile{Data: []byte("4")}
	opts.Variables = map[string]any{"note": secret, "token": secret + "2", "labels": `["a"]`}
	report := exercise(t, "sdk", &widget.API{Faults: []widget.Fault{widget.KeepsSize}}, opts)
	equal(t, summaries(report), []string{"perpetual_diff .size write-lost"})
	encoded, err := json.Marshal(report)
	if err != nil || strings.Contains(string(encoded)+report.String(), "hunter2") {
		t.Errorf("%v\n%s", err, encoded)
	}
}

// BenchmarkExercise is beside the same number of applies under a CLI.
func BenchmarkExercise(b *testing.B) {
	binary := func(dir string) plantest.Provider {
		return plantest.Binary(os.Args[0], plantest.Env("WIDGET_DIR="+dir))
	}
	text := strings.Replace(working, "  size   = 4\n", "", 1)
	b.Run("tfsteady", func(b *testing.B) {
		applies := 0
		for b.Loop() {
			opts := options(b, text)
			opts.Skip = []string{"acme_thing.size"}
			report, err := plantest.Exercise(b.Context(), binary(b.TempDir()), opts)
			if err != nil || report.Err() != nil {
				b.Fatal(err, report)
			}
			applies += report.Applies
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/1000/float64(applies), "ms/apply")
	})
	for _, name := range cli.Names {
		b.Run(name, func(b *testing.B) {
			provider := cli.Provider{Name: "acme", Dir: b.TempDir()}
			if err := os.Symlink(os.Args[0], provider.Path()); err != nil {
				b.Fatal(err)
			}
			w := cli.NewWorkspace(b, cli.Find(b, name), provider)
			w.Env["WIDGET_DIR"] = b.TempDir()
			applies := 0
			for b.Loop() {
				applies++
				edited := strings.NewReplacer("${var.unique}", "a", "first", fmt.Sprint(applies)).Replace(text)
				// One apply and the plan after it. An exercise also imports.
				err := errors.Join(w.Configure(edited, nil), w.Apply(b.Context()))
				if _, errPlan := w.Plan(b.Context()); errors.Join(err, errPlan) != nil {
					b.Fatal(err, errPlan)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/1000/float64(applies), "ms/apply")
		})
	}
}

func TestMain(m *testing.M) {
	widget.ServeIfAsked()
	os.Exit(m.Run())
}
