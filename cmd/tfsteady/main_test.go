package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsteady/tfsteady/diffcheck"
)

type result struct {
	Status   int
	Out, Err string
}

func invoke(in string, args ...string) result {
	var out, err strings.Builder
	status := terminal{in: strings.NewReader(in), out: &out, err: &err}.run(args)
	return result{status, out.String(), err.String()}
}

func findings(t *testing.T, r result) []diffcheck.Finding {
	t.Helper()
	var printed struct{ Findings []diffcheck.Finding }
	if err := json.Unmarshal([]byte(r.Out), &printed); err != nil {
		t.Fatalf("%v in %s", err, r.Out)
	}
	return printed.Findings
}

func failure(address, problem string) string {
	return "When applying changes to " + address + `, provider "acme" produced an unexpected new value: ` + problem + ".\n\nThis is a bug in the provider.\n"
}

var absent = failure("acme_thing.a", "Root object was present, but now absent")

// Each testdata/NAME.in is output of a CLI, and NAME.out its explanation.
func TestFixtures(t *testing.T) {
	inputs, err := filepath.Glob("testdata/*.in")
	if err != nil || len(inputs) == 0 {
		t.Fatal("no fixtures: ", err)
	}
	for _, in := range inputs {
		// The advice is diffcheck's, and its wording may change.
		got := invoke("", "explain", in)
		for _, f := range findings(t, invoke("", "explain", "-json", in)) {
			a := f.Advice()
			for name, text := range map[string]string{"{explanation}": a.Explanation, "{workaround}": a.Workaround, "{remedy}": a.Remedy} {
				got.Out = regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(text), " ", `\s+`)).ReplaceAllString(got.Out, name)
			}
		}
		golden := strings.TrimSuffix(in, ".in") + ".out"
		if *update {
			_ = os.WriteFile(golden, []byte(got.Out), 0o644) // reading it reports a failure
		}
		want, err := os.ReadFile(golden)
		if err != nil {
			t.Fatal(err)
		}
		if d := cmp.Diff(result{Status: exitFindings, Out: string(want)}, got); d != "" {
			t.Errorf("%s (-want +got):\n%s", in, d)
		}
	}
}

func TestInvocations(t *testing.T) {
	const none, emptyJSON = "No findings: the input holds no inconsistent plan or result.\n", `{"findings":[]}` + "\n"
	deep := failure("acme_thing.a", ".a: was null, but now cty.X"+strings.Repeat("(", 600))
	for _, c := range []struct {
		args, in string
		status   int
		out, err string // patterns
	}{
		{"", "", exitError, "", "Usage:.*"},
		{"-h", "", exitNone, "Usage:.*", ""},
		{"explain -h", "", exitNone, "Usage:.*", ""},
		{"version", "", exitNone, `tfsteady \S+\n`, ""},
		{"plan", "", exitError, "", `tfsteady: unknown command "plan": see tfsteady -h\n`},
		{"explain -yaml", "", exitError, "", `tfsteady: .*-yaml: see tfsteady -h\n`},
		{"explain", "Apply complete!", exitNone, none, ""},
		{"explain -json", "", exitNone, regexp.QuoteMeta(emptyJSON), ""},
		{"explain", absent, exitFindings, `acme_thing.a: .*\n1 finding, 1 fault.\n`, ""},
		{"explain missing\x1b", "", exitError, "", `tfsteady: open missing\\x1b: .*`},
		{"explain testdata", "", exitError, "", `tfsteady: testdata: .*`},
		{"explain missing -json", "", exitError, regexp.QuoteMeta(emptyJSON), "tfsteady: open missing: .*"},
		{"explain -- -json", "", exitError, "", "tfsteady: open -json: .*"},
		{"explain missing -", absent, exitError, `acme_thing.a: .*`, "tfsteady: open missing: .*"},
		{"explain", deep + absent, exitError, `acme_thing.a: .*`, "tfsteady: standard input: .*line 1: .*500 levels.*"},
	} {
		got := invoke(c.in, strings.Fields(c.args)...)
		matches := func(pattern, text string) bool { return regexp.MustCompile("(?s)^" + pattern + "$").MatchString(text) }
		if got.Status != c.status || !matches(c.out, got.Out) || !matches(c.err, got.Err) {
			t.Errorf("%q: got %#v", c.args, got)
		}
	}
}

func TestJSON(t *testing.T) {
	r := invoke(failure("acme_thing.a", ".b: was cty.True, but now null"), "explain", "-json", "testdata/tags.in", "-", "missing", "testdata/absent.in")
	var addresses []string
	for _, f := range findings(t, r) {
		addresses = append(addresses, f.Address)
	}
	want := []string{"example_naive_bucket.x", "acme_thing.a", "example_naive_aggregator.x"}
	if d := cmp.Diff(want, addresses); d != "" || r.Status != exitError {
		t.Fatalf("status %d\n%s", r.Status, d)
	}
	var printed map[string][]map[string]any
	if err := json.Unmarshal([]byte(r.Out), &printed); err != nil {
		t.Fatal(err)
	}
	a := diffcheck.Finding{Check: diffcheck.CheckApplyResult, Cause: diffcheck.CauseValueDropped}.Advice()
	if d := cmp.Diff(map[string]any{
		"check": "apply_result", "address": "acme_thing.a", "path": ".b", "message": "was cty.True, but now null", "tolerated": false,
		"cause": "value-dropped", "fault": "provider",
		"advice": map[string]any{"explanation": a.Explanation, "workaround": a.Workaround, "remedy": a.Remedy, "manual": a.Manual},
	}, printed["findings"][1]); d != "" {
		t.Error(d)
	}
}

func TestOneFaultIsShownOnce(t *testing.T) {
	var in string
	for i := range 8 {
		in += failure(fmt.Sprintf("module.m[%d].acme_thing.a", i), fmt.Sprintf(".rule[%d].port: was cty.NumberIntVal(1), but now null", i%2))
	}
	in += failure("acme_other.a", ".rule[0].port: was cty.NumberIntVal(1), but now")
	const want = `module.m[0].acme_thing.a: apply_result: .rule[0].port: was cty.NumberIntVal(1), but now null
  in:     module.m[0].acme_thing.a, module.m[1].acme_thing.a, module.m[2].acme_thing.a,
          module.m[3].acme_thing.a, module.m[4].acme_thing.a, … (-json prints all)
  cause:  value-dropped: `
	if got := invoke(in, "explain").Out; !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "\n9 findings, 2 faults.\n") {
		t.Error(got)
	}
	if got := findings(t, invoke(in, "explain", "-json")); len(got) != 9 {
		t.Errorf("-json prints %d findings", len(got))
	}
}

func TestWhatIsNoFinding(t *testing.T) {
	const drift = `[WARN] Provider "acme" produced an unexpected new value for acme_thing.a during refresh.` + "\n - .a: was cty.True, but now null\n"
	for in, want := range map[string]result{
		drift: {Status: exitNone, Out: "1 finding, 0 faults."},
		"Error: Provider produced inconsistent final plan":                                     {Status: exitNone, Out: "The rest of the error is needed"},
		"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff\xca\xc8\xe4\x92\xfe\x02\x04\x00\x00\xff\xff": {Status: exitError, Err: "the input is not text"},
	} {
		got := invoke(in, "explain")
		if got.Status != want.Status || !strings.Contains(got.Out, want.Out) || !strings.Contains(got.Err, want.Err) || strings.Contains(got.Out, "No findings") {
			t.Errorf("%q: got %+v", in, got)
		}
	}
}

func TestAReorderIsOneFault(t *testing.T) {
	in := failure("acme_thing.a", ".rule[0].a: was cty.True, but now cty.False") + failure("acme_thing.a", ".rule[0].b: was cty.True, but now null") +
		failure("acme_thing.a", ".rule[1].a: was cty.False, but now cty.True") + failure("acme_thing.a", ".rule[1].b: was null, but now cty.True")
	if got := invoke(in, "explain").Out; !strings.Contains(got, "order-changed") || !strings.HasSuffix(got, "4 findings, 1 fault.\n") {
		t.Error(got)
	}
}

// The remedy depends on the message, which tells the two SDKs apart.
func TestAnAbsentObjectGetsTheRemedyOfSDKv2(t *testing.T) {
	got := invoke(failure("acme_thing.a", "Root object was present, but now absent"), "explain").Out
	if !strings.Contains(got, "sdkguard.ReadBack") || strings.Contains(got, "fwguard") {
		t.Error(got)
	}
}

func TestNotes(t *testing.T) {
	var many strings.Builder
	for i := range 1000 + 2 {
		many.WriteString(failure(fmt.Sprintf("acme_%d.a", i), ".a: was cty.True, but now null"))
	}
	pad := strings.Repeat("x", 100)
	for want, in := range map[string]string{
		"  note:   The report is cut off":              absent[:strings.Index(absent, "but now")],
		"\n2 findings of further faults are not shown": many.String(),
		"\n  detail: …" + pad[:9]:                      failure("acme_thing.a", `.a: was cty.StringVal("`+pad+`1"), but now cty.StringVal("`+pad+`2")`),
		`cty.StringVal("ab")`:                          failure("acme_thing.a", ".a: was null, but now cty.StringVal(\"a\x1b]0;title\a\u202e\x08b\")"),
	} {
		if got := invoke(in, "explain").Out; !strings.Contains(got, want) {
			t.Errorf("want %q in\n%.2000s", want, got)
		}
	}
}

func TestColour(t *testing.T) {
	var out strings.Builder
	terminal{in: strings.NewReader(absent), out: &out, err: io.Discard, colour: true}.run([]string{"explain"})
	plain := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(out.String(), "")
	if plain == out.String() || plain != invoke(absent, "explain").Out {
		t.Errorf("got %q", out.String())
	}
	t.Setenv("NO_COLOR", "")
	t.Setenv("TERM", "xterm")
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if takesColour(file) {
		t.Error("a file takes colour")
	}
	tty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("no pseudo-terminal: ", err)
	}
	defer func() { _ = tty.Close() }()
	if !takesColour(tty) {
		t.Error("a terminal takes no colour")
	}
	if t.Setenv("NO_COLOR", "1"); takesColour(tty) {
		t.Error("NO_COLOR is ignored")
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestWriteError(t *testing.T) {
	var err strings.Builder
	status := terminal{in: strings.NewReader(absent), out: fullDisk{}, err: &err}.run([]string{"explain"})
	if status != exitError || err.String() != "tfsteady: disk full\n" {
		t.Errorf("status %d, %q", status, err.String())
	}
}
