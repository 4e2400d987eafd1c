package logscan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/idnorm"
)

const (
	longValue   = 80 // bytes, from which a value gets a Detail
	detailLines = 24
)

// brief is v as HCL would write it, if it has no members.
func (t *text) brief(v *value) string {
	code := t.code(v.from, v.to)
	_, argument, _ := strings.Cut(strings.TrimSuffix(code, ")"), "(")
	switch {
	case v.kind == "NullVal" || v.kind == "NilVal":
		return "null"
	case v.kind == "UnknownVal" || v.kind == "DynamicVal":
		return "(known after apply)"
	case v.kind == "True" || v.kind == "False":
		return strings.ToLower(v.kind)
	case v.kind == "MapValEmpty" || v.kind == "EmptyObjectVal":
		return "{}"
	case strings.Contains(v.kind, "Empty"):
		return "[]"
	case v.kind == "StringVal" || strings.HasPrefix(v.kind, "Number"):
		return argument
	}
	return code
}

func (t *text) isEmpty(v *value) bool {
	return strings.Contains(v.kind, "Empty") || v.kind == "StringVal" && t.brief(v) == `""`
}

// causeOf takes nil for a null that the message spells out.
func (t *text) causeOf(a, b *value) diffcheck.Cause {
	null := func(v *value) bool { return v == nil || v.kind == "NullVal" }
	switch {
	case null(a) && null(b):
	case null(a) && t.isEmpty(b), null(b) && t.isEmpty(a):
		return diffcheck.CauseNullVsEmpty
	case !null(a) && !null(b) && a.kind == "StringVal" && b.kind == "StringVal":
		if x, y := withoutSpaces(t.brief(a)), withoutSpaces(t.brief(b)); x != y && idnorm.Equal(x, y) {
			return diffcheck.CauseLetterCase
		}
	}
	return ""
}

func withoutSpaces(s string) string { return strings.ReplaceAll(s, " ", "") }

type leaf struct{ path, text string }

// leaves flattens v. A set's members are numbered as they are printed.
func (t *text) leaves(path string, v *value, into []leaf) []leaf {
	if len(v.members) == 0 {
		return append(into, leaf{path, t.brief(v)})
	}
	for i, m := range v.members {
		step := "[" + strconv.Itoa(i) + "]"
		if v.kind == "ObjectVal" && v.keys != nil {
			step = "." + withoutSpaces(strings.Trim(v.keys[i], `"`))
		} else if v.keys != nil {
			step = "[" + v.keys[i] + "]"
		}
		into = t.leaves(shorten(path, 200)+step, m, into)
	}
	return into
}

// summary lists what is set in a long value.
func (t *text) summary(v *value) string {
	if v.to-v.from < longValue || len(v.members) == 0 || v.partial {
		return ""
	}
	var lines []string
	for _, l := range t.leaves("", v, nil) {
		if l.text != "null" {
			lines = append(lines, l.path+" = "+shorten(l.text, 100))
		}
	}
	return joinDetail(lines)
}

// difference lists where two long values differ.
func (t *text) difference(a, b *value) string {
	if max(a.to-a.from, b.to-b.from) < longValue || a.partial || b.partial {
		return ""
	}
	if a.kind == "SetVal" && b.kind == "SetVal" {
		a, b = t.lessShared(a, b), t.lessShared(b, a)
	}
	before, after := t.leaves("", a, nil), t.leaves("", b, nil)
	now := make(map[string]string, len(after))
	for _, l := range after {
		now[withoutSpaces(l.path)] = l.text
	}
	var lines []string
	add := func(path, was, is string) {
		if withoutSpaces(was) != withoutSpaces(is) {
			was, is = aroundChange(was, is)
			lines = append(lines, diffcheck.Finding{Path: path, Message: was + " => " + is}.String())
		}
	}
	const absent = "(absent)"
	for _, l := range before {
		is, ok := now[withoutSpaces(l.path)]
		if delete(now, withoutSpaces(l.path)); !ok {
			is = absent
		}
		add(l.path, l.text, is)
	}
	for _, l := range after {
		if _, ok := now[withoutSpaces(l.path)]; ok {
			add(l.path, absent, l.text)
		}
	}
	return joinDetail(lines)
}

// lessShared drops from the set a the members that b has too, so that the rest line up.
func (t *text) lessShared(a, b *value) *value {
	shared := map[string]bool{}
	for _, m := range b.members {
		shared[t.squeezed[m.from:m.to]] = true
	}
	rest := *a
	if rest.members = slices.DeleteFunc(slices.Clone(a.members), func(m *value) bool { return shared[t.squeezed[m.from:m.to]] }); len(rest.members) == 0 {
		rest.kind = "SetValEmpty"
	}
	rest.keys = nil
	return &rest
}

// aroundChange cuts two long texts down to where they differ.
func aroundChange(a, b string) (string, string) {
	const context = 24
	if max(len(a), len(b)) < 60 {
		return a, b
	}
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	cut := func(s string) string {
		from, to := max(0, head-context), min(len(s), len(s)-tail+context)
		part := shorten(strings.ToValidUTF8(s[from:to], ""), 160)
		if from > 0 {
			part = "…" + part
		}
		if to < len(s) {
			part += "…"
		}
		return part
	}
	return cut(a), cut(b)
}

func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for !utf8.RuneStart(s[limit]) && limit > 0 {
		limit--
	}
	return s[:limit] + "…"
}

func joinDetail(lines []string) string {
	if len(lines) > detailLines {
		lines = append(lines[:detailLines], fmt.Sprintf("and %d more", len(lines)-detailLines))
	}
	return strings.Join(lines, "\n")
}
