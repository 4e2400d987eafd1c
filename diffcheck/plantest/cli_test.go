package plantest_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
)

type release = func() (tfprotov6.ProviderServer, error)

func fwRelease(r resource.Resource) release {
	return providerserver.NewProtocol6WithError(fwProvider{r})
}

func sdkRelease(r *schema.Resource, wrap ...func(tfprotov5.ProviderServer) tfprotov5.ProviderServer) release {
	return func() (tfprotov6.ProviderServer, error) {
		server := sdkServer(resources{"acme_thing": r}, withZones)
		for _, w := range wrap {
			server = w(server)
		}
		return tf5to6server.UpgradeServer(context.Background(), func() tfprotov5.ProviderServer { return server })
	}
}

// judgedStep is a step that both plantest and a CLI can take.
type judgedStep struct {
	release   release
	config    string
	imports   map[string]string
	variables map[string]any
	files     fstest.MapFS
	// fails is part of the error that the step must end in. The next step goes on from there.
	fails string
	// parallel says that its resources may be applied in any order.
	parallel bool
}

func under(r release, configs ...string) (all []judgedStep) {
	for _, c := range configs {
		all = append(all, judgedStep{release: r, config: c})
	}
	return all
}

func inParallel(r release, configs ...string) []judgedStep {
	all := under(r, configs...)
	for i := range all {
		all[i].parallel = true
	}
	return all
}

func (s judgedStep) inOrder(applies []string) []string {
	if s.parallel {
		return slices.Sorted(slices.Values(applies))
	}
	return applies
}

// course is what came of a step.
type course struct {
	Plans, Applies []string
	Failures       []string
	Settled        bool
}

func failures(found []diffcheck.Finding) (lines []string) {
	for _, f := range found {
		switch {
		case f.Tolerated, f.Check == diffcheck.CheckPerpetualDiff, f.Check == diffcheck.CheckSkippedUpdate:
		case f.Check == diffcheck.CheckUnknownAfterApply: // Terraform's sentence is built around the path
			lines = append(lines, f.Address+" "+string(f.Check)+" "+f.Path)
		default:
			lines = append(lines, f.Address+" "+string(f.Check)+" "+strings.Replace(f.String(), "root object", "Root object", 1)) // as OpenTofu spells it
		}
	}
	slices.Sort(lines)
	return lines
}

func inProcess(t *testing.T, judged []judgedStep) []course {
	courses, journals, all := make([]course, len(judged)), make([]journal, len(judged)), make([]plantest.Step, len(judged))
	for i, s := range judged {
		p := plantest.Proto6(func() (tfprotov6.ProviderServer, error) {
			server, err := s.release()
			return journaled{server, &journals[i]}, err
		})
		all[i] = plantest.Step{Config: s.config, Import: s.imports, Variables: s.variables, Files: s.files, Provider: &p}
		all[i].After = func(o plantest.Outcome) error {
			courses[i].Settled = len(o.Next) == 0
			return nil
		}
		if s.fails != "" {
			all[i].ExpectError = regexp.MustCompile(s.fails)
		}
	}
	report, err := plantest.Run(t.Context(), plantest.Provider{}, all...)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		c := &courses[len(f.Steps)-1]
		c.Failures = append(c.Failures, failures([]diffcheck.Finding{f.Finding})...)
		slices.Sort(c.Failures)
	}
	for i := range courses {
		courses[i].Plans, courses[i].Applies = journals[i].plans, judged[i].inOrder(journals[i].applies)
	}
	return courses
}

func underCLI(t *testing.T, binary string, judged []judgedStep) []course {
	courses, w := make([]course, len(judged)), cli.NewWorkspace(t, binary, cli.Provider{Name: "acme"})
	for i, s := range judged {
		server, err := s.release()
		if err := errors.Join(err, w.Configure(s.config, s.imports), s.writeInputs(w.WorkingDir())); err != nil {
			t.Fatal(err)
		}
		j := &journal{}
		w.Attach(t, journaled{server, j})
		var next map[string]diffcheck.Action
		if _, err = w.Actions(t.Context()); err == nil {
			err = w.ApplySaved(t.Context())
		}
		if err == nil {
			next, err = w.Actions(t.Context())
		}
		j.mu.Lock()
		courses[i] = course{Plans: j.plans, Applies: s.inOrder(j.applies), Settled: err == nil && len(next) == 0}
		j.mu.Unlock()
		if s.fails != "" && !strings.Contains(fmt.Sprint(err), s.fails) {
			t.Fatalf("step %d: want %q, got %v", i+1, s.fails, err)
		}
		if err != nil && s.fails == "" {
			var found []diffcheck.Finding
			for f := range logscan.Scan(strings.NewReader(err.Error())) {
				found = append(found, f)
			}
			if courses[i].Failures = failures(found); len(found) == 0 {
				t.Fatalf("step %d: %v", i+1, err)
			}
			break
		}
	}
	return courses
}

// annotating writes each of its plans into the private state, so that the requests show which were kept.
type annotating struct{ fwThing }

func (annotating) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	before, _ := req.Private.GetKey(ctx, "plans")
	resp.Private.SetKey(ctx, "plans", fmt.Appendf(nil, `{"destroy":%t,"before":[%s]}`, req.Plan.Raw.IsNull(), before))
}

func ignoredCases() map[string][]judgedStep {
	inner := fwFields{"k": fw.StringAttribute{Optional: true}, "v": fw.StringAttribute{Optional: true}}
	r := fwRelease(fwThing{schema: fw.Schema{Attributes: fwFields{
		"tags": fw.MapAttribute{Optional: true, ElementType: types.StringType}, "any": fw.DynamicAttribute{Optional: true},
		"one": fw.SingleNestedAttribute{Optional: true, Attributes: inner},
	}}})
	cases := map[string][]judgedStep{}
	for title, c := range map[string]struct{ before, after, ignored string }{
		"a key after a dot":  {`tags = { a = "1" }`, `tags = { a = "2" }`, "tags.a"},
		"an unknown map":     {`tags = { a = "1" }`, `tags = unknown({ a = "2" })`, "tags"},
		"the only key":       {"", `tags = { a = "2" }`, `tags["a"]`},
		"a key of an object": {`one = { k = "1" }`, `one = { k = "2", v = "2" }`, `one["k"]`},
		"a changed type":     {`any = tomap({ a = "1" })`, `any = ["2"]`, `any["a"]`},
	} {
		cases["ignore "+title] = under(r, thing(c.before), thing(c.after+"; lifecycle { ignore_changes = ["+c.ignored+"] }"))
	}
	return cases
}

func judgedCases() map[string][]judgedStep {
	const createFirst = "; lifecycle { create_before_destroy = true }"
	linked := sdkResource(fields{"name": text(forceNew), "parent": text(), "tags": optional(schema.TypeMap)}, nil)
	linked.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId(d.Get("name").(string))
		return nil
	}
	linked.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	pair := func(name, more string) string {
		return named("b", `name = "b"; parent = acme_thing.a.id`) + thing(`name = "`+name+`"`+more)
	}
	ignoring := func(what string) string {
		return thing(`name = "a"; parent = unknown("2"); tags = { a = "2", c = "2" }; lifecycle { ignore_changes = ` + what + " }")
	}
	drifting, absent := sdkResource(fields{"name": text()}, nil), sdkResource(fields{"name": text()}, nil)
	drifting.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return diag.FromErr(d.Set("name", "A"))
	}
	absent.CreateContext = nothing
	identified := func(version int64) release { return fwRelease(newRemembering(version)) }
	const shapes = `secret = unknown("s"); any = unknown([1, "a"]); one { any = { a = unknown(true) } }; single = { key = unknown("k") }; ` +
		`list = [{ key = unknown("k") }]; set = [{ key = "k" }, { key = unknown("k") }]; map = unknown({ a = { key = "k", size = 1 } }); ` +
		`dynamic "rule" {; for_each = unknown(["k"]); content { key = rule.value }; }`
	one := thing(`name = "a"`)
	replaced := fwRelease(annotating{fwThing{schema: fw.Schema{Attributes: fwFields{
		"name": fw.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
	}}}})
	return map[string][]judgedStep{
		"replace and delete": under(sdkRelease(linked), pair("a", ""), pair("c", ""), ""),
		"create first":       under(sdkRelease(linked), pair("a", ""), pair("c", createFirst), named("b", `name = "b"`)),
		"ignore_changes":     under(sdkRelease(linked), thing(`name = "a"; tags = { a = "1", b = "1" }`), ignoring("all"), ignoring(`[parent, tags["b"], tags.c]`)),
		"import":             {{release: sdkRelease(linked), config: thing(`parent = "p"`), imports: map[string]string{"acme_thing.a": "x"}}},
		"every shape":        under(fwRelease(everyShape()), thing(shapes), thing(shapes), thing(shapes+`; zone = "z"`)),
		"private state":      under(replaced, one, thing(`name = "b"`), thing(`name = "c"`+createFirst), ""),
		"identity":           slices.Concat(under(identified(0), thing(""), one), under(identified(1), thing(`name = "b"`), "")),

		"invalid plan":        under(fwRelease(planning("name", func(types.String) (string, error) { return "b", nil })), one),
		"final plan":          under(fwRelease(echoing()), thing(`name = unknown("a")`)),
		"result":              under(fwRelease(creating("name", types.StringValue("A"))), one),
		"perpetual diff":      under(sdkRelease(drifting), one),
		"absent":              under(sdkRelease(absent), one),
		"unknown after apply": under(sdkRelease(absent, func(s tfprotov5.ProviderServer) tfprotov5.ProviderServer { return unsettled{s} }), one),
	}
}

// A provider gets the same requests from plantest as from a CLI, and fails in the same words.
func TestSameRequestsAsCLI(t *testing.T) {
	for _, name := range cli.Names {
		t.Run(name, func(t *testing.T) {
			binary := cli.FindForMany(t, name)
			cases := judgedCases()
			maps.Copy(cases, ignoredCases())
			maps.Copy(cases, formCases())
			maps.Copy(cases, protocolCases())
			maps.Copy(cases, inputCases())
			for title, judged := range cases {
				t.Run(title, func(t *testing.T) {
					t.Parallel()
					if !cli.IsSampled(t, name) {
						t.Skip("it is not in the sample")
					}
					if strings.Contains(title, "identity") && name != cli.Terraform {
						t.Skip("this CLI keeps no identities")
					}
					want := underCLI(t, binary, judged)
					if len(want[len(want)-1].Plans) == 0 && len(want[len(want)-1].Applies) == 0 {
						t.Error("the last step asked nothing of the provider")
					}
					equal(t, inProcess(t, judged), want)
				})
			}
		})
	}
}
