package exercise

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/option"
	"github.com/tfsteady/tfsteady/internal/safe"
)

// A session exercises one configuration, from its first create to its last destroy.
type session struct {
	*configuration
	shared *run
	ctx    context.Context
	// endRun ends this session and all others.
	endRun func(error)
	engine apply.Run
	pool   apply.Pool

	object
	// stop says why no further edit is tried.
	stop    error
	applies int
	hasRun  bool // the configuration has applied as it is
	updated bool
	// slowest is the longest that an apply has taken to pass.
	slowest time.Duration
	// isRepeating says that a finding is being confirmed.
	isRepeating bool

	findings findings
	tried    map[*draft.Shape]bool
	refused  []string
	left     []string
}

func newSession(ctx context.Context, r *run, c *configuration, endRun func(error)) *session {
	s := &session{configuration: c, shared: r, ctx: ctx, endRun: endRun, findings: newFindings(c.target), tried: map[*draft.Shape]bool{}}
	s.written, s.seenByImport = map[*draft.Shape]bool{}, map[*draft.Shape]bool{}
	s.engine = apply.Run{Secrets: *c.secrets, Pool: &s.pool, GoneWithin: r.opts.Wait, OnChange: s.record}
	return s
}

// record brings the journal up to date. An object that it cannot hold must be the last.
func (s *session) record() error {
	err := s.shared.journal.put(s.configuration, s.engine.Left())
	if err != nil {
		s.endRun(err)
	}
	return err
}

var errBudget = errors.New("the budget is spent")

// isOver reports that only cleaning up is left.
func (s *session) isOver() bool {
	if s.stop == nil && s.ctx.Err() != nil {
		s.stop = errors.New("it was interrupted")
	}
	if s.stop == nil && s.applies >= s.shared.opts.Budget {
		s.stop = errBudget
	}
	return s.stop != nil
}

func (s *session) run() survey.Result {
	if s.unusable != nil {
		return s.result()
	}
	defer s.pool.Close()
	if err := s.exercise(); err != nil {
		s.stop = err
	}
	s.tearDown()
	return s.result()
}

func (s *session) exercise() (err error) {
	defer safe.Recover(&err, "the exercise") // whatever goes wrong, the objects are destroyed
	if err := s.setUp(); err != nil {
		return err
	}
	s.hasRun = true
	for _, batch := range batches(s.edits(s.shared.opts)) {
		s.tryBatch(batch)
	}
	return nil
}

var notAuthorised = regexp.MustCompile(`(?i)\b40[13]\b|unauthori[sz]ed|unauthenticated|forbidden|permission denied|access denied|` +
	`authentication|credentials|(invalid|wrong|bad|expired) (api )?(token|key|password)`)

// setUp applies the configuration as it is.
func (s *session) setUp() error {
	s.shared.firstTry.Lock()
	defer s.shared.firstTry.Unlock()
	if s.isOver() {
		return s.stop
	}
	o := s.write(s.block.base)
	if s.ctx.Err() != nil {
		return errors.New("it was interrupted")
	}
	s.shared.hasCreated = s.shared.hasCreated || len(s.engine.Left()) > 0
	if o.err != nil && s.isForAll(o.err) {
		s.endRun(fmt.Errorf("%s: %w", s.Name, o.err))
		return o.err
	}
	s.reportPlain(o)
	if o.err != nil {
		return fmt.Errorf("%s does not apply as it is%s: %s", s.Name, s.named(s.block.base), s.quote(o.err))
	}
	if o.isBlocked() {
		return fmt.Errorf("%s does not apply as it is, for the finding that is reported", s.Name)
	}
	return nil
}

// isForAll reports a failure that each configuration would meet. Trying wrong credentials again may lock an account.
func (s *session) isForAll(err error) bool {
	if errors.As(err, new(*apply.ConfigureError)) {
		return true
	}
	var refusal *client.Refusal
	if s.shared.hasCreated || !errors.As(err, &refusal) || refusal.InValidation() {
		return false
	}
	return notAuthorised.MatchString(refusal.Error())
}

// tearDown destroys all that the session has made, and names what stays.
func (s *session) tearDown() {
	s.ctx = context.WithoutCancel(s.ctx)
	s.putBooleansBack()
	if len(s.engine.Left()) > 0 {
		s.applies++
	}
	s.left = append(s.left, destroyAll(s.ctx, &s.engine, s.shared.opts.Timeout)...)
	s.reportDeletion()
	if s.shared.journal.holds(s.configuration) {
		s.left[len(s.left)-1] += " (it is in the journal, " + s.shared.journal.name + ")"
	}
}

// destroyAll returns what stays, each with the reason.
func destroyAll(ctx context.Context, engine *apply.Run, timeout time.Duration) (left []string) {
	if len(engine.Left()) == 0 {
		return nil
	}
	err := engine.Destroy(ctx, apply.DestroyOptions{Timeout: timeout})
	if err != nil && engine.Pool != nil {
		engine.Pool.Close() // a provider that hangs may work once it is started again
		err = engine.Destroy(ctx, apply.DestroyOptions{Timeout: timeout})
	}
	for _, object := range engine.Left() {
		left = append(left, engine.Secrets.Text(describe(object))+": "+whyLeft(object, err))
	}
	return left
}

func whyLeft(object apply.Object, err error) string {
	joined, isJoined := err.(interface{ Unwrap() []error })
	if isJoined {
		for _, part := range joined.Unwrap() {
			var failure *apply.Failure
			if errors.As(part, &failure) && failure.Address == object.Address.String() {
				return survey.Brief(failure.Unwrap().Error())
			}
		}
	}
	return "its Delete has crashed, or what needs it has stayed"
}

// describe names an object so that it can be found by hand.
func describe(object apply.Object) string {
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(object.State.JSON), &members) // without them it still has its address
	text := object.Address.String()
	for _, name := range []string{"id", "name"} {
		value := string(members[name])
		var decoded string
		if json.Unmarshal(members[name], &decoded) == nil && decoded != "" {
			value = strconv.Quote(decoded) // JSON's escapes would hide a secret from the redactor
		}
		if value != "" && value != "null" {
			text += ", " + name + " " + value
		}
	}
	return text
}

func (s *session) result() survey.Result {
	if s.unusable != nil {
		return s.notCovered(s.unusable)
	}
	result := survey.Result{Resource: s.resource(), Findings: s.findings.list(), Covered: s.hasRun, Creates: s.hasRun, Updates: s.updated}
	for _, slot := range s.block.root.Slots() {
		if slot.InTimeouts() {
			continue
		}
		result.Attributes++
		holder := slot.Parent.Named()
		if s.tried[slot] {
			result.Tried++
		} else if s.hasRun && (holder.Parent == nil || s.tried[holder]) {
			result.Untried = append(result.Untried, slot.Path())
		}
	}
	if errors.Is(s.stop, errBudget) && s.hasRun {
		result.Gap = survey.Gap{Why: fmt.Sprintf("covered in part: the budget of %d applies is spent", s.shared.opts.Budget), Needs: option.Need{Option: option.Budget}}
	} else if s.stop != nil {
		result.Gap = survey.Gap{Why: s.engine.Secrets.Text(s.stop.Error()), Failed: true}
	}
	return result
}

func (s *session) addTo(report *survey.Report) {
	result := s.result()
	// Several configurations may create one type for their own use.
	result.Findings = slices.DeleteFunc(result.Findings, func(f survey.Finding) bool { return isInReport(f.Finding, report) })
	report.Results = append(report.Results, result)
	report.Applies += s.applies
	report.Left = append(report.Left, s.left...)
	report.Refused = append(report.Refused, s.refused...)
	if s.hasRun {
		report.Unverified = append(report.Unverified, s.unverified()...)
	}
}

func isInReport(f diffcheck.Finding, report *survey.Report) bool {
	resourceType, _, _ := strings.Cut(f.Address, ".")
	for _, result := range report.Results {
		for _, earlier := range result.Findings {
			if !earlier.Doubtful && strings.HasPrefix(earlier.Address, resourceType+".") && symptomOf(earlier.Finding) == symptomOf(f) {
				return true
			}
		}
	}
	return false
}
