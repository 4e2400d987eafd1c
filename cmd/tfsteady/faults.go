package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

const (
	examples    = 5 // of addresses, paths and messages, for each fault
	detailLines = 200
	maxFaults   = 1000
)

// faults groups findings, and keeps only what will be shown of them.
type faults struct {
	groups        []*group
	byFault       map[faultKey]*group
	total, unseen int

	// The last instance whose planned action became a replacement, and its group.
	replaced    string
	replacement *group
}

type group struct {
	diffcheck.Finding
	count                                       int
	addresses, paths, messages, effects, detail []string // one more than is shown, if there are more
}

// faultKey is the same for findings that one change in a provider would fix.
type faultKey struct {
	check              diffcheck.Check
	tolerated, drift   bool
	cause              diffcheck.Cause
	fault              diffcheck.Fault
	resourceType, path string
	message            *tfmsg.Message
	words              string // what else tells two messages of one format apart
}

// variable is what differs between two occurrences of one message.
var variable = regexp.MustCompile(`cty\..*|"([^"\\]|\\.)*"|\d+`)

func keyOf(f diffcheck.Finding) faultKey {
	key := faultKey{check: f.Check, tolerated: f.Tolerated, drift: f.Drift, cause: f.Cause, fault: f.Fault, resourceType: resourceType(f.Address)}
	// Terraform reports a reorder once for each index, and for each attribute under it.
	if f.Cause == diffcheck.CauseOrderChanged {
		key.path = tfmsg.OuterList(f.Path)
		return key
	}
	// One warning often lists dozens of attributes alike.
	if !f.Tolerated {
		key.path = tfmsg.WithoutIndexes(f.Path)
	}
	key.message = tfmsg.Of(f.Message)
	if key.message.Format == "" || slices.Contains(key.message.Holes, 's') {
		key.words = variable.ReplaceAllString(f.Message[:min(len(f.Message), 200)], "")
	}
	return key
}

func resourceType(address string) string {
	steps := strings.Split(tfmsg.WithoutIndexes(address), ".")
	for len(steps) > 2 && steps[0] == "module" {
		steps = steps[2:]
	}
	if steps[0] == "data" && len(steps) > 1 {
		return steps[1]
	}
	return steps[0]
}

func (p *faults) add(f diffcheck.Finding) {
	p.total++
	if p.followsReplacement(f) {
		p.replacement.effects = keep(p.replacement.effects, abbreviate(f.String()))
		return
	}
	p.replacement = nil
	g := p.groupOf(f)
	if g == nil {
		p.unseen++
		return
	}
	message := f.Message
	if f.Detail != "" {
		message = longValue.ReplaceAllString(message, "…$1") // the detail shows what matters in it
	}
	message = abbreviate(message)
	if f.Tolerated {
		message = diffcheck.Finding{Path: f.Path, Message: message}.String()
	} else {
		g.paths = keep(g.paths, f.Path)
	}
	g.count++
	g.Truncated = g.Truncated || f.Truncated
	g.addresses = keep(g.addresses, f.Address)
	g.messages = keep(g.messages, message)
	if f.Check == diffcheck.CheckFinalPlan && f.Cause == diffcheck.CauseReplacementChanged {
		p.replaced, p.replacement = f.Address, g
	}
}

// followsReplacement reports an attribute that an unplanned replacement resets.
// Terraform lists each of them, and they have no fix of their own.
func (p *faults) followsReplacement(f diffcheck.Finding) bool {
	return p.replacement != nil && f.Address == p.replaced && f.Check == diffcheck.CheckFinalPlan &&
		f.Path != "" && f.Cause != diffcheck.CauseUnknownTags
}

// groupOf returns nil once there are too many faults to keep another.
func (p *faults) groupOf(f diffcheck.Finding) *group {
	key := keyOf(f)
	if g := p.byFault[key]; g != nil || len(p.groups) == maxFaults {
		return g
	}
	g := &group{Finding: f}
	g.Message, g.Detail, g.Key = "", "", "" // they may be large
	for line := range strings.SplitSeq(f.Detail, "\n") {
		g.detail = append(g.detail, abbreviate(line))
		if len(g.detail) > detailLines {
			break
		}
	}
	if p.byFault == nil {
		p.byFault = map[faultKey]*group{}
	}
	p.byFault[key] = g
	p.groups = append(p.groups, g)
	return g
}

func keep(list []string, item string) []string {
	if len(list) > examples || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

var longValue = regexp.MustCompile(`cty\.\w+\(.{40,}?\)( does not|, but now| nor prior| for a| for unknown|$)`)

func abbreviate(message string) string {
	if len(message) > 400 {
		message = strings.ToValidUTF8(message[:300], "") + " … " + strings.ToValidUTF8(message[len(message)-80:], "")
	}
	return strings.Clone(message) // a substring would keep a large message alive
}
