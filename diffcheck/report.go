package diffcheck

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/idnorm"
)

const hidden = "(sensitive value)"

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
			b.WriteString("[" + hidden + "]")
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
	if c.failed = true; c.err == nil {
		c.err = fmt.Errorf("diffcheck: %s", Finding{Path: c.at.format(true), Message: problem})
	}
}

func (c *checker) result() ([]Finding, error) {
	if c.err != nil {
		return nil, c.err
	}
	return c.found, nil
}

// say reports a message that holds no value. The caller may add to the result.
func (c *checker) say(message string) *Finding {
	if c.failed = true; c.quiet {
		return &Finding{}
	}
	f := Finding{Check: c.check, Path: c.at.format(false), Message: message}
	if redacted := c.at.format(true); redacted != f.Path {
		f.RedactedPath = redacted
	}
	c.found = append(c.found, f)
	return &c.found[len(c.found)-1]
}

// sayKey reports a message that quotes a key of a map.
func (c *checker) sayKey(format, key string, secret bool) *Finding {
	f := c.say(fmt.Sprintf(format, strconv.Quote(key)))
	if secret {
		f.RedactedMessage = fmt.Sprintf(format, hidden)
	}
	return f
}

// show reports a message that prints values.
func (c *checker) show(format string, values ...*value) *Finding {
	if c.quiet {
		return c.say("")
	}
	// What is marked on one side is the same secret on the other.
	marked := slices.ContainsFunc(values, func(v *value) bool { return v.marked })
	shown, redacted := make([]any, len(values)), make([]any, len(values))
	for i, v := range values {
		shown[i] = v.bare().GoString()
		switch redacted[i] = shown[i]; {
		case marked && !v.IsNull():
			redacted[i] = hidden
		case v.holdsSecret:
			redacted[i] = v.redacted()
		}
	}
	f := c.say(fmt.Sprintf(format, shown...))
	if text := fmt.Sprintf(format, redacted...); text != f.Message {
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
		return hidden
	}
	members := make([]string, len(v.members))
	for i, e := range v.members {
		if members[i] = e.redacted(); v.keys != nil {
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

// because sets the cause. Null against empty may also be the work of the SDK.
func (f *Finding) because(cause Cause) {
	if f.Cause = cause; cause != "" && cause != CauseNullVsEmpty {
		f.Fault = FaultProvider
	}
}

// causeOf names the difference between two values, if it is one of the telling kinds.
func causeOf(a, b *value) Cause {
	switch {
	case a.IsNull() && b.isEmpty(), a.isEmpty() && b.IsNull():
		return CauseNullVsEmpty
	case a.present() && b.present() && a.Type() == cty.String && b.Type() == cty.String:
		if x, y := a.AsString(), b.AsString(); x != y && idnorm.Equal(x, y) {
			return CauseLetterCase
		}
	}
	return ""
}

func (v *value) isEmpty() bool {
	if v.present() && v.Type() == cty.String {
		return v.AsString() == ""
	}
	return v.present() && v.CanIterateElements() && len(v.members) == 0
}

// sharedCause is the cause of all the findings, if they have the same one.
func sharedCause(found []Finding) Cause {
	if len(found) == 0 || slices.ContainsFunc(found, func(f Finding) bool { return f.Cause != found[0].Cause }) {
		return ""
	}
	return found[0].Cause
}
