package exercise

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
)

// try makes some edits in one apply. With fresh, it starts from a new object, and each plan
// and apply gets a new provider, as under a CLI.
func (s *session) try(batch []*edit, fresh bool) outcome {
	if fresh {
		s.engine.Pool, s.isRepeating = nil, true
		clear(s.findings.lasting)
		defer func() { s.engine.Pool, s.isRepeating = &s.pool, false }()
	}
	before, after := configurations(s.block.base, batch)
	if batch[0].creates {
		o := s.create(after)
		if fresh {
			s.applyAgain(&o)
		}
		return o
	}
	if batch[0].kind == rename && s.noImport != nil {
		// A rename may make a second object, which only an import could find again.
		if _, own := s.expectedObject(after); len(own) > 0 {
			return outcome{skipped: true}
		}
	}
	route := s.reach(before, fresh)
	if route == nil {
		return outcome{skipped: true}
	}
	shown := s.shown
	o := s.write(after)
	o.route = append(route, after)
	if !o.isBlocked() {
		o.found = append(o.found, s.lostWrites(batch, shown, &o)...)
		s.isUnsure = len(o.found) > 0
	}
	isWritten := o.inApply || (!o.isBlocked() && !o.plannedNothing)
	if batch[0].kind == rename && isWritten {
		s.removeBothNames(after)
	}
	o.skipped = o.skipped || s.ctx.Err() != nil
	return o
}

// applyAgain tells a value that only Create drops from a difference without end.
func (s *session) applyAgain(created *outcome) {
	if created.isBlocked() || !slices.ContainsFunc(created.found, isDifference) {
		return
	}
	again := s.write(s.live)
	if again.isBlocked() || again.plannedNothing {
		return
	}
	created.mended = map[symptom]bool{}
	for _, f := range created.found {
		stays := slices.ContainsFunc(again.found, func(later diffcheck.Finding) bool { return later.Path == f.Path })
		created.mended[symptomOf(f)] = isDifference(f) && !stays
	}
}

func isDifference(f diffcheck.Finding) bool {
	return f.Path != "" && (f.Check == diffcheck.CheckPerpetualDiff || f.Check == diffcheck.CheckApplyResult)
}

// tryBatch tries edits together, and in parts for as long as any of them keeps the others from being applied.
func (s *session) tryBatch(batch []*edit) {
	batch = slices.DeleteFunc(slices.Clone(batch), (*edit).isMoot)
	if len(batch) == 0 || s.isOver() {
		return
	}
	o := s.try(batch, false)
	switch {
	case s.isOver() && o.skipped:
		return
	case o.isBlocked() && len(batch) > 1:
		for _, part := range s.split(batch, o) {
			s.tryBatch(part)
		}
		// What is left shows only with several edits at once.
		o.found = slices.DeleteFunc(o.found, func(f diffcheck.Finding) bool { return s.findings.pinned[symptomOf(f)] })
	case o.replaces:
		batch[0].to.isBadStart = true
	case o.err != nil:
		s.judgeRefusal(batch[0], o)
	case !o.skipped:
		s.noteTried(batch)
	}
	s.pinDownAll(batch, o)
}

func (s *session) pinDownAll(batch []*edit, o outcome) {
	slices.SortStableFunc(o.found, func(a, b diffcheck.Finding) int { return rank(a) - rank(b) })
	for _, f := range o.found {
		s.pinDown(f, batch, o)
	}
}

func (s *session) noteTried(batch []*edit) {
	for _, e := range batch {
		for slot := e.to.slot; slot != nil; slot = slot.Parent {
			s.tried[slot] = true
		}
	}
}

// split takes out each edit that the outcome names. If it names none, or too many to mean much, it halves the batch.
func (s *session) split(batch []*edit, o outcome) (parts [][]*edit) {
	var rest []*edit
	for _, e := range batch {
		if s.isNamed(e, o) {
			parts = append(parts, []*edit{e})
		} else {
			rest = append(rest, e)
		}
	}
	const maxNamed = 4
	isEcho := o.inApply && len(parts) > maxNamed // an API may quote the whole request
	if len(parts) == 0 || isEcho {
		return [][]*edit{batch[:len(batch)/2], batch[len(batch)/2:]}
	}
	return append([][]*edit{rest}, parts...)
}

func (s *session) isNamed(e *edit, o outcome) bool {
	if slices.ContainsFunc(o.forcing, func(path string) bool { return overlap("."+path, e.path()) }) {
		return true
	}
	var refusal *client.Refusal
	if !errors.As(o.err, &refusal) {
		return false
	}
	_, edited := configurations(s.block.base, []*edit{e})
	for _, d := range refusal.Diagnostics {
		_, shape := generate.Locate(edited, d.Path)
		for _, slot := range generate.Mentions(d.Text(), shape, edited) {
			if slot.Within(e.to.slot) {
				return true
			}
		}
		// An API may have its own spelling, such as "maxSize" or "max size".
		if name := e.to.slot.Name; strings.Contains(name, "_") && strings.Contains(squeezed(d.Text()), squeezed(name)) {
			return true
		}
	}
	return false
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func squeezed(text string) string { return separators.Replace(strings.ToLower(text)) }

// conversionError is the framework's heading for a model that does not fit a value. No API is to blame for it.
const conversionError = "Value Conversion Error"

// judgeRefusal decides whether the error of one edit is the API's right. Neither its text
// nor its status tells, but an update is at fault if the same configuration can be created.
func (s *session) judgeRefusal(e *edit, o outcome) {
	if errors.Is(o.err, errVanished) {
		return
	}
	isOwnFault := strings.Contains(o.err.Error(), conversionError)
	mayRetry := !o.inApply && !isOwnFault && (e.kind == set || e.kind == other)
	if mayRetry && e.to.retry(o.err.Error()) {
		s.tryBatch([]*edit{e})
		return
	}
	if isOwnFault || (o.inApply && !e.creates && s.canCreate(e)) {
		// Other updates from the same start would fail alike.
		cmp.Or(e.from, e.to).isBadStart = true
		s.noteTried([]*edit{e})
		s.confirmRefusal(e)
		return
	}
	if s.isOver() {
		return
	}
	e.to.refused = true
	if slices.Contains([]kind{set, createSet, other, createOther}, e.kind) {
		s.findings.takesOnlySome[e.to.slot] = true
	}
	s.refused = append(s.refused, s.engine.Secrets.Text(fmt.Sprintf("%s: %s: %s", s.target, e, s.quote(o.err))))
}

// quote puts an error on one line. An API's own reason mostly comes last, so it is the middle that is cut.
func (s *session) quote(err error) string {
	text := err.Error()
	var refusal *client.Refusal
	if errors.As(err, &refusal) {
		text = refusal.Diagnostics[0].String()
	}
	const head, tail = 60, 140
	words := []rune(strings.Join(strings.Fields(s.engine.Secrets.Text(text)), " "))
	if len(words) > head+tail {
		return string(words[:head]) + " … " + string(words[len(words)-tail:])
	}
	return string(words)
}

func (s *session) canCreate(e *edit) bool {
	if _, after := configurations(s.block.base, []*edit{e}); s.block.fileWith(after) == s.Text {
		return true
	}
	create := []*edit{e.asCreate()}
	created := s.try(create, false)
	if created.stopped {
		s.pinDownAll(create, created) // the value is dropped now, and would get no create of its own
	}
	return !created.isBlocked()
}

// maxNarrowing is how many applies of parts one finding is worth.
const maxNarrowing = 20

// narrow returns a small part of the batch that still shows a finding.
func (s *session) narrow(f diffcheck.Finding, batch []*edit) []*edit {
	size, start := (len(batch)+1)/2, 0
	for tries := 0; len(batch) > 1 && size > 0 && tries < maxNarrowing && !s.isOver(); tries++ {
		// The last are dropped first, so that a fault of any update gets the first edit.
		end := len(batch) - start
		rest := slices.Concat(batch[:max(end-size, 0)], batch[end:])
		if len(rest) > 0 && s.shows(f, rest) {
			batch = rest
			size, start = min(size, (len(batch)+1)/2), 0
			continue
		}
		start += size
		if start >= len(batch) {
			size, start = size/2, 0
		}
	}
	return batch
}

func (s *session) shows(f diffcheck.Finding, batch []*edit) bool {
	_, isThere := s.try(batch, false).find(f)
	return isThere
}

// find returns the outcome's own finding with the symptom of f.
func (o outcome) find(f diffcheck.Finding) (diffcheck.Finding, bool) {
	for _, own := range o.found {
		if !o.skipped && symptomOf(own) == symptomOf(f) {
			return own, true
		}
	}
	return f, false
}
