package plantest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// This file has what a sweep must do to be trusted as a gate.

// triggered lists the findings that are not tolerated, as "CHECK PATH <- TRIGGER".
func triggered(r *plantest.Report) (lines []string) {
	for _, f := range r.Findings {
		if !f.Tolerated {
			lines = append(lines, fmt.Sprintf("%s %s <- %s", f.Check, f.Path, f.Trigger))
		}
	}
	return lines
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestDynamicInNestedAttribute(t *testing.T) {
	r := echoing()
	r.schema = fw.Schema{Attributes: fwFields{
		"name": fw.StringAttribute{Optional: true}, "echo": fw.StringAttribute{Computed: true},
		"one": fw.SingleNestedAttribute{Optional: true, Attributes: fwFields{"any": fw.DynamicAttribute{Optional: true}, "k": fw.StringAttribute{Optional: true}}},
	}}
	equal(t, triggered(sweep(t, fw6(r), plantest.SweepOptions{})), []string{"final_plan .echo <- .name"})
}

func TestWhatDoesNotRecurIsDropped(t *testing.T) {
	var unknowns atomic.Int64
	p := sdkThing(fields{"name": text(required)}, func(d *schema.ResourceDiff, _ any) error {
		if !d.NewValueKnown("name") && unknowns.Add(1) == 1 {
			return errors.New("the API was busy")
		}
		return nil
	})
	equal(t, counted(sweep(t, p, plantest.SweepOptions{})), nil)
	if unknowns.Load() < 2 {
		t.Error("it was not asked again")
	}
}

func TestARefusedDuplicateIsNoFinding(t *testing.T) {
	p := sdkThing(fields{"link": block(schema.TypeSet, fields{"network": text(required), "ip": text()})}, func(d *schema.ResourceDiff, _ any) error {
		seen := map[string]bool{}
		if links := d.GetRawConfig().GetAttr("link"); links.IsKnown() {
			for _, link := range links.AsValueSlice() {
				network := link.GetAttr("network")
				if network.IsKnown() && seen[network.GoString()] {
					return errors.New("one network twice")
				}
				seen[network.GoString()] = true
			}
		}
		return nil
	})
	if found := strings.Join(counted(sweep(t, p, plantest.SweepOptions{})), "\n"); strings.Contains(found, "twice") {
		t.Error(found)
	}
}

func TestNilClientIsNoCrash(t *testing.T) {
	type client struct{ zones map[string]bool }
	p := sdkThing(fields{"name": text(required), "zone": text(), "size": text()}, func(d *schema.ResourceDiff, meta any) error {
		c, _ := meta.(*client)
		if d.Get("zone") != "" && !c.zones["a"] {
			return errors.New("no such zone")
		}
		var unknown *string
		if !d.NewValueKnown("size") {
			return errors.New(*unknown)
		}
		return nil
	})
	report := sweep(t, p, plantest.SweepOptions{})
	equal(t, triggered(report), []string{"crash  <- .size"})
	equal(t, fmt.Sprint(report.Untried, report.Checked, report.Skipped[0].Partial), "[] 1 true")
	contains(t, report.Skipped[0].Reason, "set ProviderConfig")
}

func refusing(names ...string) plantest.Provider {
	return sdkThing(fields{"a": text(), "b": text(), "c": text()}, func(d *schema.ResourceDiff, _ any) error {
		for _, name := range names {
			if !d.NewValueKnown(name) {
				return errors.New("cannot do without " + name)
			}
		}
		return nil
	})
}

func replacing(names ...string) plantest.Provider {
	return sdkThing(fields{"a": text(), "b": text(), "c": text()}, func(d *schema.ResourceDiff, _ any) error {
		for _, name := range names {
			if d.Id() != "" && d.HasChange(name) && d.Get(name) != "" {
				return d.ForceNew(name)
			}
		}
		return nil
	})
}

func TestFindingsWithoutAPathAreToldApart(t *testing.T) {
	for line, provider := range map[string]func(...string) plantest.Provider{
		"acme_thing fails_when_unknown . other":  refusing,
		"acme_thing final_plan . action-changed": replacing,
	} {
		ofFirst := plantest.NewBaseline(sweep(t, provider("a"), plantest.SweepOptions{}))
		equal(t, ofFirst.String(), "tfsteady-baseline 2\n"+line+" .a\n")

		both := sweep(t, provider("a", "b"), plantest.SweepOptions{Baseline: ofFirst})
		equal(t, strings.Count(message(both.Err()), "acme_thing.test"), 1)
		contains(t, both.String(), "when:   .b is unknown at plan")

		second := sweep(t, provider("b"), plantest.SweepOptions{Baseline: ofFirst})
		equal(t, second.Stale, []string{line + " .a"})

		// The first release's line accepts what it did.
		version1, err := readBaseline(t, "tfsteady-baseline 1\n"+line+"\n")
		report := sweep(t, provider("a", "b"), plantest.SweepOptions{Baseline: version1})
		equal(t, fmt.Sprint(err, report.Err(), report.Stale), "<nil> <nil> []")
	}
}

// keepingName plans the stored name in place of an unknown one.
func keepingName() fwThing {
	return fwThing{
		schema: fw.Schema{Attributes: fwFields{"name": fw.StringAttribute{Required: true}}},
		plan: func(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
			if !req.State.Raw.IsNull() && !req.Plan.Raw.IsFullyKnown() {
				resp.Plan.Raw = req.State.Raw
			}
		},
	}
}

func TestSkippedUpdate(t *testing.T) {
	p := fw6(keepingName())
	report := sweep(t, p, plantest.SweepOptions{})
	equal(t, triggered(report), []string{"skipped_update .name <- .name"})
	again, _ := plantest.Run(t.Context(), p, report.Findings[0].Steps...)
	equal(t, counted(again), counted(report))
}

// branching has a fault that needs a value which nothing would guess.
var branching = sdkThing(fields{
	"name": text(required), "engine": text(), "password": text(), "echo": text(computed), "tier": text(computed),
	"disk": block(schema.TypeList, fields{"kind": text(), "size": text()}),
}, func(d *schema.ResourceDiff, _ any) error {
	if d.Get("engine") == "postgres-16" {
		return d.SetNew("tier", fmt.Sprint("-", d.Get("disk.1.size")))
	}
	return echoName(d, nil)
})

func TestConfigs(t *testing.T) {
	const example = `variable "size" {}
resource "other_thing" "a" { x = file("x") }
resource "acme_thing" "a" {
  count    = 2
  name     = "db-${count.index}"
  engine   = lower("Postgres-16")
  password = "hunter2"
  gone     = true
  disk { kind = file("kind") }
  disk { size = var.size }
  lifecycle { prevent_destroy = true }
}
`
	windows := strings.ReplaceAll(example, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	equal(t, triggered(sweep(t, branching, plantest.SweepOptions{})), []string{"final_plan .echo <- .name"})
	for _, content := range []string{example, "\ufeff" + windows, wide} {
		report := sweep(t, branching, plantest.SweepOptions{Configs: fstest.MapFS{
			"resources/thing/resource.tf": {Data: []byte(content)},
			"broken.tf":                   {Data: []byte("resource {")},
			"import.sh":                   {Data: []byte("{")},
		}})
		equal(t, triggered(report), []string{"final_plan .echo <- .name", "final_plan .echo <- .engine", "final_plan .tier <- .disk.size"})
		equal(t, len(report.Unread), 1)
		contains(t, report.String(), "could not use broken.tf:1,", `"postgres-16"`)
	}
}

func TestMarkedAndRefusedConfigs(t *testing.T) {
	p := sdkThing(fields{"name": text(required), "note": text(), "echo": text(computed)}, func(d *schema.ResourceDiff, _ any) error {
		switch {
		case d.Get("note") == "hunter2":
			return echoName(d, nil)
		case d.Get("name") == "taken":
			return errors.New("no")
		}
		return nil
	})
	report := sweep(t, p, plantest.SweepOptions{Configs: fstest.MapFS{
		"a.tf": {Data: []byte(thing(`name = var.n; note = sensitive("hunter2")`))},
		"b.tf": {Data: []byte(thing(`name = "taken"`))},
	}})
	contains(t, report.String(), `note = "(sensitive value)"`, "could not use b.tf:1,")
}

func TestAPartialSweepKeepsTheBaselinesLines(t *testing.T) {
	whole := plantest.NewBaseline(sweep(t, replacing("c"), plantest.SweepOptions{}))
	partial := sweep(t, refusing(), plantest.SweepOptions{Baseline: whole, Budget: 20})
	equal(t, fmt.Sprint(partial.Err(), partial.Stale, partial.Skipped[0].Partial), "<nil> [] true")
	equal(t, len(sweep(t, refusing(), plantest.SweepOptions{Baseline: whole}).Stale), 1)
	equal(t, whole.Updated(partial).String(), whole.String())
}

func TestExamplesOnlyAdd(t *testing.T) {
	p := sdkThing(fields{"name": text(required), "mode": text(required), "echo": text(computed)}, func(d *schema.ResourceDiff, _ any) error {
		if strings.HasPrefix(d.Get("mode").(string), "safe") {
			return nil
		}
		return echoName(d, nil)
	})
	without := sweep(t, p, plantest.SweepOptions{})
	with := sweep(t, p, plantest.SweepOptions{Examples: map[string][]string{"mode": {"safe", "safer"}}})
	contains(t, strings.Join(triggered(without), "\n"), "final_plan .echo <- .name")
	equal(t, with.Findings[:len(without.Findings)], without.Findings)
}

func TestChangedActionNamesItsAttribute(t *testing.T) {
	zone := path.Root("placement").AtName("zone")
	r := fwThing{schema: fw.Schema{Attributes: fwFields{
		"placement": fw.SingleNestedAttribute{Optional: true, Attributes: fwFields{"zone": fw.StringAttribute{Optional: true}}},
	}}}
	r.plan = func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		var placement types.Object
		req.Plan.GetAttribute(ctx, path.Root("placement"), &placement)
		if !placement.IsUnknown() && !placement.IsNull() {
			resp.RequiresReplace = append(resp.RequiresReplace, zone)
		}
	}
	text := sweep(t, fw6(r), plantest.SweepOptions{}).String()
	contains(t, text, "when:   .placement is unknown at plan", "detail: replacement is forced by placement.zone", "RequiresReplaceIf")
	if strings.Contains(text, "sdkguard") {
		t.Errorf("a framework resource is sent to sdkguard:\n%s", text)
	}
	contains(t, sweep(t, fw6(needingName()), plantest.SweepOptions{}).String(), "planning failed")
}

func TestOneFaultOneEntry(t *testing.T) {
	all := resources{"acme_a_set": sdkResource(fields{"name": text(), "zones": optional(schema.TypeSet, func(s *schema.Schema) { s.Computed = true })}, nil)}
	long := strings.Repeat("x", 500)
	for i := range 5 {
		all[fmt.Sprint("acme_echo", i)] = sdkResource(fields{"name": text(required), "echo": text(computed)}, func(d *schema.ResourceDiff, _ any) error {
			return d.SetNew("echo", fmt.Sprint(long, "<", d.Get("name"), ">", long))
		})
	}
	report := sweep(t, sdkProvider(all), plantest.SweepOptions{})
	text := report.String()
	equal(t, len(counted(report)), 7)
	equal(t, strings.Count(text, "steps:"), 2)
	contains(t, text, "2 faults, 1 of them known to be the provider's own\n", "(100%)\n\nacme_echo0.test: ", "5 resources:", "acme_echo4.test", "xx<name-1>xx")
	if !strings.HasPrefix(text, "6 checked") || strings.Contains(text, long[:100]) {
		t.Error(text)
	}
}

// merging plans tags_all as the AWS provider's third release does: an unknown map reads as empty.
func merging(onlyWithDefaults bool) plantest.Provider {
	f := fields{"name": text(), "tags": optional(schema.TypeMap), "tags_all": optional(schema.TypeMap, func(s *schema.Schema) { s.Computed = true })}
	r := sdkResource(f, func(d *schema.ResourceDiff, meta any) error {
		all := map[string]any{}
		for _, tags := range []any{meta, d.Get("tags")} {
			for key, value := range tags.(map[string]any) {
				all[key] = value
			}
		}
		switch {
		case onlyWithDefaults && (!d.NewValueKnown("tags.%") || len(all) == 0 && d.Id() != ""):
			return d.SetNewComputed("tags_all")
		case len(all) > 0, onlyWithDefaults:
			return d.SetNew("tags_all", all)
		case len(d.Get("tags_all").(map[string]any)) > 0:
			return d.SetNewComputed("tags_all")
		}
		return nil
	})
	return sdkProvider(resources{"acme_thing": r}, func(p *schema.Provider) {
		p.Schema = fields{
			"default_tags": block(schema.TypeList, fields{"tags": optional(schema.TypeMap)}),
			"assume_role":  block(schema.TypeList, fields{"arn": text(), "tags": optional(schema.TypeMap)}),
		}
		p.ConfigureContextFunc = func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			if d.Get("assume_role.#") != 0 {
				panic("the sweep has switched assume_role on")
			}
			tags, _ := d.Get("default_tags.0.tags").(map[string]any)
			return tags, nil
		}
	})
}

func TestUnknownTagsWithoutAHint(t *testing.T) {
	opts := plantest.SweepOptions{ProviderConfig: `provider "acme" {}`}
	// This one needs a prior tags_all that is empty.
	contains(t, strings.Join(triggered(sweep(t, merging(false), opts)), "\n"), "final_plan .tags_all <- .tags")

	report := sweep(t, merging(true), opts)
	equal(t, triggered(report), []string{"final_plan .tags_all <- provider.default_tags.tags"})
	found := slices.IndexFunc(report.Findings, func(f plantest.Finding) bool { return !f.Tolerated })
	again, _ := plantest.Run(t.Context(), merging(true), report.Findings[found].Steps...)
	equal(t, counted(again), counted(report))
}

// failing stops answering after some plans.
type failing struct {
	tfprotov5.ProviderServer
	plans *atomic.Int64
}

func (s failing) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	if s.plans.Add(-1) < 0 {
		return nil, errors.New("rpc error: EOF")
	}
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

func TestASweepThatDidNotLookFails(t *testing.T) {
	name := fields{"name": text(required)}
	var plans atomic.Int64
	plans.Store(8)
	stopping := plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
		return failing{sdkServer(resources{"acme_thing": sdkResource(fields{"a": text(), "b": text(), "c": text()}, nil)}), &plans}, nil
	})
	contains(t, message(sweep(t, stopping, plantest.SweepOptions{}).Err()), "acme_thing: the provider has stopped answering")

	p := sdkProvider(resources{"acme_fine": sdkResource(name, nil), "acme_rejects": sdkResource(fields{"name": text(required, only("?"))}, nil)})
	report := sweep(t, p, plantest.SweepOptions{})
	contains(t, message(report.Err()), "acme_rejects: found no configuration", "give a working block in SweepOptions.Configs")
	accepting := plantest.NewBaseline(report)
	equal(t, accepting.String(), "tfsteady-baseline 2\nacme_rejects not_covered . other\n")
	equal(t, message(sweep(t, p, plantest.SweepOptions{Baseline: accepting}).Err()), "")

	helped := sweep(t, p, plantest.SweepOptions{Baseline: accepting, Examples: map[string][]string{"acme_rejects.name": {"?"}}})
	equal(t, fmt.Sprint(helped.Err(), helped.Stale), "<nil> [acme_rejects not_covered . other]")

	contains(t, message(sweep(t, p, plantest.SweepOptions{Timeout: 1}).Err()), "acme_fine: ", "raise SweepOptions.Timeout")
	starved := sweep(t, p, plantest.SweepOptions{Budget: 3, Resources: []string{"acme_fine"}})
	contains(t, message(starved.Err()), "acme_fine: the budget was enough for 0 of 1 attributes")
	equal(t, starved.Checked, 0)
}

func TestAHugeSchemaIsTakenByBranch(t *testing.T) {
	t.Parallel()
	f := fields{"echo": text(computed)}
	for i := range 4 {
		inner := fields{}
		for j := range 100 {
			inner[fmt.Sprint("a", j)] = text()
		}
		f[fmt.Sprint("branch", i)] = block(schema.TypeList, inner)
	}
	p := sdkThing(f, func(d *schema.ResourceDiff, _ any) error {
		return d.SetNew("echo", fmt.Sprint("-", d.Get("branch3.0.a99")))
	})
	report := sweep(t, p, plantest.SweepOptions{Budget: 200})
	contains(t, strings.Join(triggered(report), "\n"), "final_plan .echo <- ")
}

func TestPatternsAndShards(t *testing.T) {
	all := resources{}
	for _, name := range []string{"acme_dns_record", "acme_dns_zone", "acme_server"} {
		all[name] = sdkResource(fields{"name": text(required), "echo": text(computed)}, echoName)
	}
	p := sdkProvider(all)
	equal(t, sweep(t, p, plantest.SweepOptions{Resources: []string{"*_dns_*"}}).Swept, []string{"acme_dns_record", "acme_dns_zone"})
	_, err := plantest.Sweep(t.Context(), p, plantest.SweepOptions{Resources: []string{"acme_dsn_*"}})
	contains(t, message(err), `no resource type matches "acme_dsn_*"; the nearest are acme_dns_zone, acme_dns_record`)

	const header = "# ours\ntfsteady-baseline 2\n"
	const kept = "acme_dns_zone final_plan .other value-changed # of another shard\n"
	old, err := readBaseline(t, header+"acme_gone crash . other\nacme_server crash . other\n# known\nacme_server final_plan .echo value-changed\n"+kept)
	report := sweep(t, p, plantest.SweepOptions{Shard: 1, Shards: 2, Baseline: old})
	equal(t, fmt.Sprint(err, report.Swept, report.Stale), "<nil> [acme_dns_record acme_server] [acme_gone crash . other acme_server crash . other]")
	equal(t, old.Updated(report).String(), header+"acme_dns_record final_plan .echo value-changed\n"+kept+"# known\nacme_server final_plan .echo value-changed\n")
}

func TestEveryProviderIsStopped(t *testing.T) {
	var running atomic.Int64
	p := plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
		running.Add(1)
		return counting{sdkServer(resources{"acme_thing": sdkResource(fields{"name": text()}, nil)}, withRegion), &running}, nil
	})
	sweep(t, p, plantest.SweepOptions{ProviderConfig: `provider "acme" { region = unknown("a") }`})
	for _, config := range []string{thing(""), "", "{", `provider "acme" { region = unknown("nowhere") }` + "\n" + thing("")} {
		_, _ = plantest.Run(t.Context(), p, steps(config)...) // two of them fail, at different points
	}
	equal(t, running.Load(), 0)
}

type counting struct {
	tfprotov5.ProviderServer
	running *atomic.Int64
}

func (s counting) StopProvider(ctx context.Context, req *tfprotov5.StopProviderRequest) (*tfprotov5.StopProviderResponse, error) {
	s.running.Add(-1)
	return s.ProviderServer.StopProvider(ctx, req)
}

func TestSweptSecretsStayOut(t *testing.T) {
	f := fields{"name": text(required), "key": text(required, sensitive, only("hunter2")), "echo": text(computed), "hidden": text(computed, sensitive)}
	p := sdkProvider(resources{"acme_thing": sdkResource(f, func(d *schema.ResourceDiff, _ any) error {
		if d.Get("hidden") != "hunter3" {
			return nil
		}
		return d.SetNew("echo", fmt.Sprint(d.Get("key"), " ", d.Get("name")))
	})}, withRegion)
	report := sweep(t, p, plantest.SweepOptions{
		ProviderConfig: "variable \"t\" { default = \"hunter4\" }\nprovider \"acme\" { token = var.t }",
		States:         map[string][]plantest.State{"acme_thing": {{JSON: `{"id":"1","name":"n","key":"hunter2","hidden":"hunter3"}`}}},
	})
	encoded, err := json.Marshal(report)
	printed := fmt.Sprint(string(encoded), err, report, report.Err(), plantest.NewBaseline(report))
	if len(counted(report)) == 0 || strings.Contains(printed, "hunter") {
		t.Error(printed)
	}
	contains(t, report.Findings[0].Steps[0].Config, "hunter4")
}
