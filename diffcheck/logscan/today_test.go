package logscan_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

func result(problem string) string {
	return "When applying changes to acme_a.b, provider " + name + " produced an unexpected new value: " + problem + "." + bug
}

// inEveryForm checks "CHECK ADDRESS PATH CAUSE" of each finding, with "-" for what is empty.
func inEveryForm(t *testing.T, text string, truncated bool, want ...string) {
	t.Helper()
	var expected []expectation
	for _, line := range want {
		fields := strings.Fields(line)
		for i, field := range fields {
			fields[i] = strings.TrimPrefix(field, "-")
		}
		expected = append(expected, expectation{Check: diffcheck.Check(fields[0]), Address: fields[1], Path: fields[2], Cause: diffcheck.Cause(fields[3])})
	}
	for i, f := range scan(t, text) {
		if i < len(expected) && f.Cause != expected[i].Cause {
			t.Errorf("%s: finding %d has the cause %q", text, i, f.Cause)
		}
	}
	for form, apply := range forms {
		if d := compare(expected, truncated, scan(t, apply(text))); d != "" {
			t.Errorf("%s:\n%s\n%s", form, apply(text), d)
			return
		}
	}
}

func TestCausesOfValues(t *testing.T) {
	for problem, cause := range map[string]string{
		`was null, but now cty.NumberIntVal(0)`: "default-filled",
		`was cty.StringVal("x"), but now null`:  "value-dropped",
		`block count changed from 1 to 0`:       "value-dropped",
		`was cty.StringVal("{\"b\": 1.0, \"a\": \"<\"}"), but now cty.StringVal("{\"a\":\"\\u003c\",\"b\":1}")`: "equivalent-text",
		`was cty.StringVal("90m"), but now cty.StringVal("1h30m0s")`:                                            "equivalent-text",
		`was cty.StringVal("2026-01-01T01:00:00+01:00"), but now cty.StringVal("2026-01-01T00:00:00.000Z")`:     "equivalent-text",
		`was cty.StringVal("key\n"), but now cty.StringVal("key")`:                                              "equivalent-text",
		`was cty.MustParseNumberVal("0.1"), but now cty.NumberFloatVal(0.10000000149011612)`:                    "equivalent-text",
		`was cty.NumberIntVal(100000001), but now cty.NumberIntVal(100000002)`:                                  "-",
		`was cty.StringVal("[1,2]"), but now cty.StringVal("[2,1]")`:                                            "-",
		`was cty.StringVal("abc"), but now cty.StringVal("***")`:                                                "-",
		`was cty.StringVal("***"), but now cty.StringVal("***")`:                                                "-",
	} {
		inEveryForm(t, result(".x: "+problem), false, "apply_result acme_a.b .x "+cause)
	}
}

func TestAReorderIsSeenInItsNeighbours(t *testing.T) {
	change := func(path, before, after string) string {
		return result(fmt.Sprintf("%s: was cty.StringVal(%q), but now cty.StringVal(%q)", path, before, after))
	}
	const reordered = " order-changed"
	inEveryForm(t, change(".r[0].n", "a", "b")+result(".r[0].p: was null, but now cty.True")+change(".other", "x", "y")+
		change(".r[2].n", "b", "a")+result(".r[2].p: was cty.True, but now null"), false,
		"apply_result acme_a.b .r[0].n"+reordered, "apply_result acme_a.b .r[0].p"+reordered, "apply_result acme_a.b .other -",
		"apply_result acme_a.b .r[2].n"+reordered, "apply_result acme_a.b .r[2].p"+reordered)
	inEveryForm(t, change(".r[0]", "a", "b")+change(".r[1]", "b", "c"), false, "apply_result acme_a.b .r[0] -", "apply_result acme_a.b .r[1] -")
	inEveryForm(t, change(".r[0]", "a", "b")+change(".s[1]", "b", "a"), false, "apply_result acme_a.b .r[0] -", "apply_result acme_a.b .s[1] -")
}

func TestSentencesOfTheirOwn(t *testing.T) {
	const writeOnly = `returned a value for the write-only attribute "acme_a.b["k"].pw" %s. Write-only attributes cannot be read back from the provider.`
	for sentence, want := range map[string]string{
		"planned a non-null destroy value for acme_a.b.":                                                  "invalid_plan acme_a.b - -",
		`has indicated "requires replacement" on acme_a.b for a non-existent attribute path cty.Path{}.`:  "invalid_plan acme_a.b - -",
		fmt.Sprintf(writeOnly, "during planning"):                                                         `invalid_plan acme_a.b["k"] .pw -`,
		fmt.Sprintf(writeOnly, "after apply"):                                                             `invalid_object acme_a.b["k"] .pw -`,
		fmt.Sprintf(writeOnly, "during refresh"):                                                          `invalid_object acme_a.b["k"] .pw -`,
		fmt.Sprintf(writeOnly, "during import"):                                                           `invalid_object acme_a.b["k"] .pw -`,
		"produced an invalid nil value after apply for acme_a.b.":                                         "invalid_object acme_a.b - -",
		"planned an invalid value for acme_a.b during refresh: .size: number required.":                   "invalid_object acme_a.b .size -",
		"produced an invalid value for data.acme_a.b.size: number required.":                              "invalid_object data.acme_a.b .size -",
		"produced a value for data.acme_a.b that is not wholly known.":                                    "invalid_object data.acme_a.b - -",
		"produced a null value for data.acme_a.b.":                                                        "invalid_object data.acme_a.b - -",
		"returned an identity with unknown values for acme_a.b.":                                          "invalid_identity acme_a.b - -",
		"returned an identity for acme_a.b that doesn't match the identity schema: .id: string required.": "invalid_identity acme_a.b - -",
	} {
		inEveryForm(t, "Error: Provider produced something\n\nProvider "+name+" "+sentence+bug, false, want)
	}
	const identity = `Error: Unexpected Identity Change

  with acme_a.b,
  on main.tf line 1:

During the read operation, the Terraform Provider unexpectedly returned a different identity %s the previously stored one.

This is always a problem with the provider and should be reported to the provider developer.

Current Identity: cty.ObjectVal(map[string]cty.Value{"id":cty.StringVal("a")})

New Identity: cty.ObjectVal(map[string]cty.Value{"id":cty.StringVal(%q)})
`
	inEveryForm(t, fmt.Sprintf(identity, "than", "A"), false, "invalid_identity acme_a.b - letter-case")
	inEveryForm(t, fmt.Sprintf(identity, "then", "b"), false, "invalid_identity acme_a.b - -")
}

func TestAsPeopleRetellIt(t *testing.T) {
	const heading = "Error: Provider produced inconsistent final plan\n"
	inEveryForm(t, heading+"\n[...]\n.zone: was known, but now unknown\n", true, "final_plan - .zone known-became-unknown")
	inEveryForm(t, "I get \"the provider still indicated an unknown value for acme_a.b.etag\", and then: nothing.", false, "unknown_after_apply acme_a.b .etag unknown-left")
	inEveryForm(t, "while applying my change to acme_a.b, provider \"acme\" produced an unexpected new value: .x was null, but now cty.True", false, "apply_result acme_a.b .x default-filled")
	inEveryForm(t, heading+`When expanding the plan for acme_a.b to include new values learned so
Warning: Argument is deprecated
far during apply, provider "acme" produced an
Use the other argument instead, which has
invalid new value for .size: was cty.NumberIntVal(1), but
replaced it since version three.
now cty.NumberIntVal(2).`+bug, false, "final_plan acme_a.b .size -")
}

func TestDriftIsNobodysFault(t *testing.T) {
	found := scan(t, "[WARN] Provider "+name+" produced an unexpected new value for acme_a.b during refresh.\n      - Root resource was present, but now absent\n")
	if len(found) != 1 || !found[0].Drift || found[0].Cause != "" || found[0].Fault != "" {
		t.Errorf("got %#v", found)
	}
}

func lastError(r io.Reader) (last error) {
	for _, err := range logscan.ScanReport(r) {
		last = err
	}
	return last
}

func TestAHeadingAlone(t *testing.T) {
	for _, heading := range []string{"Error: Provider produced inconsistent result after apply", "Provider produced invalid plan!\n\nHelp", "diffs didn't match during apply"} {
		if err := lastError(strings.NewReader(heading)); !errors.Is(err, logscan.ErrHeadingOnly) {
			t.Errorf("%s: got %v", heading, err)
		}
		if err := lastError(strings.NewReader(heading + "\n\n" + result(".x: was null, but now cty.True"))); err != nil {
			t.Errorf("%s, with a body: got %v", heading, err)
		}
	}
}

func TestArchivesAreNotText(t *testing.T) {
	var gzipped, zipped bytes.Buffer
	text := []byte(result(".x: was null, but now cty.True"))
	gz, archive := gzip.NewWriter(&gzipped), zip.NewWriter(&zipped)
	member, err := archive.CreateHeader(&zip.FileHeader{Name: "log", Method: zip.Store})
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.MultiWriter(gz, member).Write(text)
	if err := errors.Join(err, gz.Close(), archive.Close()); err != nil {
		t.Fatal(err)
	}
	for _, data := range []io.Reader{&gzipped, &zipped} {
		if err := lastError(data); err == nil || !strings.Contains(err.Error(), "not text") {
			t.Errorf("got %v", err)
		}
	}
	if found := scan(t, "\x00\x00\x00 caf\xe9\n"+string(text)); len(found) != 1 {
		t.Errorf("after stray bytes: got %v", found)
	}
}

func TestSecretsByName(t *testing.T) {
	object := func(secret string) string {
		return `cty.ObjectVal(map[string]cty.Value{"db_password":cty.StringVal("` + secret + `"), "env":cty.MapVal(map[string]cty.Value{"GITHUB_TOKEN":cty.StringVal("` +
			secret + `")}), "policy":cty.StringVal("{\"clientSecret\":\"` + secret + `\"}"), "token_ttl":cty.StringVal("visible` + secret[6:] + `")})`
	}
	for _, problem := range []string{
		".rule: planned set element " + object("hunter2") + " does not correlate with any element in actual",
		".rule: was " + object("hunter2") + ", but now " + object("hunter3"),
		`.auth[0].api_key: was cty.StringVal("hunter2 \")"), but now cty.StringVal("hunter3")`,
		`.rule: was cty.ObjectVal(map[string]cty.Value{"token_ttl":cty.StringVal("visible"), "password":cty.StringVal("hunter2`,
	} {
		found := scan(t, result(problem))
		if len(found) != 1 {
			t.Fatalf("got %v", found)
		}
		printed := fmt.Sprintf("%#v", found[0].Redacted())
		if strings.Contains(printed, "hunter") || strings.Contains(problem, "visible") != strings.Contains(printed, "visible") {
			t.Errorf("got %s", printed)
		}
	}
}

// A row that is added to the table is read with no further work.
func TestEveryRowOfTheTable(t *testing.T) {
	fill := map[byte]string{'v': "cty.True", 'k': `"k"`, 'd': "2", 'w': "set"}
	for _, m := range tfmsg.All() {
		if m.Sentence != "" {
			text := strings.NewReplacer("%a", "acme_a.b", "%p", "acme_a.b.x").Replace(m.Sentence)
			if found := scan(t, "Error: Provider produced this\n\n"+text); len(found) != 1 || found[0].Address != "acme_a.b" || found[0].Check != diffcheck.Check(m.Check) {
				t.Errorf("%s: got %#v", text, found)
			}
			continue
		}
		var holes []string
		for _, hole := range m.Holes {
			holes = append(holes, fill[hole])
		}
		text := m.Text(holes...)
		if found := scan(t, result(".x: "+text)); !bytes.Contains(m.Holes, []byte("s")) && (len(found) != 1 || found[0].Message != text) {
			t.Errorf("%s: got %#v", text, found)
		}
		if got := tfmsg.Of(text); got.Kind != m.Kind {
			t.Errorf("%s is taken for %s", text, got.Format)
		}
	}
}
