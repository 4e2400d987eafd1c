package logscan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// Terraform puts the module's path in front, and then the plain address again.
var legacyAddress = regexp.MustCompile(`(?:(` + addressPattern + `)(?: ?\([\w #]+\))?: ?)?(` + addressPattern + `)(?: ?\([\w #]+\))?: ?$`)

const dumpStart = "terraform.InstanceDiff{"

// readLegacy reads "diffs didn't match", as an error or as log lines.
func (t *text) readLegacy(done, at int) message {
	f := diffcheck.Finding{Check: diffcheck.CheckLegacyDiff}
	m := message{start: max(done, at-512), end: at + len(mismatch)}
	reasonAt, id := at, ""
	if t.has(at, mismatch) {
		f.Address, id = t.legacyAddress(m.start, at)
		// Up to 0.6.11 the error was just this.
		if t.has(m.end, "duringapply.ThisisabugwithTerraformandshouldbereported.") {
			m.findings = []diffcheck.Finding{f}
			return m
		}
		limit := t.nextStart(m.end, m.end+1024)
		if reasonAt = t.find(m.end, limit, ":reason:"); reasonAt == limit && !t.has(limit, reason) {
			f.Truncated, m.open = true, limit == len(t.squeezed)
			m.findings = []diffcheck.Finding{f}
			return m
		}
	}
	if idAt := t.find(m.start, reasonAt, "ResourceID:"); f.Address == "" && idAt < reasonAt {
		f.Address = t.code(idAt+len("ResourceID:"), reasonAt)
	}
	from := reasonAt + strings.Index(t.squeezed[reasonAt:], "reason:") + len("reason:")
	limit := t.nextStart(from, from+1<<20)
	if m.end = t.find(from, limit, "DiffOne", "DiffTwo", squeeze(id)+":diffone:"); m.end == limit {
		for m.end = t.lineEnd(from); m.end < limit && strings.IndexByte(",:;", t.squeezed[m.end-1]) >= 0; {
			m.end = t.lineEnd(m.end)
		}
		m.end = min(m.end, limit)
	}
	f.Message = t.legacyReason(from, m.end)
	if key, ok := strings.CutPrefix(f.Message, "attribute mismatch: "); ok {
		f.Key = key
	} else if strings.HasPrefix(f.Message, "diff RequiresNew") {
		f.Cause = diffcheck.CauseReplacementChanged
	}
	var dumps []*diffcheck.Diff
	spellings := map[string]string{}
	for len(dumps) < 2 {
		limit := t.nextStart(m.end, m.end+512)
		r := &reader{text: t, at: t.find(m.end, limit, dumpStart, "<nil>")}
		if r.at == limit {
			m.open = limit == len(t.squeezed)
			break
		}
		d := r.dump(spellings)
		if m.open = errors.Is(r.err, errEnd); errors.Is(r.err, errDeep) {
			m.err, m.end = r.err, r.at
		}
		if r.err != nil {
			break
		}
		dumps, m.end = append(dumps, d), r.at
	}
	if f.Truncated = len(dumps) < 2; !f.Truncated {
		explainLegacy(&f, dumps[0], dumps[1])
	}
	m.findings = []diffcheck.Finding{f}
	return m
}

// legacyAddress returns the first and the last address before the position at.
func (t *text) legacyAddress(from, at int) (first, last string) {
	before := strings.TrimRight(strings.NewReplacer("**", "", "`", "").Replace(t.full[t.lineStart(from):t.offset(at)]), " \n")
	// The line may be wrapped anywhere, but the entry starts a line or follows a bullet.
	lines := strings.Split(before, "\n")
	entry := len(lines) - 1
	for i := entry; i >= 0 && i > len(lines)-8 && lines[i] != ""; i-- {
		if strings.HasPrefix(lines[i]+" ", "* ") || strings.HasPrefix(lines[i]+" ", "- ") {
			entry, lines[i] = i, lines[i][1:]
			break
		}
		if i == entry-1 && strings.HasSuffix(lines[i], ":") {
			entry = i
		}
	}
	found := legacyAddress.FindStringSubmatch(strings.Join(lines[entry:], ""))
	if found == nil {
		return "", ""
	}
	if resourceType, _, _ := strings.Cut(found[2], "."); strings.Contains(found[1], resourceType+".") {
		return strings.Trim(found[1], "_"), found[2]
	}
	return strings.Trim(found[2], "_"), found[2]
}

var reasons = compile("diff RequiresNew; old: %b, new: %b", "diff: Destroy; old: %b, new: %b", "one nil", "both nil")

func (t *text) legacyReason(from, to int) string {
	for _, label := range []string{"attribute mismatch: ", "extra attributes: "} {
		if t.has(from, squeeze(label)) {
			keys := strings.Split(strings.ReplaceAll(t.between(from+len(squeeze(label)), to), "\n", ""), ",")
			for i, k := range keys {
				keys[i] = strings.Trim(k, " *`")
			}
			return label + strings.Join(keys, ", ")
		}
	}
	for i := range reasons {
		if m := t.matchFormat(&reasons[i], from, nil); m.err == nil {
			return m.message
		}
	}
	return t.prose(from, to)
}

// dump reads an InstanceDiff of any release. A wrapped line may have lost a space,
// so spellings gives texts that differ only in spaces one form.
func (r *reader) dump(spellings map[string]string) *diffcheck.Diff {
	d := &diffcheck.Diff{Attributes: map[string]diffcheck.AttrDiff{}}
	if r.accept("<nil>") {
		return d
	}
	str := func() string {
		s := strings.ReplaceAll(r.between(r.quoted()), "\n", "")
		s = strings.TrimSuffix(strings.TrimPrefix(s, `"`), `"`)
		if _, ok := spellings[withoutSpaces(s)]; !ok {
			spellings[withoutSpaces(s)] = s
		}
		return spellings[withoutSpaces(s)]
	}
	r.expect(dumpStart)
	r.fields(map[string]*bool{"Destroy": &d.Destroy, "DestroyTainted": &d.DestroyTainted}, func(name string) {
		if name != "Attributes" || !r.accept("map[string]terraform.ResourceAttrDiff{") {
			r.skip()
			return
		}
		for r.err == nil && !r.accept("}") {
			r.accept(",")
			key := str()
			if r.expect(":"); r.accept("(terraform.ResourceAttrDiff)(nil)") {
				continue
			}
			var a diffcheck.AttrDiff
			r.accept("&")
			r.expect("terraform.ResourceAttrDiff{")
			r.fields(map[string]*bool{"NewComputed": &a.NewComputed, "NewRemoved": &a.NewRemoved, "RequiresNew": &a.RequiresNew, "Sensitive": &a.Sensitive}, func(name string) {
				switch name {
				case "Old":
					a.Old = str()
				case "New":
					a.New = str()
				default:
					r.skip()
				}
			})
			d.Attributes[key] = a
		}
	})
	return d
}

// fields reads a struct up to its closing brace. other reads each field that is not a flag.
func (r *reader) fields(flags map[string]*bool, other func(name string)) {
	for r.err == nil && !r.accept("}") {
		r.accept(",")
		name := r.name()
		r.expect(":")
		if flag := flags[name]; flag == nil {
			other(name)
		} else if *flag = r.has(r.at, "t"); *flag {
			r.expect("true")
		} else {
			r.expect("false")
		}
	}
}

// explainLegacy compares the dumps anew, for all that the one printed reason leaves out.
func explainLegacy(f *diffcheck.Finding, plan, apply *diffcheck.Diff) {
	var facts, lines []string
	for _, found := range diffcheck.Legacy(plan, apply) {
		printed := withoutSpaces(found.Message) == withoutSpaces(f.Message) ||
			strings.HasPrefix(found.Message, "extra attributes") && strings.HasPrefix(f.Message, "extra attributes")
		if printed || f.Cause == "" && found.Cause == diffcheck.CauseUnstableSetHash {
			f.Cause, f.Fault = found.Cause, found.Fault
		}
		if printed {
			f.Key = found.Key
		}
		if found.Detail != "" && !slices.Contains(facts, found.Detail) && len(facts) < detailLines {
			facts = append(facts, found.Detail)
		}
		if keys, extra := strings.CutPrefix(found.Message, "extra attributes: "); extra && f.Fault == diffcheck.FaultTerraform {
			lines = append(lines, "only during apply, as for a new resource: "+keys)
		} else if extra {
			for k := range strings.SplitSeq(keys, ", ") {
				lines = append(lines, "only during apply: "+k+change(apply.Attributes[k]))
			}
		} else if strings.HasPrefix(found.Message, "attribute mismatch") {
			lines = append(lines, "only in the plan: "+found.Key+change(plan.Attributes[found.Key]))
		} else if !printed {
			lines = append(lines, found.Message)
		}
	}
	if len(facts)+len(lines) == 0 && f.Cause == "" {
		facts = []string{"Terraform 0.11 accepts these two diffs"}
	}
	f.Detail = strings.Join(append(facts, lines...), "\n")
}

func change(a diffcheck.AttrDiff) string {
	switch {
	case a.Sensitive:
		return " (sensitive value)"
	case a.NewComputed || strings.Contains(a.New, "${"):
		return fmt.Sprintf(` ("%s" => not yet known)`, shorten(a.Old, 60))
	}
	return fmt.Sprintf(` ("%s" => "%s")`, shorten(a.Old, 60), shorten(a.New, 60))
}
