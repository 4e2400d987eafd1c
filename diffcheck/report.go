package diffcheck

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// step is one of .name, ["name"], [index] or a literal.
type step struct {
	name, literal          string
	index                  int
	isKey, isIndex, secret bool
}

type path []step

func indexStep(i int) step { return step{index: i, isIndex: true} }

func (v *value) stepTo(key string) step {
	return step{name: key, isKey: v.Type().IsMapType(), secret: v.secret && v.Type().IsMapType()}
}

// stepInto is how Terraform prints the way to a set's element.
func stepInto(element *value) step {
	if !element.IsKnown() {
		return step{literal: "[(not yet known)]"}
	}
	return step{literal: "[...]"}
}

func (p path) format(redact bool) string {
	var b strings.Builder
	for _, s := range p {
		switch {
		case s.secret && redact:
			b.WriteString("[" + secretname.Mask + "]")
		case s.literal != "":
			b.WriteString(s.literal)
		case s.isIndex:
			b.WriteString("[" + strconv.Itoa(s.index) + "]")
		case s.isKey:
			b.WriteString("[" + strconv.Quote(s.name) + "]")
		default:
			b.WriteString("." + s.name)
		}
	}
	return b.String()
}

// checker collects findings as it walks.
type checker struct {
	check Check
	at    path
	found []Finding
	err   error

	// A quiet checker only wants to know whether there is a finding.
	quiet, failed bool
}

func (c *checker) within(s step, f func()) {
	if c.quiet && c.failed {
		return
	}
	c.at = append(c.at, s)
	f()
	c.at = c.at[:len(c.at)-1]
}

// refuse records an input on which Terraform itself would crash.
func (c *checker) refuse(problem string) {
	c.failed = true
	if c.err == nil {
		c.err = fmt.Errorf("diffcheck: %s", Finding{Path: c.at.format(true), Message: problem})
	}
}

func (c *checker) result() ([]Finding, error) {
	if c.err != nil {
		return nil, c.err
	}
	markReorders(c.found)
	return c.found, nil
}

// difference is the two values that a message is about, whether it prints them or not.
type difference struct{ before, after *value }

// say reports a message that holds no value. The caller may add to the result.
func (c *checker) say(m *tfmsg.Message, holes ...string) *Finding {
	return c.sayOf(difference{}, m, holes...)
}

func (c *checker) sayOf(d difference, m *tfmsg.Message, holes ...string) *Finding {
	c.failed = true
	if c.quiet {
		return &Finding{}
	}
	f := Finding{Check: c.check, Path: c.at.format(false), Message: m.Text(holes...)}
	if redacted := c.at.format(true); redacted != f.Path {
		f.RedactedPath = redacted
	}
	evidence := tfmsg.Evidence{Check: tfmsg.Check(c.check), Path: f.Path, Holes: holes, Before: d.before.evidence(), After: d.after.evidence()}
	f.because(Cause(m.Cause(evidence)))
	c.found = append(c.found, f)
	return &c.found[len(c.found)-1]
}

// sayKey reports a message that quotes a key of a map.
func (c *checker) sayKey(m *tfmsg.Message, key string, secret bool) {
	f := c.say(m, strconv.Quote(key))
	if secret {
		f.RedactedMessage = m.Text(secretname.Mask)
	}
}

// show reports a message that prints values.
func (c *checker) show(m *tfmsg.Message, values ...*value) *Finding {
	return c.showOf(difference{}, m, values...)
}

func (c *checker) showOf(d difference, m *tfmsg.Message, values ...*value) *Finding {
	if c.quiet {
		return c.say(m)
	}
	// What is marked on one side is the same secret on the other.
	marked := slices.ContainsFunc(values, func(v *value) bool { return v.marked })
	shown, redacted := make([]string, len(values)), make([]string, len(values))
	for i, v := range values {
		shown[i] = v.bare().GoString()
		switch {
		case marked && !v.IsNull():
			redacted[i] = secretname.Mask
		case v.holdsSecret:
			redacted[i] = v.redacted()
		default:
			redacted[i] = shown[i]
		}
	}
	f := c.sayOf(d, m, shown...)
	if text := m.Text(redacted...); text != f.Message {
		f.RedactedMessage = text
	}
	return f
}

// redacted is cty's Go syntax, less the secrets.
func (v *value) redacted() string {
	switch {
	case !v.holdsSecret || v.IsNull():
		return v.GoString()
	case v.secret:
		return secretname.Mask
	}
	members := make([]string, len(v.members))
	for i, e := range v.members {
		members[i] = e.redacted()
		if v.keys != nil {
			members[i] = strconv.Quote(v.keys[i]) + ":" + members[i]
		}
	}
	open := "cty.TupleVal([]cty.Value{"
	switch ty := v.Type(); {
	case ty.IsObjectType():
		open = "cty.ObjectVal(map[string]cty.Value{"
	case ty.IsMapType():
		open = "cty.MapVal(map[string]cty.Value{"
	case ty.IsListType():
		open = "cty.ListVal([]cty.Value{"
	case ty.IsSetType():
		open = "cty.SetVal([]cty.Value{"
	}
	return open + strings.Join(members, ", ") + "})"
}
