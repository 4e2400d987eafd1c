// Package baseline is the file of accepted findings. docs/formats.md specifies it.
//
//	file, line, err := baseline.Parse("tfsteady-baseline 2\nacme_site final_plan .rule element-vanished\n")
//	accepted, _ := file.Accepts("acme_site", finding, trigger)
package baseline

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// A Line is what makes two findings the same fault. How it is derived is a stored format.
type Line struct {
	Resource string
	Check    diffcheck.Check
	Path     string
	Kind     tfmsg.Kind
	// Trigger tells apart the findings that have no path. A line without one accepts them all.
	Trigger string
}

// Root is the path of a finding that has none.
const Root = "."

// notCovered is the check of a line that accepts a resource which a sweep did not cover.
const notCovered = "not_covered"

// Terraform prints some map keys as names, and these must not break a line.
var unwritable = regexp.MustCompile(`[^\w.-]`)

func writable(path string) string {
	return unwritable.ReplaceAllString(tfmsg.WithoutIndexes(path), "_")
}

// TriggerOf is a line's trigger for the unknowns that are needed together.
func TriggerOf(names []string) string {
	written := make([]string, len(names))
	for i, name := range names {
		written[i] = writable(name)
	}
	return strings.Join(written, ",")
}

// LineOf returns the line for a finding, without a trigger. It holds no secret key of a map.
func LineOf(resource string, f diffcheck.Finding) Line {
	line := Line{Resource: resource, Check: f.Check, Kind: tfmsg.KindOther}
	line.Path = cmp.Or(writable(cmp.Or(f.RedactedPath, f.Path)), Root)
	// In these two the provider wrote the message.
	if f.Check != diffcheck.CheckCrash && f.Check != diffcheck.CheckFailsWhenUnknown {
		line.Kind = tfmsg.Of(f.Message).Kind
	}
	return line
}

// LinesOf returns the lines that together accept a finding: one for each of its triggers.
func LinesOf(resource string, f diffcheck.Finding, triggers [][]string) (lines []Line) {
	line := LineOf(resource, f)
	if line.Path != Root || len(triggers) == 0 {
		return []Line{line}
	}
	for _, names := range triggers {
		line.Trigger = TriggerOf(names)
		lines = append(lines, line)
	}
	return lines
}

// NotCovered returns the line that accepts that a sweep does not cover a resource.
func NotCovered(resource string) Line {
	return Line{Resource: resource, Check: notCovered, Path: Root, Kind: tfmsg.KindOther}
}

// Accepts reports whether the file accepts a finding, and returns every line that would help to.
func (f *File) Accepts(resource string, finding diffcheck.Finding, triggers [][]string) (bool, []Line) {
	exact := LinesOf(resource, finding, triggers)
	anyTrigger := LineOf(resource, finding)
	// The first release wrote the keys of sensitive maps.
	finding.RedactedPath = ""
	withKeys := LineOf(resource, finding)

	lacksOne := slices.ContainsFunc(exact, func(line Line) bool { return !f.Has(line) })
	return !lacksOne || f.Has(anyTrigger) || f.Has(withKeys), append(exact, anyTrigger, withKeys)
}

func (l Line) String() string {
	return strings.TrimSpace(strings.Join([]string{l.Resource, string(l.Check), l.Path, string(l.Kind), l.Trigger}, " "))
}

// Compare orders lines as the file does.
func (l Line) Compare(other Line) int {
	return cmp.Or(
		cmp.Compare(l.Resource, other.Resource),
		cmp.Compare(l.Check, other.Check),
		cmp.Compare(l.Path, other.Path),
		cmp.Compare(l.Kind, other.Kind),
		cmp.Compare(l.Trigger, other.Trigger),
	)
}

// Comments are what an author has written above and beside a line.
type Comments struct {
	Above  []string
	Beside string
}

// A File is a set of lines. The zero value is an empty one.
type File struct {
	Lines map[Line]Comments
	// Header and End have the comments of the first line, and those after the last.
	Header, End Comments
}

// Add puts a line in, unless it is there.
func (f *File) Add(line Line, comments Comments) {
	if f.Lines == nil {
		f.Lines = map[Line]Comments{}
	}
	if !f.Has(line) {
		f.Lines[line] = comments
	}
}

// Has reports whether the file has that very line.
func (f *File) Has(line Line) bool {
	_, has := f.Lines[line]
	return has
}

// Sorted returns the lines in their order.
func (f *File) Sorted() []Line { return slices.SortedFunc(maps.Keys(f.Lines), Line.Compare) }
