package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// A rupture is one kind of change in a schema, and the way around it.
type rupture struct{ message, remedy string }

var (
	typeRemoved  = rupture{"the type is removed", "Keep it and deprecate it until a major release. Let its successor take its objects over with a state mover."}
	removed      = rupture{"it is removed", "Keep it and deprecate it until a major release."}
	required     = rupture{"it is now required", "Keep it optional, with the old behaviour when it is unset."}
	readOnly     = rupture{"it is now read-only", "Keep it Optional and deprecate it until a major release."}
	otherType    = rupture{"it has another type", "Keep its type, and add the new form under another name. In a major release, add a state upgrader."}
	otherNesting = rupture{"it is nested in another way", "Keep its nesting, and add the new form under another name. In a major release, add a state upgrader."}
	tighter      = rupture{"it takes fewer or needs more elements", "Keep the old limits, and warn of the new ones until a major release."}
	notComputed  = rupture{"it is no longer computed", "Keep it Computed, or each state that holds the server's value plans to remove that."}
	notSensitive = rupture{"it is no longer sensitive", "Keep it Sensitive, or plans start to print it."}
	sensitive    = rupture{"it is now sensitive", "Say so in the release notes: each output of it now needs sensitive = true."}
	writeOnly    = rupture{"it is now write-only", "Keep it as it is, and add a write-only twin under another name."}
	lowerVersion = rupture{"its schema version is lower", "Keep the version: Terraform refuses a state that is newer than the schema."}
)

// A schemaBreak lies at a slot of the old schema, or in one that holds what is new.
type schemaBreak struct {
	rupture
	slot   *draft.Shape
	path   string
	detail string
}

func breakAt(slot *draft.Shape, kind rupture, detail string) schemaBreak {
	return schemaBreak{rupture: kind, slot: slot, path: "." + slot.Path(), detail: detail}
}

// breaksIn compares two objects. isSettable is false within what only the provider sets.
func breaksIn(old, next *draft.Shape, isSettable bool) (found []schemaBreak) {
	for _, before := range old.Members {
		after := next.Member(before.Name)
		if after == nil {
			found = append(found, breakAt(before, removed, ""))
			continue
		}
		found = append(found, breaksOf(before, after, isSettable)...)
	}
	for _, after := range next.Members {
		if isSettable && after.Required && old.Member(after.Name) == nil {
			found = append(found, schemaBreak{rupture: required, slot: old, path: "." + after.Path(), detail: "it is new"})
		}
	}
	return found
}

func breaksOf(before, after *draft.Shape, isSettable bool) (found []schemaBreak) {
	wasSettable := isSettable && before.Settable
	if wasSettable && !after.Settable {
		return []schemaBreak{breakAt(before, readOnly, "")}
	}
	if !sameForm(before, after) {
		kind := otherType
		if before.Block || after.Block {
			kind = otherNesting
		}
		return []schemaBreak{breakAt(before, kind, "from "+form(before)+" to "+form(after))}
	}
	if wasSettable && before.Block != after.Block && (!before.Block || !after.AcceptsBlocks()) {
		return []schemaBreak{breakAt(before, otherNesting, "from "+form(before)+" to "+form(after))}
	}
	if before.HasOwnFlags() && after.HasOwnFlags() {
		found = flagBreaks(before, after, isSettable)
	}
	for before.Elem != nil {
		before, after = before.Elem, after.Elem
	}
	return append(found, breaksIn(before, after, wasSettable)...)
}

func flagBreaks(before, after *draft.Shape, isSettable bool) (found []schemaBreak) {
	if isSettable && after.Required && !before.Required {
		found = append(found, schemaBreak{rupture: required, slot: before.Parent, path: "." + before.Path()})
	} else if before.Computed && !after.Computed && !after.Block && !after.Required {
		// The protocol does not say whether a block is computed.
		found = append(found, breakAt(before, notComputed, ""))
	}
	needsMore := after.Min > max(before.Min, 1)
	takesFewer := after.Max > 0 && (before.Max == 0 || after.Max < before.Max)
	if isSettable && before.Block && (needsMore || takesFewer) {
		found = append(found, breakAt(before, tighter, "from "+sizes(before)+" to "+sizes(after)))
	}
	if before.Sensitive && !after.Sensitive {
		found = append(found, breakAt(before, notSensitive, ""))
	}
	if after.Sensitive && !before.Sensitive {
		found = append(found, breakAt(before, sensitive, ""))
	}
	if after.WriteOnly && !before.WriteOnly {
		found = append(found, breakAt(before, writeOnly, ""))
	}
	return found
}

func sizes(s *draft.Shape) string {
	if s.Max == 0 {
		return fmt.Sprint(s.Min, " or more")
	}
	return fmt.Sprint(s.Min, "–", s.Max)
}

// sameForm looks no further than the objects within.
func sameForm(before, after *draft.Shape) bool {
	if after.TakesAnyType() {
		return before.Kind == draft.Leaf
	}
	if before.Kind != after.Kind || before.TakesAnyType() {
		return false
	}
	if before.Elem != nil {
		return sameForm(before.Elem, after.Elem)
	}
	return before.Kind == draft.Object || before.Type.Equals(after.Type)
}

var collections = map[draft.Kind]string{draft.List: "list of ", draft.Set: "set of ", draft.Map: "map of "}

func form(s *draft.Shape) string {
	switch {
	case s.Elem != nil:
		return collections[s.Kind] + form(s.Elem)
	case s.Block:
		return "block"
	case s.TakesAnyType():
		return "any type"
	}
	return s.Type.FriendlyName()
}

// A subject is a resource type, a data source or the provider's block.
type subject struct {
	address   string
	blockType string
	labels    []string
	root      *draft.Shape
}

// schemaBreaks compares the subject's schemas. next is nil if it is gone.
func (s subject) schemaBreaks(old, next *tfschema.Schema) []schemaBreak {
	if next == nil {
		return []schemaBreak{{rupture: typeRemoved, slot: s.root}}
	}
	nextRoot, _ := draft.Root(next.Block)
	found := breaksIn(s.root, nextRoot, true)
	if s.blockType == "resource" && next.Version < old.Version {
		found = append(found, schemaBreak{rupture: lowerVersion, slot: s.root, detail: fmt.Sprint("from ", old.Version, " to ", next.Version)})
	}
	return found
}

// finding has no case yet.
func (s subject) finding(b schemaBreak) survey.Finding {
	return survey.Finding{Remedy: b.remedy, Finding: diffcheck.Finding{
		Check: diffcheck.CheckSchemaBreak, Address: s.address, Path: b.path, Message: b.message, Detail: b.detail, Fault: diffcheck.FaultProvider,
	}}
}

// using returns HCL in which the break shows: d with the slot set, or with an output that reads it.
func (s subject) using(b schemaBreak, d *draft.Draft, g *generate.Generator) string {
	top, isSettable := b.slot, b.slot.Settable
	for top.Parent != nil && top.Parent != s.root {
		top = top.Parent
		isSettable = isSettable && top.Settable
	}
	if isSettable && b.rupture != notComputed {
		d = g.Including(d, b.slot)
	}
	text := d.HCL(s.blockType, s.labels...)
	needsOutput := !isSettable || b.rupture == sensitive || b.rupture == notSensitive
	if needsOutput && s.blockType != "provider" {
		text += fmt.Sprintf("\noutput \"used\" {\n  value     = %s.%s\n  sensitive = %t\n}\n", s.address, top.Name, b.rupture == notSensitive)
	}
	return text
}

// otherSchemas compares those of the provider's block and of its data sources.
func (r releases) otherSchemas() (found []survey.Finding, _ error) {
	name := cmp.Or(append(prefixes(r.old.Schemas), "provider")...)
	compare := func(s subject, old, next tfschema.Lazy) error {
		before, after, err := both(old, next)
		if err != nil {
			return err
		}
		s.root, _ = draft.Root(before.Block)
		g := generate.New(s.root, nil)
		for _, b := range s.schemaBreaks(before, after) {
			f := s.finding(b)
			f.Case = inBothReleases(s.using(b, g.Minimal(s.root, 0), g))
			f.Shown = f.Case // it holds only guesses
			found = append(found, f)
		}
		return nil
	}
	errs := []error{compare(subject{address: config.DefaultProvider, blockType: "provider", labels: []string{name}}, r.old.Schemas.Own, r.next.Schemas.Own)}
	for _, typeName := range slices.Sorted(maps.Keys(r.old.Schemas.DataSources)) {
		s := subject{address: "data." + typeName + "." + label, blockType: "data", labels: []string{typeName, label}}
		errs = append(errs, compare(s, r.old.Schemas.DataSources[typeName], r.next.Schemas.DataSources[typeName]))
	}
	return found, errors.Join(errs...)
}

// both returns nil for a type that the new release lacks.
func both(old, next tfschema.Lazy) (before, after *tfschema.Schema, err error) {
	before, err = old()
	if err != nil || next == nil {
		return before, nil, err
	}
	after, err = next()
	return before, after, err
}

func inBothReleases(text string) survey.Case {
	return survey.Case{Steps: []survey.Step{{Config: text, Release: 1}, {Config: text, Release: 2}}}
}
