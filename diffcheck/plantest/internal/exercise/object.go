package exercise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/poll"
)

// object is what a session knows of the one that it edits.
type object struct {
	// live is the configuration that was last applied to it, and nil if there is no object.
	live *draft.Draft
	// isUnsure says that it may differ from live: an apply has failed, or had a finding.
	isUnsure bool
	// isStuck says that an update of it has timed out, as each further one may.
	isStuck bool
	// flipped has the booleans that an edit has changed on it.
	flipped map[*draft.Shape]draft.Place
	// plain is the first object, as its configuration has made it.
	plain cty.Value
	// mayBlock names an object that a failed create may have left, and that may keep the next from working.
	mayBlock string

	imports
}

// An outcome is what came of one write.
type outcome struct {
	// skipped says that nothing was tried, and nothing learnt.
	skipped bool
	// err is a refusal, and inApply says that it has come from the API.
	err     error
	inApply bool
	// stopped says that a finding, such as a crash, has ended the write.
	stopped bool
	// replaces is set, and nothing is applied, if the update is none. forcing says why.
	replaces       bool
	forcing        []string
	plannedNothing bool

	found []diffcheck.Finding
	// shown is what an import has shown afterwards, or NilVal.
	shown cty.Value
	// route has the configurations that were applied, from the create on. It is whole only for a fresh object.
	route []*draft.Draft
	// mended has the findings of a create that a second apply has ended.
	mended map[symptom]bool
}

func (o outcome) isBlocked() bool { return o.skipped || o.err != nil || o.stopped || o.replaces }
func (o outcome) isClean() bool   { return !o.isBlocked() && len(o.found) == 0 }

func (s *session) step(d *draft.Draft) apply.Step {
	step := s.configuration.step(d, s.shared)
	if !s.hasRun {
		step.Only = ""
	}
	return step
}

// limited runs one plan or apply under the time limit.
func (s *session) limited(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, s.shared.opts.Timeout)
	defer cancel()
	err := work(ctx)
	if errors.As(err, new(*client.Broken)) {
		s.pool.Close()
	}
	return err
}

func (s *session) planOn(engine *apply.Run, step apply.Step) (plan *apply.Plan, c change.Change, err error) {
	err = s.limited(s.ctx, func(ctx context.Context) error {
		plan, err = engine.Plan(ctx, step)
		return err
	})
	if err == nil {
		_, c = plan.Change(s.target)
	}
	return plan, c, err
}

var errVanished = errors.New("Read no longer finds the object") //nolint:staticcheck // Read is a name.

// plan never plans to create an object that the state has: applying that would orphan it.
func (s *session) plan(d *draft.Draft) (plan *apply.Plan, c change.Change, err error) {
	err = errors.New("it was interrupted")
	poll.Until(s.ctx, s.shared.opts.Wait, func(context.Context) bool {
		plan, c, err = s.planOn(&s.engine, s.step(d))
		if err == nil && c.Action == diffcheck.Create && s.live != nil {
			err = errVanished
		}
		return !errors.Is(err, errVanished)
	})
	return plan, c, err
}

// apply is finished even if the run is interrupted: cancelling it would lose its object.
func (s *session) apply(plan *apply.Plan) error {
	ctx := context.WithoutCancel(s.ctx)
	s.engine.Grace = s.shared.opts.Timeout / 2
	if s.live != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.patience())
		defer cancel()
		s.engine.Grace = 0 // the journal has the object already
	}
	s.applies++
	began := time.Now()
	err := s.limited(ctx, func(ctx context.Context) error {
		_, err := s.engine.Apply(ctx, plan)
		return err
	})
	s.isStuck = s.live != nil && errors.As(err, new(*client.Broken))
	if err == nil {
		s.slowest = max(s.slowest, time.Since(began))
	}
	return err
}

// patience is the time for an update. One flag can make each later write retry for minutes, so
// only an edit that is repeated by itself gets the whole timeout.
func (s *session) patience() time.Duration {
	if s.isRepeating {
		return s.shared.opts.Timeout
	}
	return max(10*time.Second, 30*s.slowest)
}

// failed is the outcome of a plan or an apply that has not passed.
func (s *session) failed(err error, engine *apply.Run) outcome {
	o := outcome{found: s.take(engine), skipped: s.ctx.Err() != nil}
	if errors.Is(err, apply.ErrStopped) {
		o.stopped = true
	} else {
		o.err = err
	}
	return o
}

// write creates the object or updates it, and makes the checks of a scenario and of an import.
func (s *session) write(d *draft.Draft) outcome {
	if s.isOver() {
		return outcome{skipped: true}
	}
	creates := s.live == nil
	plan, planned, err := s.plan(d)
	if err != nil {
		s.isUnsure = s.isUnsure || errors.Is(err, errVanished)
		return s.failed(err, &s.engine)
	}
	if planned.Replaces() {
		return outcome{replaces: true, forcing: planned.Forcing, found: s.take(&s.engine)}
	}
	o := outcome{plannedNothing: planned.Action == diffcheck.NoOp}
	if o.plannedNothing {
		s.live, o.found = d, s.take(&s.engine)
	} else if o = s.carryOut(plan, d); o.isBlocked() {
		return o
	}
	s.importInto(&o, creates)
	s.isUnsure = len(o.found) > 0
	o.skipped = s.ctx.Err() != nil
	return o
}

func (s *session) carryOut(plan *apply.Plan, d *draft.Draft) outcome {
	creates := s.live == nil
	s.noteFlipped(d)
	err := s.apply(plan)
	if s.engine.Value(s.target).Type() != cty.NilType {
		s.live = d
		s.engine.Untaint(s.target) // it is destroyed before it could be replaced
	}
	var o outcome
	if err != nil {
		o = s.failed(err, &s.engine)
		o.inApply = true
	}
	// After a result that is only inconsistent, the object is there to be checked further.
	isWritten := err == nil || (o.stopped && s.live != nil && !slices.ContainsFunc(o.found, endsWrite))
	if !isWritten {
		s.isUnsure = true
		s.noteOrphans(d, creates, err)
		return o
	}
	if !s.hasRun {
		s.plain = s.engine.Value(s.target)
	}
	s.updated = s.updated || !creates
	if creates {
		s.mayBlock = ""
	}
	found := append(o.found, s.take(&s.engine)...)
	return outcome{found: append(found, s.planAgain(plan)...)}
}

func endsWrite(f diffcheck.Finding) bool {
	return f.Check == diffcheck.CheckCrash || f.Check == diffcheck.CheckFinalPlan || f.Check == diffcheck.CheckInvalidPlan
}

// planAgain gives a stale read the time to catch up.
func (s *session) planAgain(plan *apply.Plan) (found []diffcheck.Finding) {
	s.await(func() []diffcheck.Finding {
		err := s.limited(s.ctx, func(ctx context.Context) error {
			_, err := s.engine.PlanAgain(ctx, plan)
			return err
		})
		found = s.take(&s.engine)
		if err != nil && !errors.Is(err, apply.ErrStopped) {
			message := "the plan after apply fails: " + s.quote(err)
			found = append(found, diffcheck.Finding{Check: diffcheck.CheckPerpetualDiff, Address: s.target.String(), Message: message})
		}
		return found
	})
	if slices.ContainsFunc(found, func(f diffcheck.Finding) bool { return f.Cause == diffcheck.CauseObjectAbsent }) {
		s.mayBeLeft(s.target.String()+s.named(s.live), "Read has lost it, and so may Delete")
	}
	return found
}

// await looks again until there is no finding, or only such as have outlasted a wait before.
func (s *session) await(look func() []diffcheck.Finding) {
	var found []diffcheck.Finding
	isFresh := func(f diffcheck.Finding) bool {
		return f.Check != diffcheck.CheckCrash && !s.findings.lasting[symptomOf(f)]
	}
	poll.Until(s.ctx, s.shared.opts.Wait, func(context.Context) bool {
		found = look()
		return !slices.ContainsFunc(found, isFresh)
	})
	for _, f := range found {
		s.findings.lasting[symptomOf(f)] = true
	}
}

// create destroys the object and makes another.
func (s *session) create(d *draft.Draft) outcome {
	if s.live != nil && !s.isOver() {
		// What validation refuses is not worth the object.
		without := s.engine.Fork()
		without.Forget(s.target)
		if _, _, err := s.planOn(without, s.step(d)); err != nil {
			s.engine.Secrets = without.Secrets
			return s.failed(err, without)
		}
	}
	s.remove()
	blocker := s.mayBlock
	o := s.write(d)
	o.route = []*draft.Draft{d}
	if !o.inApply || o.skipped || s.isOver() {
		return o
	}
	if d == s.block.base {
		return s.createPastBlocker(o, blocker)
	}
	// If the plain configuration fails too, it is no fault of the edit's.
	if plain := s.create(s.block.base); plain.isBlocked() && !o.stopped {
		o.skipped = true
	}
	return o
}

// createPastBlocker answers a failure of the plain configuration, which has worked before.
func (s *session) createPastBlocker(o outcome, blocker string) outcome {
	if s.live == nil {
		s.reclaim(s.block.base, s.shared.opts.Wait)
	}
	s.remove()
	if again := s.write(s.block.base); !again.isBlocked() || again.skipped {
		again.route = o.route
		return again
	}
	s.mayBeLeft(cmp.Or(blocker, s.mayBlock), "a failed Create may have made it, since the configuration can no longer be created")
	s.stop = errors.New("the configuration can no longer be created as it is")
	if o.err != nil {
		s.stop = fmt.Errorf("%w: %s", s.stop, s.quote(o.err))
	}
	return o
}

// reach brings the object to where an update starts, and returns the way there or nil.
// With fresh, that way starts with a create.
func (s *session) reach(d *draft.Draft, fresh bool) []*draft.Draft {
	if s.live != nil && !fresh && !s.isStuck {
		isThere := !s.isUnsure && s.block.fileWith(s.live) == s.block.fileWith(d)
		if isThere || s.write(d).isClean() {
			return []*draft.Draft{d}
		}
	}
	created := s.create(d)
	if created.isClean() || (d == s.block.base && !created.isBlocked()) {
		return created.route
	}
	// Create may drop a value that Update sends.
	if d == s.block.base || s.create(s.block.base).isBlocked() || s.write(d).isBlocked() {
		return nil
	}
	return []*draft.Draft{s.block.base, d}
}

// remove destroys the object, and ends the session if it stays.
func (s *session) remove() {
	if s.live == nil || s.isOver() {
		return
	}
	destroy := func() error {
		s.applies++
		return s.engine.Destroy(s.ctx, apply.DestroyOptions{Only: s.target.Block(), Timeout: s.shared.opts.Timeout})
	}
	var err error
	if !s.isStuck || destroy() != nil {
		s.putBooleansBack()
		err = destroy()
	}
	s.reportDeletion()
	if err != nil {
		s.stop = fmt.Errorf("the object could not be destroyed: %s", s.quote(err))
		return
	}
	s.live, s.isUnsure, s.isStuck, s.flipped = nil, false, false, nil
}
