package exercise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/poll"
)

// This file is about objects that a write may have made without saying so.

// noteOrphans follows a write that has failed.
func (s *session) noteOrphans(d *draft.Draft, creates bool, err error) {
	if creates && s.live == nil {
		s.mayBlock = s.target.String() + s.named(d)
		if len(s.engine.Lost) == 0 && mayFollowRequest(err) {
			s.engine.Lost = []string{s.target.String()}
		}
	}
	for _, address := range s.engine.Lost {
		if address != s.target.String() {
			s.mayBeLeft(address+", with the token "+s.token, "its Create has returned no state")
		} else if !s.reclaim(d, s.shared.opts.Wait) {
			s.mayBeLeft(s.mayBlock, "its Create has returned no state")
		}
	}
	s.engine.Lost = nil
}

// mayFollowRequest reports an error that is no refusal of the API's: a timeout, or a result that does not fit the state.
func mayFollowRequest(err error) bool {
	if errors.As(err, new(*client.Broken)) {
		return true
	}
	// These two come of reading the plan, before any request.
	isOfPlan := strings.Contains(err.Error(), "Received null value") || strings.Contains(err.Error(), "Received unknown value")
	return strings.Contains(err.Error(), conversionError) && !isOfPlan
}

func (s *session) mayBeLeft(what, why string) {
	line := s.engine.Secrets.Text("perhaps " + cmp.Or(what, s.target.String()) + ": " + why)
	if !slices.Contains(s.left, line) {
		s.left = append(s.left, line)
	}
}

// named says how the object of a configuration can be found.
func (s *session) named(d *draft.Draft) string {
	if at := s.block.nameOf(); at != nil && textOf(d.At(at)) != "" && !holdsSecret(d.At(at)) {
		return fmt.Sprintf(" (%s %q)", d.At(at).Shape.Name, textOf(d.At(at)))
	}
	if s.untokened == nil {
		return " (token " + s.token + ")"
	}
	var texts []string
	for _, name := range s.block.base.Keys() {
		configured := s.block.base.Parts[name]
		if configured.Shape.Type != cty.String || isProse(configured.Shape) || holdsSecret(configured) {
			continue
		}
		if text := textOf(d.Parts[name]); text != "" {
			texts = append(texts, fmt.Sprintf("%s %q", name, text))
		} else if d.Parts[name] == nil {
			texts = append(texts, "the default "+name)
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return " (" + strings.Join(texts, ", ") + ")"
}

// reclaim looks for an object of d that no state has, under the ID that it would have. It
// reports whether nothing is left unaccounted for.
func (s *session) reclaim(d *draft.Draft, wait time.Duration) bool {
	if !s.hasRun || s.noImport != nil {
		return false
	}
	expected, own := s.expectedObject(d)
	if len(own) == 0 {
		return false
	}
	ctx := s.ctx
	s.ctx = context.WithoutCancel(ctx)
	defer func() { s.ctx = ctx }()
	var i imported
	var err error
	poll.Until(s.ctx, wait, func(context.Context) bool {
		i, err = s.importAs(expected, d)
		return err == nil
	})
	if err != nil {
		return errors.Is(err, apply.ErrNoSuchObject) && s.isIDMadeOfTexts()
	}
	for slot, text := range own {
		if values := valuesAt(i.request.Prior.Value, slot); len(values) != 1 || ctyutil.Text(values[0]) != text {
			return false
		}
	}
	s.live = d
	return s.engine.Claim(i.plan, s.target) == nil
}

// expectedObject returns the plain object with the texts of d in place of those that its ID is
// made of. own has those of them that tie it to this run. An ID that the server has chosen may be
// another object's by now, and has none.
func (s *session) expectedObject(d *draft.Draft) (_ cty.Value, own map[*draft.Shape]string) {
	id, err := s.importID(s.plain)
	if err != nil {
		return cty.NilVal, nil
	}
	own = map[*draft.Shape]string{}
	var changes []string
	for _, name := range s.block.base.Keys() {
		part := s.block.base.Parts[name]
		before, after := textOf(part), textOf(d.Parts[name])
		if part.Shape.Type != cty.String || before == "" || !strings.Contains(id, before) {
			continue
		}
		if after == "" {
			return cty.NilVal, nil
		}
		changes = append(changes, before, after)
		if s.untokened != nil || strings.Contains(after, s.token) {
			own[part.Shape] = after
		}
	}
	return ctyutil.MapTexts(s.plain, strings.NewReplacer(changes...).Replace), own
}

// isIDMadeOfTexts is false for an ID such as NAME-4f1c, of which the server has chosen a part.
func (s *session) isIDMadeOfTexts() bool {
	rest, _ := s.importID(s.plain) // it has given one
	for _, part := range s.block.base.Parts {
		if text := textOf(part); text != "" {
			rest = strings.ReplaceAll(rest, text, "")
		}
	}
	return !strings.ContainsAny(rest, "0123456789")
}

// removeBothNames follows an update of a name that is part of the ID. An Update that only
// writes to the new name has made a second object, and the state has one of the two.
func (s *session) removeBothNames(renamed *draft.Draft) {
	if _, own := s.expectedObject(renamed); len(own) == 0 || s.noImport != nil {
		return
	}
	s.remove()
	for _, d := range []*draft.Draft{s.block.base, renamed} {
		if s.live != nil {
			s.mayBeLeft(s.target.String()+s.named(d), "the run has ended straight after a change of its name")
			continue
		}
		s.reclaim(d, 0)
		s.remove()
	}
}
