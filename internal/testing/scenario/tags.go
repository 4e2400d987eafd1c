package scenario

import (
	"fmt"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// kv reads "a=1,b=".
func kv(pairs string) map[string]string {
	m := map[string]string{}
	for _, pair := range strings.FieldsFunc(pairs, func(r rune) bool { return r == ',' }) {
		k, v, _ := strings.Cut(pair, "=")
		m[k] = v
	}
	return m
}

func tagsOf(id, pairs string) func(*cloud.Cloud) error {
	return object(id, func(o *cloud.Object) map[string]string { return o.Tags }, kv(pairs))
}

func has(pairs string) func(*cloud.Cloud) error { return tagsOf("b", pairs) }

func neverRetagged() func(*cloud.Cloud) error {
	return object("b", func(o *cloud.Object) int { return o.TagWrites }, 0)
}

// outside changes tags behind Terraform's back.
func outside(set string, remove ...string) func(*cloud.Cloud) error {
	return func(c *cloud.Cloud) error { return c.Tag("b", kv(set), remove) }
}

// tagged is a configuration with these defaults and tags; "" leaves either out.
func tagged(defaults, own string, more ...string) string {
	if defaults != "" {
		defaults = "default_tags {; tags = " + defaults + "; }; "
	}
	if own != "" {
		own = "tags = " + own + "; "
	}
	return defaults + `|| name = "b"; ` + own + strings.Join(more, "; ")
}

func ignoring(rule, config string) string { return "ignore_tags {; " + rule + "; }; " + config }

func numbered(n int, more string) string {
	for i := range n {
		more += fmt.Sprintf("k%d = 1, ", i)
	}
	return "{ " + more + "}"
}

const (
	noOp    = diffcheck.NoOp
	update  = diffcheck.Update
	replace = diffcheck.DeleteThenCreate
)

func tagging() (all []Scenario) {
	for _, prefix := range []string{"example_", "example_fw_"} {
		for _, stories := range []func(prefix string) []Scenario{unknownTags, tagValues, foreignTags, tagKinds, upgrades, badTags} {
			all = append(all, stories(prefix)...)
		}
	}
	const block = `|| name = "b"; tag {; key = "b"; value = %s; propagate = true; }`
	return append(all,
		story("keys that SDKv2 cannot store", "example_queue",
			Step{Config: tagged("", `{ "%a" = 1, "a.%" = 2, "a.#" = 3, "a%b" = 4, "a#b" = 5 }`), Cloud: has("%a=1,a.%=2,a.#=3,a%b=4,a#b=5")},
			Step{Config: tagged("", `{ a = 1 }`), Before: outside("%=x,#=y"), Cloud: has("a=1,%=x,#=y")},
			Step{Config: tagged("", `{ a = 1, "%" = 2 }`), Fails: `key "%" in the resource's tags: the plugin SDK cannot store`},
		),
		story("a default that SDKv2 cannot store", "example_queue",
			Step{Config: tagged(`{ "#" = 1 }`, ""), Fails: `key "#" in the provider's default tags: the plugin SDK cannot store`, Cloud: absent("b")}),
		story("key and value blocks", "example_fleet",
			Step{Config: "default_tags {; tags = { a = 1, b = 1 }; }" + fmt.Sprintf(block, "2"), Cloud: has("a=1,b=2"), State: `{"tag": [{"key": "b", "value": "2", "propagate": true}]}`},
			Step{Config: `default_tags {; tags = { c = unknown("1") }; }` + fmt.Sprintf(block, `unknown("3")`), Cloud: both(has("b=3,c=1"),
				object("b", func(o *cloud.Object) []string { return o.Lists["propagate"] }, []string{"b"}))},
		),
	)
}

func unknownTags(prefix string) []Scenario {
	const dynamic = `dynamic "default_tags" {; for_each = unknown(%s); content {; tags = default_tags.value; }; }; `
	const appeared = `.tags_all: new element "Name" has appeared`
	steps := []Step{
		{Config: tagged(`{ a = 1 }`, `{ Name = unknown("x") }`), Cloud: has("a=1,Name=x")},
		{Config: tagged(`{ a = 1 }`, `{ (unknown("k")) = 1 }`), Cloud: has("a=1,k=1")},
		{Config: tagged(`{ a = 1 }`, `unknown({ m = "1" })`), Cloud: has("a=1,m=1")},
		{Config: tagged(`{ a = unknown("2") }`, `{ b = 1 }`), Cloud: has("a=2,b=1"), State: `{"tags": {"b": "1"}, "tags_all": {"a": "2", "b": "1"}}`},
		{Config: tagged(`unknown({ d = "1" })`, `{ b = 1 }`), Cloud: has("d=1,b=1")},
		{Config: fmt.Sprintf(dynamic, `[{ e = "1" }]`) + tagged("", `{ b = 1 }`), Cloud: has("e=1,b=1")},
		{Config: tagged(`{ a = 1, n = unknown(null) }`, `{ b = 1, a = unknown(null), c = unknown(null) }`), Cloud: has("a=1,b=1")},
		{Config: tagged(`{ a = 1 }`, `{ a = unknown("2") }`), Cloud: has("a=2")},
		{Config: tagged(`unknown(null)`, `unknown(null)`), Cloud: has("")},
	}
	all := []Scenario{
		story("unknown tag", prefix+"naive_bucket", Step{Config: steps[0].Config, Fails: appeared}),
		story("unknown default", prefix+"naive_bucket", Step{Config: tagged(`{ Name = unknown("x") }`, `{ b = 1 }`), Fails: appeared}),
		story("unknowns on update", prefix+"bucket", append([]Step{{Config: tagged("", `{ old = 1 }`)}}, steps...)...),
		story("unknown but unchanged", prefix+"bucket",
			Step{Config: tagged(`{ a = 1 }`, `{ b = 1 }`)},
			Step{Config: tagged(`{ a = unknown("1") }`, `{ b = unknown("1") }`), Plans: update, Cloud: both(has("a=1,b=1"), neverRetagged())},
			Step{Config: tagged(`{ a = 1, b = unknown("2") }`, `{ b = 1 }`), Plans: noOp},
			Step{Config: fmt.Sprintf(dynamic, `[]`) + tagged("", `{ b = 1 }`), Cloud: has("b=1")},
		),
		story("unknown ignore rule", prefix+"bucket",
			Step{Config: tagged("", `{ a = 1 }`)},
			Step{Config: ignoring(`keys = [unknown("x")]`, tagged("", `{ a = 2 }`)), Before: outside("x=1"), Cloud: has("a=2,x=1"), State: `{"tags_all": {"a": "2"}}`},
			Step{
				Config: `dynamic "ignore_tags" {; for_each = unknown(["x"]); content {; key_prefixes = [ignore_tags.value]; }; }; ` + tagged("", `{ a = 2 }`),
				Plans:  noOp, Cloud: has("a=2,x=1"),
			},
		),
	}
	now := Step{Config: tagged(`{ At = timestamp() }`, `{ b = 1 }`), Drifts: true, State: `{"tags": {"b": "1"}}`,
		Cloud: object("b", func(o *cloud.Object) bool { return len(o.Tags) == 2 && strings.HasSuffix(o.Tags["At"], "Z") }, true)}
	all = append(all, story("timestamp in the defaults", prefix+"bucket", now, now, now))
	for i, step := range steps {
		all = append(all, story(fmt.Sprint("unknown on create ", i+1), prefix+"bucket", step))
	}
	return all
}

func tagValues(prefix string) []Scenario {
	// SDKv2 plans an empty map as null, and refreshes a null one to empty.
	empty, null := `{"tags": {}}`, `{"tags": null}`
	if prefix == "example_" {
		empty = null
	}
	return []Scenario{
		story("empty values", prefix+"bucket",
			Step{Config: tagged(`{ a = "x", e = "" }`, `{ t = "x" }`), Cloud: has("a=x,e=,t=x")},
			Step{Config: tagged(`{ a = "", e = "" }`, `{ t = "x" }`), Cloud: has("a=,e=,t=x")},
			Step{Config: tagged(`{ a = "", e = "", b = "" }`, `{ t = "x" }`), Cloud: has("a=,b=,e=,t=x")},
			Step{Config: tagged(`{ a = "" }`, `{ t = "x" }`), Cloud: has("a=,t=x")},
			Step{Config: tagged(`{ a = "" }`, `{ t = "" }`), Cloud: has("a=,t=")},
			Step{Config: tagged(`{ a = "" }`, `{ t = "", u = "" }`), Cloud: has("a=,t=,u=")},
			Step{Config: tagged("", ""), Cloud: has("")},
		),
		story("null and empty", prefix+"bucket",
			Step{Config: tagged(`{ a = 1 }`, ""), Cloud: has("a=1"), State: null},
			Step{Config: tagged(`{ a = 1 }`, `{ a = null, b = null }`), Cloud: has("a=1")},
			Step{Config: tagged(`{}`, `null`), Cloud: has("")},
		),
		story("an empty map stays empty", prefix+"bucket", Step{Config: tagged(`{ a = 1 }`, `{}`), State: empty, Cloud: has("a=1")}),
		story("one tag in both places", prefix+"bucket",
			Step{Config: tagged(`{ a = 1 }`, `{ a = 1 }`), State: `{"tags": {"a": "1"}, "tags_all": {"a": "1"}}`},
			Step{Config: tagged(`{ a = 1 }`, `{}`), State: `{"tags": {}, "tags_all": {"a": "1"}}`, Cloud: neverRetagged()},
			Step{Config: tagged("", `{ a = 1 }`), State: `{"tags": {"a": "1"}}`, Cloud: neverRetagged()},
			Step{Config: tagged("", ""), Plans: update, Cloud: has("")},
		),
		story("odd keys", prefix+"bucket",
			Step{Config: tagged(`{ "k8s.io/role" = 1 }`, `{ "a.b" = 1, "caf\u00e9" = 1 }`), Cloud: has("k8s.io/role=1,a.b=1,caf\u00e9=1")},
			Step{Config: tagged("", `{ "a.b" = 2, "o\u0308l" = 2 }`), Before: outside("ne\u0301e=1,o\u0308l=1"), Cloud: has("a.b=2,o\u0308l=2")},
		),
		story("replacement", prefix+"bucket",
			Step{Config: `default_tags {; tags = { a = 1 }; }|| name = "first"; tags = { t = 1 }`},
			Step{Config: tagged(`{ b = unknown("1") }`, `{ t = 1 }`), Plans: replace, Cloud: both(has("b=1,t=1"), absent("first"))},
		),
		story("two aliases", prefix+"bucket", Step{
			Config: tagged(`{ side = "west" }`, "") + `&& provider "example" {; alias = "east"; default_tags {; tags = { side = unknown("east") }; }; }; ` +
				`resource "TYPE" "y" {; provider = example.east; name = "c"; tags = { peer = TYPE.x.tags_all["side"], id = TYPE.x.id }; }`,
			Cloud: both(has("side=west"), tagsOf("c", "side=east,peer=west,id=b")),
		}),
	}
}

func foreignTags(prefix string) []Scenario {
	const audited = `default_tags {; tags = { a = 1 }; }|| name = "audited"`
	base := tagged(`{ a = 1 }`, `{ b = 2 }`)
	all := []Scenario{
		story("drift", prefix+"bucket",
			Step{Config: base},
			Step{Config: base, Before: outside("a=9,b=9,x=9"), Plans: update, Cloud: has("a=1,b=2")},
			Step{Config: base, Before: outside("", "a", "b"), Plans: update, Cloud: has("a=1,b=2")},
		),
		story("a foreign tag stays by default", prefix+"table",
			Step{Config: base},
			Step{Config: base, Before: outside("x=9"), Plans: noOp, State: `{"tags_all": {"a": "1", "b": "2"}}`},
			Step{Config: tagged("", ""), Cloud: has("x=9")},
		),
		story("import", prefix+"bucket", Step{
			Config: base, Before: put("b", cloud.Object{Tags: kv("a=1,b=2,aws:x=1")}), Import: "b", Plans: noOp,
			State: `{"tags": {"b": "2"}, "tags_all": {"a": "1", "b": "2"}}`,
		}),
		story("ignore_changes on the map", prefix+"bucket",
			Step{Config: base},
			Step{Config: tagged(`{ a = 1 }`, `{ b = 3 }`, "lifecycle {; ignore_changes = [tags]; }"), Before: outside("x!=9"), Plans: noOp},
			Step{Config: tagged(`{ a = 2 }`, `{ b = 3 }`, "lifecycle {; ignore_changes = [tags]; }"), Plans: update, Cloud: has("a=2,b=2,x!=9")},
		),
		story("ignore_changes on a key", prefix+"bucket",
			Step{Config: base},
			Step{Config: tagged(`{ a = 1 }`, `{ b = 2, c = 1 }`, `lifecycle {; ignore_changes = [tags["b"], tags["x"]]; }`), Before: outside("b=9,x=9,y=9"), Cloud: has("a=1,b=9,c=1,x=9")},
		),
		story("the cloud adds a tag", prefix+"bucket",
			Step{Config: audited, Drifts: true, Cloud: tagsOf("audited", "a=1,audit:scan=")},
			Step{Config: ignoring(`key_suffixes = [":scan"]`, audited), Plans: noOp, Cloud: tagsOf("audited", "a=1,audit:scan=")},
			Step{Config: audited, Plans: update, Cloud: tagsOf("audited", "a=1")},
		),
	}
	for _, kind := range []string{"bucket", "table"} {
		const rules = `keys = ["k"]; key_prefixes = ["p:"]; key_suffixes = [":s"]`
		all = append(all, story("ignored tags stay", prefix+kind,
			Step{Config: tagged("", `{ a = 1, k = 1 }`)},
			Step{Config: ignoring(rules, tagged("", `{ b = 1 }`)), Before: outside("aws:x=1,p:x=1,x:s=1"), Cloud: has("b=1,k=1,aws:x=1,p:x=1,x:s=1"), State: `{"tags_all": {"b": "1"}}`},
		))
	}
	return all
}

func tagKinds(prefix string) []Scenario {
	labeled := func(defaults, own string) string {
		return `default_labels {; labels = ` + defaults + `; }; ignore_labels {; key_prefixes = ["k8s"]; }|| name = "b"; labels = ` + own
	}
	return []Scenario{
		story("the API lowers keys", prefix+"group",
			Step{Config: tagged(`{ Team = "a" }`, `{ Env = "p" }`), Cloud: has("env=p,team=a"), State: `{"tags": {"Env": "p"}}`},
			Step{Config: tagged("", `{ Env = "q" }`), Cloud: has("env=q"), State: `{"tags_all": {"Env": "q"}}`},
		),
		story("caseless keys", prefix+"role",
			Step{Config: tagged(`{ env = "a" }`, `{ Env = "b", Test = 1 }`), Cloud: has("Env=b,Test=1")},
			Step{Config: tagged(`{ env = "a" }`, `{ Env = "b", test = 1 }`), Cloud: has("Env=b,Test=1"), State: `{"tags_all": {"Env": "b", "test": "1"}}`},
			Step{Config: tagged(`{ env = "a" }`, `{ Env = unknown(null) }`), Cloud: has("Env=a")},
			Step{Config: tagged("", `{ Env = 1, env = 2 }`), Fails: `key "env" in the resource's tags: it collides with "Env"`},
		),
		story("one default is left out", prefix+"object", Step{
			Config: tagged(numbered(10, "Backup = 1, "), ""),
			Cloud:  object("b", func(o *cloud.Object) bool { return len(o.Tags) == 10 && o.Tags["Backup"] == "" }, true),
		}),
		story("tags only at creation", prefix+"snapshot",
			Step{Config: tagged(`{ a = 1 }`, `{ t = 1 }`), Cloud: has("a=1,t=1")},
			Step{Config: tagged(`{ a = unknown("2") }`, `{ t = 1 }`), Before: outside("x=1"), Plans: noOp},
			Step{Config: tagged(`{ b = 2 }`, `{ t = 1 }`, `note = "edited"`), Plans: update, Cloud: has("a=1,t=1,x=1")},
			Step{Config: tagged(`{ b = 2 }`, `{ t = 2 }`), Plans: replace, Cloud: has("b=2,t=2")},
		),
		story("a first tag does not replace it", prefix+"snapshot",
			Step{Config: tagged("", "")},
			Step{Config: tagged("", ""), Before: outside("x=1"), Plans: noOp, Cloud: has("x=1")},
		),
		story("a set of strings", prefix+"droplet",
			Step{Config: labeled(`["a", "both"]`, `["b", "both"]`), Cloud: has("a,b,both"), State: `{"labels": ["b", "both"]}`},
			Step{Config: labeled(`[unknown("c")]`, `["b"]`), Before: outside("x,k8s:1"), Cloud: has("b,c,x,k8s:1")},
			Step{Config: labeled(`["c"]`, `[unknown("d"), "b"]`), Cloud: has("b,c,d,x,k8s:1")},
			Step{Config: labeled(`["e"]`, `unknown(["b"])`), Cloud: has("b,e,x,k8s:1")},
			Step{Config: labeled(`["f"]`, `["b"]`), Cloud: has("b,f,x,k8s:1")},
			Step{Config: labeled(`[]`, `null`), Cloud: has("x,k8s:1")},
		),
	}
}

func upgrades(prefix string) (all []Scenario) {
	for _, kind := range []string{"bucket", "queue", "topic"} {
		all = append(all,
			story("upgrade with tags", prefix+kind,
				Step{Config: tagged("", `{ a = 1 }`), Old: true},
				Step{Config: tagged("", `{ a = 1 }`), Plans: noOp, Cloud: both(has("a=1"), neverRetagged())},
				Step{Config: tagged(`{ d = 1 }`, `{ a = unknown("2") }`), Cloud: has("a=2,d=1")},
			),
			story("upgrade without tags", prefix+kind,
				Step{Config: tagged("", ""), Old: true},
				Step{Config: tagged("", ""), Plans: noOp},
				Step{Config: tagged(`{ d = 1 }`, ""), Cloud: has("d=1")},
				Step{Config: tagged("", ""), Cloud: has("")},
			),
		)
	}
	return append(all,
		story("upgrade keeps tags that were never configured", prefix+"queue",
			Step{Config: tagged("", ""), Old: true},
			Step{Config: tagged("", ""), Old: true, Before: outside("x=1"), Plans: noOp},
			Step{Config: tagged("", ""), Plans: noOp},
			Step{Config: tagged(`{ d = 1 }`, "", `note = "edited"`), Cloud: has("d=1,x=1")},
		),
		story("created with defaults alone", prefix+"queue", Step{Config: tagged(`{ d = 1 }`, ""), Cloud: has("d=1"), State: `{"tags_all": {"d": "1"}}`}),
	)
}

func badTags(prefix string) (all []Scenario) {
	for _, c := range [][4]string{
		{"a character", "bucket", tagged("", `{ "a?" = unknown("x") }`), `key "a?" in the resource's tags: AWS requires that a key hold only`},
		{"a reserved default", "bucket", tagged(`{ "aws:x" = 1 }`, ""), `key "aws:x" in the provider's default tags: AWS reserves the prefix "aws:"`},
		{"configured and ignored", "bucket", ignoring(`keys = ["a"]`, tagged("", `{ a = 1 }`)), `key "a" in the resource's tags: it is both configured and ignored`},
		{"too many", "object", tagged(numbered(11, ""), ""), "AWS allows at most 10 tags, and there are 11: 0 from the resource and 11 from the provider's defaults"},
	} {
		all = append(all, story("refuses "+c[0], prefix+c[1], Step{Config: c[2], Fails: c[3], Cloud: absent("b")}))
	}
	return all
}
