package tags_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/testing/story"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/sdktags"
)

const (
	noOp     = diffcheck.NoOp
	update   = diffcheck.Update
	replaced = diffcheck.DeleteThenCreate
)

// tell makes a story of steps, on "sdk" or "fw".
func tell(sdk string, a author, steps ...step) story.Story {
	w := &world{author: a, remote: kv{}}
	told := story.Story{Server: story.Protocol5(w.fwServer)}
	if sdk == "sdk" {
		told.Server = story.Protocol5(w.sdkServer)
	}
	for _, s := range steps {
		told.Steps = append(told.Steps, w.convert(s))
	}
	return told
}

func (w *world) convert(s step) story.Step {
	converted := story.Step{State: s.state, Plans: s.plans, Holds: s.holds, Fails: s.fails}
	converted.Provider, converted.Body = s.bodies(w.name())
	if s.imports {
		converted.Import = "1"
	}
	if s.throttled {
		converted.Fails = "throttled"
	}
	converted.Before = func() {
		w.failing = s.throttled
		maps.Copy(w.remote, pairs(s.outside))
		for key := range pairs(s.removed) {
			delete(w.remote, key)
		}
	}
	converted.Check = func(story.Outcome) error {
		if !maps.Equal(w.remote, pairs(s.cloud)) {
			return fmt.Errorf("the cloud has %v, want %s", w.remote, s.cloud)
		}
		return nil
	}
	return converted
}

// everywhere judges the steps on the SDKs named, in process and under each CLI.
func everywhere(t *testing.T, name, sdks string, a author, steps ...step) {
	t.Helper()
	for _, sdk := range strings.Fields(sdks) {
		t.Run(name+"/"+sdk, func(t *testing.T) {
			t.Parallel()
			story.Everywhere(t, func() story.Story { return tell(sdk, a, steps...) })
		})
	}
}

func TestForeignTags(t *testing.T) {
	const old = `{"id": "1", "note": "n"}`
	everywhere(t, "left alone", "sdk fw", author{attached: true},
		step{state: old, more: `note = "n"`, outside: "backup=daily", cloud: "backup=daily", plans: noOp, holds: `{"tags_all": {}}`},
		step{defaults: `{ d = 1 }`, own: `{ a = 1, b = 1 }`, cloud: "a=1,b=1,backup=daily,d=1"},
		step{defaults: `{ d = 1 }`, own: `{ a = 1, b = 1 }`, outside: "a=2,x=1", removed: "b,d", plans: update, cloud: "a=1,b=1,backup=daily,d=1,x=1"},
		step{cloud: "backup=daily,x=1"},
	)
	everywhere(t, "exclusive", "sdk fw", author{opts: []tags.Option{tags.Exclusive(), tags.Enforce(tags.Kubernetes())}},
		step{own: `{ "kubernetes.io/service-name" = "a" }`, cloud: "kubernetes.io/service-name=a"},
		step{outside: "x=1,topology.kubernetes.io/zone=z", cloud: "topology.kubernetes.io/zone=z"},
	)
	everywhere(t, "import", "sdk fw", author{},
		step{imports: true, outside: "a=1,d=1,x=1", defaults: `{ d = 1 }`, own: `{ a = 1 }`, plans: update, cloud: "a=1,d=1"})
	everywhere(t, "an importer that sets more", "sdk fw", author{attached: true, importsNote: true},
		step{imports: true, outside: "a=1,x=1", own: `{ a = 1, x = 1 }`, more: `note = "n"`, plans: noOp, cloud: "a=1,x=1", holds: `{"tags_all": {"a": "1", "x": "1"}}`})
	everywhere(t, "an importer that is not recognised", "sdk", author{importsNote: true},
		step{imports: true, outside: "a=1,x=1", own: `{ a = 1 }`, more: `note = "n"`, cloud: "a=1,x=1"})
}

func TestAFailedUpdateForgetsNoRemoval(t *testing.T) {
	steps := func(own func(keys string) string, value, end string) []step {
		return []step{
			{own: own("a"), cloud: "a" + value},
			{own: own("b"), throttled: true, cloud: "a" + value + ",b" + value},
			{own: own("b"), cloud: end},
		}
	}
	asMap := func(key string) string { return "{ " + key + " = 1 }" }
	asSet := func(key string) string { return `["` + key + `"]` }
	everywhere(t, "map", "sdk fw", author{attached: true}, steps(asMap, "=1", "b=1")...)
	everywhere(t, "set", "sdk fw", author{attached: true, opts: stringSet}, steps(asSet, "", "b")...)
	everywhere(t, "separate hooks", "sdk", author{}, steps(asMap, "=1", "b=1")...)
	everywhere(t, "separate hooks on a set", "sdk", author{opts: stringSet}, steps(asSet, "", "b")...)
	everywhere(t, "separate hooks without Partial", "sdk", author{forgetsPartial: true}, steps(asMap, "=1", "b=1")...)
}

func TestAnEditThatIsTakenBackLeavesNoTag(t *testing.T) {
	steps := []step{
		{own: `{ a = 1 }`, outside: "x=1", cloud: "a=1,x=1"},
		{own: `{ b = 1 }`, throttled: true, cloud: "a=1,b=1,x=1"},
		{own: `{ a = 1 }`, cloud: "a=1,x=1"},
		{own: `{ a = 1 }`, outside: "b=2", plans: noOp, cloud: "a=1,b=2,x=1"},
	}
	everywhere(t, "attached", "sdk fw", author{attached: true}, steps...)
	everywhere(t, "separate hooks", "sdk", author{}, steps...)
	everywhere(t, "separate hooks without Partial", "sdk", author{forgetsPartial: true}, steps...)
}

func TestAnImportRecordsCreateOnlyTags(t *testing.T) {
	everywhere(t, "import", "sdk fw", createOnly,
		step{imports: true, outside: "a=1,b=1", own: `{ a = 1, b = 1 }`, plans: update, cloud: "a=1,b=1", holds: `{"tags": {"a": "1", "b": "1"}}`},
		step{own: `{ a = 1 }`, plans: replaced, cloud: "a=1"},
	)
}

// TestPrivateStateFormat freezes what docs/formats.md specifies.
func TestPrivateStateFormat(t *testing.T) {
	const private = `{"tfsteady.sdktags":{"b":"1"}}`
	w := &world{remote: kv{"a": "1", "b": "1", "x": "1"}}
	config := step{own: `{ a = 1 }`}.config("tags")
	state := plantest.State{JSON: `{"id": "1", "tags": {"a": "1"}, "tags_all": {"a": "1"}}`, Private: private}
	report, err := plantest.Run(t.Context(), plantest.Proto5(w.sdkServer), plantest.Step{Config: config, State: map[string]plantest.State{story.Address: state}})
	if err != nil || report.Err() != nil || text(w.remote) != "a=1,x=1" {
		t.Error(err, report.Err(), w.remote)
	}
}

func TestAttachRefusesAnOptionThatThePolicyLacks(t *testing.T) {
	thing := &schema.Resource{Schema: map[string]*schema.Schema{}, CreateContext: schema.NoopContext, ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext}
	sdktags.Attach(thing, func(any) tags.Policy { return tags.Policy{} }, tags.IgnorePrefixes("scanner:"))
	story.Everywhere(t, func() story.Story {
		return story.Story{Server: story.SDK(thing), Steps: []story.Step{{Fails: "IgnorePrefixes"}}}
	})
}

func TestCreateOnlyReplacesOnlyForAnEdit(t *testing.T) {
	everywhere(t, "import", "sdk fw", createOnly,
		// An own tag equals a default, another default has changed, and x is foreign.
		step{imports: true, outside: "a=1,b=1,d=old,x=1", defaults: `{ a = 1, d = "new" }`, own: `{ a = 1, b = 1 }`,
			provider: `ignore_tags {; keys = [unknown("y")]; }`, plans: update, cloud: "a=1,b=1,d=old,x=1"},
		step{own: `{ a = 1, b = 2 }`, plans: replaced, cloud: "a=1,b=2"},
		step{own: `{ a = 1, b = 2 }`, outside: "a=9", removed: "b", plans: noOp, cloud: "a=9"},
		step{own: `{ a = 1 }`, plans: replaced, cloud: "a=1"},
		step{plans: replaced},
	)
	everywhere(t, "upgrade", "sdk fw", createOnly,
		step{state: `{"id": "1", "note": "n"}`, more: `note = "n"`, outside: "x=1", plans: noOp, cloud: "x=1"},
		step{own: `{}`, more: `note = "n"`, plans: noOp, cloud: "x=1"},
	)
	// A replacement would lose x.
	everywhere(t, "null and empty", "sdk fw", createOnly,
		step{},
		step{own: `{}`, outside: "x=1", cloud: "x=1"},
		step{own: `{ a = null }`, plans: noOp, cloud: "x=1"},
		step{plans: noOp, cloud: "x=1"},
	)
	everywhere(t, "empty values", "sdk fw", createOnly,
		step{own: `{ a = "" }`, cloud: "a="},
		step{own: `{ b = "" }`, plans: replaced, cloud: "b="},
	)
	ownAttribute := author{
		opts: createOnly.opts,
		sdk:  sdkStrings(schema.TypeMap, func(*schema.Schema) {}),
		fw:   fwschema.MapAttribute{ElementType: types.StringType, Optional: true},
	}
	everywhere(t, "the provider's own attribute", "sdk fw", ownAttribute,
		step{imports: true, outside: "a=1,x=1", own: `{ a = 1 }`, plans: update, cloud: "a=1,x=1"},
		step{own: `{ a = 2 }`, plans: replaced, cloud: "a=2"},
	)
	everywhere(t, "ignore_changes", "sdk fw", createOnly,
		step{own: `{ a = 1 }`, cloud: "a=1"},
		step{more: `lifecycle {; ignore_changes = all; }`, plans: noOp, cloud: "a=1"},
		step{more: `lifecycle {; ignore_changes = [tags]; }`, plans: noOp, cloud: "a=1"},
	)
}

func TestSensitiveTagsAreNotPrinted(t *testing.T) {
	hidden := func(sdk string, a author) {
		t.Run(sdk, func(t *testing.T) {
			story.UnderEachCLI(t, func() story.Story {
				told := tell(sdk, a, step{own: `{ a = "hunter2" }`})
				told.Steps[0].ShowsPlan = true
				told.Steps[0].Check = func(o story.Outcome) error {
					if strings.Contains(o.Printed, "hunter2") || !strings.Contains(story.Unwrapped(o.Printed), "tags_all = (sensitive value)") {
						return errors.New("the plan shows:\n" + o.Printed)
					}
					return nil
				}
				return told
			})
		})
	}
	sensitive := author{
		sdk: sdkStrings(schema.TypeMap, func(s *schema.Schema) { s.Sensitive = true }),
		fw:  fwschema.MapAttribute{ElementType: types.StringType, Optional: true, Sensitive: true},
	}
	everywhere(t, "refused", "sdk fw", sensitive, step{own: `{ a = 1 }`, fails: "AllAttribute(tags.Sensitive())"})
	sensitive.attached = true
	hidden("sdk", sensitive)
	hidden("fw", author{opts: []tags.Option{tags.Sensitive()}})
}

func TestAPolicyThatIsNotThereYet(t *testing.T) {
	early := step{provider: `token = unknown("t")`, defaults: `{ d = 1 }`, own: `{ a = 1 }`, cloud: "a=1,d=1"}
	labels := author{noun: "labels", opts: []tags.Option{tags.Named("labels")}, untilConfigured: tags.UnknownPolicy()}
	everywhere(t, "unknown", "fw", labels, early, early)
	early.fails, early.cloud = `.tags_all: new element "d" has appeared`, ""
	everywhere(t, "naive", "fw", author{}, early)
}
