package diffcheck

import (
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// Plan checks a provider's plan against the configuration and the prior state,
// which is null for a new resource: "Provider produced invalid plan".
//
// The error names the path of a malformed schema, of a value that does not fit
// it, or of an input on which Terraform would crash: a null map of blocks, or a
// null element of a nested list or map attribute that the plan changes.
func Plan(s *tfjson.SchemaBlock, prior, config, planned cty.Value) ([]Finding, error) {
	schema, err := NewSchema(s)
	if err != nil {
		return nil, err
	}
	return schema.Plan(prior, config, planned)
}

// Plan is the function [Plan] for this schema.
func (s *Schema) Plan(prior, config, planned cty.Value) (found []Finding, err error) {
	defer safe.Recover(&err, "diffcheck")
	v, err := s.load([]string{"prior", "configured", "planned"}, prior, config, planned)
	if err != nil {
		return nil, err
	}
	c := checker{check: CheckInvalidPlan}
	c.validBlock(s.root, triple{v[0], v[1], v[2]})
	return c.result()
}

// triple is one position in the three values. prior is never nil.
type triple struct{ prior, config, planned *value }

// element pairs a configured and a planned element with the prior one, if any.
func (t triple) element(m *member, prior, config, planned *value) triple {
	if prior == nil {
		prior = t.prior.standIn(cty.NullVal(m.inner.ty))
	}
	return triple{prior, config, planned}
}

// disagreement is the difference between the plan and the configuration.
func (t triple) disagreement() difference { return difference{before: t.config, after: t.planned} }

func (c *checker) validBlock(o *object, t triple) {
	switch {
	case t.planned.IsNull() && t.config.IsNull():
	case t.planned.IsNull():
		c.say(tfmsg.PlannedAbsent)
	case t.config.IsNull():
		c.say(tfmsg.PlannedPresent)
	default:
		c.validMembers(o, t)
	}
}

func (c *checker) validMembers(o *object, t triple) {
	for _, m := range o.members {
		c.within(step{name: m.name}, func() {
			if t := (triple{t.prior.attr(m), t.config.attr(m), t.planned.attr(m)}); m.isBlock {
				c.validBlocks(m, t)
			} else {
				c.validAttribute(m, t)
			}
		})
	}
}

func (c *checker) validBlocks(m *member, t triple) {
	np, nc := len(t.planned.members), len(t.config.members)
	asObject := m.nesting == keyed && t.planned.Type().IsObjectType()
	switch {
	case same(t.planned, t.config, true):
	case !t.config.IsKnown():
		c.show(tfmsg.UnknownDynamicBlock, t.planned)
	case !t.planned.IsKnown():
		c.say(tfmsg.UnknownBlocks)
	case m.isObject():
		c.validBlock(m.inner, t)
	case t.planned.IsNull():
		c.sayOf(t.disagreement(), tfmsg.NullBlocks, string(m.nesting))
	case m.nesting == set:
		for _, p := range t.planned.members {
			if !p.IsKnown() {
				c.within(stepInto(p), func() { c.say(tfmsg.UnknownBlock) })
			}
		}
	case m.nesting == keyed && t.config.IsNull():
		c.refuse("a map of blocks must not be null in the configuration")
	case np != nc && !asObject:
		c.say(tfmsg.BlockCountDisagrees, strconv.Itoa(np), strconv.Itoa(nc))
	case m.nesting == list:
		for i, p := range t.planned.members {
			c.within(indexStep(i), func() { c.validElement(m, t.element(m, t.prior.index(i), t.config.members[i], p)) })
		}
	default:
		c.validBlockMap(m, t, asObject)
	}
}

func (c *checker) validElement(m *member, t triple) {
	if t.planned.IsKnown() {
		c.validBlock(m.inner, t)
	} else {
		c.say(tfmsg.UnknownBlock)
	}
}

func (c *checker) validBlockMap(m *member, t triple, asObject bool) {
	secret := t.planned.secret || t.config.secret
	for i, k := range t.planned.keys {
		p, config := t.planned.members[i], t.config.get(k)
		if config == nil && asObject {
			c.sayKey(tfmsg.BlockKeyUnwanted, k, secret)
			continue
		}
		c.within(step{name: k, isKey: !asObject, secret: secret}, func() {
			if config == nil && p.IsKnown() {
				c.sayKey(tfmsg.BlockKeyUnwanted, k, secret)
			} else {
				c.validElement(m, t.element(m, t.prior.get(k), config, p))
			}
		})
	}
	c.unplannedKeys(tfmsg.BlockKeyUnplanned, t)
}

func (c *checker) unplannedKeys(message *tfmsg.Message, t triple) {
	for _, k := range t.config.keys {
		if t.planned.get(k) == nil {
			c.sayKey(message, k, t.planned.secret || t.config.secret)
		}
	}
}

func (c *checker) validAttribute(m *member, t triple) {
	asConfigured := same(t.planned, t.config, false)
	asStored := !t.prior.IsNull() && !t.config.IsNull() && same(t.planned, t.prior, false)
	unconfigured := t.config.IsNull() && !t.planned.IsNull()
	switch {
	case asConfigured, asStored, m.writeOnly && t.planned.IsNull():
	case m.writeOnly:
		c.say(tfmsg.PlannedWriteOnly)
	case m.computed && (!m.optional || t.config.IsNull()):
	case unconfigured && m.sensitive:
		c.say(tfmsg.SensitiveNotComputed)
	case unconfigured:
		c.show(tfmsg.NotComputedValue, t.planned)
	case m.inner != nil:
		c.validNested(m, t)
	case t.prior.IsNull() && m.sensitive:
		c.sayOf(t.disagreement(), tfmsg.SensitiveNotConfig)
	case t.prior.IsNull():
		c.showOf(t.disagreement(), tfmsg.NotConfig, t.planned, t.config)
	case m.sensitive:
		c.sayOf(t.disagreement(), tfmsg.SensitiveNotConfigNorPrior)
	default:
		c.showOf(t.disagreement(), tfmsg.NotConfigNorPrior, t.planned, t.config, t.prior)
	}
}

func (c *checker) validNested(m *member, t triple) {
	switch {
	case t.planned.IsNull() && t.config.IsNull():
		return
	case t.planned.IsNull():
		c.sayOf(t.disagreement(), tfmsg.PlannedAbsent)
		return
	case !t.planned.IsKnown():
		c.say(tfmsg.PlannedUnknown)
		return
	case m.isObject():
		c.validMembers(m.inner, t)
		return
	}
	np, nc := t.planned.bare().Length(), t.config.bare().Length()
	agree := np.IsKnown() && nc.IsKnown() && np.RawEquals(nc)
	if m.nesting == set {
		in := np.Range().Includes(nc)
		agree = !in.IsKnown() || in.True()
	}
	if !agree {
		c.say(tfmsg.CountDisagrees, np.GoString(), nc.GoString())
	}
	if !agree || m.nesting == set {
		return
	}
	if !t.config.IsKnown() && len(t.planned.members) > 0 {
		c.refuse("a nested attribute must not be planned as known while its configuration is unknown")
		return
	}
	secret := t.planned.secret || t.config.secret
	for i, p := range t.planned.members {
		s, prior, config := indexStep(i), t.prior.index(i), t.config.index(i)
		if m.nesting == keyed {
			k := t.planned.keys[i]
			s, prior, config = step{name: k, secret: secret}, t.prior.get(k), t.config.get(k)
		}
		if config == nil {
			c.sayKey(tfmsg.MapKeyUnwanted, s.name, secret)
			continue
		}
		c.within(s, func() {
			if p.IsNull() || config.IsNull() {
				c.refuse("an element of a nested attribute must not be null")
			} else {
				c.validMembers(m.inner, t.element(m, prior, config, p))
			}
		})
	}
	c.unplannedKeys(tfmsg.MapKeyUnplanned, t)
}
