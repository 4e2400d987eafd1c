package tags_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/tags"
)

func policy(opts ...tags.Option) tags.Policy { return tags.Policy{}.With(opts...) }

func defaults(s string) tags.Option { return tags.Defaults(pairs(s)) }

func state(own, all string) *tags.State { return &tags.State{Tags: pairs(own), All: pairs(all)} }

func same[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if d := cmp.Diff(want, got, cmpopts.EquateEmpty()); d != "" {
		t.Errorf("%s (-want +got):\n%s", name, d)
	}
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestPlan(t *testing.T) {
	const notKnown = "?"
	for name, c := range map[string]struct {
		p         tags.Policy
		prior     *tags.State
		own, want string
	}{
		"zero policy":           {own: "a=1", want: "a=1"},
		"empty arguments":       {p: policy(nil, tags.Defaults(nil), tags.DefaultsValue(cty.NilVal), tags.IgnoreFunc(nil), tags.Validate(nil), tags.Named(""), tags.Enforce(tags.Rules{})), own: "a=1", want: "a=1"},
		"empty ignore rules":    {p: policy(tags.IgnorePrefixes(""), tags.IgnoreSuffixes("")), own: "a=1", want: "a=1"},
		"later layers win":      {p: policy(defaults("a=1,b=1,c=1"), defaults("b=2,c=2")), own: "c=", want: "a=1,b=2,c="},
		"no defaults":           {p: policy(defaults("a=1"), tags.NoDefaults(), defaults("b=1")), want: "b=1"},
		"omitted defaults":      {p: policy(defaults("a=1,b=1,c=1"), tags.OmitDefaults("a", "b")), own: "b=2", want: "b=2,c=1"},
		"caseless":              {p: policy(defaults("env=a,TEAM=x"), tags.CaselessKeys(), tags.OmitDefaults("team")), own: "Env=b", want: "Env=b"},
		"composed":              {p: policy(defaults("e\u0301=1")), own: "\u00e9=2", want: "\u00e9=2"},
		"marked":                {p: policy(tags.DefaultsValue(one("a", str("1").Mark("s")).Mark("s"))), want: "a=1"},
		"set of defaults":       {p: policy(tags.StringSet(), tags.DefaultsValue(cty.SetVal([]cty.Value{str("a")}))), own: "b", want: "a,b"},
		"unknown default":       {p: policy(tags.DefaultsValue(one("a", unknown))), want: notKnown},
		"unknown overridden":    {p: policy(tags.DefaultsValue(one("a", unknown))), own: "a=1", want: "a=1"},
		"unknown omitted":       {p: policy(tags.DefaultsValue(one("a", unknown)), tags.OmitDefaults("a")), want: ""},
		"checks wait":           {p: policy(tags.DefaultsValue(unknownMap), tags.RequireKeys("a"), tags.Validate(func(kv) error { return errors.New("early") })), want: notKnown},
		"required as a default": {p: policy(defaults("a=1"), tags.RequireKeys("a")), want: "a=1"},
		"create only, new":      {p: policy(defaults("a=2"), tags.CreateOnly()), own: "b=1", want: "a=2,b=1"},
		"create only, existing": {p: policy(tags.DefaultsValue(unknownMap), tags.CreateOnly()), prior: state("b=1", "a=1,b=1"), own: "b=1", want: "a=1,b=1"},
		"already in the cloud":  {p: policy(tags.Enforce(tags.AWS())), prior: state("a!=!", ""), own: "a!=!", want: "a!=!"},
		"already too many":      {p: policy(tags.Enforce(tags.Rules{MaxTags: 1})), prior: state("a=1,b=1", ""), own: "a=1,c=1", want: "a=1,c=1"},
	} {
		all, known, err := c.p.Plan(c.prior, pairs(c.own))
		if err != nil || known != (c.want != notKnown) || known && !maps.Equal(all, pairs(c.want)) {
			t.Errorf("%s: got %v, %v, %v; want %s", name, all, known, err, c.want)
		}
	}
}

func TestPlanRefuses(t *testing.T) {
	const ignored = `key "ab" in the resource's tags: it is both configured and ignored, `
	for _, c := range []struct {
		p         tags.Policy
		own, want string
	}{
		{policy(tags.IgnoreKeys("ab")), "ab=1", ignored + "as one of the keys of ignore_tags"},
		{policy(tags.IgnorePrefixes("a")), "ab=1", ignored + `by the prefix "a" of ignore_tags`},
		{policy(tags.IgnoreSuffixes("B"), tags.CaselessKeys()), "ab=1", ignored + `by the suffix "B" of ignore_tags`},
		{policy(tags.IgnoreFunc(func(string) bool { return true })), "ab=1", ignored + "by a rule of the provider"},
		{policy(tags.Named("labels"), defaults("a=1"), tags.IgnoreKeys("a")), "",
			`key "a" in the provider's default labels: it is both configured and ignored, as one of the keys of ignore_labels`},
		{policy(tags.CaselessKeys()), "Env=1,env=2", `key "env" in the resource's tags: it collides with "Env", since keys ignore case`},
		{policy(tags.StringSet(), defaults("env=prod")), "", `key "env" in the provider's default tags: its value must be "", since the policy has tags.StringSet()`},
		{policy(tags.RequireKeys("Owner")), "owner=1", `key "Owner" is required: add it to the resource's tags or the provider's defaults`},
		{policy(tags.Enforce(tags.Rules{MaxTags: 2}), defaults("a=1,b=1")), "b=2,c=2",
			"the cloud allows at most 2 tags, and there are 3: 2 from the resource and 1 from the provider's defaults"},
		{policy(defaults("a=1"), tags.Validate(func(all kv) error { return fmt.Errorf("saw %v", all) })), "b=2", "saw map[a:1 b:2]"},
		{policy(tags.Validate(func(kv) error { panic("boom") })), "", "planning tags_all: recovered from a panic: boom"},
		{policy(tags.DefaultsValue(one("a", cty.True))), "", `tags.DefaultsValue: key "a": expected a string, found bool`},
		{policy(tags.Enforce(tags.AWS())), "aws:b=1,aws:a=1", `key "aws:a" in the resource's tags: AWS reserves the prefix "aws:"` + "\n" +
			`key "aws:b" in the resource's tags: AWS reserves the prefix "aws:"`},
	} {
		_, _, err := c.p.Plan(nil, pairs(c.own))
		same(t, "Plan", message(err), c.want)
		_, err = c.p.Change(nil, pairs(c.own))
		same(t, "Change", message(err), c.want)
	}
}

func TestPolicyChange(t *testing.T) {
	for name, c := range map[string]struct {
		p                     tags.Policy
		prior                 *tags.State
		own, all, set, remove string
	}{
		"create":            {policy(defaults("a=1")), nil, "b=", "a=1,b=", "a=1,b=", ""},
		"a default changes": {policy(defaults("a=")), state("b=1", "a=1,b=1"), "b=1", "a=,b=1", "a=", ""},
		"a tag moves":       {policy(defaults("a=1")), state("a=1", "a=1"), "", "a=1", "", ""},
		"all are removed":   {policy(), state("b=1", "b=1,a=1"), "", "", "", "a b"},
		"old state":         {policy(), &tags.State{Tags: pairs("a=1,b=1")}, "a=1", "a=1", "", "b"},
		"now ignored":       {policy(tags.IgnoreKeys("a")), state("a=1", "a=1"), "", "", "", ""},
		"case counts":       {policy(), state("A=1", "A=1"), "a=1", "a=1", "a=1", "A"},
		"case does not":     {policy(tags.CaselessKeys()), state("A=1", "A=1"), "a=1", "a=1", "a=1", ""},
		"create only":       {policy(defaults("a=2"), tags.CreateOnly()), state("", "a=1"), "", "a=1", "", ""},
	} {
		got, err := c.p.Change(c.prior, pairs(c.own))
		same(t, name, message(err), "")
		same(t, name, got, tags.Change{All: pairs(c.all), Set: pairs(c.set), Remove: strings.Fields(c.remove), CaselessKeys: name == "case does not"})
		same(t, name+": Empty", got.Empty(), c.set == "" && c.remove == "")
	}
	_, err := policy(tags.DefaultsValue(unknownMap)).Change(nil, nil)
	same(t, "unknown", message(err), "tags_all is not known yet, so there is nothing to send: ask for the change in Create or Update")
}

func TestRead(t *testing.T) {
	a1 := defaults("a=1")
	for name, c := range map[string]struct {
		p      tags.Policy
		prior  *tags.State
		remote string
		want   *tags.State
	}{
		"owners are kept":         {policy(), state("b=1", "a=1,b=1"), "a=2,b=2", state("b=2", "a=2,b=2")},
		"in both places":          {policy(a1), state("a=1", "a=1"), "a=1", state("a=1", "a=1")},
		"gone":                    {policy(a1), state("b=1", "a=1,b=1"), "", state("", "")},
		"foreign":                 {policy(a1), state("", "a=1"), "a=1,x=1", state("", "a=1")},
		"foreign, exclusive":      {policy(a1, tags.Exclusive()), state("", "a=1"), "a=1,x=1", state("x=1", "a=1,x=1")},
		"a new default":           {policy(defaults("a=1,b=1")), state("c=1", "c=1"), "a=1,b=2,c=1", state("c=1", "a=1,c=1")},
		"an unknown default":      {policy(tags.DefaultsValue(one("a", unknown))), state("", ""), "a=1", state("", "")},
		"old and untagged":        {policy(), &tags.State{Tags: kv{}}, "x=1", state("", "")},
		"the cloud's own":         {policy(tags.Exclusive(), tags.Enforce(tags.GCP())), state("goog-a=1", "goog-a=1"), "goog-a=2,goog-b=1", state("goog-a=2", "goog-a=2")},
		"the cloud's own, import": {policy(tags.Enforce(tags.Azure())), &tags.State{}, "hidden-title=1,x=1", state("x=1", "x=1")},
		"ignored":                 {policy(tags.IgnoreKeys("b"), tags.Enforce(tags.AWS())), state("b=1", "b=1"), "aws:x=1,b=1", state("", "")},
		"old state":               {policy(a1), &tags.State{Tags: pairs("a=1")}, "a=1", state("a=1", "a=1")},
		"import":                  {policy(defaults("a=1,b=1")), &tags.State{}, "a=1,b=2", state("b=2", "a=1,b=2")},
		"import, unknown":         {policy(tags.DefaultsValue(one("a", unknown))), &tags.State{}, "a=1", state("", "a=1")},
		"spelling":                {policy(tags.CaselessKeys()), state("Env=p", "Env=p,Team=a"), "env=q,team=a", state("Env=q", "Env=q,Team=a")},
		"composed":                {policy(), state("\u00e9=1", ""), "e\u0301=e\u0301", state("\u00e9=\u00e9", "\u00e9=\u00e9")},
		"a set has no values":     {policy(tags.StringSet()), state("a", "a"), "a=1", state("a", "a")},
		"create only, foreign":    {policy(tags.CreateOnly()), state("", ""), "x=1", state("", "")},
		"create only, drift":      {policy(tags.CreateOnly()), state("a=1,b=1", "a=1,b=1"), "a=2", state("a=1,b=1", "a=2")},
		"create only, import":     {policy(tags.CreateOnly()), &tags.State{}, "x=1", state("x=1", "x=1")},
	} {
		got, err := c.p.Read(*c.prior, pairs(c.remote))
		same(t, name, message(err), "")
		same(t, name, got, *c.want)
	}
}

func TestVisible(t *testing.T) {
	p := policy(defaults("a=1"), tags.IgnoreKeys("k"), tags.IgnorePrefixes("p:"), tags.IgnoreSuffixes(":s"), tags.Enforce(tags.AWS()),
		tags.IgnoreFunc(func(key string) bool { return key == "f" }))
	got, err := p.Visible(pairs("a=1,k=1,K=1,p:x=1,x:s=1,aws:x=1,f=1"))
	same(t, "tags", got, pairs("a=1,K=1"))
	same(t, "error", message(err), "")
	_, err = policy(tags.IgnoreFunc(func(string) bool { panic("boom") })).Visible(pairs("a=1"))
	same(t, "panic", message(err), "reading tags: recovered from a panic: boom")
}

func TestPolicyIsImmutableUnderConcurrentUse(t *testing.T) {
	source, keys, rules := pairs("a=1"), []string{"x"}, tags.AWS()
	base := policy(tags.Defaults(source), tags.IgnoreKeys(keys...), tags.Enforce(rules), tags.Validate(func(all kv) error { clear(all); return nil }))
	source["a"], keys[0], rules.ReservedPrefixes[0], rules.KeyPatterns[0] = "edited", "a", "a", tags.GCP().KeyPatterns[1]

	var wg sync.WaitGroup
	for i := range 10 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			mine := fmt.Sprint(i, "=1")
			for p, want := range map[*tags.Policy]string{&base: "a=1", ptr(base.With(defaults(mine))): "a=1," + mine} {
				all, _, err := p.Plan(nil, nil)
				same(t, "error", message(err), "")
				same(t, "tags", all, pairs(want))
				clear(all)
			}
		}()
	}
	wg.Wait()
	same(t, "preset", tags.AWS().ReservedPrefixes, []string{"aws:"})
}

func ptr[T any](v T) *T { return &v }
