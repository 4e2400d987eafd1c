package logscan

import (
	"errors"
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// readLegacy reads "diffs didn't match", as an error or as log lines. It starts at
// the heading, the reason or the first dump, whichever was pasted.
func (t *text) readLegacy(done, at int) message {
	m := message{findings: []diffcheck.Finding{{Check: diffcheck.CheckLegacyDiff, Truncated: true}}, start: max(done, at-512), end: at}
	f, id := &m.findings[0], ""
	if t.has(at, mismatch) {
		f.Address, id = t.legacyAddress(done, at)
		m.end += len(mismatch)
		// Up to 0.6.11 the error was just this.
		if t.has(m.end, "duringapply.ThisisabugwithTerraformandshouldbereported.") {
			f.Truncated = false
			return m
		}
		limit := t.next(starts, m.end, m.end+1024)
		at = t.find(m.end, limit, ":reason:")
		if at == limit && !t.has(at, reason) && !t.has(at, diffOne) {
			m.open = limit == len(t.squeezed)
			if f.Address == "" && !t.has(m.end, "duringapply.Thisisabug") {
				m.findings = nil // a title, or someone's own words
				m.heading = true
			}
			return m
		}
	}
	if idAt := t.find(m.start, at, "ResourceID:"); f.Address == "" && idAt < at {
		f.Address = t.reference(idAt+len("ResourceID:"), t.next(stops, idAt, at))
	}
	m.end = at
	if !t.has(at, diffOne) {
		m.end, m.open = t.readReason(f, at, id)
	}
	if dumps := t.readDumps(&m); len(dumps) == 2 {
		f.Truncated = f.Message == ""
		explainLegacy(f, dumps[0], dumps[1])
	}
	return m
}

// readReason returns where the reason ends. In a log, id starts the next line.
func (t *text) readReason(f *diffcheck.Finding, at int, id string) (end int, open bool) {
	from := at + strings.Index(t.squeezed[at:], "reason:") + len("reason:")
	limit := t.next(stops, from, len(t.squeezed))
	end = t.find(from, limit, "DiffOne", "DiffTwo", squeeze(id)+":diffone:")
	// A label shows where wrapped lines end. Without one, only punctuation carries on.
	labelled, line := end < limit || t.has(end, diffOne), t.lineEnd(from)
	for line < end && (strings.IndexByte(",:;", t.squeezed[line-1]) >= 0 ||
		(labelled && strings.Count(t.gapBefore(line), "\n") == 1 && t.elisionAt(line) == 0)) {
		line = t.lineEnd(line)
	}
	// The label of a long list of keys may not have been read yet.
	open = !labelled && limit == len(t.squeezed) && limit-from < 64<<10
	end = min(end, line)
	f.Message = t.legacyReason(from, end)
	reason, holes := tfmsg.Parse(f.Message)
	if reason == tfmsg.LegacyMismatch {
		f.Key = holes[0]
	}
	f.Cause = diffcheck.Cause(reason.Cause(tfmsg.Evidence{}))
	return end, open
}

// readDumps extends m over the whole dumps that follow it.
func (t *text) readDumps(m *message) (dumps []*diffcheck.Diff) {
	if at := t.next(starts, m.end, m.end+512); t.has(at, diffOne) {
		m.end = at + len(diffOne)
	}
	spellings := map[string]string{}
	for len(dumps) < 2 {
		limit := t.next(starts, m.end, m.end+512)
		r := &reader{text: t, at: t.find(m.end, limit, dumpStart, "<nil>")}
		if r.at == limit {
			m.open = m.open || limit == len(t.squeezed)
			break
		}
		d := r.dump(spellings)
		m.open = errors.Is(r.err, errEnd)
		if errors.Is(r.err, errDeep) {
			m.err, m.end = r.err, r.at
		}
		if r.err != nil {
			break
		}
		dumps, m.end = append(dumps, d), r.at
	}
	return dumps
}

// Terraform puts the module's path in front, and then the plain address again.
var (
	legacyAddress = regexp.MustCompile(`(?:(` + addressPattern + `\.*)(?: ?\([\w #]+\))?: ?)?(` + addressPattern + `)(?: ?\([\w #]+\))?: ?$`)
	// After a bullet, even a placeholder without a dot is the address.
	placeholderAddress = regexp.MustCompile(`^() ?([^:]{1,80}): ?$`)
)

// legacyAddress returns the first and the last address before the position at.
func (t *text) legacyAddress(done, at int) (first, last string) {
	from := t.lineStart(max(done, at-512))
	if done > 0 {
		from = max(from, t.offset(done-1)+1)
	}
	before := strings.TrimRight(unemphasise.Replace(t.full[from:t.offset(at)]), " \n")
	// The line may be wrapped anywhere, but the entry starts a line or follows a bullet.
	lines := strings.Split(before, "\n")
	entry, bullet := len(lines)-1, false
	for i := entry; i >= 0 && i > len(lines)-8 && lines[i] != ""; i-- {
		if strings.HasPrefix(lines[i]+" ", "* ") || strings.HasPrefix(lines[i]+" ", "- ") {
			entry, lines[i], bullet = i, lines[i][1:], true
			break
		}
		if i == entry-1 && strings.HasSuffix(lines[i], ":") {
			entry = i
		}
	}
	found := legacyAddress.FindStringSubmatch(strings.Join(lines[entry:], ""))
	if found == nil && bullet {
		found = placeholderAddress.FindStringSubmatch(strings.Join(lines[entry:], ""))
	}
	if found == nil {
		return "", ""
	}
	if resourceType, _, _ := strings.Cut(found[2], "."); strings.Contains(found[1], resourceType+".") || strings.HasPrefix(found[1], "module.") {
		return withoutItalics(found[1]), found[2]
	}
	return withoutItalics(found[2]), found[2]
}

var reasons = []format{
	newFormat(tfmsg.LegacyReplacement.Text("%b", "%b")),
	newFormat(tfmsg.LegacyDestroy.Text("%b", "%b")),
	newFormat("one nil"),
	newFormat("both nil"),
}

func (t *text) legacyReason(from, to int) string {
	for _, label := range []string{tfmsg.LegacyMismatch.Text(), tfmsg.LegacyExtra.Text()} {
		if t.has(from, squeeze(label)) {
			var keys strings.Builder
			for k := range strings.SplitSeq(strings.ReplaceAll(t.between(from+len(squeeze(label)), to), "\n", ""), ",") {
				keys.WriteString(", " + strings.Trim(unemphasise.Replace(k), " "))
			}
			return label + strings.TrimPrefix(keys.String(), ", ")
		}
	}
	for i := range reasons {
		if m := t.matchFormat(&reasons[i], from, nil); m.err == nil {
			return m.message
		}
	}
	return t.prose(from, to)
}
