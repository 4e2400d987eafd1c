package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
)

const (
	examples    = 5 // of addresses, paths and messages, for each fault
	detailLines = 200
	maxFaults   = 1000
)

// faults groups findings, and keeps only what will be shown of them.
type faults struct {
	groups        []*group
	byFault       map[string]*group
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

var (
	index    = regexp.MustCompile(`\[("([^"\\]|\\.)*"|[^\]]*)\]`)
	variable = regexp.MustCompile(`cty\..*|"([^"\\]|\\.)*"|\d+`)
)

// faultOf is the same for findings that one change in a provider would fix.
func faultOf(f diffcheck.Finding) string {
	steps := strings.Split(index.ReplaceAllString(f.Address, ""), ".")
	for len(steps) > 2 && steps[0] == "module" {
		steps = steps[2:]
	}
	if steps[0] == "data" {
		steps = steps[min(1, len(steps)-1):]
	}
	return fmt.Sprint(f.Check, "|", f.Tolerated, "|", f.Cause, "|", f.Fault, "|", steps[0], "|", index.ReplaceAllString(f.Path, ""), "|",
		variable.ReplaceAllString(f.Message[:min(len(f.Message), 200)], ""))
}

func (p *faults) add(f diffcheck.Finding) {
	p.total++
	// Terraform goes on to report each attribute that the replacement resets. They
	// have no fix of their own.
	if g := p.replacement; g != nil && f.Address == p.replaced && f.Check == diffcheck.CheckFinalPlan && f.Path != "" && f.Cause != diffcheck.CauseUnknownTags {
		g.effects = keep(g.effects, abbreviate(f.String(), false))
		return
	}
	p.replacement = nil
	path := f.Path
	if f.Tolerated {
		f.Path = "" // one warning often lists dozens of attributes alike
	}
	key := faultOf(f)
	if f.Message = abbreviate(f.Message, f.Detail != ""); f.Tolerated {
		f.Message = diffcheck.Finding{Path: path, Message: f.Message}.String()
	}
	g := p.byFault[key]
	if g == nil {
		if len(p.groups) == maxFaults {
			p.unseen++
			return
		}
		g = &group{Finding: f}
		for line := range strings.SplitSeq(f.Detail, "\n") {
			if g.detail = append(g.detail, abbreviate(line, false)); len(g.detail) > detailLines {
				break
			}
		}
		if g.Detail, g.Key = "", ""; p.byFault == nil {
			p.byFault = map[string]*group{}
		}
		p.byFault[key], p.groups = g, append(p.groups, g)
	}
	g.count++
	g.Truncated = g.Truncated || f.Truncated
	g.addresses, g.paths, g.messages = keep(g.addresses, f.Address), keep(g.paths, f.Path), keep(g.messages, f.Message)
	if f.Check == diffcheck.CheckFinalPlan && f.Cause == diffcheck.CauseReplacementChanged {
		p.replaced, p.replacement = f.Address, g
	}
}

func keep(list []string, item string) []string {
	if len(list) > examples || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

var longValue = regexp.MustCompile(`cty\.\w+\(.{40,}?\)( does not|, but now| nor prior| for a| for unknown|$)`)

// abbreviate leaves long values to the detail, which shows what matters in them.
func abbreviate(message string, hasDetail bool) string {
	if hasDetail {
		message = longValue.ReplaceAllString(message, "…$1")
	}
	if len(message) > 400 {
		message = strings.ToValidUTF8(message[:300], "") + " … " + strings.ToValidUTF8(message[len(message)-80:], "")
	}
	return strings.Clone(message) // a substring would keep a large message alive
}
