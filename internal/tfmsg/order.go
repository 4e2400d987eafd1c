package tfmsg

import (
	"regexp"
	"strings"
)

var (
	anyIndex  = regexp.MustCompile(`\[("([^"\\]|\\.)*"|[^\]]*)\]`)
	listIndex = regexp.MustCompile(`\["([^"\\]|\\.)*"\]|\[\d+\]`)
)

// WithoutIndexes turns `.rule[0].tags["a"]` into ".rule.tags". It suits addresses too.
func WithoutIndexes(path string) string { return anyIndex.ReplaceAllString(path, "") }

// A Problem is one "PATH: MESSAGE".
type Problem struct{ Path, Message string }

// inList is one way to read a path: as a place within an element of a list.
type inList struct{ list, within string }

// lists returns each such reading, the outermost first.
func lists(path string) (all []inList) {
	for _, span := range listIndex.FindAllStringIndex(path, 16) {
		if path[span[0]+1] != '"' {
			all = append(all, inList{list: path[:span[0]], within: path[span[1]:]})
		}
	}
	return all
}

// InList reports whether a path leads into a list, so that [Reordered] may pick it.
func InList(path string) bool { return len(lists(path)) > 0 }

// OuterList returns a path up to its first list index.
func OuterList(path string) string {
	if all := lists(path); len(all) > 0 {
		return all[0].list
	}
	return path
}

// Reordered picks the problems of one resource that a list's new order explains.
// Terraform prints one for each index. They belong together if each value that left
// a place in one element came to the same place in another.
func Reordered(problems []Problem) []bool {
	type entry struct {
		inList
		value string
	}
	balance := map[entry]int{}
	changed := map[string]bool{}
	for _, p := range problems {
		before, after, ok := sides(p.Message)
		if !ok || before == after {
			continue
		}
		for _, at := range lists(p.Path) {
			balance[entry{inList: at, value: before}]++
			balance[entry{inList: at, value: after}]--
			changed[at.list] = true
		}
	}
	for e, n := range balance {
		if n != 0 {
			delete(changed, e.list)
		}
	}
	picked := make([]bool, len(problems))
	if len(changed) == 0 {
		return picked
	}
	for i, p := range problems {
		for _, at := range lists(p.Path) {
			picked[i] = picked[i] || changed[at.list]
		}
	}
	return picked
}

// sides returns the two values of a message, without the spaces that pasting changes.
func sides(message string) (before, after string, ok bool) {
	m, holes := Parse(message)
	switch m {
	case WasNull:
		before, after = "null", holes[0]
	case NowNull:
		before, after = holes[0], "null"
	case ValueChanged:
		before, after = holes[0], holes[1]
	default:
		return "", "", false
	}
	return strings.ReplaceAll(before, " ", ""), strings.ReplaceAll(after, " ", ""), true
}
