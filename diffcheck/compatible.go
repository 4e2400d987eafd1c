package diffcheck

import (
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/internal/safe"
)

// FinalPlan checks that the plan made during apply keeps every promise of the
// first: "Provider produced inconsistent final plan".
//
// The error names the path of a malformed schema, of a value that does not fit
// it, or of a null or unknown map of blocks, on which Terraform would crash.
func FinalPlan(s *tfjson.SchemaBlock, planned, final cty.Value) (found []Finding, err error) {
	defer safe.Recover(&err, "diffcheck")
	o, v, err := loadAll(s, []string{"planned", "final"}, planned, final)
	if err != nil {
		return nil, err
	}
	c := checker{check: CheckFinalPlan}
	c.compatibleBlock(o, v[0], v[1])
	return c.result()
}

// Result checks the state that an apply returned against the final plan:
// "Provider produced inconsistent result after apply". If that state holds
// unknown values then, as in Terraform, they are the only findings. Errors are
// as for [FinalPlan].
func Result(s *tfjson.SchemaBlock, planned, applied cty.Value) (found []Finding, err error) {
	defer safe.Recover(&err, "diffcheck")
	o, v, err := loadAll(s, []string{"planned", "applied"}, planned, applied)
	if err != nil {
		return nil, err
	}
	c := checker{check: CheckUnknownAfterApply}
	if c.known(v[1]); !c.failed {
		c.check = CheckApplyResult
		c.compatibleBlock(o, v[0], v[1])
	}
	return c.result()
}

func loadAll(s *tfjson.SchemaBlock, roles []string, values ...cty.Value) (*object, []*value, error) {
	o, err := compile(s)
	loaded := make([]*value, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		loaded[i], err = load(o, "the "+roles[i]+" value", values[i])
	}
	return o, loaded, err
}

func (c *checker) known(v *value) {
	if !v.IsKnown() {
		c.say("the provider still indicated an unknown value").Fault = FaultProvider
	}
	for i, e := range v.members {
		s := indexStep(i)
		if v.keys != nil {
			s = v.stepTo(v.keys[i])
		} else if v.Type().IsSetType() {
			s = stepInto(e)
		}
		c.within(s, func() { c.known(e) })
	}
}

func (c *checker) compatibleBlock(o *object, planned, actual *value) {
	root := ""
	if len(c.at) == 0 {
		root = "Root object "
	}
	switch {
	case planned.IsNull() && actual.IsNull():
	case planned.IsNull():
		c.say(root + "was absent, but now present")
	case actual.IsNull():
		c.say(root + "was present, but now absent").because(CauseObjectAbsent)
	default:
		for _, m := range o.members {
			c.within(step{name: m.name}, func() {
				if m.isBlock {
					c.compatibleBlocks(m, planned.attr(m), actual.attr(m))
				} else {
					c.compatibleAttribute(m, planned.attr(m), actual.attr(m))
				}
			})
		}
	}
}

func (c *checker) compatibleAttribute(m *member, planned, actual *value) {
	before := len(c.found)
	if want, got := planned.Type(), actual.Type(); got.Equals(want) || len(got.TestConformance(want)) == 0 {
		c.compatible(planned, actual)
	} else {
		c.say("wrong final value type: " + convert.MismatchMessage(got, oneMismatch(got, want)))
	}
	if inner := c.found[before:]; len(inner) > 0 && (m.sensitive || planned.marked || actual.marked) {
		cause := sharedCause(inner)
		c.found = c.found[:before]
		c.say("inconsistent values for sensitive attribute").because(cause)
	}
}

// oneMismatch leaves one attribute of want different from got. cty names
// whichever it meets first in map order, and findings must not vary.
func oneMismatch(got, want cty.Type) cty.Type {
	switch {
	case got.IsListType() && want.IsListType():
		return cty.List(oneMismatch(got.ElementType(), want.ElementType()))
	case got.IsSetType() && want.IsSetType():
		return cty.Set(oneMismatch(got.ElementType(), want.ElementType()))
	case got.IsMapType() && want.IsMapType():
		return cty.Map(oneMismatch(got.ElementType(), want.ElementType()))
	case !got.IsObjectType() || !want.IsObjectType():
		return want
	}
	names := slices.Sorted(maps.Keys(want.AttributeTypes()))
	if slices.ContainsFunc(names, func(name string) bool { return !got.HasAttribute(name) }) {
		return want
	}
	for _, conversion := range []func(in, out cty.Type) convert.Conversion{convert.GetConversionUnsafe, convert.GetConversion} {
		for _, name := range names {
			if g, w := got.AttributeType(name), want.AttributeType(name); !g.Equals(w) && conversion(g, w) == nil {
				return cty.Object(map[string]cty.Type{name: oneMismatch(g, w)})
			}
		}
	}
	return want
}

func (c *checker) compatibleBlocks(m *member, planned, actual *value) {
	recurse := func(c *checker, p, a *value) { c.compatibleBlock(m.inner, p, a) }
	np, na := len(planned.members), len(actual.members)
	switch {
	case m.isObject():
		if planned.IsKnown() || !actual.IsNull() {
			recurse(c, planned, actual)
		}
	case m.nesting == keyed && planned.Type().IsObjectType():
		if !planned.present() || !actual.present() {
			c.refuse("a map of blocks must not be null or unknown")
			return
		}
		c.compatibleEntries(planned, actual, "block key %s has vanished", "new block key %s has appeared", recurse)
	case !planned.present() || actual.IsNull():
	case !actual.IsKnown():
		if m.nesting == keyed {
			c.refuse("a map of blocks must not become unknown")
		}
	case m.nesting == set:
		c.correlate(planned, actual, m.inner, recurse)
		if na > np {
			c.say(fmt.Sprintf("block set length changed from %d to %d", np, na))
		}
	case np != na:
		c.say(fmt.Sprintf("block count changed from %d to %d", np, na))
	case m.nesting == list:
		for i, p := range planned.members {
			c.within(indexStep(i), func() { recurse(c, p, actual.members[i]) })
		}
	default:
		c.compatibleEntries(planned, actual, "", "", recurse)
	}
}

// compatible compares two values whose types are known to conform.
func (c *checker) compatible(planned, actual *value) {
	ty := planned.Type()
	np, na := len(planned.members), len(actual.members)
	switch {
	case ty == cty.DynamicPseudoType:
	case !planned.IsKnown():
		if in := planned.Range().Includes(actual.bare()); in.IsKnown() && in.False() {
			c.show("final value %s does not conform to planning placeholder %s", actual, planned)
		}
	case planned.IsNull() && actual.IsNull():
	case actual.IsNull():
		c.show("was %s, but now null", planned).because(causeOf(planned, actual))
	case planned.IsNull():
		c.show("was null, but now %s", actual).because(causeOf(planned, actual))
	case !actual.IsKnown():
		c.say("was known, but now unknown").because(CauseKnownBecameUnknown)
	case !planned.CanIterateElements():
		if !planned.RawEquals(actual.Value) {
			c.show("was %s, but now %s", planned, actual).because(causeOf(planned, actual))
		}
	case ty.IsSetType():
		c.correlate(planned, actual, nil, (*checker).compatible)
		if na > np {
			c.say(fmt.Sprintf("length changed from %d to %d", np, na))
		}
	case ty.IsMapType() || ty.IsObjectType():
		c.compatibleEntries(planned, actual, "element %s has vanished", "new element %s has appeared", (*checker).compatible)
	default:
		for i := range max(np, na) {
			switch {
			case i >= na:
				c.say(fmt.Sprintf("element %d has vanished", i))
			case i >= np:
				c.say(fmt.Sprintf("new element %d has appeared", i))
			default:
				c.within(indexStep(i), func() { c.compatible(planned.members[i], actual.members[i]) })
			}
		}
	}
}

// compatibleEntries compares by key. An empty message is not reported.
func (c *checker) compatibleEntries(planned, actual *value, vanished, appeared string, compare func(c *checker, p, a *value)) {
	secret := planned.secret || actual.secret
	for i, k := range planned.keys {
		if a := actual.get(k); a != nil {
			c.within(planned.stepTo(k), func() { compare(c, planned.members[i], a) })
		} else if vanished != "" {
			c.sayKey(vanished, k, secret)
		}
	}
	for _, k := range actual.keys {
		if appeared != "" && planned.get(k) == nil {
			f := c.sayKey(appeared, k, secret)
			if c.check == CheckFinalPlan && (f.Path == ".tags_all" || f.Path == ".labels_all") {
				f.because(CauseUnknownTags)
			}
		}
	}
}
