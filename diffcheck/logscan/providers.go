package logscan

import (
	"regexp"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// This file reads the diagnostics that name their resource above their text:
//
//	Error: Missing Resource State After Create
//	  with acme_share.docs,
//	  on main.tf line 12, …
//	The Terraform Provider unexpectedly returned no resource state after …

var withAddress = regexp.MustCompile(`with ?(` + addressPattern + `),`)

// addressIn returns the last one in [from, to), or "".
func (t *text) addressIn(from, to int) string {
	found := withAddress.FindAllStringSubmatch(t.prose(from, to), -1)
	if found == nil {
		return ""
	}
	return withoutItalics(found[len(found)-1][1])
}

// headerSize is the most that lies between a diagnostic's heading and its text.
const headerSize = 1024

const noStateHeading = "MissingResourceStateAfter"

func absentObject(address string) []diffcheck.Finding {
	return []diffcheck.Finding{{Check: diffcheck.CheckApplyResult, Address: address, Cause: diffcheck.CauseObjectAbsent, Fault: diffcheck.FaultProvider}}
}

// readNoState reads the framework's error for a Create or an Update that has stored nothing.
func (t *text) readNoState(done, at int) message {
	m := message{start: max(done, at-headerSize), end: at + len(noState), exact: true}
	m.findings = absentObject(t.addressIn(m.start, at))
	return m
}

func (t *text) readNoStateHeading(at int) message {
	from := at + len(noStateHeading)
	next := t.next(startsAndHeadings, from, from+headerSize)
	if t.has(next, noState) {
		return t.readNoState(at, next)
	}
	// A log repeats the heading, with no address under it.
	end := t.find(from, next, "Error:", "Warning:")
	m := message{start: at, end: from, exact: true, heading: true, open: next == len(t.squeezed)}
	if address := t.addressIn(from, end); address != "" {
		m.findings, m.heading = absentObject(address), false
		m.findings[0].Truncated = true
	}
	return m
}

var ephemeralType = regexp.MustCompile(`provider for ([\w.-]+)$`)

// readEphemeral reads "The provider for TYPE produced an inconsistent result: PATH: MESSAGE".
func (t *text) readEphemeral(done, at int) message {
	m := t.readProblem(diffcheck.CheckInvalidObject, at+len(ephemeral), false).message()
	m.start, m.exact = max(done, at-headerSize), true
	address := t.addressIn(m.start, at)
	if found := ephemeralType.FindStringSubmatch(t.prose(m.start, at)); found != nil && address == "" {
		address = found[1]
	}
	m.address(address)
	m.findings[0].Fault = diffcheck.FaultProvider
	return m
}

var functionName = regexp.MustCompile(`provider::[\w-]+::\w+`)

// readImpure reads the error for a function whose result has changed between plan and apply.
func (t *text) readImpure(done, at int) message {
	m := message{start: max(done, at-headerSize), end: at + len(impure), exact: true}
	f := diffcheck.Finding{Check: diffcheck.CheckInvalidObject, Message: tfmsg.FunctionChanged}
	// Otherwise it is file() or its kin, and the file has changed.
	if names := functionName.FindAllString(t.prose(m.start, at), -1); names != nil {
		f.Address, f.Fault = names[len(names)-1], diffcheck.FaultProvider
	}
	m.findings = []diffcheck.Finding{f}
	return m
}
