package exercise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/poll"
)

// This file is about objects that a Create may have made without saying so.

// noteOrphans follows a write that has failed.
func (s *session) noteOrphans(d *draft.Draft, creates bool) {
	if creates && s.live == nil {
		s.mayBlock = s.target.String() + s.named(d)
	}
	for _, address := range s.engine.Lost {
		if address != s.target.String() {
			s.mayBeLeft(address+", with the token "+s.token, "its Create has returned no state")
		} else if !s.reclaim(d) {
			s.mayBeLeft(s.mayBlock, "its Create has returned no state")
		}
	}
	s.engine.Lost = nil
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

// reclaim looks for the object of a Create that has returned none, under the ID of the
// plain one. It reports whether nothing is left unaccounted for.
func (s *session) reclaim(d *draft.Draft) bool {
	if !s.hasRun || s.noImport != nil {
		return false
	}
	own := s.ownTexts(d)
	if len(own) == 0 {
		return false
	}
	ctx := s.ctx
	s.ctx = context.WithoutCancel(ctx)
	defer func() { s.ctx = ctx }()
	var i imported
	var err error
	poll.Until(s.ctx, s.shared.opts.Wait, func(context.Context) bool {
		i, err = s.importAs(s.plain, s.block.base)
		return err == nil
	})
	if err != nil {
		return errors.Is(err, apply.ErrNoSuchObject)
	}
	for slot, text := range own {
		if values := valuesAt(i.request.Prior.Value, slot); len(values) != 1 || ctyutil.Text(values[0]) != text {
			return false
		}
	}
	s.live = d
	return s.engine.Claim(i.plan, s.target) == nil
}

// ownTexts returns the configured texts that the plain object's ID is made of, if d has
// them too. An ID that the server has chosen may be another object's by now, and has none.
func (s *session) ownTexts(d *draft.Draft) map[*draft.Shape]string {
	id, err := s.importID(s.plain)
	if err != nil {
		return nil
	}
	own := map[*draft.Shape]string{}
	for name, part := range s.block.base.Parts {
		text := textOf(part)
		isOwn := s.untokened != nil || strings.Contains(text, s.token)
		if part.Shape.Type != cty.String || text == "" || !isOwn || !strings.Contains(id, text) {
			continue
		}
		if d.Parts[name] != part {
			return nil
		}
		own[part.Shape] = text
	}
	return own
}
