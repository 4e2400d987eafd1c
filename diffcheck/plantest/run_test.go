package plantest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

var nameAndEcho = fw.Schema{Attributes: fwFields{"name": fw.StringAttribute{Optional: true}, "echo": fw.StringAttribute{Computed: true}}}

// planning sets an attribute's plan from the configured name.
func planning(attribute string, value func(name types.String) (string, error)) fwThing {
	return fwThing{schema: nameAndEcho, plan: func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		var name types.String
		req.Config.GetAttribute(ctx, path.Root("name"), &name)
		if v, err := value(name); err != nil {
			resp.Diagnostics.AddAttributeError(path.Root("name"), "Bad name", err.Error())
		} else {
			resp.Plan.SetAttribute(ctx, path.Root(attribute), v)
		}
	}}
}

func creating(attribute string, v types.String) fwThing {
	return fwThing{schema: nameAndEcho, create: func(ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
		resp.State.SetAttribute(ctx, path.Root(attribute), v)
	}}
}

func echoing() fwThing {
	return planning("echo", func(name types.String) (string, error) { return name.ValueString(), nil })
}

func needingName() fwThing {
	return planning("echo", func(name types.String) (string, error) {
		if name.IsUnknown() {
			return "", errors.New("it is empty")
		}
		return "x", nil
	})
}

func TestFrameworkChecks(t *testing.T) {
	for protocol, wrap := range map[string]func(resource.Resource) plantest.Provider{"5": fw5, "6": fw6} {
		plans := 0
		for _, tc := range []struct {
			resource fwThing
			body     string
			want     []string
		}{
			{fwThing{schema: nameAndEcho}, `name = unknown("a")`, nil},
			{planning("name", func(types.String) (string, error) { return "b", nil }), `name = "a"`,
				[]string{`invalid_plan .name: planned value cty.StringVal("b") does not match config value cty.StringVal("a")`}},
			{echoing(), `name = unknown("a")`, []string{`final_plan .echo: was cty.StringVal(""), but now cty.StringVal("a")`}},
			{creating("name", types.StringValue("A")), `name = "a"`, []string{`apply_result .name: was cty.StringVal("a"), but now cty.StringVal("A")`}},
			{needingName(), `name = unknown("a")`, []string{"fails_when_unknown .name: Bad name: it is empty"}},
			{planning("echo", func(types.String) (string, error) { panic("boom") }), "", []string{"crash panic in PlanResourceChange: boom"}},
			{planning("echo", func(types.String) (string, error) { plans++; return fmt.Sprint(plans == 2), nil }), "",
				[]string{"unstable_plan .echo: the same input was planned in two ways"}},
		} {
			t.Run(protocol, func(t *testing.T) {
				t.Parallel()
				report, err := plantest.Run(t.Context(), wrap(tc.resource), steps(thing(tc.body))...)
				equal(t, message(err), "")
				equal(t, counted(report), tc.want)
				equal(t, report.Err() == nil, tc.want == nil)
			})
		}
	}
}

// unsettled returns the plan as the result, which both SDKs keep a provider from doing.
type unsettled struct{ tfprotov5.ProviderServer }

func (unsettled) ApplyResourceChange(_ context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	return &tfprotov5.ApplyResourceChangeResponse{NewState: req.PlannedState}, nil
}

func TestSDKChecks(t *testing.T) {
	reading := func(read func(*schema.ResourceData)) plantest.Provider {
		r := sdkResource(fields{"name": text()}, nil)
		r.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics { read(d); return nil }
		return sdkProvider(resources{"acme_thing": r})
	}
	absent := sdkResource(fields{"name": text()}, nil)
	absent.CreateContext = nothing
	for name, tc := range map[string]struct {
		provider plantest.Provider
		want     string
	}{
		"default": {sdkThing(fields{"name": text(), "size": text(func(s *schema.Schema) { s.Default = "s" })}, nil),
			`invalid_plan true .size: planned value cty.StringVal("s") for a non-computed attribute`},
		"drift": {reading(func(d *schema.ResourceData) { _ = d.Set("name", "A") }),
			`perpetual_diff false .name: the plan after apply is Update: was cty.StringVal("A"), but now cty.StringVal("a")`},
		"lost":   {reading(func(d *schema.ResourceData) { d.SetId("") }), "perpetual_diff false the plan after apply is Create: Read no longer finds the object"},
		"absent": {sdkProvider(resources{"acme_thing": absent}), "apply_result false Root object was present, but now absent"},
		"unknown": {plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
			return unsettled{(&schema.Provider{ResourcesMap: resources{"acme_thing": absent}}).GRPCProvider()}, nil
		}), "unknown_after_apply false .id: the provider still indicated an unknown value"},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := plantest.Run(t.Context(), tc.provider, steps(thing(`name = "a"`))...)
			if err != nil || len(report.Findings) != 1 {
				t.Fatal(err, report.Findings)
			}
			f := report.Findings[0]
			equal(t, fmt.Sprint(f.Check, " ", f.Tolerated, " ", f.String()), tc.want)
			equal(t, report.Err() == nil, f.Tolerated)
		})
	}
}

func TestCrashHasItsStack(t *testing.T) {
	p := sdkThing(fields{}, func(*schema.ResourceDiff, any) error { panic("boom") })
	report, _ := plantest.Run(t.Context(), p, steps(thing(""))...)
	top, _, _ := strings.Cut(report.Findings[0].Detail, "\n")
	equal(t, top, "github.com/tfsteady/tfsteady/diffcheck/plantest_test.TestCrashHasItsStack.func1")
}

func TestRunCannotRun(t *testing.T) {
	p, empty := sdkThing(fields{"name": text(checked(validation.StringIsNotEmpty))}, nil), thing("")
	stop := errors.New("stop")
	for _, tc := range []struct {
		provider plantest.Provider
		step     plantest.Step
		want     string
	}{
		{plantest.Provider{}, plantest.Step{}, "provider: the Provider is the zero value: make one with Proto5 or Proto6"},
		{plantest.Proto6(nil), plantest.Step{}, "provider: the provider's factory: it is nil"},
		{p, plantest.Step{Config: thing(`name = ""`)}, `acme_thing.a: ValidateResourceConfig: .name: expected "name" to not be an empty string, got`},
		{p, plantest.Step{Config: thing(`name = unknown("")`)}, `acme_thing.a: ValidateResourceConfig: .name: expected "name" to not be an empty string, got`},
		{p, plantest.Step{Config: empty, Before: func() error { return stop }}, "the Before function: stop"},
		{p, plantest.Step{Config: empty, After: func(plantest.Outcome) error { return stop }}, "the After function: stop"},
		{p, plantest.Step{Config: empty, Import: map[string]string{"acme_thing.b": "x"}}, `the Import field names "acme_thing.b", which is no resource of the configuration`},
		{p, plantest.Step{State: map[string]plantest.State{"acme_thing.a": {JSON: "null"}}}, "the State of acme_thing.a: not a JSON object: it is null"},
		{p, plantest.Step{State: map[string]plantest.State{"acme_thing.a": {JSON: "{}", Version: 1}}}, "acme_thing.a: the state has schema version 1, newer than the provider's 0"},
	} {
		report, err := plantest.Run(t.Context(), tc.provider, tc.step)
		equal(t, message(err), "plantest: step 1: "+tc.want)
		equal(t, message(report.Err()), "plantest: an error ended the check")
	}
	report, _ := plantest.Run(t.Context(), p)
	equal(t, message(report.Err()), "plantest: nothing was checked")
}

func TestCancelling(t *testing.T) {
	for name, check := range map[string]func(context.Context, plantest.Provider) (*plantest.Report, error){
		"Run": func(ctx context.Context, p plantest.Provider) (*plantest.Report, error) {
			return plantest.Run(ctx, p, steps(thing(""))...)
		},
		"Sweep": func(ctx context.Context, p plantest.Provider) (*plantest.Report, error) {
			return plantest.Sweep(ctx, p, plantest.SweepOptions{})
		},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		report, err := check(ctx, sdkThing(fields{}, func(*schema.ResourceDiff, any) error { cancel(); <-t.Context().Done(); return nil }))
		if !errors.Is(err, context.Canceled) || report.Err() == nil || strings.Contains(report.String(), "timeout") {
			t.Errorf("%s: %v\n%s", name, err, report)
		}
	}
}

func TestLoggingIsQuiet(t *testing.T) {
	t.Setenv("TF_LOG", "")
	var out bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&out)
	p := sdkThing(fields{}, func(*schema.ResourceDiff, any) error { log.Print("[DEBUG] noise"); return nil })
	plantest.Test(t, p, plantest.Step{Config: thing(""), Before: func() error { log.Print("kept"); return nil }})
	log.Print("[DEBUG] kept")
	equal(t, []int{strings.Count(out.String(), "\n"), strings.Count(out.String(), "kept")}, []int{2, 2})
}

// recorder is a test that keeps its failures.
type recorder struct {
	testing.TB
	output string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.output += fmt.Sprintf(format, args...) + "\n"
}

func (r *recorder) Logf(format string, args ...any) {
	r.output += "log: " + fmt.Sprintf(format, args...) + "\n"
}

func TestNoSecretIsPrinted(t *testing.T) {
	f := fields{
		"name": text(), "password": text(sensitive), "echo": text(computed), "pin": text(sensitive, checked(validation.StringInSlice([]string{"x"}, false))),
		"user": block(schema.TypeList, fields{"key": text(sensitive)}), "env": optional(schema.TypeMap), "tokens": optional(schema.TypeSet),
	}
	leaky := sdkProvider(resources{"acme_thing": sdkResource(f, func(d *schema.ResourceDiff, _ any) error {
		switch d.Get("name") {
		case "panic":
			panic(d.Get("password"))
		case "url":
			return fmt.Errorf("GET /?q=key%%3D%s", d.Get("password"))
		case "set":
			return fmt.Errorf("bad %v", d.Get("tokens").(*schema.Set).List())
		case "refuse":
			return fmt.Errorf("bad password %q", d.Get("password"))
		}
		return echoName(d, nil)
	})}, withRegion)
	const fails = `name = unknown("n"); `
	for name, config := range map[string]string{
		"literal":         thing(fails + `password = "hunter2"`),
		"heredoc":         thing(fails + "password = <<-E; hunter2; E"),
		"windows":         "\ufeff" + strings.ReplaceAll(thing(fails+`password = "hunter2"`), "\n", "\r\n"),
		"local":           "locals {\np = \"hunter2\"\nq = local.p\n}\n" + thing(fails+"password = local.q"),
		"dynamic":         thing(fails + `dynamic "user" {; for_each = ["hunter2"]; content {; key = user.value; }; }`),
		"copied":          named("b", `password = unknown("hunter2")`) + thing("name = acme_thing.b.password"),
		"variable":        lines(`variable "p" { default = { a = "hunter2" } }`, thing(fails+`password = upper(var.p.a)`)),
		"marked":          lines(`locals { n = "x-${sensitive("hunter2")}" }`, thing(`name = unknown(local.n)`)),
		"derived":         named("b", `password = unknown("hunter2")`) + thing(`name = "${acme_thing.b.password}x"`),
		"secret variable": lines(`variable "p" {; default = "hunter2"; sensitive = true; }`, thing(`name = unknown(var.p)`)),
		"for_each":        thing(fails + `for_each = { a = "hunter2" }; password = each.value`),
		"by name":         thing(fails + `env = { DB_PASSWORD = "hunter2" }`),
		"document":        thing(fails + `env = { a = jsonencode({ token = "hunter2" }), b = "{\"api_key\": \"hunter3\"}" }`),
		"template":        named("b", "") + thing(fails+"env = { a = <<-E; {\"password\": \"hunter2\", \"host\": \"${acme_thing.b.id}\"}; E; }"),
		"in a URL":        thing(`name = "url"; password = "hunter2"`),
		"named set":       thing(`name = "set"; tokens = ["hunter2"]`),
		"comment":         thing(fails + `# password = "hunter2"`),
		"panic":           thing(`name = "panic"; password = "hunter2"`),
		"refusal":         thing(`name = "refuse"; password = "hunter2\n\""`),
		"validator":       thing(`pin = "hunter2"`),
		"provider":        "provider \"acme\" {\nregion = \"nowhere\"\ntoken = \"hunter2\"\n}\n" + thing(""),
	} {
		r := &recorder{TB: t}
		plantest.Test(r, leaky, steps(config)...)
		report, err := plantest.Run(t.Context(), leaky, steps(config)...)
		encoded, _ := json.Marshal(report)
		if all := fmt.Sprint(r.output, report, report.Err(), err, string(encoded)); strings.Contains(all, "hunter") || !strings.Contains(r.output, "(sensitive value)") {
			t.Errorf("%s:\n%s", name, all)
		}
	}
}

func TestTestExplains(t *testing.T) {
	r := &recorder{TB: t}
	p := sdkThing(fields{"name": text(), "zone": text(computed)}, func(d *schema.ResourceDiff, _ any) error {
		if d.Get("name") == "" {
			return d.SetNew("zone", "default")
		}
		return d.SetNewComputed("zone")
	})
	plantest.Test(r, p, steps(thing(`name = unknown("a")`))...)
	for _, want := range []string{
		"acme_thing.a: final_plan: .zone: was known, but now unknown\n", "cause:  known-became-unknown: ", "remedy: ", `name = unknown("a")`,
	} {
		if !strings.Contains(r.output, want) {
			t.Errorf("no %q in:\n%s", want, r.output)
		}
	}
}

func TestSecretsOfAGivenState(t *testing.T) {
	r := sdkResource(fields{"name": text(), "key": text(sensitive), "settings": text(), "echo": text(computed)}, echoName)
	r.SchemaVersion = 1
	r.StateUpgraders = []schema.StateUpgrader{{
		Type: r.CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			return nil, fmt.Errorf("bad %s", state["key"])
		},
	}}
	const state = `{"id":"1","key":"hunter2","settings":"{\"token\":\"hunter3\"}"}`
	quoting := func(plantest.Outcome) error { return errors.New("it was hunter2") }
	for _, step := range []plantest.Step{
		{Config: thing(""), State: map[string]plantest.State{"acme_thing.a": {JSON: state}}},
		{Config: thing(`name = unknown("n")`), State: map[string]plantest.State{"acme_thing.a": {JSON: state, Version: 1}}},
		{Config: thing(`key = "hunter2"`), After: quoting},
	} {
		report, err := plantest.Run(t.Context(), sdkProvider(resources{"acme_thing": r}), step)
		encoded, _ := json.Marshal(report)
		if all := fmt.Sprint(string(encoded), err); strings.Contains(all, "hunter") || !strings.Contains(all, "(sensitive value)") {
			t.Error(all)
		}
	}
}

func TestRedactedStepsStillRun(t *testing.T) {
	r := echoing()
	user := fwFields{"login": fw.StringAttribute{Required: true}, "pin": fw.Int64Attribute{Optional: true, Sensitive: true}, "key": fw.StringAttribute{Optional: true, Sensitive: true}}
	r.schema = fw.Schema{Attributes: fwFields{
		"name": fw.StringAttribute{Optional: true}, "echo": fw.StringAttribute{Computed: true},
		"users": fw.SetNestedAttribute{Optional: true, NestedObject: fw.NestedAttributeObject{Attributes: user}},
		"codes": fw.MapAttribute{Optional: true, Sensitive: true, ElementType: types.Int64Type},
	}}
	report, _ := plantest.Run(t.Context(), fw6(r), steps(lines(`locals { ann = { login = "ann", key = "hunter2" } }`,
		thing(`name = unknown("n"); users = [local.ann, { login = "bob", pin = 987654 }]; codes = { hunter3 = 987655, hunter4 = 987656 }`)))...)
	var decoded plantest.Report
	encoded, _ := json.Marshal(report)
	if err := json.Unmarshal(encoded, &decoded); err != nil || bytes.Contains(encoded, []byte("hunter")) || bytes.Contains(encoded, []byte("98765")) {
		t.Fatal(err, string(encoded))
	}
	contains(t, report.Findings[0].Reproduction, `login = "ann", key = "(sensitive value)"`, `login = "bob", pin = 2`)
	again, err := plantest.Run(t.Context(), fw6(r), decoded.Findings[0].Steps...)
	equal(t, message(err), "")
	equal(t, counted(again), counted(report))
}

func TestAConfigurationIsPrintedOnce(t *testing.T) {
	all := resources{}
	var config string
	for i := range 20 {
		attribute := fmt.Sprint("echo", i)
		all["acme_"+attribute] = sdkResource(fields{"name": text(), attribute: text(computed)}, func(d *schema.ResourceDiff, _ any) error {
			return d.SetNew(attribute, fmt.Sprint("-", d.Get("name")))
		})
		config += fmt.Sprintf("resource \"acme_%s\" \"a\" { name = unknown(\"n\") }\n", attribute)
	}
	r := &recorder{TB: t}
	plantest.Test(r, sdkProvider(all), steps(config)...)
	report, _ := plantest.Run(t.Context(), sdkProvider(all), steps(config)...)
	for _, text := range []string{r.output, report.String()} {
		equal(t, []int{strings.Count(text, "final_plan"), strings.Count(text, `resource "acme_echo7"`)}, []int{20, 1})
	}
}

func TestWarningsReachTheAuthor(t *testing.T) {
	warning := fwThing{schema: nameAndEcho, create: func(_ context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
		resp.Diagnostics.AddWarning("Slow", "It took long.")
	}}
	r := &recorder{TB: t}
	plantest.Test(r, fw6(warning), steps(thing(""))...)
	equal(t, r.output, "log: acme_thing.a: warning: Slow: It took long.\nlog: created and not destroyed: acme_thing.a\n")
}
