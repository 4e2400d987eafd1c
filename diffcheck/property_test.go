package diffcheck_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
	"github.com/tfsteady/tfsteady/internal/testing/seeded"
)

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "pick") }

func drawSchema(t *rapid.T, depth int, withBlocks bool) *tfjson.SchemaBlock {
	s := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}, NestedBlocks: map[string]*tfjson.SchemaBlockType{}}
	for _, name := range []string{"p", "q", "r"}[:pick(t, 1, 2, 3)] {
		mode := pick[tfjson.SchemaNestingMode](t, "set", "single", "list", "map")
		attr := &tfjson.SchemaAttribute{Optional: true, Computed: pick(t, false, true), Sensitive: pick(t, false, false, true)}
		switch kind := pick(t, "plain", "nested", "block"); {
		case depth > 0 && kind == "block" && withBlocks:
			s.NestedBlocks[name] = &tfjson.SchemaBlockType{NestingMode: mode, Block: drawSchema(t, depth-1, true)}
			continue
		case depth > 0 && kind == "nested":
			attr.AttributeNestedType = &tfjson.SchemaNestedAttributeType{NestingMode: mode, Attributes: drawSchema(t, depth-1, false).Attributes}
		default:
			attr.AttributeType = pick(t, cty.String, cty.Number, cty.Set(cty.String), cty.Map(cty.String), cty.List(xType))
		}
		s.Attributes[name] = attr
	}
	return s
}

// drawValue draws a value of type ty; spoil may replace any part of it.
func drawValue(t *rapid.T, ty cty.Type, spoil func(cty.Value) cty.Value) (v cty.Value) {
	switch {
	case ty == cty.String:
		v = pick(t, a, b, null)
	case ty == cty.Number:
		v = pick(t, cty.Zero, cty.NumberFloatVal(0.5), cty.MustParseNumberVal("0.50"), cty.NullVal(ty))
	case ty.IsObjectType():
		attrs := vals{}
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			attrs[name] = drawValue(t, ty.AttributeType(name), spoil)
		}
		v = cty.ObjectVal(attrs)
	case ty.IsMapType():
		v = at(pick(t, "k", "l"), drawValue(t, ty.ElementType(), spoil))
	default:
		members := make([]cty.Value, pick(t, 1, 2, 6))
		for i := range members {
			members[i] = drawValue(t, ty.ElementType(), spoil)
		}
		if v = list(members...); ty.IsSetType() {
			v = set(members...)
		}
	}
	return spoil(v)
}

func intact(v cty.Value) cty.Value { return v }

func drawCase(t *rapid.T) (*tfjson.SchemaBlock, cty.Type) {
	s := drawSchema(t, 2, true)
	ty, err := diffcheck.ImpliedType(s)
	if err != nil {
		t.Fatal(err)
	}
	return s, ty
}

func hide(t *rapid.T, v cty.Value) cty.Value {
	ty := v.Type()
	switch {
	case pick(t, 0, 0, 0, 0, 1) == 1:
		return cty.UnknownVal(ty)
	case v.IsNull() || ty.IsPrimitiveType():
		return v
	case ty.IsObjectType() || ty.IsMapType():
		members := v.AsValueMap()
		for _, k := range slices.Sorted(maps.Keys(members)) {
			members[k] = hide(t, members[k])
		}
		if ty.IsMapType() {
			return cty.MapVal(members)
		}
		return cty.ObjectVal(members)
	}
	members := v.AsValueSlice()
	for i, e := range members {
		members[i] = hide(t, e)
	}
	if ty.IsSetType() {
		return set(members...)
	}
	return list(members...)
}

func soundValuesPass(t *rapid.T) {
	s, ty := drawCase(t)
	prior, config := drawValue(t, ty, intact), drawValue(t, ty, intact)
	for _, planned := range []cty.Value{config, hide(t, config)} {
		if found, err := diffcheck.Result(s, planned, config); len(found) > 0 || err != nil {
			t.Fatalf("%#v is not compatible with %#v: %v, %v", planned, config, found, err)
		}
	}
	proposed, err := diffcheck.Propose(s, prior, config)
	if err != nil {
		t.Fatal(err)
	}
	found, err := diffcheck.Plan(s, prior, config, proposed)
	// Where prior values make two elements of a set equal, the proposal is one short.
	found = slices.DeleteFunc(found, func(f diffcheck.Finding) bool { return strings.HasPrefix(f.Message, "count in plan") })
	if len(found) > 0 || err != nil {
		t.Fatalf("the proposal %#v is invalid: %v, %v", proposed, found, err)
	}
}

func spoiler(t *rapid.T) func(cty.Value) cty.Value {
	return func(v cty.Value) cty.Value {
		unknown := cty.UnknownVal(v.Type())
		return pick(t, v, v, v, v, v, v, unknown, unknown.RefineNotNull(), cty.NullVal(v.Type()), v.Mark("s"))
	}
}

func nothingPanics(t *rapid.T) {
	s, ty := drawCase(t)
	p, q, r := drawValue(t, ty, spoiler(t)), drawValue(t, ty, spoiler(t)), drawValue(t, ty, spoiler(t))
	for _, check := range []func() ([]diffcheck.Finding, error){
		func() ([]diffcheck.Finding, error) { return diffcheck.FinalPlan(s, p, q) },
		func() ([]diffcheck.Finding, error) { return diffcheck.Result(s, p, q) },
		func() ([]diffcheck.Finding, error) { return diffcheck.Plan(s, p, q, r) },
		func() ([]diffcheck.Finding, error) { _, err := diffcheck.Propose(s, p, q); return nil, err },
	} {
		first, err := check()
		again, _ := check()
		if d := cmp.Diff(first, again); d != "" || err != nil && strings.Contains(err.Error(), "panic") {
			t.Fatal(err, d)
		}
	}
}

// indexMissesNoPair judges the index by comparing every pair, as Terraform does.
func indexMissesNoPair(t *rapid.T) {
	inner := drawSchema(t, 1, true)
	ty, _ := diffcheck.ImpliedType(inner)
	draw := func() cty.Value {
		members := make([]cty.Value, pick(t, 1, 3, 12))
		for i := range members {
			members[i], _ = drawValue(t, ty, spoiler(t)).UnmarkDeep()
		}
		return set(members...)
	}
	planned, actual := draw(), draw()
	lost, claimed := 0, map[int]bool{}
	for _, p := range planned.AsValueSlice() {
		fits := false
		for i, e := range actual.AsValueSlice() {
			found, err := diffcheck.FinalPlan(inner, p, e)
			if err != nil {
				return
			}
			if len(found) == 0 {
				fits, claimed[i] = true, true
			}
		}
		if !fits {
			lost++
		}
	}
	if lost == 0 {
		lost = actual.LengthInt() - len(claimed)
	}
	found, err := diffcheck.FinalPlan(blocks("set", inner), x(planned), x(actual))
	if n := strings.Count(strings.Join(texts(found), "\n"), "does not correlate"); n != lost || err != nil {
		t.Fatalf("%d elements do not correlate, want %d; error %v", n, lost, err)
	}
}

// logscanReadsWhatIsPrinted also holds the two packages to the same causes.
func logscanReadsWhatIsPrinted(t *rapid.T) {
	s, ty := drawCase(t)
	draw := func() cty.Value {
		v, _ := drawValue(t, ty, spoiler(t)).UnmarkDeep()
		return v
	}
	// An input that a check refuses gives no findings.
	final, _ := diffcheck.FinalPlan(s, draw(), draw())
	result, _ := diffcheck.Result(s, draw(), cty.UnknownAsNull(draw()))
	invalid, _ := diffcheck.Plan(s, draw(), draw(), draw())
	for lead, found := range map[string][]diffcheck.Finding{
		`When expanding the plan for a.b to include new values learned so far during apply, provider "p" produced an invalid new value for `: final,
		`When applying changes to a.b, provider "p" produced an unexpected new value: `:                                                      result,
		`Provider "p" planned an invalid value for a.b: `:                                                                                    invalid,
	} {
		var text strings.Builder
		for _, f := range found {
			text.WriteString(lead + f.String() + ".\n\nThis is a bug in the provider.\n\n")
		}
		var read []diffcheck.Finding
		for f, err := range logscan.Scan(strings.NewReader(text.String())) {
			if err != nil {
				t.Fatal(err)
			}
			read = append(read, f)
		}
		// diffcheck sees values that some messages do not print, and so may know more.
		same := func(printed, read diffcheck.Finding) bool {
			sameCause := read.Cause == printed.Cause || read.Cause == "" || read.Cause == diffcheck.CauseSensitiveHidden
			return printed.String() == read.String() && printed.Check == read.Check && !read.Truncated && sameCause
		}
		if !slices.EqualFunc(found, read, same) {
			t.Fatalf("printed %#v\nand read %#v", found, read)
		}
	}
}

func TestLogscanReadsWhatIsPrinted(t *testing.T) { rapid.Check(t, logscanReadsWhatIsPrinted) }

func TestSoundValuesPass(t *testing.T)   { rapid.Check(t, soundValuesPass) }
func TestNothingPanics(t *testing.T)     { rapid.Check(t, nothingPanics) }
func TestIndexMissesNoPair(t *testing.T) { rapid.Check(t, indexMissesNoPair) }

func FuzzChecks(f *testing.F) {
	seeded.Fuzz(f, func(t *rapid.T) { pick(t, soundValuesPass, nothingPanics, indexMissesNoPair)(t) })
}
