package diffcheck_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
)

type vals = map[string]cty.Value

var (
	str      = cty.StringVal
	null     = cty.NullVal(cty.String)
	unknown  = cty.UnknownVal(cty.String)
	a, b, c3 = str("a"), str("b"), str("c")
	xType    = x(a).Type()
)

// Every test schema has one member, x, at each level.
func x(v cty.Value) cty.Value       { return cty.ObjectVal(vals{"x": v}) }
func list(v ...cty.Value) cty.Value { return cty.ListVal(v) }
func set(v ...cty.Value) cty.Value  { return cty.SetVal(v) }
func at(k string, v cty.Value) cty.Value {
	return cty.MapVal(vals{k: v})
}

func schemaOf(attr tfjson.SchemaAttribute) *tfjson.SchemaBlock {
	return &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"x": &attr}}
}

func plain(ty cty.Type) *tfjson.SchemaBlock {
	return schemaOf(tfjson.SchemaAttribute{AttributeType: ty, Optional: true})
}

func blocks(mode tfjson.SchemaNestingMode, inner *tfjson.SchemaBlock) *tfjson.SchemaBlock {
	return &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{"x": {NestingMode: mode, Block: inner}}}
}

func nested(mode tfjson.SchemaNestingMode, inner *tfjson.SchemaBlock) *tfjson.SchemaBlock {
	return schemaOf(tfjson.SchemaAttribute{Optional: true, AttributeNestedType: &tfjson.SchemaNestedAttributeType{NestingMode: mode, Attributes: inner.Attributes}})
}

var (
	text      = plain(cty.String)
	dynamic   = plain(cty.DynamicPseudoType)
	sensitive = schemaOf(tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true, Sensitive: true})
	writeOnly = schemaOf(tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true, WriteOnly: true})
	computed  = schemaOf(tfjson.SchemaAttribute{AttributeType: cty.String, Optional: true, Computed: true})
)

func withCauses(found []diffcheck.Finding) string {
	var lines []string
	for _, f := range found {
		lines = append(lines, strings.TrimSuffix(f.String()+" <"+string(f.Cause), " <"))
	}
	return strings.NewReplacer(`cty.StringVal("`, `"`, `")`, `"`, "cty.ObjectVal(map[string]cty.Value", "(").Replace(strings.Join(lines, "\n"))
}

func TestFinalPlanMessages(t *testing.T) {
	for _, c := range []struct {
		schema         *tfjson.SchemaBlock
		planned, final cty.Value
		want           string
	}{
		{text, x(unknown), x(a), ""},
		{text, cty.NullVal(xType), x(a), "Root object was absent, but now present"},
		{text, x(a), cty.NullVal(xType), "Root object was present, but now absent <object-absent"},
		{blocks("single", text), x(cty.NullVal(xType)), x(x(a)), ".x: was absent, but now present"},
		{sensitive, x(a), x(b), ".x: inconsistent values for sensitive attribute <sensitive-hidden"},
		{text, x(a), x(b.Mark("any")), ".x: inconsistent values for sensitive attribute <sensitive-hidden"},
		{blocks("list", text), x(list(x(a))), x(list(x(a), x(b))), ".x: block count changed from 1 to 2"},
		{blocks("map", text), x(at("k", x(a))), x(at("l", x(b))), ""},
		{blocks("map", text), x(at("k", x(a))), x(at("k", x(b))), `.x["k"].x: was "a", but now "b"`},
		{blocks("map", dynamic), x(x(x(a))), x(cty.ObjectVal(vals{"y": x(a)})), ".x: block key \"x\" has vanished\n.x: new block key \"y\" has appeared"},
		{blocks("set", text), x(set(x(unknown))), x(set(x(a), x(b))), ".x: block set length changed from 1 to 2"},
		{dynamic, x(a), x(list(a)), ".x: wrong final value type: string required, but have list of string"},
		{dynamic, x(cty.NullVal(cty.DynamicPseudoType)), x(a), ""},
		{text, x(unknown.RefineNotNull()), x(null), ".x: final value cty.NullVal(cty.String) does not conform to planning placeholder cty.UnknownVal(cty.String).RefineNotNull()"},
		{text, x(a), x(null), `.x: was "a", but now null`},
		{text, x(str("")), x(null), `.x: was "", but now null <null-vs-empty`},
		{plain(cty.List(cty.String)), x(cty.NullVal(cty.List(cty.String))), x(cty.ListValEmpty(cty.String)), ".x: was null, but now cty.ListValEmpty(cty.String) <null-vs-empty"},
		{plain(cty.Bool), x(cty.NullVal(cty.Bool)), x(cty.False), ".x: was null, but now cty.False"},
		{text, x(a), x(unknown), ".x: was known, but now unknown <known-became-unknown"},
		{text, x(a), x(str("A")), `.x: was "a", but now "A" <letter-case`},
		{plain(cty.List(cty.String)), x(list(a, b)), x(list(a)), ".x: element 1 has vanished"},
		{plain(cty.Map(cty.String)), x(at("k", a)), x(at("l", a)), ".x: element \"k\" has vanished\n.x: new element \"l\" has appeared"},
		{plain(cty.Set(cty.String)), x(set(a)), x(set(a, b)), ".x: actual set element \"b\" does not correlate with any element in plan\n.x: length changed from 1 to 2"},
		{plain(cty.Set(cty.String)), x(set(a, b)), x(set(str("A"), str("B"))), `.x: planned set element "a" does not correlate with any element in actual <letter-case` +
			"\n" + `.x: planned set element "b" does not correlate with any element in actual <letter-case`},
		{plain(cty.Set(cty.String)), x(set(a, unknown)), x(set(a)), ""},
	} {
		found, err := diffcheck.FinalPlan(c.schema, c.planned, c.final)
		if got := withCauses(found); err != nil || got != c.want {
			t.Errorf("got %q, %v\nwant %q", got, err, c.want)
		}
	}
}

func TestPlanMessages(t *testing.T) {
	const setNested = "must not be unknown itself; set nested attribute values to unknown instead"
	none, ones := cty.NilVal, list(x(a))
	for _, c := range []struct {
		schema                 *tfjson.SchemaBlock
		prior, config, planned cty.Value
		want                   string
	}{
		{computed, none, null, a, ""},
		{text, b, a, b, ""},
		{writeOnly, none, a, null, ""},
		{writeOnly, none, a, b, ".x: planned value for write-only attribute is not null"},
		{blocks("single", text), none, x(a), cty.NullVal(xType), ".x: planned for absence but config wants existence"},
		{blocks("single", text), none, cty.NullVal(xType), x(a), ".x: planned for existence but config wants absence"},
		{blocks("single", text), none, cty.UnknownVal(xType), x(a), `.x: planned value ({"x":"a"}) for unknown dynamic block`},
		{blocks("list", text), none, ones, cty.UnknownVal(ones.Type()), ".x: attribute representing nested block " + setNested},
		{blocks("list", text), none, ones, cty.NullVal(ones.Type()), ".x: attribute representing a list of nested blocks must be empty to indicate no blocks, not null"},
		{blocks("list", text), none, ones, list(cty.UnknownVal(xType)), ".x[0]: element representing nested block " + setNested},
		{blocks("set", text), none, set(x(a)), set(cty.UnknownVal(xType)), ".x[(not yet known)]: element representing nested block " + setNested},
		{blocks("list", text), none, ones, list(x(a), x(b)), ".x: block count in plan (2) disagrees with count in config (1)"},
		{blocks("map", text), none, at("k", x(a)), at("l", x(a)), ".x[\"l\"]: block key \"l\" from plan is not present in config\n.x: block key \"k\" from config is not present in plan"},
		{text, none, null, str(""), `.x: planned value "" for a non-computed attribute <not-computed`},
		{sensitive, none, null, a, ".x: sensitive planned value for a non-computed attribute <not-computed"},
		{text, none, str("A"), a, `.x: planned value "a" does not match config value "A" <letter-case`},
		{sensitive, none, a, b, ".x: sensitive planned value does not match config value"},
		{text, c3, a, b, `.x: planned value "b" does not match config value "a" nor prior value "c"`},
		{sensitive, c3, a, b, ".x: sensitive planned value does not match config value nor prior value"},
		{nested("single", text), none, x(a), cty.UnknownVal(xType), ".x: planned unknown for configured value"},
		{nested("set", text), none, set(x(a)), set(x(a), x(b)), ".x: count in plan (cty.NumberIntVal(2)) disagrees with count in config (cty.NumberIntVal(1))"},
		{nested("map", text), none, at("k", x(a)), at("l", x(a)), ".x: map key \"l\" from plan is not present in config\n.x: map key \"k\" from config is not present in plan"},
		{nested("map", text), none, at("k", x(a)), at("k", x(b)), `.x.k.x: planned value "b" does not match config value "a"`},
	} {
		prior := cty.NullVal(x(c.config).Type())
		if !c.prior.IsNull() {
			prior = x(c.prior)
		}
		found, err := diffcheck.Plan(c.schema, prior, x(c.config), x(c.planned))
		if got := withCauses(found); err != nil || got != c.want {
			t.Errorf("got %q, %v\nwant %q", got, err, c.want)
		}
	}
}

func TestResult(t *testing.T) {
	found, err := diffcheck.Result(blocks("set", text), x(set(x(a))), x(set(x(b), x(unknown))))
	if err != nil || len(found) != 1 || found[0].Check != diffcheck.CheckUnknownAfterApply || found[0].Path != ".x[...].x" {
		t.Errorf("got %#v, %v", found, err)
	}
	all := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"tags_all": {AttributeType: cty.Map(cty.String), Computed: true}}}
	before, after := cty.ObjectVal(vals{"tags_all": cty.MapValEmpty(cty.String)}), cty.ObjectVal(vals{"tags_all": at("Name", a)})
	found, _ = diffcheck.FinalPlan(all, before, after)
	late, _ := diffcheck.Result(all, before, after)
	encoded, err := json.Marshal(append(found, late...))
	want := `[{"check":"final_plan","address":"","path":".tags_all","message":"new element \"Name\" has appeared","tolerated":false,"cause":"unknown-tags","fault":"provider"},` +
		`{"check":"apply_result","address":"","path":".tags_all","message":"new element \"Name\" has appeared","tolerated":false,"cause":"","fault":"provider"}]`
	if d := cmp.Diff(want, string(encoded)); err != nil || d != "" {
		t.Error(err, d)
	}
}

func TestActions(t *testing.T) {
	for pair, want := range map[[2]diffcheck.Action]string{
		{diffcheck.Create, diffcheck.Create}:                     "",
		{diffcheck.Update, diffcheck.NoOp}:                       "",
		{diffcheck.CreateThenDelete, diffcheck.Create}:           "",
		{diffcheck.Update, diffcheck.DeleteThenCreate}:           "changed the planned action from Update to DeleteThenCreate <replacement-changed",
		{diffcheck.DeleteThenCreate, diffcheck.Update}:           "changed the planned action from DeleteThenCreate to Update",
		{diffcheck.NoOp, diffcheck.Update}:                       "changed the planned action from NoOp to Update",
		{diffcheck.DeleteThenCreate, diffcheck.CreateThenDelete}: "the planned action changed from DeleteThenCreate to CreateThenDelete",
	} {
		if got := withCauses(diffcheck.Actions(pair[0], pair[1])); got != want {
			t.Errorf("%v: got %q, want %q", pair, got, want)
		}
	}
}

func TestPropose(t *testing.T) {
	pair := func(key, value cty.Value) cty.Value { return cty.ObjectVal(vals{"key": key, "x": value}) }
	keyed := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"key": text.Attributes["x"], "x": computed.Attributes["x"]}}
	for name, c := range map[string]struct {
		schema              *tfjson.SchemaBlock
		prior, config, want cty.Value
	}{
		"computed keeps prior": {computed, x(a).Mark("s"), x(null), x(a.Mark("s"))},
		"config wins":          {computed, x(a), x(b.Mark("s")), x(b.Mark("s"))},
		"removed":              {text, x(a), x(null), x(null)},
		"list by index":        {blocks("list", computed), x(list(x(a))), x(list(x(null), x(null))), x(list(x(a), x(null)))},
		"map by key":           {nested("map", computed), x(at("k", x(a))), x(at("k", x(null))), x(at("k", x(a)))},
		"set by content":       {blocks("set", keyed), x(set(pair(a, b), pair(b, a))), x(set(pair(b, null), pair(c3, null))), x(set(pair(b, a), pair(c3, null)))},
	} {
		if got, err := diffcheck.Propose(c.schema, c.prior, c.config); err != nil || !got.RawEquals(c.want) {
			t.Errorf("%s: got %#v, %v", name, got, err)
		}
	}
}

func TestNearestElement(t *testing.T) {
	rule := func(name string, port int64, password string) cty.Value {
		return cty.ObjectVal(vals{"name": str(name), "port": cty.NumberIntVal(port), "password": str(password), "arn": unknown, "sub": set(x(str(name)), x(str(password[:1])))})
	}
	s := blocks("set", &tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{
			"name": text.Attributes["x"], "arn": computed.Attributes["x"], "password": sensitive.Attributes["x"], "port": plain(cty.Number).Attributes["x"],
		},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{"sub": {NestingMode: "set", Block: text}},
	})
	found, err := diffcheck.FinalPlan(s,
		x(set(rule("db", 5432, "1-hunter"), rule("ssh", 22, "2-hunter"), rule("web", 80, "3-hunter"))),
		x(set(rule("db", 5432, "4-hunter"), rule("ssh", 22, "2-hunter"), rule("web", 443, "3-hunter"))))
	must(t, err)
	var details []string
	for _, f := range found {
		details = append(details, f.Detail)
		encoded, _ := json.Marshal(f.Redacted())
		if !strings.Contains(f.Message, "hunter") || strings.Contains(string(encoded), "hunter") || !strings.Contains(f.Redacted().Message, `"password":(sensitive value), "port":cty`) {
			t.Errorf("message %s\nredacted %s", f.Message, encoded)
		}
	}
	if d := cmp.Diff([]string{
		"element.password: inconsistent values for sensitive attribute\n" + `element.sub[...].x: was cty.StringVal("1"), but now cty.StringVal("4")`,
		"element.port: was cty.NumberIntVal(80), but now cty.NumberIntVal(443)",
	}, details); d != "" {
		t.Error(d)
	}
}

func TestRedactedHoldsNoSecret(t *testing.T) {
	secret, other := str("hunter1"), str("hunter2")
	secretMap := schemaOf(tfjson.SchemaAttribute{AttributeType: cty.Map(cty.String), Optional: true, Sensitive: true})
	hiddenNested := nested("map", text)
	hiddenNested.Attributes["x"].Sensitive = true
	for name, c := range map[string]struct {
		schema        *tfjson.SchemaBlock
		before, after cty.Value
	}{
		"inside a nested attribute": {nested("single", sensitive), x(secret), x(other)},
		"write-only":                {nested("set", writeOnly), set(x(secret)), set(x(other), x(secret))},
		"key in a message":          {nested("single", secretMap), x(at("hunter1", a)), x(at("hunter2", a))},
		"key in a path":             {nested("single", secretMap), x(at("hunter1", a)), x(at("hunter1", b))},
		"under a sensitive parent":  {hiddenNested, at("hunter1", x(secret)), at("hunter1", x(other))},
		"marked on one side":        {text, secret.Mark("s"), other},
		"marked in a set":           {blocks("set", text), set(x(secret.Mark("s"))), set(x(other))},
		"marked in the other set":   {blocks("set", text), set(x(secret)), set(x(other.Mark("s")))},
		"marked block":              {blocks("list", text), list(x(secret)).Mark("s"), list(x(other))},
		"prefix of an unknown":      {nested("single", sensitive), x(unknown.Refine().StringPrefixFull("hunter-").NewValue()), x(a)},
	} {
		final, err := diffcheck.FinalPlan(c.schema, x(c.before), x(c.after))
		must(t, err)
		invalid, err := diffcheck.Plan(c.schema, cty.NullVal(x(c.before).Type()), x(c.before), x(c.after))
		must(t, err)
		if len(final) == 0 {
			t.Errorf("%s: no finding", name)
		}
		for _, f := range append(final, invalid...) {
			if encoded, _ := json.Marshal(f.Redacted()); strings.Contains(string(encoded), "hunter") {
				t.Errorf("%s: %s", name, encoded)
			}
		}
	}
}

func TestBadInput(t *testing.T) {
	cyclic := blocks("list", nil)
	cyclic.NestedBlocks["x"].Block = cyclic
	twice := blocks("list", text)
	twice.Attributes = text.Attributes
	blockMap := cty.Map(xType)
	for want, c := range map[string]struct {
		schema        *tfjson.SchemaBlock
		before, after cty.Value
	}{
		"the schema is nil":                  {nil, x(a), x(a)},
		".x: the block is nil":               {blocks("list", nil), x(a), x(a)},
		".x.x: an attribute needs":           {blocks("list", plain(cty.NilType)), x(a), x(a)},
		`.x: unknown nesting mode "bag"`:     {blocks("bag", text), x(a), x(a)},
		".x: only a block":                   {nested("group", text), x(a), x(a)},
		".x: a set of blocks cannot":         {blocks("set", dynamic), x(a), x(a)},
		"composed form":                      {&tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"e\u0301": text.Attributes["x"]}}, x(a), x(a)},
		".x: is both":                        {twice, x(a), x(a)},
		"or cyclic":                          {cyclic, x(a), x(a)},
		"zero cty.Value":                     {text, x(a), cty.NilVal},
		".x: string required":                {text, x(a), x(cty.True)},
		`missing required attribute "x"`:     {text, x(a), cty.EmptyObjectVal},
		".x: a list of blocks is required":   {blocks("list", dynamic), x(a), x(a)},
		`.x[0]: missing required attribute`:  {blocks("list", dynamic), x(cty.TupleVal([]cty.Value{cty.EmptyObjectVal})), x(a)},
		".x: a map of blocks must not becom": {blocks("map", text), x(at("k", x(a))), x(cty.UnknownVal(blockMap))},
	} {
		if _, err := diffcheck.FinalPlan(c.schema, c.before, c.after); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	_, err := diffcheck.Plan(nested("list", text), x(list(x(a))), x(list(cty.NullVal(xType))), x(list(x(b))))
	if err == nil || !strings.Contains(err.Error(), ".x[0]: an element") {
		t.Errorf("null element: got %v", err)
	}
	one := cty.UnknownVal(cty.List(xType)).Refine().CollectionLength(1).NewValue()
	_, err = diffcheck.Plan(nested("list", text), x(list(x(a))), x(one), x(list(x(b))))
	if err == nil || !strings.Contains(err.Error(), ".x: a nested attribute") {
		t.Errorf("unknown of a known length: got %v", err)
	}
}
