package plantest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
)

func (s judgedStep) writeInputs(dir string) error {
	values, err := json.Marshal(s.variables)
	if s.variables == nil {
		values = []byte("{}")
	}
	for name := range s.files {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
	}
	return errors.Join(err, os.CopyFS(dir, s.files), os.WriteFile(filepath.Join(dir, "terraform.tfvars.json"), values, 0o600))
}

var someFiles = fstest.MapFS{
	"a.txt": {Data: []byte("é ${x}\n")}, "sub/b.bin": {Data: []byte{0, 255}}, "sub/deep/c.txt": {}, "t.tpl": {Data: []byte("%{for n in names}${upper(n)},%{endfor}")},
}

// refusingBad fails each Create and Update of the name "bad", after it has stored an ID.
func refusingBad() *schema.Resource {
	write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("id-1")
		if d.Get("name") == "bad" {
			return diag.Errorf("the name is refused")
		}
		return nil
	}
	r := sdkResource(fields{"name": text(), "zones": optional(schema.TypeList)}, nil)
	r.CreateContext, r.UpdateContext = write, write
	return r
}

// forgetting plans a value from its private state, and its Read finds nothing.
type forgetting struct{ fwThing }

func (forgetting) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	resp.State.RemoveResource(ctx)
}

func (r forgetting) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.fwThing.Create(ctx, req, resp)
	resp.Private.SetKey(ctx, "seen", []byte("1"))
}

// inputCases are for TestSameRequestsAsCLI.
func inputCases() map[string][]judgedStep {
	r := sdkRelease(refusingBad())
	cases := map[string][]judgedStep{
		"variables": {{
			release: r, config: `variable "n" { type = string }` + "\n" + `variable "z" { type = list(string) }` + "\n" + `variable "o" { type = object({ a = optional(string, "d") }) }` + "\n" +
				thing(`name = "${var.n}-${var.o.a}"; zones = var.z`),
			variables: map[string]any{"n": "${file(\"x\")} %{", "z": []any{1, true}, "o": struct{}{}},
		}},
		"a variable's validation": {
			{release: r, config: validated, variables: map[string]any{"n": "long"}, fails: "Too long"},
			{release: r, config: validated, variables: map[string]any{"n": "a"}},
		},
		"a null variable behind a count": under(r, `variable "extra" { default = null }`+"\n"+named("b", `count = var.extra == null ? 0 : 1; name = var.extra.name`)+thing("")),
		"a failed Create is replaced":    {{release: r, config: thing(`name = "bad"`), fails: "the name is refused"}, {release: r, config: thing(`name = "a"`)}},
		"a failed Update is stored": {
			{release: r, config: thing(`name = "a"`)}, {release: r, config: thing(`name = "bad"`), fails: "the name is refused"}, {release: r, config: thing(`name = "a"`)},
		},
		"marks in functions": under(r, `variable "p" {`+"\ndefault = \"s\"\nsensitive = true\n}\n"+thing(`for_each = tomap({ a = var.p }); name = each.key`)+
			named("b", `count = lookup({ a = 1, b = var.p }, "a"); name = "b"`)),
		"refinements":                       under(r, thing(`count = startswith("ab-${unknown("c")}", "ab") && replace(unknown("c"), "c", "d") != null ? 1 : 0`)),
		"a vanished object's private state": under(fwRelease(forgetting{fwThing{schema: fw.Schema{Attributes: fwFields{"name": fw.StringAttribute{Optional: true}}}}}), thing(""), thing("")),
	}
	cases["marks in functions"][0].parallel = true
	all := []string{
		`file("${path.module}/a.txt")`, `filebase64("sub/b.bin")`, `fileexists("a.txt")`, `fileexists("no")`, `join(",", fileset("sub", "**"))`, `join(",", fileset(".", "*.{txt,tpl}"))`,
		`templatefile("t.tpl", { names = ["a", "b"] })`, `filemd5("a.txt")`, `filesha1("a.txt")`, `filesha256("a.txt")`, `filesha512("a.txt")`,
		`filebase64sha256("a.txt")`, `filebase64sha512("a.txt")`, `textdecodebase64(textencodebase64("é", "UTF-16LE"), "UTF-16LE")`, `textencodebase64("é", "ISO-8859-1")`,
		`base64gzip("a")`, `templatestring(local.t, { a = 1 })`, `cidrsubnet("fd00::/16", 48, 5)`, `length(plantimestamp())`,
	}
	cases["files and functions"] = []judgedStep{{release: r, files: someFiles, config: `locals { t = "$${a}" }` + "\n" + thing("zones = ["+strings.Join(all, ", ")+"]")}}
	return cases
}

const validated = `
variable "n" {
  validation {
    condition     = length(var.n) < 3
    error_message = "Too long."
  }
}
resource "acme_thing" "a" { name = var.n }
`

// strict reads a list into a Go slice when it validates, which cannot hold an unknown.
type strict struct{ fwThing }

func (strict) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var zones []string
	resp.Diagnostics = req.Config.GetAttribute(ctx, path.Root("zones"), &zones)
}

func TestAVariableIsUnknownDuringValidation(t *testing.T) {
	r := strict{fwThing{schema: fw.Schema{Attributes: fwFields{"zones": fw.ListAttribute{Optional: true, ElementType: types.StringType}}}}}
	config := `variable "z" { default = ["a"] }` + "\n" + thing("zones = var.z")
	report, _ := plantest.Run(t.Context(), fw6(r), steps(config)...)
	contains(t, strings.Join(counted(report), ""), "fails_when_unknown .zones: Value Conversion Error")
	for _, name := range cli.Names {
		t.Run(name, func(t *testing.T) {
			underCLI(t, cli.Find(t, name), []judgedStep{{release: fwRelease(r), config: config, fails: "Value Conversion Error"}})
		})
	}
}

// variable is as terraform-plugin-testing's config.Variable is.
type variable struct{ text string }

func (v variable) MarshalJSON() ([]byte, error) { return json.Marshal(v.text) }

func TestProviderConfigServesEveryStep(t *testing.T) {
	var regions []string
	r := sdkResource(fields{"name": text()}, func(_ *schema.ResourceDiff, meta any) error {
		regions = append(regions, meta.(string))
		return nil
	})
	factory := func() (tfprotov5.ProviderServer, error) {
		return sdkServer(resources{"acme_thing": r}, withRegion), nil
	}
	p := plantest.Proto5(factory, plantest.ProviderConfig("variable \"region\" { default = \"east\" }\nprovider \"acme\" { region = var.region }"))
	plantest.Test(t, p,
		plantest.Step{Config: thing("")},
		plantest.Step{Config: thing(""), Variables: map[string]any{"region": variable{"west"}}},
		plantest.Step{Config: `provider "acme" { region = "own" }` + "\n" + thing("")})
	equal(t, slices.Compact(regions), []string{"east", "west", "own"})
}

func TestBadInputs(t *testing.T) {
	files := fstest.MapFS{"self.tpl": {Data: []byte(`${templatefile("self.tpl", {})}`)}}
	const number, loop = `variable "n" { type = number }` + "\n", `[for a in range(100) : [for b in range(100) : [for c in range(100) : [for d in range(100) : d]]]]`
	for want, step := range map[string]plantest.Step{
		"var.n does not fit its type":         {Config: number, Variables: map[string]any{"n": "x"}},
		`variable "m", which is not declared`: {Config: number, Variables: map[string]any{"n": 1, "m": 1}},
		`"n" does not encode to JSON`:         {Config: number, Variables: map[string]any{"n": func() {}}},
		`no file exists at "no.txt"`:          {Config: thing(`name = file("no.txt")`), Files: files},
		`"../x" leaves the configuration's`:   {Config: thing(`name = file("../x")`), Files: files},
		`"/etc/passwd" leaves`:                {Config: thing(`name = file("/etc/passwd")`), Files: files},
		"a template includes itself":          {Config: thing(`name = templatefile("self.tpl", {})`), Files: files},
		"evaluating acme_thing.a":             {Config: thing(`name = length(` + loop + `)`)},
		"it passed, and an error":             {Config: thing(""), ExpectError: regexp.MustCompile("x")},
		"it failed otherwise":                 {Config: thing(`name = "bad"`), ExpectError: regexp.MustCompile("quota")},
	} {
		_, err := plantest.Run(t.Context(), sdkProvider(resources{"acme_thing": refusingBad()}), step)
		contains(t, message(err), want)
	}
}

func TestARunNeedsNoResourceToPass(t *testing.T) {
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("z")
		return nil
	}
	refuse := func(any, string) ([]string, []error) { return nil, []error{errors.New("it is not a name")} }
	p := plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
		name := text(func(s *schema.Schema) { s.ValidateFunc = refuse })
		zone := &schema.Resource{Schema: fields{"name": name}, ReadContext: read}
		return (&schema.Provider{DataSourcesMap: resources{"acme_zone": zone}}).GRPCProvider(), nil
	})
	plantest.Test(t, p, plantest.Step{Config: `data "acme_zone" "z" {}`})
	plantest.Test(t, p, plantest.Step{Config: `output "a" { value = upper("a") }`})
	for _, wrapped := range []string{"it is\nnot a name", `it is\nnot a name`} {
		plantest.Test(t, p, plantest.Step{Config: `data "acme_zone" "z" { name = "a" }`, ExpectError: regexp.MustCompile(wrapped)})
	}
}

func TestSecretInputsAreInNoReport(t *testing.T) {
	p := sdkThing(fields{"name": text(), "key": text(sensitive), "echo": text(computed)}, func(d *schema.ResourceDiff, _ any) error {
		return d.SetNew("echo", fmt.Sprint(d.Get("name"), ":", d.Get("key")))
	})
	report, err := plantest.Run(t.Context(), p, plantest.Step{
		Config:    `variable "s" { sensitive = true }` + "\n" + thing(`name = unknown(var.s); key = file("key")`),
		Variables: map[string]any{"s": "hunter2"}, Files: fstest.MapFS{"key": {Data: []byte("hunter3")}},
	})
	encoded, _ := json.Marshal(report)
	if text := fmt.Sprint(err, report, string(encoded)); len(counted(report)) == 0 || strings.Contains(text, "hunter") {
		t.Error(text)
	}
}

func TestAClosingStepRunsWhateverCameBefore(t *testing.T) {
	var deleted []string
	r := refusingBad()
	r.DeleteContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		if d.Get("name") == "stuck" {
			return diag.Errorf("in use")
		}
		deleted = append(deleted, d.Get("name").(string))
		return nil
	}
	p, three := sdkProvider(resources{"acme_thing": r}), named("a", `name = "a"`)+named("b", `name = "stuck"`)+named("c", `name = "bad"`)
	report, _ := plantest.Run(t.Context(), p, steps(three, thing(""))...)
	equal(t, [][]string{report.Left, deleted}, [][]string{{"acme_thing.a", "acme_thing.b", "acme_thing.c"}, nil})

	report, err := plantest.Run(t.Context(), p, steps(three, thing(""), "")...)
	contains(t, message(err), "the name is refused", "in use")
	equal(t, [][]string{report.Left, deleted}, [][]string{{"acme_thing.b"}, {"bad", "a"}})
}

func TestEnvIsOnlyForABinary(t *testing.T) {
	_, err := plantest.Run(t.Context(), plantest.Proto6(fwRelease(echoing()), plantest.Env("ACME_URL=test")), steps(thing(""))...)
	contains(t, message(err), "use t.Setenv")
}

func TestACountIsNoSecret(t *testing.T) {
	for path, isShown := range map[string]bool{".max_tokens": true, ".input_cost_per_token": true, ".token_limits[0]": true, ".pin": false, ".api_key": false, ".card.cvv": false} {
		f := diffcheck.Finding{Path: path, Message: "was cty.NumberIntVal(8192), but now null"}
		nested := diffcheck.Finding{Path: ".a", Message: fmt.Sprintf(`was null, but now cty.ObjectVal(map[string]cty.Value{%q:cty.NumberIntVal(8192)})`, strings.Trim(path, ".[0]"))}
		equal(t, fmt.Sprint(path, strings.Contains(f.Redacted().Message, "8192"), strings.Contains(nested.Redacted().Message, "8192")), fmt.Sprint(path, isShown, isShown))
	}
	p := sdkThing(fields{"name": text(), "echo": text(computed), "pin": optional(schema.TypeInt), "max_tokens": optional(schema.TypeInt)}, echoName)
	report, _ := plantest.Run(t.Context(), p, steps(thing(`name = unknown("a"); pin = 4711; max_tokens = 8192`))...)
	equal(t, []bool{strings.Contains(report.String(), "4711"), strings.Contains(report.String(), "8192")}, []bool{false, true})
}
