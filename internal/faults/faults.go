// Package faults turns many findings into few entries for people. It serves explain and the reports alike.
//
//	var list faults.List
//	list.Add(faults.Symptom{Finding: f.Redacted()})
//	text := list.Text(faults.Style{})
package faults

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// A Symptom is a redacted finding, and what else is known of it.
type Symptom struct {
	diffcheck.Finding
	Trigger Trigger
	// Symptoms of different scopes are never one fault.
	Scope string
	// Site is the line of a crash.
	Site               string
	Doubtful, Replaces bool
	// Remedy, if set, takes the place of the general one.
	Remedy            string
	Edit, Note, Steps string
}

// Blamed says whose code has to change, as far as is known.
func (s Symptom) Blamed() diffcheck.Fault {
	if s.Fault == "" && s.isInProvidersWords() {
		return diffcheck.FaultProvider
	}
	return s.Fault
}

func (s Symptom) isInProvidersWords() bool {
	return s.Check == diffcheck.CheckCrash || s.Check == diffcheck.CheckFailsWhenUnknown
}

// A List groups symptoms as they come, and keeps only what will be shown of them. The zero value is ready.
type List struct {
	// MaxFaults and MaxExamples bound its memory, if they are set.
	MaxFaults, MaxExamples int
	// Total counts all symptoms, and Unseen those of faults past MaxFaults.
	Total, Unseen int

	faults []*Fault
	byLink map[link]*Fault
	// The last instance whose planned action became a replacement, and its fault.
	replaced    string
	replacement *Fault
}

// A Fault is what one change in a provider would fix.
type Fault struct {
	// Symptom is the first.
	Symptom
	// advice depends on the message, which is not kept.
	advice                             diffcheck.Advice
	count                              int
	also, addresses, triggers, effects examples
}

// examples keeps the first text for each key.
type examples struct {
	texts []string
	seen  map[string]bool
	more  bool
}

func (e *examples) add(key string, text func() string, limit int) {
	if e.seen[key] {
		return
	}
	if limit > 0 && len(e.texts) >= limit {
		e.more = true
		return
	}
	if e.seen == nil {
		e.seen = map[string]bool{}
	}
	e.seen[strings.Clone(key)] = true // a substring would keep a large message alive
	e.texts = append(e.texts, strings.Clone(text()))
}

// form is the same for symptoms that read alike but for their resource and their values.
type form struct {
	check                      diffcheck.Check
	tolerated, drift, doubtful bool
	cause                      diffcheck.Cause
	path, site                 string
	message                    *tfmsg.Message
	words                      string // what else tells two messages of one format apart
}

// variable is what differs between two occurrences of one message.
var variable = regexp.MustCompile(`cty\..*|"([^"\\]|\\.)*"|\d+`)

func (s Symptom) form() form {
	f := form{check: s.Check, tolerated: s.Tolerated, drift: s.Drift, doubtful: s.Doubtful, cause: s.Cause, site: s.Site}
	// Terraform reports a reorder once for each index, and for each attribute under it.
	if s.Cause == diffcheck.CauseOrderChanged {
		f.path = tfmsg.OuterList(s.Path)
		return f
	}
	f.path = tfmsg.WithoutIndexes(s.Path)
	// One warning often lists dozens of attributes alike.
	if s.Tolerated {
		f.path = ""
	}
	// A provider shares an attribute among many blocks and resources.
	if s.Check == diffcheck.CheckSchemaBreak {
		f.path = f.path[strings.LastIndex(f.path, ".")+1:]
	}
	f.message = tfmsg.Of(s.Message)
	if f.message.Format == "" || slices.Contains(f.message.Holes, 's') {
		f.words = variable.ReplaceAllString(s.Message[:min(len(s.Message), 200)], "")
	}
	return f
}

// A link is what two symptoms of one fault have in common.
type link struct {
	form                    form
	scope, address, trigger string
	fault                   diffcheck.Fault
	sdk                     diffcheck.SDK
}

func (s Symptom) links() []link {
	trigger := s.Trigger.String()
	alike := link{form: s.form(), scope: s.Scope, trigger: trigger, fault: s.Fault, sdk: s.SDK}
	// The provider's own words say that it is the same line of code.
	if s.isInProvidersWords() {
		alike.trigger = ""
	}
	// One overlooked unknown often spoils several attributes of a resource.
	isOfPlan := s.Check == diffcheck.CheckFinalPlan || s.Check == diffcheck.CheckSkippedUpdate
	if isOfPlan && trigger != "" {
		return []link{alike, {address: s.Address, trigger: trigger, fault: s.Fault}}
	}
	return []link{alike}
}

// Add takes in the next symptom.
func (l *List) Add(s Symptom) {
	l.Total++
	if l.followsReplacement(s) {
		l.replacement.effects.add(s.Path, func() string { return abbreviated(shortened(s.Finding).String()) }, l.MaxExamples)
		return
	}
	l.replacement = nil
	f := l.faultOf(s)
	if f == nil {
		l.Unseen++
		return
	}
	f.count++
	f.Truncated = f.Truncated || s.Truncated
	shape := s.form()
	if s.Cause != diffcheck.CauseOrderChanged {
		shape.path = tfmsg.WithoutIndexes(s.Path)
	}
	f.also.add(fmt.Sprintf("%s %s %s %p %s", shape.check, shape.path, shape.cause, shape.message, shape.words), s.headline, l.MaxExamples)
	f.addresses.add(s.Address, func() string { return s.Address }, l.MaxExamples)
	if len(s.Trigger.Any) > 0 {
		f.triggers.add(s.Trigger.String(), s.Trigger.String, l.MaxExamples)
	}
	if s.Check == diffcheck.CheckFinalPlan && s.Cause == diffcheck.CauseReplacementChanged && s.Path == "" {
		l.replaced, l.replacement = s.Address, f
	}
}

// followsReplacement reports an attribute that an unplanned replacement resets.
// Terraform lists each of them, and they have no fix of their own.
func (l *List) followsReplacement(s Symptom) bool {
	if l.replacement == nil || s.Address != l.replaced || s.Check != diffcheck.CheckFinalPlan {
		return false
	}
	return s.Path != "" && s.Cause != diffcheck.CauseUnknownTags && s.Trigger.String() == l.replacement.Trigger.String()
}

// faultOf returns nil once there are too many faults to keep another.
func (l *List) faultOf(s Symptom) *Fault {
	links := s.links()
	var f *Fault
	for _, known := range links {
		f = cmp.Or(f, l.byLink[known])
	}
	if f == nil && l.MaxFaults > 0 && len(l.faults) == l.MaxFaults {
		return nil
	}
	if f == nil {
		f = &Fault{Symptom: s, advice: s.Advice()}
		f.Message, f.Key, f.Detail = "", "", shortDetail(s.Finding) // they may be large
		l.faults = append(l.faults, f)
	}
	if l.byLink == nil {
		l.byLink = map[link]*Fault{}
	}
	for _, known := range links {
		l.byLink[known] = cmp.Or(l.byLink[known], f)
	}
	return f
}

// Faults returns them in the order in which they are shown.
func (l *List) Faults() []*Fault { return l.faults }

// Rank puts first what costs users most and the provider can mend, and the SDK's faults last.
func (l *List) Rank() {
	slices.SortStableFunc(l.faults, func(a, b *Fault) int { return a.rank() - b.rank() })
}

func (s Symptom) rank() int {
	switch {
	case s.Doubtful:
		return 4
	case s.Replaces:
		return 0
	case s.Blamed() == diffcheck.FaultProvider:
		return 1
	case s.Fault == "":
		return 2
	}
	return 3
}
