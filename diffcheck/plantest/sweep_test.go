package plantest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

func sweep(t *testing.T, p plantest.Provider, opts plantest.SweepOptions) *plantest.Report {
	t.Helper()
	opts.Progress = io.Discard
	report, err := plantest.Sweep(t.Context(), p, opts)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func skipped(r *plantest.Report) (lines []string) {
	for _, s := range r.Skipped {
		lines = append(lines, s.Resource+": "+s.Reason)
	}
	return append(lines, r.Untried...)
}

// written names what the last step of a finding sets, in the order of its text.
func written(f plantest.Finding) string {
	names := regexp.MustCompile(`(?m)^ +(?:dynamic ")?(\w+)`).FindAllStringSubmatch(f.Steps[len(f.Steps)-1].Config, -1)
	var all []string
	for _, name := range names {
		if !slices.Contains([]string{"for_each", "content", "key1"}, name[1]) {
			all = append(all, name[1])
		}
	}
	return strings.Join(all, " ")
}

// echoName plans a known value even for an unknown name.
func echoName(d *schema.ResourceDiff, _ any) error {
	return d.SetNew("echo", fmt.Sprint("-", d.Get("name")))
}

func TestSweepOfSoundResources(t *testing.T) {
	noDynamic := fwThing{schema: fw.Schema{Attributes: fwFields{"any": fw.DynamicAttribute{Optional: true}}}}
	noDynamic.plan = func(ctx context.Context, req resource.ModifyPlanRequest, _ *resource.ModifyPlanResponse) {
		var v types.Dynamic
		if req.Config.GetAttribute(ctx, path.Root("any"), &v); !v.IsNull() && !v.IsUnknown() && v.IsUnderlyingValueNull() {
			panic("no configuration of the sweep's has a typed null")
		}
	}
	for name, p := range map[string]plantest.Provider{
		"framework": fw6(everyShape()), "dynamic": fw5(noDynamic),
		"SDK": sdkThing(fields{
			"name": text(required, forceNew), "size": optional(schema.TypeInt), "on": optional(schema.TypeBool), "arn": text(computed),
			"tags": optional(schema.TypeMap), "zones": optional(schema.TypeList), "ports": optional(schema.TypeSet),
		}, nil),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := sweep(t, p, plantest.SweepOptions{Budget: 1200})
			if report.Err() != nil || len(skipped(report)) > 0 {
				t.Error(report)
			}
		})
	}
}

func TestSweepFindsPlantedFaults(t *testing.T) {
	chosen := func(s *schema.Schema) { s.Computed = true }
	spare := func(f fields) fields {
		f["description"], f["size"] = text(), optional(schema.TypeInt)
		return f
	}
	for name, tc := range map[string]struct {
		provider plantest.Provider
		want     []string
	}{
		"echo":      {sdkThing(spare(fields{"name": text(required), "echo": text(computed)}), echoName), []string{"final_plan .echo provider, by .name: name"}},
		"framework": {fw6(echoing()), []string{"final_plan .echo provider, by .name: name"}},
		"refusal":   {fw5(needingName()), []string{"fails_when_unknown .name , by .name: name"}},
		"replacement": {sdkThing(spare(fields{"name": text(required)}), func(d *schema.ResourceDiff, _ any) error {
			if d.Id() != "" && d.HasChange("name") && d.Get("name") != "" {
				return d.ForceNew("name")
			}
			return nil
		}), []string{"final_plan  provider, by .name: name"}},
		"two crashes": {sdkThing(spare(fields{"disk": block(schema.TypeList, fields{"kind": text()})}), func(d *schema.ResourceDiff, _ any) error {
			if d.Get("size") == 1 {
				panic("size")
			}
			for _, disk := range d.Get("disk").([]any) {
				_ = disk.(map[string]any)
			}
			return nil
		}), []string{"crash  , by .size: size", "crash  , by .disk: disk"}},
		"one attribute reads another": {sdkThing(spare(fields{"a": text(), "b": text(), "y": text(), "z": text(), "echo": text(computed)}), func(d *schema.ResourceDiff, _ any) error {
			if old, _ := d.GetChange("z"); old != "" && d.HasChange("z") && d.Get("z") != "" && d.Get("description") != "" {
				return d.SetNew("echo", fmt.Sprint("-", d.Get("y")))
			}
			return nil
		}), []string{"final_plan .echo provider, by .y: description y z"}},
		"overlooked by the SDK": {sdkThing(spare(fields{"disk": block(schema.TypeList, fields{
			"kind": text(required), "a": optional(schema.TypeBool), "b": optional(schema.TypeBool), "c": optional(schema.TypeInt),
		})}), nil), []string{"final_plan .disk[0].a sdk, by .disk.a: description disk a kind", "skipped_update .disk sdk, by .disk.a: disk a kind"}},
		"overlooked collections": {sdkThing(spare(fields{"disk": block(schema.TypeList, fields{
			"kind": text(required), "labels": optional(schema.TypeMap), "zones": optional(schema.TypeList),
		})}), nil), []string{
			"final_plan .disk[0].labels sdk, by .disk.labels: description disk kind labels", "skipped_update .disk sdk, by .disk.labels: disk kind labels",
		}},
		"overlooked, and no block is empty": {sdkThing(spare(fields{
			"disk": block(schema.TypeList, fields{"gb": optional(schema.TypeInt), "kind": text()}), "lone": block(schema.TypeList, fields{"on": optional(schema.TypeBool)}),
		}), nil), []string{"final_plan .disk[0].gb sdk, by .disk.gb: description disk gb kind", "skipped_update .disk sdk, by .disk.gb: disk gb kind"}},
		"a computed set in a block": {sdkThing(spare(fields{"disk": block(schema.TypeList, fields{"zones": optional(schema.TypeSet, chosen)}, required)}), nil),
			[]string{"final_plan .disk[0].zones sdk, by .disk.zones: description disk zones", "skipped_update .disk sdk, by .disk.zones: disk zones"}},
		"replacements that the SDK misses": {sdkThing(spare(fields{
			"racks": optional(schema.TypeSet, chosen, forceNew), "zones": optional(schema.TypeSet, chosen, forceNew),
		}), nil), []string{
			"final_plan  sdk, by .racks or .zones: description racks", "skipped_update .racks sdk, by .racks: racks", "skipped_update .zones sdk, by .zones: zones",
		}},
		"RequiredWith": {sdkThing(fields{"a": text(func(s *schema.Schema) { s.RequiredWith = []string{"b"} }), "b": text()}, nil), nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var got []string
			for _, f := range sweep(t, tc.provider, plantest.SweepOptions{}).Findings {
				if f.Tolerated {
					continue
				}
				got = append(got, fmt.Sprintf("%s %s %s, by %s: %s", f.Check, f.Path, f.Fault, f.Trigger, written(f)))
				equal(t, []bool{f.InventedState, f.PriorState != nil}, []bool{len(f.Steps) == 2, len(f.Steps) == 2})
				report, err := plantest.Run(t.Context(), tc.provider, f.Steps...)
				if !slices.Contains(counted(report), fmt.Sprintf("%s %s", f.Check, f.Redacted())) {
					t.Errorf("%s\ngave %v\n%s", f.Explain(), err, report)
				}
			}
			equal(t, got, tc.want)
		})
	}
}

func TestSweepFindsMapOrder(t *testing.T) {
	keys := func(m any) string { return fmt.Sprint(slices.Collect(maps.Keys(m.(map[string]any)))) }
	hashed := block(schema.TypeSet, fields{"name": text(required), "tags": optional(schema.TypeMap)}, forceNew, func(s *schema.Schema) {
		s.Set = func(v any) int { return schema.HashString(keys(v.(map[string]any)["tags"])) }
	})
	for path, p := range map[string]plantest.Provider{
		".rule": sdkThing(fields{"rule": hashed}, nil),
		".echo": sdkThing(fields{"tags": optional(schema.TypeMap), "echo": text(computed)}, func(d *schema.ResourceDiff, _ any) error {
			return d.SetNew("echo", keys(d.Get("tags")))
		}),
	} {
		if got := counted(sweep(t, p, plantest.SweepOptions{})); !slices.Contains(got, "unstable_plan "+path+": the same input was planned in two ways") {
			t.Errorf("%s: %q", path, got)
		}
	}
}

func TestSweepIsRepeatable(t *testing.T) {
	all := resources{}
	for _, name := range []string{"acme_a", "acme_b"} {
		all[name] = sdkResource(fields{"name": text(), "echo": text(computed), "rule": block(schema.TypeSet, fields{"a": text()})}, echoName)
	}
	p := sdkProvider(all)
	want := sweep(t, p, plantest.SweepOptions{Seed: 7, Parallelism: 1, Budget: 400})
	equal(t, sweep(t, p, plantest.SweepOptions{Seed: 7, Parallelism: 2, Budget: 400}), want)
	only := slices.DeleteFunc(want.Findings, func(f plantest.Finding) bool { return f.Address != "acme_b.test" })
	if equal(t, sweep(t, p, plantest.SweepOptions{Seed: 7, Budget: 400, Resources: []string{"acme_b"}}).Findings, only); len(only) == 0 {
		t.Error("no findings")
	}
}

func TestExamplesStayText(t *testing.T) {
	for _, hostile := range []string{`${file("x")}`, "%{ if true }", "$${a} %%{b} $$${c}", "\"\n}\nlocals {\\", "\x1b[2J\u202e\x00", "$", "a$$"} {
		p := sdkThing(fields{"name": text(required, only(hostile)), "echo": text(computed)}, echoName)
		report := sweep(t, p, plantest.SweepOptions{Examples: map[string][]string{"acme_thing.name": {hostile}}})
		if len(counted(report)) != 1 || strings.ContainsAny(report.String(), "\x1b\u202e\x00") {
			t.Fatal(report)
		}
		again, err := plantest.Run(t.Context(), p, report.Findings[0].Steps...)
		equal(t, message(err), "")
		equal(t, counted(again), counted(report))
	}
}

func TestSweepFromRealStates(t *testing.T) {
	f := fields{"key": text(required, sensitive, only("hunter2")), "name": text(), "kind": text(computed), "odd": text(only("?"))}
	p := sdkThing(f, func(d *schema.ResourceDiff, _ any) error {
		if d.Get("kind") == "legacy" && !d.NewValueKnown("name") {
			return fmt.Errorf("%s needs a name", d.Get("key"))
		}
		return nil
	})
	state := plantest.State{JSON: `{"id":"1","key":"hunter2","name":"n","kind":"legacy"}`}
	report := sweep(t, p, plantest.SweepOptions{States: map[string][]plantest.State{"acme_thing": {{JSON: "{}", Version: 9}, state}}})
	equal(t, counted(report), []string{"fails_when_unknown (sensitive value) needs a name"})
	equal(t, skipped(report), []string{
		"acme_thing: covered in part: given state 1: it cannot be read: the state has schema version 9, newer than the provider's 0", "acme_thing.odd",
	})
	equal(t, []bool{report.Findings[0].InventedState, strings.Contains(report.String(), "hunter2")}, []bool{false, false})
	again, _ := plantest.Run(t.Context(), p, report.Findings[0].Steps...)
	equal(t, counted(again), counted(report))
}

func TestSweepOnlyPlans(t *testing.T) {
	var configured, others atomic.Int64
	other := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { others.Add(1); return nil }
	r := sdkResource(fields{"name": text(), "echo": text(computed)}, func(d *schema.ResourceDiff, region any) error {
		return d.SetNew("echo", "in "+region.(string))
	})
	r.CreateContext, r.ReadContext, r.UpdateContext, r.DeleteContext = other, other, other, other
	p := sdkProvider(resources{"acme_thing": r}, withRegion, func(p *schema.Provider) {
		p.ConfigureContextFunc = func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			configured.Add(1)
			return d.Get("region"), nil
		}
	})
	equal(t, sweep(t, p, plantest.SweepOptions{}).Checked, 0)
	equal(t, configured.Load(), 0)
	equal(t, counted(sweep(t, p, plantest.SweepOptions{ProviderConfig: `provider "acme" { region = unknown("west") }`})),
		[]string{`final_plan .echo: was cty.StringVal("in "), but now cty.StringVal("in west")`})
	equal(t, others.Load(), 0)
}

func TestBadResourcesCostOnlyThemselves(t *testing.T) {
	name := fields{"name": text(required)}
	p := sdkProvider(resources{
		"acme_fine":    sdkResource(name, nil),
		"acme_meta":    sdkResource(name, useClient),
		"acme_panics":  sdkResource(name, func(*schema.ResourceDiff, any) error { panic("boom") }),
		"acme_refuses": sdkResource(name, func(*schema.ResourceDiff, any) error { return errors.New("never") }),
		"acme_rejects": sdkResource(fields{"name": text(required, only("?"))}, nil),
		"acme_update": sdkResource(name, func(d *schema.ResourceDiff, meta any) error {
			if d.Id() != "" && d.HasChange("name") {
				return useClient(d, meta)
			}
			return nil
		}),
	})
	report := sweep(t, p, plantest.SweepOptions{})
	equal(t, counted(report), []string{"crash panic in PlanResourceChange: boom"})
	equal(t, report.Checked, 2)
	const nilMeta = "it needs a configured provider (nil meta): panic in PlanResourceChange: runtime error: invalid memory address or " +
		"nil pointer dereference, in github.com/tfsteady/tfsteady/diffcheck/plantest_test.useClient; set ProviderConfig"
	equal(t, skipped(report), []string{
		"acme_meta: " + nilMeta,
		"acme_panics: no plan succeeded: panic in PlanResourceChange: boom",
		"acme_refuses: found no configuration that it plans unconfigured (never); give a working block in SweepOptions.Configs, or a value in SweepOptions.Examples",
		"acme_rejects: found no configuration that it accepts (.name: no); give a working block in SweepOptions.Configs, or a value in SweepOptions.Examples[\"acme_rejects.name\"]",
		"acme_update: covered in part: " + nilMeta,
	})
}

func useClient(_ *schema.ResourceDiff, meta any) error {
	c, _ := meta.(*struct{ region string })
	return errors.New(c.region)
}

// The provider never answers, so no machine is fast or slow enough to change the outcome.
func TestAHangEndsItsResource(t *testing.T) {
	hangs := checked(func(any, string) ([]string, []error) { <-t.Context().Done(); return nil, nil })
	report := sweep(t, sdkThing(fields{"name": text(required, hangs)}, nil), plantest.SweepOptions{Timeout: 3 * time.Second})
	contains(t, message(report.Err()), "acme_thing: ", "raise SweepOptions.Timeout")
}

func TestLargeSchemasStayWithinBudget(t *testing.T) {
	nest := func(ty schema.ValueType, depth int) fields {
		f := fields{"name": text()}
		for range depth {
			f = fields{"name": text(), "inner": block(ty, f)}
		}
		return f
	}
	wide := fields{}
	for i := range 600 {
		wide[fmt.Sprint("a", i)] = text()
	}
	for name, f := range map[string]fields{"wide": wide, "lists": nest(schema.TypeList, 50), "sets": nest(schema.TypeSet, 30)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var plans atomic.Int64
			report := sweep(t, sdkThing(f, func(*schema.ResourceDiff, any) error { plans.Add(1); return nil }), plantest.SweepOptions{Budget: 200})
			if got := skipped(report); report.Checked != 1 || len(got) != 1 || !strings.HasSuffix(got[0], "raise SweepOptions.Budget") || plans.Load() > 400 {
				t.Errorf("after %d plans: %s", plans.Load(), report)
			}
		})
	}
}

func TestBadSweepOptions(t *testing.T) {
	for want, opts := range map[string]plantest.SweepOptions{
		`SweepOptions.Resources: the provider has no resource type "acme_x"; the nearest are acme_thing`: {Resources: []string{"acme_x"}},
		`SweepOptions.States["acme_thing"]: given state 1: not a JSON object: it is null`:                {States: map[string][]plantest.State{"acme_thing": {{JSON: "null"}}}},
		`SweepOptions.Examples["acme_thing.disk.x"]: there is no attribute "x"`:                          {Examples: map[string][]string{"acme_thing.disk.x": {"1"}}},
		"ProviderConfig:1,1: only locals and one provider block without an alias are allowed here":       {ProviderConfig: thing("")},
		"ConfigureProvider: (sensitive value) is not valid there":                                        {ProviderConfig: "provider \"acme\" {\nregion = \"nowhere\"\ntoken = \"hunter2\"\n}"},
	} {
		report, err := plantest.Sweep(t.Context(), plain, opts)
		equal(t, message(err), "plantest: "+want)
		equal(t, report.Incomplete, true)
	}
}
