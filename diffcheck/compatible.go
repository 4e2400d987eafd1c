package diffcheck

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// FinalPlan checks that the plan made during apply keeps every promise of the
// first: "Provider produced inconsistent final plan".
//
// The error names the path of a malformed schema, of a value that does not fit
// it, or of a null or unknown map of blocks, on which Terraform would crash.
func FinalPlan(s *tfjson.SchemaBlock, planned, final cty.Value) ([]Finding, error) {
	schema, err := NewSchema(s)
	if err != nil {
		return nil, err
	}
	return schema.FinalPlan(planned, final)
}

// FinalPlan is the function [FinalPlan] for this schema.
func (s *Schema) FinalPlan(planned, final cty.Value) (found []Finding, err error) {
	defer safe.Recover(&err, "diffcheck")
	v, err := s.load([]string{"planned", "final"}, planned, final)
	if err != nil {
		return nil, err
	}
	c := checker{check: CheckFinalPlan}
	c.compatibleBlock(s.root, v[0], v[1])
	return c.result()
}

// Result checks the state that an apply returned against the final plan:
// "Provider produced inconsistent result after apply". If that state holds
// unknown values then, as in Terraform, they are the only findings. Errors are
// as for [FinalPlan].
func Result(s *tfjson.SchemaBlock, planned, applied cty.Value) ([]Finding, error) {
	schema, err := NewSchema(s)
	if err != nil {
		return nil, err
	}
	return schema.Result(planned, applied)
}

// Result is the function [Result] for this schema.
func (s *Schema) Result(planned, applied cty.Value) (found []Finding, err error) {
	defer safe.Recover(&err, "diffcheck")
	v, err := s.load([]string{"planned", "applied"}, planned, applied)
	if err != nil {
		return nil, err
	}
	c := checker{check: CheckUnknownAfterApply}
	if c.known(v[1]); !c.failed {
		c.check = CheckApplyResult
		c.compatibleBlock(s.root, v[0], v[1])
	}
	return c.result()
}

func (c *checker) known(v *value) {
	if !v.IsKnown() {
		c.say(tfmsg.StillUnknown)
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
		root = tfmsg.Root
	}
	switch {
	case planned.IsNull() && actual.IsNull():
	case planned.IsNull():
		c.say(tfmsg.BecamePresent, root)
	case actual.IsNull():
		c.say(tfmsg.BecameAbsent, root)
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
		c.say(tfmsg.WrongType, convert.MismatchMessage(got, oneMismatch(got, want)))
	}
	if inner := c.found[before:]; len(inner) > 0 && (m.sensitive || planned.marked || actual.marked) {
		cause := sharedCause(inner)
		c.found = c.found[:before]
		c.say(tfmsg.SensitiveChanged).because(cmp.Or(cause, CauseSensitiveHidden))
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
		c.compatibleEntries(planned, actual, tfmsg.BlockKeyVanished, tfmsg.BlockKeyAppeared, recurse)
	case !planned.present() || actual.IsNull():
	case !actual.IsKnown():
		if m.nesting == keyed {
			c.refuse("a map of blocks must not become unknown")
		}
	case m.nesting == set:
		c.correlate(planned, actual, m.inner, recurse)
		if na > np {
			c.say(tfmsg.BlockSetGrew, strconv.Itoa(np), strconv.Itoa(na))
		}
	case np != na:
		c.say(tfmsg.BlockCountChanged, strconv.Itoa(np), strconv.Itoa(na))
	case m.nesting == list:
		for i, p := range planned.members {
			c.within(indexStep(i), func() { recurse(c, p, actual.members[i]) })
		}
	default:
		c.compatibleEntries(planned, actual, nil, nil, recurse)
	}
}

// compatible compares two values whose types are known to conform.
func (c *checker) compatible(planned, actual *value) {
	ty := planned.Type()
	change := difference{before: planned, after: actual}
	np, na := len(planned.members), len(actual.members)
	switch {
	case ty == cty.DynamicPseudoType:
	case !planned.IsKnown():
		if in := planned.Range().Includes(actual.bare()); in.IsKnown() && in.False() {
			c.show(tfmsg.NotAsPromised, actual, planned)
		}
	case planned.IsNull() && actual.IsNull():
	case actual.IsNull():
		c.showOf(change, tfmsg.NowNull, planned)
	case planned.IsNull():
		c.showOf(change, tfmsg.WasNull, actual)
	case !actual.IsKnown():
		c.say(tfmsg.BecameUnknown)
	case !planned.CanIterateElements():
		if !planned.RawEquals(actual.Value) {
			c.showOf(change, tfmsg.ValueChanged, planned, actual)
		}
	case ty.IsSetType():
		c.correlate(planned, actual, nil, (*checker).compatible)
		if na > np {
			c.say(tfmsg.SetGrew, strconv.Itoa(np), strconv.Itoa(na))
		}
	case ty.IsMapType() || ty.IsObjectType():
		c.compatibleEntries(planned, actual, tfmsg.ElementVanished, tfmsg.ElementAppeared, (*checker).compatible)
	default:
		for i := range max(np, na) {
			switch {
			case i >= na:
				c.say(tfmsg.ElementVanished, strconv.Itoa(i))
			case i >= np:
				c.say(tfmsg.ElementAppeared, strconv.Itoa(i))
			default:
				c.within(indexStep(i), func() { c.compatible(planned.members[i], actual.members[i]) })
			}
		}
	}
}

// compatibleEntries compares by key. A nil message is not reported.
func (c *checker) compatibleEntries(planned, actual *value, vanished, appeared *tfmsg.Message, compare func(c *checker, p, a *value)) {
	secret := planned.secret || actual.secret
	for i, k := range planned.keys {
		if a := actual.get(k); a != nil {
			c.within(planned.stepTo(k), func() { compare(c, planned.members[i], a) })
		} else if vanished != nil {
			c.sayKey(vanished, k, secret)
		}
	}
	for _, k := range actual.keys {
		if appeared != nil && planned.get(k) == nil {
			c.sayKey(appeared, k, secret)
		}
	}
}
