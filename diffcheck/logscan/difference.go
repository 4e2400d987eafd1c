package logscan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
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
	case v.kind == "StringVal" || strings.Contains(v.kind, "Number"):
		return argument
	}
	return code
}

// evidence is what the cause of a difference can depend on.
func (t *text) evidence(v *value) tfmsg.Value {
	switch {
	case v.kind == "NullVal":
		return tfmsg.Value{Shape: tfmsg.Null}
	case v.kind == "UnknownVal" || v.kind == "DynamicVal":
		return tfmsg.Value{Shape: tfmsg.Unseen, HoldsUnknown: true}
	case strings.Contains(v.kind, "Empty"), v.isAllNull():
		return tfmsg.Value{Shape: tfmsg.Empty}
	case v.kind == "StringVal" && t.brief(v) == `""`:
		return tfmsg.Value{Shape: tfmsg.EmptyText}
	case v.kind == "StringVal":
		return tfmsg.Value{Shape: tfmsg.Text, Text: unquote(t.brief(v))}
	case strings.Contains(v.kind, "Number"):
		return tfmsg.Value{Shape: tfmsg.Number, Text: strings.Trim(withoutSpaces(t.brief(v)), `"`)}
	}
	return tfmsg.Value{Shape: tfmsg.Other, HoldsUnknown: v.holdsUnknown()}
}

// isAllNull reports null, and an object of nothing else.
func (v *value) isAllNull() bool {
	if v.kind != "ObjectVal" || v.partial {
		return v.kind == "NullVal"
	}
	return !slices.ContainsFunc(v.members, func(m *value) bool { return !m.isAllNull() })
}

func (v *value) holdsUnknown() bool {
	return v.kind == "UnknownVal" || v.kind == "DynamicVal" || slices.ContainsFunc(v.members, (*value).holdsUnknown)
}

// unquote allows for a line that was wrapped within an escape, and for lost backslashes.
func unquote(quoted string) string {
	for _, candidate := range []string{quoted, withoutSpaces(quoted)} {
		if s, err := strconv.Unquote(candidate); err == nil {
			return s
		}
	}
	return strings.TrimSuffix(strings.TrimPrefix(quoted, `"`), `"`)
}

func withoutSpaces(s string) string { return strings.ReplaceAll(s, " ", "") }

type leaf struct{ path, text string }

// shown is the text to print for the leaf at a path.
func shown(path, text string) string {
	telling := !slices.Contains([]string{"null", `""`, "[]", "{}", "true", "false", "(known after apply)", absent}, text)
	_, notNumber := strconv.ParseFloat(text, 64)
	if telling && secretname.InPath(path) && (notNumber != nil || secretname.PlainlyInPath(path)) {
		return secretname.Mask
	}
	return secretname.Document(text)
}

const absent = "(absent)"

// leaves flattens v. A set's members are numbered as they are printed.
func (t *text) leaves(path string, v *value, into []leaf) []leaf {
	if len(v.members) == 0 {
		return append(into, leaf{path: path, text: t.brief(v)})
	}
	for i, m := range v.members {
		step := "[" + strconv.Itoa(i) + "]"
		if v.kind == "ObjectVal" && v.keys != nil {
			step = "." + withoutSpaces(strings.Trim(v.keys[i], `"`))
		} else if v.keys != nil {
			step = "[" + v.keys[i] + "]"
		}
		if len(path) > 200 && secretname.InPath(path) {
			step = ".secret" + step // shortening must not lose what says so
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
			lines = append(lines, l.path+" = "+shorten(shown(l.path, l.text), 100))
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
		a, b = t.withoutShared(a, b), t.withoutShared(b, a)
	}
	before, after := t.leaves("", a, nil), t.leaves("", b, nil)
	now := make(map[string]string, len(after))
	for _, l := range after {
		now[withoutSpaces(l.path)] = l.text
	}
	var lines []string
	add := func(path, was, is string) {
		if withoutSpaces(was) != withoutSpaces(is) {
			was, is = aroundChange(shown(path, was), shown(path, is))
			lines = append(lines, diffcheck.Finding{Path: path, Message: was + " => " + is}.String())
		}
	}
	for _, l := range before {
		is, ok := now[withoutSpaces(l.path)]
		delete(now, withoutSpaces(l.path))
		if !ok {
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

// withoutShared drops from the set a the members that b has too, so that the rest line up.
func (t *text) withoutShared(a, b *value) *value {
	shared := map[string]bool{}
	for _, m := range b.members {
		shared[t.squeezed[m.from:m.to]] = true
	}
	rest := *a
	rest.members = slices.DeleteFunc(slices.Clone(a.members), func(m *value) bool { return shared[t.squeezed[m.from:m.to]] })
	if len(rest.members) == 0 {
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
