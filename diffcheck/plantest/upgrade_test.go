package plantest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/testing/cli"
)

func upgrade(t *testing.T, from, to plantest.Provider, opts plantest.SweepOptions) *plantest.Report {
	t.Helper()
	report, err := plantest.Upgrade(t.Context(), from, to, opts)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// firm lists the findings that count, without their values.
func firm(r *plantest.Report) (lines []string) {
	for _, f := range r.Findings {
		words, _, _ := strings.Cut(f.Message, ":")
		if !f.Doubtful {
			lines = append(lines, fmt.Sprint(f.Check, " ", f.Path, " ", words))
		}
	}
	return lines
}

func withDefault(v string) func(*schema.Schema) { return func(s *schema.Schema) { s.Default = v } }

func TestSchemaBreaks(t *testing.T) {
	alsoComputed := func(s *schema.Schema) { s.Computed = true }
	inner := func() fields { return fields{"a": text()} }
	old := fields{
		"gone": text(), "needed": text(), "fixed": text(), "typed": text(), "nested": block(schema.TypeList, inner()), "few": block(schema.TypeList, inner()),
		"plain": text(alsoComputed), "open": text(sensitive), "hidden": text(), "same": block(schema.TypeSet, inner()), "eased": text(required),
	}
	next := fields{
		"needed": text(required), "fixed": text(computed), "typed": optional(schema.TypeList), "nested": block(schema.TypeSet, inner()),
		"few": block(schema.TypeList, inner(), func(s *schema.Schema) { s.MaxItems = 1 }), "plain": text(), "open": text(), "hidden": text(sensitive),
		"same": block(schema.TypeSet, fields{"a": text(), "b": text()}), "eased": text(), "added": block(schema.TypeList, fields{"a": text(required)}),
	}
	versioned := sdkResource(old, nil)
	versioned.SchemaVersion = 1
	withData := func(p *schema.Provider) {
		p.DataSourcesMap = resources{"acme_zone": {Schema: fields{"name": text(computed)}, ReadContext: nothing}}
	}
	report := upgrade(t,
		sdkProvider(resources{"acme_thing": versioned, "acme_old": sdkResource(inner(), nil)}, withRegion, withData),
		sdkProvider(resources{"acme_thing": sdkResource(next, nil)}), plantest.SweepOptions{})
	var got []string
	for _, f := range report.Findings {
		got = append(got, f.Address+f.Path+": "+f.Message)
		if f.Check != diffcheck.CheckSchemaBreak || f.Reproduction == "" || f.Remedy == "" {
			t.Error(f.Explain())
		}
	}
	equal(t, got, []string{
		"provider.region: it is removed", "provider.token: it is removed", "data.acme_zone.a: the type is removed", "acme_old.a: the type is removed",
		"acme_thing.a.few: it takes fewer or needs more elements", "acme_thing.a.fixed: it is now read-only", "acme_thing.a.gone: it is removed",
		"acme_thing.a.hidden: it is now sensitive", "acme_thing.a.needed: it is now required", "acme_thing.a.nested: it is nested in another way",
		"acme_thing.a.open: it is no longer sensitive", "acme_thing.a.plain: it is no longer computed", "acme_thing.a.typed: it has another type",
		"acme_thing.a: its schema version is lower",
	})
}

// withUpgrader is the next version of a resource.
func withUpgrader(f fields, edit func(state map[string]any) error) *schema.Resource {
	r := sdkResource(f, nil)
	r.SchemaVersion = 1
	r.StateUpgraders = []schema.StateUpgrader{{Type: r.CoreConfigSchema().ImpliedType(), Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
		return state, edit(state)
	}}}
	return r
}

func TestWhatAnUpgradeChanges(t *testing.T) {
	oneOf := func(values ...string) func(*schema.Schema) { return checked(validation.StringInSlice(values, false)) }
	zoned := func() fields { return fields{"zone": text(forceNew)} }
	for name, c := range map[string]struct {
		old  fields
		next *schema.Resource
		want []string
	}{
		"nothing": {fields{"a": text(withDefault("x")), "id2": text(computed)}, sdkResource(fields{"a": text(withDefault("x")), "id2": text(computed), "b": text()}, nil), nil},
		"a default that replaces": {
			fields{"disk": block(schema.TypeList, fields{"size": text(required), "kind": text(forceNew)})},
			sdkResource(fields{"disk": block(schema.TypeList, fields{"size": text(required), "kind": text(forceNew, withDefault("ssd"))})}, nil),
			[]string{"upgrade_diff .disk[0].kind the plan after the upgrade is DeleteThenCreate"},
		},
		"another default": {fields{"a": text(withDefault("x"))}, sdkResource(fields{"a": text(withDefault("y"))}, nil), []string{"upgrade_diff .a the plan after the upgrade is Update"}},
		"an upgrader drops a value": {
			zoned(), withUpgrader(zoned(), func(state map[string]any) error { delete(state, "zone"); return nil }),
			[]string{"upgrade_diff .zone the plan after the upgrade is DeleteThenCreate"},
		},
		"an upgrader fails":  {zoned(), withUpgrader(zoned(), func(map[string]any) error { return errors.New("not supported") }), []string{"upgrade_refused  the state cannot be upgraded"}},
		"an upgrader panics": {zoned(), withUpgrader(zoned(), func(map[string]any) error { panic("boom") }), []string{"crash  panic in UpgradeResourceState"}},
		"an upgrader takes the ID apart": {zoned(), withUpgrader(zoned(), func(state map[string]any) error {
			_ = strings.Split(state["id"].(string), ":")[2]
			return nil
		}), nil},
		"a value is no longer allowed": {
			fields{"tier": text(oneOf("a1", "b1", "c1"))}, sdkResource(fields{"tier": text(oneOf("a1", "b1"))}, nil), []string{"upgrade_refused .tier the configuration is refused"},
		},
		"a guessed value is no longer allowed": {fields{"tier": text()}, sdkResource(fields{"tier": text(oneOf("a1"))}, nil), nil},
		"Read may fill a new attribute in":     {zoned(), sdkResource(fields{"zone": text(forceNew), "b": text(withDefault("x"))}, nil), nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			releases := []release{sdkRelease(sdkResource(c.old, nil)), sdkRelease(c.next)}
			report := upgrade(t, plantest.Proto6(releases[0]), plantest.Proto6(releases[1]), plantest.SweepOptions{})
			equal(t, firm(report), c.want)
			equal(t, report.Err() != nil, len(c.want) > 0)
			if len(c.want) > 0 && report.Findings[0].Check != diffcheck.CheckCrash {
				replayUpgrade(t, releases, report.Findings[0])
			}
		})
	}
}

// replayUpgrade applies with the old release, and wants the new one to plan a change or to fail.
func replayUpgrade(t *testing.T, releases []release, f plantest.Finding) {
	for _, name := range cli.Names {
		t.Run(name, func(t *testing.T) {
			w := cli.NewWorkspace(t, cli.Find(t, name), cli.Provider{Name: "acme"})
			use := func(i int) (map[string]diffcheck.Action, error) {
				server, err := releases[i]()
				if err := errors.Join(err, w.Configure(f.Steps[i].Config, nil)); err != nil {
					t.Fatal(err)
				}
				w.Attach(t, server)
				return w.Actions(t.Context())
			}
			if _, err := use(0); errors.Join(err, w.ApplySaved(t.Context())) != nil {
				t.Fatal("the old release fails: ", err)
			}
			planned, err := use(1)
			if (err != nil) != (f.Check == diffcheck.CheckUpgradeRefused) || (err == nil && !strings.Contains(f.Message, " is "+string(planned[f.Address])+":")) {
				t.Errorf("planned %v, %v\n%s", planned, err, f.Explain())
			}
		})
	}
}

func TestUpgradeOfRealStates(t *testing.T) {
	f := func() fields {
		return fields{"name": text(), "key": text(sensitive), "kind": text(computed), "zone": text(forceNew)}
	}
	next := withUpgrader(f(), func(state map[string]any) error {
		if state["kind"] == "legacy" {
			state["zone"] = ""
		}
		return nil
	})
	from, to := sdkThing(f(), nil), sdkProvider(resources{"acme_thing": next})
	equal(t, firm(upgrade(t, from, to, plantest.SweepOptions{})), nil)

	state := plantest.State{JSON: `{"id": "1", "name": "n", "key": "hunter2", "kind": "legacy", "zone": "z"}`, Address: "module.m.acme_thing.b[0]"}
	opts := plantest.SweepOptions{States: map[string][]plantest.State{"acme_thing": {state}}}
	report := upgrade(t, from, to, opts)
	equal(t, firm(report), nil)
	contains(t, report.String(), "module.m.acme_thing.b[0]", "there is no block")

	opts.Configs = fstest.MapFS{"main.tf": {Data: []byte(thing(`name = "other"`) + named("b", `count = 1; name = var.n; key = var.k; zone = "z"`))}}
	report = upgrade(t, from, to, opts)
	equal(t, firm(report), []string{"upgrade_diff .zone the plan after the upgrade is DeleteThenCreate"})
	encoded, _ := json.Marshal(report)
	equal(t, strings.Contains(report.String()+string(encoded), "hunter2"), false)

	opts.Baseline = plantest.NewBaseline(report)
	equal(t, message(upgrade(t, from, to, opts).Err()), "")
}

func TestUpgradeAcrossProtocolsAndProviders(t *testing.T) {
	inFramework := fwThing{schema: fw.Schema{Attributes: fwFields{"id": fw.StringAttribute{Computed: true}, "name": fw.StringAttribute{Required: true}}}}
	old := sdkThing(fields{"name": text(required)}, nil)
	report := upgrade(t, old, fw6(inFramework), plantest.SweepOptions{})
	equal(t, fmt.Sprint(firm(report), report.Coverage), "[] {1 1 1 1 1}")

	_, err := plantest.Upgrade(t.Context(), old, sdkProvider(resources{"other_thing": sdkResource(fields{"name": text()}, nil)}), plantest.SweepOptions{})
	contains(t, message(err), "two different providers, acme and other")
	later := withUpgrader(fields{"name": text()}, nil)
	earlier := sdkResource(fields{"name": text()}, nil)
	_, err = plantest.Upgrade(t.Context(), sdkProvider(resources{"acme_a": later, "acme_b": later}), sdkProvider(resources{"acme_a": earlier, "acme_b": earlier}), plantest.SweepOptions{})
	contains(t, message(err), "wrong order")
}
